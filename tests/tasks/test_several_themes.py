import polars as pl
import pytest

import docsort
from docsort.cli.cluster import typical_texts
from docsort.clustering.clarity import Signal
from docsort.themes import sample

THEMES = ["wifi", "food", "shower"]


@pytest.fixture(scope="module")
def texts(remarks):
    pairs = zip(remarks("food shower", 15, 1), remarks("wifi", 30, 2), strict=True)
    return [f"{one}, but {other}" for one, other in pairs] + remarks("wifi food shower", 20) + [""]


@pytest.fixture(scope="module")
def found(texts):
    return docsort.cluster(texts, 3, multi=True, keep_boilerplate=True, language="en")


def test_mentions_are_counted_and_shown(found, texts):
    assert [c.size for c in found.clusters] == [50, 35, 35]
    assert [len(ids) for ids in found.memberships] == [2] * 30 + [1] * 60 + [0]
    assert [ids[0] for ids in found.memberships[:-1]] == found.assignments[:-1].tolist()
    wifi = found.mentions().filter(cluster=0)
    assert wifi["document"].to_list() == sorted(found.clusters[0].members)
    assert wifi["passage"].str.starts_with("wifi").all()
    row = found.to_frame().row(0, named=True)
    assert sorted(row["passages"].split("|")) == texts[0].split(", but ")
    assert row["cluster_labels"].startswith(row["cluster_label"])
    assert found.summary()["count"].to_list()[:3] == [50, 35, 35]


def test_a_saved_model_gives_the_same(found, texts, tmp_path):
    found.save(tmp_path / "m")
    model = docsort.load(tmp_path / "m")
    assert model.assign(texts).memberships == found.memberships
    assert model.columns(texts)["passages"].to_list() == found.to_frame()["passages"].to_list()
    assert model.assign([]).memberships == []


def test_the_service_gives_every_theme(found, texts):
    from fastapi.testclient import TestClient

    from docsort.server.access import Access
    from docsort.server.limits import Limits
    from docsort.server.service import service_app

    app = service_app(found.model, Access("127.0.0.1", None), Limits())
    with TestClient(app, "http://127.0.0.1") as client:
        answer = client.post("/assign", json={"texts": texts[:2]}).json()
    assert answer["memberships"] == found.memberships[:2]


def test_streamed_with_given_themes_and_on_the_page(texts, tmp_path):
    pl.DataFrame({"text": texts[:-1]}).write_csv(tmp_path / "in.csv")
    for source in (texts[::-1], docsort.read_shards(tmp_path / "in.csv")):
        found = docsort.cluster(source, themes=THEMES[::-1], multi=True, keep_boilerplate=True)
        assert [(c.label, c.size) for c in found.clusters] == [
            ("shower", 35),
            ("food", 35),
            ("wifi", 50),
        ]
        topics = found.page_data(100_000)["topics"][:3]
        assert [(t["size"], len(t["members"])) for t in topics] == [(35, 35), (35, 35), (50, 50)]


def test_an_update_finds_a_theme_that_never_stands_alone(found, remarks):
    pairs = zip(remarks("wifi food", 10, 5), remarks("music", 20), strict=True)
    later = docsort.update(found, [f"{one}. {other}" for one, other in pairs])
    assert [(c.size, c.is_new) for c in later.clusters[3:]] == [(20, True)]
    assert all(len(ids) == 2 for ids in later.memberships)


def test_there_is_no_tree(found):
    assert found.levels() == [found]
    with pytest.raises(docsort.DocsortError, match="no tree"):
        found.cut(2)


def test_clarity_goes_by_the_signal_of_whole_documents(texts, monkeypatch):
    def cluster():
        return docsort.cluster(texts, 3, multi=True, keep_boilerplate=True, language="en")

    expected = [c.clarity for c in cluster().clusters]
    measure, seen = sample.signal_of, []

    def none_among_passages(counts):
        seen.append(counts)
        return Signal(0, True) if len(seen) == 1 else measure(counts)

    monkeypatch.setattr(sample, "signal_of", none_among_passages)
    assert [c.clarity for c in cluster().clusters] == expected
    assert min(expected) > 0.2


def test_the_command_shows_each_themes_own_passage(found):
    shown = typical_texts(found, found.clusters)
    passages = found.mentions()
    for group in found.clusters:
        assert shown[group.id] in passages.filter(cluster=group.id)["passage"]
