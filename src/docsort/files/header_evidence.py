"""Whether a table's first row names its columns, judged by comparing it with the rows below."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto

# A cell made only of these words is a column's name.
_NAME_WORDS = frozenset(
    """
    abstract answer answers antwort case category class code column comentario comentarios comment
    commentaire comments complaint customer date description email example feedback id jawaban
    kategori keluhan komentar kommentar label labels message name note notes open post query
    question rating reason region remarks reponse response responses respuesta review reviews
    réponse score sentence sentiment source summary tag tags target texte texto theme timestamp
    topic tweet tweets ulasan user verbatim
    """.split()  # noqa: SIM905
)
_MISSING = frozenset({"na", "n/a", "nan", "null", "none", "-"})
_NUMBER = re.compile(r"[-+]?\d+(?:[.,]\d+)*")
_LETTERS = re.compile(r"[^\W\d_]+")
# In scripts without spaces, two characters stand for a word.
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]{1,2}|[^\s\u0e00-\u0eff\u3040-\u9fff]+")
_QUESTION = re.compile(
    r"[?？؟:：]\W{0,3}$|[?？؟] [(\[].*$|^Q\d+\b|^Please (?:describe|explain|give|list|share|tell)"
)
_QUESTION_CODE = re.compile(r"[Qq]_?\d")
_NAME_LENGTH = 2  # words; a longer cell that is no question could as well be a short document
_SENTENCE_LENGTH = 5
_QUESTION_LENGTH = 300  # characters
_CODE_LENGTH = 40  # characters in a number, a date or an id
_FEWEST_ANSWERS = 10  # rows, to tell what a column usually holds
_RARE = 0.05  # the share of a column below which a trait sets the first cell apart


class Verdict(Enum):
    HEADER = auto()
    LIKELY_HEADER = auto()
    DATA = auto()
    UNKNOWN = auto()


class _Sign(Enum):
    NAME = auto()
    QUESTION = auto()
    SURPRISE = auto()  # a new value among a few that keep coming back
    UNLIKE = auto()  # could be a name, or a rare value
    ALIKE = auto()  # a number, a code or a statement, as some names also are
    SENTENCE = auto()
    VALUE = auto()
    NONE = auto()


def judge_first_row(first: Sequence[str], below: Sequence[Sequence[str]]) -> Verdict:
    if len(first) > 1:  # files joined end to end repeat their header
        below = [row for row in below if row != first]
    signs = _signs(first, below)
    if signs[_Sign.NAME] and signs[_Sign.NAME] >= signs[_Sign.VALUE]:
        return Verdict.HEADER
    if signs[_Sign.VALUE]:
        return Verdict.DATA
    if signs[_Sign.SURPRISE] > signs[_Sign.ALIKE]:
        return Verdict.HEADER
    unlike = signs[_Sign.UNLIKE] + signs[_Sign.SURPRISE] + signs[_Sign.QUESTION]
    alike = signs[_Sign.ALIKE] + signs[_Sign.SENTENCE]
    if signs[_Sign.ALIKE] and not unlike:
        return Verdict.DATA
    if unlike > alike + 1:
        return Verdict.HEADER
    if signs[_Sign.QUESTION] > alike and all(first):
        return Verdict.HEADER if len(first) > 1 else Verdict.LIKELY_HEADER
    is_brief = max(map(n_words, first)) <= _NAME_LENGTH
    if unlike > alike and (is_brief or signs[_Sign.UNLIKE] > signs[_Sign.NONE] + (len(first) == 1)):
        return Verdict.LIKELY_HEADER
    return Verdict.LIKELY_HEADER if is_brief and len(first) > 1 and not alike else Verdict.UNKNOWN


def is_wording(names: Sequence[str], row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Whether a row under the column names holds a survey's questions, and not answers."""
    if len(below) < _FEWEST_ANSWERS or any(map(_NUMBER.fullmatch, row)):
        return False
    # A customer may ask two questions too, but not where the others give a number or a category.
    is_survey = sum(bool(_QUESTION_CODE.match(name)) for name in names) > 1
    for place, cell in enumerate(row):
        column = _column(below, place)
        codes = [shape(value) for value in column if _is_code(value)]
        if _is_code(cell) and shape(cell) in codes:
            return False
        is_closed = is_category(column) or 2 * len(codes) > len(column)
        is_survey |= is_closed and _sign(cell, column) in (_Sign.NAME, _Sign.QUESTION)
    signs = _signs(row, below)
    telling = signs[_Sign.QUESTION] + signs[_Sign.NAME]
    is_clear = signs[_Sign.QUESTION] >= 2 or telling >= 3
    return is_survey and is_clear and not signs[_Sign.VALUE] and telling > signs[_Sign.ALIKE]


