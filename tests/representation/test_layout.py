import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import KDTree

from docsort.representation import layout
from docsort.representation.layout import lay_out
from docsort.similarity.rows import unit_rows
from docsort.threads import use_threads


def blobs(count, n_groups, seed=0):
    random = np.random.default_rng(seed)
    groups = random.integers(n_groups, size=count)
    vectors = random.normal(size=(n_groups, 24))[groups] + random.normal(0, 0.5, (count, 24))
    return unit_rows(vectors), groups


def test_finds_structure_that_the_groups_do_not_give_away():
    vectors, truth = blobs(1500, 8)
    positions = lay_out(vectors, np.zeros(1500, int))
    nearest = KDTree(positions).query(positions, 6)[1][:, 1:]
    assert (truth[nearest] == truth[:, None]).mean() > 0.9


def test_same_map_in_any_order_on_any_number_of_threads():
    vectors, groups = blobs(900, 4)
    order = np.random.default_rng(1).permutation(900)
    with use_threads(1):
        expected = lay_out(vectors, groups)
    with use_threads(3):
        np.testing.assert_array_equal(lay_out(vectors[order], groups[order]), expected[order])


@pytest.mark.parametrize("count", [0, 1, 2, 3, 5, 321])
@pytest.mark.parametrize("width", [1, 2, 24])
def test_every_size_lands_in_the_unit_square(count, width):
    vectors, groups = blobs(count, 3)
    positions = lay_out(unit_rows(vectors[:, :width]), groups)
    assert positions.shape == (count, 2)
    assert ((positions >= 0) & (positions <= 1)).all()


def test_copies_spread_out_and_empty_documents_have_no_place():
    vectors = np.vstack([np.tile(np.float32([1, 0, 0]), (700, 1)), np.zeros((2, 3))])
    positions = lay_out(vectors, np.array([0] * 700 + [-1] * 2))
    assert np.isnan(positions[700:]).all()
    assert len(np.unique(positions[:700].round(3), axis=0)) > 600


@given(st.integers(5, 30), st.integers(0, 1000))
def test_nearest_rows_agree_with_sorting(count, seed):
    vectors, groups = blobs(count, 3, seed)
    cosines = vectors @ vectors.T
    nearest = np.empty((count, 4), np.int64)
    layout._pick_nearest(cosines, groups, nearest, np.empty(4))
    scores = cosines + layout._GROUP_BONUS * (groups[:, None] == groups)
    np.fill_diagonal(scores, -np.inf)
    np.testing.assert_array_equal(nearest, np.argsort(-scores, axis=1)[:, :4])


def test_a_round_agrees_with_its_formula():
    random = np.random.default_rng(0)
    points, strangers, centres = (random.normal(size=(n, 2)).astype("f4") for n in (9, 40, 2))
    neighbours = ((np.arange(9)[:, None] + [1, 3, 4]) % 9).astype(np.uint32)
    groups, columns = np.arange(9) % 2, np.array([2, 0])
    expected = points.astype(float)
    for row, point in enumerate(expected):
        move = layout._COHESION * (centres[groups[row]] - point) - layout._GRAVITY * point
        for other in neighbours[row, columns]:
            gap = expected[other] - point
            pull = gap * (gap @ gap) / ((layout._ELBOW_ROOM + gap @ gap) * (1 + gap @ gap))
            move += pull
            expected[other] -= 0.1 * pull
        for gap in strangers[row : row + layout._PUSHES] - point:
            move -= 2 * gap / ((0.05 + gap @ gap) * (1 + gap @ gap))
        point += 0.1 * move
    layout._move_points(points, neighbours, columns, strangers, centres, groups, 0.1)
    np.testing.assert_allclose(points, expected, atol=1e-4)
