import numpy as np

from docsort.themes.outline import Outline, Topic


def test_spreading_keeps_each_document_in_its_group():
    topics = [
        Topic(0, "group", "a"),
        Topic(1, "group", "b"),
        Topic(-2, "subgroup", "a1", 0, [], [0]),
    ]
    # The second is in a subgroup though in no group, and the third was left out of the subgroups.
    outline = Outline({topic.id: topic for topic in topics}, np.array([-2, -2, 0]), 2)
    leaves, groups = np.array([1, 0, -1, 0, 0, 0]), np.array([1, 0, -1, 0, 0, 1])
    spread = outline.spread(np.array([1, 2, 3]), leaves, groups)
    assert spread.homes.tolist() == [1, -2, -1, -2, -2, 1]
    assert spread.topics[-2].typical == [1]
