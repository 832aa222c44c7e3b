from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy.stats import hypergeom

from docsort.themes.breakdowns import Breakdown
from docsort.themes.findings import findings_of, log_tail
from docsort.themes.groups import Cluster
from docsort.themes.periods import periods_of
from docsort.themes.segments import segments_of


def groups_of(assignments):
    return [
        Cluster(int(id), f"g{id}", [], np.flatnonzero(assignments == id))
        for id in np.unique(assignments)
    ]


def about_first_group(segments, percents):
    """Of each segment's 100 documents, that many are in group 0, and the others are in none."""
    assignments = np.concatenate([np.where(np.arange(100) < count, 0, -1) for count in percents])
    segments = replace(segments, codes=np.repeat(np.arange(len(percents)), 100))
    if segments.numbers is not None:
        segments.numbers = np.repeat(segments.numbers, 100)
    return findings_of([Breakdown(groups_of(assignments), segments)])[0]


MONTHS = periods_of(pl.Series("date", [f"2025-0{month}" for month in range(1, 7)]))


def test_the_tail_is_scipys():
    random = np.random.default_rng(0)
    for total in (20, 1000, 100_000):
        size, drawn = random.integers(2, total - 1, (2, 50))
        count = random.integers(size * drawn // total + 1, np.minimum(size, drawn) + 1)
        expected = hypergeom.logsf(count - 1, total, size, drawn)
        np.testing.assert_allclose(log_tail(count, size, drawn, total), expected, 1e-6, 1e-8)


@pytest.mark.parametrize(
    ("percents", "text"),
    [
        ([5, 5, 5, 20, 20, 20], "is rising: 5.0% of documents before Apr 2025, 20% since"),
        ([20, 20, 5, 5, 5, 5], "is falling: 20% of documents before Mar 2025, 5.0% since"),
        ([0, 0, 0, 0, 0, 15], "is new: 0% of documents before Jun 2025, 15% since"),
        ([5, 5, 30, 5, 5, 5], "peaked in Mar 2025: 30% of documents, against 5.0% at other times"),
        ([0, 0, 30, 30, 0, 0], "peaked from Mar 2025 to Apr 2025: 30% of documents, against 0%"),
    ],
)
def test_a_group_has_one_story_over_time(percents, text):
    [finding] = about_first_group(MONTHS, percents)
    assert finding.text.startswith(f"“g0” {text}")


def test_a_steady_share_is_no_finding():
    assert about_first_group(MONTHS, [10, 12, 9, 11, 14, 10]) == []


def test_an_over_represented_value():
    [finding] = about_first_group(segments_of(pl.Series("region", list("abc"))), [10, 40, 10])
    assert (finding.kind, finding.first, finding.count) == ("over-represented", "b", 40)
    assert (finding.inside, finding.outside) == (0.4, 0.1)
    assert finding.p_value == pytest.approx(3 * hypergeom.sf(39, 300, 60, 100))


def test_a_lower_mean():
    [finding] = about_first_group(segments_of(pl.Series("stars", [1, 2, 3])), [50, 50, 0])
    assert finding.text == "“g0” has a lower mean stars, at 1.5 against 2.2 for the rest."


def test_shuffled_columns_seldom_give_a_finding():
    random, n, runs = np.random.default_rng(0), 1500, 200
    groups = groups_of(random.zipf(1.5, n).clip(max=25))
    columns = [
        segments_of(pl.Series("town", [f"t{at}" for at in random.zipf(1.4, n).clip(max=40)])),
        segments_of(pl.Series("rating", random.choice([1, 3, 5], n, p=[0.04, 0.06, 0.9]))),
        periods_of(pl.Series("date", random.integers(45_000, 45_700, n))),
    ]
    alarms = 0
    for _ in range(runs):
        order = random.permutation(n)
        shuffled = [replace(group, members=order[group.members]) for group in groups]
        alarms += any(findings_of([Breakdown(shuffled, column) for column in columns]))
    assert alarms <= 0.05 * runs
