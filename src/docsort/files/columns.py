"""Which columns hold the text, the title, the id and the label."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from docsort.errors import DocsortError
from docsort.files.cells import as_text, cell_text, name_key
from docsort.progress import notice

TEXT_NAMES = ("text", "teks", "body", "content", "contents", "document", "isi")
_TITLE_NAMES = ("title", "subject", "headline", "judul")
_ID_NAMES = ("id", "_id", "doc_id", "docid", "document_id", "docno")
USUAL_NAMES = (*TEXT_NAMES, *_TITLE_NAMES, *_ID_NAMES)
_GROUP_NAMES = ("cluster_label", "subgroup_label", "theme_label")  # In a table that docsort wrote.
_YEAR = "publication year"
_SAMPLE_ROWS = 1000
_CLEAR_LEAD = 2  # the evident column has this many times the words of the next


class _Export(NamedTuple):
    """A well-known export, which is recognised by having all the `signature` columns."""

    signature: tuple[str, ...]
    text: str | None
    title: str | None
    id: str | None
    year: str | None = None  # It is also known as "year", as in every other reference export.


# Their other columns, such as comments and cited references, may well have more words.
_EXPORTS = (
    _Export(("issue key", "summary"), "description", "summary", "issue key"),  # Jira
    _Export(("pt", "ti", "ut"), "ab", "ti", "ut", "py"),  # Web of Science, with tabs
    _Export(
        ("article title", "abstract"), "abstract", "article title", "ut (unique wos id)", _YEAR
    ),
    _Export(("pmid", "title", "citation"), "abstract", "title", "pmid", _YEAR),  # PubMed
    _Export(("title", "abstract"), "abstract", "title", None, _YEAR),
    _Export(("title", "abstract note"), "abstract note", "title", "key", _YEAR),  # Zotero
    _Export(("document title", "abstract"), "abstract", "document title", None, _YEAR),  # IEEE
    _Export(("responseid", "startdate"), None, None, "responseid"),  # Qualtrics
)


@dataclass(frozen=True)
class Columns:
    """The column that plays each part. `aliases` gives some columns a second name."""

    text: tuple[str, ...] = ()
    title: str | None = None
    id: str | None = None
    label: str | None = None
    aliases: dict[str, str] = field(default_factory=dict)

    def texts(self, table: pl.DataFrame, source: str) -> list[str]:
        """Each row's title and texts, joined by line breaks."""
        names = dict.fromkeys(name for name in (self.title, *self.text) if name is not None)
        parts = [_prose(find_column(table, name, source)) for name in names]
        if len(parts) < 2:
            return _strings(parts[0]) if parts else [""] * table.height
        parts = [part.replace("", None) for part in parts]
        joined = pl.concat_str(parts, separator="\n", ignore_nulls=True)
        return pl.select(joined).to_series().to_list()

    def titles(self, table: pl.DataFrame, source: str) -> list[str] | None:
        return _trimmed(table, self.title, source)

    def ids(self, table: pl.DataFrame, source: str) -> list[str] | None:
        return _trimmed(table, self.id, source)

    def labels(
        self, table: pl.DataFrame, source: str
    ) -> tuple[list[str] | None, list[list[str]] | None]:
        """Each row's label and, if the column holds lists, its labels one by one."""
        labels = _trimmed(table, self.label, source)
        if labels and (label_sets := _label_sets(labels)):
            return ["|".join(found) for found in label_sets], label_sets
        return labels, None


def choose_columns(
    table: pl.DataFrame,
    source: str,
    text: Sequence[str] = (),
    title: str | None = None,
    id: str | None = None,
    label: str | None = None,
    *,
    ignored: Collection[str] = (),
    needs_text: bool = True,
    aliases: Mapping[str, str] | None = None,
) -> Columns:
    """Check the columns asked for, and fill in the evident ones. A label is never guessed."""
    aliases = dict(aliases or {})

    def exact(name: str) -> str:
        return find_column(table, resolved(name, table, aliases), source).name

    texts = tuple(map(exact, text))
    title, id, label = (None if name is None else exact(name) for name in (title, id, label))
    fields = _fields(table)
    free = [name for name in fields if name not in (*texts, title, id, label, *ignored)]
    free = [name for name in free if name_key(name) not in _GROUP_NAMES] or free
    export = _export_of(fields)
    if year := _first_named(list(fields), [export.year]):
        aliases.setdefault(year, "year")
    guessed_id = None if id else _first_named(free, (*_ID_NAMES, export.id))
    guesses = {"text": None, "title": None, "id": guessed_id}
    if not texts:
        heading = title or _first_named(free, (export.title, *_TITLE_NAMES))
        candidates = [fields[name] for name in free if name != guessed_id]
        alone = len(fields) == len(candidates) == 1
        if export.title and not _first_named(free, TEXT_NAMES):
            found = _first_named(free, [export.text]) or heading
        else:
            found = free[0] if alone else _evident_text(candidates, heading, aliases)
        if found is None and needs_text:
            raise DocsortError(
                f"{source or 'The table'} has no evident text column among {listed(fields)}. "
                "Name one with --text (text= in Python)."
            )
        texts = () if found is None else (found,)
        guesses["text"] = None if alone and found == "text" else found
        guesses["title"] = None if heading in (title, found) else heading
    if said := [f"{name!r} as the {role}" for role, name in guesses.items() if name]:
        notice(f"Using column {', '.join(said)}.")
    return Columns(texts, title or guesses["title"], id or guessed_id, label, aliases)


