import copy
import os
import pickle
import shutil
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load_file

from docsort import DocsortError
from docsort.files.store import load_model, save_model
from docsort.representation.encoder import (
    ENGLISH_MODEL,
    MULTILINGUAL_MODEL,
    EncoderRecord,
    load_encoder,
)
from docsort.representation.hub import DownloadError, cached_snapshot
from docsort.threads import use_threads
from tests.representation import tiny_models as tiny
from tests.representation.tiny_models import bert_states, ids_of, marked, unit

TEXTS = st.lists(st.text("abc xyz", max_size=80), max_size=12)


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DOCSORT_CACHE_MB", "0")
        yield load_encoder(tiny.write_bert(tmp_path_factory.mktemp("bert")))


def published(name):
    try:
        return load_encoder(name)
    except DownloadError as error:
        pytest.skip(f"needs a model download: {error}")


@given(TEXTS)
def test_a_vector_depends_on_its_text_alone(encoder, texts):
    with use_threads(1):
        alone = [encoder.encode([text])[0].tolist() for text in texts]
    with use_threads(3):
        together = encoder.encode([f"\n {text}\t" for text in reversed(texts)])
    assert together[::-1].tolist() == alone
    assert together.shape == (len(texts), tiny.WIDTH) and together.dtype == np.float32


@given(TEXTS, st.none() | st.integers(1, 9))
def test_token_ids(encoder, texts, max_tokens):
    texts = [text.replace(" ", " " * 12) for text in texts]
    ids, offsets = encoder.token_ids(texts, max_tokens)
    assert (ids.dtype, offsets.dtype) == (np.int32, np.int64)
    found = [ids[offsets[row] : offsets[row + 1]].tolist() for row in range(len(texts))]
    assert found == [ids_of(text)[:max_tokens] for text in texts]


def test_token_ids_across_blocks(encoder):
    texts = ["ab " * 200_000, "", "c", "de " * 200_000, "f"]
    ids, offsets = encoder.token_ids(texts, 3)
    assert ids.tolist() == ids_of("ab a c de d f") and offsets.tolist() == [0, 3, 3, 4, 7, 8]


def test_a_long_text_is_the_weighted_sum_of_its_chunks(bert):
    ids = ids_of(text := "one two six " * 8)
    chunks = [ids[:30], ids[30:60], ids[60:]]
    parts = [(len(c) + 1) * unit(bert_states(bert, [1, *c, 2]).mean(axis=0)) for c in chunks]
    assert load_encoder(bert).encode([text])[0] == pytest.approx(unit(sum(parts)), abs=0.01)


def test_max_tokens_reads_the_opening(encoder):
    assert np.array_equal(encoder.encode(["ab cd ef"], 4), encoder.encode(["ab cd"]))
    with pytest.raises(DocsortError, match="max_tokens"):
        encoder.encode(["ab"], 0)


def test_odd_texts_get_unit_vectors(encoder):
    vectors = encoder.encode(["", " ", "\ud800", "\0", "😀", "x" * 5000])
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1)


def test_token_vectors_need_no_session(bert):
    program = f"""
import sys
from docsort.representation.encoder import load_encoder
encoder = load_encoder({str(bert)!r})
print(encoder.token_vectors(encoder.token_ids(["b"])[0]).tolist())
assert not {{"onnxruntime", "onnx", "huggingface_hub"}} & set(sys.modules)
encoder.encode(["not seen before"])
assert not {{"onnx", "huggingface_hub"}} & set(sys.modules)
"""
    load_encoder(bert).encode(["so that the graph is built"])
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed.strip() == str(load_file(bert / "model.safetensors")[tiny.TABLE][[5]].tolist())


def test_arrays_have_no_tokens_and_no_record():
    encoder = load_encoder(np.eye(2))
    assert encoder.precomputed and not encoder.has_token_vectors and encoder.record is None
    with pytest.raises(DocsortError, match="name or folder"):
        encoder.token_ids(["a"])


def test_a_record_survives_saving_and_copying(bert, tmp_path):
    encoder = load_encoder(bert)
    save_model(encoder.record, tmp_path / "record")
    record = load_model(tmp_path / "record")
    for again in (
        load_encoder(record),
        pickle.loads(pickle.dumps(encoder)),
        copy.deepcopy(encoder),
    ):
        assert again.record == encoder.record
        assert np.array_equal(again.encode(["abc"]), encoder.encode(["abc"]))
    assert load_encoder(shutil.copytree(bert, tmp_path / "copy")).record.digest == record.digest


def test_swapped_weights_are_noticed_even_with_the_same_size_and_date(bert, tmp_path):
    encoder, weights = load_encoder(bert), bert / "model.safetensors"
    before, dates = encoder.encode(["abc"]), weights.stat()
    weights.write_bytes((tiny.write_bert(tmp_path / "other", 1) / weights.name).read_bytes())
    os.utime(weights, ns=(dates.st_atime_ns, dates.st_mtime_ns))
    with pytest.raises(DocsortError, match="has changed since"):
        load_encoder(encoder.record)
    with pytest.raises(DocsortError, match="changed while in use"):
        encoder.encode(["a text that is not cached"])
    assert not np.allclose(load_encoder(bert).encode(["abc"]), before)


