"""What is inside an ONNX file. Answers are kept, because importing onnx takes about a second."""

import io
import json
from pathlib import Path

import numpy as np

from docsort.representation.cache_folder import prepared, stamp

INPUT_TABLE = "embeddings.word_embeddings.weight"


def external_files(path: Path) -> list[str]:
    """The files, named from the graph's own folder, that hold the weights it does not."""
    return json.loads(prepared(f"{stamp([path])}.external", lambda: _external_files(path)))


def input_table(path: Path, digest: str) -> np.ndarray | None:
    """The input vector of each token, if the export has kept the table's usual name."""
    kept = prepared(f"{digest}.table", lambda: _input_table(path))
    return np.load(io.BytesIO(kept)) if kept else None


def _external_files(path: Path) -> bytes:
    import onnx

    graph = onnx.load(path, load_external_data=False).graph
    constants = [attribute.t for node in graph.node for attribute in node.attribute]
    names = {
        entry.value
        for tensor in (*graph.initializer, *constants)
        for entry in tensor.external_data
        if entry.key == "location"
    }
    if any(Path(name).is_absolute() or ".." in Path(name).parts for name in names):
        raise ValueError(f"{path.name} points outside its folder.")
    return json.dumps(sorted(names)).encode()


def _input_table(path: Path) -> bytes:
    import onnx

    parts = {}
    for tensor in onnx.load(path, load_external_data=False).graph.initializer:
        if INPUT_TABLE in tensor.name:
            # onnx's own reader refuses the links that Hugging Face's cache is made of.
            if tensor.external_data:
                place = onnx.external_data_helper.ExternalDataInfo(tensor)
                file, count = path.parent / place.location, place.length or -1
                tensor.raw_data = np.fromfile(file, "u1", count, offset=place.offset or 0).tobytes()
                tensor.data_location = onnx.TensorProto.DEFAULT
            parts[tensor.name.partition(INPUT_TABLE)[2]] = onnx.numpy_helper.to_array(tensor)
    if "" in parts:
        table = parts[""]
    elif {"_quantized", "_zero_point", "_scale"} <= set(parts):
        table = (parts["_quantized"].astype(np.float32) - parts["_zero_point"]) * parts["_scale"]
    else:
        return b""
    np.save(stream := io.BytesIO(), table)
    return stream.getvalue()
