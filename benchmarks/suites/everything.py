"""Every feature through every interface, on text that no setting was chosen on.

Documents are spliced from Reuters and film reviews. Short ones keep their first 12 words; long ones
join two. The non-Latin versions swap in Cyrillic letters. docsort goes by words, as its peer does.
"""

import random
from collections.abc import Iterator
from pathlib import Path

import httpx
import joblib
import polars as pl
from sklearn.cluster import BisectingKMeans, KMeans

import docsort
from benchmarks import synthetic
from benchmarks.harness import Bench
from benchmarks.scripts import with_sklearn as peer
from benchmarks.suites.terms import CYRILLIC
from benchmarks.suites.web import running_server
from docsort.report.write import write_report

SOURCES = ("reuters21578", "movie-polarity")
N_CLASSES = 8
BY_WORDS = "--encoder", "none"
KINDS = [("short", "Latin"), ("long", "Latin"), ("short", "Cyrillic"), ("long", "Cyrillic")]


def _table(bench: Bench, size: int, length: str, script: str) -> pl.DataFrame:
    table = synthetic.documents(bench.corpora, size, sources=SOURCES, n_classes=N_CLASSES)
    text = pl.col.text
    if length == "short":
        text = text.str.split(" ").list.head(12).list.join(" ")
    else:
        text = text + " " + text.shuffle(seed=0).over("label")
    table = table.with_columns(text)
    if script == "Cyrillic":
        table = table.with_columns(text=pl.Series([t.translate(CYRILLIC) for t in table["text"]]))
    return table


def _inputs(bench: Bench, size: int) -> Iterator[tuple[str, pl.DataFrame, str]]:
    """Each kind of input, with a query. The largest size has the two extreme kinds only."""
    for length, script in KINDS if size < 100_000 else KINDS[::3]:
        table = _table(bench, size, length, script)
        words = [word for word in " ".join(table["text"][:20]).split() if len(word) > 5]
        yield f"{length} {script}", table, " ".join(random.Random(0).sample(words, 2))


def _print(bench: Bench, title: str, columns: dict[str, dict[str, tuple[float, float]]]) -> None:
    jobs = next(iter(columns.values()))
    rows = [
        (job, *(f"{c[job][0]:.3g} s, {c[job][1] / c[job][0]:.1f}x" for c in columns.values()))
        for job in jobs
    ]
    bench.table(title, ("", *columns), rows)


def _commands(bench: Bench, table: pl.DataFrame, query: str) -> dict[str, tuple[float, float]]:
    source, out = bench.scratch / "documents.csv", bench.scratch / "out.csv"
    ours, theirs, mtx = (bench.scratch / name for name in ("ours.model", "theirs.pkl", "out.mtx"))
    table.write_csv(source)
    labelled = source, "--label", "label"
    jobs = {
        "cluster": ((source, "-k", N_CLASSES, "-o", out, *BY_WORDS), (out, N_CLASSES)),
        "train": ((*labelled, "-o", ours, *BY_WORDS), (theirs,)),
        "predict": ((ours, source, "-o", out), (out, theirs)),
        "evaluate": ((ours, *labelled), (out, theirs)),
        "search": ((source, query, "-o", out), (out, query)),
        "validate": ((source, "--clusters", "label"), (out,)),
        "matrix": ((source, "-o", mtx), (mtx,)),
    }

    def seconds(*arguments: object) -> float:
        return min(bench.python(*arguments).seconds for _ in range(2 if len(table) < 1000 else 1))

    return {
        job: (
            seconds("-m", "docsort", job, *own),
            seconds(Path(peer.__file__), job, source, *other),
        )
        for job, (own, other) in jobs.items()
    }


