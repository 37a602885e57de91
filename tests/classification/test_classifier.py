import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.calibration import CalibratedClassifierCV

from benchmarks.data import load, scramble, split, take
from skshape import SE3MarkovClassifier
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


@decisions
def test_a_class_of_no_prior_is_never_chosen_and_can_be_calibrated_again(decision):
    X, y = flowers()
    classifier = SE3MarkovClassifier(n_points=16, decision=decision, priors=[0.5, 0.5, 0])
    assert not classifier.fit(X, y).predict_proba(X)[:, 2].any()
    assert np.isfinite(CalibratedClassifierCV(classifier, cv=2).fit(X, y).predict_proba(X)).all()


@decisions
def test_the_order_of_the_rows_changes_nothing(decision, rng):
    (X, y), new = flowers(40, noise=0.25), flowers(3, seed=1, noise=0.25)[0]
    one, other = (
        SE3MarkovClassifier(n_points=24, decision=decision).fit(take(X, rows), y[rows])
        for rows in (np.arange(120), rng.permutation(120))
    )
    assert_allclose(one.predict_log_proba(new), other.predict_log_proba(new), atol=1e-6)


def test_a_weight_counts_as_that_many_copies_in_any_pose(rng):
    (X, y), new = flowers(noise=0.2), flowers(2, seed=1, noise=0.2)[0]
    weights = rng.integers(0, 4, len(y))
    rows = np.repeat(np.arange(len(y)), weights)
    weighted = SE3MarkovClassifier().fit(X, y, sample_weight=weights).predict_proba(new)
    repeated = SE3MarkovClassifier().fit(scramble(take(X, rows)), y[rows]).predict_proba(new)
    unweighted = SE3MarkovClassifier().fit(X, y, sample_weight=weights > 0).predict_proba(new)
    assert_allclose(weighted, repeated, atol=1e-4)
    assert not np.allclose(weighted, unweighted, atol=1e-3)


@pytest.mark.parametrize(
    ("decision", "weights"),
    [("discriminant", [1, 1]), ("discriminant", [1, -1, 1]), ("likelihood", [1, 2, 1])],
)
def test_weights_that_cannot_be_used_are_refused(decision, weights):
    with pytest.raises(ValueError, match="sample_weight"):
        SE3MarkovClassifier(decision=decision).fit(*flowers(1), sample_weight=weights)


@decisions
def test_novelty_is_high_for_an_unknown_class_and_middling_for_known_ones(decision, rng):
    classifier = SE3MarkovClassifier(decision=decision).fit(*flowers(20))
    assert classifier.novelty([flower(7, rng), RECTANGLE]).tolist() == [1, 1]
    assert 0.2 < classifier.novelty(flowers(10, seed=1)[0]).mean() < 0.8
    assert np.isnan(classifier.fit(*flowers(1)).novelty([RECTANGLE])).all()


def test_an_unknown_shape_gets_flat_probabilities():
    classifier = SE3MarkovClassifier().fit(*flowers(20))
    near_miss = flower(3, np.random.default_rng(0)) * [1.8, 1]
    assert classifier.predict_proba([near_miss]).max() < 0.6
    assert np.median(classifier.predict_proba(flowers(5, seed=1)[0]).max(axis=1)) > 0.95


def test_random_labels_get_no_confidence(rng):
    """In-sample scores, or a temperature that was not fitted, would give a great deal."""
    X = [flower(3, rng, noise=0.1) for _ in range(200)]
    classifier = SE3MarkovClassifier(n_points=32).fit(X[:120], np.arange(120) % 2)
    assert classifier.predict_proba(X[120:]).max(axis=1).mean() < 0.6


def test_class_models_are_of_the_last_fit_whatever_was_set_since():
    classifier = SE3MarkovClassifier(n_points=16).fit(*flowers(2)).set_params(n_points=20)
    assert classifier.models_["four"].mean_shape_.shape == (16, 2)
    assert list(classifier.fit(flowers(1)[0], [1, 2, 3]).models_) == [1, 2, 3]


def test_a_rare_class_keeps_its_members_on_public_data(shared):
    X, y = load("swedish_leaves")
    is_rare = np.isin(y, np.unique(y)[::3])
    few, many = (np.isin(np.arange(len(y)), split(y, count, 0)[0]) for count in (4, 50))
    is_train = np.where(is_rare, few, many)
    train, test = np.flatnonzero(is_train), np.flatnonzero(~is_train & is_rare)
    classifier = SE3MarkovClassifier(mirror=True).fit(take(X, train), y[train])
    assert classifier.score(take(X, test), y[test]) > 0.87


@pytest.mark.parametrize(
    ("name", "n_train", "least"), [("mpeg7", 10, 0.975), ("momocs_hearts", 15, 0.8)]
)
def test_accuracy_on_public_data(shared, name, n_train, least):
    X, y = load(name)
    X, (train, test) = scramble(X), split(y, n_train, 0)
    classifier = SE3MarkovClassifier(mirror=True).fit(take(X, train), y[train])
    assert classifier.score(take(X, test), y[test]) >= least
