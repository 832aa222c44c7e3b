from pathlib import Path

import numpy as np
import polars as pl
import pytest

import docsort
from docsort import DocsortError
from docsort.files.read import read_table
from docsort.files.shards import read_shards
from docsort.tasks import train_linear as sharded
from docsort.tasks.predict import predict

TICKETS = Path(__file__).parents[2] / "examples" / "tickets.csv"


@pytest.mark.parametrize("method", ["naive-bayes", "bernoulli-nb", "complement-nb"])
def test_naive_bayes_equals_the_one_trained_in_memory(folder, scheduler, method):
    options = {"method": method, "alpha": 0.5, "max_features": 500}
    expected = docsort.train(docsort.read(folder, label="team"), **options)
    found = docsort.train(read_shards(folder, label="team"), scheduler=scheduler, **options)
    assert (found.classes, found.notices) == (expected.classes, expected.notices)
    assert found.model.space.terms == expected.model.space.terms
    np.testing.assert_allclose(found.model.model.weights, expected.model.model.weights, rtol=1e-6)
    np.testing.assert_allclose(found.model.model.intercepts, expected.model.model.intercepts)


@pytest.mark.parametrize("separator", [None, "+"])
def test_several_labels_a_document(table, tmp_path, separator):
    teams = pl.concat_list(
        "team", pl.when(pl.col.text.str.contains("refund")).then(pl.lit("money"))
    )
    teams = teams.list.drop_nulls()
    table.with_columns(team=teams.list.join(separator) if separator else teams).write_parquet(
        path := tmp_path / "in.parquet"
    )
    options = {"method": "naive-bayes", "separator": separator}
    expected = docsort.train(path, "team", **options)
    found = docsort.train(read_shards(path, label="team"), **options)
    assert found.multilabel
    assert found.predict(table["text"]) == expected.predict(table["text"])


def test_the_default_learns_from_every_part(table, tmp_path, client, monkeypatch):
    monkeypatch.setattr(sharded, "PART_CHARACTERS", 50_000)
    rare = pl.DataFrame({"id": ["x", "y"], "text": ["zebra okapi", "okapi zebra!"], "team": "zoo"})
    pl.concat([table, rare]).sort("team").write_parquet(tmp_path / "sorted.parquet")
    pl.concat([rare, table]).write_csv(tmp_path / "mixed.csv")
    here = docsort.train(read_shards(tmp_path / "mixed.csv", label="team"))
    there = docsort.train(tmp_path / "sorted.parquet", "team", scheduler=client)
    np.testing.assert_array_equal(here.model.weights, there.model.weights)
    assert not any("sample" in notice for notice in here.notices)
    tickets = docsort.read(TICKETS, label="team")
    assert np.mean(np.array(here.predict(tickets)) == tickets.labels) > 0.95
    assert here.predict(["zebra okapi"]) == ["zoo"]


def test_the_default_says_when_it_samples(folder, monkeypatch):
    monkeypatch.setattr(sharded, "PART_CHARACTERS", 30_000)
    monkeypatch.setattr(sharded, "MOST_PARTS", 2)
    model = docsort.train(read_shards(folder, label="team"))
    assert any("an even sample" in notice for notice in model.notices)


def test_training_that_cannot_stream_is_refused(folder, table):
    with pytest.raises(DocsortError, match="no labels"):
        docsort.train(read_shards(folder))
    with pytest.raises(DocsortError, match="knn needs every document"):
        docsort.train(read_shards(folder, label="team"), method="knn")
    with pytest.raises(DocsortError, match="ready-made vectors"):
        docsort.train(read_shards(folder, label="team"), encoder=np.ones((table.height, 2)))


def test_few_labels_give_the_model_trained_in_memory(table, tmp_path, scheduler):
    few = table.head(400).with_columns(team=pl.when(pl.int_range(400) < 60).then("team"))
    few.write_parquet(path := tmp_path / "few.parquet")
    expected = docsort.train(path, "team", encoder=None)
    found = docsort.train(read_shards(path, label="team"), encoder=None, scheduler=scheduler)
    assert any("Also learning" in notice for notice in found.notices)
    np.testing.assert_array_equal(found.model.weights, expected.model.weights)
    assert (found.fits(table["text"]) == expected.fits(table["text"])).all()


@pytest.mark.parametrize("kind", ["auto", "naive-bayes", "knn", "rules", "clustering"])
def test_any_saved_model_predicts_on_workers(folder, table, client, tmp_path, kind):
    tickets = docsort.read(TICKETS, label="team")
    if kind == "clustering":
        docsort.cluster(tickets, 5).save(tmp_path / "model")
    elif kind == "rules":
        docsort.train(rules="class money = refund OR invoice\n").save(tmp_path / "model")
    else:
        docsort.train(tickets, method=kind).save(tmp_path / "model")
    here = predict(tmp_path / "model", folder, tmp_path / "one.parquet")
    there = predict(tmp_path / "model", folder, tmp_path / "parts.parquet", scheduler=client)
    assert here == there
    assert here.documents == table.height
    assert read_table(tmp_path / "parts.parquet").equals(read_table(tmp_path / "one.parquet"))
