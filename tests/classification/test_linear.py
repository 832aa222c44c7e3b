import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import softmax
from sklearn.svm import LinearSVC

from docsort import LinearClassifier
from docsort.classification.blend import fit_blend
from docsort.classification.features import SETTINGS, fit_features
from docsort.classification.folds import assign_folds
from docsort.classification.labels import single_targets
from docsort.classification.linear import fit_linear
from docsort.classification.svm import fit_svms
from docsort.classification.text_linear import TextLinear
from docsort.classification.text_training import TrainingTexts, fit_texts
from docsort.metrics.classification import calibration_error
from docsort.similarity.rows import rows_of, unit_rows
from docsort.text.tokenizer import tokenize


def noisy_topics(n_rows, priors, seed):
    """Word counts from overlapping topics, which no model can tell apart every time."""
    topics = softmax(np.random.default_rng(0).normal(0, 0.4, (len(priors), 200)), axis=1)
    random = np.random.default_rng(seed)
    y = random.choice(len(priors), n_rows, p=priors)
    return unit_rows(sparse.csr_matrix(random.multinomial(20, topics[y]))), y


@pytest.mark.parametrize("n_machines", [1, 3, 8])
def test_svms_agree_with_liblinear_on_scaled_columns_and_weighted_rows(n_machines):
    X, y = noisy_topics(150, [1 / 8] * 8, n_machines)
    random, chosen = np.random.default_rng(0), np.arange(20, 150)
    members = y == np.arange(n_machines)[:, None]
    costs, scales = random.uniform(0.3, 3, members.shape), random.uniform(0.2, 2, (n_machines, 201))
    scales[:, -1] = 1
    ours = fit_svms(rows_of(X), chosen, members, costs, scales**2, tolerance=1e-5)
    for weights, inside, cost, scale in zip(ours.T, members, costs, scales, strict=True):
        peer = LinearSVC(tol=1e-8).fit(
            X[chosen].toarray() * scale[:-1], inside[chosen], cost[chosen]
        )
        assert weights == pytest.approx(np.append(peer.coef_, peer.intercept_) * scale, abs=1e-3)


@pytest.mark.parametrize("multilabel", [False, True])
def test_blend_finds_the_shares_that_made_the_labels(multilabel):
    random = np.random.default_rng(0)
    scores = random.normal(size=(3, 6000, 3))
    noise = (random.logistic if multilabel else random.gumbel)(size=scores.shape[1:])
    drawn = 2 * scores[0] + 0.5 * scores[1] + noise
    truth = drawn > 0 if multilabel else drawn == drawn.max(axis=1, keepdims=True)
    shares = fit_blend(scores, truth, multilabel, np.ones(3), np.zeros(3))
    assert shares == pytest.approx([2, 0.5, 0], abs=0.1)
    assert fit_blend(-scores[:1], truth, multilabel, np.ones(1), np.zeros(1)) == 0


@pytest.mark.parametrize("priors", [[0.25] * 4, [0.95, 0.05], [0.8, 0.15, 0.05]])
def test_probabilities_are_calibrated_on_even_and_skewed_classes(priors):
    (X, y), (new, gold) = noisy_topics(1500, priors, 1), noisy_topics(4000, priors, 2)
    found = LinearClassifier().fit(X, y).predict_proba(new)
    right = found.argmax(axis=1) == gold
    assert right.mean() > max(priors)
    assert calibration_error(found.max(axis=1), right) < 0.04
    assert found.mean(axis=0) == pytest.approx(priors, abs=0.03)


def test_labels_that_are_noise_give_no_confidence_even_when_rows_repeat():
    X, _ = noisy_topics(300, [0.5, 0.5], 1)
    y = np.random.default_rng(5).integers(0, 2, 300)
    model = LinearClassifier().fit(sparse.vstack([X] * 4), np.tile(y, 4))
    assert model.predict_proba(noisy_topics(300, [0.5, 0.5], 2)[0]).max(axis=1).mean() < 0.6


def test_row_order_and_threads_change_nothing():
    X, y = noisy_topics(200, [0.5, 0.3, 0.2], 3)
    order = np.random.default_rng(0).permutation(len(y))
    first = LinearClassifier(n_jobs=1).fit(X, y)
    assert np.array_equal(first.coef_, LinearClassifier(n_jobs=3).fit(X[order], y[order]).coef_)


def text_linear(texts, targets):
    return TextLinear.of(*fit_texts(TrainingTexts(texts, targets), SETTINGS))


def test_folding_spelling_into_words_keeps_the_full_models_probabilities():
    texts = ["refunded payments!", "payment refunds", "shipped parcels", "parcel shipping, late"]
    new = ["refunding the payments", "Parcels parcels shipment", "late, late payment", "zzz"]
    targets = single_targets(np.array([0, 0, 1, 1]), 2)
    features, matrix = fit_features(texts, SETTINGS)
    full = fit_linear(matrix, targets).probabilities(
        features.matrix(tokenize(new, punctuation=True))
    )
    assert len(features.gram_idf) > 5
    folded = text_linear(texts, targets).estimate(new).probabilities
    assert folded == pytest.approx(full, abs=1e-3)


@given(st.lists(st.integers(0, 40), min_size=1, max_size=80), st.integers(2, 6), st.integers(0, 9))
def test_folds_keep_groups_whole_and_spread_each_stratum(groups, n_folds, seed):
    groups = np.array(groups)
    folds = assign_folds(groups, groups % 3, n_folds, seed)
    pairs = np.unique(np.column_stack([groups, folds]), axis=0)
    assert len(pairs) == len(set(groups))
    for stratum in range(3):
        assert np.ptp(np.bincount(pairs[pairs[:, 0] % 3 == stratum, 1], minlength=n_folds)) <= 1


@pytest.mark.parametrize("most", [1, 3, 100])
def test_asking_for_few_reasons_keeps_the_strongest(most):
    texts = ["refunded payments!", "payment refunds", "shipped parcels", "parcel shipping, late"]
    model = text_linear(texts, single_targets(np.array([0, 0, 1, 1]), 2))
    text = "Refunding late payment refunds, shipment of parcels!"
    every = model.reasons(text, 0)
    weakest = sorted((abs(reason.weight) for reason in every), reverse=True)[:most][-1]
    assert len(every) > 3
    assert model.reasons(text, 0, most) == [one for one in every if abs(one.weight) >= weakest]


def test_svms_resumed_from_a_part_of_the_rows_reach_the_same_weights():
    X, y = noisy_topics(150, [1 / 3] * 3, 0)
    problem = y == np.arange(3)[:, None], np.ones((3, 150)), np.ones((3, 201))
    rows, duals = rows_of(X), np.zeros((3, 150), np.float32)
    fit_svms(rows, np.arange(100), *problem, duals=duals)
    assert duals[:, :100].any()
    resumed = fit_svms(rows, np.arange(150), *problem, tolerance=1e-5, duals=duals)
    fresh = fit_svms(rows, np.arange(150), *problem, tolerance=1e-5)
    assert resumed == pytest.approx(fresh, abs=1e-3)
