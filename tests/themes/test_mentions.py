import numpy as np

from docsort.themes.mentions import passages_of, telling_passages


def test_every_document_has_a_passage_and_empty_replies_are_dropped():
    found = passages_of(["taxes, no", "", "don't know", "war and jobs"], ("en",))
    assert found.texts == ["taxes", "", "don't know", "war", "jobs"]
    assert found.owners.tolist() == [0, 1, 2, 3, 3]


def test_the_main_theme_comes_first_and_weak_others_are_left_out():
    owners, groups = np.array([0, 0, 0, 0, 1, 1, 2]), np.array([4, 2, 2, 1, -1, 3, -1])
    similarities = np.array([0.8, 0.5, 0.6, 0.1, 0, 0.1, 0])
    chosen = telling_passages(owners, groups, similarities, similarities > 0.3)
    assert chosen.tolist() == [2, 0, 5, 6]
