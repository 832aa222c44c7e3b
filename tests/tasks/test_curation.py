import shutil
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import docsort
from docsort import DocsortError
from docsort.tasks.curation import Curation
from docsort.tasks.edits import apply_edit
from docsort.themes.outline import Outline, Topic
from docsort.themes.regrouping import regrouped

TEXTS = ["red apple", "green apple", "ripe pear", "soft pear", "fast car", "slow car", "oak", ""]
TOPICS = [
    Topic(-2, "theme", "things"),
    Topic(0, "group", "fruit", -2, ["apple", "pear"]),
    Topic(1, "group", "cars", -2, ["car"]),
    Topic(2, "group", "trees"),
    Topic(-3, "subgroup", "apples", 0),
    Topic(-4, "subgroup", "pears", 0),
]
START = Outline({topic.id: topic for topic in TOPICS}, np.array([-3, -3, -4, -4, 1, 1, 2, -1]), 3)
LABELS = ["fruit"] * 4 + ["cars"] * 2 + ["trees", ""]


def grouped(texts=TEXTS, start=START):
    found = regrouped(docsort.cluster(texts, 2).whole, start)
    found.outline = start
    return found


@pytest.fixture
def path(tmp_path):
    return tmp_path / "texts.edits"


@pytest.fixture
def opened(path):
    with ExitStack() as stack:
        yield lambda texts=TEXTS, start=START: stack.enter_context(
            closing(Curation(grouped(texts, start), path))
        )


def labels(curation):
    return curation.table()["cluster_label"].to_list()


def test_an_outline_keeps_the_groups_and_nests_the_other_levels(found):
    outline = found.outline
    np.testing.assert_array_equal(outline.assignments(), found.assignments)
    sizes = outline.sizes()
    assert [(group.name, sizes[group.id]) for group in outline.groups.values()] == [
        (cluster.label, cluster.size) for cluster in found.clusters
    ]
    for topic in outline.topics.values():
        assert topic.parent is None or sizes[topic.id] < sizes[topic.parent]


def test_browsing_leaves_no_file(opened, path):
    assert labels(opened()) == LABELS
    assert not path.exists()


def test_merging_keeps_subgroups_and_the_terms_of_both(opened):
    curation = opened()
    curation.merge(0, into=1)
    assert labels(curation) == ["cars"] * 6 + ["trees", ""]
    assert curation.outline.topics[-3].parent == 1
    assert curation.outline.topics[1].terms == ["car", "apple"]


def test_splitting_finds_the_parts_and_names_them_apart(opened):
    curation = opened()
    curation.rename(2, "apple")
    curation.split(0, 2)
    first, second, third, fourth, *rest = labels(curation)
    assert first == second != third == fourth
    assert rest == ["cars", "cars", "apple", ""]
    assert len({group.name for group in curation.outline.groups.values()}) == 4


def test_a_split_keeps_the_names_that_the_user_gave(opened):
    curation = opened()
    curation.rename(0, "Food")
    curation.split(0, 2)
    assert curation.outline.topics[0].name == "Food"
    curation.history.undo()
    curation.history.undo()
    curation.rename(-4, "Conference")
    curation.split(0, 2)
    assert labels(curation)[2:4] == ["Conference"] * 2
    assert "fruit" not in labels(curation)


def test_the_table_names_subgroups_and_themes(opened):
    curation = opened()
    curation.rename(-3, "Bramley")
    table = curation.table()
    assert table["subgroup_label"].to_list() == ["Bramley"] * 2 + ["pears"] * 2 + [""] * 4
    assert table["theme_label"].to_list() == ["things"] * 6 + [""] * 2


def test_a_groups_version_changes_with_its_meaning_only(opened):
    curation = opened()

    def changed_by(action, *arguments, **options):
        before = curation.history.versions
        getattr(curation, action)(*arguments, **options)
        return {
            group for group, now in curation.history.versions.items() if now != before.get(group)
        }

    assert changed_by("rename", 0, "food") == changed_by("move", [7], 1) == set()
    assert changed_by("split", 0) == {0, 3}
    assert changed_by("move", [7], name="rest") == {4}
    assert changed_by("merge", 2, 1) == {1}


def test_redo_restores_what_was_undone_until_another_edit(opened):
    curation = opened()
    curation.rename(0, "food")
    curation.merge(1, 2)
    revision, edited = curation.history.revision, labels(curation)
    for step in [
        curation.history.undo,
        curation.history.undo,
        curation.history.redo,
        curation.history.redo,
    ]:
        step()
    curation.close()
    curation = opened()
    assert (curation.history.revision, labels(curation)) == (revision, edited)
    curation.history.undo()
    curation.rename(2, "oaks")
    assert curation.history.undone == []


@pytest.mark.parametrize("fate", ["deleted", "emptied", "replaced by a copy"])
def test_every_edit_is_saved_whatever_became_of_the_file(opened, path, fate):
    curation = opened()
    curation.rename(0, "food")
    content = path.read_bytes()
    if fate != "emptied":
        path.unlink()
    if fate != "deleted":
        path.write_bytes(b"" if fate == "emptied" else content)
    curation.rename(1, "motors")
    curation.close()
    assert labels(opened())[3:5] == ["food", "motors"]


