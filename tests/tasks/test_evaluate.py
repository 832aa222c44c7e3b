import json
from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics
from sklearn.preprocessing import MultiLabelBinarizer

import docsort
from docsort import DocsortError, evaluate, train
from docsort.metrics.classification import calibration_error
from docsort.tasks.evaluate import compare

RULES = "class a = apple\nclass b = berry\nclass c = cherry\n"
FRUIT = {"a": "apple", "b": "berry", "c": "cherry"}


@pytest.fixture(scope="module")
def tickets():
    return docsort.read(Path(__file__).parents[2] / "examples" / "tickets.csv", label="team")


def test_scores_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    gold, said = random.choice(list(FRUIT), (2, 200), p=[0.6, 0.3, 0.1])
    found = evaluate(train(rules=RULES), [FRUIT[label] for label in said], gold)
    assert found.accuracy == metrics.accuracy_score(gold, said)
    assert found.macro_f1 == pytest.approx(metrics.f1_score(gold, said, average="macro"))
    assert np.array_equal(found.confusion, metrics.confusion_matrix(gold, said))
    expected = np.transpose(metrics.precision_recall_fscore_support(gold, said))
    assert np.array([score[1:5] for score in found.per_class]) == pytest.approx(expected)


def test_multilabel_scores_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    gold, said = ([set(random.choice(list(FRUIT), 2)) for _ in range(99)] for _ in range(2))
    texts = [" ".join(FRUIT[label] for label in labels) for labels in said]
    found = evaluate(train(rules=RULES, separator="|"), texts, ["|".join(one) for one in gold])
    matrices = [MultiLabelBinarizer().fit_transform(labels) for labels in (gold, said)]
    assert found.accuracy == metrics.accuracy_score(*matrices)
    assert found.micro_f1 == pytest.approx(metrics.f1_score(*matrices, average="micro"))
    assert found.macro_f1 == pytest.approx(metrics.f1_score(*matrices, average="macro"))


def test_calibration_error_worked_example():
    confidence, right = np.array([0.9, 0.9, 0.5, 1.0]), np.array([True, False, True, True])
    assert calibration_error(confidence, right) == pytest.approx((0.8 + 0.5 + 0) / 4)


def test_unseen_labels_and_abstentions_count_as_wrong():
    texts, gold = ["", "apple", "berry", "fig", "apple", "cherry"], ["a", "a", "z", "a", None, "b"]
    found = evaluate(train(rules=RULES), texts, gold)
    assert (found.accuracy, found.coverage, found.accuracy_when_sorted) == (1 / 4, 3 / 4, 1 / 3)
    assert (found.classes, found.unseen) == (["a", "b", "c", "z"], ["z"])
    assert found.mistakes == [(2, "z", "b", 1), (5, "b", "c", 1), (3, "a", None, 0)]
    assert found.per_class[0].unsorted == 1
    assert found.notices[-1].endswith("wrong: z.")
    assert json.loads(json.dumps(found.to_dict()))["n_mistakes"] == 3


def test_labels_read_from_a_file_match_numbered_classes():
    assert evaluate(train(["cat", "dog"], [1, 2]), ["cat", "dog"], ["1", "2"]).accuracy == 1


def test_copies_cannot_vouch_for_each_other():
    words = [f"word{number} common" for number in range(60)]
    labels = np.random.default_rng(0).integers(0, 4, 60).tolist()
    found = evaluate("knn", words + [f" {word.upper()}" for word in words], labels * 2)
    assert np.array_equal(found.folds[:60], found.folds[60:])
    assert found.accuracy < 0.5


def test_cross_validation_ignores_input_order_and_explains_with_the_right_fold(tickets):
    found = evaluate("auto", tickets, folds=3)
    backwards = evaluate("auto", tickets.texts[::-1], tickets.labels[::-1], folds=3)
    assert found.accuracy > 0.9
    assert np.array_equal(found.confidence, backwards.confidence[::-1])
    assert [found.explain(row).confidence for row in range(9)] == found.confidence[:9].tolist()


def test_cross_validation_slices_ready_made_vectors():
    labels = np.arange(40) % 2
    found = evaluate(
        "auto", [f"note {n}x" for n in range(40)], labels, encoder=np.eye(2)[labels] - 0.5
    )
    assert found.accuracy == 1


def test_comparison_shares_folds_and_hands_out_options(tickets):
    results = compare(tickets, methods=["naive-bayes", "knn"], folds=2, n_neighbors=3)
    assert np.array_equal(results["naive-bayes"].folds, results["knn"].folds)
    assert results["knn"].model.model.neighbours.n_neighbors == 3


@pytest.mark.parametrize(
    ("model", "texts", "options", "message"),
    [
        ("tickets.model", ["a", "b"], {}, "takes a classifier"),
        ("auto", ["a", "A"], {}, "two different texts"),
        ("auto", ["a", "b"], {}, "In fold 1"),
        ("auto", ["a", "b"], {"folds": 1}, "folds"),
        ("auto", ["a", "b"], {"alpha": 1}, "^The method 'auto' has no option alpha"),
    ],
)
def test_bad_input_names_its_cause(model, texts, options, message):
    with pytest.raises(DocsortError, match=message):
        evaluate(model, texts, [1, 2], **options)
