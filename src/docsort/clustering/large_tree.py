"""A full tree in near-linear memory, for more rows than a triangle of distances can hold.

Each round, k-means sorts the groups so far into buckets, each bucket is linked exactly, and the
lowest merges are kept until the groups are halved. Once few enough remain they are linked exactly.
So heights are true linkage distances (raised where one would fall below its child's), and the only
error is that a group may merge before meeting a closer one in another bucket.
"""

from functools import partial
from typing import Any

import numpy as np

from docsort.clustering.kmeans import kmeans
from docsort.clustering.linkages import Link
from docsort.clustering.tree import drawn_heights, linkage_from_pairs
from docsort.progress import stage
from docsort.similarity.products import group_sums
from docsort.threads import thread_map

_BUCKET_LIMIT = 6000
_MAX_BUCKETS = 128  # k-means keeps a dense centre for each


def large_tree(
    rows: Any, groups: np.ndarray, link: Link, capacity: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Merge the given groups of rows, never holding distances among more than `capacity` at once.

    Returns the merges in order, as a group from each side and a height.
    """
    leaves = np.arange(groups.max() + 1)  # One of the given groups for each current one.
    all_pairs, all_heights = [], []
    while len(leaves) > 1:
        stage(f"Linking {len(leaves):,} groups")
        sizes = np.bincount(groups)
        means = group_sums(rows, groups, len(sizes), (1 / sizes[groups]).astype(np.float32))
        if len(leaves) <= capacity:
            buckets, n_left = [np.arange(len(leaves))], 1
        else:
            buckets = _buckets(means, min(capacity // 2, _BUCKET_LIMIT), link, seed)
            n_left = max(len(leaves) // 2, capacity, len(buckets))
        merged = thread_map(partial(_link_bucket, link, rows, groups, means, sizes), buckets)
        pairs = np.concatenate([pairs for pairs, _ in merged])
        heights = np.concatenate([heights for _, heights in merged])
        lowest = np.argsort(heights, kind="stable")[: len(leaves) - n_left]
        all_pairs.append(leaves[pairs[lowest]])
        all_heights.append(heights[lowest])
        joined = _components(pairs[lowest], len(leaves))
        groups, leaves = joined[groups], leaves[np.unique(joined, return_index=True)[1]]
    pairs = np.concatenate(all_pairs)
    raised = drawn_heights(linkage_from_pairs(pairs, np.concatenate(all_heights)))
    heights = np.array(raised[len(pairs) + 1 :])
    order = np.argsort(heights, kind="stable")
    return pairs[order], heights[order]


def _components(pairs: np.ndarray, count: int) -> np.ndarray:
    from scipy.sparse import coo_matrix, csgraph

    graph = coo_matrix((np.ones(len(pairs)), tuple(pairs.T)), shape=(count, count))
    return np.asarray(csgraph.connected_components(graph, directed=False)[1])


def _buckets(means: Any, limit: int, link: Link, seed: int) -> list[np.ndarray]:
    """Sets of at most `limit` similar groups."""
    metric = "euclidean" if link.metric == "euclidean" and link.linkage != "ward" else "cosine"
    done, waiting = [], [np.arange(means.shape[0])]
    while waiting:
        bucket = waiting.pop()
        if len(bucket) <= limit:
            done.append(bucket)
            continue
        count = min(-(-2 * len(bucket) // limit), _MAX_BUCKETS)
        found = kmeans(means[bucket], count, metric=metric, seed=seed, n_init=1, max_iter=5)
        parts = [bucket[found.labels == part] for part in range(count)]
        # Where k-means only peels off outliers, asking it again could take a pass for each.
        lopsided = max(map(len, parts)) > 0.9 * len(bucket)
        waiting += np.array_split(np.concatenate(parts), count) if lopsided else parts
    return done


def _link_bucket(
    link: Link, rows: Any, groups: np.ndarray, means: Any, sizes: np.ndarray, bucket: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A bucket's merges, with heights that never fall, so that the lowest always come first."""
    bucket = np.sort(bucket)
    if link.follows_from_means or sizes[bucket].max() == 1:
        pairs, heights = link.merge_means(means[bucket], sizes[bucket])
    else:
        members = np.flatnonzero(np.isin(groups, bucket, kind="table"))
        members = members[np.argsort(groups[members], kind="stable")]
        pairs, heights = link.merge_members(rows[members], sizes[bucket])
    return bucket[pairs], np.maximum.accumulate(heights)
