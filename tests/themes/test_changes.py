from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

from docsort.themes.changes import _chance, changes_since
from docsort.themes.groups import Cluster, Group


def changes(before, now):
    groups = [Group(id, str(id), size=int(size)) for id, size in enumerate(before)]
    clusters = [Cluster(id, str(id), [], np.arange(size)) for id, size in enumerate(now)]
    earlier = SimpleNamespace(groups=groups, n_documents=int(sum(before)))
    return [record["change"] for record in changes_since(earlier, clusters, int(sum(now)))]


@pytest.mark.parametrize("table", [(3, 40, 20, 90), (0, 10, 0, 10), (500, 9000, 30, 1000)])
def test_the_chance_is_twice_fishers_smaller_tail(table):
    count, total, other, other_total = table
    cells = [[count, total - count], [other, other_total - other]]
    tails = [stats.fisher_exact(cells, side).pvalue for side in ("less", "greater")]
    assert _chance(*table) == pytest.approx(min(2 * min(tails), 1))


def test_shares_are_compared_and_not_counts():
    assert changes([100, 100, 800], [50, 50, 400]) == ["", "", ""]
    assert changes([100, 100, 800], [90, 10, 400]) == ["grew", "shrank", ""]


def test_chance_seldom_gives_a_change():
    draws = np.random.default_rng(0).multinomial(600, np.full(20, 0.05), (60, 2))
    assert np.mean([any(changes(*pair)) for pair in draws]) <= 0.05
