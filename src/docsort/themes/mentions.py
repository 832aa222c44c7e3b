"""From the themes of passages to the themes of their documents."""

from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from docsort.representation.representation import says_nothing
from docsort.text.passages import split_passages

if TYPE_CHECKING:
    import polars as pl

# A passage less like its theme than this adds no second theme. Most such passages are filler.
# Cosines of words alone run lower.
LEAST_WITH_ENCODER, LEAST_BY_WORDS = 0.35, 0.2
_LONGEST_SHOWN = 300  # Characters of a passage that a result keeps.


class Passages(NamedTuple):
    """`owners` has the position of each passage's document. Every document has at least one."""

    texts: list[str]
    owners: np.ndarray


class Mentions(NamedTuple):
    """One entry for each theme of each document, in order of document and with its main one first.

    groups: places in the model's list of groups.
    passages: the passage that shows the theme best.
    """

    documents: np.ndarray
    groups: np.ndarray
    similarities: np.ndarray
    passages: "pl.Series"

    @classmethod
    def of(
        cls, passages: Passages, chosen: np.ndarray, groups: np.ndarray, similarities: np.ndarray
    ) -> "Mentions":
        """The `chosen` passages, less those in no group."""
        from docsort.text.series import as_series

        chosen = chosen[groups[chosen] >= 0]
        texts = as_series([passages.texts[at][:_LONGEST_SHOWN] for at in chosen.tolist()])
        return cls(passages.owners[chosen], groups[chosen], similarities[chosen], texts)

    @classmethod
    def joined(cls, parts: "list[Mentions]", sizes: list[int]) -> "Mentions":
        """The mentions of consecutive batches of `sizes` documents."""
        import polars as pl

        starts = np.cumsum([0, *sizes[:-1]])
        return cls(
            np.concatenate([p.documents + start for p, start in zip(parts, starts, strict=True)]),
            np.concatenate([part.groups for part in parts]),
            np.concatenate([part.similarities for part in parts]),
            pl.concat([part.passages for part in parts]),
        )

    @property
    def is_main(self) -> np.ndarray:
        return np.diff(self.documents, prepend=-1) > 0

    def among(self, positions: np.ndarray) -> "Mentions":
        """Those of the documents at sorted `positions`, which are numbered afresh."""
        kept = np.flatnonzero(np.isin(self.documents, positions))
        documents = np.searchsorted(positions, self.documents[kept])
        return Mentions(documents, self.groups[kept], self.similarities[kept], self.passages[kept])

    def by_document(self, values: list, n_documents: int) -> list[list]:
        """From one value a mention, a list for each document."""
        ends = np.searchsorted(self.documents, np.arange(n_documents + 1)).tolist()
        return [values[ends[at] : ends[at + 1]] for at in range(n_documents)]


def passages_of(cleaned: list[str], languages: tuple[str, ...]) -> Passages:
    """A passage such as "no" is dropped. A text that has no other is one passage."""
    split = {text: split_passages(text, languages) for text in set(cleaned)}
    distinct = list(set(chain.from_iterable(split.values())))
    empty = {distinct[at] for at in np.flatnonzero(says_nothing(distinct)).tolist()}
    kept = {
        text: [part for part in parts if part not in empty] or [text]
        for text, parts in split.items()
    }
    parts = list(map(kept.__getitem__, cleaned))
    owners = np.repeat(np.arange(len(parts)), np.fromiter(map(len, parts), np.int64, len(parts)))
    return Passages(list(chain.from_iterable(parts)), owners)


def telling_passages(
    owners: np.ndarray, groups: np.ndarray, similarities: np.ndarray, is_good: np.ndarray
) -> np.ndarray:
    """The best passage for each theme of each document, by document and with the main one first.

    The main theme is the one whose passages' similarities add up to most. It always counts, and any
    other only if its best passage `is_good`.
    """
    pairs = owners * (groups.max(initial=0) + 2) + groups + 1
    order = np.lexsort((-similarities.round(4), pairs))
    _, starts = np.unique(pairs[order], return_index=True)
    best = order[starts]
    totals = np.add.reduceat(similarities[order], starts) if len(best) else np.zeros(0)
    best = best[np.lexsort((best, -totals.round(4), groups[best] < 0, owners[best]))]
    is_main = np.diff(owners[best], prepend=-1) > 0
    return best[is_main | is_good[best]]
