import math

import numpy as np
import pytest
from safetensors.numpy import save_file

from docsort.representation.encoder import load_encoder
from docsort.representation.tensor_file import as_float32
from tests.representation import tiny_models as tiny
from tests.representation.tiny_models import bert_states, edit_json, marked, unit

TEXT = "the courier lost my small parcel"
NAMES = {
    "bert": {"LayerNorm.weight": "LayerNorm.gamma", "LayerNorm.bias": "LayerNorm.beta"},
    "xlm-roberta": {"embeddings.L": "roberta.embeddings.L", "encoder.": "roberta.encoder."},
    "distilbert": {
        "encoder.": "transformer.",
        "self.query": "q_lin",
        "self.key": "k_lin",
        "self.value": "v_lin",
        "attention.output.dense": "attention.out_lin",
        "attention.output.LayerNorm": "sa_layer_norm",
        "intermediate.dense": "ffn.lin1",
        "output.dense": "ffn.lin2",
        "output.LayerNorm": "output_layer_norm",
    },
    "mpnet": {
        "self.query": "attn.q",
        "self.key": "attn.k",
        "self.value": "attn.v",
        "attention.output.dense": "attention.attn.o",
        "attention.output.LayerNorm": "attention.LayerNorm",
    },
}


def bucket(query, key):
    distance = abs(key - query)
    if distance >= 8:
        distance = min(8 + int(math.log(distance / 8, 128 / 8) * 8), 15)
    return distance + (16 if key > query else 0)


@pytest.mark.parametrize("family", NAMES)
def test_each_family_agrees_with_floating_point(bert, family):
    weights, ids, bias = tiny.bert_weights(0), marked(TEXT), 0
    if family in ("distilbert", "mpnet"):
        del weights["embeddings.token_type_embeddings.weight"]
    if family == "mpnet":
        table = np.random.default_rng(0).normal(0, 2, (32, tiny.HEADS)).astype(np.float32)
        weights["encoder.relative_attention_bias.weight"] = table
        places = range(len(ids))
        bias = table[np.array([[bucket(q, k) for k in places] for q in places])].transpose(2, 0, 1)
    first_position = 2 if family in ("xlm-roberta", "mpnet") else 0
    expected = bert_states(bert, ids, first_position, bias, weights)[0]
    for old, new in NAMES[family].items():
        weights = {name.replace(old, new): tensor for name, tensor in weights.items()}
    save_file(weights, bert / "model.safetensors")
    edit_json(bert / "config.json", model_type=family)
    edit_json(bert / "1_Pooling/config.json", pooling_mode="cls")
    assert load_encoder(bert).encode([TEXT])[0] == pytest.approx(unit(expected), abs=0.015)


def test_half_precision_weights(bert):
    expected = unit(bert_states(bert, marked(TEXT)).mean(axis=0))
    halves = {name: tensor.astype(np.float16) for name, tensor in tiny.bert_weights(0).items()}
    save_file(halves, bert / "model.safetensors")
    assert load_encoder(bert).encode([TEXT])[0] == pytest.approx(expected, abs=0.01)
    assert as_float32(np.array([0x3F80, 0xC020], np.uint16)).tolist() == [1, -2.5]