def _column(rows: Sequence[Sequence[str]], place: int) -> list[str]:
    return [row[place] for row in rows if place < len(row) and row[place]]


def _signs(first: Sequence[str], below: Sequence[Sequence[str]]) -> Counter[_Sign]:
    return Counter(_sign(cell, _column(below, place)) for place, cell in enumerate(first))


def shape(cell: str) -> str:
    """What ids and dates of one kind share: "SHOP-12" and "SHOP-7" are both "a9"."""
    return _LETTERS.sub("a", _NUMBER.sub("9", cell[: _CODE_LENGTH + 1]))


def is_category(values: Sequence[str]) -> bool:
    """Whether the values are short and keep coming back, as labels do."""
    distinct = set(values)
    return 3 * len(distinct) <= 2 * len(values) and max(map(n_words, distinct), default=9) <= 8


def n_words(cell: str) -> int:
    return len(_WORD.findall(cell[:200]))


def _sign(cell: str, column: list[str]) -> _Sign:
    """What one cell of the first row shows, given the filled cells below it."""
    if not cell:  # a column of row numbers often has no name
        return _Sign.UNLIKE if column[:3] in (["0", "1", "2"], ["1", "2", "3"]) else _Sign.NONE
    if cell.casefold() in _MISSING:
        return _Sign.VALUE if cell in column else _Sign.NONE
    words = _LETTERS.findall(cell[:200].casefold())
    if words and cell.casefold() in map(str.casefold, column):
        return _Sign.VALUE
    codes = [shape(value) for value in column if _is_code(value)]
    if words and _NAME_WORDS.issuperset(words) and shape(cell) not in codes:
        return _Sign.NAME
    # Where no value occurs only once, a new one would be a surprise.
    is_surprise = cell not in column and min(Counter(column).values(), default=0) > 1
    if not codes or len(column) - len(codes) > _RARE * len(column):
        return _text_sign(cell, column, is_surprise=is_surprise)
    if shape(cell) in codes:
        return _Sign.UNLIKE if is_surprise else _Sign.ALIKE
    return _Sign.NAME if words and not (_is_code(cell) and "a" in codes[0]) else _Sign.NONE


def _text_sign(cell: str, column: list[str], *, is_surprise: bool) -> _Sign:
    rare = _RARE * len(column)
    if len(cell) <= _QUESTION_LENGTH and _QUESTION.search(cell):
        n_questions = sum(bool(_QUESTION.search(value[-200:])) for value in column)
        if n_questions <= rare:
            return _Sign.QUESTION
    elif is_surprise and is_category(column) and rare >= 1:
        return _Sign.SURPRISE
    elif is_category(column):
        return _Sign.UNLIKE
    length = n_words(cell)
    if length >= _SENTENCE_LENGTH:
        return _Sign.ALIKE if cell[0].islower() or cell[-1] in ".!。" else _Sign.SENTENCE
    n_as_short = sum(n_words(value) <= length for value in column)
    return _Sign.UNLIKE if n_as_short <= rare and not cell[0].islower() else _Sign.NONE


def _is_code(value: str) -> bool:
    """A number, a date or an id, and not a short sentence that mentions a number."""
    if len(value) > _CODE_LENGTH or not _NUMBER.search(value):
        return False
    return sum(word.isalpha() for word in value.split()) <= (2 if ":" in value else 1)
