import numpy as np
from scipy.cluster.hierarchy import is_monotonic, is_valid_linkage
from sklearn.metrics import adjusted_rand_score

from docsort.clustering.nesting import divide, nest
from docsort.clustering.tree import cut_tree
from docsort.similarity.products import group_sums
from docsort.similarity.rows import parents_of, unit_rows
from tests.matrices import blobs


def test_the_tree_holds_the_groups_whole():
    vectors, groups = blobs(500, 6, spread=8)
    leaves = divide(vectors, groups, seed=0)
    sizes = np.bincount(leaves)
    places = unit_rows(group_sums(vectors, leaves, len(sizes)))
    linkage = nest(places, sizes, parents_of(leaves, groups))
    assert is_valid_linkage(linkage) and is_monotonic(linkage)
    assert adjusted_rand_score(cut_tree(linkage, 6)[leaves], groups) == 1
