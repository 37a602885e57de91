"""What the estimators share: their tags, and checking ``X`` and ``y``."""

from collections.abc import Callable
from functools import wraps
from numbers import Number
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from skshape.alignment.comparison import Comparison
from skshape.alignment.correspondence import OrientedCurves
from skshape.arrays import Curves, FloatArray, IntArray
from skshape.curves import check_curves, sample_curves

_UNLESS_GIVEN = {
    "closed": True,
    "align": "start",
    "mirror": False,
    "directed": False,
    "normalize_size": True,
    "normalize_rotation": True,
}


class CurveEstimator(BaseEstimator):
    """An estimator whose ``X`` is a collection of curves of any lengths.

    A fit begins with `_check_training`, stores nothing until nothing more can fail, and ends with
    `_set_fitted`. Later calls read ``comparison_``, so that ``set_params`` cannot corrupt them.

    Each fitted attribute is annotated on the class, which is how a model file is checked. Raise
    ``_revision`` whenever their meaning changes. `load` then reads only the ``_durable`` ones from
    an older file, and calls ``_rebuild()`` to make the rest. Transformers have no such method,
    since other models depend on their features.
    """

    _revision = 1
    _durable: tuple[str, ...] = ()
    n_jobs: int | None
    comparison_: Comparison
    n_dims_: int

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.three_d_array = True
        return tags

    def _comparison(self, **overrides: Any) -> Comparison:
        """Check the shared parameters. An estimator need only have ``n_points`` of them."""
        return Comparison.from_parameters(_UNLESS_GIVEN | vars(self) | overrides)

    def _check_training(self, X: Curves) -> tuple[list[FloatArray], Comparison]:
        comparison = self._comparison()
        return check_curves(X, closed=comparison.closed), comparison

    def _set_fitted(self, comparison: Comparison, n_dims: int) -> Self:
        self.comparison_, self.n_dims_ = comparison, n_dims
        return self

    def _check_new(self, X: Curves, name: str = "X") -> list[FloatArray]:
        check_is_fitted(self)
        return check_curves(X, closed=self.comparison_.closed, n_dims=self.n_dims_, name=name)


class AligningEstimator(CurveEstimator):
    """An estimator that takes all the parameters of `pairwise_shape_distances`."""

    def _read(self, X: Curves, name: str = "X") -> OrientedCurves:
        curves = self._check_new(X, name)
        return OrientedCurves.of(self.comparison_.sample(curves, self.n_jobs), self.comparison_)


class CurveTransformerMixin(TransformerMixin):
    """Takes the place of ``TransformerMixin``, so that pandas output has a Series' index.

    scikit-learn 1.6 keeps only a DataFrame's, and a ColumnTransformer joins rows by the index.
    """

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        for name in {"transform", "fit_transform"} & vars(cls).keys():
            setattr(cls, name, _taking_series_as_table(vars(cls)[name]))


def _taking_series_as_table(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def wrapped(self: Any, X: Any, *args: Any, **kwargs: Any) -> Any:
        is_series_of_curves = hasattr(X, "to_frame") and X.dtype == object
        return method(self, X.to_frame() if is_series_of_curves else X, *args, **kwargs)

    return wrapped


def order_by_shape(curves: list[FloatArray], *, closed: bool) -> IntArray:
    """Order checked curves so that a fit's random draws do not depend on the order of its rows."""
    order = sample_curves(curves, 32, closed=closed, mirror=True).order()
    return np.random.RandomState(0).permutation(order)  # or the most extreme shape would lead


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
