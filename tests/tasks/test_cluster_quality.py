"""Floors a little under what the default scores on real corpora, so that every step is tested."""

import numpy as np
import polars as pl
import pytest

import docsort
from benchmarks.cases import cases, four_languages
from benchmarks.harness import Bench


@pytest.fixture
def bench(corpora, tmp_path):
    return Bench(corpora, tmp_path, 1)


@pytest.mark.parametrize(
    ("name", "least"),
    [
        ("stackoverflow/full", 0.74),  # It needs topicality and refining.
        ("search-snippets/full", 0.63),  # It needs the edges from rare terms.
        ("bbc/full", 0.885),
        ("airline-tweets/full", 0.21),
    ],
)
def test_by_words(bench, name, least):
    (case,) = cases(bench, name)
    found = docsort.cluster(case.texts, case.n_classes, encoder=None)
    assert case.scores(found.assignments)[0] > least
    assert not any("no clear themes" in notice for notice in found.notices)
    assert not len(found.model.corrections)
    assert (found.predict([f" {text} " for text in case.texts]) == found.assignments).all()


@pytest.mark.parametrize(
    ("name", "least"),
    [("hwu64/small", 0.85), ("stackoverflow/small", 0.72), ("hwu64/full", 0.73)],
)
def test_with_no_options(default_model, bench, tmp_path, name, least):
    (case,) = cases(bench, name)
    found = docsort.cluster(case.texts)
    assert case.scores(found.assignments)[0] > least
    assert 0.5 <= len(found.clusters) / case.n_classes <= 2
    found.save(tmp_path / "groups.model")
    again = docsort.load(tmp_path / "groups.model").assign([f"{text} " for text in case.texts])
    assert again.labels == found.labels
    assert np.allclose(again.strengths, found.strengths, atol=1e-4)
    reversed_order = docsort.cluster(case.texts[::-1], n_jobs=1)
    assert reversed_order.labels[::-1] == found.labels


def test_several_languages_group_by_topic(default_model, bench):
    case = four_languages(bench)
    found = docsort.cluster(case.texts, case.n_classes)
    if found.encoder is None:
        pytest.skip("needs the multilingual encoder, which could not be downloaded")
    assert case.scores(found.assignments)[0] > 0.5


def test_a_dominant_theme_stays_whole(default_model, bench):
    titles = bench.corpus("stackoverflow").partition_by("label")
    texts = [*titles[0]["document"], *(t for part in titles[1:6] for t in part["document"][:40])]
    assert docsort.cluster(texts).clusters[0].size > 800


def test_a_theme_of_one_in_a_thousand_is_found(default_model, bench):
    alarms = bench.corpus("hwu64").filter(label="alarm_set")["document"][:20]
    found = docsort.cluster([*bench.corpus("stackoverflow")["document"], *alarms])
    group = found.clusters[found.assignments[-20:].max()]
    assert (found.assignments[-20:] == group.id).sum() >= 15 and group.size < 60


def test_a_language_that_the_encoder_lacks_goes_by_words(default_model, bench):
    sentences = bench.corpus("sib200").filter(pl.col("language").str.starts_with("swh"))
    found = docsort.cluster(sentences["document"], 7)
    assert found.encoder is None and any("'sw'" in notice for notice in found.notices)
