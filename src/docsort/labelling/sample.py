"""The part of each group that naming reads, so that its cost does not grow with the corpus."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from docsort.similarity.rows import rows_by_group

_MOST_TEXTS = 400  # Of a group. A share among so many is right to about 0.05.
_ALL_CHARACTERS = 800_000
_FEWEST_GROUP_CHARACTERS, _MOST_GROUP_CHARACTERS = 5_000, 100_000
_OPENING_CHARACTERS = 500  # A long text says what it is about at its start.
_LONGEST_WORD = 30


@dataclass
class Sample:
    """Text i is the start of row `rows[i]`, and stands for `weights[i]` documents of `groups[i]`.

    The last group is the documents in no group. `sizes` counts each group's documents in full.
    """

    texts: list[str]
    rows: np.ndarray
    groups: np.ndarray
    weights: np.ndarray
    sizes: np.ndarray

    @cached_property
    def totals(self) -> np.ndarray:
        """The weight of each group's texts."""
        return np.bincount(self.groups, self.weights, len(self.sizes))


def sample_groups(texts: Sequence[str], labels: np.ndarray, copies: np.ndarray) -> Sample:
    n_groups = int(labels.max()) + 2
    labels = np.where(labels < 0, n_groups - 1, labels)
    budget = min(max(_ALL_CHARACTERS // n_groups, _FEWEST_GROUP_CHARACTERS), _MOST_GROUP_CHARACTERS)
    openings, chosen, weights = [], [], []
    for members in rows_by_group(labels, n_groups):
        rows, times = _spread(members, copies, _MOST_TEXTS)
        limit = max(budget // max(len(rows), 1), _OPENING_CHARACTERS)
        length = sum(min(len(texts[row]), limit) for row in rows.tolist())
        if length > budget:
            rows, times = _spread(members, copies, len(rows) * budget // length)
        openings += [_opening(texts[row], limit) for row in rows.tolist()]
        chosen.append(rows)
        weights.append(times)
    rows = np.concatenate(chosen)
    sizes = np.bincount(labels, copies, n_groups)
    return Sample(openings, rows, labels[rows], np.concatenate(weights).astype(float), sizes)


def _spread(rows: np.ndarray, copies: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows of up to `count` evenly spaced documents, and how many of those each stands for."""
    if len(rows) <= count:
        return rows, copies[rows]
    ends = copies[rows].cumsum()
    documents = (np.arange(count) + 0.5) * ends[-1] / count
    return np.unique(rows[ends.searchsorted(documents)], return_counts=True)


def _opening(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    last_space = text.rfind(" ", limit - _LONGEST_WORD, limit)
    return text[: limit if last_space < 0 else last_space]
