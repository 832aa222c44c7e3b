"""Load encoders and kernels before the first request, so that no client pays for them."""

import random
import secrets

from docsort.errors import DocsortError
from docsort.representation.encoder import Encoder, default_encoder, load_encoder
from docsort.representation.meaning import AUTO, NO_ENCODER
from docsort.tasks.classifier import Classifier
from docsort.tasks.cluster import cluster
from docsort.tasks.cluster_results import cluster_results
from docsort.tasks.methods import METHODS
from docsort.themes.model import ClusterModel

ClusteringEncoder = Encoder | str | None  # The only string is "auto".


def warm_model(model: Classifier | ClusterModel) -> None:
    names = model.classes if isinstance(model, Classifier) else model.names
    text = " ".join([_new_text(), *map(str, names[:50])])
    model.predict([text])
    model.predict(_practice_texts()[:40])
    if isinstance(model, Classifier):
        model.explain(text)


def warm_encoder(name: str | None) -> ClusteringEncoder:
    """What /cluster passes as `encoder`. "auto" loads the default models for every language."""
    if name is None or name == NO_ENCODER:
        return None
    if name == AUTO:
        defaults = [found for english in (True, False) if (found := default_encoder(english))]
        for encoder in defaults:
            encoder.encode([_new_text()])
        return name if defaults else None
    encoder = load_encoder(name)
    if encoder.precomputed:
        raise DocsortError("Ready-made vectors cannot encode new texts. Name a model or a folder.")
    encoder.encode([_new_text()])
    return encoder


def warm_clustering(encoder: ClusteringEncoder) -> None:
    texts = _practice_texts()
    cluster_results(texts[:50])
    for method in METHODS:
        cluster(texts, method=method, encoder=None)
    if encoder is not None:
        cluster(texts[:60], encoder=encoder)


def _new_text() -> str:
    """An encoder loads its weights only for a text whose vector is not in its cache."""
    return f"The first of {secrets.randbits(64)} texts."


def _practice_texts() -> list[str]:
    """Texts on three themes, enough of them to take the paths that real input takes."""
    themes = [[f"{stem}{number}" for number in range(60)] for stem in ("red", "green", "blue")]
    return [" ".join(random.Random(row).choices(themes[row % 3], k=12)) for row in range(300)]
