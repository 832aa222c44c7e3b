"""Floors on real corpora, each a little under what the default reaches."""

import numpy as np
import polars as pl
import pytest

import docsort
from docsort.classification.codebook import sort_by_themes
from docsort.classification.codebook_reading import read_themes


@pytest.fixture(scope="module")
def load(corpora):
    def load(name, split, size=None):
        table = pl.read_parquet(corpora / f"{name}.parquet").filter(split=split)
        table = table.sort(pl.col.id.str.reverse()).head(size or table.height)
        found = docsort.read(table, "text", "title", label="label")
        return found.texts, np.array(found.labels)

    return load


@pytest.fixture(scope="module")
def banking(load):
    return docsort.train(*load("banking77", "train"))


def test_many_classes_of_short_texts(load, banking):
    result = docsort.evaluate(banking, *load("banking77", "test"))
    assert result.accuracy > 0.908
    assert result.calibration_error < 0.03


@pytest.mark.parametrize(("name", "floor"), [("smsa", 0.81), ("sms-spam", 0.988), ("bbc", 0.975)])
def test_other_kinds_of_text(load, name, floor):
    result = docsort.evaluate(docsort.train(*load(name, "train")), *load(name, "test"))
    assert result.accuracy > floor


def test_texts_on_another_subject_do_not_fit(load, banking):
    foreign = banking.sort(load("hwu64", "test")[0])
    assert np.mean(foreign.confidence >= 0.8) < 0.05
    assert foreign.fits.mean() < 0.12
    assert banking.fits(load("banking77", "test")[0]).mean() > 0.95


@pytest.mark.parametrize(("encoder", "floor"), [(None, 0.78), ("auto", 0.865)])
def test_five_labels_a_class(load, request, encoder, floor):
    if encoder:
        request.getfixturevalue("default_model")
    texts, gold = load("stackoverflow", "test", 1200)
    known = np.concatenate([np.flatnonzero(gold == label)[:5] for label in np.unique(gold)])
    is_known = np.isin(np.arange(len(gold)), known)
    model = docsort.train(texts, np.where(is_known, gold, None), encoder=encoder)
    result = docsort.evaluate(model, texts, np.where(is_known, None, gold))
    assert result.accuracy > floor
    assert result.calibration_error < 0.05


@pytest.mark.parametrize(("by_meaning", "floor"), [(False, 0.77), (True, 0.86)])
def test_names_alone(load, request, by_meaning, floor):
    encoder = request.getfixturevalue("default_model") if by_meaning else None
    texts, gold = load("stackoverflow", "test", 1200)
    names = np.unique(gold)
    labels, fits = sort_by_themes(texts, read_themes(names.tolist()), encoder)
    assert np.mean(names[labels] == gold) > floor
    assert fits.mean() > 0.97
