import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import numpy as np
import pytest
from fastapi.testclient import TestClient

import docsort
from docsort.representation import hub
from docsort.representation.encoder import ENGLISH_MODEL, default_encoder
from docsort.server import bodies, service, warm_up
from docsort.server.access import Access
from docsort.server.limits import Limits
from docsort.server.service import service_app

TEXTS = ["Please refund the second charge", "My parcel is late", "", None, "zzzqqq", "<b>\ud7ff"]


def client_for(model, **limits):
    return TestClient(service_app(model, Access(), Limits(**limits)), base_url="http://localhost")


def answer(response, shape):
    """The JSON of a success, which must have the shape that the docs give."""
    assert response.status_code == 200, response.text
    shape.model_validate(response.json())
    return response.json()


def test_classifies_and_explains_as_the_library_does(classifier):
    client = client_for(classifier)
    sorted_ = client.post("/classify", json={"texts": TEXTS, "min_confidence": 0.3})
    assert answer(sorted_, bodies.Classified) == classifier.sort(TEXTS, 0.3).to_dict()
    assert sorted_.json()["predicted"][:4] == ["billing", "shipping", None, None]
    explained = client.post("/explain", json={"text": TEXTS[0], "label": "shipping"})
    assert answer(explained, bodies.Explained) == classifier.explain(TEXTS[0], "shipping").to_dict()
    assert client.get("/info").json()["classes"] == classifier.classes


def test_assigns_to_saved_clusters(found, tickets):
    response = client_for(found.model).post("/assign", json={"texts": [*tickets, None]})
    assigned = answer(response, bodies.Assigned)
    assert assigned["clusters"] == [*found.assignments, -1]
    assert assigned["labels"] == [*found.labels, ""]


def test_clusters_texts_and_search_results_as_the_library_does(tickets):
    client, texts = client_for(None), tickets.texts
    grouped = client.post("/cluster", json={"texts": texts, "n_clusters": 3, "method": "kmeans"})
    assert answer(grouped, bodies.Grouped) == docsort.cluster(texts, 3, "kmeans", None).to_dict()
    grouped = client.post("/cluster-results", json={"texts": texts, "query": "refund"})
    assert answer(grouped, bodies.Grouped) == docsort.cluster_results(texts, "refund").to_dict()


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"texts": "tickets.csv"}, "texts"),
        ({"texts": [{"text": "a"}]}, "texts"),
        ({"texts": ["a"], "encoder": "folder"}, "encoder"),
        ({"texts": ["a"], "links": "links.csv"}, "links"),
        ({"texts": ["a"], "scheduler": "name"}, "scheduler"),
        ({"texts": ["a"], "stop_words": "words.txt"}, "stop_words"),
        ({"texts": ["a"], "n_clusters": 0}, "n_clusters"),
        ({"texts": ["a"], "method": "magic"}, "Unknown method"),
        ({"texts": ["a"], "language": "martian"}, "martian"),
        ({"texts": []}, "no documents"),
        ({"texts": ["the", "and of"], "language": "en"}, "stop word"),
    ],
)
def test_bad_input_and_names_of_files_get_422_with_the_cause(body, cause):
    response = client_for(None).post("/cluster", json=body)
    assert response.status_code == 422
    assert cause in response.json()["detail"]


@pytest.mark.parametrize(
    "content",
    [b"", b"{", b"\xff", b"[" * 9999, b'{"texts": [], "min_confidence": NaN}', b'{"\\ud800": 1}'],
    ids=["empty", "cut", "not-utf8", "deep", "nan", "surrogate"],
)
def test_broken_json_is_refused(classifier, content):
    headers = {"content-type": "application/json"}
    response = client_for(classifier).post("/classify", content=content, headers=headers)
    assert response.status_code in (400, 422)


def test_half_an_emoji_is_just_text(classifier):
    content = b'{"texts": ["refund my charge \\ud83d", "late parcel \\ud83d"]}'
    client, headers = client_for(classifier), {"content-type": "application/json"}
    for path in ["/classify", "/cluster", "/cluster-results"]:
        assert client.post(path, content=content, headers=headers).status_code == 200


def test_a_large_body_is_read_like_a_small_one(classifier):
    client, headers = client_for(classifier), {"content-type": "application/json"}
    for content in [b'{"texts": ["refund \\ud83d \\"", null]}', b'{"texts": ["cut', b"\xff"]:
        small, large = (
            client.post("/classify", content=b" " * padding + content, headers=headers)
            for padding in (0, 2_000_000)
        )
        assert large.status_code == small.status_code
        assert large.is_error or large.json() == small.json()


def test_too_many_documents_get_413(classifier):
    client = client_for(classifier, max_documents=3)
    assert client.post("/classify", json={"texts": ["a"] * 3}).status_code == 200
    for path in ["/classify", "/cluster", "/cluster-results"]:
        assert client.post(path, json={"texts": ["a"] * 4}).status_code == 413
    assert client_for(None).post("/cluster-results", json={"texts": [""] * 1001}).status_code == 413


def test_a_body_of_the_wrong_shape_is_refused_but_the_same_marks_in_a_text_are_not(classifier):
    client = client_for(classifier)
    refused = client.post("/classify", json={"texts": [[]] * 100_000})
    assert (refused.status_code, "flat list" in refused.json()["detail"]) == (422, True)
    assert client.post("/classify", json={"texts": ['[],"' * 50_000]}).status_code == 200


