"""Correct a clustering by hand: rename, merge, split, move, undo and redo, each saved at once."""

import hashlib
import json
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import reduce
from itertools import count, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from docsort.errors import DocsortError, check_count
from docsort.files.documents import Documents
from docsort.files.write import with_results
from docsort.progress import counted, notice
from docsort.tasks.cluster import cluster
from docsort.tasks.edits import Edit, apply_edit
from docsort.tasks.journal import Journal
from docsort.text.tokenizer import utf8
from docsort.themes.outline import NO_GROUP, Outline, Topic


class Labelling(NamedTuple):
    """The groups at one revision: each document's, and the documents that the user has checked."""

    revision: str
    groups: np.ndarray
    names: dict[int, str]
    checked: set[int]
    versions: dict[int, str]

    @property
    def labels(self) -> list[str]:
        return [self.names.get(group, "") for group in self.groups.tolist()]


class Curation:
    """An outline and the edits made to it. Make edits from one thread at a time.

    The file at `path` holds the starting groups and a fingerprint of the documents beside the
    edits, so edits are only ever replayed on what they were made on. Splits also go by an
    encoder's `vectors`, one a document.
    """

    def __init__(
        self,
        documents: Documents,
        start: Outline,
        path: Path,
        vectors: np.ndarray | None = None,
        **split_options: Any,
    ):
        self.documents = documents
        self._vectors, self._split_options = vectors, split_options
        self._journal = Journal(path)
        self._header = {"documents": _fingerprint(documents), "start": start.to_dict()}
        self.start, self.edits = start, list[Edit]()
        self.undone: list[Edit] = []  # The last of these is redone first.
        try:
            if saved := self._journal.read():
                self._resume(saved[0], saved[1:])
            self.outline = reduce(apply_edit, self.edits, self.start)
        except BaseException:
            self.close()
            raise
        self.origin = _digest(self._header)

    def _resume(self, header: dict[str, Any], edits: list[Edit]) -> None:
        path = self._journal.path
        if header["documents"] != self._header["documents"]:
            raise DocsortError(
                f"The edits in {path} were made on other documents: the file or the choice of "
                "text columns has changed. Go back to those to carry on, or start afresh by "
                "naming another file with --edits."
            )
        notice(f"Carrying on from {counted(len(edits), 'edit')} in {path}.")
        if header != self._header:
            notice(
                "Those edits began from other groups than this run found, so the saved groups are "
                "shown. To start from the new ones, name another file with --edits."
            )
            self._header, self.start = header, Outline.from_dict(header["start"])
        self.edits = edits

    def close(self) -> None:
        self._journal.close()

    @property
    def revision(self) -> str:
        """Names the present state: equal revisions mean the same documents, start and edits."""
        return self.edits[-1]["revision"] if self.edits else self.origin

    @property
    def checked(self) -> set[int]:
        """The documents whose group the user has chosen or confirmed."""
        return {row for edit in self.edits for row in edit["details"].get("rows", ())}

    @property
    def versions(self) -> dict[int, str]:
        """For each group, the revision that gave it its meaning: its making, split or merge."""
        versions = dict.fromkeys(self.start.groups, self.origin)
        new_ids = count(self.start.next_id)
        for edit in self.edits:
            details = edit["details"]
            match edit["action"]:
                case "merge":
                    changed = [details["into"]]
                case "split":
                    changed = [details["group"], *islice(new_ids, len(details["parts"]) - 1)]
                case "gather":
                    changed = [next(new_ids)]
                case _:
                    changed = []
            versions |= dict.fromkeys(changed, edit["revision"])
        return {group: versions[group] for group in self.outline.groups}

    def rename(self, topic: int, name: str) -> None:
        if topic not in self.outline.topics:
            raise DocsortError(f"There is no topic {topic}.")
        old = self.outline.topics[topic]
        name = _tidy(name, self._names() - {old.name} if old.kind == "group" else ())
        self._record("rename", f"Renamed “{old.name}” to “{name}”", topic=topic, name=name)

    def merge(self, group: int, into: int) -> None:
        summary = f"Merged “{self._group(group).name}” into “{self._group(into).name}”"
        if group == into:
            raise DocsortError("A group cannot be merged with itself.")
        self._record("merge", summary, group=group, into=into)

    def split(self, group: int, n_clusters: int = 2) -> None:
        """Cluster a group's documents by themselves, and put the parts in its place."""
        check_count("n_clusters", n_clusters, minimum=2)
        name = self._group(group).name
        rows = np.flatnonzero(self.outline.assignments() == group)
        texts = [self.documents.texts[row] for row in rows]
        vectors = None if self._vectors is None else self._vectors[rows]
        found = cluster(texts, n_clusters, encoder=vectors, **self._split_options)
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
            parts.append({"name": label, "terms": list(part.terms), "rows": members[at].tolist()})
        parts[0]["rows"] += rows[found.assignments == NO_GROUP].tolist()
        self._record("split", f"Split “{name}” into {len(parts)}", group=group, parts=parts)

    def _inherited_names(self, group: int, parts: list[np.ndarray]) -> dict[int, str]:
        """The user's names that outlive a split, by part.

        The group's goes to the largest part, and a subgroup's to a part that is mostly the same.
        """
        outline, sizes = self.outline, self.outline.sizes()
        given = {edit["details"].get("name") for edit in self.edits}
        names = {0: outline.topics[group].name} if outline.topics[group].name in given else {}
        for at, rows in enumerate(parts):
            for topic, shared in replace(outline, homes=outline.homes[rows]).sizes().items():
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
        some = counted(len(rows), "document")
        if group is not None and name is None:
            summary = f"Put {some} in “{self._group(group).name}”"
            self._record("move", summary, rows=rows, group=group)
        elif name is not None and group is None:
            name = _tidy(name, self._names())
            self._record("gather", f"Put {some} in the new group “{name}”", rows=rows, name=name)
        else:
            raise DocsortError("Give either a group to move to, or a name for a new one.")

    def undo(self) -> None:
        if not self.edits:
            raise DocsortError("There is nothing to undo.")
        *edits, last = self.edits
        self._save(edits, reduce(apply_edit, edits, self.start))
        self.undone.append(last)

    def redo(self) -> None:
        if not self.undone:
            raise DocsortError("There is nothing to redo.")
        self._save([*self.edits, self.undone[-1]], apply_edit(self.outline, self.undone[-1]))
        self.undone.pop()

    def labelling(self) -> Labelling:
        names = {group.id: group.name for group in self.outline.groups.values()}
        return Labelling(
            self.revision, self.outline.assignments(), names, self.checked, self.versions
        )

    def table(self) -> pl.DataFrame:
        """The input with `cluster` and `cluster_label`, as `docsort cluster -o` writes them.

        Where the outline has subgroups or broad themes, their names follow.
        """
        now = self.labelling()
        kinds = {topic.kind for topic in self.outline.topics.values()}
        levels = {
            f"{kind}_label": self.outline.labels(kind)
            for kind in ("subgroup", "theme")
            if kind in kinds
        }
        table = self.documents.table
        return with_results(table, cluster=now.groups, cluster_label=now.labels, **levels)

    def _group(self, group: int) -> Topic:
        if group not in self.outline.groups:
            raise DocsortError(f"There is no group {group}.")
        return self.outline.topics[group]

    def _names(self) -> set[str]:
        return {group.name for group in self.outline.groups.values()}

    def _record(self, action: str, summary: str, **details: Any) -> None:
        edit: Edit = {"action": action, "summary": summary, "details": details}
        edit["revision"] = _digest([self.revision, edit])
        self._save([*self.edits, edit], apply_edit(self.outline, edit))
        self.undone.clear()

    def _save(self, edits: list[Edit], outline: Outline) -> None:
        """A change takes effect only once it is on disk."""
        self._journal.save([self._header, *edits] if edits else [])
        self.edits, self.outline = edits, outline


def _tidy(name: str, taken: Collection[str]) -> str:
    """Group names become class labels, so each must be present and unlike the others."""
    name = " ".join(name.split())
    if not name:
        raise DocsortError("A name cannot be blank.")
    if name in taken:
        raise DocsortError(f"A group is already called “{name}”. Merge them, or pick another name.")
    return name


def _unused(name: str, taken: Collection[str]) -> str:
    numbered = (f"{name} ({number})" for number in count(2))
    return next(other for other in numbered if other not in taken) if name in taken else name


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]


def _fingerprint(documents: Documents) -> str:
    """A hash of the texts, in order."""
    digest = hashlib.sha256()
    for text in documents.texts:
        # The byte that ends each text never occurs in UTF-8.
        digest.update(utf8(text) + b"\xff")
    return digest.hexdigest()
