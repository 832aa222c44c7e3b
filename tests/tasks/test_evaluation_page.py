import numpy as np
import pytest

import docsort
from docsort.report.page import as_json

CHARACTERS = 1_000_000


def reasons(error, side="for"):
    return {reason["text"] for reason in error[side]}


@pytest.mark.parametrize("method", ["auto", "knn", "naive-bayes"])
def test_the_counts_agree_with_the_evaluation(tickets, method):
    found = docsort.evaluate(method, tickets, min_confidence=0.4, folds=2)
    data = found.page_data(CHARACTERS)
    assert as_json(data)
    assert data["title"].endswith("tickets.csv")
    assert [one["id"] for one in data["mistakes"]] == [tickets.ids[m.row] for m in found.mistakes]
    assert data["confusions"] == [cell for cell in data["cells"] if cell[0] != cell[1]]
    for score in data["classes"]:
        assert score["missed"] == round(score["support"] * (1 - score["recall"]))


def test_a_word_that_both_classes_share_explains_neither():
    texts = ["card lost", "card stolen", "card late", "card delayed", "loan rate", "loan term"]
    model = docsort.train(texts, ["theft"] * 2 + ["post"] * 2 + ["loan"] * 2, "naive-bayes")
    (mistake,) = docsort.evaluate(model, ["card lost stolen late"], ["post"]).page_data(CHARACTERS)[
        "mistakes"
    ]
    assert reasons(mistake["added"][0]) == {"lost", "stolen"}
    assert reasons(mistake["missed"][0]) == {"late"}


def test_only_the_missed_and_added_labels_are_explained():
    texts = ["wheat", "wheat harvest", "corn", "corn harvest", "oil", "oil price"]
    model = docsort.train(texts, [[text.split()[0]] for text in texts], "naive-bayes")
    found = docsort.evaluate(model, ["wheat wheat wheat corn"], [["wheat", "corn", "rye"]])
    data = found.page_data(CHARACTERS)
    (mistake,) = data["mistakes"]
    assert [data["names"][at] for at in mistake["right"]] == ["wheat"]
    corn, rye = mistake["missed"]
    assert (reasons(corn), reasons(corn, "against"), rye["unseen"]) == ({"corn"}, {"wheat"}, True)
    assert {one["label"]: one["missed"] for one in data["classes"]} == {
        "corn": 1,
        "oil": 0,
        "wheat": 0,
        "rye": 1,
    }


def test_a_sample_keeps_the_true_totals(classifier, tickets):
    found = docsort.evaluate(classifier, tickets.texts, tickets.labels[::-1])
    data = found.page_data(50_000)
    assert len(data["mistakes"]) < len(found.mistakes) == data["n_mistakes"]
    assert sum(count for *_, count in data["confusions"]) == len(found.mistakes)
    assert "sample" in data["sampling"][0]


def test_ready_made_vectors_give_a_page(tickets):
    vectors = np.random.default_rng(0).normal(size=(len(tickets), 4))
    model = docsort.train(tickets, encoder=vectors)
    found = docsort.evaluate(model, tickets.texts, tickets.labels[::-1], encoder=vectors)
    assert found.page_data(CHARACTERS)["mistakes"]
