"""Search-result clustering on AMBIENT, and corpus search."""

from functools import partial

import numpy as np

import docsort
from benchmarks.harness import Bench
from docsort.tasks.search import SearchIndex

# Carrot2 4.8.6 at its defaults, with the query as hint. It needs Java, and is not run here.
CARROT2 = [
    ["Carrot2 Lingo (recorded)", "all 44", 0.361, 0.589, 38.0],
    ["Carrot2 STC (recorded)", "all 44", 0.430, 0.625, 4.0],
]


def bench_ambient(bench: Bench) -> None:
    """All 100 results are grouped; those with a subtopic are scored, each in its best group."""
    figures = []
    for results in bench.corpus("ambient").partition_by("query", maintain_order=True):
        work = partial(docsort.cluster_results, results["document"].to_list(), results["query"][0])
        timed = bench.time(work, bench.repeats + 1)
        assignments = timed.result.assignments
        singletons = np.where(assignments < 0, -1 - np.arange(len(results)), assignments)
        gold = np.array(results["label"].fill_null("").to_list())
        scored = gold[gold != ""], singletons[gold != ""]
        ari, b_cubed = docsort.metrics.ari(*scored), docsort.metrics.b_cubed(*scored)
        figures.append([ari, b_cubed[-1], 1000 * timed.seconds])
    halves = {
        "odd-numbered (settings chosen here)": figures[::2],
        "even-numbered (held out)": figures[1::2],
        "all 44": figures,
    }
    bench.table(
        "Search results: AMBIENT",
        ["method", "queries", "ARI", "B-cubed F1", "warm ms a query"],
        [["docsort", half, *np.mean(rows, axis=0)] for half, rows in halves.items()] + CARROT2,
    )


def bench_corpus_search(bench: Bench) -> None:
    texts = bench.corpus("20newsgroups")["document"].to_list()
    built = bench.time(partial(SearchIndex, texts))
    rows = [["build the index", 1000 * built.seconds]]
    for limit in (100, 1000):
        timed = bench.time(partial(built.result.search, "drive speed", limit), bench.repeats + 1)
        rows.append([f"search and group {limit:,} hits", 1000 * timed.seconds])
    bench.table("Search: 20 Newsgroups", ["work", "ms"], rows)
