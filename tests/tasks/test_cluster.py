import numpy as np
import polars as pl
import pytest

import docsort
from docsort import DocsortError
from docsort.clustering import tuning
from docsort.metrics import ami


def test_the_sample_falls_into_its_teams(tickets):
    assert ami(tickets.labels, docsort.cluster(tickets, 5).assignments) > 0.8
    found = docsort.cluster(tickets)
    assert 4 <= len(found.clusters) <= 8
    best = max(found.evidence["counts_tried"], key=lambda trial: trial["score"])
    assert best["n_clusters"] == len(found.clusters)


@pytest.mark.parametrize(("name", "least"), [("bbc", 0.82), ("tempo-id", 0.5), ("banking77", 0.62)])
def test_real_corpora_with_no_options(corpora, name, least):
    documents = docsort.read(corpora / f"{name}.parquet", label="label")
    found = docsort.cluster(documents, n_jobs=1)
    assert found.scores()["ami"] > least
    order = np.random.default_rng(0).permutation(len(documents))
    shuffled = docsort.cluster(documents.take(order), n_jobs=3)
    assert (found.assignments[order] == shuffled.assignments).all()


def test_rows_beyond_the_sample_join_the_same_groups(corpora, monkeypatch):
    monkeypatch.setattr(tuning, "SAMPLE_ROWS", 600)
    found = docsort.cluster(docsort.read(corpora / "bbc.parquet", label="label"), 5)
    assert len(found.sampled) < 700
    assert found.scores()["ami"] > 0.75
    assert len(found.levels()) == 2 and found.vectors.shape[0] == 2225


def test_new_documents_fit_and_foreign_ones_do_not(corpora):
    news = pl.read_parquet(corpora / "bbc.parquet")
    train, test = (news.filter(split=split) for split in ("train", "test"))
    found = docsort.cluster(train["text"], 5)
    assigned = found.assign(test["text"])
    assert ami(test["label"], assigned.clusters) > 0.8
    assert assigned.fits.mean() > 0.95
    for foreign in ("cranfield", "tempo-id"):
        texts = pl.read_parquet(corpora / f"{foreign}.parquet")["text"][:300]
        assert found.assign(texts).fits.mean() < 0.2


def test_links_improve_cora(corpora):
    papers = docsort.read(corpora / "cora.parquet", label="label")
    linked = docsort.cluster(papers, 7, links=corpora / "cora-edges.parquet")
    assert linked.scores()["ami"] > docsort.cluster(papers, 7).scores()["ami"]


def test_links_rank_documents(tickets):
    pairs = [("T001", "T003"), ("T002", "T003"), ("T002", "T003"), ("T003", "T003"), ("T9", "T001")]
    found = docsort.cluster(tickets, 5, links=pairs)
    assert found.times_cited[:4].tolist() == [0, 0, 2, 0]
    assert any("1 link" in notice for notice in found.notices)
    with pytest.raises(DocsortError, match="No link joins"):
        docsort.cluster(tickets, 5, links=[("a", "b")])


def test_neighbours_share_a_team(tickets):
    found = docsort.cluster(tickets, 5)
    nearest = [found.neighbours(row, 3)[0][0] for row in range(len(tickets))]
    assert np.mean(np.array(tickets.labels)[nearest] == tickets.labels) > 0.7
    assert not (nearest == np.arange(len(tickets))).any()


def test_renamed_groups_are_saved(tickets, tmp_path):
    found = docsort.cluster(tickets, 5)
    found.clusters[0].label = "Mine"
    found.save(tmp_path / "groups.model")
    assert docsort.load(tmp_path / "groups.model").names[0] == "Mine"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "dbscan"}, "Unknown method"),
        ({"n_clusters": 0}, "n_clusters"),
        ({"linkage": "single"}, "no option linkage"),
        ({"method": "k-means", "level": 1}, "It takes: d_min"),
        ({"seed": -1}, "seed"),
        ({"n_jobs": 0}, "n_jobs"),
    ],
)
def test_bad_options_are_named(tickets, options, message):
    with pytest.raises(DocsortError, match=message):
        docsort.cluster(tickets, **options)
