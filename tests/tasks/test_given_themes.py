from contextlib import closing

import numpy as np
import polars as pl
import pytest
from typer.testing import CliRunner

import docsort
from docsort.cli.app import app
from docsort.tasks.explore import open_explorer

THEMES = ["Staff", "PARKING", "WiFi", "food "]


@pytest.fixture(scope="module")
def texts(remarks):
    return remarks("wifi food", 40) + remarks("staff", 20) + remarks("music", 30)


def test_themes_keep_name_and_order_and_the_rest_is_new(texts):
    found = docsort.cluster(texts, 5, themes=THEMES)
    assert [c.label for c in found.clusters[:4]] == THEMES
    assert [c.is_new for c in found.clusters] == [False] * 4 + [True]
    assert found.assignments.tolist() == [2] * 40 + [3] * 40 + [0] * 20 + [4] * 30
    assert np.array_equal(found.predict(texts), found.assignments)
    assert docsort.cluster(texts[::-1], 5, themes=THEMES).labels == found.labels[::-1]
    assert found.page_data(10_000)["size"] == len(texts)


def test_an_empty_theme_takes_later_documents(texts, remarks, tmp_path):
    found = docsort.cluster(texts, themes=THEMES)
    found.save(tmp_path / "m")
    assert found.clusters[1].size == 0
    assert docsort.load(tmp_path / "m").predict(["no parking at all"]).tolist() == [1]
    later = docsort.update(tmp_path / "m", remarks("wifi food parking", 20, 1))
    assert later.clusters[1].size == 20
    assert not any(c.is_new for c in later.clusters)


def test_non_answers_go_to_a_theme_for_them_or_else_stand_apart(texts):
    texts = [*texts, "n/a", "none"]
    assert docsort.cluster(texts, themes=["wifi", "No answer"]).assignments[-1] == 1
    found = docsort.cluster(texts, themes=["wifi"])
    assert found.clusters[found.assignments[-1]].size == 2


def test_the_command_without_new_themes(texts, tmp_path):
    pl.DataFrame({"text": texts}).write_csv(tmp_path / "in.csv")
    (tmp_path / "themes.csv").write_text("name,description\nNet,wifi signal\nMeals,food\nCars,\n")
    arguments = ["cluster", tmp_path / "in.csv", "--themes", tmp_path / "themes.csv"]
    arguments += ["--no-new-themes", "-o", tmp_path / "out.csv", "--tree", tmp_path / "tree.json"]
    CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    labels = pl.read_csv(tmp_path / "out.csv")["cluster_label"].to_list()
    assert labels[:80] == ["Net"] * 40 + ["Meals"] * 40
    assert set(labels) == {"Net", "Meals"}


def test_the_explorer_starts_from_the_themes(texts, tmp_path):
    explorer = open_explorer(docsort.Documents(texts), tmp_path / "edits", themes=THEMES)
    with closing(explorer.curation):
        assert [c.label for c in explorer.found.clusters[:4]] == THEMES


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"themes": ["a b", "A B"]}, "twice"),
        ({"themes": THEMES, "n_clusters": 2}, "cannot be 2"),
        ({"themes": THEMES, "method": "kmeans"}, "--method"),
        ({"new_themes": False}, "needs --themes"),
    ],
)
def test_what_cannot_work_is_refused(texts, options, message):
    with pytest.raises(docsort.DocsortError, match=message):
        docsort.cluster(texts, **options)


CODEBOOK = {"code": [1, 5, 7, 98, 99], "label": ["wifi", "food", "staff", "Other", "Don't know"]}


def test_other_and_no_answer_draw_nothing_by_their_names(texts):
    texts = [*texts, "n/a", "the other food, I don't know"]
    found = docsort.cluster(texts, themes=CODEBOOK, new_themes=False)
    assert found.assignments.tolist() == [1] * 40 + [5] * 40 + [7] * 20 + [98] * 30 + [99, 5]
    found = docsort.cluster(texts, 6, themes=CODEBOOK)
    assert found.assignments[100:].tolist() == [100] * 30 + [99, 5]
    assert any("'Other' instead" in notice for notice in found.notices)
    assert docsort.cluster(texts, themes=["Other"], new_themes=False).clusters[0].size == 131


@pytest.mark.parametrize("multi", [False, True])
def test_codes_are_the_ids_everywhere(texts, remarks, tmp_path, multi):
    found = docsort.cluster(texts, 6, themes=CODEBOOK, multi=multi)
    ids = [1, 5, 7, 98, 99, 100]
    assert [c.id for c in found.clusters] == found.summary()["cluster"].to_list() == ids
    assert found.to_frame()["cluster"][0] == 1
    assert found.page_data(10_000)["size"] == len(texts)
    found.save(tmp_path / "m")
    assert np.array_equal(docsort.load(tmp_path / "m").predict(texts), found.assignments)
    later = docsort.update(tmp_path / "m", remarks("food parking", 20, 1))
    assert [c.id for c in later.clusters][:7] == [*ids, 101]
