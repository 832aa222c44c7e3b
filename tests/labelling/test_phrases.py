from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from docsort.labelling.phrases import find_phrases
from docsort.labelling.scores import score_terms
from docsort.labelling.stream import read_stream
from docsort.text.settings import TextSettings
from docsort.text.space import fit_space

WORDS = ["cat", "dog", "fox"]


def slow_phrases(documents):
    counts = Counter(
        tuple(words[start:stop])
        for words in documents
        for start in range(len(words))
        for stop in range(start + 1, min(start + 4, len(words)) + 1)
    )
    return {
        " ".join(run): count
        for run, count in counts.items()
        if run[0] in WORDS and run[-1] in WORDS and "," not in run and (count > 1 or len(run) == 1)
    }


@given(st.lists(st.lists(st.sampled_from([*WORDS, "of", ","]), max_size=25), min_size=1))
def test_phrases_agree_with_counting_every_run(documents):
    space, _ = fit_space(WORDS, TextSettings("en"))
    stream = read_stream([" ".join(words) for words in documents], space)
    phrases = find_phrases(stream)
    found = {
        stream.spell(first, phrases.lengths[phrase]): phrases.counts[phrase]
        for phrase, first in zip(phrases.ids, phrases.firsts, strict=True)
    }
    assert found == slow_phrases(documents)


def test_term_scores_worked_example():
    sums = sparse.csr_matrix([[2.0, 2.0], [0.0, 4.0]])
    first, _ = score_terms(sums, np.array([2, 4]), np.zeros(2, int), np.array([4.0, 1.0]))
    assert first.centroid.tolist() == [1, 1]
    assert first.differential == pytest.approx([0.5 * np.log(1.06 / 0.06), 0.02])
