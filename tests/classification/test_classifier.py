import copy

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from sklearn.linear_model import Ridge

from benchmarks.data import load, scramble, split, take
from skshape import SE3MarkovClassifier
from skshape.markov.discriminant import calibrate, fit_ridges
from tests.figures import CIRCLE, KINDS, RECTANGLE, SQUARE, flower, flowers, helix

decisions = pytest.mark.parametrize("decision", ["discriminant", "likelihood"])


@decisions
@pytest.mark.parametrize(("closed", "n_dims"), KINDS)
def test_every_kind_of_curve_is_classified(decision, closed, n_dims):
    X, y = flowers(8, closed=closed, n_dims=n_dims)
    X = scramble(X, closed=closed)
    classifier = SE3MarkovClassifier(closed=closed, decision=decision).fit(X[::2], y[::2])
    assert classifier.score(X[1::2], y[1::2]) == 1


@decisions
@pytest.mark.parametrize("switch", ["mirror", "normalize_size", "normalize_rotation", "directed"])
def test_a_switch_decides_whether_its_change_is_a_class(decision, switch, rng):
    change = {
        "mirror": lambda curve: curve * [-1, 1, 1],
        "normalize_size": lambda curve: 1.5 * curve,
        "normalize_rotation": lambda curve: np.roll(curve, 1, axis=1),
        "directed": lambda curve: curve[::-1],
    }[switch]
    X = [flower(3, rng, closed=False, n_dims=3) for _ in range(9)]
    X, y, counts = X + [change(curve) for curve in X], np.repeat([0, 1], 9), switch == "directed"
    train = np.flatnonzero(np.arange(18) % 9)

    def fit(value):
        return SE3MarkovClassifier(closed=False, decision=decision, **{switch: value}).fit(
            take(X, train), y[train]
        )

    assert fit(counts).predict([X[0], X[9]]).tolist() == [0, 1]
    assert_allclose(*fit(not counts).predict_proba([X[0], X[9]]), atol=1e-3)


def test_helices_separate_by_hand(rng):
    hands = np.tile([1, -1], 8)
    X = scramble([helix(hand, rng) for hand in hands], closed=False)
    assert SE3MarkovClassifier(closed=False).fit(X[:8], hands[:8]).score(X[8:], hands[8:]) == 1


@decisions
def test_one_of_each_simple_shape_is_enough(decision):
    X = [SQUARE, RECTANGLE, CIRCLE, CIRCLE * [2, 1]]
    assert SE3MarkovClassifier(decision=decision).fit(X, range(4)).score(scramble(X), range(4)) == 1


@pytest.mark.parametrize("field", ["means", "covariances"])
def test_the_karcher_means_and_covariances_take_part_by_default(field):
    classifier, X = SE3MarkovClassifier().fit(*flowers()), flowers(1, seed=1)[0][:1]
    changed = copy.deepcopy(classifier)
    own, other = (changed.models_[label].mixture_.chains for label in ("three", "four"))
    for chain in own:
        getattr(chain, field)[:] = other[0].means if field == "means" else chain.covariances / 1000
    assert changed.predict_proba(X)[0, 2] < classifier.predict_proba(X)[0, 2] - 1e-4


@decisions
def test_priors_shift_the_odds(decision):
    X, y = flowers(noise=0.2)
    even, skewed = (
        SE3MarkovClassifier(decision=decision, priors=priors)
        .fit(X[:12], y[:12])
        .decision_function(X[12:])
        for priors in (None, [0.2, 0.8])
    )
    assert_allclose(skewed - even, np.log(4))


@pytest.mark.parametrize(
    ("options", "y", "message"),
    [
        ({}, [0, 0, 0], "one class"),
        ({}, [0, 1], "3 curves, but y has 2"),
        ({}, np.array(["a", None, "b"]), r"y\[1\] is missing"),
        ({"priors": [1, 1]}, [0, 1, 1], "add up to 1"),
        ({"lags": (64,)}, [0, 1, 1], "lags"),
        ({"shrinkage": 2}, [0, 1, 1], "shrinkage"),
        ({"decision": "vote"}, [0, 1, 1], "decision"),
    ],
)
def test_a_failed_fit_says_why_and_keeps_the_last_one(options, y, message):
    X, labels = flowers(1)
    classifier = SE3MarkovClassifier().fit(X, labels).set_params(**options)
    with pytest.raises(ValueError, match=message):
        classifier.fit(X, y)
    assert_array_equal(classifier.predict(X), labels)


@pytest.mark.parametrize("n_features", [5, 40])
def test_held_out_scores_match_refitting(n_features, rng):
    features, labels = rng.normal(size=(12, n_features)), np.arange(12) % 3
    features -= features.mean(axis=0)
    coefficients, held_out = fit_ridges(features, labels, (0.01, 0.3))
    for index, alpha in enumerate([0.01, 0.3]):
        targets = np.eye(3)[labels] - 1 / 3
        assert_allclose(
            coefficients[..., index], Ridge(alpha).fit(features, targets).coef_.T, atol=1e-5
        )
        refit = Ridge(alpha).fit(features[1:], targets[1:])
        assert_allclose(held_out[0, :, index], refit.predict(features[:1])[0], atol=1e-3)


def test_calibration_recovers_planted_weights(rng):
    scores = rng.normal(size=(5000, 3, 2))
    labels = np.array([rng.choice(3, p=p) for p in softmax(scores @ [2.0, 0.5], axis=1)])
    assert_allclose(calibrate(scores, labels, np.ones(2)), [2, 0.5], rtol=0.1)


@pytest.mark.parametrize(
    ("name", "n_train", "least"), [("mpeg7", 10, 0.975), ("momocs_hearts", 15, 0.8)]
)
def test_accuracy_on_public_data(shared, name, n_train, least):
    X, y = load(name)
    X, (train, test) = scramble(X), split(y, n_train, 0)
    classifier = SE3MarkovClassifier(mirror=True).fit(take(X, train), y[train])
    assert classifier.score(take(X, test), y[test]) >= least
