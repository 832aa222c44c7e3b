from pathlib import Path

import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import docsort
from docsort import LinearClassifier, NaiveBayes, Vectorizer

TICKETS = Path(__file__).parents[2] / "examples" / "tickets.csv"


@parametrize_with_checks(
    [LinearClassifier(), NaiveBayes(), NaiveBayes("bernoulli"), NaiveBayes("complement")]
)
def test_scikit_learn_contract(estimator, check):
    check(estimator)


@pytest.mark.parametrize("classifier", [LinearClassifier(), NaiveBayes()])
def test_grid_search_from_text(classifier):
    tickets = docsort.read(TICKETS, label="team")
    pipeline = Pipeline([("terms", Vectorizer(language="en")), ("classifier", classifier)])
    search = GridSearchCV(pipeline, {"terms__weighting": ["tfidf", "count"]}, cv=3)
    assert search.fit(tickets.texts, tickets.labels).best_score_ > 0.9
