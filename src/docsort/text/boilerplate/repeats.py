"""Decide which repeated passages are boilerplate, and which are the message itself."""

import re
import zlib
from functools import cached_property

import numpy as np
import polars as pl
from scipy import sparse

from docsort.text.boilerplate.passages import LINE, SENTENCE, TEXT, Passages, find_passages

_SAMPLE_BYTES = 1_000_000  # What is too rare to show in this much text steers no group.
_LONGEST_TEXT = (
    6_000  # Characters. Boilerplate stands near the ends, so a longer middle is skipped.
)
_FEWEST_TEXTS = 4
# People do write the same short sentence by chance, so that has to be in this share of the texts.
_SHORT_SHARE = 0.01
_FEWEST_SHORT = 8  # And in a small collection, in this many.
_LONG = 10  # Words that are seldom equal by chance.
_FEWEST_SIGNATURE_WORDS = 5
_MOST_ALONE = 0.1  # A passage that is more often the whole message is an answer.
_MOST_CANDIDATES = 2_000
_COLUMNS = 1 << 16  # Words are hashed into this many.
# The texts that hold a passage share a topic if they are this many times as like each other as
# they are like the rest, and by this many standard errors.
_TOPIC_RATIO, _TOPIC_ERRORS = 1.6, 3.0
_FEWEST_OWN_WORDS = 3  # Fewer may be no more than the name in a template.
_FEWEST_PROSE_WORDS = 5  # In lower case: fewer may be no more than a signature.
_BANNER = re.compile(
    rb"\b(thanks? (you )?for|hope (you|this|all)|sorry to|caution|external|confidential"
    rb"|automat(ed|ically generated)|disclaimer|intended (only|solely|for)|do not reply"
    rb"|vertraulich|confiden[ct]i|riservat|rahasia)",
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
    spread[_ranges(chosen, lengths)] = np.repeat(counts[ids[chosen]], lengths)
    judge = _Judge(joined, found, spread, _block_lengths(found, chosen, spread), copies)
    order = chosen[np.argsort(ids[chosen], kind="stable")]
    groups = np.split(order, np.flatnonzero(np.diff(ids[order])) + 1)
    groups = sorted(groups, key=len, reverse=True)[:_MOST_CANDIDATES]
    return np.sort(hashes[[ids[group[0]] for group in groups if judge.is_boilerplate(group)]])


def _sample(texts: pl.Series, copies: np.ndarray) -> tuple[pl.Series, np.ndarray]:
    """Distinct texts with their copies, chosen and ordered by their content alone."""
    table = pl.DataFrame({"text": texts, "copies": copies})
    if (excess := int(texts.str.len_bytes().clip(0, _LONGEST_TEXT).sum()) / _SAMPLE_BYTES) > 1:
        lots = np.fromiter(map(zlib.crc32, texts.cast(pl.Binary).to_list()), np.int64)
        table = table.filter(lots < 2**32 / excess)
    text, half = pl.col("text"), _LONGEST_TEXT // 2
    ends = pl.concat_str(text.str.head(half), text.str.tail(half), separator="\n")
    table = table.with_columns(
        text=pl.when(text.str.len_chars() > 2 * half).then(ends).otherwise(text)
    )
    table = table.group_by("text").agg(pl.col("copies").sum()).sort("text")
    return table["text"], table["copies"].to_numpy()


def _mostly(holds: np.ndarray) -> bool:
    return bool(2 * np.count_nonzero(holds) > len(holds))


def _ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    return np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())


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


