"""The arrays of a safetensors file, memory-mapped so that a few rows cost only those rows."""

import json
from pathlib import Path

import numpy as np

# NumPy has no bfloat16: its bits are held as integers until `as_float32` widens them.
_TYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2"}


def map_tensors(path: Path) -> dict[str, np.ndarray]:
    """Every floating-point array in the file, by name."""
    data = np.asarray(np.memmap(path, np.uint8, "r"))
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    header = json.loads(data[8:start].tobytes()) if start <= len(data) else {}
    body = data[start:]
    ends = [entry["data_offsets"][1] for name, entry in header.items() if name != "__metadata__"]
    if max(ends, default=-1) != len(body):
        raise ValueError(f"{path} is cut short, or is not a safetensors file.")
    return {
        name: body[slice(*entry["data_offsets"])].view(_TYPES[kind]).reshape(entry["shape"])
        for name, entry in header.items()
        if name != "__metadata__" and (kind := entry["dtype"]) in _TYPES
    }


def as_float32(tensor: np.ndarray) -> np.ndarray:
    if tensor.dtype == np.uint16:
        return (tensor.astype(np.uint32) << 16).view(np.float32)
    return tensor.astype(np.float32, copy=False)
