"""Terms that hold a punctuation mark: C++, C#, .NET, AT&T and don't."""

import numpy as np

from docsort.kernels import kernel

_PLUS, _SHARP, _AMPERSAND, _APOSTROPHE, _DOT, _SEMICOLON, _EQUALS = b"+#&'.;="
_QUOTE = 0xE28099  # ’ in UTF-8.
_N, _T = b"nt"
_NET, _ASP, _ADO, _VB = (int.from_bytes(word) for word in (b"net", b"asp", b"ado", b"vb"))
_UPPER_NET = int.from_bytes(b"NET")
_LOWER = 0x202020  # The bits that make three ASCII letters lower case.
_LONGEST_INITIALS = 2  # On each side of "&": more would join "terms&conditions".
# The bytes after which a word may go on.
_JOINS = np.isin(np.arange(256), [*b"+#&'", _QUOTE >> 16])


@kernel
def _three(text: np.ndarray, at: int) -> int:
    return np.int64(text[at]) << 16 | np.int64(text[at + 1]) << 8 | text[at + 2]


@kernel
def _is_letter(byte: int) -> bool:
    return 0x61 <= byte | 0x20 <= 0x7A


@kernel
def _joined_stop(text: np.ndarray, start: int, stop: int, after: int, after_stop: int) -> int:
    """Where the word at start:stop ends, given the place of the next word."""
    mark = text[stop]
    if not _is_letter(text[stop - 1]):
        return stop
    if mark == _PLUS:
        return stop + 2 if text[stop + 1] == _PLUS and not _is_letter(text[stop + 2]) else stop
    if mark == _SHARP:
        return stop + 1 if stop - start == 1 and not _is_letter(text[stop + 1]) else stop
    if mark == _AMPERSAND:
        is_short = max(stop - start, after_stop - after) <= _LONGEST_INITIALS
        is_code = text[after_stop] in (_SEMICOLON, _EQUALS)  # "&lt;", or "&q=" in a link.
        joins = after == stop + 1 and _is_letter(text[after]) and is_short and not is_code
        return after_stop if joins else stop
    width = 1 if mark == _APOSTROPHE else 3 if _three(text, stop) == _QUOTE else 0
    joins = width > 0 and after == stop + width and after_stop == after + 1
    return after_stop if joins and (text[stop - 1] | 0x20, text[after] | 0x20) == (_N, _T) else stop


@kernel
def _is_dot_net(text: np.ndarray, dot: int) -> bool:
    """True for ".NET", " .net" and "asp.net", but not for "example.net" or "...net"."""
    word = _three(text, dot + 1)
    before = text[dot - 1] if dot else 0
    if word | _LOWER != _NET or before == _DOT:
        return False
    if word == _UPPER_NET or not (_is_letter(before) or 0x30 <= before <= 0x39):
        return True
    if dot >= 3 and _three(text, dot - 3) | _LOWER in (_ASP, _ADO):
        return True
    return dot >= 2 and (_three(text, dot - 2) | _LOWER) >> 8 == _VB


@kernel
def join_symbols(text: np.ndarray, bounds: np.ndarray, token_ends: np.ndarray) -> None:
    """Widen the tokens that take in a mark, and drop those they cover. All is done in place.

    `bounds` has each token's start and stop in turn, and `token_ends` the running count of tokens
    by document. `text` must end with a few spare bytes.
    """
    one, two = np.uint64(1), np.uint64(2)
    read = written = np.uint64(0)
    for document in range(len(token_ends)):
        end = np.uint64(token_ends[document]) * two
        while read < end:
            start, stop = bounds[read], bounds[read + one]
            read += two
            if _JOINS[text[stop]]:
                after = read
                if after < end and bounds[after] == stop:  # The mark is a token too.
                    after += two
                place = (bounds[after], bounds[after + one]) if after < end else (stop, stop)
                stop = np.uint32(_joined_stop(text, start, stop, *place))
                while read < end and bounds[read + one] <= stop:
                    read += two
            if text[start - (start > 0)] == _DOT and stop - start == 3:
                dot = start - 1
                if start > 0 and _is_dot_net(text, dot):
                    start = np.uint32(dot)
                    if written and bounds[written - two] == dot:
                        written -= two
            bounds[written], bounds[written + one] = start, stop
            written += two
        token_ends[document] = written // two
