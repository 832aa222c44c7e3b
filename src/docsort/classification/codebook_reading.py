"""Read a codebook as analysts type one: a list of names, or a table with codes and examples."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import dropwhile
from typing import Any, NamedTuple

from docsort.classification.codebook import Theme
from docsort.classification.labels import label_key
from docsort.errors import DocsortError
from docsort.files.values import is_path, is_table
from docsort.progress import counted, notice

MAX_THEMES = 1000

Row = list[str]

# A heading is known by any of its words. Of the names, the likeliest and narrowest come first.
_NAME_HEADINGS = (
    "name|nama|nom|nombre|nome|naam",
    "labels?|libellé|etiqueta|bezeichnung",
    "sub ?(?:theme|topic|code|categor(?:y|ie))s?",
    "themes?|topics?|t[h]?[eè]m[ae]s?",
    "[ck]at[eé]gor[iíy]\\w*",
    "[ck]odes?|c[oó]digos?",
)
_CODE_HEADING = f"{_NAME_HEADINGS[-1]}|id|no|nr|number|value"
_DESCRIPTION_HEADING = (
    "des[ck]ri\\w*|defini\\w*|meaning|inclu\\w*|keywords?|beschreibung|keterangan|omschrijving"
)
_EXAMPLE_HEADING = (
    "ex[ae]mpl\\w*|verbatims?|quotes?|\\w*beispiel\\w*|ejemplos?|esempio?|voorbeeld\\w*|contoh"
)
_CONTRARY_HEADING = "exclu\\w*|counter|not|non|parent"  # "Counter-examples" describe another theme.
_CODE = re.compile(r"-?\d+|[A-Za-z]{0,3}[-_]?\d+([._-]\d+)*[a-z]?|[A-Z]")
_NUMBERED = re.compile(r"(\d+)(?:[.):]| ?[=–-]) +(.+)")
_GROUP_ID = re.compile(r"\d{1,9}")
_MADE_UP_COLUMN = re.compile(r"column_\d+|text|label")


class _Layout(NamedTuple):
    """The places of a table's columns. The first two lists have at most one."""

    code: list[int]
    name: list[int]
    descriptions: list[int]
    examples: list[int]


def read_themes(source: Any) -> list[Theme]:
    """Themes from a list of names, a file of one name a line, or a table or its file.

    A table has a column of names, and may have codes, descriptions and examples.
    """
    if is_path(source) or is_table(source):
        themes = _table_themes(source)
    elif isinstance(source, Iterable):
        themes = [item if isinstance(item, Theme) else Theme(_name(item)) for item in source]
    else:
        raise DocsortError(f"themes must be a list of names, a table or a file, not {source!r}.")
    if not 0 < len(themes) <= MAX_THEMES:
        raise DocsortError(f"Give from 1 to {MAX_THEMES:,} themes. There are {len(themes):,}.")
    seen: dict[str, str] = {}
    for number, theme in enumerate(themes, 1):
        if not (key := label_key(theme.name)):
            raise DocsortError(f"Theme {number} has a blank name. Name it, or remove it.")
        if key in seen:
            also = "" if seen[key] == theme.name else f", once as {seen[key]!r}"
            raise DocsortError(f"The theme {theme.name!r} is listed twice{also}. Keep one.")
        seen[key] = theme.name
    _check_codes(themes)
    return themes


def _name(item: Any) -> str:
    if not isinstance(item, str | None):
        raise DocsortError(f"A theme's name must be text, not {item!r}.")
    return item or ""


def _check_codes(themes: list[Theme]) -> None:
    if all(theme.code is None for theme in themes):
        return
    names: dict[int, str] = {}
    for theme in themes:
        if theme.code is None:
            raise DocsortError(
                f"The theme {theme.name!r} has no code, although others do. Give it one, or "
                "remove its row if it is only a heading."
            )
        if (first := names.setdefault(theme.code, theme.name)) != theme.name:
            raise DocsortError(
                f"The themes {first!r} and {theme.name!r} both have the code {theme.code}. "
                "Give each its own."
            )


def _table_themes(source: Any) -> list[Theme]:
    header, rows = _cells(source)
    if header is None and (len(rows) == 1 or all(len(row) == 1 for row in rows)):
        return _listed_themes([cell for row in rows for cell in row if cell])
    if header is None:
        header, rows = _split_header(rows)
    layout = _layout_of(header, rows)
    themes = _gathered(rows, layout)
    roles = zip(("code", "name", "description", "examples"), layout, strict=True)
    used = [
        f"{' and '.join(repr(header[at]) if header[at] else f'column {at + 1}' for at in places)} "
        f"as the {role}"
        for role, places in roles
        if places
    ]
    if is_path(source):
        notice(f"Read {counted(len(themes), 'theme')}, using {', '.join(used)}.")
    return themes


