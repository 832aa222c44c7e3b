"""Give each distinct byte string a number, exactly: equal hashes are never taken on trust."""

import secrets

import numpy as np

from docsort.kernels import kernel
from docsort.simd import prefetch

_MIX = np.uint64(0x9E3779B97F4A7C15)
_ALL_BITS = np.uint64(2**64 - 1)
_U0, _U1, _U2, _U3, _U4, _U7, _U8, _U32, _U63 = map(np.uint64, (0, 1, 2, 3, 4, 7, 8, 32, 63))
_SPARE_PIECES = 3
_BLOCK = 64
# A secret start keeps crafted words from piling up in one slot. Ids do not depend on it.
_HASH_START = np.uint64(secrets.randbits(63) | 1 << 63)


def zero_ended(words: list[str]) -> bytes:
    """Words in UTF-8, each followed by a zero byte: far less memory than strings take."""
    return "\0".join([*words, ""]).encode()


def as_pieces(text: bytes) -> np.ndarray:
    """Bytes as 8-byte pieces, with spare ones so that a word's pieces can be read whole."""
    pieces = np.zeros(len(text) // 8 + _SPARE_PIECES, np.uint64)
    pieces.data.cast("B")[: len(text)] = text
    return pieces


@kernel
def _piece(low: np.uint64, high: np.uint64, shift: np.uint64, left: np.uint64) -> np.uint64:
    """The 8 bytes that start `shift` bits into `low`, with zeros after the first `left`."""
    half = min(left, _U8) << _U2  # In two steps, since a shift by 64 is undefined.
    return (low >> shift | (high << _U1) << (_U63 - shift)) & ~(_ALL_BITS << half << half)


@kernel
def _intern(
    text: np.ndarray,
    bounds: np.ndarray,
    ids: np.ndarray,
    slots: np.ndarray,
    spellings: np.ndarray,
    places: np.ndarray,
    n_words: int,
    hash_start: np.uint64,
) -> tuple[int, int]:
    """Look up each (start, stop) of `bounds`, adding new words, until done or out of room.

    A slot holds a word's first piece, then its length and id, so a word of up to 8 bytes costs one
    cache line. Those lines are asked for a block of tokens ahead, since waiting for them would
    take most of the time. Returns the number of tokens done and the number of words known.
    """
    mask, table = np.uint64(len(slots) - 1), np.uint64(slots.ctypes.data)
    free = np.uint64(places[n_words, 0]) >> _U3
    firsts, homes = np.empty(_BLOCK, np.uint64), np.empty(_BLOCK, np.uint64)
    for block in range(0, len(bounds), _BLOCK):
        size = np.uint64(min(_BLOCK, len(bounds) - block))
        for step in range(size):
            token = np.uint64(block) + step
            start = np.uint64(bounds[token, 0])
            at, shift, left = start >> _U3, (start & _U7) << _U3, bounds[token, 1] - start
            firsts[step] = _piece(text[at], text[at + _U1], shift, left)
            digest = (hash_start ^ firsts[step]) * _MIX
            while True:  # Once for nearly every word, so that the branch is predictable.
                at, left = at + _U1, left - min(left, _U8)
                digest ^= digest >> _U32
                digest = (digest ^ _piece(text[at], text[at + _U1], shift, left)) * _MIX
                if left <= _U8:
                    break
            homes[step] = ((digest ^ digest >> _U32) * _MIX) >> _U32 & mask
            prefetch(table + (homes[step] << _U4))
        for step in range(size):
            token, slot = np.uint64(block) + step, homes[step]
            start = np.uint64(bounds[token, 0])
            at, shift, length = start >> _U3, (start & _U7) << _U3, bounds[token, 1] - start
            n_pieces = (length + _U7) >> _U3
            while True:
                entry = slots[slot, 1]
                if entry >> _U32 == length and slots[slot, 0] == firsts[step]:
                    word, same = np.uint32(entry), _U1
                    while same < n_pieces and (
                        spellings[(np.uint64(places[word, 0]) >> _U3) + same]
                        == _piece(
                            text[at + same], text[at + same + _U1], shift, length - same * _U8
                        )
                    ):
                        same += _U1
                    if same == n_pieces:
                        ids[token] = word
                        break
                elif entry == _U0:
                    room = np.uint64(len(spellings) - _SPARE_PIECES)
                    if n_words + 1 >= len(places) or free + n_pieces >= room:
                        return block + int(np.int64(step)), n_words
                    for piece in range(n_pieces):
                        spellings[free + piece] = _piece(
                            text[at + piece], text[at + piece + _U1], shift, length - piece * _U8
                        )
                    slots[slot, 0] = firsts[step]
                    slots[slot, 1] = length << _U32 | np.uint64(n_words)
                    places[n_words, 1] = (free << _U3) + length
                    free += (length >> _U3) + _U1  # Leaves at least one zero byte after the word.
                    ids[token] = n_words
                    n_words += 1
                    places[n_words, 0] = free << _U3
                    break
                slot = (slot + _U1) & mask
    return len(bounds), n_words


class Lexicon:
    """Non-empty words without zero bytes, numbered in order of first appearance."""

    def __init__(self, expected_words: int) -> None:
        self._allocate(expected_words, 2 * expected_words)

    def _allocate(self, n_words: int, n_pieces: int) -> None:
        n_slots = 1 << (2 * n_words + 2).bit_length()
        self._slots = np.zeros((n_slots, 2), np.uint64)
        self._places = np.zeros((n_slots // 2, 2), np.uint32)
        self._spellings = np.zeros(n_pieces + _SPARE_PIECES, np.uint64)
        self._n_words = 0

    def add(self, text: np.ndarray, bounds: np.ndarray) -> np.ndarray:
        """The int32 id of each word in `text` (see `as_pieces`), given as uint32 (start, stop)."""
        ids = np.empty(len(bounds), np.int32)
        done = 0
        while True:
            tables = self._slots, self._spellings, self._places
            step, self._n_words = _intern(
                text, bounds[done:], ids[done:], *tables, self._n_words, _HASH_START
            )
            done += step
            if done == len(bounds):
                return ids
            known = self._spellings, self._places[: self._n_words]
            next_length = int(bounds[done, 1] - bounds[done, 0])
            self._allocate(2 * self._n_words + 2, 3 * len(self._spellings) + next_length // 8)
            self.add(*known)

    def absorb(self, other: "Lexicon") -> np.ndarray:
        """Add the words of `other`, and return their ids here."""
        return self.add(other._spellings, other._places[: other._n_words])

    def openings(self) -> tuple[np.ndarray, np.ndarray]:
        """Each word's first and second piece, as numbers that sort as the bytes do."""
        starts, stops = self._places[: self._n_words].T
        second = self._spellings[(starts >> 3) + 1] * (stops - starts > 8)
        return self._spellings[starts >> 3].byteswap(), second.byteswap()

    def first_bytes(self) -> np.ndarray:
        return self._spellings.view(np.uint8)[self._places[: self._n_words, 0]]

    def spelled(self) -> str:
        """The words in order, each followed by a zero."""
        spelled = self._spellings.view(np.uint8)[: self._places[self._n_words, 0]]
        keep = spelled != 0
        keep[self._places[: self._n_words, 1]] = True
        return spelled[keep].tobytes().decode()


@kernel
def _gather(text: np.ndarray, bounds: np.ndarray, out: np.ndarray) -> None:
    """Copy each (start, stop) of `text` to `out` in turn, with the byte after it."""
    filled = _U0
    for word in range(len(bounds)):
        for at in range(bounds[word, 0], bounds[word, 1] + np.uint32(1)):
            out[filled] = text[np.uint64(at)]
            filled += _U1


def sorted_words(joined: bytes) -> tuple[list[str], np.ndarray]:
    """The distinct non-empty words in code order, and each word's place there, or -1 if empty.

    The words come as `zero_ended` gives them.
    """
    text = np.frombuffer(joined, np.uint8)
    stops = np.flatnonzero(text == 0).astype(np.uint32)
    bounds = np.column_stack([np.append(np.uint32(0), stops + 1)[:-1], stops])
    filled = np.flatnonzero(bounds[:, 1] > bounds[:, 0])
    lexicon = Lexicon(len(filled))
    ids = lexicon.add(as_pieces(joined), bounds[filled])
    first_pieces, second_pieces = lexicon.openings()
    del lexicon
    positions = np.empty(len(first_pieces), np.int64)
    positions[ids] = filled
    # Integers settle the order of the first 16 bytes, and Python that of the few words left tied.
    order = np.argsort(first_pieces)
    same = np.diff(first_pieces[order]) == 0
    among = order[tied := _ends_of(same)]
    order[tied] = among[np.lexsort((second_pieces[among], first_pieces[among]))]
    among = order[tied := _ends_of(same & (np.diff(second_pieces[order]) == 0))]
    order[tied] = sorted(among.tolist(), key=lambda word: joined[slice(*bounds[positions[word]])])
    ranks, places = np.empty(len(order), np.int32), np.full(len(bounds), -1, np.int32)
    ranks[order] = np.arange(len(order))
    places[filled] = ranks[ids]
    bounds = bounds[positions[order]]
    spelled = np.empty(int(np.diff(bounds).sum()) + len(bounds), np.uint8)
    _gather(text, bounds, spelled)
    return str(spelled.data, "utf-8").split("\0")[:-1], places


def _ends_of(pairs: np.ndarray) -> np.ndarray:
    """The positions at either end of each marked pair of neighbours."""
    return np.flatnonzero(np.append(pairs, False) | np.append(False, pairs))