def _block_lengths(found: Passages, chosen: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """At each chosen row, the words in the run of adjacent, similarly frequent passages."""
    first, second = chosen[:-1], chosen[1:]
    ratios = spread[first] / spread[second]
    adjoins = (first + found.length[first] == second) & (found.text[first] == found.text[second])
    blocks = np.cumsum(np.append(True, ~(adjoins & (ratios > 1 / 3) & (ratios < 3))))
    lengths = np.zeros(len(spread))
    lengths[chosen] = np.bincount(blocks, found.length[chosen])[blocks]
    return lengths


class _Judge:
    """Weighs a passage against the rest of the texts that hold it."""

    def __init__(
        self,
        joined: bytes,
        found: Passages,
        spread: np.ndarray,
        block_lengths: np.ndarray,
        copies: np.ndarray,
    ) -> None:
        self.joined, self.found, self.copies = joined, found, copies
        self.spread, self.block_lengths = spread, block_lengths
        self.edges = found.text.searchsorted(np.arange(len(copies) + 1))
        is_own, self.columns = spread == 1, found.word >> 24 & _COLUMNS - 1
        self.own_uses = np.bincount(self.columns[is_own], minlength=_COLUMNS)
        own = np.flatnonzero(is_own)
        self.first_own, self.last_own = self.edges[1:].copy(), np.full(len(copies), -1)
        np.minimum.at(self.first_own, found.text[own], own)
        np.maximum.at(self.last_own, found.text[own], own)
        self.is_lower = found.is_capital == 0

    @cached_property
    def _topics(self) -> tuple[sparse.csr_matrix, np.ndarray, float]:
        """Each text's own words as a unit vector, their sum, and the deviation of their cosines."""
        is_own = self.spread == 1
        vectors = _unit_vectors(self.found.text[is_own], self.columns[is_own], len(self.copies))
        some = vectors[:: len(self.copies) // 200 + 1]
        cosines = (some @ some.T).toarray()[np.triu_indices(some.shape[0], 1)]
        return (
            vectors,
            np.asarray(vectors.sum(axis=0)).ravel(),
            cosines.std() if len(cosines) else 0,
        )

    def is_boilerplate(self, rows: np.ndarray) -> bool:
        """`rows` are the occurrences of one passage."""
        found = self.found
        texts, block = np.unique(found.text[rows]), np.median(self.block_lengths[rows])
        if len(texts) < _FEWEST_TEXTS:
            return False
        if block < _FEWEST_SIGNATURE_WORDS and self._may_be_chance(rows, len(texts)):
            return False
        n_own, n_prose = self._count_rarer_words(texts)
        alone = np.average(n_own == 0, weights=self.copies[texts])
        start = found.start[rows[0]]
        is_quoted = b">" in self.joined[max(start - 3, 0) : start]
        # Texts that have no words of their own are repeats from end to end.
        has_own = self.last_own[found.text[rows]] >= 0
        is_first = np.where(
            has_own, rows < self.first_own[found.text[rows]], found.before[rows] == TEXT
        )
        opens = _mostly(is_first)
        closes = not opens and _mostly(rows > self.last_own[found.text[rows]])
        is_signature = closes and not is_quoted and _mostly(found.before[rows] >= LINE)
        if is_signature and block >= _FEWEST_SIGNATURE_WORDS:
            return bool(alone < 0.5)  # Even if its owner keeps to one topic.
        if alone > _MOST_ALONE:
            return False
        if opens and not is_quoted and not self._is_banner(rows[0]):
            # People lead with their point, and a template with its fixed words.
            is_apart = _mostly(found.after[rows] >= LINE) or 2 * len(texts) > len(self.copies)
            if np.median(n_prose) < _FEWEST_PROSE_WORDS or not (is_apart or block >= _LONG):
                return False
        elif np.median(n_own) < _FEWEST_OWN_WORDS and not (is_quoted or is_signature):
            runs_on = _mostly(self.is_lower[rows] & (found.before[rows] < SENTENCE))
            if block < _LONG or runs_on:
                return False
        return not self._share_a_topic(texts)

    def _may_be_chance(self, rows: np.ndarray, n_texts: int) -> bool:
        """Whether a short passage is rare, or its words are commoner in people's own prose."""
        found = self.found
        uses = self.own_uses[self.columns[rows[0] : rows[0] + found.length[rows[0]]]].min()
        if _mostly(np.minimum(found.before[rows], found.after[rows]) >= LINE):
            return bool(uses > n_texts)
        return bool(uses > n_texts or n_texts < max(_FEWEST_SHORT, _SHORT_SHARE * len(self.copies)))

    def _count_rarer_words(self, texts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The words of each message, which is rarer than its boilerplate: all, and lower-case."""
        sizes = self.edges[texts + 1] - self.edges[texts]
        words, starts = _ranges(self.edges[texts], sizes), np.cumsum(sizes) - sizes
        is_rarer = 2 * self.spread[words] <= len(texts)
        is_prose = is_rarer & self.is_lower[words]
        return np.add.reduceat(is_rarer, starts), np.add.reduceat(is_prose, starts)

    def _is_banner(self, row: int) -> bool:
        """Whether the repeated opening of this row's text has the wording of a notice."""
        text = self.found.text[row]
        last = self.first_own[text] - 1 if self.last_own[text] > row else row
        opening = self.joined[self.found.start[self.edges[text]] : self.found.stop[last]]
        return bool(_BANNER.search(opening))

    def _share_a_topic(self, texts: np.ndarray) -> bool:
        n_texts, n_others = len(texts), len(self.copies) - len(texts)
        if n_others < _FEWEST_TEXTS:
            return False
        every_vector, total, deviation = self._topics
        vectors = every_vector[texts]
        summed = np.bincount(vectors.indices, vectors.data, len(total))
        n_pairs = n_texts * (n_texts - 1) / 2
        within = (summed @ summed - vectors.data @ vectors.data) / 2 / n_pairs
        between = summed @ (total - summed) / n_texts / n_others
        error = deviation / np.sqrt(n_pairs)
        return bool(within > max(_TOPIC_RATIO * between, between + _TOPIC_ERRORS * error, 1e-9))


def _unit_vectors(texts: np.ndarray, words: np.ndarray, n_texts: int) -> sparse.csr_matrix:
    """The IDF-weighted words of each text."""
    vectors = sparse.csr_matrix((np.ones(len(texts)), (texts, words)), shape=(n_texts, _COLUMNS))
    frequencies = np.bincount(vectors.indices)[vectors.indices]
    vectors.data = np.log((n_texts + 1) / frequencies)
    rows = np.repeat(np.arange(n_texts), np.diff(vectors.indptr))
    vectors.data /= np.sqrt(np.bincount(rows, vectors.data**2))[rows]
    return vectors
