"""Build an ONNX graph of a BERT-family transformer from its weights.

Matrix products are in 8-bit integers, with a scale for each token. The usual dynamic quantisation
has one scale for the whole batch, which lets a text's neighbours change its vector.
"""

import re
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from docsort.representation.encoder_config import Architecture
from docsort.representation.tensor_file import as_float32

# AVX2 adds pairs of byte products in 16 bits: 2 * 255 * 64 is the most that cannot overflow.
_WEIGHT_LEVELS = 64
# GELU's output is never below -0.17, so it needs few of a byte's levels for negative values.
_GELU_FLOOR, _GELU_ZERO = 0.17, 16
_FUSED = "com.microsoft"
_FUSED_OPERATORS = ("BiasGelu", "MatMulIntegerToFloat", "MultiHeadAttention")
# Other families' names for BERT's parts.
_RENAMED = {
    r"^(bert|roberta|distilbert|mpnet)\.": "",
    r"^transformer\.": "encoder.",
    r"\.(q_lin|attn\.q)\.": ".self.query.",
    r"\.(k_lin|attn\.k)\.": ".self.key.",
    r"\.(v_lin|attn\.v)\.": ".self.value.",
    r"\.(out_lin|attn\.o)\.": ".output.dense.",
    r"\.(sa_layer_norm|attention\.LayerNorm)\.": ".attention.output.LayerNorm.",
    r"\.ffn\.lin1\.": ".intermediate.dense.",
    r"\.ffn\.lin2\.": ".output.dense.",
    r"\.output_layer_norm\.": ".output.LayerNorm.",
    r"\.gamma$": ".weight",
    r"\.beta$": ".bias",
}


def build_graph(
    tensors: dict[str, np.ndarray], architecture: Architecture, first_position: int, length: int
) -> bytes:
    """A graph from `words`, the input table's rows for texts of one length, to `states`."""
    graph = _Graph({_bert_name(name): tensor for name, tensor in tensors.items()}, architecture)
    states = graph.embed(first_position, length)
    distances = graph.distance_bias(length)
    for layer in range(architecture.layers):
        states = graph.attend(states, f"encoder.layer.{layer}.attention", distances)
        states = graph.feed_forward(states, f"encoder.layer.{layer}")
    return graph.serialize(states)


def _bert_name(name: str) -> str:
    for pattern, replacement in _RENAMED.items():
        name = re.sub(pattern, replacement, name)
    return name


