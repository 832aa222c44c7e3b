"""The default classifier's view of a text: its words, word pairs, and the spelling of its words.

A document's character n-grams are a weighted sum of its words' own. So a linear model's n-gram
weights fold into its word weights, and prediction spells out only words that it has never seen.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy import sparse

from docsort.errors import DocsortError
from docsort.files.store import stored
from docsort.kernels import kernel
from docsort.text.counting import Entries, document_frequencies
from docsort.text.ngrams import Grams, fit_grams
from docsort.text.settings import TextSettings
from docsort.text.space import UNKNOWN, TermSpace, fit_space, settle_language, word_symbols
from docsort.text.spelling import Spelling, alphabet_of, spell_out
from docsort.text.tokenizer import Tokens, tokenize
from docsort.text.weights import inverse_frequencies
from docsort.threads import blocks, thread_map

# Opinion and authorship live in function words, endings and punctuation, so all of them stay.
SETTINGS = TextSettings(stem=False, stop_words=False, punctuation=True, ngram_range=(1, 2))
FEW_DOCUMENTS = 500  # Below this, even a word seen once is too much evidence to drop.
COMMON_WORD = 5  # Documents.
SHORT_TEXT = 30  # Tokens, on average.
_ROWS_PER_BLOCK = 2048


class Weighted(NamedTuple):
    """Documents' term weights, not yet divided by the `lengths` of their words' weights."""

    words: Entries
    pairs: Entries
    new_words: Entries
    new_names: list[str]
    lengths: np.ndarray


@kernel
def _weigh_entries(
    indptr: np.ndarray,
    columns: np.ndarray,
    data: np.ndarray,
    emphasis: np.ndarray,
    sums: np.ndarray,
) -> None:
    for row in range(len(sums)):
        for entry in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            weight = emphasis[np.uint32(columns[entry])]
            if data[entry] > 1:
                weight *= np.float32(1) + np.log(data[entry])
            data[entry] = weight
            sums[row] += weight * weight


def _weigh(counts: Entries, emphasis: np.ndarray, squares: np.ndarray) -> None:
    """Turn counts into (1 + log count) x emphasis, in place. Add rows' squares to `squares`."""
    _weigh_entries(counts.indptr, counts.indices, counts.data, emphasis, squares)


