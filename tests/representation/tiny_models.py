"""Small sentence-transformers folders with random weights, and a slow, obvious way to run them."""

import json
import string

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file, save_file
from scipy.special import erf, softmax

WIDTH, HEADS, LAYERS, POSITIONS = 32, 4, 2, 40
LETTERS = string.ascii_lowercase
TOKENS = ["[UNK]", "[CLS]", "[SEP]", ":", *LETTERS, *(f"##{letter}" for letter in LETTERS)]
TABLE = "embeddings.word_embeddings.weight"


def write_json(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))


def edit_json(path, **changes):
    write_json(path, json.loads(path.read_text()) | changes)


def ids_of(text):
    """Every letter is a token."""
    words = text.lower().replace(":", " : ").split()
    pieces = ["##" * bool(n) + letter for word in words for n, letter in enumerate(word)]
    return [TOKENS.index(piece) for piece in pieces]


def write_tokenizer(folder):
    vocabulary = {token: n for n, token in enumerate(TOKENS)}
    flags = {"clean_text": True, "handle_chinese_chars": True, "lowercase": True}
    pieces = {"continuing_subword_prefix": "##", "max_input_chars_per_word": 100}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "BertNormalizer", "strip_accents": None, **flags},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {"type": "WordPiece", "unk_token": "[UNK]", "vocab": vocabulary, **pieces},
    }
    write_json(folder / "tokenizer.json", tokenizer)


def write_modules(folder, *later):
    modules = [("Transformer", ""), ("Pooling", "1_Pooling"), *later]
    listed = [{"type": f"sentence_transformers.models.{k}", "path": path} for k, path in modules]
    write_json(folder / "modules.json", listed)


def bert_weights(seed):
    random = np.random.default_rng(seed)
    shapes = {
        TABLE: (len(TOKENS), WIDTH),
        "embeddings.position_embeddings.weight": (POSITIONS, WIDTH),
        "embeddings.token_type_embeddings.weight": (2, WIDTH),
    }
    norms = ["embeddings"]
    for layer in (f"encoder.layer.{n}" for n in range(LAYERS)):
        square = ("self.query", "self.key", "self.value", "output.dense")
        products = {f"attention.{part}": (WIDTH, WIDTH) for part in square}
        products |= {"intermediate.dense": (64, WIDTH), "output.dense": (WIDTH, 64)}
        for part, shape in products.items():
            shapes |= {f"{layer}.{part}.weight": shape, f"{layer}.{part}.bias": shape[:1]}
        norms += [f"{layer}.attention.output", f"{layer}.output"]
    shapes |= {f"{norm}.LayerNorm.{p}": (WIDTH,) for norm in norms for p in ("weight", "bias")}
    return {
        name: random.normal(name.endswith("LayerNorm.weight"), 0.15, shape).astype(np.float32)
        for name, shape in shapes.items()
    }


def write_bert(folder, seed=0):
    network = {"num_attention_heads": HEADS, "num_hidden_layers": LAYERS}
    network |= {"model_type": "bert", "max_position_embeddings": POSITIONS}
    write_json(folder / "config.json", network)
    write_json(folder / "sentence_bert_config.json", {"max_seq_length": 32})
    write_json(folder / "1_Pooling/config.json", {"pooling_mode_mean_tokens": True})
    write_modules(folder)
    write_tokenizer(folder)
    save_file(bert_weights(seed), folder / "model.safetensors")
    return folder


def bert_states(folder, ids, first_position=0, attention_bias=0, weights=None):
    """BERT's output for each token, marks included, in floating point."""
    weights = weights or load_file(folder / "model.safetensors")
    config = json.loads((folder / "config.json").read_text())

    def linear(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    places = weights["embeddings.position_embeddings.weight"][first_position:][: len(ids)]
    kind = weights.get("embeddings.token_type_embeddings.weight", [0])[0]
    x = norm(weights[TABLE][ids] + places + kind, "embeddings")
    for layer in (f"encoder.layer.{n}" for n in range(config["num_hidden_layers"])):
        q, k, v = (
            np.stack(
                np.hsplit(linear(x, f"{layer}.attention.self.{p}"), config["num_attention_heads"])
            )
            for p in ("query", "key", "value")
        )
        scores = q @ k.transpose(0, 2, 1) / q.shape[2] ** 0.5 + attention_bias
        mixed = np.hstack(list(softmax(scores, axis=2) @ v))
        x = norm(x + linear(mixed, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
        wide = linear(x, f"{layer}.intermediate.dense")
        wide = wide * (1 + erf(wide / 2**0.5)) / 2
        x = norm(x + linear(wide, f"{layer}.output.dense"), f"{layer}.output")
    return x


def write_export(folder, seed=0, external=None, second_input="position_ids"):
    """An ONNX model that adds a vector for each position to one for each token. Returns both."""
    random = np.random.default_rng(seed)
    words, places = (random.normal(size=(n, 8)).astype(np.float32) for n in (len(TOKENS), 600))
    nodes = [
        helper.make_node("Gather", [TABLE, "input_ids"], ["words"]),
        helper.make_node("Gather", ["places", second_input], ["placed"]),
        helper.make_node("Add", ["words", "placed"], ["last_hidden_state"]),
    ]
    inputs = [
        helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["b", "n"]),
        helper.make_tensor_value_info(second_input, TensorProto.INT32, ["b", "n"]),
    ]
    output = helper.make_tensor_value_info("last_hidden_state", TensorProto.FLOAT, ["b", "n", 8])
    tables = [numpy_helper.from_array(places, "places"), numpy_helper.from_array(words, TABLE)]
    graph = helper.make_graph(nodes, "sum", inputs, [output], tables)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    (folder / "onnx").mkdir(parents=True, exist_ok=True)
    options = {"save_as_external_data": True, "location": external} if external else {}
    onnx.save(model, folder / "onnx/model.onnx", **options)
    write_tokenizer(folder)
    return words, places


def marked(text):
    return [1, *ids_of(text), 2]


def unit(vector):
    return vector / np.linalg.norm(vector)
