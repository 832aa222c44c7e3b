"""Decide which repeated passages are boilerplate, and which are the message itself."""

import re
import zlib

import numpy as np
import polars as pl
from scipy import sparse

from docsort.text.boilerplate.passages import LINE, SENTENCE, TEXT, Passages, find_passages

_SAMPLE_BYTES = 1_500_000  # What is too rare to show in this much text steers no group.
_LONGEST_TEXT = (
    6_000  # Characters. Boilerplate stands near the ends, so a longer middle is skipped.
)
_FEWEST_TEXTS = 4
# People do write the same short sentence by chance, so that has to be in this share of the texts.
_SHORT_SHARE = 0.01
_LONG = 10  # Words that are seldom equal by chance.
_FEWEST_SIGNATURE_WORDS = 5
_MOST_ALONE = 0.1  # A passage that is more often the whole message is an answer.
_MOST_CANDIDATES = 2_000
# The texts that hold a passage share a topic if they are this many times as like each other as
# they are like the rest, and by this many standard errors.
_TOPIC_RATIO, _TOPIC_ERRORS = 1.6, 3.0
_FORMAL = re.compile(
    r"\b(thank|hope|hello|dear|sorry to|caution|external|confidential|automat|disclaim"
    r"|danke|merci|gracias|obrigad|grazie|terima kasih)|[:：\]]\s*$",
    re.IGNORECASE,
)


def learn_passages(texts: pl.Series, copies: np.ndarray) -> np.ndarray:
    """The sorted hashes of passages that accompany many messages without being part of them."""
    sample, copies = _sample(texts, copies)
    joined, found = find_passages(sample)
    if not len(found.hash):
        return np.empty(0, np.int64)
    hashes, ids = np.unique(found.hash, return_inverse=True)
    counts = _count_texts(found, ids)
    chosen = _candidates(found, ids, counts, len(sample))
    if not len(chosen):
        return np.empty(0, np.int64)

    # For each word, how many texts have the passage that it lies in.
    spread = np.ones(len(ids), np.int64)
    lengths = found.length[chosen]
    inside = np.repeat(chosen - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())
    spread[inside] = np.repeat(counts[ids[chosen]], lengths)
    judge = _Judge(joined, found, spread, copies)
    order = chosen[np.argsort(ids[chosen], kind="stable")]
    groups = np.split(order, np.flatnonzero(np.diff(ids[order])) + 1)
    groups = sorted(groups, key=len, reverse=True)[:_MOST_CANDIDATES]
    return np.sort(hashes[[ids[group[0]] for group in groups if judge.is_boilerplate(group)]])


