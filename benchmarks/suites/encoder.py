"""The encoder runtime: tokens a second beside a published int8 export, start-up and the cache."""

import os
import socket
import sys
import time
from itertools import groupby
from subprocess import check_output
from unittest.mock import patch

import numpy as np

from benchmarks.harness import Bench
from docsort.representation.encoder import ENGLISH_MODEL, MULTILINGUAL_MODEL, load_encoder
from docsort.representation.hub import cached_snapshot
from docsort.threads import blocks, use_threads

EXPORT = "Xenova/all-MiniLM-L6-v2"
START_UP = """
import sys, time
import docsort.files.store, docsort.similarity.rows  # Every command has loaded these already.
start = time.process_time()
from docsort.representation.encoder import load_encoder
load_encoder(sys.argv[1]).encode([f"A text that is new at {time.time()}."])
print(time.process_time() - start)
"""
NO_NETWORK = """
import time
from docsort.representation.encoder import default_encoder
for english in (True, False):
    start = time.perf_counter()
    assert default_encoder(english) is None
    print(time.perf_counter() - start)
"""


def _cpu_seconds(work, *arguments) -> float:
    start = time.process_time()
    with use_threads(1):
        work(*arguments)
    return time.process_time() - start


def _batched_export():
    """The export at its fastest: unpadded batches of 256 tokens, which shift its vectors."""
    import onnxruntime

    encoder, options = load_encoder(EXPORT), onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    path = cached_snapshot(EXPORT, None) / "onnx/model_quantized.onnx"
    session = onnxruntime.InferenceSession(path, options)

    def encode(texts):
        ids, offsets = encoder.token_ids(texts)
        rows = sorted(([101, *row, 102] for row in np.split(ids, offsets[1:-1])), key=len)
        for length, group in groupby(rows, key=len):
            equal = np.array(list(group), np.int64)
            for block in blocks(len(equal), max(256 // length, 1)):
                batch = equal[block]
                marks = {"attention_mask": np.ones_like(batch), "token_type_ids": 0 * batch}
                session.run(None, {"input_ids": batch, **marks})[0].mean(axis=1)

    return encode


def bench_speed(bench: Bench) -> None:
    texts = bench.corpus("stackoverflow")["document"].unique().sort().to_list()[::20]
    rows = []
    with patch.dict(os.environ, DOCSORT_CACHE_MB="0"):
        for title, name, batched in [
            ("docsort, English", ENGLISH_MODEL, False),
            ("docsort, multilingual", MULTILINGUAL_MODEL, False),
            ("int8 export, one text a call", EXPORT, False),
            ("int8 export, in batches", EXPORT, True),
        ]:
            encoder = load_encoder(name)
            encode = _batched_export() if batched else encoder.encode
            encode(texts[:10])
            tokens = len(encoder.token_ids(texts)[0]) + 2 * len(texts)
            seconds = min(_cpu_seconds(encode, texts) for _ in range(bench.repeats))
            rows.append((title, tokens / seconds))
    bench.table(f"Encoding {len(texts):,} stackoverflow titles", ("", "tokens a CPU second"), rows)


def bench_overheads(bench: Bench) -> None:
    texts = bench.corpus("stackoverflow")["document"].to_list()
    rows = []
    with patch.dict(os.environ, DOCSORT_CACHE=str(bench.scratch / "cache")):
        for name in (ENGLISH_MODEL, MULTILINGUAL_MODEL):
            command = [sys.executable, "-c", START_UP, name]
            first, *later = (float(check_output(command)) for _ in range(1 + bench.repeats))
            encoder = load_encoder(name)
            encoder.encode(texts[:500])
            cached = _cpu_seconds(encoder.encode, texts[:500])
            million = _cpu_seconds(encoder.token_ids, texts * (1_000_000 // len(texts)))
            rows.append((name, first, min(later), cached, million))
    header = ("", "first start", "later starts", "500 cached texts", "tokenising a million texts")
    bench.table("The encoder's overheads, in CPU seconds", header, rows)


def bench_no_network(bench: Bench) -> None:
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"http://127.0.0.1:{silent.getsockname()[1]}"
        hub = {"HF_ENDPOINT": address, "HF_HUB_CACHE": str(bench.scratch / "hub")}
        waits = check_output([sys.executable, "-c", NO_NETWORK], env=os.environ | hub).split()
    header = ("first time, s", "second time, s")
    bench.table("Giving up on a Hub that never answers", header, [list(map(float, waits))])
