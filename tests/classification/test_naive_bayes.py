from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import BernoulliNB, ComplementNB, MultinomialNB

import docsort
from docsort import DocsortError, NaiveBayes

PEERS = {"multinomial": MultinomialNB, "bernoulli": BernoulliNB, "complement": ComplementNB}
# bola, capres, gol, menang, partai, pemilu, tandang
COUNTS = np.array([[3, 0, 2, 2, 0, 0, 0], [0, 4, 0, 0, 3, 2, 0]])
CLASSES = ["olahraga", "politik"]
NEW = np.array([[0, 0, 0, 1, 2, 0, 2]])


def share(part, other):
    return float(part / (part + other))


def random_counts(seed, n_rows=90):
    random = np.random.default_rng(seed)
    return sparse.csr_matrix(random.poisson(0.4, (n_rows, 30))), random.integers(0, 4, n_rows)


def test_worked_example_likelihoods():
    likelihoods = np.exp(NaiveBayes().fit(COUNTS, CLASSES).model_.weights.T)
    assert likelihoods[0] * 14 == pytest.approx([4, 1, 3, 3, 1, 1, 1])
    assert likelihoods[1] * 16 == pytest.approx([1, 5, 1, 1, 4, 3, 1])


def test_worked_example_with_seven_words():
    model = NaiveBayes().fit(COUNTS, CLASSES)
    politik = model.predict_proba(NEW)[0, 1]
    assert politik == pytest.approx(share(Fraction(1, 131072), Fraction(3, 1075648)))
    assert round(politik, 4) == 0.7323


def test_worked_example_counting_each_word_once():
    model = NaiveBayes().fit(COUNTS, CLASSES)
    assert model.predict(NEW > 0).tolist() == ["olahraga"]
    olahraga = model.predict_proba(NEW > 0)[0, 0]
    assert olahraga == pytest.approx(share(Fraction(3, 5488), Fraction(1, 2048)))


def test_worked_example_from_text_skips_the_unknown_word():
    texts = [
        "menang " * 2 + "bola " * 3 + "gol " * 2,
        "partai " * 3 + "pemilu " * 2 + "capres " * 4,
    ]
    found = docsort.train(texts, CLASSES, "naive-bayes").explain("partai partai menang tandang")
    assert found.predicted == "politik"
    assert found.confidence == pytest.approx(share(Fraction(8, 3375), Fraction(3, 4394)))
    assert [(reason.text, reason.weight > 0) for reason in found.reasons] == [
        ("partai", True),
        ("menang", False),
    ]


@pytest.mark.parametrize("variant", PEERS)
@pytest.mark.parametrize("alpha", [1.0, 0.1])
def test_probabilities_agree_with_scikit_learn(variant, alpha):
    (X, y), (new, _) = random_counts(0), random_counts(1)
    ours, theirs = NaiveBayes(variant, alpha=alpha), PEERS[variant](alpha=alpha)
    assert ours.fit(X, y).predict_proba(new) == pytest.approx(theirs.fit(X, y).predict_proba(new))


@pytest.mark.parametrize("variant", PEERS)
def test_several_labels_are_each_against_the_rest(variant):
    X, _ = random_counts(0)
    Y = np.random.default_rng(0).integers(0, 2, (X.shape[0], 3))
    expected = OneVsRestClassifier(PEERS[variant]()).fit(X, Y).predict_proba(X)
    assert NaiveBayes(variant).fit(X, Y).predict_proba(X) == pytest.approx(expected)


@pytest.mark.parametrize("variant", PEERS)
def test_batches_add_up_to_one_fit(variant):
    X, y = random_counts(2)
    model = NaiveBayes(variant)
    for batch in np.array_split(np.argsort(y), 7):
        model.partial_fit(X[batch], y[batch], classes=range(4))
        assert np.isfinite(model.predict_proba(X)).all()
    assert np.array_equal(model.predict_proba(X), NaiveBayes(variant).fit(X, y).predict_proba(X))


def test_bad_settings_and_batches_are_refused():
    X, y = random_counts(3)
    with pytest.raises(DocsortError, match="alpha"):
        NaiveBayes(alpha=0).fit(X, y)
    with pytest.raises(DocsortError, match="variant"):
        NaiveBayes("gaussian").fit(X, y)
    with pytest.raises(DocsortError, match="first call"):
        NaiveBayes().partial_fit(X, y)
    with pytest.raises(DocsortError, match=r"\[3\] are not among"):
        NaiveBayes().partial_fit(X, y, classes=[0, 1, 2])
