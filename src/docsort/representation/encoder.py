"""Dense vectors from outside: a sentence encoder, any object with `encode`, or ready-made rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from docsort.errors import DocsortError
from docsort.similarity.rows import unit_rows


@dataclass(frozen=True)
class Encoder:
    """`name` finds the encoder again after a model is saved; objects and vectors have none.

    Precomputed vectors match the input row by row, so they need all of it, in order.
    """

    name: str | None
    _encode: Callable[[list[str]], Any]
    precomputed: bool = False

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """One float32 row of length 1 for each text."""
        encoded = self._encode(list(texts))
        try:
            vectors = np.asarray(encoded, dtype=np.float32)
        except (TypeError, ValueError) as error:
            raise DocsortError(f"The encoder did not give a table of numbers: {error}") from error
        if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.shape[1]:
            raise DocsortError(
                f"Expected one vector for each of {len(texts):,} documents, "
                f"but the encoder gave an array of shape {vectors.shape}."
            )
        if not np.isfinite(vectors).all():
            raise DocsortError("The encoder's vectors hold NaN or infinite values.")
        return unit_rows(vectors)


def load_encoder(source: Any) -> Encoder:
    """An encoder from a Hugging Face name, a folder, a .npy file, an array or an object."""
    if isinstance(source, Encoder):
        return source
    if not isinstance(source, str | PathLike):
        if hasattr(source, "encode"):
            return Encoder(None, source.encode)
        return Encoder(None, lambda _: source, precomputed=True)
    path = Path(source)
    if path.suffix.lower() == ".npy":
        try:
            return load_encoder(np.load(path, allow_pickle=False))
        except (OSError, ValueError, EOFError) as error:
            raise DocsortError(f"Cannot read vectors from {path}: {error}") from error
    return _named_encoder(str(path.resolve() if path.is_dir() else source))


@lru_cache(maxsize=2)
def _named_encoder(name: str) -> Encoder:
    from docsort.representation.onnx_encoder import OnnxEncoder
    from docsort.representation.vector_cache import cached_vectors

    model = OnnxEncoder(name)
    return Encoder(name, lambda texts: cached_vectors(model.digest, texts, model.encode))
