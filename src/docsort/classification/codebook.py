"""Sort texts into the user's own themes, from their names and any descriptions or examples."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from docsort.classification.labels import label_key
from docsort.classification.seeds import MAX_TOKENS, name_text, seeds_of, views_of
from docsort.classification.self_training import (
    Pool,
    Views,
    neighbourhoods,
    pool_of,
    seed_scores,
    self_train,
)
from docsort.errors import DocsortError
from docsort.files.values import is_path, is_table
from docsort.progress import notice, stage
from docsort.representation.encoder import Encoder
from docsort.similarity.products import times
from docsort.similarity.rows import rows_by_group, squared_norms, unit_rows

MAX_THEMES = 1000
_NEIGHBOURHOOD_SHARE, _NEIGHBOURHOOD_STEPS = 0.95, 8
_CLEAREST = 0.95  # The quantile of likeness that shows how well these names can match at all.
_OWN_MARGIN = 0.2  # A single text is noisier than a neighbourhood, so it must match by this more.
_HEADINGS = {
    "name": ("name", "theme", "category", "label", "code"),
    "description": ("description", "definition"),
    "example": ("example", "examples"),
}


class _Limits(NamedTuple):
    """Cosines that decide which texts fit. About 1% do not when the codebook is complete."""

    allowance: float  # How far a neighbourhood may fall short of half the clearest ones' likeness.
    to_core: float  # How near it must otherwise be to the texts that some theme matches best.


# Latent axes are few, so their cosines run higher than an encoder's.
_BY_MEANING, _BY_WORDS = _Limits(0.05, 0.22), _Limits(0.42, 0.6)


@dataclass(frozen=True)
class Theme:
    name: str
    description: str = ""
    examples: tuple[str, ...] = ()


def sort_by_themes(
    texts: list[str],
    themes: Sequence[Theme],
    encoder: Encoder | None,
    seed: int = 0,
    vectors: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Each text's best theme, and whether it fits any. The order of the texts changes nothing.

    `vectors` are the encoder's for `texts`, if they are at hand.
    """
    if encoder and encoder.precomputed:
        raise DocsortError(
            "Ready-made vectors have none for the themes' names. Name an encoder, or use none."
        )
    if not texts:
        return np.zeros(0, np.int64), np.zeros(0, bool)
    order = np.array(sorted(range(len(texts)), key=texts.__getitem__))
    ordered = [texts[row] for row in order]
    examples = [
        (text, number)
        for number, theme in enumerate(themes)
        for text in (theme.description, *theme.examples)
        if text
    ]
    ordered += [text for text, _ in examples]
    known = np.array([-1] * len(texts) + [number for _, number in examples])
    names = [name_text(theme.name) for theme in themes]
    if encoder:
        own = encoder.encode(texts, MAX_TOKENS) if vectors is None else vectors
        vectors = np.vstack([own[order], encoder.encode(ordered[len(texts) :] + names, MAX_TOKENS)])
    stage("Sorting into the given themes")
    rows, name_rows = views_of(ordered, names, vectors if encoder else None, seed)
    pool, seeds = pool_of(rows, seed), seeds_of(name_rows, rows, known)
    is_blind = squared_norms(seeds.vectors) == 0
    if blind := [repr(themes[number].name) for number in np.flatnonzero(is_blind).tolist()]:
        notice(
            f"Nothing links {', '.join(blind[:10])}{', ...' * (len(blind) > 10)} to any document. "
            "Add a description or examples in the documents' own words."
        )
    labels = np.where(is_blind, -np.inf, self_train(pool, seeds, known)).argmax(axis=1)
    fits = _fit_some_theme(pool, seeds, labels, _BY_MEANING if encoder else _BY_WORDS)
    back = np.argsort(order)
    return labels[back], (fits & ~is_blind[labels])[back]


def _fit_some_theme(pool: Pool, seeds: Views, labels: np.ndarray, limits: _Limits) -> np.ndarray:
    """Any one of three signs is enough, since names alone are weak evidence against a text.

    The text's neighbourhood is like a theme; or the text itself is, as when its theme is rare; or
    the neighbourhood is near a theme's core, the third of its texts that match it best.
    """
    vectors = pool.rows.vectors
    around = neighbourhoods(pool, _NEIGHBOURHOOD_SHARE, _NEIGHBOURHOOD_STEPS)
    likeness = times(around, unit_rows(seeds.vectors).T).max(axis=1)
    least = np.quantile(likeness, _CLEAREST) / 2 - limits.allowance
    own, cores = seed_scores(pool.rows, seeds), np.zeros_like(seeds.vectors)
    for theme, rows in enumerate(rows_by_group(labels)):
        best_first = rows[np.argsort(-own[rows, theme], kind="stable")]
        cores[theme] = vectors[best_first[: max(len(rows) // 3, 3)]].sum(axis=0)
    to_core = times(around, unit_rows(cores).T).max(axis=1)
    fits = (likeness > least) | (own.max(axis=1) > least + _OWN_MARGIN) | (to_core > limits.to_core)
    return fits & vectors.any(axis=1)


def read_themes(source: Any) -> list[Theme]:
    """Themes from a list of names, a file of one name a line, or a table or its file.

    A table has the column `name`, and may have `description` and `example`. A theme with several
    examples has a row for each.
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
    return themes


def _name(item: Any) -> str:
    if not isinstance(item, str | None):
        raise DocsortError(f"A theme's name must be text, not {item!r}.")
    return item or ""


def _table_themes(source: Any) -> list[Theme]:
    columns = _columns(source)
    gathered: list[tuple[str, list[str], list[str]]] = []
    by_name: dict[str, tuple[str, list[str], list[str]]] = {}
    for name, description, example in zip(*columns, strict=True):
        if not (name or description or example):
            continue
        # A name may come again to bring another example, but not with another description.
        theme = by_name.get(name)
        if not theme or not example or (description and theme[1] not in ([], [description])):
            gathered.append(theme := (name, [], []))
            by_name[name] = theme
        theme[1][:] = theme[1] or filter(None, [description])
        theme[2].extend(filter(None, [example]))
    return [Theme(name, "".join(about), tuple(examples)) for name, about, examples in gathered]


def _columns(source: Any) -> list[list[str]]:
    """The names, descriptions and examples, trimmed. A missing column is blank."""
    from docsort.files.columns import column_text, listed
    from docsort.files.read import read_table

    if isinstance(source, Mapping) and all(isinstance(text, str) for text in source.values()):
        source = {"name": list(source), "description": list(source.values())}
    is_file = is_path(source)
    table = read_table(source, header=False if is_file else None)
    if is_file and table.width == 1:  # A list of names, perhaps under a heading.
        names = [cell.strip() for cell in column_text(table, table.columns[0])]
        names = names[label_key("".join(names[:1])) in (*_HEADINGS["name"], "themes") :]
        return [names, [""] * len(names), [""] * len(names)]
    table = read_table(source, header=True) if is_file else table
    headings = {label_key(column): column for column in table.columns}
    found = [
        next((headings[key] for key in keys if key in headings), None)
        for keys in _HEADINGS.values()
    ]
    if table.width == 1:
        found = [table.columns[0], None, None]
    if found[0] is None:
        raise DocsortError(
            "The themes need a column called name, and may have description and example. "
            f"Their columns are {listed(table.columns)}."
        )
    return [
        [cell.strip() for cell in column_text(table, column)] if column else [""] * table.height
        for column in found
    ]
