"""Name groups of documents in the corpus's own words. docs/names.md describes the steps."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
from scipy import sparse

from docsort.labelling.candidate import Candidate
from docsort.labelling.meaning import rescore_by_meaning
from docsort.labelling.phrases import Phrases, find_phrases
from docsort.labelling.sample import Sample, sample_groups
from docsort.labelling.terms import Terms, score_terms
from docsort.labelling.wording import compose_name
from docsort.labelling.words import Words, read_words
from docsort.representation.encoder import Encoder
from docsort.similarity.rows import rows_by_group
from docsort.text.space import TermSpace

N_TERMS = 10
_SHORTLIST = 20
_LONGEST_QUOTE = 40
_KEY_TERM_SHARE_POWER = 0.3  # A term stands alone, so it must be commoner than a word in a phrase.


@dataclass
class GroupName:
    """`terms` set the group apart from the others; `centroid_terms` weigh most within it."""

    label: str
    terms: list[str]
    centroid_terms: list[str]


class Namer:
    """Names any grouping of one corpus.

    texts: distinct, free of boilerplate, and in an order that does not depend on the input's.
    counts: their counts in `space`. A term that is left out is never a name on its own.
    copies: how many documents each text stands for.
    vectors: each text's unit vector by `encoder`, which then helps to choose among phrases.
    """

    def __init__(
        self,
        texts: Sequence[str],
        space: TermSpace,
        counts: sparse.csr_matrix,
        copies: np.ndarray | None = None,
        encoder: Encoder | None = None,
        vectors: np.ndarray | None = None,
    ) -> None:
        self._texts, self._space = texts, space
        self._is_counted = np.zeros(space.n_columns, bool)
        self._is_counted[counts.indices] = True
        self._copies = np.ones(len(texts), np.int64) if copies is None else np.asarray(copies)
        self._encoder = None if encoder is None or encoder.precomputed else encoder
        self._vectors = vectors

    def name(
        self,
        labels: np.ndarray,
        parents: Sequence[int] | np.ndarray | None = None,
        parent_names: Sequence[str] | None = None,
    ) -> list[GroupName]:
        """A name for each group, unlike the other groups' and unlike `parent_names`.

        labels: each text's group, from 0; -1 for none.
        parents: each group's parent. Groups are then set against their siblings above all.
        """
        labels = np.asarray(labels, np.intp)
        n_groups = int(labels.max(initial=-1)) + 1
        if not n_groups:
            return []
        families = np.zeros(n_groups + 1, np.intp)
        if parents is not None:
            families[:-1] = np.asarray(parents)[:n_groups] + 1
        sample = sample_groups(self._texts, labels, self._copies)
        words = read_words(sample, self._space, self._is_counted)
        terms = score_terms(words, sample, families)
        phrases, scores = find_phrases(words, terms, sample)

        shortlists = _shortlists(words, terms, phrases, scores, n_groups)
        if self._encoder is not None and self._vectors is not None:
            rescore_by_meaning(shortlists, sample, self._vectors, self._encoder)
        chosen = _labels(shortlists, sample, () if parent_names is None else parent_names)

        singles = phrases[phrases.heads == phrases.tails]
        entries = terms.of_word[singles.heads]
        key_scores = terms.scores[entries] * terms.shares[entries] ** _KEY_TERM_SHARE_POWER
        weights = terms.frequencies[entries] * self._space.idf[terms.senses[entries] // 2]
        key_terms = _term_lists(words, singles, key_scores, n_groups)
        centroid_terms = _term_lists(words, singles, weights, n_groups)
        return list(map(GroupName, chosen, key_terms, centroid_terms))


def name_key(name: str) -> frozenset[str]:
    """Equal for names that a reader would take for the same."""
    return frozenset(re.split(r"(?:[\s,()…]|\s[&/]\s)+", name.casefold())) - {"", "&", "/"}


def unused_name(label: str, taken: set[frozenset[str]]) -> str:
    """`label`, with a number if its key is in `taken`, to which the result's key is added."""
    numbered = (f"{label} ({number})" if number > 1 else label for number in count(1))
    label = next(name for name in numbered if name_key(name) not in taken)
    taken.add(name_key(label))
    return label


def _ranked(phrases: Phrases, scores: np.ndarray, n_groups: int) -> list[np.ndarray]:
    """Each group's phrases, best first. Among equals the earlier in the texts comes first."""
    order = np.lexsort((phrases.firsts, -scores.astype(np.float32)))
    return [order[own] for own in rows_by_group(phrases.groups[order], n_groups + 1)[:n_groups]]


def _shortlists(
    words: Words, terms: Terms, phrases: Phrases, scores: np.ndarray, n_groups: int
) -> list[list[Candidate]]:
    def candidate(at: int) -> Candidate:
        text = words.quote(phrases.firsts.item(at), phrases.lasts.item(at))
        entries = terms.of_word[phrases.heads.item(at) : phrases.tails.item(at) + 1]
        return Candidate(text, scores.item(at), entries.tolist(), terms)

    return [
        [candidate(at) for at in ranked[:_SHORTLIST].tolist()]
        for ranked in _ranked(phrases, scores, n_groups)
    ]


def _labels(
    shortlists: list[list[Candidate]], sample: Sample, parent_names: Sequence[str]
) -> list[str]:
    """Distinct names. The group that its best phrase is truest of chooses first."""
    taken, taken_senses = set(map(name_key, parent_names)), set[frozenset[int]]()

    def is_free(name: str, senses: frozenset[int]) -> bool:
        return name_key(name) not in taken and senses not in taken_senses

    shares = sample.weights / sample.totals[sample.groups]
    members = rows_by_group(sample.groups, len(sample.sizes))
    truth = [listed[0].share if listed else 1 for listed in shortlists]
    labels = [""] * len(shortlists)
    for group in np.lexsort((-sample.sizes[:-1], -np.round(truth, 1))).tolist():
        own, shortlist = members[group], shortlists[group]
        label = ""
        if len(own) == 1 or (len(own) and not shortlist):
            label = _plainly(sample.texts[own[shares[own].argmax()]])
        # A group's only text may be its best name, "Love it", unless it is just "the war".
        is_whole = len(own) == 1 and label.count(" ") == 1
        if shortlist and (not is_whole or label.endswith(f" {shortlist[0].text}")):
            label, senses = compose_name(shortlist, shares, is_free)
            taken_senses.add(senses)
        labels[group] = unused_name(label or "Unnamed", taken)
    return labels


def _plainly(text: str) -> str:
    """The start of a text on one line, without the marks around it."""
    line = " ".join(
        "".join(c if c.isprintable() else " " for c in text[: 4 * _LONGEST_QUOTE]).split()
    )
    line = line.strip(" *\"'“”!?.,;:/_~=-") or line
    return line if len(line) <= _LONGEST_QUOTE else f"{line[:_LONGEST_QUOTE].rsplit(' ', 1)[0]}…"


def _term_lists(
    words: Words, singles: Phrases, scores: np.ndarray, n_groups: int
) -> list[list[str]]:
    lists = []
    for ranked in _ranked(singles, scores, n_groups):
        best = ranked[: N_TERMS + N_TERMS // 2]
        places = words.places[singles.heads[best]]
        # "Wi" and "Fi" are both quoted as "Wi-Fi".
        quotes = map(words.quote, words.firsts[places].tolist(), words.lasts[places].tolist())
        distinct: dict[str, str] = {}
        for quote in quotes:
            distinct.setdefault(quote.casefold(), quote)
        lists.append(list(distinct.values())[:N_TERMS])
    return lists