def test_touched_weights_are_the_same_weights(bert):
    encoder = load_encoder(bert)
    (bert / "model.safetensors").touch()
    assert np.array_equal(encoder.encode(["touch"]), load_encoder(encoder.record).encode(["touch"]))


def test_changed_settings_are_noticed(bert):
    record = load_encoder(bert).record
    tiny.write_json(bert / "1_Pooling/config.json", {"pooling_mode": "cls"})
    with pytest.raises(DocsortError, match="has changed since"):
        load_encoder(record)


def test_a_name_alone_runs_as_it_did_for_version_1(bert):
    """That is: the ONNX file, chunks of 256 tokens, mean pooling and no prompt."""
    words, places = tiny.write_export(bert)
    tiny.write_json(bert / "1_Pooling/config.json", {"pooling_mode_max_tokens": True})
    prompts = {"prompts": {"q": "q: "}, "default_prompt_name": "q"}
    tiny.write_json(bert / "config_sentence_transformers.json", prompts)
    ids = ids_of(text := "one two six " * 30)
    parts = [
        (len(chunk) + 1) * unit((words[[1, *chunk, 2]] + places[: len(chunk) + 2]).mean(axis=0))
        for chunk in (ids[:254], ids[254:])
    ]
    encoder = load_encoder(record := EncoderRecord(str(bert)))
    assert encoder.encode([text])[0] == pytest.approx(unit(sum(parts)), abs=1e-5)
    assert encoder.record == record


@pytest.mark.parametrize("external", [None, "weights.bin"])
def test_an_export_gets_its_positions_and_its_external_data(tmp_path, external):
    words, places = tiny.write_export(tmp_path, external=external)
    encoder = load_encoder(tmp_path)
    expected = unit((words[marked("ab c")] + places[:5]).mean(axis=0))
    assert encoder.encode(["ab c", "xy z"])[0] == pytest.approx(expected, abs=1e-6)
    assert np.array_equal(encoder.token_vectors(np.array([3, 7])), words[[3, 7]])


def test_swapped_external_data_is_noticed(tmp_path):
    for seed, name in enumerate("ab"):
        tiny.write_export(tmp_path / name, seed, "weights.bin")
    record = load_encoder(tmp_path / "a").record
    shutil.copy(tmp_path / "b/onnx/weights.bin", tmp_path / "a/onnx")
    with pytest.raises(DocsortError, match="has changed since"):
        load_encoder(record)


def test_an_unknown_input_is_refused_by_name(tmp_path):
    tiny.write_export(tmp_path, second_input="task_id")
    with pytest.raises(DocsortError, match="task_id"):
        load_encoder(tmp_path).encode(["a"])


@pytest.mark.parametrize("file", ["model.safetensors", "tokenizer.json", "config.json"])
@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_file_cut_short(bert, file, kept):
    content = (bert / file).read_bytes()
    (bert / file).write_bytes(content[: int(kept * len(content))])
    with pytest.raises(DocsortError, match="Cannot use the encoder"):
        load_encoder(bert).encode(["a"])


def test_folders_without_a_model(tmp_path):
    for source in (tmp_path, tmp_path / "absent", ""):
        with pytest.raises(DocsortError, match="Found no encoder"):
            load_encoder(source)


@pytest.mark.parametrize("name", [ENGLISH_MODEL, MULTILINGUAL_MODEL, "intfloat/e5-small-v2"])
def test_published_models_agree_with_floating_point(name, uncached):
    encoder = published(name)
    texts = ["The courier lost my parcel.", "The postman misplaced my order.", "Paket hilang 包裹"]
    vectors, folder = encoder.encode(texts), cached_snapshot(name, None)
    weights = load_file(folder / "model.safetensors")
    first, last = (0, 2) if name == MULTILINGUAL_MODEL else (101, 102)
    for text, vector in zip(texts, vectors, strict=True):
        ids = [first, *encoder.token_ids([text])[0], last]
        assert unit(bert_states(folder, ids, weights=weights).mean(axis=0)) @ vector > 0.99
        assert np.array_equal(encoder.encode([text, text.replace("my", "a")])[0], vector)


def test_the_built_graph_agrees_with_a_published_export():
    texts = ["How do I unblock my PIN?", "Knead the dough for bread. " * 80]
    built, exported = published(ENGLISH_MODEL), published("Xenova/all-MiniLM-L6-v2")
    assert ((built.encode(texts) * exported.encode(texts)).sum(axis=1) > 0.98).all()
    ids = built.token_ids(texts[:1])[0]
    assert exported.token_vectors(ids) == pytest.approx(built.token_vectors(ids), abs=0.01)
