"""Which columns hold the text, the title, the id and the label."""

import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import polars as pl

from docsort.errors import DocsortError
from docsort.files.cells import as_text, cell_text
from docsort.files.documents import Documents
from docsort.progress import notice

TEXT_NAMES = ("text", "teks", "body", "content", "contents", "document", "isi")
_TITLE_NAMES = ("title", "subject", "headline", "judul")
_ID_NAMES = ("id", "_id", "doc_id", "docid", "document_id", "docno")
USUAL_NAMES = (*TEXT_NAMES, *_TITLE_NAMES, *_ID_NAMES)
_SAMPLE_ROWS = 1000
_CLEAR_LEAD = 2  # the evident column has this many times the words of the next


@dataclass(frozen=True)
class Columns:
    text: tuple[str, ...]
    title: str | None = None
    id: str | None = None
    label: str | None = None

    def documents(self, table: pl.DataFrame, source: str) -> Documents:
        def strings(name: str) -> pl.Series:
            return as_text(find_column(table, name, source)).fill_null("")

        def trimmed(name: str | None) -> list[str] | None:
            return None if name is None else strings(name).str.strip_chars().to_list()

        names = dict.fromkeys(name for name in (self.title, *self.text) if name is not None)
        parts = [_prose(find_column(table, name, source)).replace("", None) for name in names]
        parts = parts or [pl.repeat("", table.height, eager=True)]
        joined = pl.select(pl.concat_str(parts, separator="\n", ignore_nulls=True)).to_series()
        labels, label_sets = trimmed(self.label), None
        if labels and (label_sets := _label_sets(labels)):
            labels = ["|".join(found) for found in label_sets]
        return Documents(
            joined.to_list(),
            trimmed(self.title),
            trimmed(self.id),
            labels,
            label_sets=label_sets,
            table=table,
            source=source,
        )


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
) -> Columns:
    """Check the columns asked for, and fill in the evident ones. A label is never guessed."""

    def exact(name: str | None) -> str | None:
        return None if name is None else find_column(table, name, source).name

    texts = tuple(find_column(table, name, source).name for name in text)
    title, id, label = exact(title), exact(id), exact(label)
    fields = _fields(table)
    free = [name for name in fields if name not in (*texts, title, id, label, *ignored)]
    guesses = {"text": None, "title": None, "id": None if id else _first_named(free, _ID_NAMES)}
    if not texts:
        heading = title or _first_named(free, _TITLE_NAMES)
        candidates = [fields[name] for name in free if name != guesses["id"]]
        alone = len(fields) == len(candidates) == 1
        found = free[0] if alone else _evident_text(candidates, heading)
        if found is None and needs_text:
            raise DocsortError(
                f"{source or 'The table'} has no evident text column among {_listed(fields)}. "
                "Name one with --text (text= in Python)."
            )
        texts = () if found is None else (found,)
        guesses["text"] = None if alone and found == "text" else found
        guesses["title"] = None if heading in (title, found) else heading
    if said := [f"{name!r} as the {role}" for role, name in guesses.items() if name]:
        notice(f"Using column {', '.join(said)}.")
    return Columns(texts, title or guesses["title"], id or guesses["id"], label)


def find_column(table: pl.DataFrame, name: str, source: str = "") -> pl.Series:
    """The column of this name, ignoring case and stray spaces. `a.b` is field b of objects in a."""
    fields = _fields(table)
    if name in fields:
        return fields[name]
    matches = [field for field in fields if name_key(field) == name_key(str(name))]
    if len(matches) == 1:
        return fields[matches[0]]
    if matches:
        raise DocsortError(f"{name!r} could mean {_listed(matches)}. Give the exact name.")
    raise DocsortError(
        f"{source or 'The table'} has no column {name!r}. Its columns are {_listed(fields)}."
    )


def column_text(table: pl.DataFrame, name: str, source: str = "") -> list[str]:
    return as_text(find_column(table, name, source)).fill_null("").to_list()


def name_key(name: str) -> str:
    return " ".join(name.split()).casefold()


def _fields(columns: Iterable[pl.Series], prefix: str = "") -> dict[str, pl.Series]:
    fields = {}
    for column in columns:
        name = prefix + column.name
        if column.dtype == pl.Struct:
            fields.update(_fields(column.struct.unnest(), f"{name}."))
        else:
            fields[name] = column.alias(name)
    return fields


def _first_named(names: Sequence[str], wanted: Sequence[str]) -> str | None:
    return next((name for key in wanted for name in names if name_key(name) == key), None)


def _evident_text(candidates: list[pl.Series], title: str | None) -> str | None:
    """The column that is named like text, or else has by far the most words."""
    words = {column.name: _word_count(column) for column in candidates if column.name != title}
    ranked = sorted((name for name in words if words[name]), key=lambda name: -words[name])
    # `document` or `content` may hold a file name or a type; `text` is taken at its word.
    wordy = [name for name in ranked if words[name] * _CLEAR_LEAD >= words[ranked[0]]]
    named = _first_named(list(words), ["text"]) or _first_named(wordy, TEXT_NAMES)
    if named:
        return named
    if len(wordy) == 1:
        return wordy[0]
    if wordy:
        raise DocsortError(
            f"The text could be in {_listed(wordy)}. Choose with --text (text= in Python); "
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


def _listed(names: Iterable[str], limit: int = 30) -> str:
    shown = [repr(name[:60]) for name in names]
    more = f" and {len(shown) - limit:,} more" if len(shown) > limit else ""
    return ", ".join(shown[:limit]) + more
