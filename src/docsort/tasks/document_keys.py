"""Know a file's documents again after rows were added, removed, edited or reordered."""

import unicodedata
from base64 import b64decode, b64encode
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from docsort.files.cells import as_text
from docsort.files.documents import Documents
from docsort.text.hashes import text_hashes
from docsort.text.sketches import SKETCH_BYTES, likeness, sketches_of

UNKNOWN = -1
# Ids were dealt out anew if more texts changed their id than this part of those that kept it.
_MOST_MOVED = 0.1
# A typo in four words leaves this likeness. The lead keeps a shared signature from being enough.
_EDITED_LIKENESS, _CLEAR_LEAD = 0.6, 0.15
_MOST_COMPARISONS = 200_000_000  # Of sketches: about a second's worth.


class Keys(NamedTuple):
    """For each document, hashes of its id (0 for none), its text and its row, and a sketch."""

    ids: np.ndarray
    texts: np.ndarray
    cells: np.ndarray
    sketches: np.ndarray

    @classmethod
    def of(cls, documents: Documents) -> "Keys":
        ids = documents.ids or [""] * len(documents)
        texts = [unicodedata.normalize("NFC", " ".join(text.split())) for text in documents]
        columns = (as_text(column).fill_null("").to_list() for column in documents.table)
        others = [cells for cells in columns if cells not in (ids, documents.texts)]
        rows = list(map("\0".join, zip(texts, *others, strict=True)))
        has_id = np.fromiter(map(bool, ids), bool)
        return cls(_hashes(ids) * has_id, _hashes(texts), _hashes(rows), sketches_of(texts))

    def take(self, rows: np.ndarray | slice) -> "Keys":
        return Keys(*(part[rows] for part in self))

    def plus(self, others: "Keys") -> "Keys":
        return Keys(*map(np.concatenate, zip(self, others, strict=True)))

    def to_dict(self) -> dict[str, str]:
        return {name: b64encode(part.tobytes()).decode() for name, part in self._asdict().items()}

    @classmethod
    def from_dict(cls, saved: dict[str, str]) -> "Keys":
        ids, texts, cells, sketches = (bytearray(b64decode(saved[name])) for name in cls._fields)
        parts: list[np.ndarray] = [np.frombuffer(hashes, "<u8") for hashes in (ids, texts, cells)]
        return cls._make([*parts, np.frombuffer(sketches, np.uint8).reshape(-1, SKETCH_BYTES)])


def recognise(
    known: Keys, now: Keys, ids: list[str] | None, favoured: np.ndarray
) -> tuple[np.ndarray, Keys]:
    """Each document's place among the `known`, or UNKNOWN, and the known keys brought up to date.

    ids: those that `now` has the hashes of.
    favoured: the known documents to look for first, if too many are missing to look for all.
    """
    pairs, are_numbered = _Pairs(known, now), _are_numbered(ids)
    if ids_hold := _join_by_ids(pairs, are_numbered):
        pairs.join("ids", old=_is_unique(known.ids), new=_is_unique(now.ids))
    elif are_numbered:
        pairs = _Pairs(known, now)
    for key in ("cells", "texts"):  # The other cells tell copies of a text apart.
        pairs.join(key, old=(known.ids == 0) | (not ids_hold))
        pairs.join(key, new=now.ids == 0)

    # One that is only alike leaves the keys as they are, in case the original comes back.
    rows = np.flatnonzero(pairs.places != UNKNOWN)
    updated = Keys(*(part.copy() for part in known))
    if are_numbered or not ids_hold:  # A missing row's number may go to another.
        updated.ids[:] = 0
    for part, values in zip(updated, now, strict=True):
        part[pairs.places[rows]] = values[rows]
    _join_alike(pairs, favoured, ids_hold)
    return pairs.places, updated


