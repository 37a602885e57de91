import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import softmax
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel

from skshape.classification import ridge
from skshape.classification.calibration import calibrate
from skshape.classification.head import fit_head


def blobs(rng, count, spread):
    labels = np.arange(count) % 3
    features = np.eye(3, 6)[labels] + rng.normal(0, spread, (count, 6))
    return (features / np.sqrt(1 + 6 * spread**2)).astype(np.float32), labels


def test_the_ridge_and_its_held_out_scores_match_scikit_learns_refitted(rng, monkeypatch):
    monkeypatch.setattr(ridge, "_STRENGTHS", (0.03,))
    (features, labels), weights = blobs(rng, 20, 0.5), rng.uniform(0.5, 2, 20)
    found = ridge.fit_kernel_ridge(features, labels, weights, np.random.RandomState(0))

    def oracle(rows):
        model = KernelRidge(0.03, kernel="rbf", gamma=len(features) ** 0.2 / 15)
        return model.fit(features[rows].astype(float), np.eye(3)[labels[rows]], weights[rows])

    assert_allclose(found.coefficients, oracle(slice(None)).dual_coef_, atol=1e-6)
    assert_allclose(found.scores[0], oracle(slice(1, None)).predict(features[:1])[0], atol=1e-5)


def test_nystroms_held_out_scores_match_refitting_on_the_same_centres(rng, monkeypatch):
    monkeypatch.setattr(ridge, "_STRENGTHS", (0.03,))
    monkeypatch.setattr(ridge, "_N_CENTRES", 12)
    monkeypatch.setattr(ridge, "_MOST_EXACT", 12)
    (features, labels), weights = blobs(rng, 60, 0.5), rng.uniform(0.5, 2, 60)
    found = ridge.fit_kernel_ridge(features, labels, weights, np.random.RandomState(0))
    kernel = rbf_kernel(features.astype(float), features[:12], gamma=12**0.2 / 15)

    def oracle(weights):
        gram = kernel.T * weights @ kernel + 0.03 * (kernel[:12] + 0.003 * np.eye(12))
        return np.linalg.solve(gram, kernel.T * weights @ np.eye(3)[labels])

    assert_allclose(kernel @ found.coefficients, kernel @ oracle(weights), atol=1e-4)
    for row, scores in zip(found.rows, found.scores, strict=True):
        assert_allclose(scores, kernel[row] @ oracle(weights * (np.arange(60) != row)), atol=1e-4)


def test_noisy_labels_choose_a_stronger_ridge(rng):
    def misfit(spread):
        features, labels = blobs(rng, 150, spread)
        found = ridge.fit_kernel_ridge(features, labels, np.ones(150), np.random.RandomState(0))
        residuals = (
            np.eye(3)[labels]
            - rbf_kernel(features, gamma=len(features) ** 0.2 / 15) @ found.coefficients
        )
        return np.median(residuals / found.coefficients)  # which is the strength

    assert misfit(1.5) > 5 * misfit(0.05)


def test_calibration_recovers_planted_factors(rng):
    scores = rng.normal(size=(5000, 3, 2))
    labels = np.array([rng.choice(3, p=p) for p in softmax(scores @ [2.0, 0.5], axis=1)])
    assert_allclose(calibrate(scores, labels, np.ones(5000), np.ones(2)), [2, 0.5], rtol=0.1)


@pytest.mark.parametrize("spread", [0.3, 0.6, 1.5])
def test_the_head_is_right_as_often_as_it_says(spread, rng):
    head = fit_head(*blobs(rng, 1200, spread), np.ones(1200), np.random.RandomState(0))
    features, labels = blobs(rng, 4000, spread)
    chances = softmax(head.judge(features)[0], axis=1)
    assert abs(chances.max(axis=1).mean() - (chances.argmax(axis=1) == labels).mean()) < 0.04
