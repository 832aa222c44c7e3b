import numpy as np
import pytest

import docsort
from docsort import DocsortError
from docsort.metrics import ami
from docsort.representation.encoder import load_encoder

MINILM = "Xenova/all-MiniLM-L6-v2"


@pytest.fixture
def minilm():
    try:
        return load_encoder(MINILM)
    except DocsortError as error:
        pytest.skip(f"needs a model download: {error}")


def team_vectors(tickets):
    return np.eye(5)[np.unique(tickets.labels, return_inverse=True)[1]]


@pytest.mark.parametrize("method", ["auto", "kmeans", "agglomerative"])
def test_precomputed_vectors_and_objects(tickets, method, tmp_path):
    vectors = team_vectors(tickets)

    class Oracle:
        def encode(self, texts):
            rows = (next(r for r, t in enumerate(tickets) if text[:60] in t) for text in texts)
            return [vectors[row] for row in rows]

    np.save(tmp_path / "vectors.npy", vectors)
    for encoder in (vectors, Oracle(), tmp_path / "vectors.npy"):
        found = docsort.cluster(tickets, 5, method, encoder)
        assert ami(tickets.labels, found.assignments) == pytest.approx(1)
        assert (found.predict(tickets) == found.assignments).all()


@pytest.mark.parametrize(
    ("encoder", "message"),
    [
        (np.ones((3, 4)), "each of 150"),
        (np.full((150, 2), np.nan), "NaN"),
        ("no.npy", "Cannot read"),
    ],
)
def test_bad_vectors(tickets, encoder, message):
    with pytest.raises(DocsortError, match=message):
        docsort.cluster(tickets, 5, encoder=encoder)


def test_minilm_clusters_trains_and_saves(minilm, tickets, tmp_path):
    found = docsort.cluster(tickets, 5, encoder=MINILM)
    assert ami(tickets.labels, found.assignments) > 0.8
    found.save(tmp_path / "groups.model")
    model = docsort.load(tmp_path / "groups.model")
    assert (model.predict(tickets) == found.assignments).all()
    shipping = found.predict(["the courier lost my parcel"])[0]
    assert model.predict(["postman misplaced shipment"])[0] == shipping
    classifier = docsort.train(tickets, encoder=MINILM)
    assert np.mean(np.array(classifier.predict(tickets.texts)) == tickets.labels) > 0.95


def test_the_encoder_does_not_read_the_users_stop_words(tickets, default_model, tmp_path):
    plain = [" ".join(text.split()[:10]) for text in tickets.texts]
    brands = ["Volkswagen", "Starbucks"]
    branded = [text.replace(" ", f" {brands[row % 2]} ", 1) for row, text in enumerate(plain)]
    found = docsort.cluster(branded, 5, stop_words=brands)
    assert docsort.metrics.ami(tickets.labels, found.assignments) > 0.85
    found.save(tmp_path / "groups.model")
    swapped = [text.replace("Volkswagen", "Starbucks") for text in branded]
    assert (docsort.load(tmp_path / "groups.model").predict(swapped) == found.assignments).all()
