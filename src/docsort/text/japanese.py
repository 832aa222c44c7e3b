"""Japanese words from ICU's pieces, which cut a verb into syllables: 届, き, ま, せん."""

import re
from collections.abc import Callable

_NEGATION = re.compile("(ませんでした|ません|(?<![少危])なかった|(?<![少危])ない)")
_HIRAGANA = re.compile("[ぁ-ゟ]+")
_INFLECTED = re.compile("[一-鿿][ぁ-ゟ]*")  # One kanji, and its ending so far.
_ENDING = re.compile("(?<=[一-鿿])[ぁ-ゟ]+$")
_PARTICLE = re.compile(
    "[はがをにのへともやでねよな]|から|まで|など|です|だ|では|には|とは|でも|ので|こと"
)
_LONGEST_SYLLABLES = 2  # A longer piece is a word of its own.


def japanese_words(run: str, cut: Callable[[str], list[str]]) -> list[str]:
    """A verb or adjective keeps its ending, except that a negation is a word of its own."""
    words: list[str] = []
    for number, stretch in enumerate(_NEGATION.split(run)):
        inflects = False
        for piece in [stretch] if number % 2 else cut(stretch):
            is_ending = len(piece) <= _LONGEST_SYLLABLES and _HIRAGANA.fullmatch(piece)
            if inflects and is_ending and not _PARTICLE.fullmatch(piece):
                words[-1] += piece
            else:
                words.append(piece)
                inflects = bool(_INFLECTED.fullmatch(piece))
    return words


def japanese_stems(words: list[str]) -> list[str]:
    """Words without the hiragana after their last kanji: 遅い and 遅かった are 遅."""
    return [_ENDING.sub("", word) for word in words]
