"""Corrections outlive the file that they were made on."""

import json
import shutil
from contextlib import ExitStack, closing
from pathlib import Path

import polars as pl
import pytest

import docsort
from docsort import DocsortError
from docsort.tasks.curation import Curation

FIXTURES = Path(__file__).parents[1] / "fixtures" / "edits"
ADDED = {"id": "N1", "text": "The courier left my parcel at the wrong address.", "team": "shipping"}


@pytest.fixture
def table(tickets):
    return tickets.table


@pytest.fixture
def opened(tmp_path):
    """Open the same edits on a table, closing what was open."""
    with ExitStack() as stack:

        def open_on(table, n_clusters=5):
            stack.close()
            found = docsort.cluster(docsort.read(table), n_clusters)
            return stack.enter_context(closing(Curation(found, tmp_path / "edits")))

        yield open_on


def labels(curation):
    return dict(zip(curation.documents.texts, curation.labelling().labels, strict=True))


def edit_in_every_way(curation):
    """The labels before each edit, and after the last."""
    states = [labels(curation)]
    for action, *arguments in [
        ("rename", 0, "Mine"),
        ("move", [3, 4], None, "Odd ones"),
        ("merge", 2, 1),
        ("split", 1),
        ("move", [10, 20], 0),
    ]:
        getattr(curation, action)(*arguments)
        states.append(labels(curation))
    return states


def shown(curation):
    outline = curation.outline
    return {
        "groups": outline.assignments().tolist(),
        "labels": curation.labelling().labels,
        "homes": outline.homes.tolist(),
        "topics": [[t.id, t.kind, t.name, t.parent, t.terms] for t in outline.topics.values()],
        "checked": sorted(curation.checked),
    }


@pytest.fixture
def recorded(tmp_path):
    shutil.copy(FIXTURES / "version-1.sqlite", tmp_path / "edits")
    return json.loads((FIXTURES / "version-1.json").read_text())


@pytest.mark.parametrize("n_clusters", [None, 3])
def test_version_1_opens_the_same_whatever_is_found_now(opened, table, recorded, n_clusters):
    assert shown(opened(table, n_clusters)) == recorded[-1]
    curation = opened(table, n_clusters)  # It has been migrated by now.
    assert curation.table()["cluster"].to_list() == recorded[-1]["groups"]
    assert curation.table()["cluster_label"].to_list() == recorded[-1]["labels"]
    for state in reversed(recorded[:-1]):
        curation.history.undo()
        assert shown(curation) == state


def test_version_1_outlives_the_file_once_it_has_been_opened(opened, table, recorded):
    with pytest.raises(DocsortError, match="Open them once with the file as it was"):
        opened(table.reverse())
    opened(table)
    assert opened(table.reverse()).labelling().labels == recorded[-1]["labels"][::-1]


@pytest.mark.parametrize("row", [0, 150])
def test_version_1_takes_rows_added_at_either_end(opened, table, recorded, row):
    curation = opened(pl.concat([table[:row], pl.DataFrame([ADDED]), table[row:]]))
    now = curation.labelling().labels
    assert now.pop(row)
    assert (now, curation.new_rows) == (recorded[-1]["labels"], [row])


@pytest.mark.parametrize("columns", [["id", "text"], ["text"]])
def test_edits_and_their_undoing_carry_on_in_a_changed_file(opened, table, columns):
    states = edit_in_every_way(opened(table.select(columns)))
    changed = pl.concat([pl.DataFrame([ADDED]), table[:30], table[40:]]).reverse().select(columns)
    opened(changed)
    curation = opened(changed)
    assert curation.new_rows == [140]
    assert curation.table()["new_row"].arg_true().to_list() == [140]
    shipping = set(table.filter(team="shipping")["text"])
    for state in reversed(states):
        now = labels(curation)
        own = now.pop(ADDED["text"])
        assert now.items() <= state.items()
        assert sum(now[text] == own for text in shipping & now.keys()) > 5
        if state is not states[0]:
            curation.history.undo()


def test_a_removed_row_comes_back_to_its_group(opened, table):
    last = edit_in_every_way(opened(table))[-1]
    curation = opened(table[25:])
    curation.rename(0, "Ours")
    curation = opened(table)
    assert labels(curation) == {text: name.replace("Mine", "Ours") for text, name in last.items()}
    assert curation.new_rows == []
    assert {3, 4, 10, 20} <= curation.checked


def test_a_row_that_missed_a_split_is_placed_in_one_of_its_parts(opened, table):
    curation = opened(table)
    before = curation.outline.assignments()
    curation.merge(1, 0)
    opened(table[30:]).split(0)
    curation = opened(table)
    missed = [row for row in range(30) if before[row] in (0, 1)]
    assert curation.new_rows == missed
    assert {0, 5} <= set(curation.outline.assignments()[missed])
    assert opened(table).history.revision == curation.history.revision


def test_a_new_row_can_join_a_group_that_the_user_made(opened, table):
    rows = table["text"].str.contains("parcel").arg_true().to_list()
    opened(table).move(rows, name="Parcels")
    curation = opened(pl.concat([table, pl.DataFrame([ADDED | {"text": "Where is my parcel?"}])]))
    assert curation.labelling().labels[150] == "Parcels"
    assert curation.checked == set(rows)


def test_a_page_from_before_the_rows_moved_is_out_of_date(opened, table):
    curation = opened(table)
    curation.rename(0, "Mine")
    assert opened(table.reverse()).history.revision != curation.history.revision


def test_edits_are_never_applied_to_another_file(opened, table, tickets_file, tmp_path):
    opened(table).rename(0, "Mine")
    before = (tmp_path / "edits").read_bytes()
    other = pl.read_csv(tickets_file.with_name("berita.csv"), infer_schema=False)
    other = pl.DataFrame({"id": table["id"][: other.height], "text": docsort.read(other).texts})
    with pytest.raises(DocsortError, match="other documents"):
        opened(other)
    assert (tmp_path / "edits").read_bytes() == before
