"""The default clustering beside scikit-learn's LSA recipe and BERTopic."""

import os
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import polars as pl

import docsort
from benchmarks.harness import Bench
from benchmarks.scripts import with_sklearn as recipe
from docsort.metrics import ami, ari
from docsort.representation.encoder import load_encoder

CORPORA = ("bbc", "agnews", "20newsgroups", "stackoverflow", "banking77")
MINILM = "Xenova/all-MiniLM-L6-v2"
SEEDS = range(3)


def _labelled(bench: Bench, name: str) -> tuple[list[str], list[str]]:
    corpus = bench.corpus(name, "test" if name == "agnews" else None)
    return corpus["document"].to_list(), corpus["label"].to_list()


def _by_corpus(bench: Bench, title: str, columns: list[dict[str, float]]) -> None:
    rows = [(name, *(float(column[name]) for column in columns)) for name in columns[0]]
    bench.table(title, ("", *CORPORA, "mean"), [(*row, float(np.mean(row[1:]))) for row in rows])


def bench_quality(bench: Bench) -> None:
    columns = []
    for name in CORPORA:
        texts, gold = _labelled(bench, name)
        count = len(set(gold))
        given = [docsort.cluster(texts, count, seed=seed).assignments for seed in SEEDS]
        free = [docsort.cluster(texts, seed=seed).assignments for seed in SEEDS]
        peer = [recipe.cluster(texts, count, seed) for seed in SEEDS]
        columns.append(
            {
                "docsort, k given: AMI": np.mean([ami(gold, found) for found in given]),
                "LSA recipe, k given: AMI": np.mean([ami(gold, found) for found in peer]),
                "docsort, k chosen: AMI": np.mean([ami(gold, found) for found in free]),
                "docsort, k chosen: ARI": np.mean([ari(gold, found) for found in free]),
                "groups chosen": np.mean([found.max() + 1 for found in free]),
            }
        )
    _by_corpus(bench, "Clustering, mean of three seeds", columns)


def bench_encoder(bench: Bench) -> None:
    columns = []
    for name in CORPORA:
        texts, gold = _labelled(bench, name)
        runs = [docsort.cluster(texts, len(set(gold)), encoder=MINILM, seed=seed) for seed in SEEDS]
        columns.append({"AMI": np.mean([ami(gold, found.assignments) for found in runs])})
    _by_corpus(bench, "With MiniLM, k given, mean of three seeds", columns)


def bench_links(bench: Bench) -> None:
    papers = docsort.read(bench.corpora / "cora.parquet", label="label")
    rows = []
    for name, links in (("text", None), ("text and links", bench.corpora / "cora-edges.parquet")):
        runs = [docsort.cluster(papers, 7, links=links, seed=seed) for seed in SEEDS]
        rows.append((name, float(np.mean([found.scores()["ami"] for found in runs]))))
    bench.table("Cora, k given, mean of three seeds", ("", "AMI"), rows)


def bench_speed(bench: Bench) -> None:
    texts, gold = _labelled(bench, "20newsgroups")
    source, output = bench.corpora / "20newsgroups.parquet", bench.scratch / "groups.csv"
    docsort.cluster(texts[:3000])
    rows = []
    for name, work in {
        "docsort.cluster": lambda: docsort.cluster(texts).assignments,
        "docsort.cluster, k = 20": lambda: docsort.cluster(texts, 20).assignments,
        "LSA recipe, k = 20": lambda: recipe.cluster(texts, 20),
    }.items():
        timed = bench.time(work)
        rows.append((name, timed.seconds, ami(gold, timed.result)))
    for name, arguments in {
        "docsort cluster -k 20": ("-m", "docsort", "cluster", source, "-k", 20, "-o", output),
        "LSA recipe as a script": (Path(recipe.__file__), "cluster", source, output, 20),
    }.items():
        seconds = min(bench.python(*arguments).seconds for _ in range(bench.repeats))
        rows.append((name, seconds, ami(gold, pl.read_csv(output)["cluster"].to_numpy())))
    bench.table("20 Newsgroups from raw text", ("", "s", "AMI"), rows)


def bench_bertopic(bench: Bench) -> None:
    if not find_spec("bertopic"):
        print("\nSkipped BERTopic, which is not installed.")
        return
    from bertopic import BERTopic
    from tokenizers import Tokenizer

    texts, gold = _labelled(bench, "20newsgroups")
    # BERTopic's encoder reads a document's first 256 tokens, so it is given no more.
    tokenizer = Tokenizer.from_pretrained(MINILM)
    tokenizer.padding = tokenizer.truncation = None
    compiled = tokenizer.compile()
    openings = [compiled.decode(compiled.encode(text).ids[:250]) for text in texts]
    os.environ["DOCSORT_CACHE"] = str(bench.scratch)
    encoding = bench.time(lambda: load_encoder(MINILM).encode(openings), 1)
    del os.environ["DOCSORT_CACHE"]
    BERTopic().fit(texts[:4500], encoding.result[:4500])  # UMAP compiles on first use.
    topics = bench.time(lambda: BERTopic().fit_transform(texts, encoding.result)[0], 1)
    docsort.cluster(texts[:3000])
    ours = bench.time(lambda: docsort.cluster(texts))
    total = encoding.seconds + topics.seconds
    rows = [
        ("BERTopic: int8 MiniLM", encoding.seconds, ""),
        ("BERTopic: topics", topics.seconds, ami(gold, topics.result)),
        ("docsort.cluster", ours.seconds, ami(gold, ours.result.assignments)),
        ("ratio", total / ours.seconds, ""),
    ]
    bench.table("20 Newsgroups, raw text to named groups, no options", ("", "s", "AMI"), rows)
