"""Dense vectors from outside: a sentence encoder, any object with `encode`, or ready-made rows."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

import numpy as np

from docsort.errors import DocsortError, check_count
from docsort.files.store import stored
from docsort.progress import notice
from docsort.representation import hub
from docsort.representation.encoder_config import loading, read_config, read_version_1_config
from docsort.representation.hub import no_downloads
from docsort.representation.onnx_encoder import OnnxEncoder, open_model
from docsort.representation.tensor_file import as_float32
from docsort.similarity.rows import unit_rows

__all__ = [
    "ENGLISH_MODEL",
    "MULTILINGUAL_MODEL",
    "Encoder",
    "EncoderRecord",
    "default_encoder",
    "load_encoder",
    "no_downloads",
]

ENGLISH_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


@stored("encoder_record")
@dataclass(frozen=True)
class EncoderRecord:
    """Which encoder a saved model was made with. A folder has no revision.

    A name alone is what a version 1 model file holds, and runs the encoder as was done for those.
    """

    name: str
    revision: str | None = None
    digest: str | None = None

    def __post_init__(self) -> None:
        hashes = [part for part in (self.revision, self.digest) if part is not None]
        if not isinstance(self.name, str) or not all(re.fullmatch(r"\w+", part) for part in hashes):
            raise ValueError("its encoder is not properly recorded")


@dataclass(frozen=True)
class Encoder:
    """`name` finds the encoder again after a model is saved; objects and vectors have none.

    Precomputed vectors match the input row by row, so they need all of it, in order.
    """

    name: str | None
    _encode: Callable[[list[str]], Any]
    precomputed: bool = False
    record: EncoderRecord | None = None
    _model: OnnxEncoder | None = field(default=None, repr=False)

    def encode(self, texts: Sequence[str], max_tokens: int | None = None) -> np.ndarray:
        """One float32 row of length 1 for each text. Only a named model heeds `max_tokens`."""
        if self._model and max_tokens is not None:
            check_count("max_tokens", max_tokens)
            encoded = self._model.encode(list(texts), max_tokens)
        else:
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

    @property
    def has_token_vectors(self) -> bool:
        return self._model is not None and self._model.table is not None

    def token_ids(
        self, texts: Sequence[str], max_tokens: int | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """`ids` and `offsets`: text i's tokens, with no marks, are ids[offsets[i]:offsets[i+1]]."""
        if self._model is None:
            raise DocsortError("Only an encoder given by name or folder has tokens.")
        if max_tokens is not None:
            check_count("max_tokens", max_tokens)
        return self._model.subwords.ids(texts, max_tokens)

    def token_vectors(self, ids: np.ndarray) -> np.ndarray:
        """Rows of the model's input table, which need no pass through the transformer."""
        if self._model is None or (table := self._model.table) is None:
            raise DocsortError("This encoder has no token vectors.")
        return as_float32(table[ids])

    def __reduce__(self) -> tuple[Any, ...]:
        """A session cannot be copied, so a copy or another process opens the model again."""
        if self._model:
            return load_encoder, (self.record,)
        return Encoder, (self.name, self._encode, self.precomputed, self.record)


def load_encoder(source: Any) -> Encoder:
    """An encoder from a Hugging Face name, a folder, a record, a .npy, an array or an object."""
    if isinstance(source, Encoder):
        return source
    if isinstance(source, EncoderRecord):
        return _recorded_encoder(source)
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
    return _named_encoder(str(path.resolve() if source and path.is_dir() else source))


def default_encoder(english: bool, download: bool = True) -> Encoder | None:
    """The default model, downloaded on first use. None if it is not here and cannot be had."""
    name = ENGLISH_MODEL if english else MULTILINGUAL_MODEL
    try:
        with loading(name):
            folder = hub.cached_snapshot(name, None)
            if folder is None and not download:
                return None
            folder = folder or hub.download(name, None, wait=False)
    except hub.DownloadError as error:
        notice(
            f"Going by words only: the encoder {name} could not be downloaded, because "
            f"{error.cause}. Run `docsort fetch` when online to keep it for later, or give "
            "--encoder a folder that holds a model."
        )
        return None
    return _open(name, folder, folder.name)


def _named_encoder(name: str, revision: str | None = None, version_1: bool = False) -> Encoder:
    if Path(name).is_absolute() and Path(name).is_dir():
        return _open(name, Path(name), None, version_1)
    with loading(name):
        folder = hub.cached_snapshot(name, revision, version_1)
        folder = folder or hub.download(name, revision, version_1)
    return _open(name, folder, folder.name, version_1)


def _open(name: str, folder: Path, revision: str | None, version_1: bool = False) -> Encoder:
    with loading(name):
        try:
            config = (read_version_1_config if version_1 else read_config)(folder)
        except FileNotFoundError as error:
            raise DocsortError(f"Found no encoder at {name!r}: {error}") from error
        model = open_model(name, folder, config)
    record = EncoderRecord(name) if version_1 else EncoderRecord(name, revision, model.digest)
    return Encoder(name, model.encode, record=record, _model=model)


def _recorded_encoder(record: EncoderRecord) -> Encoder:
    is_folder = any(kind(record.name).is_absolute() for kind in (PurePosixPath, PureWindowsPath))
    if is_folder and not Path(record.name).is_dir():
        raise DocsortError(
            f"This model needs the encoder in the folder {record.name}, which is not on this "
            "machine. Copy the folder to that path, or make the model again here."
        )
    try:
        encoder = _named_encoder(record.name, record.revision, version_1=record.digest is None)
    except hub.DownloadError as error:
        raise DocsortError(
            f"This model needs the encoder {record.name}, which is not on this machine and could "
            f"not be downloaded, because {error.cause}. When online, run `docsort fetch` with the "
            "model file's name. If this machine is never online, run that on another, and copy "
            f"the folder {hub.repository(record.name).name} from its Hugging Face cache into "
            f"{hub.hub_cache()}. A model made with --encoder none needs no download."
        ) from error
    if record.revision and _differs(encoder, record):
        # Another program may have cached only another form of the weights, such as the ONNX one.
        with suppress(hub.DownloadError), loading(record.name):
            folder = hub.download(record.name, record.revision)
            encoder = _open(record.name, folder, record.revision)
    if _differs(encoder, record):
        raise DocsortError(
            f"The encoder {record.name!r} has changed since this model was made: its weights, "
            "tokenizer or settings differ, so the answers would be wrong. Put the original files "
            "back, or make the model again."
        )
    return encoder


def _differs(encoder: Encoder, record: EncoderRecord) -> bool:
    return encoder.record is not None and encoder.record.digest != record.digest
