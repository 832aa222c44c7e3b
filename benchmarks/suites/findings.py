"""What breakdowns add to a run, and how often findings are false or missed."""

from dataclasses import replace

import numpy as np
import polars as pl

import docsort
from benchmarks.harness import Bench
from docsort.themes.breakdowns import Breakdown
from docsort.themes.findings import findings_of
from docsort.themes.segments import segments_of

BY, TIME = ["airline", "sentiment", "length"], "date"
SIZES = (300, 2000, 14_640)


def _tweets(bench: Bench, size: int) -> pl.DataFrame:
    """`length` stands in for a skewed numeric column."""
    tweets = bench.corpus("airline-tweets").sample(size, seed=0)
    return tweets.select(
        "text", "airline", "sentiment", TIME, length=pl.col("text").str.len_chars()
    )


def bench_breakdown_time(bench: Bench) -> None:
    """Against a warm run on words alone, which is the quickest that a run can be."""
    rows = []
    for size in SIZES:
        documents = docsort.read(_tweets(bench, size), text="text")
        found = docsort.cluster(documents, encoder=None)
        run = bench.time(lambda documents=documents: docsort.cluster(documents, encoder=None))
        added = bench.time(lambda found=found: found.analyse(BY, TIME).findings)
        rows.append((size, run.seconds, added.seconds, f"{added.seconds / run.seconds:.1%}"))
    header = ("documents", "clustering, s", "four breakdowns and findings, s", "added")
    bench.table("Breakdowns of airline-tweets (target: under 10%)", header, rows)


def bench_false_findings(bench: Bench, runs: int = 1000) -> None:
    """Runs with any finding once the columns are shuffled, and runs that find a planted one."""
    rows, random = [], np.random.default_rng(0)
    for size in SIZES:
        found = docsort.cluster(_tweets(bench, size), text="text", encoder=None)
        analysis = found.analyse(BY, TIME)
        alarms = np.zeros(1 + len(analysis.columns))
        for _ in range(runs):
            order = random.permutation(size)
            groups = [replace(group, members=order[group.members]) for group in analysis.groups]
            each = [Breakdown(groups, column) for column in analysis.columns]
            alarms += [any(findings_of(some)) for some in (each, *([one] for one in each))]
        rates = [f"{count / runs:.1%}" for count in alarms]
        rows.append((size, len(found.clusters), *rates, f"{_power(found, random):.0%}"))
    header = ("documents", "groups", "all four", *BY, TIME, "planted found")
    bench.table(f"False alarms in {runs:,} shuffles (target: at most 5%)", header, rows)


def _power(found: docsort.Clustering, random: np.random.Generator, runs: int = 100) -> float:
    """One group at a time has half of its documents in a segment that has a fifth of the rest."""
    hits = 0
    for _ in range(runs):
        planted = found.clusters[random.integers(len(found.clusters))]
        values = random.choice(list("abcde"), len(found.assignments))
        values[planted.members] = random.choice(list("aaaabcde"), planted.size)
        [findings] = findings_of([Breakdown(found.clusters, segments_of(pl.Series(values)))])
        hits += any((each.cluster, each.first) == (planted.id, "a") for each in findings)
    return hits / runs