def find_column(table: pl.DataFrame, name: str, source: str = "") -> pl.Series:
    """The column of this name, ignoring case and stray spaces. `a.b` is field b of objects in a."""
    fields = _fields(table)
    if name in fields:
        return fields[name]
    matches = [own for own in fields if name_key(own) == name_key(str(name))]
    if len(matches) == 1:
        return fields[matches[0]]
    if matches:
        raise DocsortError(f"{name!r} could mean {listed(matches)}. Give the exact name.")
    raise DocsortError(
        f"{source or 'The table'} has no column {name!r}. Its columns are {listed(fields)}."
    )


def column_text(table: pl.DataFrame, name: str, source: str = "") -> list[str]:
    return as_text(find_column(table, name, source)).fill_null("").to_list()


def field_names(table: pl.DataFrame) -> list[str]:
    """Every name that `find_column` knows."""
    return list(_fields(table))


def resolved(name: str, table: pl.DataFrame, aliases: Mapping[str, str]) -> str:
    """The column that an alias stands for. A column's own name comes first."""
    key = name_key(str(name))
    if any(key == name_key(own) for own in table.columns):
        return name
    meant = [column for column, alias in aliases.items() if name_key(alias) == key]
    if len(meant) > 1:
        raise DocsortError(f"{name!r} could mean {listed(meant)}. Give one of those names.")
    return meant[0] if meant else name


def _fields(columns: Iterable[pl.Series], prefix: str = "") -> dict[str, pl.Series]:
    fields = {}
    for column in columns:
        name = prefix + column.name
        if column.dtype == pl.Struct:
            fields.update(_fields(column.struct.unnest(), f"{name}."))
        else:
            fields[name] = column.alias(name) if prefix else column
    return fields


def _strings(text: pl.Series) -> list[str]:
    values = text.to_list()
    return [value or "" for value in values] if text.has_nulls() else values


def _trimmed(table: pl.DataFrame, name: str | None, source: str) -> list[str] | None:
    if name is None:
        return None
    return _strings(as_text(find_column(table, name, source)).str.strip_chars())


def _export_of(names: Iterable[str]) -> _Export:
    keys = set(map(name_key, names))
    known = (export for export in _EXPORTS if keys.issuperset(export.signature))
    return next(known, _Export((), None, None, None))


def _first_named(names: Sequence[str], wanted: Sequence[str | None]) -> str | None:
    return next((name for key in wanted for name in names if name_key(name) == key), None)


def _evident_text(
    candidates: list[pl.Series], title: str | None, aliases: Mapping[str, str]
) -> str | None:
    """The column that is named like text, or else has by far the most words."""
    candidates = [column for column in candidates if column.name != title]
    if named := _first_named([column.name for column in candidates], ["text"]):
        return named
    words = {column.name: _word_count(column) for column in candidates}
    ranked = sorted((name for name in words if words[name]), key=lambda name: -words[name])
    # `document` or `content` may hold a file name or a type; `text` is taken at its word.
    wordy = [name for name in ranked if words[name] * _CLEAR_LEAD >= words[ranked[0]]]
    if named := _first_named(wordy, TEXT_NAMES):
        return named
    if len(wordy) == 1:
        return wordy[0]
    if wordy:
        shown = [f"{name} ({aliases[name]})" if name in aliases else name for name in wordy]
        raise DocsortError(
            f"The text could be in {listed(shown)}. Choose with --text (text= in Python); "
            "give several to join them."
        )
    return title


def _word_count(column: pl.Series) -> int:
    """Words in the distinct values of a sample: categories repeat, and so count for little."""
    if column.dtype not in (pl.String, pl.Categorical, pl.Enum, pl.List(pl.String)):
        return 0
    sample = _prose(column).replace("", None).drop_nulls().head(_SAMPLE_ROWS).unique()
    sample = sample.str.head(2000).str.replace(r"^\S+(://|@)\S+$|^[0-9a-fA-F-]{16,}$", "")
    # In scripts without spaces, two characters stand for a word.
    return int(sample.str.count_matches(r"[\p{Han}\p{Hiragana}\p{Thai}]{2}|\pL[\pL\pM]+").sum())


def _prose(column: pl.Series) -> pl.Series:
    """A column as running text: a list of strings is a list of paragraphs."""
    return column.list.join("\n") if column.dtype == pl.List(pl.String) else as_text(column)


def _label_sets(labels: list[str]) -> list[list[str]] | None:
    """The labels of a list column, whose text is JSON, here and in any CSV file written from it."""
    if not any(labels) or not all(label.startswith("[") for label in labels if label):
        return None
    try:
        lists = [json.loads(label or "[]") for label in labels]
    except (ValueError, RecursionError):
        return None
    return [[name for item in items if (name := cell_text(item).strip())] for items in lists]


def listed(names: Iterable[str], limit: int = 30) -> str:
    shown = [repr(name[:60]) for name in names]
    more = f" and {len(shown) - limit:,} more" if len(shown) > limit else ""
    return ", ".join(shown[:limit]) + more
