import csv
import pickle
from pathlib import Path

import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score

from docsort import DocsortError, RuleClassifier

EXAMPLES = Path(__file__).parents[2] / "examples"
RULES = "class spam = lottery\nclass ham = [0.6] NOT lottery"


def test_blank_and_missing_texts_get_the_default():
    model = RuleClassifier(RULES, default="unsorted").fit()
    assert model.predict(["Lottery!", "hi", " ", None]).tolist() == [
        "spam",
        "ham",
        "unsorted",
        "unsorted",
    ]
    assert model.decision_function(["hi"]).tolist() == [[0, 0.6]]
    assert model.predict([]).tolist() == []


def test_clones_and_pickles():
    model = RuleClassifier(RULES).fit()
    assert pickle.loads(pickle.dumps(model)).predict(["lottery"]) == ["spam"]
    with pytest.raises(NotFittedError):
        clone(model).predict(["lottery"])


def test_the_example_rules_route_most_example_tickets():
    with (EXAMPLES / "tickets.csv").open(encoding="utf-8", newline="") as file:
        texts, teams = zip(
            *((row["text"], row["team"]) for row in csv.DictReader(file)), strict=True
        )
    model = RuleClassifier(EXAMPLES / "tickets.rules")
    assert cross_val_score(model, list(texts), list(teams), cv=2).mean() > 0.8


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(DocsortError, match=r"Cannot read the rules file .*absent"):
        RuleClassifier(tmp_path / "absent").fit()
