"""Correct a clustering by hand: rename, merge, split, move, undo and redo, each saved at once."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from docsort.classification.labels import label_key
from docsort.errors import DocsortError, check_count
from docsort.files.write import with_results
from docsort.progress import counted, notice
from docsort.tasks.arrivals import guides_of
from docsort.tasks.cluster import cluster
from docsort.tasks.history import History
from docsort.themes.amending import Lineage
from docsort.themes.clustering import Clustering
from docsort.themes.columns import LABEL, NEW_ROW, explorer_columns
from docsort.themes.exported import Exported
from docsort.themes.groups import NO_GROUP
from docsort.themes.outline import Outline, Topic
from docsort.themes.regrouping import regrouped


class Labelling(NamedTuple):
    """The groups at one revision, and the rows that the user has checked."""

    revision: str
    outline: Outline
    checked: set[int]
    versions: dict[int, str]
    lineage: Lineage | None

    @property
    def labels(self) -> list[str]:
        return self.outline.labels("group")


class Curation:
    """A clustering and the edits made to it, by row. Make edits from one thread at a time.

    If the file at `path` has edits, they and the groups that they began from take its place.
    exported: the table that the clustering's groups were read from.
    """

    def __init__(
        self, found: Clustering, path: Path, exported: Exported | None = None, **split_options: Any
    ) -> None:
        self.found, self.documents, self._split_options = found, found.documents, split_options
        labels = exported and exported.labels
        self.history = history = History(path, found.documents, found.outline, labels)
        # A saved model, or an empty given theme, knows what these documents could not teach again.
        self._amends = found.method == "update" or not all(c.size for c in found.clusters)
        self._latest: tuple[str, Clustering] | None = None
        try:
            unsorted = (
                exported.unsorted if exported and not history.is_resumed else history.unsorted
            )
            if unsorted:
                self._place(unsorted)
            if labels and history.labels:
                self._take_labels(labels, history.labels)
            history.remember(labels)
        except BaseException:
            self.close()
            raise
        self.new_rows = history.rows_of(history.new)
        start = history.start.take(history.numbers)
        self.began_as_found = start.to_dict() == found.outline.to_dict()
        if not (self.began_as_found or unsorted or (labels and history.labels)):
            notice(
                "Those edits began from other groups than this run found, so the saved groups are "
                "shown. To start from the new ones, name another file with --edits."
            )

    def _place(self, rows: list[int]) -> None:
        """Sort new rows by what the others' groups, as corrected, have in common."""
        now, arrived = self.labelling(), np.array(rows)
        placed = regrouped(self.found.whole, now.outline, now.checked, rows, now.lineage)
        self.history.admit(arrived, guides_of(placed, arrived), placed.assignments[rows])
        notice(
            f"Placed {counted(len(rows), 'new document')} in these groups. "
            f"The page marks them as new, and so does the export's column {NEW_ROW}."
        )

    def _take_labels(self, labels: list[str], remembered: list[str]) -> None:
        """Make edits of the labels that were changed in the table since it was last opened."""
        key_of = {label: label_key(label) for label in {*labels, *remembered}}
        before = [key_of[remembered[number]] for number in self.history.numbers.tolist()]
        changed = defaultdict(list)
        for row, label in enumerate(labels):
            if label and key_of[label] != before[row]:
                changed[key_of[label]].append(row)
        groups, n_edits = self.outline.assignments(), len(self.history.edits)
        for key, rows in sorted(changed.items()):
            # A label may stand for a group that has since been renamed here, or merged.
            now, present = self.outline.assignments(), self.outline.groups
            named = [id for id, group in present.items() if label_key(group.name) == key]
            fellows = Counter(
                int(groups[row])
                for row, old in enumerate(before)
                if old == key == key_of[labels[row]]
            )
            known = [*named, *(id for id, _ in fellows.most_common() if id in present)]
            if known and (moved := [row for row in rows if now[row] != known[0]]):
                self.move(moved, known[0])
            elif not known and now[rows[0]] in present and _is_all_of_one(now, rows):
                self.rename(int(now[rows[0]]), labels[rows[0]])
            elif not known:
                self.move(rows, name=labels[rows[0]])
        if n_made := len(self.history.edits) - n_edits:
            notice(f"Made {counted(n_made, 'edit')} from the cells of {LABEL} that have changed.")

    def close(self) -> None:
        self.history.close()

    @property
    def outline(self) -> Outline:
        return self.history.outline.take(self.history.numbers)

    @property
    def checked(self) -> set[int]:
        """The rows whose group the user has chosen or confirmed."""
        return set(self.history.rows_of(self.history.checked))

    def rename(self, topic: int, name: str) -> None:
        if topic not in self.outline.topics:
            raise DocsortError(f"There is no topic {topic}.")
        old = self.outline.topics[topic]
        name = _tidy(name, self._names() - {old.name} if old.kind == "group" else ())
        self.history.record("rename", f"Renamed “{old.name}” to “{name}”", topic=topic, name=name)

    def merge(self, group: int, into: int) -> None:
        summary = f"Merged “{self._group(group).name}” into “{self._group(into).name}”"
        if group == into:
            raise DocsortError("A group cannot be merged with itself.")
        self.history.record("merge", summary, group=group, into=into)

    def split(self, group: int, n_clusters: int = 2) -> None:
        """Cluster a group's documents by themselves, and put the parts in its place."""
        check_count("n_clusters", n_clusters, minimum=2)
        name = self._group(group).name
        rows = np.flatnonzero(self.outline.assignments() == group)
        if len(rows) < 2:
            raise DocsortError(
                f"“{name}” cannot be split: it has {counted(len(rows), 'document')}."
            )
        # The texts are cleaned and encoded already, and by what the whole corpus showed.
        sample, numbers = self.found.whole.sample, self.history.numbers
        texts = [sample.distinct.texts[at] for at in sample.text_of[rows].tolist()]
        vectors = None if sample.encoded is None else sample.encoded[sample.rows[rows]]
        if vectors is not None:
            vectors[sample.rows[rows] < 0] = 0
        options: dict[str, Any] = self._split_options | {"language": self.found.language}
        found = cluster(texts, n_clusters, encoder=vectors, keep_boilerplate=True, **options)
        if len(found.clusters) < 2:
            raise DocsortError(f"“{name}” cannot be split: its documents have the same words.")
        largest_first = sorted(found.clusters, key=lambda part: -part.size)
        members = [rows[part.members] for part in largest_first]
        inherited = self._inherited_names(group, members)
        taken = self._names() - {name}
        parts: list[dict[str, Any]] = []
        for at, part in enumerate(largest_first):
            reserved = {other for place, other in inherited.items() if place != at}
            taken.add(label := _unused(inherited.get(at, part.label), taken | reserved))
            own = numbers[members[at]].tolist()
            parts.append({"name": label, "terms": list(part.terms), "rows": own})
        parts[0]["rows"] += numbers[rows[found.assignments == NO_GROUP]].tolist()
        ever = np.flatnonzero(self.history.outline.assignments() == group)
        absent, summary = np.setdiff1d(ever, numbers).tolist(), f"Split “{name}” into {len(parts)}"
        self.history.record("split", summary, group=group, parts=parts, absent=absent)

    def _inherited_names(self, group: int, parts: list[np.ndarray]) -> dict[int, str]:
        """The user's names that outlive a split, by part.

        The group's goes to the largest part, and a subgroup's to a part that is mostly the same.
        """
        outline, sizes = self.outline, self.outline.sizes()
        given = {edit["details"].get("name") for edit in self.history.edits}
        whole = outline.topics[group]
        names = {0: whole.name} if whole.is_given or whole.name in given else {}
        for at, rows in enumerate(parts):
            for topic, shared in outline.take(rows).sizes().items():
                below = outline.topics[topic]
                is_same = 2 * shared > max(len(rows), sizes[topic])
                if is_same and below.kind == "subgroup" and below.name in given:
                    names.setdefault(at, below.name)
        return names

    def move(self, rows: Sequence[int], group: int | None = None, name: str | None = None) -> None:
        """Put documents in an existing `group`, or in a new one called `name`."""
        rows = sorted({int(row) for row in rows})
        if not rows or rows[0] < 0 or rows[-1] >= len(self.documents):
            raise DocsortError(f"Choose documents numbered 0 to {len(self.documents) - 1}.")
        some, numbers = counted(len(rows), "document"), self.history.numbers[rows].tolist()
        if group is not None and name is None:
            summary = f"Put {some} in “{self._group(group).name}”"
            self.history.record("move", summary, rows=numbers, group=group)
        elif name is not None and group is None:
            name = _tidy(name, self._names())
            summary = f"Put {some} in the new group “{name}”"
            self.history.record("gather", summary, rows=numbers, name=name)
        else:
            raise DocsortError("Give either a group to move to, or a name for a new one.")

    def labelling(self) -> Labelling:
        history = self.history
        lineage = history.lineage(self.found.model) if self._amends else None
        return Labelling(history.revision, self.outline, self.checked, history.versions, lineage)

    def clustering(self, labelling: Labelling | None = None) -> Clustering:
        """The groups as they stand, or stood, with a model that sorts new documents into them."""
        now = labelling or self.labelling()
        if self.began_as_found and now.revision == self.history.origin:
            return self.found
        if (latest := self._latest) is None or latest[0] != now.revision:
            found = regrouped(self.found.whole, now.outline, now.checked, lineage=now.lineage)
            latest = self._latest = now.revision, found
        return latest[1]

    def table(self, labelling: Labelling | None = None) -> pl.DataFrame:
        """The table that `docsort cluster -o` writes, with the other levels and the new rows."""
        found = self.clustering(labelling)
        is_new = np.isin(np.arange(len(self.documents)), self.new_rows)
        return with_results(found.to_frame(), **explorer_columns(found.outline, is_new))

    def _group(self, group: int) -> Topic:
        if group not in self.outline.groups:
            raise DocsortError(f"There is no group {group}.")
        return self.outline.topics[group]

    def _names(self) -> set[str]:
        return {group.name for group in self.outline.groups.values()}


def _tidy(name: str, taken: Collection[str]) -> str:
    """Group names become class labels, so each must be present and unlike the others."""
    name = " ".join(name.split())
    if not name:
        raise DocsortError("A name cannot be blank.")
    if (same := {label_key(other): other for other in taken}.get(label_key(name))) is not None:
        raise DocsortError(f"A group is already called “{same}”. Merge them, or pick another name.")
    return name


def _unused(name: str, taken: Collection[str]) -> str:
    keys = set(map(label_key, taken))
    names = (f"{name} ({number})" if number > 1 else name for number in count(1))
    return next(other for other in names if label_key(other) not in keys)


def _is_all_of_one(groups: np.ndarray, rows: list[int]) -> bool:
    return np.flatnonzero(groups == groups[rows[0]]).tolist() == rows
