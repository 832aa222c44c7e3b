"""A saved clustering, corrected on a month that lacks some of its themes."""

from contextlib import ExitStack, closing

import numpy as np
import pytest

import docsort
from docsort import DocsortError
from docsort.tasks.explore import open_explorer


@pytest.fixture
def month(found, tickets):
    """It has nothing of groups 3 and 4."""
    return tickets.take(np.flatnonzero(found.assignments < 3))


@pytest.fixture
def opened(found, month, tmp_path):
    found.save(tmp_path / "earlier.model")
    with ExitStack() as stack:

        def open_on(documents=month, model=tmp_path / "earlier.model", **options):
            stack.close()
            explorer = open_explorer(documents, tmp_path / "edits", model=model, **options)
            return stack.enter_context(closing(explorer.curation))

        yield open_on


def saved(curation, tmp_path):
    curation.clustering().save(tmp_path / "later.model")
    return docsort.load(tmp_path / "later.model")


def test_the_model_keeps_what_the_month_does_not_show(opened, found, tickets, month, tmp_path):
    curation = opened()
    assert curation.labelling().labels == found.assign(month).labels
    curation.rename(4, "Quiet")
    curation.merge(1, 0)
    curation.move([0, 1], name="Odd ones")
    curation.move([2], 3)
    curation.split(2)
    model = saved(curation, tmp_path)
    assert model.assign(month).labels == curation.labelling().labels
    assert [group.id for group in model.groups] == [0, 2, 3, 4, 5, 6]
    assert model.groups[1].name == found.clusters[2].label
    unseen = np.flatnonzero(found.assignments >= 3)
    assert (model.predict(tickets.take(unseen)) == found.assignments[unseen]).mean() > 0.9
    assert docsort.update(model, tickets).clusters[3].label == "Quiet"


def test_texts_like_the_corrected_ones_follow_them(opened, month, tmp_path):
    curation = opened()
    curation.split(0)
    curation.move(np.flatnonzero(curation.outline.assignments() == 1)[:3], 2)
    alike = saved(curation, tmp_path).predict([f"{text} zzz" for text in month])
    assert (alike == curation.outline.assignments()).mean() > 0.95


def test_an_empty_group_can_be_merged_and_an_emptied_one_stays(opened, found, tickets, tmp_path):
    curation = opened()
    curation.merge(4, 3)
    curation.move(np.flatnonzero(curation.outline.assignments() == 2), 1)
    model = saved(curation, tmp_path)
    assert [group.id for group in model.groups] == [0, 1, 2, 3]
    assert (model.predict(tickets.take(found.clusters[4].members)) == 3).mean() > 0.9


def test_rows_added_later_can_go_to_a_group_that_was_empty(opened, found, tickets):
    opened().rename(4, "Quiet")
    labels = np.array(opened(tickets).labelling().labels)
    assert set(labels[found.clusters[4].members]) == {"Quiet"}


def test_the_edits_carry_on_from_the_model_that_they_made(opened, found, tickets, month, tmp_path):
    curation = opened()
    curation.rename(4, "Quiet")
    curation.move([0, 1, 2], name="Odd ones")
    curation = opened(model=saved(curation, tmp_path))
    curation.rename(4, "Silent")
    model = saved(curation, tmp_path)
    assert model.assign(month).labels == curation.labelling().labels
    assert model.assign(tickets.take(found.clusters[4].typical)).labels == ["Silent"] * 3


def test_blank_documents_can_be_given_a_group(opened, month, tmp_path):
    curation = opened(docsort.read([*month, "", "N/A"]))
    curation.move([len(month), len(month) + 1], name="Nothing said")
    assert saved(curation, tmp_path).assign(["", "none"]).labels == ["Nothing said"] * 2


def test_new_themes_are_shown_as_new(opened, tickets):
    known = [text for text, team in zip(tickets, tickets.labels, strict=True) if team != "shipping"]
    groups = opened(tickets, docsort.cluster(known, 4)).outline.groups
    assert (
        {id for id, group in groups.items() if group.is_new} == set(groups) - {0, 1, 2, 3} != set()
    )


def test_options_that_the_model_decides_are_refused(opened):
    with pytest.raises(DocsortError, match="--model decides"):
        opened(n_clusters=3)


def test_a_model_with_an_encoder_is_refused_by_words_only(opened, tickets, default_model):
    with pytest.raises(DocsortError, match="cannot go by words only"):
        opened(model=docsort.cluster(tickets[:20], 2), encoder="none")
