"""Name groups of documents in the corpus's own words.

Terms are scored on the counts of a sample of each group, and phrases are found in the openings of
a smaller one, so the cost follows the number of groups and not the size of the corpus.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
from scipy import sparse

from docsort.labelling.phrases import find_phrases
from docsort.labelling.scores import TermScores, score_phrases, score_terms
from docsort.labelling.stream import read_stream
from docsort.labelling.wording import LONGEST_PART, N_TERMS, Wording, name_key
from docsort.representation.encoder import Encoder
from docsort.similarity.rows import rows_by_group
from docsort.text.space import TermSpace
from docsort.threads import blocks

_COUNTED_DOCUMENTS = 600  # A group's sample for scoring terms.
# Characters searched for phrases at once. There is at most one token for each, and one more for
# each document, which keeps a stream under phrases.MOST_TOKENS.
_STREAM_CHARACTERS = 1_200_000
_FEWEST_GROUP_CHARACTERS, _MOST_GROUP_CHARACTERS = 10_000, 120_000
_OPENING_CHARACTERS = 500


@dataclass
class GroupName:
    """`terms` set the group apart from the others; `centroid_terms` weigh most within it."""

    label: str
    terms: list[str]
    centroid_terms: list[str]


class Namer:
    """Names any grouping of one corpus. `space` has word columns only; `counts` is in that space.

    A term left out of `counts` earns a phrase nothing, and so is never a name on its own.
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
        self._copies, self._encoder, self._vectors = copies, encoder, vectors
        self._texts, self._space, self._counts = texts, space, counts

    def name(
        self,
        labels: np.ndarray,
        parents: Sequence[int] | np.ndarray | None = None,
        parent_names: Sequence[str] | None = None,
    ) -> list[GroupName]:
        """A name for each group, unlike the other groups' and unlike `parent_names`.

        labels: each document's group, from 0; -1 for none.
        parents: each group's parent. Groups are then set against their siblings above all.
        """
        labels = np.asarray(labels)
        n_groups = int(labels.max(initial=-1)) + 1
        if not n_groups:
            return []
        *samples, ungrouped = _sample_groups(labels, n_groups)
        families = np.zeros(n_groups + 1, np.int64)
        if parents is not None:
            families[:-1] = np.asarray(parents)[:n_groups] + 1
        scores = self._score_terms([*samples, ungrouped], families)

        budget = _STREAM_CHARACTERS // n_groups
        budget = min(max(budget, _FEWEST_GROUP_CHARACTERS), _MOST_GROUP_CHARACTERS)
        taken = set(map(name_key, () if parent_names is None else parent_names))
        # Larger groups choose first.
        order = np.argsort(-np.bincount(labels + 1)[1:], kind="stable").tolist()
        names: dict[int, GroupName] = {}
        for batch in blocks(n_groups, _STREAM_CHARACTERS // budget):
            groups = order[batch]
            openings = [self._openings(samples[group], budget) for group in groups]
            named = self._name_batch(openings, [scores[group] for group in groups], taken)
            names.update(zip(groups, named, strict=True))
        return [names[group] for group in range(n_groups)]

    def _score_terms(self, samples: list[np.ndarray], families: np.ndarray) -> list[TermScores]:
        sizes = np.array([len(sample) for sample in samples])
        weights = self._space.weigh(self._counts[np.concatenate(samples)])
        n_rows = weights.shape[0]
        members = np.ones(n_rows, np.float32), np.arange(n_rows), np.append(0, sizes.cumsum())
        sums = sparse.csr_matrix(members, shape=(len(sizes), n_rows)) @ weights
        return score_terms(sums, sizes, families, self._space.idf)

    def _openings(self, rows: np.ndarray, budget: int) -> list[str]:
        """The starts of documents, where titles are and signatures are not, within a budget."""
        limit = max(budget // max(len(rows), 1) - 1, _OPENING_CHARACTERS)
        openings = []
        for row in rows.tolist():
            text = self._texts[row]
            if len(text) > limit:
                last_space = text.rfind(" ", limit - 30, limit)
                text = text[: limit if last_space < 0 else last_space]
            budget -= len(text) + 1
            if budget < 0:
                break
            openings.append(text)
        return openings

    def _name_batch(
        self, openings: list[list[str]], scores: list[TermScores], taken: set[frozenset[str]]
    ) -> list[GroupName]:
        sizes = [len(texts) for texts in openings]
        stream = read_stream([text for texts in openings for text in texts], self._space)
        phrases = find_phrases(stream)
        group_of = np.repeat(np.arange(len(sizes)), sizes)
        candidates = score_phrases(stream, phrases, group_of, scores, len(self._space.terms))
        wording = Wording(stream, phrases, candidates, len(sizes))
        names = []
        for group, (columns, centroid, differential) in enumerate(scores):
            terms = wording.key_terms(group) or self._plain_terms(columns, differential)
            centroid_terms = wording.centroid_terms(group) or self._plain_terms(columns, centroid)
            answer = _stock_answer(openings[group])
            label = answer if answer.count(" ") == 1 else wording.name(group, sizes[group], taken)
            label = unused_name(label or answer or ", ".join(terms[:2]) or "Unnamed", taken)
            names.append(GroupName(label, terms, centroid_terms))
        return names

    def _plain_terms(self, columns: np.ndarray, scores: np.ndarray) -> list[str]:
        """For a group with nothing better than numbers, addresses or boilerplate."""
        best = columns[np.lexsort((columns, -scores))[:N_TERMS]]
        return [term[:LONGEST_PART] for term in self._space.names(best)]


def _sample_groups(labels: np.ndarray, n_groups: int) -> list[np.ndarray]:
    """Evenly spread rows of each group, and last of the documents in no group."""
    labels = np.where(labels < 0, n_groups, labels)
    return [
        rows
        if len(rows) <= _COUNTED_DOCUMENTS
        else rows[np.arange(_COUNTED_DOCUMENTS) * len(rows) // _COUNTED_DOCUMENTS]
        for rows in rows_by_group(labels, n_groups + 1)
    ]


def _stock_answer(texts: list[str]) -> str:
    """A group's only text, if short and plain: "no comment" is its own best name."""
    answer = " ".join(texts[0].split()) if len(texts) == 1 else ""
    is_plain = len(answer) <= LONGEST_PART and answer.isprintable() and "@" not in answer
    return answer if is_plain else ""


def unused_name(label: str, taken: set[frozenset[str]]) -> str:
    """`label`, with a number if its key is in `taken`, to which the result's key is added."""
    numbered = (f"{label} ({number})" if number > 1 else label for number in count(1))
    label = next(name for name in numbered if name_key(name) not in taken)
    taken.add(name_key(label))
    return label
