"""N-grams of any symbols, words or characters, as a trie with one sorted array a length."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from docsort.files.store import stored
from docsort.kernels import kernel
from docsort.text.counting import (
    Entries,
    count_entries,
    count_matrix,
    document_frequencies,
    fewest_documents,
    keep_columns,
    renumbering,
    row_ranges,
    worth_keeping,
)
from docsort.text.settings import TextSettings
from docsort.threads import thread_map


class Symbols(NamedTuple):
    """Sequences laid end to end. An unknown symbol is -1, and no gram spans it."""

    ids: np.ndarray  # int32
    offsets: np.ndarray  # int64


@kernel
def _home(key: int, slots: np.ndarray) -> np.uint64:
    """Where the search for a key starts (Fibonacci hashing)."""
    mixed = np.uint64(key) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32)
    return mixed * np.uint64(len(slots)) >> np.uint64(32)


@kernel
def _fill_slots(keys: np.ndarray, slots: np.ndarray) -> None:
    for gram in range(len(keys)):
        slot = _home(keys[gram], slots)
        while slots[slot] >= 0:
            slot = slot + np.uint64(1) & np.uint64(len(slots) - 1)
        slots[slot] = gram


@kernel
def _extend(
    prefixes: np.ndarray,
    symbols: np.ndarray,
    offsets: np.ndarray,
    keys: np.ndarray,
    slots: np.ndarray,
    grams: np.ndarray,
) -> None:
    """grams[i] = the gram that is prefixes[i - 1] followed by symbols[i], by linear probing."""
    for row in range(len(offsets) - 1):
        for at in range(offsets[row] + 1, offsets[row + 1]):
            prefix, symbol = prefixes[at - 1], symbols[at]
            if prefix < 0 or symbol < 0:
                continue
            key = np.int64(prefix) << 32 | symbol
            slot = _home(key, slots)
            while slots[slot] >= 0 and keys[np.uint32(slots[slot])] != key:
                slot = slot + np.uint64(1) & np.uint64(len(slots) - 1)
            grams[at] = slots[slot]


@stored("gram-level")
@dataclass
class GramLevel:
    """Grams of one length, sorted: gram g is the shorter gram prefixes[g], then endings[g]."""

    prefixes: np.ndarray
    endings: np.ndarray
    n_prefixes: int

    def __post_init__(self) -> None:
        if self.prefixes.shape != (len(self.endings),):
            raise ValueError("n-gram arrays differ in length")
        self._keys = self.prefixes.astype(np.int64) << 32 | self.endings.astype(np.int64)
        if (np.diff(self._keys) <= 0).any():
            raise ValueError("n-grams are out of order")
        # At most a third full, so that most searches end at their first slot.
        self._slots = np.full(1 << (3 * len(self._keys)).bit_length(), -1, np.int32)
        _fill_slots(self._keys, self._slots)

    def find(self, prefixes: np.ndarray, symbols: Symbols) -> np.ndarray:
        """The gram that ends at each position, or -1, given the shorter one that ends there."""
        grams = np.full(len(prefixes), -1, np.int32)

        def find_range(rows: tuple[int, int]) -> None:
            offsets = symbols.offsets[rows[0] : rows[1] + 1]
            _extend(prefixes, symbols.ids, offsets, self._keys, self._slots, grams)

        thread_map(find_range, row_ranges(symbols.offsets))
        return grams


def _count(grams: np.ndarray, symbols: Symbols, n_grams: int) -> sparse.csr_matrix:
    return count_matrix(grams, symbols.offsets, renumbering(np.ones(n_grams, bool)), n_grams)


@stored("grams")
@dataclass
class Grams:
    """Grams of `shortest` symbols and more. levels[0] holds the pairs."""

    n_symbols: int
    shortest: int
    levels: list[GramLevel]

    def __post_init__(self) -> None:
        self._sizes = sizes = [self.n_symbols, *(len(level.endings) for level in self.levels)]
        if [level.n_prefixes for level in self.levels] != sizes[:-1] or self.shortest < 1:
            raise ValueError("n-gram levels do not fit together")

    @cached_property
    def _columns(self) -> list[np.ndarray]:
        # Not made on loading: `n_symbols` is trusted only once the owner has checked `widths`.
        return [renumbering(np.ones(size, bool)) for size in self._sizes]

    @cached_property
    def widths(self) -> list[int]:
        """The number of columns for each counted length."""
        return self._sizes[self.shortest - 1 :]

    def count(self, symbols: Symbols) -> Iterator[sparse.csr_matrix]:
        """One matrix of counts for each counted length."""
        return map(Entries.matrix, self.entries(symbols))

    def entries(self, symbols: Symbols) -> Iterator[Entries]:
        grams = symbols.ids
        for length, columns in enumerate(self._columns, 1):
            if length > 1:
                grams = self.levels[length - 2].find(grams, symbols)
            if length >= self.shortest:
                yield count_entries(grams, symbols.offsets, columns, len(columns) - 1)

    def spell(self, column: int) -> list[int]:
        """The symbols of a column, counting columns across lengths."""
        length = self.shortest
        for width in self.widths:
            if column < width:
                break
            column, length = column - width, length + 1
        backwards = []
        for level in reversed(self.levels[: length - 1]):
            backwards.append(int(level.endings[column]))
            column = int(level.prefixes[column])
        return [column, *reversed(backwards)]


def _seen_level(prefixes: np.ndarray, n_prefixes: int, symbols: Symbols, fewest: int) -> GramLevel:
    """Every gram, one symbol longer than `prefixes`, that occurs at least `fewest` times."""
    usable = (prefixes[:-1] >= 0) & (symbols.ids[1:] >= 0)
    borders = symbols.offsets[(symbols.offsets > 0) & (symbols.offsets < len(prefixes))]
    usable[borders - 1] = False
    keys = prefixes[:-1][usable].astype(np.int64)
    keys <<= 32
    keys |= symbols.ids[1:][usable]
    keys.sort()
    if fewest > 1:
        keys = keys[fewest - 1 :][keys[fewest - 1 :] == keys[: 1 - fewest]]
    keys = np.concatenate([keys[:1], keys[1:][keys[1:] != keys[:-1]]])
    return GramLevel((keys >> 32).astype(np.int32), keys.astype(np.int32), n_prefixes)


def fit_grams(
    symbols: Symbols,
    n_symbols: int,
    lengths: tuple[int, int],
    settings: TextSettings,
    n_documents: int,
    per_document: Callable[[sparse.csr_matrix], sparse.csr_matrix] | None = None,
) -> tuple[Grams, list[sparse.csr_matrix]]:
    """Learn the grams that pass min_df and max_features, and count them by document.

    When the sequences are not documents, `per_document` turns their counts into documents' counts.
    """
    # A gram in too many documents may be the prefix of a useful one, so max_df spares grams.
    settings = replace(settings, max_df=1.0)
    fewest = 1 if per_document else fewest_documents(settings, n_documents)
    to_documents = per_document or (lambda counts: counts)
    grams, n_grams, levels = symbols.ids, n_symbols, []
    blocks = [to_documents(_count(grams, symbols, n_grams))] if lengths[0] == 1 else []
    for length in range(2, lengths[1] + 1):
        level = _seen_level(grams, n_grams, symbols, fewest)
        grams = level.find(grams, symbols)
        if length >= lengths[0]:
            counts = to_documents(_count(grams, symbols, len(level.endings)))
            keep = worth_keeping(document_frequencies(counts), n_documents, settings)
            blocks.append(keep_columns(counts, keep))
            if not keep.all():
                level = GramLevel(level.prefixes[keep], level.endings[keep], n_grams)
                grams = renumbering(keep)[grams]
        levels.append(level)
        n_grams = len(level.endings)
    return Grams(n_symbols, lengths[0], levels), blocks
