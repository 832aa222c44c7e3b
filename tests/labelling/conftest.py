"""A real chat server: llama.cpp, with a very small model from the Hugging Face Hub."""

import json
import shutil
import socket
import subprocess
import time

import numpy as np
import pytest

from docsort.representation.tensor_file import as_float32, map_tensors

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="session")
def llama_server(tmp_path_factory):
    """The address of its OpenAI-compatible API."""
    if not (program := shutil.which("llama-server")):
        pytest.skip("needs llama.cpp's llama-server on PATH")
    import httpx

    weights = tmp_path_factory.mktemp("llama") / "model.gguf"
    write_gguf(weights)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --ctx-size 2048 --threads 1 --parallel 1".split()
    with (
        weights.with_suffix(".log").open("w") as log,
        subprocess.Popen([program, "--model", weights, *options], stdout=log, stderr=log) as server,
    ):
        try:
            while True:
                assert server.poll() is None, weights.with_suffix(".log").read_text()
                try:
                    httpx.get(f"http://127.0.0.1:{port}/health").raise_for_status()
                    break
                except httpx.HTTPError:
                    time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()
            weights.unlink()


def write_gguf(path):
    """The model in llama.cpp's format. Its own converter would need PyTorch."""
    gguf = pytest.importorskip("gguf")
    from huggingface_hub import snapshot_download

    try:
        folder = path.parent / snapshot_download(MODEL, allow_patterns=["*.json", "*.safetensors"])
    except Exception as error:
        pytest.skip(f"needs {MODEL}: {error}")
    config = json.loads((folder / "config.json").read_bytes())
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])

    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    vocabulary = tokenizer["model"]["vocab"]
    special = {token["id"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(vocabulary, key=vocabulary.get))
    kinds = gguf.TokenType.NORMAL, gguf.TokenType.CONTROL
    writer.add_token_types([kinds[token in special] for token in range(len(vocabulary))])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, stored in map_tensors(folder / "model.safetensors").items():
        tensor = as_float32(stored)
        if n_heads := heads.get(name.split(".")[-2]):
            # llama.cpp rotates neighbouring rows together, and transformers a head's two halves.
            halves = tensor.reshape(n_heads, 2, -1, tensor.shape[1])
            tensor = halves.swapaxes(1, 2).reshape(tensor.shape)
        kind = np.float16 if tensor.ndim == 2 else np.float32
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), tensor.astype(kind))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
