"""Sort texts into the user's own themes, from their names and any descriptions or examples."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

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
from docsort.progress import notice, stage
from docsort.representation.encoder import Encoder
from docsort.similarity.products import times
from docsort.similarity.rows import rows_by_group, squared_norms, unit_rows

_NEIGHBOURHOOD_SHARE, _NEIGHBOURHOOD_STEPS = 0.95, 8
_CLEAREST = 0.95  # The quantile of likeness that shows how well these names can match at all.
_OWN_MARGIN = 0.2  # A single text is noisier than a neighbourhood, so it must match by this more.
_CATCH_ALL = re.compile(
    r"((all|any) )?(others?|misc|miscellaneous|(anything|something|everything) else|uncoded|"
    r"uncodable|unclassified|uncategori[sz]ed)"
    r"( (answers?|comments?|issues?|mentions?|reasons?|responses?|themes?|topics?|please|specify|"
    r"other|misc|miscellaneous|general))*|"
    r"sonstiges?|anderes?|autres?|divers|otr[oa]s?|outr[oa]s?|altro|overige?|övrigt|andet|annet|"
    r"muut?|inne|diğer|lainnya|lain lain|другое|прочее|أخرى|其他|其它|その他|기타"
)


class _Limits(NamedTuple):
    """Cosines that decide which texts fit. About 1% do not when the codebook is complete."""

    allowance: float  # How far a neighbourhood may fall short of half the clearest ones' likeness.
    to_core: float  # How near it must otherwise be to the texts that some theme matches best.


# Latent axes are few, so their cosines run higher than an encoder's.
_BY_MEANING, _BY_WORDS = _Limits(0.05, 0.22), _Limits(0.42, 0.6)


@dataclass(frozen=True)
class Theme:
    """`code` is the id that the theme's group is to have."""

    name: str
    description: str = ""
    examples: tuple[str, ...] = ()
    code: int | None = None

    @property
    def plain_name(self) -> str:
        """The name's words, without a code such as "99." or "Z9" before them."""
        return name_text(re.sub(r"^\S*\d\S*\s+", "", self.name))

    @property
    def is_catch_all(self) -> bool:
        """Whether it is called "Other" or the like, which says nothing of what it holds."""
        return bool(_CATCH_ALL.fullmatch(" ".join(re.findall(r"\w+", self.plain_name.lower()))))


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
