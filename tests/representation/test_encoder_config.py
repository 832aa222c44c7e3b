import numpy as np
import pytest
from safetensors.numpy import save_file

from docsort import DocsortError
from docsort.representation.encoder import load_encoder
from docsort.representation.encoder_config import read_config
from tests.representation import tiny_models as tiny
from tests.representation.tiny_models import bert_states, edit_json, marked, unit, write_json

TEXT = "lost parcel"
POOLED = {
    ("cls", "cls_token"): lambda states: states[0],
    ("max", "max_tokens"): lambda states: states.max(axis=0),
    ("mean", "mean_tokens"): lambda states: states.mean(axis=0),
    ("mean_sqrt_len_tokens",) * 2: lambda states: states.sum(axis=0),
    ("weightedmean", "weightedmean_tokens"): lambda states: np.arange(1, len(states) + 1) @ states,
    ("lasttoken",) * 2: lambda states: states[-1],
}


def gives(folder, expected):
    return load_encoder(folder).encode([TEXT])[0] == pytest.approx(unit(expected), abs=0.015)


def add_dense(folder, activation):
    random = np.random.default_rng(0)
    weight, bias = random.normal(0, 0.3, (6, tiny.WIDTH)), random.normal(0, 0.3, 6)
    write_json(folder / "2_Dense/config.json", {"activation_function": activation})
    save_file({"linear.weight": weight, "linear.bias": bias}, folder / "2_Dense/model.safetensors")
    return weight, bias


@pytest.mark.parametrize(("mode", "flag"), POOLED)
def test_pooling_in_both_spellings(bert, mode, flag):
    expected = POOLED[mode, flag](bert_states(bert, marked(TEXT)))
    flags = {"pooling_mode_mean_tokens": False, f"pooling_mode_{flag}": True}
    for config in ({"pooling_mode": mode}, flags):
        write_json(bert / "1_Pooling/config.json", config)
        assert gives(bert, expected)


def test_several_poolings_stand_side_by_side(bert):
    states = bert_states(bert, marked(TEXT))
    edit_json(bert / "1_Pooling/config.json", pooling_mode_cls_token=True)
    assert gives(bert, np.hstack([states[0], states.mean(axis=0)]))
    write_json(bert / "1_Pooling/config.json", {"pooling_mode": ["mean", "cls"]})
    assert gives(bert, np.hstack([states.mean(axis=0), states[0]]))


@pytest.mark.parametrize("include_prompt", [True, False])
def test_the_default_prompt(bert, include_prompt):
    prompts = {"prompts": {"other": "x: ", "query": "ask: "}, "default_prompt_name": "query"}
    write_json(bert / "config_sentence_transformers.json", prompts)
    edit_json(bert / "1_Pooling/config.json", include_prompt=include_prompt)
    states = bert_states(bert, marked(f"ask: {TEXT}"))
    assert gives(bert, states[0 if include_prompt else 5 :].mean(axis=0))


def test_later_modules_run_in_their_order(bert):
    weight, bias = add_dense(bert, "torch.nn.modules.activation.Tanh")
    tiny.write_modules(bert, ("Normalize", "3_Normalize"), ("Dense", "2_Dense"))
    expected = np.tanh(weight @ unit(bert_states(bert, marked(TEXT)).mean(axis=0)) + bias)
    assert gives(bert, expected)
    write_json(bert / "config_sentence_transformers.json", {"truncate_dim": 4})
    assert gives(bert, expected[:4])


def test_maximum_length(bert):
    assert read_config(bert).max_length == 32
    write_json(bert / "sentence_bert_config.json", {})
    write_json(bert / "tokenizer_config.json", {"model_max_length": 1e30})
    assert read_config(bert).max_length == tiny.POSITIONS
    write_json(bert / "tokenizer_config.json", {"model_max_length": 20})
    assert read_config(bert).max_length == 20


@pytest.mark.parametrize(
    ("file", "changes", "named"),
    [
        ("1_Pooling/config.json", {"pooling_mode": "attention"}, "attention"),
        ("1_Pooling/config.json", {"pooling_mode_median_tokens": True}, "median"),
        ("config.json", {"model_type": "t5"}, "t5"),
        ("config.json", {"hidden_act": "swish"}, "swish"),
        ("config.json", {"position_embedding_type": "alibi"}, "alibi"),
        ("config.json", {"auto_map": {"AutoModel": "own.Code"}}, "auto_map"),
        ("2_Dense/config.json", {"activation_function": "torch.nn.Mish"}, "Mish"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(bert, file, changes, named):
    add_dense(bert, "torch.nn.modules.linear.Identity")
    tiny.write_modules(bert, ("Dense", "2_Dense"))
    edit_json(bert / file, **changes)
    with pytest.raises(DocsortError, match=named):
        load_encoder(bert)


@pytest.mark.parametrize(
    ("module", "named"),
    [(("LSTM", "2_LSTM"), "LSTM"), (("Dense", "2_Dense"), "2_Dense"), (("Dense", ".."), "outside")],
)
def test_unusable_modules(bert, module, named):
    tiny.write_modules(bert, module)
    with pytest.raises(DocsortError, match=named):
        load_encoder(bert)


def test_another_architecture_runs_from_its_export(bert):
    edit_json(bert / "config.json", model_type="modernbert")
    words, places = tiny.write_export(bert)
    assert gives(bert, (words[marked(TEXT)] + places[:12]).mean(axis=0))
