import pytest

import docsort


@pytest.mark.parametrize("method", ["auto", "kmeans", "agglomerative"])
def test_non_answers_stay_apart_at_every_level(tickets, method):
    texts = [*tickets.texts, *["N/A"] * 20]
    found = docsort.cluster(texts, 10, method)
    assert [len(level.clusters) for level in found.levels()[:2]] == [3, 10]
    for level in [*found.levels(), found.cut(2)]:
        theirs = level.clusters[level.assignments[-1]]
        assert theirs.size == 20 and theirs.label in ("N/A", "No answer")
        assert (level.predict(texts) == level.assignments).all()
