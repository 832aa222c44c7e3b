"""Short texts and abstracts beside their peers, the cost of starting, and what threads gain."""

import os
import subprocess
import sys
import time
from functools import partial

import polars as pl
from sklearn.cluster import BisectingKMeans, KMeans

import docsort
from benchmarks.harness import Bench
from benchmarks.scripts import with_sklearn as peer
from benchmarks.suites.classic import fastcluster_tree, matrix_of, our_tree
from docsort.clustering.auto import auto
from docsort.labelling.names import Namer
from docsort.metrics import ami
from docsort.representation.encoder import default_encoder
from docsort.text.boilerplate import Boilerplate
from docsort.text.settings import TextSettings
from docsort.text.space import fit_space
from docsort.threads import use_threads

DEPENDENCIES = "import chardet, numba, numpy, polars, rich.console, scipy.sparse, typer"


def _labelled(bench: Bench, name: str) -> tuple[list[str], list[str]]:
    table = bench.corpus(name)
    return table["document"].to_list(), table["label"].to_list()


def _abstracts(bench: Bench) -> pl.Series:
    """Cora's and Cranfield's abstracts, made up to 7,000 with Reuters stories of their length."""
    texts = pl.concat(bench.corpus(name)["document"] for name in ("cora", "cranfield"))
    stories = bench.corpus("reuters21578")["document"].unique(maintain_order=True)
    stories = stories.filter(stories.str.len_chars().is_between(500, 2500))
    return pl.concat([texts.filter(texts.str.len_chars() > 100), stories]).head(7000)


def bench_short_texts(bench: Bench) -> None:
    rows = []
    for name in ("stackoverflow", "banking77"):
        texts, labels = _labelled(bench, name)
        count = len(set(labels))

        def halving(texts=texts, count=count):
            return BisectingKMeans(count, n_init=4, random_state=0).fit_predict(peer.matrix(texts))

        for work, method, other in (
            ("by words; the LSA recipe", "auto", partial(peer.cluster, texts, count)),
            ("top-down; BisectingKMeans", "top-down", halving),
        ):
            ours, theirs = bench.race(partial(docsort.cluster, texts, count, method, None), other)
            scores = ami(labels, ours.result.assignments), ami(labels, theirs.result)
            times = ours.seconds, theirs.seconds, theirs.seconds / ours.seconds
            rows.append((f"{name}, {work}", *times, *scores))
        ours, theirs = bench.race(
            partial(docsort.train, texts, labels), partial(peer.classifier().fit, texts, labels)
        )
        times = ours.seconds, theirs.seconds, theirs.seconds / ours.seconds
        rows.append((f"{name}, training; LinearSVC", *times, "", ""))
    header = ("work; peer", "s", "peer s", "speed-up", "AMI", "peer AMI")
    bench.table("Short texts, in the library", header, rows)


def bench_abstracts(bench: Bench) -> None:
    matrix = matrix_of(_abstracts(bench))

    def fit(estimator):
        return [estimator(20, n_init=1, random_state=seed).fit(matrix) for seed in range(3)]

    rows = []
    for work, own, other in (
        ("20 means, three seeds; scikit-learn", partial(fit, docsort.KMeans), partial(fit, KMeans)),
        (
            "average link; fastcluster",
            *(partial(f, matrix, "average") for f in (our_tree, fastcluster_tree)),
        ),
    ):
        ours, theirs = bench.race(own, other)
        rows.append((work, ours.seconds, theirs.seconds, theirs.seconds / ours.seconds))
    bench.table(f"{matrix.shape[0]:,} abstracts", ("work; peer", "s", "peer s", "speed-up"), rows)


def bench_start(bench: Bench) -> None:
    source = bench.scratch / "few.csv"
    bench.corpus("banking77").select("text").sample(150, seed=0).write_csv(source)

    def python(*arguments):
        return partial(
            subprocess.run, [sys.executable, *arguments], capture_output=True, check=True
        )

    command = "-m", "docsort", "cluster", source, "--encoder", "none", "-o", bench.scratch / "o.csv"
    ours, imports = bench.race(python(*command), python("-c", DEPENDENCIES))
    row = ours.seconds, imports.seconds, ours.seconds / imports.seconds
    bench.table(
        "A command on 150 texts, by words", ("s", "importing its libraries, s", "ratio"), [row]
    )


def bench_threads(bench: Bench) -> None:
    """Each main step, and the processor time of two threads beside that of one."""
    os.environ["DOCSORT_CACHE_MB"] = "0"
    titles, tags = _labelled(bench, "stackoverflow")
    posts, _ = _labelled(bench, "20newsgroups")
    space, counts = fit_space(titles, TextSettings(min_df=2))
    _, post_counts = fit_space(posts, TextSettings(min_df=2))
    matrix, once = docsort.Vectorizer(min_df=2).fit_transform(posts), counts.getnnz(axis=1) * 0 + 1
    groups, model = auto(counts, 20, once).labels, docsort.train(titles, tags)
    steps = {
        "boilerplate, 18,846 posts": partial(Boilerplate.learn, posts, once[: len(posts)]),
        "terms, 18,846 posts": partial(fit_space, posts, TextSettings()),
        "finding groups, 18,846 posts": partial(auto, post_counts, 20, once[: len(posts)]),
        "finding groups, 20,000 titles": partial(auto, counts, 20, once),
        "naming, 20,000 titles": partial(Namer(titles, space, counts).name, groups),
        "k-means, 18,846 posts": partial(docsort.KMeans(20).fit, matrix),
        "average link, 7,000 abstracts": partial(our_tree, matrix_of(_abstracts(bench)), "average"),
        "training, 20,000 titles": partial(docsort.train, titles, tags),
        "predicting, 18,846 posts": partial(model.predict, posts),
        "all of cluster by words, 20,000 titles": partial(
            docsort.cluster, titles, 20, encoder=None
        ),
        "all of cluster, 18,846 posts": partial(docsort.cluster, posts, 20),
    }
    if encoder := default_encoder(english=True):
        steps["encoding, 1,000 titles"] = partial(encoder.encode, titles[:1000])
        steps["all of cluster, 2,500 titles"] = partial(docsort.cluster, titles[::8])

    def on_threads(count, work):
        start = time.process_time()
        with use_threads(count):
            work()
        return time.process_time() - start

    rows = []
    for name, work in steps.items():
        one, two = bench.race(partial(on_threads, 1, work), partial(on_threads, 2, work))
        times = one.seconds, two.seconds, one.seconds / two.seconds
        rows.append((name, *times, one.result / one.seconds, two.result / one.result))
    del os.environ["DOCSORT_CACHE_MB"]
    header = ("step", "one thread, s", "two, s", "gain", "cores busy with one", "CPU, two over one")
    bench.table("Threads", header, rows)
