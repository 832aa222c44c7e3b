"""Groups from the user's own themes, and new groups for what fits none of them."""

from dataclasses import replace
from typing import Any

import numpy as np

from docsort.classification.codebook import Theme, sort_by_themes
from docsort.classification.codebook_reading import read_themes
from docsort.classification.seeds import name_text
from docsort.clustering.auto import auto
from docsort.errors import DocsortError
from docsort.progress import counted, notice, stage
from docsort.representation.centroids import Centroids
from docsort.representation.encoder import Encoder
from docsort.representation.representation import says_nothing
from docsort.similarity.products import group_sums
from docsort.tasks.methods import Found, Request
from docsort.themes.extend import with_leaves, with_words
from docsort.themes.fit import Fit
from docsort.themes.groups import NO_GROUP, Group
from docsort.themes.model import ClusterModel
from docsort.themes.rule import UNCORRECTED

_ROWS_PER_NEW_THEME = 5  # Fewer leftovers than two themes' worth stay together.


def checked_themes(source: Any, new_themes: bool, request: Request, links: Any) -> list[Theme]:
    if source is None:
        if not new_themes:
            raise DocsortError("--no-new-themes needs --themes, or there would be no groups.")
        return []
    themes = read_themes(source)
    if request.method != "auto" or links is not None:
        raise DocsortError("Given themes go with neither --links nor a --method other than auto.")
    wanted = request.n_clusters or len(themes)
    if wanted < len(themes) or (wanted > len(themes) and not new_themes):
        raise DocsortError(
            f"-k counts the {counted(len(themes), 'given theme')} and the new ones together, so it "
            f"cannot be {wanted}{'' if new_themes else ' without new themes'}. Leave it out."
        )
    return themes


def sort_into_themes(fit: Fit, request: Request, themes: list[Theme], new_themes: bool) -> Found:
    """The first groups are the themes, in order and under their names."""
    sample, n_given = fit.sample, len(themes)
    if not len(sample):
        raise DocsortError("No document holds a word to go by: there are only stop words.")
    # A theme called "No answer" or "Don't know" takes the non-answers.
    theirs = np.flatnonzero(says_nothing([theme.plain_name for theme in themes]))
    labels, fits = _sorted_by_subject(fit, request, themes, theirs)
    other = next((at for at, theme in enumerate(themes) if theme.is_catch_all), None)

    n_new = None if request.n_clusters is None else request.n_clusters - n_given
    n_new = n_new if new_themes else 0
    stand_apart = not len(theirs) and sample.is_non_answer.any() and n_new not in (0, 1)
    if n_new != 0 and not fits.all():
        count = n_new and n_new - int(stand_apart)
        labels[~fits] = n_given + _leftover_groups(fit, np.flatnonzero(~fits), count)
        if other is not None:
            notice(
                f"What fits no theme forms new ones. To put it in {themes[other].name!r} instead, "
                "add --no-new-themes."
            )
    elif other is not None:
        labels[~fits] = other
    elif n_unfit := int(sample.copies[~fits].sum()):
        notice(f"Put {counted(n_unfit, 'document')} in the nearest theme, although none fits well.")

    n_groups = max(int(labels.max()) + 1, n_given)
    non_answers = n_groups if stand_apart else int(theirs[0]) if len(theirs) else NO_GROUP
    fit.found_in = fit.vectors if sample.encoded is None else sample.encoded
    model = fit.model_of(labels, n_groups + int(stand_apart), None, non_answers)
    model.groups[:] = _named(model.groups, themes)
    empty = np.setdiff1d(np.arange(n_given), [*labels, non_answers])
    if len(empty):
        model = _with_described_leaves(model, themes, empty)
        fit = fit.seen_by(model)

    # What was learned from the whole corpus at once is better than any rule on one text.
    wanted = np.full(len(fit.corpus), UNCORRECTED)
    wanted[fit.positions] = sample.per_document(labels, UNCORRECTED)
    return Found(fit, *fit.corrected(model, wanted), {})


def _sorted_by_subject(
    fit: Fit, request: Request, themes: list[Theme], for_non_answers: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """As `sort_by_themes`, but "Other" and "No answer" take no part: they would draw at random."""
    sample = fit.sample
    subjects = [
        at
        for at, theme in enumerate(themes)
        if not theme.is_catch_all
        and (at not in for_non_answers or not says_nothing(list(theme.examples)).all())
    ]
    if not subjects:
        return np.zeros(len(sample), np.int64), np.zeros(len(sample), bool)
    encoder = request.encoder if isinstance(request.encoder, Encoder) else sample.encoder
    chosen = [themes[at] for at in subjects]
    labels, fits = sort_by_themes(sample.features.texts, chosen, encoder, fit.seed, sample.encoded)
    return np.array(subjects)[labels], fits


def _named(groups: list[Group], themes: list[Theme]) -> list[Group]:
    """The first groups under the themes' names and codes, and the rest numbered on from those."""
    ids = [at if theme.code is None else theme.code for at, theme in enumerate(themes)]
    given = zip(groups, ids, themes, strict=False)
    return [
        *(replace(group, id=id, name=theme.name) for group, id, theme in given),
        *(replace(group, id=id) for id, group in enumerate(groups[len(themes) :], max(ids) + 1)),
    ]


def _leftover_groups(fit: Fit, rows: np.ndarray, count: int | None) -> np.ndarray:
    stage("Grouping what fits no theme")
    sample = fit.sample
    if count == 1 or len(rows) < (2 if count else 2 * _ROWS_PER_NEW_THEME):
        return np.zeros(len(rows), np.int64)
    numbers = np.full(len(sample), NO_GROUP)
    numbers[rows] = np.arange(len(rows))
    encoded = sample.views and sample.views.merged(numbers, len(rows))
    count = count and min(count, len(rows))
    counts = sample.features.counts[rows]
    return auto(counts, count, sample.copies[rows], encoded, None, fit.seed).labels


def _with_described_leaves(
    model: ClusterModel, themes: list[Theme], empty: np.ndarray
) -> ClusterModel:
    """A leaf from each empty theme's own words, so that later documents can go there."""
    wordings = [
        (text, number)
        for number, theme in enumerate(themes[at] for at in empty.tolist())
        for text in (name_text(theme.name) or theme.name, theme.description, *theme.examples)
        if text
    ]
    texts, owners = [text for text, _ in wordings], np.array([at for _, at in wordings])
    model = with_words(model, texts, np.ones(len(texts)), 1)
    rows = model.representation.features(texts)
    vectors = None if rows.vectors is None else group_sums(rows.vectors, owners, len(empty))
    model = with_leaves(
        model, Centroids(group_sums(rows.tfidf, owners, len(empty)), vectors), empty
    )
    model.closest[empty] = 1
    return model
