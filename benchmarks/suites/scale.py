"""A million generated documents: beside scikit-learn, against a tenth of them, and on workers."""

import os
import pickle
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import polars as pl

import docsort
from benchmarks import synthetic
from benchmarks.harness import Bench
from benchmarks.scripts import hashing_recipe
from docsort.corpus.runners import LocalRunner
from docsort.files.shards import read_shards
from docsort.metrics import ami
from docsort.tasks.predict import predict

SMALL, LARGE = 100_000, 1_000_000
WARM_UP = 3000
N_CLASSES = 25
COMMANDS = {
    "default clustering": ("cluster",),
    "k-means": ("cluster", "--method", "kmeans", "-k", N_CLASSES),
    "C3M": ("cluster", "--method", "c3m", "-k", N_CLASSES),
    "Naive Bayes": ("train", "--label", "label", "--method", "naive-bayes"),
    "default classifier": ("train", "--label", "label"),
}


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: Path


_runs: dict[tuple[str, int], Run] = {}


def _shards(bench: Bench, count: int) -> Path:
    folder = bench.scratch / f"documents-{count}"
    if not folder.exists():
        synthetic.write_shards(bench.corpora, folder, count)
    return folder


def _python(bench: Bench, output: Path, *arguments: object) -> Run:
    def cpu_seconds() -> float:
        return os.times().children_user + os.times().children_system

    before = cpu_seconds()
    finished = bench.python(*arguments, output)
    return Run(finished.seconds, cpu_seconds() - before, finished.peak_megabytes, output)


def _command(bench: Bench, name: str, count: int) -> Run:
    """The whole command, from raw text to its output file. Each runs once for all the tables."""
    if (name, count) not in _runs:
        if count != WARM_UP:
            _command(bench, name, WARM_UP)
        verb, *options = COMMANDS[name]
        output = bench.scratch / f"{name}-{count}.{'model' if verb == 'train' else 'parquet'}"
        arguments = "-m", "docsort", verb, _shards(bench, count), *options, "-o"
        _runs[name, count] = _python(bench, output, *arguments)
    return _runs[name, count]


def bench_million(bench: Bench) -> None:
    def row(name: str, run: Run) -> tuple[Any, ...]:
        table = pl.read_parquet(run.output, columns=["label", "cluster"])
        score = ami(table["label"].to_list(), table["cluster"].to_numpy())
        return name, table["cluster"].n_unique(), *run[:3], score

    ours = row("docsort cluster, no options", _command(bench, "default clustering", LARGE))
    arguments = hashing_recipe.__file__, _shards(bench, LARGE), ours[1]
    peer = _python(bench, bench.scratch / "peer.parquet", *arguments)
    bench.table(
        f"{LARGE:,} documents of {N_CLASSES} classes, from raw text to a table",
        ("", "groups", "s", "CPU s", "peak MB", "AMI"),
        [ours, row("HashingVectorizer, TF-IDF, MiniBatchKMeans", peer)],
    )


def bench_growth(bench: Bench) -> None:
    rows = []
    for name in COMMANDS:
        small, large = _command(bench, name, SMALL), _command(bench, name, LARGE)
        growth = large.seconds / small.seconds, large.cpu_seconds / small.cpu_seconds
        rows.append((name, small.seconds, large.seconds, *growth, small.megabytes, large.megabytes))
    bench.table(
        f"From {SMALL:,} documents to {LARGE:,}",
        ("", "small s", "large s", "growth", "CPU growth", "small MB", "large MB"),
        rows,
    )


def bench_predict_memory(bench: Bench) -> None:
    model, rows = _command(bench, "default classifier", SMALL).output, []
    for count in (SMALL, LARGE):
        arguments = "-m", "docsort", "predict", model, _shards(bench, count), "-o"
        rows.append((f"{count:,}", *_python(bench, bench.scratch / "out.parquet", *arguments)[:3]))
    bench.table("docsort predict", ("documents", "s", "CPU s", "peak MB"), rows)


def bench_workers(bench: Bench) -> None:
    from distributed import Client, LocalCluster

    model = _command(bench, "default classifier", SMALL).output
    jobs = {
        "default clustering": lambda source, client: docsort.cluster(source, scheduler=client),
        "Naive Bayes": lambda source, client: docsort.train(
            source, "label", "naive-bayes", scheduler=client
        ),
        "predict": lambda source, client: predict(
            model, source, bench.scratch / "parts.parquet", scheduler=client
        ),
    }
    source, seconds = _shards(bench, LARGE), defaultdict(list)
    for n_workers in (1, 2):
        with (
            LocalCluster(
                n_workers=n_workers,
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address="127.0.0.1:0",
                scheduler_kwargs={"dashboard": False},
                env={"POLARS_MAX_THREADS": "1"},
            ) as cluster,
            Client(cluster) as client,
        ):
            for name, job in jobs.items():
                job(_shards(bench, WARM_UP), client)
                timed = bench.time(lambda job=job, client=client: job(source, client), repeats=1)
                seconds[name].append(timed.seconds)
    bench.table(
        f"{LARGE:,} documents on workers of one thread",
        ("", "one worker s", "two workers s", "speed-up"),
        [(name, one, two, one / two) for name, (one, two) in seconds.items()],
    )


def bench_bytes_moved(bench: Bench) -> None:
    """The pickled size of each step of k-means, which a worker gets once, and of its results."""
    steps, results, run_steps = {}, defaultdict(list), LocalRunner.map

    def weigh(runner: LocalRunner, step: Any, *lists: Any) -> list[Any]:
        found, name = run_steps(runner, step, *lists), getattr(step, "func", step).__name__
        steps[name] = len(pickle.dumps(step)) / 1e6
        results[name] += [len(pickle.dumps(result)) / 1e6 for result in found]
        return found

    shards = read_shards(_shards(bench, SMALL))
    with patch.object(LocalRunner, "map", weigh):
        found = docsort.cluster(shards, N_CLASSES, "kmeans")
    bench.table(
        f"k-means on {SMALL:,} documents: {len(shards)} shards, {N_CLASSES} centres, "
        f"{found.sample.fit.corpus.space.n_columns:,} terms",
        ("step", "rounds", "MB to each worker a round", "MB from each shard a round"),
        [
            (name.strip("_"), len(sizes) // len(shards), steps[name], sum(sizes) / len(sizes))
            for name, sizes in results.items()
        ],
    )
