"""Let a sentence encoder judge which of a group's best phrases means what the group does."""

import numpy as np

from docsort.labelling.candidate import Candidate
from docsort.labelling.sample import Sample
from docsort.representation.encoder import Encoder
from docsort.similarity.products import group_sums
from docsort.similarity.rows import unit_rows

# The transformer is slow, so it reads a few phrases a group, and fewer in all than texts.
_PHRASES_A_GROUP, _TEXTS_A_PHRASE = 8, 4
_FEWEST_PHRASES, _MOST_PHRASES = 160, 600
_LEAST_SCORE = 0.25  # Against the group's best phrase. The encoder would seldom make up more.
_RIVAL_WEIGHT = 0.3  # Of the cosine to the nearest other group.
_SHARPNESS = 12  # A cosine that is higher by 0.06 doubles a score.


def rescore_by_meaning(
    shortlists: list[list[Candidate]], sample: Sample, vectors: np.ndarray, encoder: Encoder
) -> None:
    """Raise the phrases that lie near their own group's centre and far from the others'."""
    n_groups = len(shortlists)
    budget = min(max(len(vectors) // _TEXTS_A_PHRASE, _FEWEST_PHRASES), _MOST_PHRASES)
    judged = [
        [c for c in shortlist[:_PHRASES_A_GROUP] if c.score >= _LEAST_SCORE * shortlist[0].score]
        for shortlist in shortlists
    ]
    for most in range(_PHRASES_A_GROUP, 0, -1):
        judged = [phrases[:most] if min(len(phrases), most) > 1 else [] for phrases in judged]
        if sum(map(len, judged)) <= budget:
            break
    texts = sorted({candidate.text for phrases in judged for candidate in phrases})
    if not texts:
        return
    sums = group_sums(vectors[sample.rows], sample.groups, n_groups + 1, sample.weights)
    centres = unit_rows(sums[:n_groups])
    if n_groups > 1:
        centres = unit_rows(centres - centres.mean(axis=0))
    cosines = dict(zip(texts, encoder.encode(texts) @ centres.T, strict=True))
    for group, (phrases, shortlist) in enumerate(zip(judged, shortlists, strict=True)):
        if not phrases:
            continue
        table = np.array([cosines[candidate.text] for candidate in phrases])
        fits = table[:, group] - _RIVAL_WEIGHT * np.delete(table, group, 1).max(1, initial=-1)
        for candidate, gain in zip(phrases, fits - fits.min(), strict=True):
            candidate.score *= np.exp(_SHARPNESS * gain)
        shortlist.sort(key=lambda candidate: -candidate.score)
