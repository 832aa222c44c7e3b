from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

import docsort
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


def test_saved_sizes_let_only_a_real_change_show(tmp_path):
    rng = np.random.default_rng(0)
    letters = np.array(list("bdfgklmnprtvz"))
    rare = ["o".join(rng.choice(letters, 4)) for _ in range(3000)]

    def batch(n_wifi, n_food):
        subjects = ["wifi signal"] * n_wifi + ["food taste"] * n_food + [""] * 60
        return [f"{subject} hotel {' '.join(rng.choice(rare, 3))}" for subject in subjects]

    settings = {"themes": ["wifi", "food", "Other"], "new_themes": False, "language": "en"}
    docsort.cluster(batch(150, 150), encoder=None, **settings).save(tmp_path / "m")
    groups = docsort.load(tmp_path / "m").groups
    assert [group.unseen_size is not None for group in groups] == [True] * 3
    same, other = (docsort.update(tmp_path / "m", batch(n, 300 - n), False) for n in (150, 220))
    assert same.changes()["change"].to_list() == ["", "", ""]
    assert other.changes()["change"].to_list() == ["grew", "shrank", ""]
    other.save(tmp_path / "m")
    assert docsort.load(tmp_path / "m").groups[0].unseen_size is None


@pytest.mark.parametrize(("now", "change"), [(5, "shrank"), (30, ""), (70, ""), (200, "grew")])
def test_any_size_between_the_seen_and_the_unseen_is_no_change(now, change):
    earlier = SimpleNamespace(groups=[Group(0, "a", size=100, unseen_size=30)], n_documents=1000)
    assert (
        changes_since(earlier, [Cluster(0, "a", [], np.arange(now))], 1000)[0]["change"] == change
    )
