"""Hierarchies, k-medoids and C3M. Peers start from the same TF-IDF matrix as we do."""

import sys
import time
from functools import partial

import numpy as np
from scipy import sparse

from benchmarks.harness import Bench
from benchmarks.synthetic import documents
from docsort.clustering.agglomerative import agglomerative
from docsort.clustering.c3m import WEIGHTING, c3m
from docsort.clustering.kmeans import kmeans
from docsort.clustering.kmedoids import kmedoids
from docsort.metrics import ami
from docsort.metrics.hypothesis import cluster_hypothesis
from docsort.text.settings import TextSettings
from docsort.text.space import fit_space


def matrix_of(texts, weighting="tfidf"):
    space, counts = fit_space(texts.to_list(), TextSettings(weighting=weighting))
    return space.weigh(counts)


def our_tree(matrix, linkage):
    return agglomerative(matrix, 1, linkage=linkage).linkage[:, 2].sum()


def fastcluster_tree(matrix, linkage):
    import fastcluster
    from scipy.spatial.distance import squareform
    from sklearn.metrics.pairwise import cosine_distances

    condensed = squareform(cosine_distances(matrix), checks=False)
    return fastcluster.linkage(condensed, linkage, preserve_input=False)[:, 2].sum()


def our_medoids(matrix, count):
    return kmedoids(matrix, int(count)).evidence["loss"]


def fasterpam_medoids(matrix, count):
    from kmedoids import fasterpam
    from sklearn.metrics.pairwise import cosine_distances

    return fasterpam(cosine_distances(matrix), int(count), random_state=0).loss


def alone(bench, function, matrix, option):
    """Seconds, peak megabytes and result of a function above, run in a process of its own."""
    path = bench.scratch / "matrix.npz"
    sparse.save_npz(path, matrix, compressed=False)
    function(matrix[:100], option)  # The compiler's memory is not the method's.
    finished = bench.python("-m", __name__, function.__name__, path, option)
    seconds, result = map(float, finished.output.split())
    return seconds, finished.peak_megabytes, result


def bench_exact(bench: Bench) -> None:
    matrix = matrix_of(bench.corpus("20newsgroups")["document"])
    matrix = matrix[matrix.getnnz(axis=1) > 0]
    trees, rows = (our_tree, fastcluster_tree), []
    for name, (ours, peer), option in [
        ("average link; fastcluster", trees, "average"),
        ("complete link; fastcluster", trees, "complete"),
        ("single link; fastcluster", trees, "single"),
        ("20 medoids; FasterPAM", (our_medoids, fasterpam_medoids), 20),
    ]:
        seconds, megabytes, result = alone(bench, ours, matrix, option)
        peer_seconds, peer_megabytes, peer_result = alone(bench, peer, matrix, option)
        times = seconds, peer_seconds, peer_seconds / seconds
        rows.append([name, *times, megabytes, peer_megabytes, f"{result / peer_result:.5f}"])
    bench.table(
        "Exact methods on 20 Newsgroups",
        ["method; peer", "s", "peer s", "speed-up", "MB", "peer MB", "heights or loss / peer's"],
        rows,
    )


def bench_large_tree(bench: Bench) -> None:
    matrix = matrix_of(documents(bench.corpora, 200_000)["text"])
    bench.table(
        "A full tree over 200,000 synthetic documents",
        ["linkage", "s", "peak MB"],
        [
            [linkage, *alone(bench, our_tree, matrix, linkage)[:2]]
            for linkage in ("average", "ward")
        ],
    )


def bench_agreement(bench: Bench) -> None:
    rows = []
    for name in ("bbc", "tempo-id", "banking77", "20newsgroups"):
        table = bench.corpus(name)
        matrix, gold = matrix_of(table["document"]), table["label"].to_list()
        quarter = int(2e-6 * len(gold) ** 2 / 4)
        for linkage in ("ward", "average", "complete"):
            cluster = partial(agglomerative, matrix, len(set(gold)), linkage=linkage)
            exact, large = cluster().labels, cluster(memory_mb=quarter).labels
            scores = ami(gold, exact), ami(gold, large), ami(exact, large)
            rows.append([name, linkage, *(f"{score:.3f}" for score in scores)])
    bench.table(
        "The large mode, given a quarter of the exact tree's memory: AMI at the gold count",
        ["corpus", "linkage", "exact", "large", "between the two"],
        rows,
    )


def bench_c3m(bench: Bench) -> None:
    news, spliced = bench.corpus("20newsgroups")["document"], documents(bench.corpora, 200_000)
    rows = []
    for name, texts in [
        ("20 Newsgroups", news),
        ("20,000 synthetic", spliced["text"][:20_000]),
        ("200,000 synthetic", spliced["text"]),
    ]:
        ours = bench.time(partial(c3m, matrix_of(texts, WEIGHTING), 20))
        means = bench.time(partial(kmeans, matrix_of(texts), 20, n_init=1), repeats=2)
        rows.append([name, ours.seconds, means.seconds])
    bench.table("C3M at 20 clusters", ["documents", "s", "our k-means, one start, s"], rows)


def bench_cranfield(bench: Bench) -> None:
    table = bench.corpus("cranfield")
    row_of = {name: row for row, name in enumerate(table["id"])}
    relevant: dict[str, list[int]] = {}
    for query, _, name, grade in np.loadtxt(bench.corpora / "cranfield-qrels.txt", str):
        if int(grade) > 0:
            relevant.setdefault(query, []).append(row_of[name])
    rows = []
    for weighting in ("count", "presence", "tfidf"):
        labels = c3m(matrix_of(table["text"], weighting)).labels
        test = cluster_hypothesis(labels, relevant.values())
        targets = test.observed.mean(), test.expected.mean()
        rows.append([weighting, labels.max() + 1, *targets, test.p_value])
    bench.table(
        "C3M on Cranfield: target clusters a query",
        ["weighting", "clusters", "C3M", "random", "p"],
        rows,
    )


if __name__ == "__main__":
    run, loaded, option = globals()[sys.argv[1]], sparse.load_npz(sys.argv[2]), sys.argv[3]
    run(loaded[:100], option)
    start = time.perf_counter()
    result = run(loaded, option)
    print(time.perf_counter() - start, result)
