"""What the estimators share: their tags, and checking ``X`` and ``y``."""

from numbers import Number
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from skshape.alignment.comparison import Comparison
from skshape.alignment.correspondence import Readings
from skshape.arrays import Curves, FloatArray
from skshape.curves import check_curves


class CurveEstimator(BaseEstimator):
    """An estimator whose ``X`` is a collection of curves of any lengths."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.three_d_array = True
        return tags

    def _check_curves(self, X: Curves, *, reset: bool) -> list[FloatArray]:
        """Check ``X``; with ``reset`` record its dimension, and otherwise require it."""
        if not reset:
            check_is_fitted(self)
        n_dims = None if reset else self.n_dims_
        curves = check_curves(X, closed=getattr(self, "closed", True), n_dims=n_dims)
        if reset:
            self.n_dims_: int = curves[0].shape[1]
        return curves


class AligningEstimator(CurveEstimator):
    """An estimator that takes all the parameters of `pairwise_shape_distances`."""

    n_jobs: int | None

    def _comparison(self) -> Comparison:
        return Comparison.from_parameters(vars(self))

    def _check_training(self, X: Curves) -> tuple[list[FloatArray], Comparison]:
        comparison = self._comparison()
        return check_curves(X, closed=comparison.closed), comparison

    def _set_fitted(self, comparison: Comparison, n_dims: int) -> Self:
        """End a fit. One that fails before this leaves the estimator as it was."""
        self.comparison_, self.n_dims_ = comparison, n_dims
        return self

    def _check_new(self, X: Curves, name: str = "X") -> list[FloatArray]:
        check_is_fitted(self)
        return check_curves(X, closed=self.comparison_.closed, n_dims=self.n_dims_, name=name)

    def _read(self, X: Curves, name: str = "X") -> Readings:
        curves = self._check_new(X, name)
        return Readings.of(self.comparison_.sample(curves, self.n_jobs), self.comparison_)


def check_labels(y: ArrayLike | None, *, n_curves: int) -> np.ndarray:
    """Return one class label for each curve, as an array."""
    if y is None:
        raise ValueError("This requires y to be passed, but the target y is None.")
    labels: Any = column_or_1d(y, warn=True)
    if len(labels) != n_curves:
        raise ValueError(f"X has {n_curves} curves, but y has {len(labels)} labels.")
    if labels.dtype == object:
        missing = [not isinstance(label, str | Number) or label != label for label in labels]
        if any(missing):
            raise ValueError(f"y[{missing.index(True)}] is missing. Label or remove that curve.")
    check_classification_targets(labels)
    return labels
