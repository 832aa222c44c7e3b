"""Turn a pile of documents into named groups, and learn to sort new ones.

Public names load on first use, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "Agglomerative": "estimators.agglomerative",
    "C3M": "estimators.c3m",
    "ChatNamer": "labelling.chat",
    "Clustering": "themes.clustering",
    "DocsortError": "errors",
    "Documents": "files.documents",
    "KMeans": "estimators.kmeans",
    "KMedoids": "estimators.kmedoids",
    "KNN": "estimators.knn",
    "LinearClassifier": "estimators.linear",
    "NaiveBayes": "estimators.naive_bayes",
    "RuleClassifier": "estimators.rules",
    "TextClassifier": "estimators.text_classifier",
    "TopDown": "estimators.top_down",
    "Vectorizer": "estimators.vectorizer",
    "cluster": "tasks.cluster",
    "cluster_results": "tasks.cluster_results",
    "evaluate": "tasks.evaluate",
    "load": "tasks.load",
    "predict": "tasks.predict",
    "read": "files.read",
    "read_shards": "files.shards",
    "search": "tasks.search",
    "train": "tasks.train",
    "validate": "tasks.validate",
}

__all__ = sorted([*_HOMES, "metrics"])


def __getattr__(name: str) -> Any:
    if name == "metrics":
        return import_module(f"{__name__}.metrics")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