def _cells(source: Any) -> tuple[Row | None, list[Row]]:
    """The columns' names, unless they could be in any row or in none, and the filled rows."""
    from docsort.files.columns import column_text
    from docsort.files.read import read_table

    if isinstance(source, Mapping) and all(isinstance(text, str) for text in source.values()):
        source = {"name": list(source), "description": list(source.values())}
    table = read_table(source, header=False if is_path(source) else None)
    is_named = not is_path(source) or not all(map(_MADE_UP_COLUMN.fullmatch, table.columns))
    columns = [[cell.strip() for cell in column_text(table, name)] for name in table.columns]
    if not is_named:
        columns = [column for column in columns if any(column)]
    rows = [list(row) for row in zip(*columns, strict=True) if any(row)]
    return table.columns if is_named else None, rows


def _listed_themes(names: list[str]) -> list[Theme]:
    """A list may have a heading, and may be numbered."""
    numbered = list(dropwhile(lambda match: not match, map(_NUMBERED.fullmatch, names)))
    if len(numbered) >= max(len(names) - 1, 2) and all(numbered):
        return _with_codes([(match[1], Theme(match[2])) for match in numbered if match])
    has_heading = re.fullmatch("|".join(_NAME_HEADINGS), label_key("".join(names[:1])))
    return [Theme(name) for name in names[bool(has_heading) :]]


def _split_header(rows: list[Row]) -> tuple[Row, list[Row]]:
    """The header, which is blank if there is none, and the rows below it. Titles are dropped."""
    for at, row in enumerate(rows):
        if sum(map(bool, row)) > 1:
            has_code = any(map(_CODE.fullmatch, row))
            return ([""] * len(row), rows[at:]) if has_code else (row, rows[at + 1 :])
    return rows[0], rows[1:]


def _layout_of(header: Row, rows: list[Row]) -> _Layout:
    if len(header) == 1:
        return _Layout([], [0], [], [])
    words = [re.sub(r"[\W\d_]+", " ", label_key(heading)) for heading in header]

    def headed(pattern: str, places: Iterable[int]) -> list[int]:
        return [at for at in places if re.search(rf"\b(?:{pattern})\b", words[at])]

    places = range(len(header))
    filled = [[row[at] for row in rows if row[at]] for at in places]
    coded = [at for at in places if filled[at] and all(map(_CODE.fullmatch, filled[at]))]
    code = headed(_CODE_HEADING, coded)[:1] or [0] * (0 in coded)
    worded = [at for at in places if at not in (*coded, *headed(_CONTRARY_HEADING, places))]
    examples = headed(_EXAMPLE_HEADING, worded)
    about = [at for at in headed(_DESCRIPTION_HEADING, worded) if at not in examples]
    free = [at for at in worded if at not in (*examples, *about)]
    name = [at for pattern in _NAME_HEADINGS for at in headed(pattern, free)][:1]
    if not name and code:
        # Whatever the headings' language, the first words after a code are its label.
        name = [at for at in (*free, *about) if filled[at]][:1] or code
        if not any(header):
            about, examples = free[1:2], free[2:]
    elif not name and (about or examples):
        name = free[:1]
    if not name:
        from docsort.files.columns import listed

        raise DocsortError(
            "The themes need a column called name, and may have code, description and example. "
            f"Put those words in their first row, which is now {listed(header)}."
        )
    return _Layout(code * (code != name), name, [at for at in about if [at] != name], examples)


def _gathered(rows: list[Row], layout: _Layout) -> list[Theme]:
    """A further row brings more examples, if it repeats a theme's name or leaves it blank."""
    codes: list[str] = []
    themes: list[Theme] = []
    places: dict[str, int] = {}
    for row in rows:
        code, name, about = (" ".join(row[at] for at in part).strip() for part in layout[:3])
        lines = (line.strip() for at in layout.examples for line in row[at].splitlines())
        examples = tuple(filter(None, lines))
        if not (code or name or about or examples):
            continue
        at = places.get(name, -1) if name else len(themes) - 1
        if at >= 0 and examples and code in ("", codes[at]):
            theme = themes[at]
            if about in ("", theme.description) or (name and not theme.description):
                description = theme.description or about
                themes[at] = Theme(theme.name, description, theme.examples + examples)
                continue
        places[name] = len(themes)
        codes.append(code)
        themes.append(Theme(name, about, examples))
    return _with_codes(list(zip(codes, themes, strict=True)))


def _with_codes(coded: list[tuple[str, Theme]]) -> list[Theme]:
    """Whole numbers become the groups' ids. Other codes, such as A1, go before the names."""
    if all(_GROUP_ID.fullmatch(code) for code, _ in coded if code):
        return [replace(theme, code=int(code) if code else None) for code, theme in coded]
    return [
        replace(theme, name=theme.name and f"{code} {theme.name}".strip()) for code, theme in coded
    ]