class _Graph:
    """Between operators, states are a matrix with a row for each token of the batch."""

    def __init__(self, tensors: dict[str, np.ndarray], architecture: Architecture) -> None:
        self.tensors, self.architecture = tensors, architecture
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self.width = tensors["embeddings.word_embeddings.weight"].shape[1]
        self.batch_shape = self.add("Shape", "words")
        self.length = self.add("Shape", "words", start=1, end=2)

    def add(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """Add a node, and name its output. An input is another's name, or else a constant."""
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        output = f"node{len(self.nodes)}"
        domain = _FUSED if operator in _FUSED_OPERATORS else ""
        self.nodes.append(helper.make_node(operator, names, [output], domain=domain, **attributes))
        return output

    def constant(self, value: Any) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def tensor(self, name: str) -> np.ndarray:
        return as_float32(self.tensors[name])

    def embed(self, first_position: int, length: int) -> str:
        places = self.tensor("embeddings.position_embeddings.weight")[first_position:][:length]
        if (types := "embeddings.token_type_embeddings.weight") in self.tensors:
            places = places + self.tensor(types)[0]
        summed = self.add("Add", "words", self.add("Slice", places, [0], self.length))
        return self.normalize(self.flat(summed), "embeddings")

    def distance_bias(self, length: int) -> str:
        """MPNet's addition to attention for each distance between tokens. Others have none."""
        if (name := "encoder.relative_attention_bias.weight") not in self.tensors:
            return ""
        ahead = np.arange(length) - np.arange(length)[:, None]
        distance = np.abs(ahead)
        # 16 buckets each way: 8 exact distances, then 8 that widen evenly in log up to 128.
        far = np.minimum(8 + (2 * np.log2(np.maximum(distance, 8) / 8)).astype(int), 15)
        buckets = (np.where(distance < 8, distance, far) + 16 * (ahead > 0)).astype(np.int32)
        square = self.add("Concat", self.length, self.length, axis=0)
        used = self.add("Slice", buckets, [0, 0], square)
        return self.add("Gather", self.tensor(name).T[None], used, axis=2)

    def attend(self, states: str, name: str, distances: str) -> str:
        parts = [f"{name}.self.{part}" for part in ("query", "key", "value")]
        quantized = self.quantize(states)
        projected = [
            self.add("Reshape", self.multiply(quantized, part), self.batch_shape) for part in parts
        ]
        bias = np.concatenate([self.tensor(f"{part}.bias") for part in parts])
        heads = self.architecture.heads
        mixed = self.add("MultiHeadAttention", *projected, bias, "", distances, num_heads=heads)
        return self.add_and_normalize(self.quantize(self.flat(mixed)), states, f"{name}.output")

    def feed_forward(self, states: str, name: str) -> str:
        wide = self.multiply(self.quantize(states), f"{name}.intermediate.dense")
        wide = self.add("BiasGelu", wide, self.tensor(f"{name}.intermediate.dense.bias"))
        quantized = self.quantize(wide, _GELU_ZERO, _GELU_FLOOR)
        return self.add_and_normalize(quantized, states, f"{name}.output")

    def add_and_normalize(self, quantized: tuple[str, str, int], skipped: str, name: str) -> str:
        # ONNX Runtime's fused SkipLayerNormalization takes four times as long as these steps.
        dense = f"{name}.dense"
        added = self.add("Add", self.multiply(quantized, dense), self.tensor(f"{dense}.bias"))
        return self.normalize(self.add("Add", added, skipped), name)

    def normalize(self, states: str, name: str) -> str:
        scale, shift = (self.tensor(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        epsilon = self.architecture.epsilon
        return self.add("LayerNormalization", states, scale, shift, epsilon=epsilon)

    def flat(self, states: str) -> str:
        return self.add("Reshape", states, [-1, self.width])

    def quantize(self, rows: str, zero: int = 128, floor: float = 0) -> tuple[str, str, int]:
        """Bytes, each row's scale, and the byte for 0. No value is below -`floor`, if given."""
        sizes = rows if floor else self.add("Abs", rows)
        largest = self.add("ReduceMax", sizes, axes=[1], keepdims=0)
        scales = self.add("Mul", largest, np.float32(1 / (255 - zero)))
        scales = self.add("Max", scales, np.float32(floor / zero or 1e-12))
        count = self.add("Shape", scales)
        zeros = self.add("Expand", np.uint8(zero), count)
        quantized = self.add("QuantizeLinear", rows, scales, zeros, axis=0)
        return quantized, self.add("Unsqueeze", scales, [1]), zero

    def multiply(self, quantized: tuple[str, str, int], name: str) -> str:
        """The product with a layer's weights. The operator that follows adds the layer's bias."""
        rows, row_scales, zero = quantized
        weight = self.tensor(f"{name}.weight").T
        scales = np.maximum(np.abs(weight).max(axis=0), 1e-12) / _WEIGHT_LEVELS
        levels = np.rint(weight / scales).astype(np.int8)
        return self.add("MatMulIntegerToFloat", rows, levels, row_scales, scales, np.uint8(zero))

    def serialize(self, states: str) -> bytes:
        words, output = (
            helper.make_tensor_value_info(name, TensorProto.FLOAT, ["texts", "tokens", self.width])
            for name in ("words", self.add("Reshape", states, self.batch_shape))
        )
        graph = helper.make_graph(self.nodes, "bert", [words], [output], self.constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        return helper.make_model(graph, opset_imports=versions, ir_version=8).SerializeToString()
