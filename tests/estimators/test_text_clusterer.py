import pickle

from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline

import docsort


def test_it_gives_the_default_groups_in_a_pipeline(tickets):
    pipeline = make_pipeline(docsort.TextClusterer(5))
    expected = docsort.cluster(tickets, 5)
    assert (pipeline.fit_predict(tickets.texts) == expected.assignments).all()
    copy = pickle.loads(pickle.dumps(pipeline))
    assert (copy.predict(tickets.texts) == expected.assignments).all()
    assert pipeline[0].names_ == [group.label for group in expected.clusters]


def test_it_can_be_cross_validated(tickets):
    scores = cross_val_score(
        docsort.TextClusterer(5),
        tickets.texts,
        tickets.labels,
        scoring="adjusted_mutual_info_score",
        cv=StratifiedKFold(3),
    )
    assert scores.mean() > 0.6
