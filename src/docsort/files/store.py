"""Model files: one zip of JSON and NumPy arrays. Loading builds known dataclasses and nothing else.

A stored class's kind and field names are the file format: see docs/model-format.md.
"""

import dataclasses
import json
import math
import zipfile
import zlib
from collections.abc import Callable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from scipy import sparse

from docsort.errors import DocsortError
from docsort.files.atomic import atomic_path

FORMAT_VERSION = 2
_MANIFEST = "model.json"
_ARRAY_TYPES = "biufS"
_SMALL_SIDE = 2**20  # a matrix with no longer side is harmless, whatever the file's size

Class = TypeVar("Class", bound=type)
Migration = TypeVar("Migration", bound=Callable[..., Any])
_classes: dict[str, type] = {}
_migrations: dict[str, Callable[..., Any]] = {}
_kinds: dict[type, str] = {}


def stored(kind: str) -> Callable[[Class], Class]:
    """Let a dataclass be saved under the name `kind`. Its `__post_init__` checks what is loaded."""

    def register(cls: Class) -> Class:
        _classes[kind], _kinds[cls] = cls, kind
        return cls

    return register


def from_version_1(kind: str) -> Callable[[Migration], Migration]:
    """Build today's object from the fields, given by name, that `kind` had in format version 1."""

    def register(migration: Migration) -> Migration:
        _migrations[kind] = migration
        return migration

    return register


def check_type(value: object, *types: type | None) -> None:
    """For a stored class's `__post_init__`: refuse a field that is of none of these types."""
    if not isinstance(value, tuple(kind or type(None) for kind in types)):
        raise ValueError(f"it holds a {type(value).__name__} where none belongs")


def check_array(array: np.ndarray | None, kinds: str, ndim: int = 1) -> None:
    """Likewise for an optional array, whose dtype must be of one of NumPy's `kinds`."""
    check_type(array, np.ndarray, None)
    if array is not None and (array.dtype.kind not in kinds or array.ndim != ndim):
        raise ValueError(f"it holds an array of {array.dtype}, {array.shape}, where none belongs")


def save_model(model: object, path: str | PathLike[str]) -> None:
    arrays: list[np.ndarray] = []
    manifest = {"format": "docsort", "version": FORMAT_VERSION, "model": _encode(model, arrays)}
    with atomic_path(Path(path)) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        # ZipInfo's fixed date makes equal models equal files.
        archive.writestr(zipfile.ZipInfo(_MANIFEST), json.dumps(manifest))
        for number, array in enumerate(arrays):
            with archive.open(zipfile.ZipInfo(f"{number}.npy"), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, (1, 0), allow_pickle=False)


def load_model(path: str | PathLike[str]) -> Any:
    try:
        stream = Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise DocsortError(f"Cannot read the model {path}: {error.strerror}.") from error
    if stream.peek(2)[:2] != b"PK":
        stream.close()
        raise DocsortError(
            f"{path} is damaged or is not a docsort model. A model is the file that `docsort "
            "train -o` or `docsort cluster --save` wrote, and it is named before the documents."
        )
    try:
        with stream, zipfile.ZipFile(stream) as archive:
            if sum(member.file_size for member in archive.infolist()) > Path(path).stat().st_size:
                raise ValueError("its parts are larger than the file")
            manifest = json.loads(archive.read(_MANIFEST))
            if manifest["format"] != "docsort":
                raise ValueError("another program wrote it")
            version = manifest["version"]
            if version in (1, FORMAT_VERSION):
                builders = _classes | _migrations if version == 1 else _classes
                return _decode(manifest["model"], archive, builders, set())
            if version < FORMAT_VERSION:
                raise ValueError(f"there is no format version {version}")
    except (
        ArithmeticError,
        AttributeError,
        EOFError,
        LookupError,
        OSError,
        RuntimeError,
        TypeError,
        ValueError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise DocsortError(f"{path} is damaged or is not a docsort model ({error}).") from error
    raise DocsortError(
        f"{path} has model format {version}, from a newer docsort. This one reads format "
        f"{FORMAT_VERSION}: upgrade docsort to open it."
    )


def _encode(value: Any, arrays: list[np.ndarray]) -> Any:
    """JSON for `value`. Every JSON object is a one-key tag, so users' keys cannot be mistaken."""
    if type(value) in _kinds:
        names = [field.name for field in dataclasses.fields(value) if field.init]
        fields = {name: _encode(getattr(value, name), arrays) for name in names}
        return {"object": [_kinds[type(value)], fields]}
    if isinstance(value, np.ndarray) and value.dtype.kind in _ARRAY_TYPES:
        arrays.append(np.asarray(value, order="C"))
        return {"array": len(arrays) - 1}
    if sparse.issparse(value):
        csr = value.tocsr()
        return {"csr": _encode([csr.data, csr.indices, csr.indptr, csr.shape], arrays)}
    if isinstance(value, dict):
        return {"dict": [[_encode(part, arrays) for part in pair] for pair in value.items()]}
    if isinstance(value, tuple):
        return {"tuple": _encode(list(value), arrays)}
    if isinstance(value, list):
        return [item if type(item) is str else _encode(item, arrays) for item in value]
    if isinstance(value, np.generic):
        return _encode(value.item(), arrays)
    if value is None or isinstance(value, bool | int | float | str):
        return value
    raise DocsortError(f"A model file cannot hold a value of type {type(value).__name__}.")


def _decode(
    value: Any, archive: zipfile.ZipFile, builders: Mapping[str, Any], arrays_read: set[int]
) -> Any:
    def decode(inner: Any) -> Any:
        return _decode(inner, archive, builders, arrays_read)

    match value:
        case list():
            return [item if type(item) is str else decode(item) for item in value]
        case {"object": [kind, fields]} if kind in builders:
            return builders[kind](**{name: decode(field) for name, field in fields.items()})
        case {"array": int(number)} if number not in arrays_read:
            arrays_read.add(number)
            return _read_array(archive, f"{number}.npy")
        case {"csr": parts}:
            data, indices, indptr, shape = decode(parts)
            _check_shape(shape, archive)
            matrix = sparse.csr_matrix((data, indices, indptr), shape=shape)
            matrix.check_format()
            return matrix
        case {"dict": pairs}:
            return dict(decode(pairs))
        case {"tuple": items}:
            return tuple(decode(items))
        case dict():
            raise ValueError("it holds an unknown part")
    return value


def _check_shape(shape: tuple[int, ...], archive: zipfile.ZipFile) -> None:
    """Empty rows and columns take no room, but a model stores something about each somewhere."""
    if max(shape, default=0) > max(archive.start_dir, _SMALL_SIDE):
        raise ValueError(f"a matrix of shape {tuple(shape)} cannot belong to a file this small")


def _read_array(archive: zipfile.ZipFile, name: str) -> np.ndarray:
    with archive.open(name) as member:
        np.lib.format.read_magic(member)
        shape, _, dtype = np.lib.format.read_array_header_1_0(member)
        _check_shape(shape, archive)
        size = archive.getinfo(name).file_size - member.tell()
        if dtype.kind not in _ARRAY_TYPES or math.prod(shape) * dtype.itemsize != size:
            raise ValueError(f"{name} is not what its header says")
        member.seek(0)
        return np.lib.format.read_array(member, allow_pickle=False)
