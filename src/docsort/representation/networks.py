"""The two ways to run a transformer in ONNX Runtime: a graph built here, or the model's own."""

import os
import platform
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from docsort.representation.cache_folder import prepared
from docsort.representation.encoder_config import EncoderConfig
from docsort.representation.onnx_file import INPUT_TABLE, input_table
from docsort.representation.tensor_file import as_float32, map_tensors

# Raise this with any change to the numbers that a model gives: it is in every cache key.
_GRAPH_VERSION = 1
_INPUTS = ("input_ids", "attention_mask", "token_type_ids", "position_ids")
_INPUT_TYPES = {"tensor(int32)": np.int32, "tensor(float)": np.float32, "tensor(bool)": np.bool_}
_TOKEN_OUTPUTS = ("last_hidden_state", "token_embeddings")


def _runtime() -> Any:
    # ONNX Runtime reports its use to its maker unless this is set before it starts.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    return onnxruntime


def arithmetic() -> str:
    """What a vector's last digits depend on, so that a cached one is equal to a fresh one."""
    return f"{_GRAPH_VERSION} {platform.machine()} {_runtime().__version__}"


def _session(model: bytes | Path, optimize: bool) -> Any:
    onnxruntime = _runtime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Batches run side by side instead.
    options.log_severity_level = 4  # Errors are raised; printing them too would say them twice.
    if not optimize:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


class BuiltNetwork:
    """A BERT-family model from safetensors. The input table stays in its file."""

    def __init__(self, folder: Path, config: EncoderConfig, digest: str) -> None:
        self._config, self._digest = config, digest
        self._tensors = map_tensors(folder / config.weights)
        tables = [rows for name, rows in self._tensors.items() if name.endswith(INPUT_TABLE)]
        if not tables:
            raise KeyError(INPUT_TABLE)
        self.table = tables[0]
        self._session: Any = None

    def start(self) -> None:
        if self._session is None:
            graph = prepared(f"{self._digest}-{_GRAPH_VERSION}.graph", self._build)
            self._session = _session(graph, optimize=False)

    def run(self, ids: np.ndarray) -> np.ndarray:
        return self._session.run(None, {"words": as_float32(self.table[ids])})[0]

    def _build(self) -> bytes:
        from docsort.representation.bert_graph import build_graph

        config = self._config
        assert config.architecture
        return build_graph(
            self._tensors, config.architecture, config.first_position, config.max_length
        )


class ExportedNetwork:
    """A model's own ONNX file, of any architecture."""

    def __init__(self, folder: Path, config: EncoderConfig, digest: str) -> None:
        self._path, self._config, self._digest = folder / config.weights, config, digest
        self._session: Any = None

    def start(self) -> None:
        if self._session is not None:
            return
        session = _session(self._path, optimize=True)
        self._inputs = {entry.name: entry.type for entry in session.get_inputs()}
        if unknown := sorted(set(self._inputs).difference(_INPUTS)):
            raise ValueError(f"its input {unknown[0]} is not supported.")
        outputs = [entry.name for entry in session.get_outputs()]
        self._output = next((name for name in outputs if name in _TOKEN_OUTPUTS), outputs[0])
        self._session = session

    def run(self, ids: np.ndarray) -> np.ndarray:
        # One row a call: an int8 export scales by the batch, so neighbours would change a vector.
        return np.concatenate([self._run_row(row[None]) for row in ids])

    def _run_row(self, ids: np.ndarray) -> np.ndarray:
        places = self._config.first_position + np.indices(ids.shape)[1]
        given = dict(
            zip(_INPUTS, (ids, np.ones_like(ids), np.zeros_like(ids), places), strict=True)
        )
        feed: dict[str, np.ndarray] = {
            name: given[name].astype(_INPUT_TYPES.get(kind, np.int64))
            for name, kind in self._inputs.items()
        }
        return self._session.run([self._output], feed)[0].astype(np.float32, copy=False)

    @cached_property
    def table(self) -> np.ndarray | None:
        return input_table(self._path, self._digest)
