"""Reading beside pandas, streaming in flat memory, and the silhouette beside scikit-learn's."""

import email
import email.policy
import mailbox
import time
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import bibtexparser
import pandas as pd
import polars as pl
import rispy
from bibtexparser.middlewares import LatexDecodingMiddleware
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
    rows = []
    for name in ("20newsgroups", "agnews", "banking77"):
        table = bench.corpus(name).select("id", "text", "label")
        for suffix, read in PANDAS.items():
            path = bench.scratch / f"{name}.{suffix}"
            write_table(table, path)
            ours = bench.time(lambda path=path: docsort.read(path).texts)
            peer = bench.time(lambda path=path, read=read: read(path)["text"].tolist())
            rows.append([name, suffix, ours.seconds, peer.seconds, peer.seconds / ours.seconds])
    header = ["corpus", "format", "docsort, s", "pandas, s", "speed-up"]
    bench.table("From a file to a list of texts", header, rows)


def bench_exports(bench: Bench, size: int = 10_000) -> None:
    """Each format beside the usual script for it, and how its time grows with its size."""
    news = bench.corpus("agnews").select(pl.col("title", "text").str.replace_all(r"[\\{}\s]+", " "))
    rows = []
    for name, (write, peer) in EXPORTS.items():
        path = bench.scratch / name
        write(news.head(size // 10), path)
        tenth = _cpu_seconds(docsort.read, path)
        write(news.sample(size, with_replacement=True, seed=0), path)
        ours, theirs = _cpu_seconds(docsort.read, path), _cpu_seconds(peer, path)
        rows.append([name, ours, theirs, theirs / ours, ours / tenth])
    header = ["file", "docsort, s", "usual script, s", "speed-up", "time over a tenth's"]
    bench.table(f"Exports of {size:,} documents, in CPU time", header, rows)


def _cpu_seconds(read: Callable[[Path], Any], path: Path) -> float:
    runs: list[float] = []
    while len(runs) < 5 and sum(runs) < 2:
        start = time.process_time()
        read(path)
        runs.append(time.process_time() - start)
    return min(runs)


def _from_template(record: str) -> Callable[[pl.DataFrame, Path], Any]:
    def write(table: pl.DataFrame, path: Path) -> None:
        rows = enumerate(table.iter_rows())
        path.write_text("".join(record.format(number, *row) for number, row in rows), "utf-8")

    return write


def _write_zip(table: pl.DataFrame, path: Path) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("news.csv", table.write_csv())


def _texts(records: Any, *columns: str) -> list[str]:
    frame = pd.DataFrame(records)
    return (frame[columns[0]] + "\n" + frame[columns[1]]).tolist()


def _bibtex_script(path: Path) -> list[str]:
    library = bibtexparser.parse_file(str(path), append_middleware=[LatexDecodingMiddleware()])
    return _texts([dict(entry.items()) for entry in library.entries], "title", "abstract")


def _mbox_script(path: Path) -> list[str]:
    box = mailbox.mbox(path, partial(email.message_from_binary_file, policy=email.policy.default))
    rows = [(one["subject"], one.get_body().get_content(), one["date"], one["from"]) for one in box]
    box.close()
    return _texts(pd.DataFrame(rows, columns=["title", "text", "date", "sender"]), "title", "text")


EXPORTS: dict[str, tuple[Callable[[pl.DataFrame, Path], Any], Callable[[Path], Any]]] = {
    "papers.ris": (
        _from_template(
            "TY  - JOUR\nTI  - {1}\nAU  - A, B.\nAU  - C, D.\nPY  - 2020\nAB  - {2}\nER  - \n\n"
        ),
        lambda path: _texts(rispy.load(path, encoding="utf-8"), "title", "abstract"),
    ),
    "savedrecs.txt": (
        _from_template("PT J\nAU A, B\n   C, D\nTI {1}\nAB {2}\nPY 2020\nUT WOS:{0}\nER\n\n"),
        lambda path: _texts(
            rispy.load(path, encoding="utf-8", implementation=rispy.WokParser),
            "document_title",
            "abstract",
        ),
    ),
    "papers.bib": (
        _from_template("@article{{k{0},\n title={{{1}}},\n year=2020,\n abstract={{{2}}}\n}}\n"),
        _bibtex_script,
    ),
    "mail.mbox": (
        _from_template(
            "From a@example.org Mon Mar  2 10:00:00 2026\nFrom: a@example.org\n"
            "Date: Mon, 2 Mar 2026 10:00:00 +0000\nSubject: {1}\n\n {2}\n\n"
        ),
        _mbox_script,
    ),
    "fasttext.txt": (
        _from_template("__label__news {1} {2}\n"),
        lambda path: pd.DataFrame(
            line.removeprefix("__label__").split(" ", 1)
            for line in path.read_text("utf-8").splitlines()
        )[1].tolist(),
    ),
    "news.xlsx": (write_table, lambda path: _texts(pd.read_excel(path), "title", "text")),
    "news.zip": (_write_zip, lambda path: _texts(pd.read_csv(path), "title", "text")),
}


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
