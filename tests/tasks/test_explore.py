"""The groups that the explorer starts from."""

from contextlib import ExitStack, closing

import polars as pl
import pytest

import docsort
from docsort.files.write import write_table
from docsort.tasks.explore import open_explorer


@pytest.fixture
def opened(tmp_path):
    with ExitStack() as stack:

        def open_on(source, edits="edits", **options):
            stack.close()
            explorer = open_explorer(docsort.read(source), tmp_path / edits, **options)
            return stack.enter_context(closing(explorer.curation))

        yield open_on


@pytest.fixture
def exported(opened, tickets):
    curation = opened(tickets, "first.edits", n_clusters=8)
    curation.merge(1, 2)
    curation.move([0, 1], name="=Odd ones")
    return curation.table()


def relabelled(table, rows, label):
    return table.with_columns(table["cluster_label"].clone().scatter(list(rows), label))


@pytest.mark.parametrize("extension", ["csv", "xlsx"])
def test_an_exported_table_opens_with_its_groups(opened, exported, tmp_path, extension, caplog):
    write_table(exported, path := tmp_path / f"groups.{extension}")
    again = opened(path).table()
    assert again.columns == exported.columns
    assert again.drop("strength").equals(exported.drop("strength"))
    assert "add --fresh" in caplog.text


@pytest.mark.parametrize("options", [{"fresh": True}, {"n_clusters": 3}, {"method": "kmeans"}])
def test_it_can_be_clustered_afresh(opened, exported, options):
    assert "=Odd ones" not in opened(exported, **options).labelling().labels


def test_labels_edited_in_a_spreadsheet_decide(opened, exported):
    ids, names = exported["cluster"], exported["cluster_label"]
    own, other = ((ids == id).arg_true().to_list() for id in (0, 2))
    table = relabelled(exported, own, "Renamed")
    table = relabelled(table, other[:1], " RENAMED ")
    table = relabelled(table, other[1:2], "Brand new")
    table = relabelled(table, other[2:3], None)
    curation = opened(table)
    again = curation.table()[[own[0], *other[:4]]]
    assert again["cluster"].to_list() == [0, 0, 9, 2, 2]
    assert (
        again["cluster_label"].to_list() == ["Renamed"] * 2 + ["Brand new"] + [names[other[0]]] * 2
    )
    assert again["subgroup_label"].to_list()[1:3] == ["", ""]
    assert curation.new_rows == [other[2]]


def test_labels_edited_after_the_explorers_own_edits_are_taken_too(opened, exported):
    ids, names = exported["cluster"], exported["cluster_label"]
    first, second, third = ((ids == id).arg_true().to_list() for id in (0, 2, 3))
    opened(exported).rename(0, "Renamed here")
    table = relabelled(exported, second[:1], names[first[0]])
    table = relabelled(table, second[1:2], "Brand new")
    table = relabelled(table, third, "Renamed there")
    curation = opened(table)
    again = curation.table()[[second[0], second[1], third[0]]]
    assert again["cluster_label"].to_list() == ["Renamed here", "Brand new", "Renamed there"]
    assert again["cluster"].to_list() == [0, 9, 3]
    curation.move(second[:1], 2)
    assert opened(table).outline.assignments()[second[0]] == 2


def test_names_alone_are_enough_and_short_texts_are_still_found(opened):
    texts = ["apple", "pear", "car", "bus"]
    labels = ["Fruit of every kind"] * 2 + ["Ways to get around"] * 2
    curation = opened(pl.DataFrame({"answer": texts, "cluster_label": labels}))
    assert (curation.documents.texts, curation.labelling().labels) == (texts, labels)


@pytest.mark.parametrize("choice", ["none", None])
def test_no_encoder_is_asked_for_when_the_user_wants_none(tickets, tmp_path, monkeypatch, choice):
    for module in ("representation.meaning", "tasks.train_linear"):
        monkeypatch.setattr(f"docsort.{module}.default_encoder", pytest.fail)
    explorer = open_explorer(tickets, tmp_path / "edits", encoder=choice)
    with closing(explorer.curation) as curation:
        curation.split(0)
        assert explorer.review(curation.labelling())["doubts"]
        assert not explorer.classifier(curation.labelling()).model.needs_encoder
        assert curation.clustering().encoder is None


def test_the_default_encoder_serves_training_and_is_not_run_again_for_edits(
    tickets, tmp_path, monkeypatch, default_model
):
    explorer = open_explorer(tickets.take(range(40)), tmp_path / "edits", 3)
    with closing(explorer.curation) as curation:
        assert explorer.classifier(curation.labelling()).model.needs_encoder
        assert curation.clustering().encoder
        monkeypatch.setattr("docsort.representation.onnx_encoder.OnnxEncoder.encode", pytest.fail)
        curation.split(0)
        assert len(curation.outline.groups) == 4
