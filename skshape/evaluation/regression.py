"""Cross-validate the prediction of a number from shape."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.stats import rankdata
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.utils import check_random_state

import skshape
from skshape.arrays import Curves, FloatArray, IntArray, Seed
from skshape.docstrings import parameters_of
from skshape.evaluation.baseline import plain_features, predict_baseline
from skshape.evaluation.results import RegressionEvaluation
from skshape.evaluation.ridge import fit_ridge
from skshape.evaluation.sample import Sample
from skshape.evaluation.study import Study
from skshape.evaluation.validation import evaluate
from skshape.io import Shapes

_N_STRATA = 4  # ranges of the values, which the folds share out


class _ShapeRidge(RegressorMixin, BaseEstimator):
    """A ridge on a transformer's features, with the parameters that a `Study` sets."""

    def __init__(
        self, transformer: Any, n_points: int = 64, mirror: bool = False, n_jobs: int | None = None
    ) -> None:
        self.transformer = transformer
        self.n_points = n_points
        self.mirror = mirror
        self.n_jobs = n_jobs

    def fit(self, X: Curves, y: FloatArray, curve_groups: IntArray) -> Self:
        options = {"n_points": self.n_points, "mirror": self.mirror, "n_jobs": self.n_jobs}
        self.transformer_ = clone(self.transformer).set_params(**options)
        features = np.asarray(self.transformer_.fit_transform(X), float)
        self.ridge_ = fit_ridge(features, y, curve_groups)
        return self

    def predict(self, X: Curves) -> FloatArray:
        return self.ridge_.predict(np.asarray(self.transformer_.transform(X), float))


@parameters_of(evaluate)
def evaluate_regression(
    X: Curves | Shapes,
    y: ArrayLike | None = None,
    transformer: Any = None,
    *,
    groups: ArrayLike | str | None = None,
    n_points: Sequence[int] = (32, 64, 128),
    mirror: Sequence[bool] = (False, True),
    n_folds: int | None = None,
    random_state: Seed = 0,
    n_jobs: int | None = None,
    progress: bool = False,
) -> RegressionEvaluation:
    """Predict every curve's number by a ridge that was tuned and fitted on the other folds.

    Parameters
    ----------
    X
    y : array-like of shape (n_curves,), optional
        Numbers. By default, the record's labels.
    transformer : ElasticShapeTransformer, optional
        Gives the features, and the parameters that are not tuned.
    groups, n_points, mirror, n_folds, random_state, n_jobs, progress

    Returns
    -------
    RegressionEvaluation
        Each curve's prediction, and the scores.

    See Also
    --------
    evaluate : Does the same for classes.

    Examples
    --------
    >>> heights = np.linspace(1, 3, 20)
    >>> houses = [[(0, 0), (2, 0), (2, 1), (0.5, 1 + height), (0, 1)] for height in heights]
    >>> evaluate_regression(houses, heights, n_points=[32], mirror=[False]).r2 > 0.9
    True
    """
    if transformer is None:
        closed = X.closed if isinstance(X, Shapes) else True
        transformer = skshape.ElasticShapeTransformer(closed=closed)
    sample, rng = Sample.of(X, y, groups, transformer.closed), check_random_state(random_state)
    values = _check_values(sample.y, len(sample.curves))
    strata = (rankdata(values, "min").astype(int) - 1) * _N_STRATA // len(values)
    grouping = sample.group(np.zeros(len(values), int))
    folds = sample.fold(strata, grouping, n_folds, 5, rng)
    grid = {"n_points": n_points, "mirror": mirror}
    data = sample.curves, values, strata, grouping.ids
    study = Study(_ShapeRidge(transformer), grid, *data, n_jobs, progress)
    predicted, _, tunings = study.cross_validate(folds, rng)
    features = plain_features(sample.curves, transformer, n_jobs)
    return RegressionEvaluation(
        labels=values,
        predicted=predicted,
        baseline_predicted=predict_baseline(features, values, folds, n_jobs),
        folds=folds,
        groups=grouping.ids,
        kept_together=grouping.description,
        cautions=[],
        tunings=tunings,
    )


def _check_values(y: Any, n_curves: int) -> FloatArray:
    if np.shape(y) != (n_curves,):
        raise ValueError(f"X has {n_curves} curves, but y has the shape {np.shape(y)}.")
    given = pd.Series(y)
    values = pd.to_numeric(given, errors="coerce").to_numpy(float, na_value=np.nan)
    if len(bad := np.flatnonzero(~np.isfinite(values))):
        raise ValueError(
            f"A regression needs a number for each curve, but label {bad[0]} is "
            f"{given.tolist()[bad[0]]!r}. Correct it, or leave that curve out."
        )
    if n_curves < 6 or np.ptp(values) == 0:
        raise ValueError(
            f"A regression needs 6 curves or more and labels that differ, but there are "
            f"{n_curves}, from {values.min():g} to {values.max():g}."
        )
    return values
