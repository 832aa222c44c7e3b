"""The transformer peers: python with_minilm.py encode|bertopic TEXTS.parquet OUTPUT.csv

Both use MiniLM's int8 export in unpadded batches, which is the fastest way that we know to run it.
"""

import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnxruntime
import polars as pl
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

MODEL = "Xenova/all-MiniLM-L6-v2"
TEXT_TOKENS, BATCH_TOKENS = 256, 384


def encode(texts: list[str]) -> np.ndarray:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(
        hf_hub_download(MODEL, "onnx/model_quantized.onnx"), options
    )
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.padding = tokenizer.truncation = None
    compiled = tokenizer.compile()
    ids = [list(compiled.encode(text).ids)[:TEXT_TOKENS] for text in texts]
    by_length = defaultdict(list)
    for row, tokens in enumerate(ids):
        by_length[len(tokens)].append(row)
    vectors = np.empty((len(texts), 384), np.float32)

    def run(rows: np.ndarray) -> None:
        batch = np.array([ids[row] for row in rows], np.int64)
        feed = {"input_ids": batch, "attention_mask": 0 * batch + 1, "token_type_ids": 0 * batch}
        vectors[rows] = session.run(None, feed)[0].mean(axis=1)

    batches = [
        batch
        for length, rows in by_length.items()
        for batch in np.array_split(rows, -(-len(rows) * length // BATCH_TOKENS))
    ]
    with ThreadPoolExecutor() as pool:
        list(pool.map(run, batches))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


if __name__ == "__main__":
    job, source, output = sys.argv[1:]
    table = pl.read_parquet(source)
    documents = table["text"].to_list()
    embeddings = encode(documents)
    if job == "bertopic":
        from bertopic import BERTopic

        topics = BERTopic().fit_transform(documents, embeddings)[0]
        table.with_columns(cluster=pl.Series(topics)).write_csv(output)