def _sample(texts: pl.Series, copies: np.ndarray) -> tuple[pl.Series, np.ndarray]:
    """Distinct texts with their copies, chosen and ordered by their content alone."""
    table = pl.DataFrame({"text": texts, "copies": copies})
    # Lengths are the cheapest thing to draw lots with, and texts are many enough when it matters.
    if (excess := int(texts.str.len_bytes().clip(0, _LONGEST_TEXT).sum()) / _SAMPLE_BYTES) > 1:
        middles = texts.str.slice(texts.str.len_bytes() // 8, 200).cast(pl.Binary).to_list()
        lots = np.fromiter(map(zlib.crc32, middles), np.int64)
        table = table.filter(lots < 2**32 / excess)
    text, half = pl.col("text"), _LONGEST_TEXT // 2
    ends = pl.concat_str(text.str.head(half), text.str.tail(half), separator="\n")
    table = table.with_columns(
        text=pl.when(text.str.len_chars() > 2 * half).then(ends).otherwise(text)
    )
    table = table.group_by("text").agg(pl.col("copies").sum()).sort("text")
    return table["text"], table["copies"].to_numpy()


def _count_texts(found: Passages, ids: np.ndarray) -> np.ndarray:
    """How many texts hold each passage."""
    pairs = np.sort(ids << 32 | found.text)
    return np.bincount(pairs[np.append(True, pairs[1:] != pairs[:-1])] >> 32)


def _candidates(found: Passages, ids: np.ndarray, counts: np.ndarray, n_texts: int) -> np.ndarray:
    """The longest repeated passage of each sentence that has one."""
    count = counts[ids]
    rows = np.flatnonzero((count >= _FEWEST_TEXTS) & (found.may_start > 0))
    rows = rows[np.bincount(ids[rows])[ids[rows]] >= _FEWEST_TEXTS]
    is_whole, length = found.before[rows] >= SENTENCE, found.length[rows]
    is_line = (found.before[rows] >= LINE) & (found.after[rows] >= LINE)
    is_frequent = (count[rows] >= _SHORT_SHARE * n_texts) | is_line | (length >= _LONG)
    # A passage starts where the words before it vary. The last word of a message that often
    # comes before a signature is no part of it, and "the United States" is part of its sentence.
    continues = (length == 1) | (2 * count[rows] > count[np.minimum(rows + 1, len(ids) - 1)])
    is_bound = np.zeros(len(counts), bool)
    is_bound[ids[rows[~is_whole & (2 * count[rows - 1] > count[rows])]]] = True
    rows = rows[is_frequent & (is_whole | (continues & ~is_bound[ids[rows]]))]
    return rows[np.unique(found.stop[rows], return_index=True)[1]]


class _Judge:
    """Weighs a passage against the rest of the texts that hold it."""

    def __init__(self, joined: bytes, found: Passages, spread: np.ndarray, copies: np.ndarray):
        self.joined, self.found, self.copies = joined, found, copies
        self.spread = sparse.csr_matrix(
            (
                spread,
                np.zeros(len(spread), int),
                found.text.searchsorted(np.arange(len(copies) + 1)),
            ),
            shape=(len(copies), 1),
        )
        is_own = spread == 1
        self.last_own = np.full(len(copies), -1)
        np.maximum.at(self.last_own, found.text[is_own], np.flatnonzero(is_own))
        self.vectors = _unit_vectors(found.text[is_own], found.word[is_own], len(copies))
        self.total = np.asarray(self.vectors.sum(axis=0)).ravel()
        some = self.vectors[:: len(copies) // 200 + 1]
        cosines = (some @ some.T).toarray()[np.triu_indices(some.shape[0], 1)]
        self.deviation = cosines.std() if len(cosines) else 0.0

    def is_boilerplate(self, rows: np.ndarray) -> bool:
        """`rows` are the occurrences of one passage."""
        found = self.found
        texts, length = np.unique(found.text[rows]), found.length[rows[0]]
        if len(texts) < _FEWEST_TEXTS:
            return False
        # A message is rarer than what accompanies it.
        beside = self.spread[texts]
        n_rarer = np.add.reduceat(2 * beside.data <= len(texts), beside.indptr[:-1])
        alone = np.average(n_rarer == 0, weights=self.copies[texts])
        first = found.start[rows[0]]
        is_quoted = b">" in self.joined[max(first - 3, 0) : first]
        starts_line = np.mean(found.before[rows] >= LINE) > 0.5
        opens = np.mean(found.before[rows] == TEXT) > 0.5
        closes = not opens and np.mean(rows > self.last_own[found.text[rows]]) > 0.8
        if closes and starts_line and not is_quoted and length >= _FEWEST_SIGNATURE_WORDS:
            return bool(alone < 0.5)  # A signature, even if its owner keeps to one topic.
        if alone > _MOST_ALONE:
            return False
        if opens and not is_quoted and not _FORMAL.search(self._spell(rows[0])):
            # People lead with their point, and a template with its fixed words.
            is_apart = np.mean(found.after[rows] >= LINE) > 0.5 or 2 * len(texts) > len(self.copies)
            if np.median(n_rarer) < min(length, 5) or not (is_apart or length >= _LONG):
                return False
        return not self._share_a_topic(texts)

    def _spell(self, row: int) -> str:
        return self.joined[self.found.start[row] : self.found.stop[row]].decode()

    def _share_a_topic(self, texts: np.ndarray) -> bool:
        n_texts, n_others = len(texts), len(self.copies) - len(texts)
        if n_others < _FEWEST_TEXTS:
            return False
        vectors = self.vectors[texts]
        summed = np.bincount(vectors.indices, vectors.data, len(self.total))
        n_pairs = n_texts * (n_texts - 1) / 2
        within = (summed @ summed - vectors.data @ vectors.data) / 2 / n_pairs
        between = summed @ (self.total - summed) / n_texts / n_others
        error = self.deviation / np.sqrt(n_pairs)
        return bool(within > max(_TOPIC_RATIO * between, between + _TOPIC_ERRORS * error, 1e-9))


def _unit_vectors(texts: np.ndarray, words: np.ndarray, n_texts: int) -> sparse.csr_matrix:
    """IDF-weighted words of each text, hashed into columns."""
    width = 1 << 16
    ones = np.ones(len(texts))
    vectors = sparse.csr_matrix((ones, (texts, words >> 24 & width - 1)), shape=(n_texts, width))
    frequencies = np.bincount(vectors.indices)[vectors.indices]
    vectors.data = np.log((n_texts + 1) / frequencies)
    rows = np.repeat(np.arange(n_texts), np.diff(vectors.indptr))
    vectors.data /= np.sqrt(np.bincount(rows, vectors.data**2))[rows]
    return vectors