def test_an_edit_fails_if_its_folder_is_gone(tmp_path):
    (folder := tmp_path / "folder").mkdir()
    with closing(Curation(grouped(), folder / "edits")) as curation:
        curation.rename(0, "food")
        shutil.rmtree(folder)
        with pytest.raises(DocsortError, match="Cannot keep edits"):
            curation.rename(1, "motors")
        assert labels(curation)[3:5] == ["food", "cars"]


def test_moving_makes_new_groups_and_drops_emptied_ones(opened):
    curation = opened()
    curation.move([6, 7], name="  the   rest ")
    curation.move([0, 4], group=0)
    assert labels(curation) == ["fruit"] * 5 + ["cars", "the rest", "the rest"]
    assert set(curation.outline.groups) == {0, 1, 3}
    assert curation.outline.homes[0] == -3
    assert curation.checked == {0, 4, 6, 7}


@pytest.mark.parametrize(
    ("action", "arguments", "message"),
    [
        ("rename", (0, " "), "blank"),
        ("rename", (0, "cars"), "already called"),
        ("rename", (0, "CARS"), "already called “cars”"),
        ("rename", (9, "x"), "no topic"),
        ("merge", (0, 0), "itself"),
        ("merge", (-3, 1), "no group"),
        ("split", (2, 2), "cannot be split"),
        ("split", (0, 1), "at least 2"),
        ("move", ([8], 0), "0 to 7"),
        ("move", ([-1], 0), "0 to 7"),
        ("move", ([0],), "either"),
        ("undo", (), "nothing to undo"),
        ("redo", (), "nothing to redo"),
    ],
)
def test_a_refused_edit_changes_nothing(opened, path, action, arguments, message):
    curation = opened()
    with pytest.raises(DocsortError, match=message):
        getattr(curation.history if action in ("undo", "redo") else curation, action)(*arguments)
    assert labels(curation) == LABELS
    assert not path.exists()


def test_undo_reaches_back_across_restarts(opened):
    curation = opened()
    states = []
    for edit in [("rename", 0, "food"), ("split", 0), ("merge", 1, 2), ("move", [7], 0)]:
        states.append((curation.history.revision, curation.outline.to_dict()))
        getattr(curation, edit[0])(*edit[1:])
    for state in reversed(states):
        curation.close()
        curation = opened()
        curation.history.undo()
        assert (curation.history.revision, curation.outline.to_dict()) == state


def test_edits_survive_a_killed_process(opened, path):
    script = f"""
import sys
from pathlib import Path
from docsort.files.documents import Documents
from docsort.tasks.history import History
from docsort.themes.outline import Outline
history = History(Path(sys.argv[1]), Documents({TEXTS}), Outline.from_dict({START.to_dict()}))
for number in range(10**6):
    history.record("rename", "", topic=2, name=str(number))
    print(number, flush=True)
"""
    with subprocess.Popen([sys.executable, "-c", script, path], stdout=subprocess.PIPE) as child:
        confirmed = [child.stdout.readline() for _ in range(5)]
        child.kill()
        confirmed += child.stdout.readlines()
    assert int(labels(opened())[6]) - int(confirmed[-1]) in (0, 1)


def test_edits_keep_the_groups_they_began_from(opened, caplog):
    curation = opened()
    curation.rename(1, "motors")
    curation.close()
    other = docsort.cluster(TEXTS, n_clusters=2).outline
    assert labels(opened(start=other)) == labels(curation)
    assert "saved groups are shown" in caplog.text


def test_two_explorers_cannot_overwrite_each_other(opened):
    first, second = opened(), opened()
    first.rename(0, "food")
    with pytest.raises(DocsortError, match="has it open"):
        opened()
    first.close()
    with pytest.raises(DocsortError, match="has saved edits"):
        second.rename(1, "motors")
    assert labels(second) == LABELS


@pytest.mark.parametrize("is_database", [False, True])
def test_a_file_that_is_not_a_journal_is_left_alone(opened, path, is_database):
    if is_database:
        with closing(sqlite3.connect(path)) as database:
            database.execute("CREATE TABLE entries (position, entry)")
    else:
        path.write_text("id,text\n" * 200)
    before = path.read_bytes()
    with pytest.raises(DocsortError, match="Cannot keep edits"):
        opened()
    assert path.read_bytes() == before


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 7), st.integers(0, 7)), max_size=8))
def test_moves_and_merges_agree_with_a_plain_list(steps):
    outline, expected = START, START.assignments().tolist()
    for is_merge, row, other in steps:
        source, target = expected[row], expected[other]
        if target == -1 or (is_merge and source in (-1, target)):
            continue
        if is_merge:
            edit = {"action": "merge", "details": {"group": source, "into": target}}
            expected = [target if group == source else group for group in expected]
        else:
            edit = {"action": "move", "details": {"rows": [row], "group": target}}
            expected[row] = target
        outline = apply_edit(outline, edit)
        assert outline.assignments().tolist() == expected
        assert set(outline.groups) == set(expected) - {-1}