class _Pairs:
    """Which known document each present one is, so far."""

    def __init__(self, known: Keys, now: Keys) -> None:
        self.known, self.now = known, now
        self.places = np.full(len(now.texts), UNKNOWN)
        self.is_missing = np.ones(len(known.texts), bool)

    def join(
        self, *keys: str, old: np.ndarray | bool = True, new: np.ndarray | bool = True
    ) -> None:
        """Pair those left that agree in the `keys`, in order. `old` and `new` are masks."""
        places = np.flatnonzero(self.is_missing & old)[::-1]
        rows = np.flatnonzero((self.places == UNKNOWN) & new)
        waiting = defaultdict(list)
        for place, key in zip(places.tolist(), _combined(self.known, keys, places), strict=True):
            waiting[key].append(place)
        self.places[rows] = [
            waiting[key].pop() if waiting.get(key) else UNKNOWN
            for key in _combined(self.now, keys, rows)
        ]
        self.is_missing[self.places[self.places != UNKNOWN]] = False


def _join_by_ids(pairs: _Pairs, are_numbered: bool) -> bool:
    """Pair those with the same id and text, and say whether an id still means the same document."""
    known, now = pairs.known, pairs.now
    shared, places, rows = np.intersect1d(known.ids, now.ids, return_indices=True)
    if not shared.any():
        return False
    for key in ("cells", "texts"):
        pairs.join("ids", key)
        old = known.take(pairs.is_missing & (known.ids != 0))
        new = now.take((pairs.places == UNKNOWN) & (now.ids != 0))
        moved = np.intersect1d(getattr(old, key), getattr(new, key))
        their_ids = [keys.ids[np.isin(getattr(keys, key), moved)] for keys in (old, new)]
        if are_numbered and np.isin(np.concatenate(their_ids), shared).any():
            return False  # Rows have shifted under their numbers.
    # A common answer leaves and comes again under other ids, which says nothing about them.
    for keys in (known, now):
        moved = np.intersect1d(moved, keys.texts[_is_unique(keys.texts)])
    if len(moved) > max(1, _MOST_MOVED * (pairs.places != UNKNOWN).sum()):
        return False
    # Another file altogether has the same row numbers too.
    alike = likeness(known.sketches[places], now.sketches[rows]) >= _EDITED_LIKENESS
    return not are_numbered or alike.mean() >= 0.5


def _join_alike(pairs: _Pairs, favoured: np.ndarray, ids_hold: bool) -> None:
    """Pair a missing document with the unknown one that is far more like it than any other is."""
    known, now = pairs.known, pairs.now
    if UNKNOWN not in pairs.places:
        return
    missing = np.flatnonzero(pairs.is_missing)
    missing = missing[np.argsort(~np.isin(missing, favoured), kind="stable")]
    found = []
    for place in missing[: _MOST_COMPARISONS // len(now.texts)].tolist():
        scores = likeness(known.sketches[[place]], now.sketches)
        row = int(scores.argmax())
        best, scores[row] = float(scores[row]), 0
        is_other = ids_hold and len({0, int(known.ids[place]), int(now.ids[row])}) == 3
        if best >= max(_EDITED_LIKENESS, scores.max() + _CLEAR_LEAD) and not is_other:
            found.append((best, row, place))
    for _, row, place in sorted(found, reverse=True):
        if pairs.places[row] == UNKNOWN:
            pairs.places[row] = place


def _are_numbered(ids: list[str] | None) -> bool:
    """Whether the ids may be row numbers: they end in numbers, and none is skipped."""
    endings = {id[len(id.rstrip("0123456789")) :][-18:] for id in ids or () if id}
    if not endings or "" in endings:
        return False
    numbers = set(map(int, endings))
    return max(numbers) - min(numbers) < len(numbers)


def _is_unique(hashes: np.ndarray) -> np.ndarray:
    _, inverse, counts = np.unique(hashes, return_inverse=True, return_counts=True)
    return (counts[inverse] == 1) & (hashes != 0)


def _combined(keys: Keys, names: tuple[str, ...], rows: np.ndarray) -> list[int]:
    # Weighted, since an id may be the same string as its text.
    parts = (getattr(keys, name)[rows] * np.uint64(2 * at + 1) for at, name in enumerate(names))
    return np.sum(list(parts), axis=0).tolist()


def _hashes(values: list[str]) -> np.ndarray:
    return text_hashes(values).view("<u8")[::2].copy()
