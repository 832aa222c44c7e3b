"""From a transformer's output for each token to one vector a text.

Nothing here multiplies matrices through BLAS, whose rounding depends on the number of rows.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import scipy

from docsort.representation.tensor_file import as_float32, map_tensors

Step = Callable[[np.ndarray], np.ndarray]


def _weighted_mean(states: np.ndarray, start: int) -> np.ndarray:
    places = np.arange(start + 1, states.shape[1] + 1, dtype=np.float32)
    return (states[:, start:] * places[:, None]).sum(axis=1) / places.sum()


POOLINGS: dict[str, Callable[[np.ndarray, int], np.ndarray]] = {
    "cls": lambda states, start: states[:, 0],
    "max": lambda states, start: states[:, start:].max(axis=1),
    "mean": lambda states, start: states[:, start:].mean(axis=1),
    "mean_sqrt_len_tokens": lambda states, start: (
        states[:, start:].sum(axis=1) / (states.shape[1] - start) ** 0.5
    ),
    "weightedmean": _weighted_mean,
    "lasttoken": lambda states, start: states[:, -1],
}

ACTIVATIONS: dict[str, Step] = {
    "Identity": lambda rows: rows,
    "Tanh": np.tanh,
    "ReLU": lambda rows: np.maximum(rows, 0),
    "GELU": lambda rows: rows * (1 + scipy.special.erf(rows / 2**0.5)) / 2,
    "Sigmoid": lambda rows: scipy.special.expit(rows),
}


@dataclass(frozen=True)
class Pooling:
    modes: tuple[str, ...]
    include_prompt: bool = True

    def pool(self, states: np.ndarray, prompt_length: int) -> np.ndarray:
        """`states` is texts by tokens by width. Several modes are set side by side."""
        start = 0 if self.include_prompt else prompt_length
        return np.hstack([POOLINGS[mode](states, start) for mode in self.modes])


@dataclass(frozen=True)
class Dense:
    weights: str
    activation: str

    def load(self, folder: Path) -> Step:
        tensors = map_tensors(folder / self.weights)
        weight = as_float32(tensors["linear.weight"]).copy()
        bias = as_float32(tensors.get("linear.bias", np.zeros(1))).copy()
        return lambda rows: ACTIVATIONS[self.activation](
            np.einsum("ij,kj->ik", rows, weight) + bias
        )


@dataclass(frozen=True)
class Normalize:
    def load(self, folder: Path) -> Step:
        return normalize


def normalize(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
