"""Labels as users give them, and as the matrix of class memberships that methods learn from."""

import math
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from docsort.errors import DocsortError
from docsort.files.values import is_missing
from docsort.progress import notice

Label = str | int | float | bool
Labels = Label | list[Label] | None  # One document's: a list when multi-label, None when blank.


class Targets(NamedTuple):
    """`members[row, column]` is 1 where a document is in a class."""

    members: sparse.csr_matrix
    multilabel: bool = False

    def take(self, rows: np.ndarray) -> "Targets":
        return Targets(self.members[rows], self.multilabel)

    def class_sizes(self) -> np.ndarray:
        return np.bincount(self.members.indices, minlength=self.members.shape[1])

    def first_classes(self) -> np.ndarray:
        """Each document's first class, or -1 if it has none."""
        starts, stops = self.members.indptr[:-1], self.members.indptr[1:]
        return np.where(stops > starts, np.append(self.members.indices, -1)[starts], -1)


def single_targets(codes: np.ndarray, n_classes: int) -> Targets:
    """Targets from one class number a document."""
    ones, offsets = np.ones(len(codes), np.float32), np.arange(len(codes) + 1)
    return Targets(sparse.csr_matrix((ones, codes, offsets), shape=(len(codes), n_classes)))


def targets_of(labels: Sequence[Labels], classes: Sequence[Label]) -> Targets:
    """Targets from cleaned labels, all of which are among `classes`."""
    column_of = {label: column for column, label in enumerate(classes)}
    if not is_multilabel(labels) and None not in labels:
        codes = np.fromiter(map(column_of.get, labels), np.int32)  # type: ignore[arg-type]
        return single_targets(codes, len(classes))
    columns = [column_of[label] for entry in labels for label in as_list(entry)]
    offsets = np.cumsum([0, *(len(as_list(entry)) for entry in labels)])
    members = sparse.csr_matrix(
        (np.ones(len(columns), np.float32), columns, offsets), shape=(len(labels), len(classes))
    )
    return Targets(members, is_multilabel(labels))


def is_multilabel(labels: Iterable[Labels]) -> bool:
    return list in set(map(type, labels))


def as_list(entry: Labels) -> list[Label]:
    return entry if isinstance(entry, list) else [] if entry is None else [entry]


def label_text(label: Label) -> str:
    """A label as a table shows it. Labels that read the same are the same class."""
    return str(label).lower() if isinstance(label, bool) else str(label)


def label_key(label: Label) -> str:
    """What is left of a label without its case, Unicode form, width and stray white space."""
    folded = unicodedata.normalize("NFKC", label_text(label)).casefold()
    return " ".join(unicodedata.normalize("NFKC", folded).split())


def class_finder(classes: Sequence[Label]) -> Callable[[Label], int | None]:
    """A function from a label to its class's place: the class that reads the same, or nearly."""
    exact = {label_text(label): column for column, label in enumerate(classes)}
    loose = {label_key(label): column for column, label in enumerate(classes)}
    return partial(_find_class, exact, loose)


def _find_class(exact: dict[str, int], loose: dict[str, int], label: Label) -> int | None:
    text = label_text(label)
    return exact[text] if text in exact else loose.get(label_key(label))


def merge_spellings(
    entries: list[Labels], counts: Sequence[int], known: Sequence[Label] = ()
) -> list[Labels]:
    """Entries in which labels that differ only in case, form or spacing are spelled one way.

    That is the spelling of a `known` class, or else the commonest by the entries' `counts`.
    """
    uses: Counter[Label] = Counter()
    for entry, count in zip(entries, counts, strict=True):
        for label in as_list(entry):
            uses[label] += count
    find = class_finder(known)
    usual: dict[Label, Label] = {}
    meant: dict[Label, Label] = {}
    for label in sorted(uses, key=lambda label: (uses[label], *_tidiness(label)), reverse=True):
        if (column := find(label)) is not None:
            meant[label] = known[column]
        else:
            key = label_key(label) if isinstance(label, str) else label
            meant[label] = usual.setdefault(key, label)
    if merged := [old for old, new in meant.items() if label_text(old) != label_text(new)]:
        shown = ", ".join(f"{old!r} as {meant[old]!r}" for old in merged[:5])
        notice(
            "Labels that differ only in case, Unicode form, width or spacing are one class: "
            f"reading {shown}{f' and {len(merged) - 5:,} more' * (len(merged) > 5)}."
        )
    return [
        _ordered(set(map(meant.__getitem__, entry)))
        if isinstance(entry, list)
        else meant.get(entry)  # type: ignore[arg-type]
        for entry in entries
    ]


def _tidiness(label: Label) -> tuple[bool, str]:
    """Among equally common spellings the plainest sorts last, and lower case after upper."""
    text = label_text(label)
    return text == " ".join(unicodedata.normalize("NFKC", text).split()), text


def join_labels(entry: Labels, separator: str | None) -> str:
    return (separator or "").join(map(label_text, as_list(entry)))


def classes_of(labels: Collection[Labels]) -> list[Label]:
    """The distinct labels in order, numbers before text."""
    entries = labels if is_multilabel(labels) else set(labels)
    return _ordered({label for entry in entries for label in as_list(entry)})


def _ordered(labels: Iterable[Label]) -> list[Label]:
    return sorted(labels, key=lambda label: (isinstance(label, str), label))


def clean_labels(values: Any, separator: str | None = None) -> list[Labels]:
    """Plain Python labels from a list, array or column. Values keep their type.

    Collections, and text split at `separator`, become sorted lists. An empty list means "in no
    class", whereas None, NaN and blank text mean "not labelled".
    """
    if isinstance(values, str | bytes | dict | set) or not isinstance(values, Iterable):
        raise DocsortError("Labels must be a list or column with one entry for each document.")
    if getattr(values, "ndim", 1) != 1 or hasattr(values, "columns"):
        raise DocsortError("Labels must be one column. For several a document, give it a list.")
    if separator == "":
        raise DocsortError("The label separator cannot be empty.")
    values = values.tolist() if hasattr(values, "tolist") else list(values)
    if set(map(type, values)) in ({str}, {int}):  # The usual case: clean each label once.
        cleaned = {value: _clean_entry(value, separator) for value in set(values)}
        return list(map(cleaned.get, values))
    return [_clean_entry(value, separator) for value in values]


def _clean_entry(value: Any, separator: str | None) -> Labels:
    if isinstance(value, str):
        if not value.strip():
            return None
        if separator is None:
            return str(value)
        value = [part.strip() for part in value.split(separator)]
    if isinstance(value, Iterable) and not isinstance(value, bytes | dict):
        return _ordered({label for label in map(_clean_label, value) if label is not None})
    return _clean_label(value)


def _clean_label(value: Any) -> Label | None:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, str):
        return value if value.strip() else None
    if is_missing(value):
        return None
    if isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    raise DocsortError(f"A label must be text or a finite number, not {value!r}.")
