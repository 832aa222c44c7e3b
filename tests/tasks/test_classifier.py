"""What every method promises through `train` and the Classifier."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import docsort
from docsort import DocsortError, train
from docsort.classification.text_linear import ENCODER_REASON
from docsort.representation.encoder import default_encoder
from docsort.tasks.train import LEARNING_METHODS, MAX_CLASSES

ROOT = Path(__file__).parents[2]
TEXTS = ["refund my invoice", "invoice charged twice", "parcel is late", "courier lost parcel"]
TEAMS = ["billing", "billing", "shipping", "shipping"]
NEW = ["wrong invoice", "late parcel"]
RULES = "class legal = lawyer\nclass billing = chargeback\n"

each_method = pytest.mark.parametrize("method", LEARNING_METHODS)


@pytest.fixture(scope="module", params=[*LEARNING_METHODS, "auto with the encoder"])
def model(request, tickets):
    if request.param not in LEARNING_METHODS:
        return train(tickets, encoder=default_encoder(english=True) or pytest.skip("needs a model"))
    return train(tickets, method=request.param)


def test_sorts_new_documents(model):
    new = ["Please refund this invoice", "The courier lost my parcel"]
    assert model.predict(new) == model.predict(pd.Series(new)) == ["billing", "shipping"]
    assert model.predict([]) == []


def test_abstains_with_no_known_word(model):
    found = model.sort(["", "  ", None, float("nan"), "zzqx blorft", "?!.", "zzqx, qqq."])
    assert found.predicted == [None] * 7
    assert not found.confidence.any()
    assert not found.fits.any()
    assert model.explain("zzqx").reasons == []


def test_same_answer_alone_in_a_batch_and_after_saving(model, tickets, tmp_path):
    texts = [f"{text[:40]} Invoicing parcelled" for text in tickets.texts[:12]]
    together = model.predict_proba(texts)
    model.save(tmp_path / "m.model")
    assert np.array_equal(together, np.vstack([model.predict_proba([text]) for text in texts]))
    assert np.array_equal(together, docsort.load(tmp_path / "m.model").predict_proba(texts))


@given(st.lists(st.text(), max_size=4))
def test_any_text_gets_probabilities(model, texts):
    found = model.predict_proba(texts)
    assert ((found >= 0) & (found <= 1)).all()
    assert found.sum(axis=1) == pytest.approx(1)


def test_input_order_and_threads_give_the_same_file(model, tickets, tmp_path):
    model.save(tmp_path / "a")
    options = {"encoder": getattr(model.model, "encoder", None), "n_jobs": 1}
    train(tickets.texts[::-1], tickets.labels[::-1], model.method, **options).save(tmp_path / "b")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_outer_white_space_never_changes_an_answer(model, tickets):
    for text in ("on the", "late password", "wrong late"):
        found = model.sort([text, f"{text}\n", f"\r\n\t {text} \u00a0"])
        assert len(set(found.predicted)) == len(set(found.confidence)) == len(set(found.fits)) == 1


@each_method
def test_outer_white_space_never_changes_a_model(method):
    padded = train([f"\n{text}\n" for text in TEXTS], TEAMS, method)
    assert np.array_equal(padded.predict_proba(NEW), train(TEXTS, TEAMS, method).predict_proba(NEW))


def test_min_confidence_leaves_doubtful_documents(model):
    texts = ["refund the invoice charge", "the"]
    sure, doubtful = model.sort(texts).confidence
    assert model.predict(texts, min_confidence=(sure + doubtful) / 2) == ["billing", None]
    with pytest.raises(DocsortError, match="min_confidence"):
        model.predict(texts, min_confidence=80)


def test_explanations_speak_for_the_answer_and_against_others(model):
    found = model.explain("Please refund it", n_reasons=3)
    strongest = found.reasons[0]
    assert (found.predicted, len(found.reasons)) == ("billing", 3)
    assert strongest.kind == ("neighbour" if model.method == "knn" else "term")
    assert "refund" in strongest.text
    assert strongest.weight > 0 > model.explain("refund", "shipping").reasons[0].weight


def test_default_reasons_add_up_to_the_log_odds():
    model = train([*TEXTS, "invoiced"], [*TEAMS, "billing"], encoder=None)
    text = "my invoices, parcel is lost"
    (billing, shipping), empty = np.log(model.predict_proba([text, ""]))
    reasons = model.explain(text, "billing", n_reasons=99).reasons
    assert {"invoices", "parcel is"} <= {reason.text for reason in reasons}
    total = sum(reason.weight for reason in reasons)
    assert total == pytest.approx(billing - shipping - (empty[0] - empty[1]), abs=1e-4)


@each_method
@pytest.mark.parametrize(
    "pair", [("007", "1e3"), ("NA", "true"), (7, 10), (False, True), (0.5, 2.0), (3, "x")]
)
def test_labels_come_back_as_given(method, pair, tmp_path):
    train(TEXTS, [pair[0], pair[0], pair[1], pair[1]], method).save(tmp_path / "m")
    assert repr(docsort.load(tmp_path / "m").predict(NEW)) == repr(list(pair))


@pytest.mark.parametrize("column", [np.array, pd.Series, pl.Series, iter])
def test_label_columns_give_plain_values(column):
    assert repr(train(TEXTS, column([1, 1, 2, 2])).predict(NEW)) == "[1, 2]"


@each_method
def test_blank_rows_are_counted(method):
    texts, labels = [*TEXTS, "", None, "late", "late"], [*TEAMS, "a", "a", " ", float("nan")]
    model = train(texts, labels, method)
    assert model.classes == ["billing", "shipping"]
    fate = "Also learning from the" if method == "auto" else "Left out"
    assert model.notices[:2] == [
        "Left out 2 documents with no text.",
        f"{fate} 2 documents with no label.",
    ]


@each_method
@pytest.mark.parametrize(
    "texts",
    [
        ["cat", "dog"],
        list("abcdefghij"),
        ["हिन्दी समाचार", "ข่าวกีฬาวันนี้", "今日は東京で雨が降りました", "👍"],
    ],
)
def test_one_example_a_class(method, texts):
    model = train(texts, range(len(texts)), method)
    assert model.predict(texts) == list(range(len(texts)))
    assert "Only one example" in model.notices[0]


def test_a_lone_example_is_learnt_among_large_classes(tickets):
    model = train([*tickets, "My lawyer will sue you"], [*tickets.labels, "legal"])
    assert model.predict(["my lawyer will sue"]) == ["legal"]


def test_many_copies_do_not_drown_the_rest(tickets):
    model = train([*tickets, *["tidak ada"] * 600], [*tickets.labels, *["none"] * 600])
    assert model.predict(["Tidak ada", "refund my invoice"]) == ["none", "billing"]


def test_word_order_and_function_words_count():
    things = ["film", "book", "meal", "hotel", "show"]
    texts = [f"the {it} was {how}" for how in ("good, not bad", "bad, not good") for it in things]
    model = train(texts, ["+"] * 5 + ["-"] * 5)
    assert model.predict(["it was not bad", "it was not good"]) == ["+", "-"]


def test_spellings_of_one_word_agree():
    model = train(["ışık çok güzel bir şey", "bu café değil ama"], ["light", "cafe"], language="tr")
    assert model.predict(["IŞIK", "cafe\u0301", "x.ışık\ny"]) == ["light", "cafe", "light"]


@each_method
def test_stop_words_are_ignored(method):
    assert train(TEXTS, TEAMS, method, stop_words=["invoice"]).predict(["Invoice"]) == [None]


@each_method
def test_several_labels_from_lists_or_a_separator(method, tickets):
    urgent = [row % 3 == 0 for row in range(len(tickets))]
    texts = [text + " urgent asap now!" * flag for text, flag in zip(tickets, urgent, strict=True)]
    tags = [[team, *["urgent"] * flag] for team, flag in zip(tickets.labels, urgent, strict=True)]
    model = train(texts, tags, method)
    assert model.predict(texts[:2]) == tags[:2]
    joined = train(texts, ["; ".join(entry) for entry in tags], method, separator=";")
    assert np.array_equal(model.predict_proba(texts[:9]), joined.predict_proba(texts[:9]))


def test_an_empty_list_is_an_answer_only_if_training_had_one(tickets):
    model = train(tickets, [[team] if team == "billing" else [] for team in tickets.labels])
    assert model.predict(["refund my invoice", "parcel is late", ""]) == [["billing"], [], None]
    assert len(train(tickets, [[team] for team in tickets.labels]).predict(["the"])[0]) == 1


def test_rules_alone_need_no_examples(tmp_path):
    (tmp_path / "team.rules").write_text(RULES)
    texts = ["my lawyer", "a chargeback", "hello"]
    for rules in (RULES, tmp_path / "team.rules", str(tmp_path / "team.rules")):
        assert train(rules=rules).predict(texts) == ["legal", "billing", None]
    assert train(rules=RULES).explain("my lawyer").reasons[0].kind == "rule"
    assert train(rules=RULES, separator="|").predict(["lawyer chargeback"]) == [
        ["legal", "billing"]
    ]
    assert train(rules="class calm = NOT angry").predict(["fine", " "]) == ["calm", None]


@each_method
def test_rules_override_the_model(method):
    model = train(TEXTS, TEAMS, method, rules=RULES)
    texts = ["late parcel", "late parcel chargeback", "lawyer"]
    assert model.predict(texts) == ["shipping", "billing", "legal"]
    assert model.predict_proba(texts).sum(axis=1) == pytest.approx(1)
    assert [model.explain(text).reasons[0].kind == "rule" for text in texts] == [False, True, True]
    assert model.with_rules("class other = courier").classes == ["billing", "shipping", "other"]


def test_rules_reach_a_class_in_any_case():
    model = train(TEXTS, TEAMS, rules="class Billing = chargeback")
    assert model.classes == ["billing", "shipping"]
    assert model.explain("late chargeback").reasons[0].kind == "rule"
    assert model.fits(["zzz chargeback"]).all()


def test_rules_reach_numbered_classes():
    assert train(TEXTS, [1, 1, 2, 2], rules='class "1" = late').predict(["late parcel"]) == [1]


class Synonyms:
    def encode(self, texts):
        themes = ("invoice", "bill"), ("parcel", "package")
        return [[sum(word in text for word in theme) - 0.4 for theme in themes] for text in texts]


def test_an_encoder_brings_words_that_training_lacked(tmp_path):
    model, new = train(TEXTS, TEAMS, encoder=Synonyms()), ["bill", "package", "..."]
    assert model.predict(new) == ["billing", "shipping", None]
    assert model.explain("bill").reasons[0].text == ENCODER_REASON
    model.save(tmp_path / "m")
    loaded = docsort.load(tmp_path / "m")
    with pytest.raises(DocsortError, match="with_encoder"):
        loaded.predict(new)
    assert loaded.with_encoder(Synonyms()).predict(new) == model.predict(new)
    with pytest.raises(DocsortError, match="vectors of 2 numbers"):
        loaded.with_encoder(np.ones((3, 5))).predict(new)


def test_ready_made_vectors_follow_their_rows():
    texts, encode = ["", *TEXTS], Synonyms().encode
    model = train(texts, [9, 1, 1, 2, 2], encoder=np.array(encode(texts)))
    expected = train(TEXTS, [1, 1, 2, 2], encoder=Synonyms()).predict_proba(NEW)
    assert np.array_equal(model.with_encoder(encode(NEW)).predict_proba(NEW), expected)


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((), {}, "labelled documents"),
        ((TEXTS,), {}, "no labels"),
        ((TEXTS, "team"), {}, "list or column"),
        ((TEXTS, TEAMS[:3]), {}, "4 texts but 3 labels"),
        ((TEXTS, ["a"] * 4), {}, "two classes"),
        ((TEXTS, [None] * 4), {}, "both a text and a label"),
        ((TEXTS, [1, "1", 2, 2]), {}, "differ only in type"),
        ((TEXTS, [{"a": 1}] * 4), {}, "must be text"),
        ((TEXTS, np.eye(4)), {}, "one column"),
        ((["a"] * (MAX_CLASSES + 1), range(MAX_CLASSES + 1)), {}, "limit"),
        ((["?", "!"], [1, 2]), {}, "only punctuation"),
        ((["?", "!"], [1, 2], "knn"), {}, "only punctuation"),
        ((TEXTS, TEAMS, "svm"), {}, "Choose from"),
        ((TEXTS, TEAMS, "rules"), {}, "needs a rules file"),
        ((TEXTS, TEAMS), {"alpha": 2}, "no option alpha"),
        ((TEXTS, TEAMS), {"rules": "missing.rules"}, "Cannot read the rules file"),
    ],
)
def test_bad_input_names_its_cause(arguments, options, message):
    with pytest.raises(DocsortError, match=message):
        train(*arguments, **options)


def test_parts_that_do_not_fit_are_refused(model):
    with pytest.raises(ValueError, match="classes"):
        replace(model, classes=model.classes[1:])


@pytest.mark.parametrize("kind", ["auto", "multilabel", "naive-bayes", "knn", "rules"])
def test_version_1_files_still_load(kind):
    model = docsort.load(ROOT / "tests" / "fixtures" / "models" / f"classifier-{kind}-v1.model")
    expected = [["billing"], ["shipping"]] if kind == "multilabel" else ["billing", "shipping"]
    assert model.predict(["refund the invoice", "my parcel is late"]) == expected
