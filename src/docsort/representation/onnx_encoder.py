"""Run a Hugging Face sentence encoder through ONNX Runtime."""

import hashlib
import json
from pathlib import Path

import numpy as np

from docsort.errors import DocsortError, import_extra
from docsort.text.tokenizer import utf8
from docsort.threads import blocks, thread_map

_MODEL_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_CHUNK_TOKENS = 256


def _find(name: str, *candidates: str) -> Path | None:
    """The first of `candidates` in a folder or a Hub repository. Downloaded files come first."""
    if Path(name).is_dir():
        return next(filter(Path.is_file, (Path(name, file) for file in candidates)), None)
    hub = import_extra("huggingface_hub", "encoder")
    for offline in (True, False):
        for file in candidates:
            try:
                return Path(hub.hf_hub_download(name, file, local_files_only=offline))
            except (OSError, ValueError, hub.errors.EntryNotFoundError):
                continue
    return None


class OnnxEncoder:
    def __init__(self, name: str) -> None:
        runtime = import_extra("onnxruntime", "encoder")
        tokenizers = import_extra("tokenizers", "encoder")
        model = _find(name, *_MODEL_FILES)
        vocabulary = model and _find(name, "tokenizer.json")
        if not model or not vocabulary:
            raise DocsortError(
                f"Found no encoder at {name!r}. Give a folder, or a Hugging Face model that this "
                f"machine can reach, holding tokenizer.json and one of: {', '.join(_MODEL_FILES)}."
            )
        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1  # Documents run side by side instead.
        try:
            self._session = runtime.InferenceSession(model, options, ["CPUExecutionProvider"])
            tokenizer = tokenizers.Tokenizer.from_file(str(vocabulary))
            tokenizer.padding = tokenizer.truncation = None
            self._tokenizer = tokenizer.compile()
        except Exception as error:  # Both libraries raise plain exceptions.
            raise DocsortError(f"Cannot load the encoder {name!r}: {error}") from error
        # Every chunk goes between the marks that the tokenizer puts around a text.
        marked, (word, *_) = list(self._tokenizer.encode("a").ids), self._bare_ids("a")
        self._opening = marked[: marked.index(word)]
        self._closing = list(self._tokenizer.encode("").ids)[len(self._opening) :]
        self._inputs = {entry.name for entry in self._session.get_inputs()}
        pooling = _find(name, "1_Pooling/config.json")
        self._first_token = bool(
            pooling and json.loads(pooling.read_bytes()).get("pooling_mode_cls_token")
        )
        digest = hashlib.sha256(f"{_CHUNK_TOKENS} {self._first_token}".encode())
        for file in (model, vocabulary):
            with file.open("rb") as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
        self.digest = digest.digest()

    def encode(self, texts: list[str]) -> list[np.ndarray]:
        return thread_map(self._encode_document, texts)

    def _bare_ids(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def _encode_document(self, text: str) -> np.ndarray:
        """The sum over the document's chunks, weighted by their length."""
        ids = self._bare_ids(utf8(text).decode(errors="replace"))
        size = _CHUNK_TOKENS - len(self._opening) - len(self._closing)
        chunks = [ids[block] for block in blocks(len(ids), size)] or [[]]
        return np.sum([(len(chunk) + 1) * self._encode_chunk(chunk) for chunk in chunks], axis=0)

    def _encode_chunk(self, chunk: list[int]) -> np.ndarray:
        # One chunk a call: an int8 model scales by the batch, so neighbours would change a vector.
        ids = np.array([self._opening + chunk + self._closing], np.int64)
        fields = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        states = self._session.run(None, {name: fields[name] for name in self._inputs})[0][0]
        if states.ndim == 2:
            states = states[0] if self._first_token else states.mean(axis=0)
        return (states / np.linalg.norm(states)).astype(np.float32)
