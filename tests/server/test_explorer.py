import io
import re
from contextlib import closing

import numpy as np
import polars as pl
import pytest
from fastapi.testclient import TestClient

import docsort
from docsort import DocsortError
from docsort.cli.explore import explore
from docsort.metrics import ami
from docsort.representation.encoder import Encoder, EncoderRecord
from docsort.server.access import Access
from docsort.server.explorer import explorer_app
from docsort.tasks.explorer import Explorer


@pytest.fixture
def client(tickets, tmp_path):
    links = [("T001", "T002"), ("T003", "T002"), ("T001", "T004"), ("T002", "T005")]
    explorer = Explorer(docsort.cluster(tickets, 5, links=links), tmp_path / "tickets.edits")
    with closing(explorer.curation):
        yield TestClient(explorer_app(explorer, Access()), base_url="http://localhost")


def edit(client, action, **details):
    revision = client.get("/api/corpus").json()["revision"]
    return client.post(f"/api/{action}", json={"revision": revision, **details})


def test_search_gives_hits_and_their_themes(client, tickets):
    hits = client.post("/api/search", json={"query": "parcel password"}).json()
    holders = {row for row, text in enumerate(tickets) if re.search("(?i)parcel|password", text)}
    assert set(hits["rows"]) == holders
    assert {row for theme in hits["themes"] for row in theme["rows"]} == holders
    assert "charged" in client.post("/api/search", json={"query": "charges"}).json()["forms"]
    assert client.post("/api/search", json={"query": "T003"}).json()["rows"] == [2]
    assert client.post("/api/search", json={"query": "zzzqqq"}).json()["rows"] == []


def test_search_counts_every_match_and_ranks_them(tickets, tmp_path):
    texts = [f"{text} windows" for text in tickets.texts * 4] + ["Windows, windows", "a wind"]
    explorer = Explorer(docsort.cluster(texts, 2), tmp_path / "edits")
    hits = explorer.search("window")
    assert (len(hits["rows"]), hits["rows"][0]) == (601, 600)
    assert sum(len(theme["rows"]) for theme in hits["themes"]) == 500


def test_a_document_comes_with_its_neighbours_and_citations(client, tickets):
    document = client.get("/api/documents/1").json()
    assert (document["text"], document["cites"], document["cited_by"]) == (tickets[1], [4], [0, 2])
    assert tickets.labels[document["similar"][0]] == tickets.labels[1]
    assert client.get("/api/corpus").json()["times_cited"][:5] == [0, 2, 0, 1, 1]


@pytest.mark.parametrize("row", [-1, 150, 10**30])
def test_rows_out_of_range_are_refused(client, row):
    assert client.get(f"/api/documents/{row}").status_code == 422
    assert client.post("/api/excerpts", json={"rows": [row]}).status_code == 422
    assert edit(client, "move", rows=[row], group=0).status_code == 422


def test_a_request_from_a_page_that_is_out_of_date_is_refused(client):
    stale = client.get("/api/corpus").json()["revision"]
    assert edit(client, "merge", group=0, into=1).status_code == 200
    for action in ["undo", "redo", "export/csv", "train", "model", "clustering", "report"]:
        assert client.post(f"/api/{action}", json={"revision": stale}).status_code == 409


def test_the_export_has_every_row_and_no_live_formula(client, tickets):
    edit(client, "move", rows=[0], name="=SUM(A1)")
    table = pl.read_csv(io.BytesIO(edit(client, "export/csv").content))
    assert table.columns[:5] == ["id", "text", "team", "cluster", "cluster_label"]
    assert table["text"].to_list() == tickets.texts
    assert table["cluster_label"][0] == "'=SUM(A1)"
    assert edit(client, "export/py").status_code == 422


def test_review_puts_the_least_certain_first_and_leaves_out_the_settled(client, tmp_path):
    doubts = edit(client, "train").json()["doubts"]
    confidences = [doubt["confidence"] for doubt in doubts]
    assert confidences == sorted(confidences)
    edit(client, "move", rows=[doubts[0]["row"]], group=0)
    edit(client, "rename", topic=0, name="007")
    remaining = {doubt["row"] for doubt in edit(client, "train").json()["doubts"]}
    assert remaining == set(range(150)) - {doubts[0]["row"]}
    (tmp_path / "model").write_bytes(edit(client, "model").content)
    assert "007" in docsort.load(tmp_path / "model").classes


def test_a_split_goes_by_the_encoder(tickets, tmp_path):
    halves = np.arange(len(tickets)) % 2  # Nothing in the words tells these apart.
    explorer = Explorer(docsort.cluster(tickets, 1, encoder=np.eye(2)[halves]), tmp_path / "edits")
    with closing(explorer.curation) as curation:
        curation.split(*curation.outline.groups)
        assert ami(halves, curation.outline.assignments()) > 0.9


def test_training_uses_a_named_encoder(tickets, tmp_path, monkeypatch):
    def encode(texts):
        return [[1, *map(text.count, "aeiou")] for text in texts]

    # A saved model finds its encoder again by the record, not by the name.
    vowels = Encoder("vowels", encode, record=EncoderRecord("vowels"))
    for loader in ("_named_encoder", "_recorded_encoder"):
        monkeypatch.setattr(f"docsort.representation.encoder.{loader}", lambda _: vowels)
    explorer = Explorer(docsort.cluster(tickets, 3, encoder="vowels"), tmp_path / "edits", "vowels")
    with closing(explorer.curation) as curation:
        explorer.classifier(curation.labelling()).save(tmp_path / "model")
        assert explorer.review(curation.labelling())["doubts"]
    model = docsort.load(tmp_path / "model")
    assert model.model.needs_encoder
    assert model.predict(tickets.texts[:1]) == explorer.found.labels[:1]


def test_a_pattern_does_not_read_the_edits_beside_its_files(tickets_file, tmp_path):
    (tmp_path / "june.csv").write_bytes(tickets_file.read_bytes())
    documents = docsort.read(tmp_path / "*")
    explorer = Explorer(docsort.cluster(documents, 2), tmp_path / "*.edits")
    with closing(explorer.curation) as curation:
        curation.rename(0, "Kept")
        assert docsort.read(tmp_path / "*").texts == documents.texts


def test_an_edits_file_that_the_pattern_would_read_is_refused(tmp_path):
    with pytest.raises(DocsortError, match=r"ends in \.edits"):
        explore(str(tmp_path / "*"), edits=tmp_path / "mine.db")


def test_the_corrected_groups_download_as_a_model_and_a_report(client, tickets, tmp_path):
    edit(client, "merge", group=0, into=1)
    edit(client, "move", rows=[0], name="Odd one out")
    table = pl.read_csv(io.BytesIO(edit(client, "export/csv").content))
    (tmp_path / "model").write_bytes(edit(client, "clustering").content)
    assigned = docsort.load(tmp_path / "model").assign(tickets)
    assert assigned.clusters.tolist() == table["cluster"].to_list()
    assert assigned.labels == table["cluster_label"].to_list()
    assert "Odd one out" in edit(client, "report").text