@pytest.fixture
def english_encoder():
    if default_encoder(english=True) is None:
        pytest.skip("needs the default English encoder")
    return ENGLISH_MODEL


def test_serves_models_that_have_an_encoder(tickets, english_encoder):
    texts = ["The courier never turned up", "You billed me two times"]
    model = docsort.train(tickets, encoder=english_encoder)
    sorted_ = client_for(model).post("/classify", json={"texts": texts})
    assert answer(sorted_, bodies.Classified)["predicted"] == ["shipping", "billing"]
    groups = docsort.cluster(tickets, 5, encoder=english_encoder).model
    assigned = client_for(groups).post("/assign", json={"texts": texts})
    assert answer(assigned, bodies.Assigned)["clusters"] == groups.predict(texts).tolist()


def test_clusters_with_the_operators_encoder(tickets, english_encoder):
    app = service_app(None, Access(), Limits(), encoder=english_encoder)
    client, texts = TestClient(app, base_url="http://localhost"), tickets.texts
    grouped = client.post("/cluster", json={"texts": texts, "n_clusters": 5})
    assert grouped.json() == docsort.cluster(texts, 5, encoder=english_encoder).to_dict()
    assert client.post("/cluster", json={"texts": texts, "method": "c3m"}).status_code == 200


@pytest.mark.parametrize("encoder", [None, "auto"])
@pytest.mark.parametrize("n_texts", [2, 5000])
def test_no_request_may_download(monkeypatch, encoder, n_texts):
    def report(texts, encoder, **options):
        raise docsort.DocsortError(f"{encoder} {hub._downloads_allowed.get()}")

    monkeypatch.setattr(service, "cluster", report)
    monkeypatch.setattr(service, "warm_encoder", lambda name: name)
    app = service_app(None, Access(), Limits(), encoder=encoder)
    client = TestClient(app, base_url="http://localhost")
    refusal = client.post("/cluster", json={"texts": ["a"] * n_texts})
    assert refusal.json()["detail"] == f"{encoder} False"


def test_ready_made_vectors_cannot_be_the_encoder(tmp_path):
    np.save(tmp_path / "vectors.npy", np.eye(3))
    with pytest.raises(docsort.DocsortError, match="new texts"):
        warm_up.warm_encoder(str(tmp_path / "vectors.npy"))


def test_the_docs_list_what_the_model_can_do_and_need_no_network(classifier):
    client = client_for(classifier)
    paths = set(client.get("/openapi.json").json()["paths"])
    assert paths == {"/classify", "/explain", "/cluster", "/cluster-results", "/health", "/info"}
    assets = re.findall(r'(?:src|href)="([^"]+)"', client.get("/").text)
    assert assets
    assert all(asset.startswith("/") and client.get(asset).is_success for asset in assets)


def test_health_passes_once_warm():
    client = client_for(None)
    assert client.get("/health").status_code == 503
    with client:
        for _ in range(3000):
            if client.get("/health").is_success:
                break
            time.sleep(0.05)
        assert client.get("/health").json() == {"status": "ok"}


def test_heavy_work_fills_its_own_queue_and_blocks_nothing_else(classifier, serving, monkeypatch):
    started, release = threading.Event(), threading.Event()

    def held_up(texts, **options):
        started.set()
        release.wait()
        return docsort.cluster(texts[:2], encoder=None)

    monkeypatch.setattr(service, "warm_clustering", lambda encoder: None)
    monkeypatch.setattr(service, "cluster", held_up)
    address = serving(service_app(classifier, Access(), Limits(max_queue=1)))
    heavy = {"texts": ["late parcel"] * 5000}
    with (
        httpx.Client(base_url=address, trust_env=False, timeout=60) as client,
        ThreadPoolExecutor() as pool,
    ):
        first = pool.submit(client.post, "/cluster", json=heavy)
        try:
            assert started.wait(60)
            refused = client.post("/cluster", json=heavy)
            assert (refused.status_code, refused.headers["retry-after"]) == (429, "1")
            assert client.post("/cluster-results", json={"texts": TEXTS}).status_code == 200

            def classify(text):
                return client.post("/classify", json={"texts": [text]}).json()

            expected = [classifier.sort([text]).to_dict() for text in TEXTS]
            assert list(pool.map(classify, TEXTS * 5)) == expected * 5
        finally:
            release.set()
        assert first.result().status_code == 200
        assert client.post("/cluster", json=heavy).status_code == 200


@pytest.mark.parametrize(
    ("content", "kind", "advice"),
    [
        ('{"texts": ["a"]}', "application/x-www-form-urlencoded", "Content-Type: application/json"),
        ('["a"]', "application/json", "must be a JSON object"),
        ("{'texts': ['a']}", "application/json", "at character 1: Expecting property name"),
    ],
)
def test_the_usual_first_mistakes_get_advice(classifier, content, kind, advice):
    client = client_for(classifier)
    response = client.post("/classify", content=content, headers={"content-type": kind})
    assert (response.status_code, advice in response.json()["detail"]) == (422, True)
