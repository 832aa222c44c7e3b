"""The first pass: a hash, a length and a label for each document, and no text.

That is enough to find duplicates and to draw a sample that does not depend on the input's order.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from docsort.corpus.parts import Part
from docsort.corpus.runners import Runner
from docsort.errors import DocsortError
from docsort.files.documents import Documents
from docsort.memory import check_memory
from docsort.progress import counted, stage
from docsort.text.hashes import text_hashes

SAMPLE_CHARACTERS = 100_000_000
_HUGE_SHARE = 0.01
_BYTES_PER_DOCUMENT = 100  # The census, and the sorts made of it.
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)

Label = str | tuple[str, ...]


class _Return(NamedTuple):
    hashes: np.ndarray
    lengths: np.ndarray
    labels: list[Label]
    label_ids: np.ndarray


@dataclass(eq=False)
class Census:
    """Arrays have one entry a document, in input order.

    starts: where each shard's documents start, and then their total.
    hashes, lengths: of the text without its outer white space.
    labels: the distinct labels, sorted, that `label_ids` point to. "" stands for none.
    """

    shards: Sequence[Part]
    starts: np.ndarray
    hashes: np.ndarray
    lengths: np.ndarray
    labels: list[Label]
    label_ids: np.ndarray

    def __len__(self) -> int:
        return len(self.hashes)

    def split(self, values: np.ndarray) -> list[np.ndarray]:
        """One value a document, as one array a shard."""
        return np.split(values, self.starts[1:-1])

    def masks(self, positions: np.ndarray) -> list[np.ndarray]:
        """For each shard, a mask of its documents that are at these positions."""
        chosen = np.zeros(self.starts[-1], bool)
        chosen[positions] = True
        return np.split(chosen, self.starts[1:-1])

    @cached_property
    def repeats(self) -> np.ndarray:
        """How many copies of each document's text come before it, taken in order of label."""
        order = np.lexsort((self.label_ids, self.hashes))
        hashes, places = self.hashes[order], np.arange(len(self))
        is_first = np.append(True, hashes[1:] != hashes[:-1])
        repeats = np.empty(len(self), np.uint32)
        repeats[order] = places - np.maximum.accumulate(places * is_first)
        return repeats

    @cached_property
    def shuffled(self) -> np.ndarray:
        """The positions of the documents with text, in an order that depends on content alone."""
        order = np.argsort(self.hashes + self.repeats * _GOLDEN)
        return order[self.lengths[order] > 0]

    def sample(self, size: int) -> np.ndarray:
        """The sorted positions of `size` documents drawn evenly, and of `size` distinct texts.

        Without copies the two draws coincide. With them, the first shows which texts are common
        and the second keeps the rare ones in sight. Long texts make the sample smaller.
        """
        draws = self.shuffled[:size], self.shuffled[self.repeats[self.shuffled] == 0][:size]
        return np.union1d(*(self.within(self._huge_last(d), SAMPLE_CHARACTERS) for d in draws))

    def _huge_last(self, positions: np.ndarray) -> np.ndarray:
        """So that a few huge texts cannot crowd all the others out of a sample."""
        is_huge = self.lengths[positions] > _HUGE_SHARE * SAMPLE_CHARACTERS
        return positions[np.argsort(is_huge, kind="stable")]

    def within(self, positions: np.ndarray, characters: int) -> np.ndarray:
        """The first positions, up to the one that fills a budget of characters."""
        return positions[: np.searchsorted(self.lengths[positions].cumsum(), characters) + 1]

    def fetch(self, runner: Runner, positions: np.ndarray) -> Documents:
        """The documents at sorted, distinct positions."""
        return stacked(runner.map(fetch, self.shards, self.masks(positions)))


def take_census(runner: Runner, shards: Sequence[Part]) -> Census:
    if len(shards) > 1:
        stage(f"Reading {counted(len(shards), 'shard')}")
    by_shard = runner.map(_enumerate, shards)
    starts = np.cumsum([0, *(sum(len(found.hashes) for found in shard) for shard in by_shard)])
    check_memory(
        _BYTES_PER_DOCUMENT * starts[-1],
        f"Keeping track of {counted(starts[-1], 'document')}",
        "Fit a model on some of the files, and sort the rest with docsort predict.",
    )
    returns = list(chain.from_iterable(by_shard))
    if not returns:
        raise DocsortError("There are no documents.")
    labels = sorted({label for found in returns for label in found.labels}, key=repr)
    ids = {label: number for number, label in enumerate(labels)}
    label_ids = [
        np.array([ids[label] for label in found.labels], np.int32)[found.label_ids]
        for found in returns
    ]
    hashes = np.concatenate([found.hashes for found in returns])
    lengths = np.concatenate([found.lengths for found in returns])
    if not lengths.any():
        raise DocsortError("No document holds a word: every text is empty.")
    return Census(shards, starts, hashes, lengths, labels, np.concatenate(label_ids))


def _enumerate(shard: Part) -> list[_Return]:
    returns = []
    for documents in shard.batches():
        texts = list(map(str.strip, documents.texts))
        hashes = text_hashes(texts).view("<u8")[::2].copy()
        lengths = np.fromiter(map(len, texts), np.uint32, len(texts))
        labels: list[Any] = documents.labels or [""] * len(texts)
        if documents.label_sets:
            labels = [tuple(found) for found in documents.label_sets]
        ids = {label: number for number, label in enumerate(set(labels))}
        label_ids = np.fromiter(map(ids.__getitem__, labels), np.min_scalar_type(len(ids)))
        returns.append(_Return(hashes, lengths, list(ids), label_ids))
    return returns


def fetch(shard: Part, chosen: np.ndarray) -> Documents:
    return stacked(list(shard.batches(chosen)))


def stacked(batches: list[Documents]) -> Documents:
    """Batches as one, without the other columns of their tables."""
    batches = [batch for batch in batches if len(batch)]

    def join(name: str) -> Any:
        parts = [getattr(batch, name) for batch in batches]
        return None if None in parts else list(chain.from_iterable(parts))

    source = batches[0].source if batches else ""
    return Documents(*map(join, ("texts", "titles", "ids", "labels")), source=source)
