import zipfile
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from typer.testing import CliRunner

import docsort
from docsort.cli.app import app

OLD = "wifi food shower staff"
MODELS = Path(__file__).parents[1] / "fixtures" / "models"


@pytest.fixture(scope="module")
def first(remarks):
    return docsort.cluster(remarks(OLD, 40), 4)


@pytest.fixture(scope="module")
def batch(remarks):
    return remarks("wifi food shower", 20, 1) + remarks("parking", 15)


def test_old_groups_stay_and_a_new_theme_is_added(first, batch):
    later = docsort.update(first, batch)
    assert [(c.id, c.label) for c in later.clusters[:4]] == [
        (c.id, c.label) for c in first.clusters
    ]
    assert [c.is_new for c in later.clusters] == [False] * 4 + [True]
    assert sorted(later.clusters[4].members) == list(range(60, 75))
    assert "parking" in later.clusters[4].label
    assert np.array_equal(later.predict(first.documents), first.assignments)
    assert np.array_equal(later.predict(batch), later.assignments)
    change = dict(later.changes().select("cluster", "change").rows())
    assert (change[first.assignments[-1]], change[4]) == ("shrank", "new")
    assert len(first.model.groups) == 4


def test_the_order_of_documents_changes_nothing(first, batch):
    assert docsort.update(first, batch[::-1]).labels == docsort.update(first, batch).labels[::-1]


def test_a_theme_that_grew_is_not_new(first, remarks):
    later = docsort.update(first, remarks(OLD, 10, 2) + remarks("wifi", 100, 3))
    assert len(later.clusters) == 4
    assert later.changes()["change"][int(first.assignments[0])] == "grew"


def test_a_batch_may_be_wholly_new_or_one_repeated_text(first, remarks):
    later = docsort.update(first, remarks("parking music", 20))
    assert [c.size for c in later.clusters] == [0, 0, 0, 0, 20, 20]
    later = docsort.update(first, remarks(OLD, 10, 2) + ["app crashes"] * 12)
    assert [c.size for c in later.clusters if c.is_new] == [12]


@pytest.mark.parametrize("texts", [["wifi slow"], ["the", "of"], ["zebra", ""], ["n/a", "food"]])
def test_tiny_batches(first, texts):
    assert docsort.update(first, texts).assignments.tolist() == first.predict(texts).tolist()


def test_a_year_of_months_neither_drifts_nor_swells(first, batch, remarks, tmp_path):
    path = tmp_path / "groups.model"
    docsort.update(first, batch).save(path)
    size, placed = path.stat().st_size, docsort.load(path).predict(batch)
    for month in range(12):
        later = docsort.update(path, remarks(f"{OLD} parking", 12, 10 + month))
        assert [c.is_new for c in later.clusters] == [False] * 5
        later.save(path)
    assert path.stat().st_size < size + 50
    assert np.array_equal(docsort.load(path).predict(batch), placed)


def test_without_new_themes_it_only_places(first, batch):
    later = docsort.update(first, batch, new_themes=False)
    assert np.array_equal(later.assignments, first.predict(batch))


def test_a_streamed_batch_gives_the_same_and_can_be_reported(first, batch, tmp_path):
    pl.DataFrame({"text": batch}).write_csv(tmp_path / "june.csv")
    later = docsort.update(first, docsort.read_shards(tmp_path / "june.csv"))
    assert later.labels == docsort.update(first, batch).labels
    sizes = {t["id"]: t["size"] for t in later.page_data(10_000)["topics"] if t["kind"] == "group"}
    assert sizes == {c.id: c.size for c in later.clusters}
    assert sorted(set(later.cut(2).assignments)) == [0, 1]


@pytest.mark.parametrize("method", ["auto", "kmeans", "c3m"])
def test_version_1_models_can_be_updated(method, remarks):
    model = docsort.load(MODELS / f"clustering-{method}-v1.model")
    old = ["refund my invoice", "charged twice", "late parcel", "the courier lost it"]
    later = docsort.update(model, old + remarks("music", 20))
    new = [c for c in later.clusters if c.is_new]
    assert len(new) == 1
    assert set(later.assignments[-20:]) == {new[0].id}
    assert np.array_equal(later.assignments[:-20], model.predict(old))
    assert later.changes()["earlier_count"].is_null().all()


def test_a_classifier_is_refused(classifier):
    with pytest.raises(docsort.DocsortError, match="Only a clustering"):
        docsort.update(classifier, ["wifi"])


def test_the_command_may_save_over_its_model_which_holds_no_text(first, batch, tmp_path):
    model, june, out = (tmp_path / name for name in ("groups.model", "june.csv", "out.csv"))
    first.save(model)
    pl.DataFrame({"text": batch}).write_csv(june)
    arguments = ["update", model, june, "-o", out, "--save", model, "--summary", tmp_path / "s.csv"]
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert "1 new, 0 grew and 1 shrank" in result.output
    assert pl.read_csv(out)["cluster"].to_list() == docsort.load(model).predict(batch).tolist()
    stored = zipfile.Path(model, "model.json").read_text()
    phrases = [text for group in docsort.load(model).groups for text in (group.name, *group.terms)]
    assert not [text for text in batch if text in stored and text not in phrases]


def test_the_summary_and_the_chart_say_what_changed(first, batch, tmp_path):
    later = docsort.update(first, [*batch, ""])
    for name in ("s.xlsx", "s.csv"):
        later.analyse().write_summary(tmp_path / name)
    changes = later.changes()["change"].to_list()
    assert (
        docsort.read(tmp_path / "s.xlsx", text="cluster_label", sheet="Changes").column("change")
        == changes
    )
    assert docsort.read(tmp_path / "s.csv", text="cluster_label").column("change") == [*changes, ""]
    later.analyse().write_chart(tmp_path / "c.svg")
    assert f"{later.clusters[4].label} (new)" in (tmp_path / "c.svg").read_text("utf-8").replace(
        "&amp;", "&"
    )


def test_swapped_arguments_are_named():
    with pytest.raises(docsort.DocsortError, match="model first"):
        CliRunner().invoke(app, ["update", "june.xlsx", "may.model"], catch_exceptions=False)
