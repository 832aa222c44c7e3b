"""Texts and class names as the matrices that self-training takes."""

import re
from math import isqrt

import numpy as np
from scipy import sparse

from docsort.classification.self_training import Views
from docsort.representation.lsa import term_axes
from docsort.similarity.products import group_sums, times
from docsort.similarity.rows import unit_rows
from docsort.text.settings import TextSettings
from docsort.text.space import fit_space

MAX_TOKENS = 128  # The default encoder reads this much of a text, which is enough for its subject.
NAME_WEIGHT = 2.0  # A class's name is worth this many examples.
_LATENT_AXES = 100
_WORD_JOINS = re.compile(r"_+|(?<=[a-z]{2})(?=[A-Z][a-z])")


def name_text(label: object) -> str:
    """A label as words: "card_lost" and "CardLost" read "card lost". A code such as 7 gives ""."""
    if not isinstance(label, str) or not re.search(r"[^\W\d_]{2}|[^\x00-\x7f]|\w[#+]", label):
        return ""
    return _WORD_JOINS.sub(" ", label).strip()


def views_of(
    texts: list[str],
    names: list[str],
    vectors: np.ndarray | None,
    seed: int,
    language: str | None = None,
    stop_words: tuple[str, ...] = (),
) -> tuple[Views, Views]:
    """Unit rows for the texts and for the names. `vectors` are an encoder's, for both in turn.

    Without them, latent semantic axes stand in, and a name lies where the texts with its words do.
    """
    # Function words stay: they tell a question from an order.
    settings = TextSettings(language, stop_words=False, extra_stop_words=stop_words)
    space, counts = fit_space(texts + names, settings)
    weighted = space.weigh(counts)
    words, name_words = weighted[: len(texts)], weighted[len(texts) :]
    if vectors is None:
        n_axes = min(_LATENT_AXES, max(isqrt(len(texts)), 2 * len(names)))
        latent = unit_rows(times(words, term_axes(words, n_axes, 0.9, seed)[0]))
        own = unit_rows(latent - latent.mean(axis=0)) * latent.any(axis=1, keepdims=True)
        named = (name_words @ words.T) @ own
    else:
        own, named = np.split(vectors, [len(texts)])
        centre, usable = own.mean(axis=0), named.any(axis=1, keepdims=True)
        usable &= np.array(names)[:, None] != ""
        # Names share a manner, being short and general, which says nothing about any class.
        manner = (named * usable).sum(axis=0) / max(usable.sum(), 1)
        own, named = unit_rows(own - centre), (named - (centre + manner) / 2) * usable
    return Views(own, words), Views(unit_rows(named), name_words)


def seeds_of(names: Views, rows: Views, labels: np.ndarray) -> Views:
    """For each class, the sum of its name and of the rows with its label. -1 is no label."""
    vectors, words = (
        NAME_WEIGHT * named + group_sums(own, labels, len(names.vectors))
        for named, own in zip(names, rows, strict=True)
    )
    return Views(vectors, sparse.csr_matrix(words))
