"""The part that each Unicode character plays in a word."""

import unicodedata
from functools import cache

import numpy as np

# The tokenizer's kernel is compiled with these numbers: touch that file when they change.
SEPARATOR = 0
LETTER = 1
KATAKANA = 2  # Spells whole words, with no space to part them from their neighbours.
MARK = 3  # Belongs to the character before it.
PUNCTUATION = 4
EMOJI = 5
# Scripts without spaces.
HAN = 6
HIRAGANA = 7
SOUTHEAST_ASIAN = 8
LEADING_VOWEL = 9  # Thai and Lao vowels that are written before their consonant.
HANGUL = 10  # Only in `run_kinds`. Elsewhere it is a LETTER.

_LETTERS_BY_SCRIPT = {
    HAN: [(0x3005, 0x3007), (0x3400, 0x9FFF), (0xF900, 0xFAFF)],
    HIRAGANA: [(0x3041, 0x309F)],
    KATAKANA: [(0x30A1, 0x30FF), (0x31F0, 0x31FF), (0xFF66, 0xFF9D)],
    # Thai, Lao, Myanmar and Khmer, without their digits.
    SOUTHEAST_ASIAN: [
        (0x0E01, 0x0E4F),
        (0x0E81, 0x0ECF),
        (0x1000, 0x103F),
        (0x1780, 0x17DF),
    ],
    LEADING_VOWEL: [(0x0E40, 0x0E44), (0x0EC0, 0x0EC4)],
    # Letters by category that never start a syllable: trailing vowels, length and voicing signs.
    MARK: [
        (0x0E30, 0x0E33),
        (0x0E45, 0x0E46),
        (0x0EB0, 0x0EB3),
        (0x30FC, 0x30FC),
        (0xFF70, 0xFF70),
        (0xFF9E, 0xFF9F),
    ],
}
_HANGUL = [(0x1100, 0x11FF), (0xAC00, 0xD7A3)]
_EMOJI = [(0x2600, 0x27BF), (0x2B50, 0x2B55), (0x1F300, 0x1F3FA), (0x1F400, 0x1FAFF)]
_KIND_BY_CATEGORY = {"L": LETTER, "N": LETTER, "M": MARK, "P": PUNCTUATION, "S": PUNCTUATION}

# Soft hyphen, Arabic tatweel, joiners and variation selectors: inside a word, but not its spelling.
INVISIBLE = "\u00ad\u0640\u200c\u200d\u2060" + "".join(map(chr, range(0xFE00, 0xFE10)))


@cache
def character_kinds() -> np.ndarray:
    """The kind of every code point, as uint8."""
    by_initial = np.zeros(128, np.uint8)
    by_initial[[ord(initial) for initial in _KIND_BY_CATEGORY]] = list(_KIND_BY_CATEGORY.values())
    categories = "".join(map(unicodedata.category, map(chr, range(0x20000))))
    kinds = np.zeros(0x110000, np.uint8)
    kinds[:0x20000] = by_initial[np.frombuffer(categories[::2].encode(), np.uint8)]
    is_letter = kinds == LETTER
    for kind, ranges in _LETTERS_BY_SCRIPT.items():
        for first, last in ranges:
            kinds[first : last + 1][is_letter[first : last + 1]] = kind
    for first, last in _EMOJI:
        kinds[first : last + 1] = EMOJI
    kinds[0x20000:0x40000] = HAN
    kinds[[ord(character) for character in INVISIBLE]] = MARK
    kinds[ord("\n")] = PUNCTUATION
    return kinds


@cache
def run_kinds(pairs: bool) -> np.ndarray:
    """`character_kinds`, changed so that a run which has yet to be cut into words is one token.

    With `pairs` that is only Korean, and the scripts without spaces are left to be read in pairs.
    """
    kinds = character_kinds().copy()
    if not pairs:
        kinds[kinds >= HAN] = KATAKANA
    for first, last in _HANGUL:
        kinds[first : last + 1] = HANGUL
    return kinds


def kind_of(character: str) -> int:
    return int(character_kinds()[ord(character)])
