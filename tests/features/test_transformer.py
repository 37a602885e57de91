import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.compose import make_column_transformer
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline

from benchmarks.data import scramble, take
from skshape import ElasticShapeTransformer, MahalanobisShapeRetriever, SE3MarkovClassifier, se3
from skshape.curves import sample_curves
from skshape.features import costs
from skshape.features.chains import mean_curves
from tests.figures import KINDS, RECTANGLE, flower, flowers, subdivided

X, Y = flowers(noise=0.1)
NEW = flowers(1, seed=1, noise=0.1)[0]
ANSWERS = {
    "features": lambda: ElasticShapeTransformer().fit(X).transform(NEW),
    "probabilities": lambda: SE3MarkovClassifier().fit(X, Y).predict_log_proba(NEW),
    "distances": lambda: MahalanobisShapeRetriever().fit(X).kneighbors(NEW)[0],
}


@pytest.mark.parametrize("answer", ANSWERS)
@pytest.mark.parametrize("piece", ["means", "covariance"])
def test_the_karcher_means_and_the_covariance_take_part_in_every_answer(answer, piece, monkeypatch):
    before = ANSWERS[answer]()
    if piece == "means":
        monkeypatch.setattr(se3, "karcher_mean", lambda motions: motions[1])
    else:
        monkeypatch.setattr(costs, "_WHITENING_POWER", 0)
    assert not np.allclose(ANSWERS[answer](), before, rtol=0.01, atol=0.002)


def test_whitening_takes_the_root_of_the_spread_and_keeps_the_scale(rng):
    residuals = rng.normal(size=(20_000, 2)) * [4, 1] @ [[0.6, 0.8], [-0.8, 0.6]]
    variances = np.linalg.eigvalsh(np.cov((residuals @ costs.fit_whitening(residuals)).T))
    assert_allclose([variances[1] / variances[0], variances.sum()], [4, 17], rtol=0.03)


@pytest.mark.parametrize(("closed", "n_dims"), KINDS)
def test_a_chain_of_copies_has_that_curve_for_its_mean(closed, n_dims, rng):
    copies = scramble([flower(3, rng, closed=closed, n_dims=n_dims)] * 4, closed=closed)
    points = sample_curves(copies, 32, closed=closed).points
    [mean] = mean_curves(points[None], np.tile(np.arange(32), (1, 4, 1)), closed, None)
    first = points[0] - points[0].mean(axis=0)
    assert_allclose(mean, first / np.sqrt(np.square(first).sum(axis=1).mean()), atol=1e-6)


def test_fit_transform_is_fit_then_transform_in_any_order_and_with_copies(rng):
    curves, rows = [*X, X[0], 2 * X[3]], rng.permutation(20)
    features = ElasticShapeTransformer().fit_transform(curves)
    shuffled = ElasticShapeTransformer().fit(take(curves, rows))
    assert_allclose(shuffled.transform(curves), features, atol=1e-5)
    assert_allclose(np.square(features[:18]).sum(axis=1).mean(), 1, rtol=0.01)


def test_a_shaken_rectangle_stays_nearer_than_a_longer_one(rng):
    copies = [subdivided(RECTANGLE, 200)[1::2], *RECTANGLE + rng.normal(0, 1e-4, (10, 4, 2))]
    gallery = [RECTANGLE, RECTANGLE * [1.1, 1], *X]
    assert not MahalanobisShapeRetriever().fit(gallery).kneighbors(copies, 1)[1].any()
    features = ElasticShapeTransformer().fit(X).transform([*gallery[:2], *copies])
    own, longer = np.linalg.norm(features[2:] - features[:2, None], axis=2)
    assert (own < longer).all()


def test_shape_joins_other_columns_in_a_regression(rng):
    stretch, other = rng.uniform(1, 2, (2, 60))
    curves = scramble([flower(3, rng) * [each, 1] for each in stretch])
    table, target = pd.DataFrame({"curve": curves, "other": other}), stretch + other
    columns = make_column_transformer((ElasticShapeTransformer(), "curve"), remainder="passthrough")
    model = make_pipeline(columns, RidgeCV()).fit(table[:40], target[:40])
    assert model.score(table[40:], target[40:]) > 0.9
