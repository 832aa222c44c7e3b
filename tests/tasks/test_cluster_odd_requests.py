"""Corpora with nothing to group, arguments of unusual types, and very many groups."""

import numpy as np
import pytest

import docsort


def test_links_alone_are_named_as_the_cause():
    links = [f"https://example.com/{page}" for page in ("shoes", "boots", "hats")]
    with pytest.raises(docsort.DocsortError, match="--keep-boilerplate"):
        docsort.cluster(links)
    assert docsort.cluster(links, keep_boilerplate=True).clusters
    with pytest.raises(docsort.DocsortError, match="only punctuation"):
        docsort.cluster(["...", "?"])


def test_non_answers_alone_are_named_as_the_cause():
    with pytest.raises(docsort.DocsortError, match="non-answers"):
        docsort.cluster(["N/A", "no comment", "the"])


def test_stop_words_may_be_an_array(tickets):
    found = docsort.cluster(tickets, 5, stop_words=np.array(["parcel", "password"]))
    assert not {"parcel", "password"} & {term for group in found.clusters for term in group.terms}


def test_wrong_types_are_named(found, tickets_file, tmp_path):
    with pytest.raises(docsort.DocsortError, match="whole number"):
        found.cut("3")
    with pytest.raises(docsort.DocsortError, match=r"\.model"):
        docsort.predict(found, tickets_file, tmp_path / "sorted.csv")


def test_scoring_in_blocks_changes_nothing(tickets, found, monkeypatch):
    monkeypatch.setattr("docsort.themes.fit._BLOCK_SCORES", 100)
    monkeypatch.setattr("docsort.clustering.clarity._BLOCK_SCORES", 100)
    blocked = docsort.cluster(tickets, 5)
    assert np.array_equal(blocked.assignments, found.assignments)
    assert np.array_equal(blocked.strengths, found.strengths)
    assert [c.clarity for c in blocked.clusters] == [c.clarity for c in found.clusters]


@pytest.mark.parametrize("method", ["auto", "kmeans", "agglomerative"])
def test_where_all_are_non_answers_they_keep_their_spelling(method):
    found = docsort.cluster(["N/A"] * 3 + ["no comment"] * 2, 2, method)
    assert found.labels == ["N/A"] * 3 + ["no comment"] * 2
