"""Find the header among a table's first rows, and make column names of it."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from docsort.errors import DocsortError
from docsort.files.cells import cell_text, name_key
from docsort.files.columns import USUAL_NAMES, Columns
from docsort.files.header_evidence import Verdict, is_category, is_wording, judge_first_row, n_words
from docsort.files.settings import ReadSettings
from docsort.progress import counted, notice

HEADER_SEARCH_ROWS = 20
SAMPLE_ROWS = 500
_ANSWERS_COMPARED = 100

Row = Sequence[Any]


class Header(NamedTuple):
    """The columns' names, the position of the first row of data, and what the columns are for."""

    names: list[str]
    body: int
    columns: Columns


def read_header(rows: Sequence[Row], settings: ReadSettings) -> Header:
    """The header that a table's first rows have, or names made up for them. One must be filled."""
    position = find_header(rows, settings.wanted)
    if settings.header is False:
        return _made_up_header(rows, 0, announce=False)
    if not (settings.header or _is_header(rows, position, settings)):
        # With no header to go by, a row with few cells is a title only if it stands apart.
        above = rows[:position]
        is_title = above and (not filled(above[-1]) or len(above[-1]) < len(rows[position]))
        _notice_titles(above if is_title else [], "the table")
        return _made_up_header(rows, position if is_title else 0, announce=True)
    _notice_titles(rows[:position], "the header")
    names = _distinct([cell_text(cell) for cell in rows[position]])
    places = [
        place for place, row in enumerate(rows[: position + 10]) if place > position and filled(row)
    ][:2]
    below = _cells([rows[place] for place in places])
    n_extra, aliases = _survey_rows(names, below), {}
    if not n_extra and below and 2 * filled(below[0]) > len(names) > 1:
        answers = _cells(rows[places[0] + 1 :][:_ANSWERS_COMPARED])
        n_extra = int(is_wording(names, below[0], answers))
    if n_extra:
        notice(f"Took {counted(n_extra, 'more row')} as part of this survey export's header.")
        if "Open-Ended Response" not in below[0]:
            aliases = {name: words for name, words in zip(names, below[0], strict=False) if words}
    return Header(names, [position, *places][n_extra] + 1, Columns(aliases=aliases))


def filled(row: Row) -> int:
    return len([cell for cell in row if cell is not None and str(cell).strip()])


def has_name(row: Row, wanted: Collection[str]) -> bool:
    """Whether a cell is a column name that the user gave or that documents usually have."""
    return bool(names_in(row, (*wanted, *USUAL_NAMES)))


def names_in(row: Row, names: Collection[str]) -> int:
    """How many of the names are cells of the row."""
    cells = {name_key(cell[:1000]) for cell in row if isinstance(cell, str)}
    return sum(name_key(name) in cells for name in names)


def find_header(rows: Sequence[Row], wanted: Collection[str]) -> int:
    """The position of the first row below any title. At least one row must be filled."""
    if has_name(rows[0], wanted):
        return 0
    counts = [filled(row) for row in rows]
    used = [position for position, count in enumerate(counts) if count]
    usual = sorted(counts[position] for position in used)[(len(used) - 1) // 2]
    candidates = used[:HEADER_SEARCH_ROWS]

    def is_title(position: int) -> bool:
        row, count = rows[position], counts[position]
        if has_name(row, wanted) or count >= usual:
            return False
        set_apart = position + 1 not in used
        # An empty corner above a column of row numbers belongs to a header.
        return set_apart or (count == 1 and (usual > 2 or filled(row[:1]) == 1))

    first = next((position for position in candidates if not is_title(position)), used[0])
    if has_name(rows[first], wanted):
        return first
    for position in candidates:
        stands_out = counts[position] > counts[first] or not counts[position - 1]
        if position > first and stands_out and has_name(rows[position], wanted):
            return position
    return first


def notice_empty_rows(count: int) -> None:
    if count:
        notice(f"Skipped {counted(count, 'row')} with nothing in any column.")


def _notice_titles(rows: Sequence[Row], place: str) -> None:
    if above := [row for row in rows if filled(row)]:
        title = " ".join(map(cell_text, above[0])).strip()[:60]
        notice(f"Skipped {counted(len(above), 'row')} above {place}, starting {title!r}.")


def _cells(rows: Sequence[Row]) -> list[list[str]]:
    return [[cell_text(cell).strip() for cell in row] for row in rows]


def _is_header(rows: Sequence[Row], position: int, settings: ReadSettings) -> bool:
    if has_name(rows[position], settings.wanted):
        return True
    first, *below = _cells(rows[position:])
    if _survey_rows(first, below[:2]):
        return True
    verdict, shown = judge_first_row(first, below), repr(", ".join(first)[:60])
    if verdict is Verdict.UNKNOWN:
        raise DocsortError(
            f"Its first row, {shown}, could be a header or a document. Say which with --header "
            "or --no-header (header=True or False in Python)."
        )
    if verdict is Verdict.LIKELY_HEADER:
        notice(f"Taking the row {shown} as the header. If it is a document, give --no-header.")
    return verdict is not Verdict.DATA


def _made_up_header(rows: Sequence[Row], start: int, *, announce: bool) -> Header:
    """`column_1`, `column_2` and so on, unless the table is only texts, or labels and texts."""
    body = next(position for position, row in enumerate(rows) if position >= start and filled(row))
    sample = _cells([row for row in rows[body:] if filled(row)])
    width = len(rows[find_header(rows, ())])
    numbered = [f"column_{number + 1}" for number in range(width)]
    names, columns = numbered, Columns()
    if width == 1:
        names, columns = ["text"], Columns(aliases={"text": "column_1"})
    elif not any(any(row[2:]) for row in sample):
        left, right = ([row[n] for row in sample if len(row) > n and row[n]] for n in range(2))
        left_is_text = sum(map(n_words, set(left))) > sum(map(n_words, set(right)))
        if is_category(right if left_is_text else left):
            pair = ["text", "label"] if left_is_text else ["label", "text"]
            names = pair + numbered[2:]
            columns = Columns(
                ("text",), label="label", aliases=dict(zip(names, numbered, strict=True))
            )
    if announce:
        notice(
            f"Found no header, so the columns are called {', '.join(names[:3])}"
            f"{' and so on' if width > 3 else ''}. If the first row is a header, give --header."
        )
    return Header(names, body, columns)


def _survey_rows(names: list[str], below: list[list[str]]) -> int:
    """How many rows below the names are also header, as in Qualtrics' and SurveyMonkey's files."""
    for count, row in enumerate(below, 1):
        if any(cell.startswith('{"ImportId":') for cell in row):
            return count
    if not below:
        return 0
    pairs = set(zip(names, below[0], strict=False))
    is_qualtrics = pairs & {("StartDate", "Start Date"), ("ResponseId", "Response ID")}
    return int(bool(is_qualtrics) or ("Open-Ended Response" in below[0] and not below[0][0]))


def _distinct(given: list[str]) -> list[str]:
    names: dict[str, None] = {}
    taken, renamed = set(given), []
    for number, cell in enumerate(given, 1):
        name = cell if cell.strip() else f"column_{number}"
        while name in names or (name != cell and name in taken):
            name = f"{name}_{number}"
        if cell.strip() and name != cell:
            renamed.append((cell, name))
        names[name] = None
    if renamed:
        others = f", and {len(renamed) - 1:,} more are renamed so" if len(renamed) > 1 else ""
        old, new = renamed[0]
        notice(f"Two columns are called {old!r}. The later one is now {new!r}{others}.")
    return list(names)
