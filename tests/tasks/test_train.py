"""What the default method does with untidy labels, few labels and unfamiliar texts."""

import pickle
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import docsort
from docsort import train
from docsort.tasks import train_linear
from docsort.tasks.train import LEARNING_METHODS

TEXTS = Path(__file__).parents[1] / "fixtures" / "texts"


@pytest.fixture(params=[None, "auto"])
def encoder(request):
    if request.param:
        request.getfixturevalue("default_model")
    return request.param


@pytest.fixture
def plain(encoder):
    return train(TEXTS / "plain.csv", "label", encoder=encoder)


@pytest.mark.parametrize("method", LEARNING_METHODS)
def test_labels_that_differ_in_case_are_one_class(method):
    model = train(TEXTS / "labels-case.csv", "label", method, encoder=None)
    clean = train(TEXTS / "plain.csv", "label", method, encoder=None)
    assert model.classes == ["billing", "delivery", "login"]
    assert any("'DELIVERY' as 'delivery'" in notice for notice in model.notices)
    assert np.array_equal(
        model.predict_proba(["late refund"]), clean.predict_proba(["late refund"])
    )


def test_evaluation_reads_labels_as_the_models_classes(plain):
    shouted = docsort.read(TEXTS / "plain.csv", label="label")
    result = docsort.evaluate(plain, shouted, [label.upper() for label in shouted.labels])
    assert (result.accuracy, result.unseen) == (1, [])


def test_a_word_form_that_training_lacked_is_used(plain):
    forms = ["refunded", "passwords", "parcels", "invoices"]
    assert plain.predict(forms) == ["billing", "login", "delivery", "billing"]


def test_korean_nouns_are_known_under_other_endings():
    model = train(TEXTS.parent / "words" / "korean.csv", "label", encoder=None)
    assert model.predict(["배송이요", "환불해주세요", "가격대가 높네요"]) == [
        "delivery",
        "refund",
        "price",
    ]


def test_links_and_handles_are_seen():
    texts = [f"see {where} now {n}" for where in ("http://a.example/win", "@friend") for n in "xyz"]
    model = train(texts, ["spam"] * 3 + ["ham"] * 3, encoder=None)
    assert model.predict(["http://a.example/win", "@friend"]) == ["spam", "ham"]


def test_an_unfamiliar_text_does_not_fit_and_gets_little_confidence(plain, tmp_path):
    texts = ["My cat is on the roof", "please refund the invoice"]
    plain.save(tmp_path / "m")
    for model in (plain, docsort.load(tmp_path / "m")):
        found = pickle.loads(pickle.dumps(model.sort(texts)))
        assert found.fits.tolist() == model.fits(texts).tolist() == [False, True]
        assert found.confidence[0] < 0.5 < 0.9 < found.confidence[1]
        assert model.predict(texts, min_confidence=0.8) == [None, "billing"]


def test_predict_writes_and_counts_what_does_not_fit(plain, tmp_path):
    done = docsort.predict(plain, ["My cat is on the roof", "late parcel", ""], tmp_path / "o.csv")
    assert pl.read_csv(tmp_path / "o.csv")["fits"].to_list() == [False, True, False]
    assert (done.unfamiliar, done.unsorted) == (1, 1)


def test_the_encoder_is_used_only_while_labels_are_few(tickets, default_model, monkeypatch):
    model = train(tickets)
    assert model.model.encoder_record == default_model.record
    assert "Labels are few" in model.notices[-1]
    for options in ({"encoder": None}, {"encoder": "none"}, {"stop_words": ["invoice"]}):
        assert not train(tickets, **options).needs_encoder
    monkeypatch.setattr(train_linear, "MOST_FEW_LABELS", 100)
    assert not train(tickets).needs_encoder
    assert train(tickets, encoder=default_model.name).needs_encoder


def test_without_an_encoder_training_goes_by_words(tickets, monkeypatch):
    monkeypatch.setattr(train_linear, "default_encoder", lambda english: None)
    assert np.array_equal(train(tickets).model.weights, train(tickets, encoder=None).model.weights)


def one_label_a_class(tickets):
    return [
        label if tickets.labels.index(label) == row else None
        for row, label in enumerate(tickets.labels)
    ]


def test_unlabelled_texts_are_learnt_from(tickets, encoder):
    labels = one_label_a_class(tickets)
    known = [row for row, label in enumerate(labels) if label]
    alone = train(tickets.take(known), encoder=encoder)
    together = train(tickets.texts, labels, encoder=encoder)
    before, after = (docsort.evaluate(model, tickets).accuracy for model in (alone, together))
    assert after > max(before + 0.05, 0.9)
    assert together.predict(tickets.take(known)) == tickets.take(known).labels


def test_order_and_threads_do_not_change_what_unlabelled_texts_teach(tickets):
    labels = one_label_a_class(tickets)
    forwards = train(tickets.texts, labels, encoder=None, n_jobs=2)
    backwards = train(tickets.texts[::-1], labels[::-1], encoder=None, n_jobs=1)
    assert np.array_equal(forwards.model.weights, backwards.model.weights)


@pytest.mark.parametrize("unlabelled", [["?"], ["cat"], ["same"] * 50, ["👍", "x" * 5000]])
@pytest.mark.parametrize("classes", [("a", "b"), (1, 2), ("pets", "cars")])
def test_odd_unlabelled_texts_do_no_harm(unlabelled, classes, encoder):
    labels = [*classes, *[None] * len(unlabelled)]
    model = train(["cat", "engine", *unlabelled], labels, encoder=encoder)
    assert model.predict(["cat", "engine"]) == list(classes)


def test_class_names_are_learnt_from():
    model = train(["it hurts", "it is late"], ["BrokenTooth", "lost_parcel"], encoder=None)
    assert model.predict(["my tooth", "my parcel"]) == ["BrokenTooth", "lost_parcel"]


def test_unlabelled_texts_of_a_class_without_labels_do_not_fit(tickets, encoder, tmp_path):
    gold = np.array(tickets.labels)
    missing = gold == "repairs"
    labels = np.where((np.arange(len(gold)) % 2 == 0) & ~missing, gold, None)
    model = train(tickets.texts, labels, encoder=encoder)
    model.save(tmp_path / "m")
    found = docsort.load(tmp_path / "m").sort(tickets)
    assert any("in none of the classes" in notice for notice in model.notices)
    assert found.fits[missing].mean() < 0.2
    assert found.fits[~missing].mean() > 0.9
    assert found.confidence[missing].max() < 0.8
    assert model.with_rules("class repairs = NOT zzz").sort(tickets).confidence.min() == 1
