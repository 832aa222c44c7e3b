"""A 2-D map of document vectors, on which documents that are alike lie close together.

Neighbours attract and random pairs repel, as in UMAP (McInnes, Healy and Melville, 2018). Starting
from the groups' own layout settles the broad arrangement at once, so few rounds are needed.
"""

import numpy as np

from docsort.kernels import kernel
from docsort.similarity.rows import unit_rows
from docsort.threads import thread_map

_TREES, _LEAF_SIZE, _NEIGHBOURS_PER_TREE = 4, 320, 4
_PULLS, _PUSHES = 4, 16  # for each point, in each round
_GROUP_BONUS = 0.2  # added to the cosine of two documents in one group
_ELBOW_ROOM = 0.25  # the squared distance below which neighbours stop pulling
_COHESION = 0.06  # draws a group's stray pieces to where its name is written
_GRAVITY = 0.01  # keeps islands, which nothing attracts, from drifting away


def lay_out(vectors: np.ndarray, groups: np.ndarray, seed: int = 0) -> np.ndarray:
    """(n, 2) positions, centred in the unit square; NaN for a zero vector. O(n log n).

    vectors: (n, d) unit rows. groups: an integer for each row.
    """
    vectors = np.ascontiguousarray(vectors, np.float32)
    positions = np.full((len(vectors), 2), np.nan, np.float32)
    rows = np.flatnonzero(vectors.any(axis=1))
    if len(rows) < 2:
        positions[rows] = 0.5
        return positions
    # An order that depends on content alone, with each group's rows together.
    contents = vectors[rows].view(f"S{4 * vectors.shape[1]}").ravel()
    rows = rows[np.lexsort((contents, groups[rows]))]
    vectors, groups = vectors[rows], np.unique(groups[rows], return_inverse=True)[1]

    random = np.random.default_rng(seed)
    scatter = random.normal(0, 0.5, (len(rows), 2))
    start = _group_positions(vectors, groups, random)[groups] + scatter
    positions[rows] = _framed(_settle(start, vectors, groups, random))
    return positions


def _means(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The mean row of each group, given rows sorted by group."""
    sizes = np.bincount(groups)
    return np.add.reduceat(values, np.cumsum(sizes) - sizes) / sizes[:, None].astype(np.float32)


def _group_positions(
    vectors: np.ndarray, groups: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """The groups' centres, laid out as documents are, starting from their principal axes."""
    centres = _means(vectors, groups)
    if len(centres) == 1:
        return np.zeros((1, 2))
    centres = unit_rows(centres - centres.mean(axis=0))
    start = 4 * _turned(centres)[:, :2] + random.normal(0, 0.1, (len(centres), 2))
    settled = _settle(start, centres, np.zeros(len(centres), np.int64), random)
    # Stretched towards a circle, which fills a window better than a long chain does.
    turned = _turned(settled)
    return 5 * turned / (turned.std(axis=0) + 0.2 * turned.std())


def _settle(
    start: np.ndarray, vectors: np.ndarray, groups: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Move the points in ever smaller steps, until the forces on them balance."""
    trees = thread_map(lambda fork: _neighbours(vectors, groups, fork), random.spawn(_TREES))
    neighbours = np.hstack(trees)
    points = start.astype(np.float32)
    for rate in np.linspace(0.4, 0, 120 if len(points) > 5000 else 300, endpoint=False):
        columns = random.permutation(neighbours.shape[1])[:_PULLS]
        strangers = points.take(random.integers(len(points), size=len(points) + _PUSHES), axis=0)
        _move_points(points, neighbours, columns, strangers, _means(points, groups), groups, rate)
    return points


def _neighbours(vectors: np.ndarray, groups: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Each row's nearest rows within its leaf of one random tree.

    A true neighbour is found by several trees, and so pulls harder than a chance one.
    """
    found = np.empty((len(vectors), min(_NEIGHBOURS_PER_TREE, len(vectors) - 1)), np.uint32)
    waiting = [random.permutation(len(vectors))]
    while waiting:
        rows = waiting.pop()
        block = vectors[rows]
        if len(rows) > _LEAF_SIZE:
            order = np.argsort(block @ _widest_direction(block, random), kind="stable")
            waiting += np.split(rows[order], [int(len(rows) * random.uniform(0.35, 0.65))])
        else:
            nearest = np.empty((len(rows), found.shape[1]), np.int64)
            _pick_nearest(block @ block.T, groups[rows], nearest, np.empty(found.shape[1]))
            found[rows] = rows[nearest]
    return found


def _widest_direction(block: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Roughly the first principal axis of a sample: two power steps from one of its rows."""
    sample = block[random.integers(len(block), size=128)]
    sample -= sample.mean(axis=0)
    return sample.T @ (sample @ (sample.T @ (sample @ sample[0])))


@kernel
def _pick_nearest(
    cosines: np.ndarray, groups: np.ndarray, nearest: np.ndarray, best: np.ndarray
) -> None:
    """The columns of each row's highest cosines, itself left out, best first.

    Ties go to the columns that follow the row, so copies of one text form a ring and not a star.
    """
    size, last = len(groups), len(best) - 1
    for row in range(size):
        for place in range(last + 1):
            best[place] = -np.inf
        for step in range(1, size):
            other = row + step - (size if row + step >= size else 0)
            score = cosines[row, other] + _GROUP_BONUS * (groups[row] == groups[other])
            if score > best[last]:
                place = last
                while place > 0 and score > best[place - 1]:
                    best[place], nearest[row, place] = best[place - 1], nearest[row, place - 1]
                    place -= 1
                best[place], nearest[row, place] = score, other


@kernel
def _move_points(
    points: np.ndarray,
    neighbours: np.ndarray,
    columns: np.ndarray,
    strangers: np.ndarray,
    centres: np.ndarray,
    groups: np.ndarray,
    rate: float,
) -> None:
    """One round. A point and the neighbours in `columns` pull together; strangers push it away."""
    for point in range(len(points)):
        x, y = np.float64(points[point, 0]), np.float64(points[point, 1])
        move_x = _COHESION * (centres[groups[point], 0] - x) - _GRAVITY * x
        move_y = _COHESION * (centres[groups[point], 1] - y) - _GRAVITY * y
        for column in columns:
            other = neighbours[point, column]
            dx, dy = points[other, 0] - x, points[other, 1] - y
            squared = dx * dx + dy * dy
            pull = squared / ((_ELBOW_ROOM + squared) * (1 + squared))
            move_x += pull * dx
            move_y += pull * dy
            points[other, 0] -= rate * pull * dx
            points[other, 1] -= rate * pull * dy
        for other in range(point, point + _PUSHES):
            dx, dy = strangers[other, 0] - x, strangers[other, 1] - y
            squared = dx * dx + dy * dy
            push = 2 / ((0.05 + squared) * (1 + squared))
            move_x -= push * dx
            move_y -= push * dy
        points[point, 0] = x + rate * move_x
        points[point, 1] = y + rate * move_y


def _turned(rows: np.ndarray) -> np.ndarray:
    """Rows in the coordinates of their principal axes, widest first."""
    centred = rows - rows.mean(axis=0, dtype=np.float64)
    return centred @ np.linalg.eigh(centred.T @ centred)[1][:, ::-1]


def _framed(points: np.ndarray) -> np.ndarray:
    """Turned to lie along x, as screens do, then scaled alike on both axes into the unit square."""
    turned = _turned(points)
    low, high = turned.min(axis=0), turned.max(axis=0)
    return np.clip(0.5 + (turned - (low + high) / 2) / max((high - low).max(), 1e-9), 0, 1)
