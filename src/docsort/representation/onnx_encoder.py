"""Encode texts with a sentence-transformers model: in chunks, in batches, and each chunk once."""

import hashlib
import json
import threading
from collections.abc import Sequence
from dataclasses import astuple
from functools import cached_property, lru_cache
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np

from docsort.errors import DocsortError
from docsort.progress import stage
from docsort.representation.cache_folder import prepared, stamp
from docsort.representation.encoder_config import EncoderConfig, loading
from docsort.representation.networks import BuiltNetwork, ExportedNetwork, arithmetic
from docsort.representation.pooling import normalize
from docsort.representation.subwords import Subwords
from docsort.representation.vector_cache import VectorCache
from docsort.threads import blocks, thread_count, thread_map

_TEXTS_A_BLOCK = 16_384  # Bounds the memory that chunks and their vectors take.
_TOKENS_A_BATCH = 256  # Enough to pay for reading the weights; more is no faster.
_TOKENS_A_SAVE = 16_384  # A thread's work between saves: what an interrupted run can lose.


def open_model(name: str, folder: Path, config: EncoderConfig) -> "OnnxEncoder":
    """The same object as last time, with its session, unless one of its files has changed."""
    return _open_model(name, folder, config, stamp(config.files(folder)))


class OnnxEncoder:
    """The tokenizer loads with the first text, and the session with the first one not cached."""

    def __init__(self, name: str, folder: Path, config: EncoderConfig, opened: str) -> None:
        self._name, self._folder, self._config, self._stamp = name, folder, config, opened
        self._files = config.files(folder)
        self.digest = self._digest(opened)
        network = BuiltNetwork if config.architecture else ExportedNetwork
        self._network: BuiltNetwork | ExportedNetwork = network(folder, config, self.digest)
        self._steps = [step.load(folder) for step in config.steps]
        self._starting = threading.Lock()

    @property
    def table(self) -> np.ndarray | None:
        """The input vector of each token."""
        with loading(self._name):
            self._check_unchanged()
            return self._network.table

    @cached_property
    def subwords(self) -> Subwords:
        with loading(self._name):
            self._check_unchanged()
            return Subwords(self._folder, self._config)

    def encode(self, texts: Sequence[str], max_tokens: int | None = None) -> np.ndarray:
        """For each text, the sum of its chunks' unit vectors, weighted by their lengths."""
        if not len(texts):
            return self.encode([""])[:0]
        cache, parts = VectorCache(), []
        for block in blocks(len(texts), _TEXTS_A_BLOCK):
            chunks, firsts = self._chunks(*self.subwords.ids(texts[block], max_tokens))
            progress = (block.start / len(texts), block.stop / len(texts))
            vectors = self._vectors(chunks, cache, progress)
            weights = np.array([len(chunk) + 1 for chunk in chunks], np.float32)
            parts.append(np.add.reduceat(vectors * weights[:, None], firsts))
        return np.concatenate(parts)

    def _digest(self, current: str) -> str:
        files = prepared(f"{current}.digest", lambda: b"".join(map(_file_digest, self._files)))
        return hashlib.sha256(files + _settings(self._config)).hexdigest()

    def _check_unchanged(self) -> None:
        """Files are read late, and must still be those that the digest describes."""
        # What is already open outlives its file, so a deleted model is not a changed one.
        if all(map(Path.exists, self._files)) and (current := stamp(self._files)) != self._stamp:
            if self._digest(current) != self.digest:
                raise DocsortError(f"The files of the encoder {self._name!r} changed while in use.")
            self._stamp = current

    def _chunks(self, ids: np.ndarray, offsets: np.ndarray) -> tuple[list[np.ndarray], list[int]]:
        """The chunks of all texts, and each text's first. An empty text has one empty chunk."""
        size = self._config.max_length - len(self.subwords.opening) - len(self.subwords.closing)
        if size < 1:
            raise DocsortError(f"The maximum length of {self._name!r} leaves no room for text.")
        chunks: list[np.ndarray] = []
        firsts = []
        for start, stop in pairwise(offsets.tolist()):
            firsts.append(len(chunks))
            starts = range(start, max(stop, start + 1), size)
            chunks += [ids[first : min(first + size, stop)] for first in starts]
        return chunks, firsts

    def _vectors(
        self, chunks: list[np.ndarray], cache: VectorCache, progress: tuple[float, float]
    ) -> np.ndarray:
        """Each chunk's vector. `progress` is the share of the job done before and after."""
        model = f"{self.digest} {arithmetic()}".encode()
        keys = [hashlib.sha256(model + chunk.tobytes()).digest()[:20] for chunk in chunks]
        distinct = dict(zip(keys, chunks, strict=True))
        known = cache.read(list(distinct))
        batches = self._batches({key: distinct[key] for key in distinct if key not in known})
        if batches:
            with self._starting, loading(self._name):
                self._check_unchanged()
                self._network.start()
        step = _TOKENS_A_SAVE * thread_count() // _TOKENS_A_BATCH
        for block in blocks(len(batches), step):
            share = np.interp(block.start / len(batches), (0, 1), progress)
            percent = int(share * 10) * 10
            stage(f"Encoding documents: {percent}%" if percent else "Encoding documents")
            new: dict[bytes, np.ndarray] = {}
            for encoded in thread_map(self._run, batches[block]):
                new |= encoded
            cache.write(new)
            known |= new
        return np.array([known[key] for key in keys])

    def _batches(self, chunks: dict[bytes, np.ndarray]) -> list[dict[bytes, np.ndarray]]:
        """Chunks of one length need no padding. The longest go first, so threads end together."""
        marks = len(self.subwords.opening) + len(self.subwords.closing)
        ordered = sorted(chunks.items(), key=lambda pair: -len(pair[1]))
        batches = []
        for length, group in groupby(ordered, key=lambda pair: len(pair[1])):
            pairs, size = list(group), max(_TOKENS_A_BATCH // max(length + marks, 1), 1)
            batches += [dict(pairs[block]) for block in blocks(len(pairs), size)]
        return batches

    def _run(self, batch: dict[bytes, np.ndarray]) -> dict[bytes, np.ndarray]:
        subwords = self.subwords
        rows = [subwords.opening + chunk.tolist() + subwords.closing for chunk in batch.values()]
        with loading(self._name):
            # A tokenizer with no marks gives nothing for an empty text, and a model needs a token.
            vectors = self._network.run(np.array([row or [0] for row in rows], np.int64))
            if vectors.ndim == 3:  # Otherwise the export has already pooled.
                vectors = self._config.pooling.pool(vectors, subwords.prompt_length)
                for step in self._steps:
                    vectors = step(vectors)
        vectors = normalize(vectors[:, : self._config.width]).astype(np.float32, copy=False)
        return dict(zip(batch, vectors, strict=True))


_open_model = lru_cache(maxsize=3)(OnnxEncoder)


def _file_digest(path: Path) -> bytes:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").digest()


def _settings(config: EncoderConfig) -> bytes:
    """The settings in the digest that model files record: changing this refuses all of those."""
    steps = [getattr(step, "activation", "Normalize") for step in config.steps]
    network = astuple(config.architecture) if config.architecture else ()
    text = (
        config.max_length,
        config.first_position,
        config.prompt,
        config.lower_case,
        config.strip,
    )
    return json.dumps([network, text, astuple(config.pooling), steps, config.width]).encode()
