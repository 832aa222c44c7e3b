import json

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from pytest import approx

from docsort import C3M, Vectorizer
from docsort.clustering.c3m import c3m
from docsort.clustering.cover import Seeds, choose_seeds, column_statistics, seed_powers
from docsort.errors import DocsortError
from docsort.metrics.hypothesis import cluster_hypothesis
from docsort.progress import collect_notices


def test_matrix_a(matrix_a):
    found = c3m(matrix_a, working=True)
    evidence = json.loads(json.dumps(found.evidence))
    working = evidence["working"]
    assert working["decoupling"] == approx([13 / 36, 9 / 16, 13 / 36, 5 / 12, 3 / 8])
    assert evidence["cluster_count"] == approx(299 / 144) == sum(working["term_decoupling"])
    assert evidence["estimated_count"] == approx(30 / 14)
    assert working["seed_powers"] == approx([0.6921, 0.9844, 0.6921, 0.4861, 0.4688], abs=1e-4)
    assert working["seeds"] == [1, 2]
    assert working["cover"][0][1:3] == approx([1 / 4, 7 / 36])
    assert found.labels.tolist() == [0, 0, 1, 1, 0]


def test_matrix_b(matrix_b):
    model = C3M().fit(matrix_b)
    assert model.decoupling_ == approx([3 / 8, 13 / 36, 25 / 48, 13 / 36])
    assert (model.cluster_count_, model.estimated_count_) == approx((233 / 144, 20 / 12))
    assert model.seed_powers_ == approx([0.4688, 0.6921, 0.9983, 0.6921], abs=1e-4)
    assert model.seeds_.tolist() == [2, 3]
    cover = np.array(model.working()["cover"])
    assert cover[:2, 2:].ravel() == approx([1 / 8, 3 / 8, 13 / 36, 7 / 36])
    assert model.labels_.tolist() == [1, 0, 0, 1]


@given(arrays(np.int8, (9, 7), elements=st.sampled_from([0, 0, 1, 3])), st.integers(1, 5))
def test_follows_the_formulas(rows, count):
    rows[0, 0] = 3
    alpha, beta = (np.where(sums, 1 / sums.clip(min=1), 0) for sums in (rows.sum(1), rows.sum(0)))
    cover = (alpha[:, None] * rows * beta) @ rows.T
    delta, of_terms = np.diag(cover), np.diag((beta[:, None] * rows.T * alpha) @ rows)
    powers = delta * (1 - delta) * (rows @ (of_terms * (1 - of_terms)))
    model = C3M(count).fit(rows)
    assert model.seed_powers_ == approx(powers, abs=1e-9)
    assert model.term_decoupling_ == approx(of_terms)
    seeds = {tuple(rows[seed]): label for label, seed in enumerate(model.seeds_)}
    assert len(seeds) == min(count, len({tuple(row) for row in rows if row.any()}))
    for row, power, covers, label in zip(rows, powers, cover, model.labels_, strict=True):
        best = covers[model.seeds_].max()
        if tuple(row) in seeds:
            assert label == seeds[tuple(row)]
        else:
            assert power <= powers[model.seeds_].min() + 1e-9
            assert covers[model.seeds_[label]] == approx(best) if best else label == -1


def test_equal_powers_are_taken_one_by_one_for_least_overlap():
    rows = np.array([[1, 1, 0, 0, 0], [1, 0, 1, 0, 0], [0, 0, 1, 1, 0], [0, 0, 0, 1, 1]])
    assert choose_seeds(rows, np.ones(4), 3).tolist() == [0, 2, 3]


def test_equal_cover_goes_to_the_stronger_seed():
    rows = np.array([[1, 0, 1], [0, 1, 1]])
    assert Seeds(rows, column_statistics(rows)).assign([[0, 0, 1]]).tolist() == [0]


def test_the_ragbag_is_the_last_group(matrix_a):
    rows = np.pad(matrix_a, ((0, 2), (0, 1)))
    rows[5, 6] = 1
    with collect_notices() as notices:
        found = c3m(rows, 2)
    assert found.labels.tolist() == [0, 0, 1, 1, 0, 2, 2]
    assert (found.evidence["ragbag"], found.prototypes.shape[0]) == (2, 3)
    assert "ragbag" in notices[0]
    assert C3M(2).fit(rows).labels_.tolist() == [0, 0, 1, 1, 0, -1, -1]


def test_a_matrix_of_zeros_is_all_ragbag():
    assert c3m(np.zeros((3, 2))).labels.tolist() == [0, 0, 0]


def test_steps_over_blocks_give_the_whole_result(topics):
    rows = topics(300)[0]
    parts = rows[:100], rows[100:]
    statistics = column_statistics(parts[0]) + column_statistics(parts[1])
    powers = np.concatenate([seed_powers(part, statistics)[1] for part in parts])
    seeds = Seeds(rows[choose_seeds(rows, powers, statistics.seeds_wanted(None))], statistics)
    labels = np.concatenate([seeds.assign(part) for part in parts])
    assert np.array_equal(labels, C3M().fit(rows).labels_)


@pytest.mark.parametrize("adding", [True, False])
def test_updates_keep_the_ids_and_members_of_surviving_clusters(topics, adding):
    rows = topics(330, n_topics=8)[0]
    model = C3M().fit(rows[:300])
    before, ids = model.labels_, dict(zip(model.seeds_, model.cluster_ids_, strict=True))
    gone = [] if adding else [*model.seeds_[:2], *range(20)]
    kept = np.delete(np.arange(330 if adding else 300), gone)
    model.add(rows[300:]) if adding else model.remove(gone)

    seeds = kept[model.seeds_]
    assert np.array_equal(model.seeds_, C3M().fit(rows[kept]).seeds_)
    assert 0 < len(set(seeds) & set(ids)) < len(seeds)
    for seed, cluster in zip(seeds, model.cluster_ids_, strict=True):
        assert cluster == ids[seed] if seed in ids else cluster > max(ids.values())
    split = {before[seed] for seed in seeds if seed not in ids and seed < 300}
    intact = {ids[seed] for seed in seeds if seed in ids} - split
    for row, label, fresh in zip(kept, model.labels_, model.predict(rows[kept]), strict=True):
        assert label == (before[row] if row < 300 and before[row] in intact else fresh)


def test_bad_input_is_refused(matrix_a):
    with pytest.raises(DocsortError, match="Negative"):
        c3m(-matrix_a)
    with pytest.raises(DocsortError, match="up to 200"):
        c3m(np.eye(201), working=True)
    for rows in ([5], [-1], [0.5], range(5)):
        with pytest.raises(DocsortError, match=r"[Rr]emov"):
            C3M().fit(matrix_a).remove(rows)


def test_cranfield_has_fewer_target_clusters_than_random(corpora):
    table = pl.read_parquet(corpora / "cranfield.parquet")
    row_of = {name: row for row, name in enumerate(table["id"])}
    relevant = {}
    for query, _, name, grade in np.loadtxt(corpora / "cranfield-qrels.txt", str):
        if int(grade) > 0:
            relevant.setdefault(query, []).append(row_of[name])
    labels = c3m(Vectorizer(weighting="count").fit_transform(table["text"].to_list())).labels
    assert cluster_hypothesis(labels, relevant.values(), n_trials=199).p_value < 0.01
