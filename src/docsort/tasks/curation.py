"""Correct a clustering by hand: rename, merge, split, move and undo, each saved as it is made."""

import hashlib
import json
from collections.abc import Collection, Sequence
from functools import reduce
from itertools import count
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
from docsort.tasks.outline import NO_GROUP, Outline, Topic
from docsort.text.tokenizer import utf8


class Labelling(NamedTuple):
    """The groups at one revision: each document's, and the documents that the user has checked."""

    revision: str
    groups: np.ndarray
    names: dict[int, str]
    checked: set[int]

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
        try:
            if saved := self._journal.read():
                self._resume(saved[0], saved[1:])
            self.outline = reduce(apply_edit, self.edits, self.start)
        except BaseException:
            self.close()
            raise
        self._origin = _digest(self._header)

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
        return self.edits[-1]["revision"] if self.edits else self._origin

    @property
    def checked(self) -> set[int]:
        """The documents whose group the user has chosen or confirmed."""
        return {row for edit in self.edits for row in edit["details"].get("rows", ())}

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
        taken = self._names() - {name}
        parts: list[dict[str, Any]] = []
        for part in sorted(found.clusters, key=lambda part: -part.size):
            taken.add(label := _unused(part.label, taken))
            members = rows[part.members].tolist()
            parts.append({"name": label, "terms": list(part.terms), "rows": members})
        parts[0]["rows"] += rows[found.assignments == NO_GROUP].tolist()
        self._record("split", f"Split “{name}” into {len(parts)}", group=group, parts=parts)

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
        edits = self.edits[:-1]
        self._journal.truncate(len(edits) + 1 if edits else 0)
        self.edits, self.outline = edits, reduce(apply_edit, edits, self.start)

    def labelling(self) -> Labelling:
        names = {group.id: group.name for group in self.outline.groups.values()}
        return Labelling(self.revision, self.outline.assignments(), names, self.checked)

    def table(self) -> pl.DataFrame:
        """The input with `cluster` and `cluster_label`, as `docsort cluster -o` writes them."""
        now = self.labelling()
        return with_results(self.documents.table, cluster=now.groups, cluster_label=now.labels)

    def _group(self, group: int) -> Topic:
        if group not in self.outline.groups:
            raise DocsortError(f"There is no group {group}.")
        return self.outline.topics[group]

    def _names(self) -> set[str]:
        return {group.name for group in self.outline.groups.values()}

    def _record(self, action: str, summary: str, **details: Any) -> None:
        """Make an edit. It takes effect only once it is on disk."""
        edit: Edit = {"action": action, "summary": summary, "details": details}
        edit["revision"] = _digest([self.revision, edit])
        edited = apply_edit(self.outline, edit)
        if self.edits:
            self._journal.push(len(self.edits) + 1, [edit])
        else:
            self._journal.push(0, [self._header, edit])
        self.edits, self.outline = [*self.edits, edit], edited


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
