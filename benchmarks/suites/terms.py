"""Text to terms, and k-means on them, beside scikit-learn."""

import os
import time

import numpy as np
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

import docsort
from benchmarks.harness import Bench
from docsort.text.language import languages_in

PLAIN = {"stem": False, "stop_words": False}
CYRILLIC = str.maketrans(
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ",
    "абцдефгхийклмнопщрстувшжызАБЦДЕФГХИЙКЛМНОПЩРСТУВШЖЫЗ",
)
# Memory that a fit adds at its peak, once imports and the corpus are in place.
PEAK = """
import sys, polars, psutil, threading, time
from sklearn.feature_extraction.text import TfidfVectorizer
from docsort import Vectorizer
texts = polars.read_parquet(sys.argv[1])["text"].to_list()
vectorizer = {}
vectorizer.fit_transform(texts[:20])
process = psutil.Process()
seen = [process.memory_info().rss]
def watch():
    while True:
        seen.append(process.memory_info().rss)
        time.sleep(0.001)
threading.Thread(target=watch, daemon=True).start()
rows = vectorizer.fit_transform(texts)
print((max(*seen, process.memory_info().rss) - seen[0]) / 1e6)
"""


def bench_vectorizer(bench: Bench) -> None:
    news = bench.corpus("20newsgroups")["document"].to_list()
    cases = [
        ("like for like", news, PLAIN, {}),
        ("stems, stop words and detection", news, {}, {}),
        ("in Cyrillic letters", [text.translate(CYRILLIC) for text in news], PLAIN, {}),
        ("with bigrams", news, PLAIN, {"ngram_range": (1, 2)}),
    ]
    rows = []
    for name, texts, own, shared in cases:
        ours = docsort.Vectorizer(**own, **shared)
        serial = docsort.Vectorizer(**own, **shared, n_jobs=1)
        theirs = TfidfVectorizer(sublinear_tf=True, dtype=np.float32, **shared)
        ours.fit_transform(texts[:50])
        both, one, peer = (
            bench.time(lambda e=each, texts=texts: e.fit_transform(texts), 5).seconds
            for each in (ours, serial, theirs)
        )
        rows.append((name, both, peer, peer / both, peer / one))
    header = ("20 Newsgroups", "docsort s", "scikit-learn s", "ratio", "ratio on one thread")
    bench.table("Vectorizer against TfidfVectorizer", header, rows)


def bench_word_counts(bench: Bench) -> None:
    news = bench.corpus("20newsgroups")["document"].to_list()
    peer = bench.time(lambda: CountVectorizer().fit_transform(news), 2).seconds
    rows = []
    for n_jobs in (1, 2):
        ours = docsort.Vectorizer(**PLAIN, weighting="count", n_jobs=n_jobs)
        seconds = bench.time(lambda ours=ours: ours.fit_transform(news), 5).seconds
        rows.append((n_jobs, seconds, peer, peer / seconds))
    header = ("threads", "docsort s", "scikit-learn s", "ratio")
    bench.table("Vectorizer against CountVectorizer on 20 Newsgroups", header, rows)


def bench_languages(bench: Bench) -> None:
    rows = []
    for (name,), corpus in bench.corpus("sib200").group_by("language", maintain_order=True):
        texts, gold = corpus["document"].to_list(), corpus["label"].to_list()
        [language, *_] = languages_in(texts)
        openings = [text[:20] for text in texts]
        found = [next(iter(languages_in(openings[start::100])), "") for start in range(100)]
        groups = [docsort.cluster(texts, 7, encoder=None, seed=seed) for seed in range(4)]
        ami = float(np.mean([docsort.metrics.ami(gold, each.labels) for each in groups]))
        rows.append((name, language, found.count(language), ami))
    header = ("sib200", "detected", "% the same from ten 20-character texts", "AMI on words alone")
    bench.table("Languages", header, rows)


def bench_vectorizer_memory(bench: Bench) -> None:
    rows = []
    for options in ("", "ngram_range=(1, 2)"):
        makers = (
            f"Vectorizer(stem=False, stop_words=False, {options})",
            f"TfidfVectorizer({options})",
        )
        path = bench.corpora / "20newsgroups.parquet"
        peaks = [float(bench.python("-c", PEAK.format(maker), path).output) for maker in makers]
        rows.append((options or "words", *peaks))
    bench.table("Peak memory added by a fit, MB", ("", "docsort", "scikit-learn"), rows)


def bench_kmeans(bench: Bench) -> None:
    rows = []
    for name in ("20newsgroups", "bbc", "stackoverflow", "banking77"):
        corpus = bench.corpus(name)
        matrix = docsort.Vectorizer(min_df=2).fit_transform(corpus["document"])
        gold, count = corpus["label"].to_list(), corpus["label"].n_unique()
        docsort.KMeans(2).fit(matrix[:50])
        figures = []
        for estimator in (docsort.KMeans, KMeans):
            fits = [estimator(count, n_init=1, random_state=seed) for seed in range(5)]
            runs = [bench.time(lambda fit=fit, X=matrix: fit.fit_predict(X), 1) for fit in fits]
            scores = [docsort.metrics.ami(gold, run.result) for run in runs]
            figures.append((float(np.mean([run.seconds for run in runs])), float(np.mean(scores))))
        (ours, our_ami), (theirs, their_ami) = figures
        rows.append((name, ours, theirs, theirs / ours, our_ami, their_ami))
    header = ("corpus", "docsort s", "scikit-learn s", "ratio", "docsort AMI", "scikit-learn AMI")
    bench.table("k-means, one start, mean of five seeds", header, rows)


def bench_first_use(bench: Bench) -> None:
    bbc, model = bench.corpora / "bbc.parquet", bench.scratch / "first.model"
    commands = {
        "cluster": ("cluster", bbc),
        "cluster --report": ("cluster", bbc, "--report", bench.scratch / "first.html"),
        "train": ("train", bbc, "--label", "label", "-o", model),
        "search": ("search", bbc, "election"),
        **{
            f"--method {method}": ("cluster", bbc, "-k", 5, "--method", method)
            for method in ("agglomerative", "kmedoids", "c3m")
        },
    }
    cache = bench.scratch / f"compiled-{time.time_ns()}"
    env = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    rows = []
    for name, arguments in commands.items():
        cold, warm = (bench.python("-m", "docsort", *arguments, env=env).seconds for _ in range(2))
        rows.append((name, cold - warm))
    rows.append(("all", sum(seconds for _, seconds in rows)))
    bench.table("First use, one after another from an empty cache", ("command", "extra s"), rows)