def _library(bench: Bench, table: pl.DataFrame, query: str) -> dict[str, tuple[float, float]]:
    texts, labels = table["text"].to_list(), table["label"].to_list()
    ours, theirs = bench.scratch / "ours.model", bench.scratch / "theirs.pkl"
    figures = {}

    def compare(job: str, own, other):
        """`other` is the peer's work, or the name of an earlier job whose peer is the baseline."""
        repeats = 3 if len(table) < 1000 else 1
        mine = bench.time(own, repeats)
        if isinstance(other, str):
            figures[f"{job} (against {other})"] = mine.seconds, figures[other][1]
            return mine.result, None
        peers = bench.time(other, repeats)
        figures[job] = mine.seconds, peers.seconds
        return mine.result, peers.result

    def by_method(method: str):
        return lambda: docsort.cluster(texts, N_CLASSES, method, None)

    def on_tfidf(estimator):
        return lambda: estimator(N_CLASSES, n_init=4, random_state=0).fit(peer.matrix(texts))

    found, _ = compare("cluster", by_method("auto"), lambda: peer.cluster(texts, N_CLASSES))
    compare("report", lambda: write_report(found, bench.scratch / "report.html"), "cluster")
    compare("save groups", lambda: found.save(ours), "cluster")
    compare("assign", lambda: docsort.load(ours).assign(texts), "cluster")
    compare("kmeans", by_method("kmeans"), on_tfidf(KMeans))
    compare("top-down", by_method("top-down"), on_tfidf(BisectingKMeans))
    compare("c3m", by_method("c3m"), "kmeans")
    model, pipeline = compare(
        "train",
        lambda: docsort.train(texts, labels, encoder=None),
        lambda: peer.classifier().fit(texts, labels),
    )
    compare("save", lambda: model.save(ours), lambda: joblib.dump(pipeline, theirs))
    compare("load", lambda: docsort.load(ours), lambda: joblib.load(theirs))
    compare("predict", lambda: model.predict(texts), lambda: pipeline.predict(texts))
    compare(
        "explain 100, against predicting each",
        lambda: [model.explain(text) for text in texts[:100]],
        lambda: [pipeline.predict([text]) for text in texts[:100]],
    )
    compare("search", lambda: docsort.search(texts, query), lambda: peer.search(texts, query))
    compare(
        "validate", lambda: docsort.validate(texts, labels), lambda: peer.validate(texts, labels)
    )
    return figures


def _service(bench: Bench, table: pl.DataFrame, query: str) -> dict[str, tuple[float, float]]:
    texts, path = table["text"].to_list(), bench.scratch / "served.model"
    model = docsort.train(texts, table["label"], encoder=None)
    found = docsort.cluster(texts, N_CLASSES, encoder=None)
    hits = texts[:1000]
    routes = {
        model: {
            "classify": ({"texts": texts}, lambda: model.sort(texts)),
            "explain": ({"text": texts[0]}, lambda: model.explain(texts[0])),
            "cluster": (
                {"texts": texts},
                lambda: docsort.cluster(texts, encoder=None),
            ),
            "cluster-results": ({"texts": hits}, lambda: docsort.cluster_results(hits)),
        },
        found: {"assign": ({"texts": texts}, lambda: found.assign(texts))},
    }
    figures = {}
    for served, calls in routes.items():
        served.save(path)
        with (
            running_server("docsort", "serve", path, "--max-megabytes", 100, warm=True) as (
                port,
                _,
            ),
            httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=300) as client,
        ):
            for route, (body, call) in calls.items():
                posted = bench.time(
                    lambda r=route, b=body: client.post(r, json=b).raise_for_status()
                )
                figures[route] = posted.seconds, bench.time(call).seconds
    return figures


def _run(bench: Bench, measure, title: str, sizes: tuple[int, ...]) -> None:
    measure(bench, *next(_inputs(bench, 3000))[1:])  # Compile first.
    for size in sizes:
        columns = {
            kind: measure(bench, table, query) for kind, table, query in _inputs(bench, size)
        }
        _print(bench, f"{title}, {size:,} documents", columns)


def bench_commands(bench: Bench) -> None:
    _run(bench, _commands, "Whole commands against scikit-learn scripts", (200, 20_000))


def bench_library(bench: Bench) -> None:
    _run(bench, _library, "The library against scikit-learn", (200, 20_000))


def bench_service(bench: Bench) -> None:
    _run(bench, _service, "One HTTP request against the library call", (200, 20_000))


def bench_large_commands(bench: Bench) -> None:
    _run(bench, _commands, "Whole commands against scikit-learn scripts", (200_000,))


def bench_large_library(bench: Bench) -> None:
    _run(bench, _library, "The library against scikit-learn", (200_000,))
