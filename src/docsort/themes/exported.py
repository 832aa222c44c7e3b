"""The groups that an exported table holds, which a person may have edited in a spreadsheet."""

from collections import Counter
from collections.abc import Hashable, Iterable
from itertools import count
from typing import Any, NamedTuple, TypeVar

import numpy as np

from docsort.classification.labels import label_key
from docsort.files.cells import name_key
from docsort.files.documents import Documents
from docsort.themes.columns import EXPORTED, ID, LABEL, LEVELS
from docsort.themes.groups import NO_GROUP
from docsort.themes.outline import Outline, Topic

Key = TypeVar("Key", bound=Hashable)
_ID_DIGITS = 9


class Exported(NamedTuple):
    """
    documents: without the columns that the export added.
    labels: each one's `cluster_label`.
    unsorted: the rows with no label that were not exported as being in no group.
    """

    documents: Documents
    outline: Outline
    labels: list[str]
    unsorted: list[int]


def read_exported(documents: Documents) -> Exported | None:
    """The groups in a table's `cluster_label` column, or None if it has none.

    The labels decide, whatever their case and spacing. The other columns only supply the ids, the
    broad themes and the subgroups, each by what most of its rows say.
    """
    added = {name_key(name): name for name in documents.table.columns if name_key(name) in EXPORTED}

    def cells(name: str) -> list[str]:
        values = documents.column(added[name]) if name in added else [""] * len(documents)
        return [" ".join(value.split()) for value in values]

    if not any(labels := cells(LABEL)):
        return None
    key_of = {label: label_key(label) for label in set(labels)}
    keys, numbers = [key_of[label] for label in labels], cells(ID)
    ids = _ids(keys, numbers)
    groups = [ids.get(key, NO_GROUP) for key in keys]
    names = _commonest(zip(groups, labels, strict=True))
    themes = _commonest(zip(groups, cells(LEVELS["theme"]), strict=True))
    # A row that was given another label has left its subgroup.
    subgroups = list(zip(numbers, cells(LEVELS["subgroup"]), strict=True))
    owners = _commonest(zip(subgroups, groups, strict=True))

    topics: dict[int, Topic] = {}
    spare_ids, theme_ids, subgroup_ids = count(-2, -1), dict[str, int](), {}
    for group in sorted(ids.values()):
        if (theme := themes[group]) and theme not in theme_ids:
            theme_ids[theme] = next(spare_ids)
            topics[theme_ids[theme]] = Topic(theme_ids[theme], "theme", theme)
        topics[group] = Topic(group, "group", names[group], theme_ids.get(theme))
    for (number, name), group in owners.items():
        if name and group != NO_GROUP:
            id = subgroup_ids[(number, name), group] = next(spare_ids)
            topics[id] = Topic(id, "subgroup", name, group)
    homes = [subgroup_ids.get(pair, pair[1]) for pair in zip(subgroups, groups, strict=True)]
    next_id = max([*topics, *(int(number) for number in set(numbers) if _is_id(number))]) + 1

    bare = documents.without(added.values())
    unsorted = [row for row, key in enumerate(keys) if not key and numbers[row] != str(NO_GROUP)]
    return Exported(bare, Outline(topics, np.array(homes, np.int64), next_id), labels, unsorted)


def _ids(keys: list[str], numbers: list[str]) -> dict[str, int]:
    """An id goes to the label that most of its rows have. Other labels get new ones."""
    ids: dict[str, int] = {}
    owners = _commonest(pair for pair in zip(numbers, keys, strict=True) if pair[1])
    for number, key in owners.items():
        if _is_id(number) and int(number) not in ids.values():
            ids.setdefault(key, int(number))
    new_ids = count(max((int(number) for number in set(numbers) if _is_id(number)), default=-1) + 1)
    return ids | {key: next(new_ids) for key in sorted(set(keys) - ids.keys() - {""})}


def _is_id(cell: str) -> bool:
    return cell.isdecimal() and len(cell) <= _ID_DIGITS


def _commonest(pairs: Iterable[tuple[Key, Any]]) -> dict[Key, Any]:
    """Each key's commonest value, the best supported first."""
    found: dict[Key, Any] = {}
    for (key, value), _ in sorted(Counter(pairs).items(), key=lambda item: (-item[1], item[0])):
        found.setdefault(key, value)
    return found
