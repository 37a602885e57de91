import numpy as np
import pytest
from joblib import parallel_config
from numpy.testing import assert_allclose
from scipy.stats import binomtest
from sklearn.metrics import balanced_accuracy_score

from skshape import SE3MarkovClassifier
from skshape.evaluation import evaluate, evaluate_regression, tune
from skshape.evaluation.intervals import share_interval
from skshape.evaluation.ridge import fit_ridge
from tests.evaluation.samples import QUICK, blob, outline, views
from tests.figures import KINDS, flower, flowers


def test_tuning_finds_that_handedness_matters(rng):
    X = [flower(3, rng) * [hand, 1] for hand in [1, -1] * 10]
    tuning = tune(X, [1, -1] * 10, n_points=[32])
    assert tuning.best_params == {"mirror": False, "n_points": 32}
    assert tuning.errors[0] == 0 < 0.2 < tuning.errors[1]
    assert evaluate(X, [1, -1] * 10, n_points=[32], mirror=[True, False]).accuracy == 1


@pytest.mark.parametrize(("n_curves", "n_fits"), [(999, 3), (1000, 2)])
def test_tuning_holds_each_curve_out_once_and_halves_a_large_set(n_curves, n_fits, rng):
    sizes = []

    class Counting(SE3MarkovClassifier):
        def predict_proba(self, X):
            sizes.append(len(X))
            return super().predict_proba(X)

    y = np.arange(n_curves) % 2
    tune([flower(3 + k, rng) for k in y], y, Counting(), n_points=[8], mirror=[False])
    assert (len(sizes), sum(sizes)) == (n_fits, n_curves)


@pytest.mark.parametrize("backend", ["threading", "loky", "multiprocessing"])
def test_every_backend_gives_the_same_answer(backend):
    X, y = flowers(4)
    options = {"n_points": [16], "n_folds": 2}
    expected = tune(X, y, **options).log_losses, evaluate(X, y, **options).confidences
    with parallel_config(backend=backend):
        assert_allclose(tune(X, y, n_jobs=2, **options).log_losses, expected[0], atol=1e-4)
        assert_allclose(evaluate(X, y, n_jobs=2, **options).confidences, expected[1], atol=1e-4)


def test_the_scores_follow_from_the_predictions(rng):
    X, y, _ = views(rng, 40, 1, effect=0.1)
    y[:20] = 0
    evaluation = evaluate(X, y, **QUICK)
    table, summary = evaluation.to_frame(), evaluation.summary()
    assert evaluation.chance == np.mean(y == 0) > 0.6
    assert summary["balanced_accuracy"] == balanced_accuracy_score(y, table.predicted)
    assert summary["baseline_accuracy"] == np.mean(table.baseline == y)
    assert summary["recall_1"] == np.mean(table.predicted[y == 1] == 1)
    assert "does not clearly beat" in evaluation.describe()


@pytest.mark.parametrize(("closed", "n_dims"), KINDS)
def test_the_baseline_tells_plain_classes_apart(closed, n_dims):
    X, y = flowers(5, closed=closed, n_dims=n_dims)
    assert evaluate(X, y, SE3MarkovClassifier(closed=closed), **QUICK).baseline_accuracy > 0.9


def test_the_baseline_sees_size_only_if_the_classifier_may(rng):
    X, y, _ = views(rng, 60, 1)
    X = [curve * (1 + 9 * label) for curve, label in zip(X, y, strict=True)]
    blind, seeing = (
        evaluate(X, y, SE3MarkovClassifier(normalize_size=switch), **QUICK).baseline_accuracy
        for switch in (True, False)
    )
    assert blind < 0.7 < seeing


def test_a_class_of_one_is_counted_as_a_mistake():
    X, y = flowers(3)
    with pytest.warns(UserWarning, match="'five' lies in one group"):
        evaluation = evaluate(X[:7], y[:7], n_points=[32])
    assert evaluation.mistakes.tolist() == [6]
    assert evaluation.summary()["accuracy"] == pytest.approx(6 / 7)


@pytest.mark.parametrize("n_right", [0, 13, 40])
def test_without_groups_the_interval_is_wilsons(n_right):
    expected = binomtest(n_right, 40).proportion_ci(method="wilson")
    assert_allclose(share_interval(np.arange(40) < n_right, np.arange(40)), expected, atol=1e-12)


def test_the_interval_covers_the_truth_when_groups_err_together(rng):
    groups = np.repeat(np.arange(20), 30)
    samples = [rng.random(600) < rng.beta(2, 0.5, 20)[groups] for _ in range(300)]
    low, high = np.transpose([share_interval(sample, groups) for sample in samples])
    assert 0.92 < np.mean((low < 0.8) & (high > 0.8)) < 0.99


def test_regression_finds_a_number_that_shape_holds_and_none_that_it_does_not(rng):
    forms = np.array([blob(rng) * [2, 0.3, 0.3, 0.3] for _ in range(60)])
    X, roundness = [outline(form) for form in forms], np.hypot(*forms[:, :, 0].T)
    found = evaluate_regression(X, roundness, n_points=[32], mirror=[False, True])
    assert 0.5 < found.r2_interval[0] < found.r2 < found.r2_interval[1] < 1
    assert found.baseline_r2 > 0.5
    X, _, groups = views(rng)
    assert evaluate_regression(X, rng.random(40)[groups], groups=groups, **QUICK).r2 < 0.1


@pytest.mark.parametrize("n_features", [30, 300])
def test_repeated_rows_do_not_talk_the_ridge_out_of_its_penalty(n_features, rng):
    groups = np.tile(np.arange(40), 4)
    features, noise = rng.normal(size=(40, n_features))[groups], rng.normal(size=40)[groups]
    leaky = fit_ridge(features, noise, rng.permutation(160))
    assert fit_ridge(features, noise, groups).alpha > 30 * leaky.alpha


def test_labels_of_the_wrong_kind_are_refused():
    X, y = flowers(3)
    with pytest.raises(ValueError, match="evaluate_regression"):
        evaluate(X, np.linspace(0, 1, 9))
    with pytest.raises(ValueError, match="label 0 is 'three'"):
        evaluate_regression(X, y)
    with pytest.raises(ValueError, match=r"y\[2\] is blank"):
        evaluate(X, np.where(np.arange(9) == 2, "", y))
