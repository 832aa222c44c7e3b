"""`docsort.load`: open a saved classifier or clustering."""

from os import PathLike

from docsort.classification.text_linear import TextLinear
from docsort.errors import DocsortError
from docsort.files.store import load_model
from docsort.representation.encoder import EncoderRecord
from docsort.tasks.classifier import Classifier
from docsort.themes.model import ClusterModel


def load(path: str | PathLike[str]) -> Classifier | ClusterModel:
    """Open a model file. It holds only arrays and JSON, so loading never runs code from it."""
    model = load_model(path)
    if not isinstance(model, Classifier | ClusterModel):
        raise DocsortError(f"{path} holds neither a classifier nor a clustering.")
    return model


def encoder_needed(model: Classifier | ClusterModel) -> EncoderRecord | None:
    """The encoder that the model reads new documents with, if it goes by more than words."""
    if isinstance(model, ClusterModel):
        source = model.representation.text_vectors
        return None if source is None else source.record
    if not isinstance(model.model, TextLinear) or not model.needs_encoder:
        return None
    if model.model.encoder_record is None:
        raise DocsortError(
            "This model was trained with an encoder object or with ready-made vectors, "
            "which cannot be downloaded. Supply them in Python with model.with_encoder()."
        )
    return model.model.encoder_record
