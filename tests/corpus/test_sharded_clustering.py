import numpy as np
import polars as pl
import pytest

import docsort
from docsort import DocsortError
from docsort.corpus import census
from docsort.files import shards as shards_module
from docsort.files.read import read_table
from docsort.files.shards import read_shards
from docsort.themes import sample

EXACT = [
    {"method": "kmeans", "n_clusters": 7},
    {"method": "kmeans", "n_clusters": 4, "metric": "euclidean", "weighting": "count", "seed": 3},
    {"method": "kmeans"},
    {"method": "c3m"},
    {"method": "c3m", "n_clusters": 200, "weighting": "presence"},
]


@pytest.mark.parametrize("options", EXACT, ids=str)
def test_exact_methods_give_the_groups_found_in_memory(folder, scheduler, small_samples, options):
    expected = docsort.cluster(docsort.read(folder), **options)
    found = docsort.cluster(read_shards(folder), scheduler=scheduler, **options)
    assert len(found.sampled) < len(found.assignments)
    np.testing.assert_array_equal(found.assignments, expected.assignments)
    for name in ("inertia", "iterations", "cluster_count", "ragbag"):
        assert found.evidence.get(name) == pytest.approx(expected.evidence.get(name))


@pytest.mark.parametrize("method", ["auto", "kmeans", "c3m"])
def test_input_within_the_sample_gives_the_whole_result_found_in_memory(folder, method):
    expected = docsort.cluster(docsort.read(folder, label="team"), 5, method)
    found = docsort.cluster(read_shards(folder, label="team"), 5, method)
    assert found.labels == expected.labels
    assert found.scores() == pytest.approx(expected.scores(), rel=1e-3)
    assert sorted(found.notices) == sorted(expected.notices)
    assert [group.typical for group in found.clusters] == [g.typical for g in expected.clusters]


def test_the_default_fits_a_sample_and_assigns_the_rest(folder, table, scheduler, small_samples):
    found = docsort.cluster(read_shards(folder, label="team"), 5, scheduler=scheduler)
    assert any("a sample of" in notice for notice in found.notices)
    assert found.scores()["ami"] > 0.7
    placed = table.with_columns(cluster=found.assignments)
    has_word = table["text"].str.contains(r"\w").fill_null(False)
    assert placed.filter(~has_word)["cluster"].max() == -1
    assert (placed.filter(has_word)["cluster"] >= 0).mean() > 0.97
    assert placed.group_by("text").agg(pl.col.cluster.n_unique())["cluster"].max() == 1
    np.testing.assert_array_equal(found.assignments[found.sampled], found.sample.assignments)
    sizes = [group.size for group in found.clusters]
    assert sizes == sorted(sizes, reverse=True)
    for group in found.clusters:
        assert sorted(group.members) == np.flatnonzero(found.assignments == group.id).tolist()


@pytest.mark.parametrize("method", ["auto", "kmeans", "c3m"])
def test_order_sharding_and_threads_change_nothing(folder, table, tmp_path, small_samples, method):
    table.reverse().write_csv(tmp_path / "reversed.csv")
    found = docsort.cluster(read_shards(folder), 6, method, n_jobs=3)
    other = docsort.cluster(read_shards(tmp_path / "reversed.csv"), 6, method, n_jobs=1)
    assert found.labels == other.labels[::-1]


def test_a_stock_answer_gets_a_group_of_its_own(table, tmp_path, small_samples):
    pl.DataFrame({"text": [*table["text"], *["None"] * 3000]}).write_csv(tmp_path / "in.csv")
    found = docsort.cluster(read_shards(tmp_path / "in.csv"), 6)
    assert (found.assignments[-3000:] == 0).all()
    assert found.clusters[0].size < 3010


def test_a_saved_model_gives_the_same_groups_and_names(folder, table, tmp_path, small_samples):
    found = docsort.cluster(read_shards(folder), 5)
    found.clusters[0].label = "renamed"
    found.save(tmp_path / "groups.model")
    again = docsort.load(tmp_path / "groups.model").assign(table["text"])
    assert again.labels == found.labels


@pytest.mark.parametrize("name", ["out.parquet", "out.csv", "out.jsonl"])
def test_the_output_keeps_every_row_in_place(folder, table, scheduler, tmp_path, name):
    found = docsort.cluster(read_shards(folder), 5, scheduler=scheduler)
    found.write(tmp_path / name)
    assert (tmp_path / name).is_dir() == (scheduler is not None)
    written = read_table(tmp_path / name)
    assert written.columns == [*table.columns, "cluster", "cluster_label", "strength"]
    assert written["id"].to_list() == table["id"].to_list()
    assert written["cluster"].cast(int).to_list() == found.assignments.tolist()
    assert written["cluster_label"].fill_null("").to_list() == found.labels


def test_a_large_path_streams_unless_the_method_cannot(folder, monkeypatch):
    monkeypatch.setattr(shards_module, "LARGE_BYTES", 1000)
    assert "969 documents in 5 groups" in repr(found := docsort.cluster(folder, 5))
    assert found.to_dict()["n_sampled"] > 900
    assert isinstance(docsort.cluster(folder, 5, "top-down"), docsort.Clustering)


@pytest.mark.parametrize(
    "options",
    [
        {"method": "agglomerative"},
        {"links": [("001", "002")]},
        {"encoder": np.ones((969, 2))},
        {"method": "c3m", "working": True},
    ],
)
def test_what_cannot_stream_is_refused(folder, options):
    with pytest.raises(DocsortError, match="cannot run on shards"):
        docsort.cluster(read_shards(folder), **options)


@pytest.mark.parametrize("method", ["auto", "kmeans", "c3m"])
@pytest.mark.parametrize(
    ("texts", "outcome"),
    [(["refund"], 1), (["late parcel", "", "refund"], 2), (["", " "], "empty"), (["?"], "word")],
)
def test_tiny_and_empty_input(tmp_path, method, texts, outcome):
    pl.DataFrame({"text": texts}).write_parquet(tmp_path / "in.parquet")
    shards = read_shards(tmp_path / "in.parquet")
    if isinstance(outcome, str):
        with pytest.raises(DocsortError, match=outcome):
            docsort.cluster(shards, 3, method)
    else:
        assert len(docsort.cluster(shards, 3, method).clusters) == outcome


def test_one_huge_document_does_not_crowd_the_others_out_of_the_sample(
    table, tmp_path, monkeypatch
):
    monkeypatch.setattr(census, "SAMPLE_CHARACTERS", 100_000)
    texts = [*table["text"].drop_nulls()[:100], "refund my parcel " * 10_000]
    pl.DataFrame({"text": texts}).write_csv(tmp_path / "huge.csv")
    found = docsort.cluster(read_shards(tmp_path / "huge.csv"), 5)
    assert found.labels == docsort.cluster(texts, 5).labels


def test_a_small_sample_of_long_texts_prunes_terms_as_the_whole_does(folder, monkeypatch):
    monkeypatch.setattr(census, "SAMPLE_CHARACTERS", 20_000)
    monkeypatch.setattr(sample, "_PRUNED_FROM", 500)
    found = docsort.cluster(read_shards(folder), 5, "kmeans", keep_boilerplate=True)
    assert found.model.representation.space.settings.min_df == 2
    assert (
        found.model.representation.space.terms
        == docsort.cluster(
            folder, 5, "kmeans", keep_boilerplate=True
        ).model.representation.space.terms
    )
