"""One named group, as a model stores it and as a result shows it."""

from dataclasses import dataclass, field

import numpy as np

from docsort.files.store import check_type, stored
from docsort.progress import counted

NO_GROUP = -1
N_TYPICAL = 3


@stored("group")
@dataclass(frozen=True)
class Group:
    """`size` is how many of the documents that the model last saw were in it, if that is known.

    `unseen_size` is how many the rule would have put there had it not been learned from them.
    """

    id: int
    name: str
    terms: list[str] = field(default_factory=list)
    size: int | None = None
    unseen_size: int | None = None

    def __post_init__(self) -> None:
        check_type(self.id, int, np.integer)
        check_type(self.name, str)


@dataclass(eq=False)
class Cluster:
    """A group with its documents.

    terms: the words and phrases that set it apart from the other groups.
    members: its documents' positions in the input, most typical first.
    parent: the id of its broader theme, in a result from `Clustering.levels`.
    centroid_terms: the words that weigh most within it.
    is_new: whether it was found beside given themes, or by an update.
    clarity: from 0 for a group that chance could give, to 1 for one that stands wholly apart.
    """

    id: int
    label: str
    terms: list[str]
    members: np.ndarray
    parent: int | None = None
    centroid_terms: tuple[str, ...] = ()
    is_new: bool = False
    clarity: float | None = None

    @property
    def size(self) -> int:
        return len(self.members)

    @property
    def typical(self) -> list[int]:
        return self.members[:N_TYPICAL].tolist()

    def __repr__(self) -> str:
        return f"<Cluster {self.id}: {self.label!r}, {counted(self.size, 'document')}>"
