"""The starting groups and the edits made to them, kept by document and not by row.

Every document that the file has ever held has a number, and edits name documents by it. So an edit
is untouched by what happens to the file, and a row that was taken out finds its group again.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from typing import Any

import numpy as np

from docsort.errors import DocsortError
from docsort.files.documents import Documents
from docsort.progress import counted, notice
from docsort.tasks.document_keys import UNKNOWN, Keys, recognise
from docsort.tasks.edits import Edit, apply_edit, with_followers
from docsort.tasks.journal import Journal
from docsort.text.tokenizer import utf8
from docsort.themes.amending import Lineage
from docsort.themes.groups import NO_GROUP
from docsort.themes.model import ClusterModel
from docsort.themes.outline import Outline

# With less than this part of its texts in common with the edits, a file is taken for another one.
_FEWEST_SHARED = 0.1


class History:
    """Open the edits at `path`, or begin from `start`. Then `admit` the rows that are `unsorted`.

    numbers: each row's number. All else here goes by number.
    outline: the groups after every edit.
    new: the documents that came last.
    labels: for an exported table, the label that each document had when it was last opened.
    """

    def __init__(
        self, path: Path, documents: Documents, start: Outline, labels: list[str] | None = None
    ) -> None:
        self._journal, self._keys = Journal(path), Keys.of(documents)
        self.start, self.labels, self.is_resumed = start, labels, False
        self.outline: Outline = start
        self.numbers = np.arange(len(documents))
        self.new, self.unsorted = list[int](), list[int]()
        self.edits, self.undone = list[Edit](), list[Edit]()  # The last undone is redone first.
        try:
            if saved := self._journal.read():
                self._resume(saved[0], saved[1:], documents)
        except BaseException:
            self.close()
            raise
        self._replay()

    def close(self) -> None:
        self._journal.close()

    @property
    def revision(self) -> str:
        """Names the present state: equal revisions mean the same rows, start and edits."""
        return _digest([self.origin, self.edits[-1]["revision"]]) if self.edits else self.origin

    @property
    def checked(self) -> list[int]:
        """The documents whose group the user has chosen or confirmed."""
        return [number for edit in self.edits for number in edit["details"].get("rows", ())]

    def made(self) -> Iterator[tuple[Edit, list[int]]]:
        """Each edit, with the ids of the groups that it made."""
        new_ids = count(self.start.next_id)
        for edit in self.edits:
            n_split_off = len(edit["details"].get("parts", [None])) - 1
            yield edit, list(islice(new_ids, n_split_off + (edit["action"] == "gather")))

    @property
    def versions(self) -> dict[int, str]:
        """For each group, the revision that gave it its meaning: its making, split or merge."""
        versions = dict.fromkeys(self.start.groups, self.origin)
        for edit, changed in self.made():
            if key := {"merge": "into", "split": "group"}.get(edit["action"]):
                changed.append(edit["details"][key])
            versions |= dict.fromkeys(changed, str(edit["revision"]))
        return {group: versions[group] for group in self.outline.groups}

    def lineage(self, model: ClusterModel) -> Lineage:
        heirs = {(id, group.name): id for id, group in self.start.groups.items()}
        split_from: dict[int, int] = {}
        for edit, made in self.made():
            details = edit["details"]
            if edit["action"] == "rename":
                heirs[details["topic"], details["name"]] = details["topic"]
            elif edit["action"] == "split":
                split_from |= dict.fromkeys(
                    made, split_from.get(details["group"], details["group"])
                )
            elif edit["action"] == "merge":
                gone, into = details["group"], details["into"]
                heirs = {key: into if id == gone else id for key, id in heirs.items()}
                split_from = {key: into if id == gone else id for key, id in split_from.items()}
        return Lineage(model, heirs, split_from)

    def rows_of(self, numbers: list[int]) -> list[int]:
        """The rows of those among these documents that the file holds now."""
        return np.flatnonzero(np.isin(self.numbers, numbers)).tolist()

    def record(self, action: str, summary: str, **details: Any) -> None:
        edit: Edit = {"action": action, "summary": summary, "details": details}
        edit["revision"] = _digest([self.revision, edit])
        self._make(edit)
        self.undone.clear()

    def undo(self) -> None:
        if not self.edits:
            raise DocsortError("There is nothing to undo.")
        self._save(self.edits[:-1])
        self.undone.append(self.edits.pop())
        changed, before = self._before.pop()
        homes = self.outline.homes.copy()
        homes[changed] = before.homes
        self.outline = replace(before, homes=homes)

    def redo(self) -> None:
        if not self.undone:
            raise DocsortError("There is nothing to redo.")
        self._make(self.undone[-1])
        self.undone.pop()

    def admit(self, rows: np.ndarray, guides: np.ndarray, groups: np.ndarray) -> None:
        """Give each row the past of another, its guide, so that undoing takes both back together.

        A row whose guide is -1 has been in its one of `groups` from the start, if that was there.
        """
        led, guides = self.numbers[rows[guides >= 0]], self.numbers[guides[guides >= 0]]
        followers = defaultdict(list)
        for number, guide in zip(led.tolist(), guides.tolist(), strict=True):
            followers[guide].append(number)
        homes = self.start.homes.copy()
        homes[self.numbers[rows]] = np.where(
            np.isin(groups, [*self.start.groups]), groups, NO_GROUP
        )
        homes[led] = homes[guides]
        self.start = replace(self.start, homes=homes)
        self.edits = [with_followers(edit, followers) for edit in self.edits]
        self.new = self.numbers[rows].tolist()
        self._replay()

    def remember(self, labels: list[str] | None) -> None:
        """Save what was learned of the file on opening it, with the rows' present `labels`."""
        if labels is not None and self.labels is not None:
            remembered = np.array(self.labels, object)
            remembered[self.numbers] = labels
            self.labels = remembered.tolist()
            self._describe()
        if self.edits:
            self._save(self.edits)

    def _resume(self, header: dict[str, Any], edits: list[Edit], documents: Documents) -> None:
        path, now = self._journal.path, self._keys
        self.start, self.edits, self.is_resumed = Outline.from_dict(header["start"]), edits, True
        self.new, self.labels = header.get("new", []), header.get("labels")
        if "keys" in header:
            known, checked = Keys.from_dict(header["keys"]), np.array(self.checked, np.int64)
            numbers, known = recognise(known, now, documents.ids, checked)
        else:
            numbers = _numbers_in_version_1(header, documents, path)
            known = now.take(numbers != UNKNOWN)
        n_shared = len(np.unique(now.texts[numbers != UNKNOWN]))
        if n_shared < _FEWEST_SHARED * min(len(np.unique(keys.texts)) for keys in (known, now)):
            raise DocsortError(
                f"The edits in {path} were made on other documents: hardly any of these are among "
                "them. Check the file and the choice of text columns, or start afresh by naming "
                "another file with --edits."
            )
        notice(f"Carrying on from {counted(len(edits), 'edit')} in {path}.")
        if n_gone := int(np.count_nonzero(known.texts) - np.count_nonzero(numbers != UNKNOWN)):
            notice(
                f"The file no longer has {counted(n_gone, 'document')}. "
                "Any that comes back gets its group again."
            )
        self._keys, self.numbers = known, numbers
        self._forget_missed()
        self._enrol(now)

    def _forget_missed(self) -> None:
        """A row that was away when its group was split is placed anew, unless it was corrected."""
        absent = {number for edit in self.edits for number in edit["details"].get("absent", ())}
        rows = self.rows_of(list(absent.difference(self.checked)))
        for part in self._keys:
            part[self.numbers[rows]] = 0
        self.numbers[rows] = UNKNOWN

    def _enrol(self, now: Keys) -> None:
        """Number the unknown rows, which start in no group."""
        self.unsorted = np.flatnonzero(self.numbers == UNKNOWN).tolist()
        self.numbers[self.unsorted] = len(self.start.homes) + np.arange(len(self.unsorted))
        self._keys = self._keys.plus(now.take(np.array(self.unsorted, np.int64)))
        homes = np.append(self.start.homes, np.full(len(self.unsorted), NO_GROUP))
        self.start = replace(self.start, homes=homes)
        if self.labels is not None:
            self.labels = self.labels + [""] * len(self.unsorted)

    def _replay(self) -> None:
        self.outline = self.start
        # For each edit, the documents that it moved and the outline of those alone before it.
        self._before: list[tuple[np.ndarray, Outline]] = []
        for edit in self.edits:
            self._step_to(apply_edit(self.outline, edit))
        self._describe()

    def _describe(self) -> None:
        keys, start = self._keys.to_dict(), self.start.to_dict()
        self._header = {"keys": keys, "start": start, "new": self.new, "labels": self.labels}
        self.origin = _digest([self._header, self.numbers.tolist()])

    def _make(self, edit: Edit) -> None:
        """A change takes effect only once it is on disk."""
        edited = apply_edit(self.outline, edit)
        self._save([*self.edits, edit])
        self.edits.append(edit)
        self._step_to(edited)

    def _step_to(self, outline: Outline) -> None:
        changed = np.flatnonzero(outline.homes != self.outline.homes)
        self._before.append((changed, replace(self.outline, homes=self.outline.homes[changed])))
        self.outline = outline

    def _save(self, edits: list[Edit]) -> None:
        self._journal.save([self._header, *edits] if edits else [])


def _numbers_in_version_1(header: dict[str, Any], documents: Documents, path: Path) -> np.ndarray:
    """Version 1 has one hash of all the texts in order, so rows can only be new at either end."""
    size, numbers = len(header["start"]["homes"]), np.full(len(documents), UNKNOWN)
    for rows in (slice(size), slice(-size, None)):
        digest = hashlib.sha256()
        for text in documents.texts[rows]:
            digest.update(utf8(text) + b"\xff")  # That byte never occurs in UTF-8.
        if digest.hexdigest() == header["documents"]:
            numbers[rows] = np.arange(size)
            return numbers
    raise DocsortError(
        f"The edits in {path} were made by docsort 0.1 on other documents: the file or the choice "
        "of text columns has changed. Open them once with the file as it was, and from then on it "
        "may change. Or start afresh by naming another file with --edits."
    )


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]
