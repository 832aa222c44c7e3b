"""A corpus's matrix of term counts, left in pieces on the workers that counted it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from docsort.corpus.census import Census
from docsort.corpus.parts import Part
from docsort.corpus.runners import Runner
from docsort.progress import stage
from docsort.similarity.rows import fingerprints
from docsort.text.space import TermSpace


@dataclass(eq=False)
class ShardedRows:
    """Distinct, non-empty rows, numbered in fingerprint order as in a `Corpus`.

    parts: each shard's matrix, as kept by `runner`.
    numbers: for each part, the numbers of its rows.
    """

    runner: Runner
    parts: list[Any]
    numbers: list[np.ndarray]

    def __len__(self) -> int:
        return sum(map(len, self.numbers))

    def split(self, values: np.ndarray) -> list[np.ndarray]:
        """One value a row, as one array a part."""
        return [values[numbers] for numbers in self.numbers]

    def join(self, by_part: list[np.ndarray]) -> np.ndarray:
        """The reverse of `split`."""
        values = np.empty(len(self), np.result_type(*{part.dtype for part in by_part}))
        for numbers, part in zip(self.numbers, by_part, strict=True):
            values[numbers] = part
        return values

    def map(self, step: Callable[[sparse.csr_matrix], np.ndarray]) -> np.ndarray:
        """The value that `step` gives each row."""
        return self.join(self.runner.map(step, self.parts))

    def changed(self, step: Callable[[sparse.csr_matrix], sparse.csr_matrix]) -> "ShardedRows":
        return ShardedRows(self.runner, self.runner.keep(step, self.parts), self.numbers)

    def take(self, chosen: np.ndarray) -> sparse.csr_matrix:
        """The rows under a mask, brought here in order."""
        masks = self.split(chosen)
        rows = sparse.vstack(self.runner.map(_select, self.parts, masks), format="csr")
        numbers = [numbers[mask] for numbers, mask in zip(self.numbers, masks, strict=True)]
        return rows[np.argsort(np.concatenate(numbers))]


def count_rows(
    runner: Runner, census: Census, distinct: np.ndarray, space: TermSpace
) -> tuple[ShardedRows, np.ndarray]:
    """The rows of the `distinct` texts (sorted positions), and each document's row, or -1."""
    stage("Counting terms")
    masks = census.masks(distinct)
    counts = runner.keep(partial(_count, space), census.shards, masks)
    prints = np.concatenate(runner.map(fingerprints, counts))
    # Among texts with equal rows the lowest hash stands for all, wherever it is in the input.
    by_hash = np.argsort(census.hashes[distinct])
    found, first, row_of = np.unique(prints[by_hash], return_index=True, return_inverse=True)
    if found[0] == b"":  # The fingerprint of an empty row.
        first, row_of = first[1:], row_of - 1
    numbers = np.full(len(distinct), -1)
    numbers[by_hash[first]] = np.arange(len(first))
    by_part = np.split(numbers, np.searchsorted(distinct, census.starts[1:-1]))
    parts = runner.keep(_select, counts, [part >= 0 for part in by_part])
    texts = np.searchsorted(census.hashes[distinct][by_hash], census.hashes)
    return ShardedRows(runner, parts, [part[part >= 0] for part in by_part]), row_of[texts]


def _count(space: TermSpace, shard: Part, chosen: np.ndarray) -> sparse.csr_matrix:
    blocks = [space.count(batch.texts) for batch in shard.batches(chosen)] or [space.count([])]
    return blocks[0] if len(blocks) == 1 else sparse.vstack(blocks, format="csr")


def _select(matrix: sparse.csr_matrix, chosen: np.ndarray) -> sparse.csr_matrix:
    return matrix if chosen.all() else matrix[chosen]
