"""The one label scorer: how well a term, and then a phrase, stands for a group."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from docsort.labelling.phrases import Phrases, run_starts
from docsort.labelling.stream import Stream

# Weights under this share of a group's heaviest are too slight for their ratio to matter.
_SMOOTHING = 0.06
_SIBLINGS_SHARE = 0.6  # Of the background that a group with siblings is set against.
_SHARED_WORD_CONTRAST = 0.02
_LENGTH_COST = 0.2
_LEAST_FRESHNESS = _LEAST_WHOLENESS = 0.3  # For a term.


class TermScores(NamedTuple):
    """Aligned arrays over the terms of one group."""

    columns: np.ndarray
    centroid: np.ndarray
    differential: np.ndarray


def score_terms(
    sums: sparse.csr_matrix, sizes: np.ndarray, parents: np.ndarray, idf: np.ndarray
) -> list[TermScores]:
    """Score the terms of each group, given its summed TF-IDF rows and their number.

    differential = sqrt(frequency in the group) * log(mean weight inside / mean weight outside)
    """
    groups = np.repeat(np.arange(len(sizes)), np.diff(sums.indptr))
    columns, totals = sums.indices, sums.data.astype(np.float64)
    centroid = totals / sizes[groups]

    def mean_of_others(families: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        keys = columns
        if families.any():
            keys = np.unique(families[groups] * len(idf) + columns, return_inverse=True)[1]
        n_others = (np.bincount(families, sizes)[families] - sizes)[groups]
        return (np.bincount(keys, totals)[keys] - totals) / np.maximum(n_others, 1), n_others

    outside, _ = mean_of_others(np.zeros_like(parents))
    if parents.any():
        among_siblings, n_siblings = mean_of_others(parents)
        outside += _SIBLINGS_SHARE * (n_siblings > 0) * (among_siblings - outside)
    heaviest = np.zeros(len(sizes))
    np.maximum.at(heaviest, groups, centroid)
    slight = _SMOOTHING * heaviest[groups]
    contrast = np.log((centroid + slight) / (outside + slight)).clip(_SHARED_WORD_CONTRAST)
    differential = np.sqrt(centroid / idf[columns]) * contrast
    rows = map(slice, sums.indptr[:-1].tolist(), sums.indptr[1:].tolist())
    return [TermScores(columns[row], centroid[row], differential[row]) for row in rows]


@dataclass
class Candidates:
    """One entry for each phrase in each group that uses it.

    Its occurrences there are `Phrases.firsts[bounds[i]:bounds[i + 1]]`. The scores rank it as a
    part of the name, as a key term and as a centroid term; 0 rules it out.
    """

    groups: np.ndarray
    bounds: np.ndarray
    lengths: np.ndarray
    n_documents: np.ndarray
    support: np.ndarray  # Roughly, the documents that use it in prose of their own.
    exclusiveness: np.ndarray  # Near 1 when no other group uses it.
    as_name: np.ndarray
    as_key_term: np.ndarray
    as_centroid_term: np.ndarray


def score_phrases(
    stream: Stream, phrases: Phrases, group_of: np.ndarray, scores: list[TermScores], n_terms: int
) -> Candidates:
    """Score the phrases of documents that are in order of their groups, `group_of`.

    as_name = (sum of its words' differential scores) * sqrt(documents that use it) * its quality.
    So a phrase beats its best word when it adds telling words and is not much rarer.
    """
    documents = stream.documents[phrases.firsts]
    new_phrase = run_starts(phrases.ids)
    starts = np.flatnonzero(new_phrase | run_starts(group_of[documents]))
    bounds = np.append(starts, len(documents))
    n_uses, first_uses = np.diff(bounds), new_phrase | run_starts(documents)
    n_documents = _range_sums(first_uses, starts, bounds[1:])
    voice = _range_sums(stream.voices[phrases.firsts], starts, bounds[1:]) / n_uses
    # Repeats within a document count for a little, and for everything in a group of one.
    support = voice * (n_documents - 0.7 + 0.3 * np.log(n_uses / n_documents))
    ids, firsts = phrases.ids[starts], phrases.firsts[starts]
    groups = group_of[documents[starts]]
    coverage = n_documents / np.bincount(group_of)[groups]
    lengths = phrases.lengths[ids]

    def total(values: np.ndarray) -> np.ndarray:
        """Over each phrase's tokens. The first counts in full even where it overlaps another."""
        rest = _range_sums(values * stream.widths, firsts + 1, firsts + lengths)
        return values[firsts] + rest

    centroid, differential = _token_scores(stream, group_of, scores, n_terms)
    width = total(np.ones(len(centroid)))
    telling = total(differential * stream.worth) * np.sqrt(support)
    wholeness, freshness = phrases.wholeness[ids], phrases.freshness[ids]

    # A term is one word. Without spaces, that is a whole run of pairs that its first pair implies.
    is_word = _range_sums(stream.overlaps, firsts + 1, firsts + lengths) == lengths - 1
    implied = phrases.counts[ids] / np.bincount(stream.symbols)[stream.symbols[firsts]]
    as_term = (
        np.where(
            stream.paired[firsts],
            wholeness * np.sqrt(implied) * (wholeness > _LEAST_WHOLENESS),
            1.0,
        )
        / width
    )
    as_term *= is_word & (freshness * np.sqrt(voice) > _LEAST_FRESHNESS)
    return Candidates(
        groups=groups,
        bounds=bounds,
        lengths=lengths,
        n_documents=n_documents,
        support=support,
        exclusiveness=coverage / np.bincount(ids, coverage)[ids],
        as_name=telling * wholeness * freshness / width**_LENGTH_COST,
        as_key_term=telling * as_term,
        as_centroid_term=total(centroid) * as_term,
    )


def _range_sums(values: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    running = np.concatenate([[0], np.cumsum(values)])
    return running[stops] - running[starts]


def _token_scores(
    stream: Stream, group_of: np.ndarray, scores: list[TermScores], n_terms: int
) -> np.ndarray:
    """Each token's centroid and differential score within its own document's group."""
    edges = np.searchsorted(group_of[stream.documents], np.arange(len(scores) + 1)).tolist()
    terms = np.maximum(stream.terms, -1)
    by_token = np.zeros((2, len(terms)))
    by_term = np.zeros((2, n_terms + 1))
    for (columns, *values), start, stop in zip(scores, edges, edges[1:], strict=False):
        by_term[:, columns] = values
        by_token[:, start:stop] = by_term[:, terms[start:stop]]
        by_term[:, columns] = 0
    return by_token
