import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer

import docsort
from docsort import TextClassifier


def test_it_is_the_classifier_that_train_gives(tickets):
    fitted = TextClassifier().fit(pd.Series(tickets.texts), np.array(tickets.labels))
    trained = docsort.train(tickets)
    assert fitted.classes_.tolist() == trained.classes
    assert np.array_equal(fitted.predict_proba(tickets), trained.predict_proba(tickets))
    assert fitted.fits(["zzz", "refund my invoice"]).tolist() == [False, True]
    assert fitted.predict(["zzz"])[0] in trained.classes


def test_cross_validation_and_grid_search(tickets):
    pipeline = make_pipeline(TextClassifier(encoder=None))
    assert cross_val_score(pipeline, tickets.texts, tickets.labels, cv=3).mean() > 0.9
    grid = {"textclassifier__method": ["auto", "complement-nb"]}
    search = GridSearchCV(pipeline, grid, scoring="neg_log_loss", cv=2)
    assert search.fit(tickets.texts, tickets.labels).best_estimator_[0].method == "auto"


def test_a_matrix_of_labels_may_have_an_empty_column(tickets):
    binarizer = MultiLabelBinarizer(classes=["unused", *sorted(set(tickets.labels))])
    wanted = binarizer.fit_transform([[label] for label in tickets.labels])
    assert TextClassifier(encoder=None).fit(tickets.texts, wanted).score(tickets, wanted) > 0.95


def test_misuse_is_refused():
    with pytest.raises(NotFittedError):
        TextClassifier().predict(["a"])
    with pytest.raises(ValueError, match="continuous"):
        TextClassifier().fit(["a", "b"], [0.5, 1.7])