@stored("features")
@dataclass(eq=False)
class Features:
    """Columns: the space's words, then its word pairs, then character n-grams."""

    space: TermSpace
    alphabet: np.ndarray
    grams: Grams
    gram_idf: np.ndarray

    def __post_init__(self) -> None:
        fits = self.alphabet.shape == (self.grams.n_symbols,)
        fits &= self.gram_idf.shape == (sum(self.grams.widths),)
        word_grams = self.space.word_grams
        if not fits or (word_grams.shortest, len(word_grams.levels)) != (1, 1):
            raise ValueError("the n-grams and their weights differ in size")

    @property
    def n_words(self) -> int:
        return len(self.space.terms)

    @cached_property
    def is_word(self) -> np.ndarray:
        """1 for each term that is a word or an emoji, 0 for each punctuation mark."""
        single = [term for term in self.space.terms if len(term) == 1]
        words = set(self.space.tokenize(single, punctuation=False).forms)
        return np.array([len(t) > 1 or t in words for t in self.space.terms], np.float32)

    @cached_property
    def _emphasis(self) -> np.ndarray:
        # The root of IDF did best in validation: full IDF mutes function words too much.
        return np.sqrt(self.space.idf)

    @cached_property
    def _rarest(self) -> np.float32:
        return self._emphasis.max()

    def weigh(self, tokens: Tokens) -> Weighted:
        """Weights of (1 + log count) x root IDF. A new word counts as the rarest known one."""
        term_ids = self.space.term_ids(tokens.forms)
        words, pairs = self.space.word_grams.entries(word_symbols(tokens, term_ids))
        new = Spelling.of(tokens, term_ids == UNKNOWN, self.space.settings.language)
        squares = np.zeros(len(tokens), np.float32)
        _weigh(pairs, self._emphasis[self.n_words :], squares.copy())
        _weigh(words, self._emphasis, squares)
        _weigh(new.counts, np.full(len(new.words), self._rarest), squares)
        # No weight is below 1, so the floor touches only empty documents.
        return Weighted(words, pairs, new.counts, new.words, np.sqrt(np.maximum(squares, 1)))

    def spell(self, words: list[str]) -> list[Entries]:
        """Each word's character n-grams, as a TF-IDF row of length 1, in a block for each size."""
        by_size = list(self.grams.entries(spell_out(words, self.alphabet)))
        squares, start = np.zeros(len(words), np.float32), 0
        for grams in by_size:
            _weigh(grams, self.gram_idf[start:], squares)
            start += grams.n_columns
        for data, _, indptr, _ in by_size:
            data /= np.sqrt(squares).repeat(indptr[1:] - indptr[:-1])
        return by_size

    def known_shares(self, words: list[str], spellings: list[Entries]) -> np.ndarray:
        """The share of each word's character n-grams that have a column, given `spell(words)`."""
        padded = np.array([len(word) + 2 for word in words])
        sizes = range(self.grams.shortest, self.grams.shortest + len(spellings))
        known = sum(np.diff(grams.indptr) for grams in spellings)
        return known / np.maximum(sum(np.maximum(padded - size + 1, 0) for size in sizes), 1)

    def matrix(self, tokens: Tokens) -> sparse.csr_matrix:
        """Every column, for training."""
        found = self.weigh(tokens)
        words, pairs, new_words = map(Entries.matrix, found[:3])
        by_size = self.spell(self.space.terms + found.new_names)
        spellings = sparse.hstack([grams.matrix() for grams in by_size], format="csr")

        def build(rows: slice) -> sparse.csr_matrix:
            grams = sparse.hstack([words[rows], new_words[rows]], format="csr") @ spellings
            block = sparse.hstack([words[rows], pairs[rows], grams], format="csr")
            block.data /= np.repeat(found.lengths[rows], np.diff(block.indptr))
            return block

        return sparse.vstack(thread_map(build, blocks(len(tokens), _ROWS_PER_BLOCK)), format="csr")


def fit_features(texts: list[str], settings: TextSettings) -> tuple[Features, sparse.csr_matrix]:
    """Learn the columns, and give the training matrix. `settings` is a variation of SETTINGS."""
    features, tokens = choose_features(texts, settings)
    return features, features.matrix(tokens)


def choose_features(texts: list[str], settings: TextSettings) -> tuple[Features, Tokens]:
    settings = settle_language(texts, settings)
    is_small = len(texts) < FEW_DOCUMENTS
    settings = replace(settings, min_df=1 if is_small else 2)
    tokens = tokenize(texts, punctuation=True)
    space, _ = fit_space(tokens, settings)

    words, counts = Spelling.of(tokens, np.ones(len(tokens.forms), bool), settings.language)
    alphabet, lengths = alphabet_of(words), _gram_lengths(words, tokens)
    # An n-gram that only one word has serves that word's unseen forms, which is worth a column
    # unless the word is rare. Listing the other words twice lets their n-grams pass min_df.
    uses = document_frequencies(counts.matrix())
    words += compress(words.copy(), uses >= (1 if is_small else COMMON_WORD))
    grams, by_word = fit_grams(
        spell_out(words, alphabet), len(alphabet), lengths, replace(settings, min_df=2), len(words)
    )
    uses = np.pad(uses, (0, len(words) - len(uses)))
    frequencies = np.concatenate([block.T @ uses for block in by_word]).clip(max=len(texts))
    features = Features(space, alphabet, grams, inverse_frequencies(frequencies, len(texts)))
    if not features.is_word.any():
        raise DocsortError(
            "There is no word to learn from: the texts hold only punctuation, stop words, or "
            "words that no two of them share."
        )
    return features, tokens


def _gram_lengths(words: list[str], tokens: Tokens) -> tuple[int, int]:
    if np.median(list(map(len, words))) <= 3:
        return 2, 2  # A character is a syllable, as in Chinese or Korean.
    # Trigrams help short texts. For long ones they only double the matrix.
    return (3, 4) if len(tokens.ids) < SHORT_TEXT * len(tokens) else (4, 4)
