"""Reading beside pandas, streaming in flat memory, and the silhouette beside scikit-learn's."""

from functools import partial

import pandas as pd
import polars as pl
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import silhouette_score

import docsort
from benchmarks.harness import Bench
from docsort.files.write import write_table

PANDAS = {
    "csv": partial(pd.read_csv, dtype=str, keep_default_na=False),
    "jsonl": partial(pd.read_json, lines=True, dtype=False),
    "parquet": pd.read_parquet,
}
COPY = """
import sys
from docsort.files.read import read_batches
from docsort.files.write import table_writer
with table_writer(sys.argv[2]) as writer:
    for batch in read_batches(sys.argv[1]):
        writer.write(batch.table)
"""


def bench_reading(bench: Bench) -> None:
    table = bench.corpus("20newsgroups").select("id", "text", "label")
    rows = []
    for suffix, read in PANDAS.items():
        path = bench.scratch / f"news.{suffix}"
        write_table(table, path)
        ours = bench.time(lambda path=path: docsort.read(path).texts)
        peer = bench.time(lambda path=path, read=read: read(path)["text"].tolist())
        rows.append([suffix, ours.seconds, peer.seconds, peer.seconds / ours.seconds])
    header = ["format", "docsort, s", "pandas, s", "speed-up"]
    bench.table("20 Newsgroups, from a file to a list of texts", header, rows)


def bench_streaming(bench: Bench, sizes: tuple[int, ...] = (250_000, 1_000_000)) -> None:
    news = bench.corpus("agnews").select("title", "text")
    rows = []
    for size in sizes:
        table = news.sample(size, with_replacement=True, seed=0).with_columns(id=pl.int_range(size))
        for suffix in PANDAS:
            source, copy = bench.scratch / f"in.{suffix}", bench.scratch / f"out.{suffix}"
            write_table(table, source)
            run = bench.python("-c", COPY, source, copy)
            rows.append([suffix, f"{size:,}", run.seconds, run.peak_megabytes])
            source.unlink()
            copy.unlink()
    rows.sort(key=lambda row: row[0])
    bench.table("Reading and writing in batches", ["format", "rows", "s", "peak MB"], rows)


def bench_silhouette(bench: Bench, size: int | None = None) -> None:
    table = bench.corpus("20newsgroups").sample(fraction=1, shuffle=True, seed=0)[:size]
    matrix = TfidfVectorizer(sublinear_tf=True).fit_transform(table["document"])
    labels = table["label"].to_list()
    ours = bench.time(lambda: docsort.metrics.silhouette(matrix, labels))
    peer = bench.time(lambda: silhouette_score(matrix, labels, metric="cosine"), repeats=1)
    rows = [["docsort", ours.result, ours.seconds], ["scikit-learn", peer.result, peer.seconds]]
    bench.table("Cosine silhouette of 20 Newsgroups' classes", ["", "value", "s"], rows)
