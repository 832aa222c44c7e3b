"""`docsort.load`: open a saved classifier or clustering."""

from os import PathLike

from docsort.errors import DocsortError
from docsort.files.store import load_model
from docsort.tasks.classifier import Classifier
from docsort.themes.model import ClusterModel


def load(path: str | PathLike[str]) -> Classifier | ClusterModel:
    """Open a model file. It holds only arrays and JSON, so loading never runs code from it."""
    model = load_model(path)
    if not isinstance(model, Classifier | ClusterModel):
        raise DocsortError(f"{path} holds neither a classifier nor a clustering.")
    return model
