"""Curves as vectors, and vectors as curves."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import TransformerMixin
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted

from skshape.alignment.correspondence import Readings, align
from skshape.arrays import Curves, FloatArray
from skshape.base import AligningEstimator
from skshape.markov.chart import fit_common_chart
from skshape.threads import batches, run_each


class TangentSpaceTransformer(TransformerMixin, AligningEstimator):
    """Give each curve's coordinates in the tangent space at the mean shape.

    For each edge of the mean, the features are how far it turns and stretches to match the curve.
    Every vector is a curve again, so PCA on them is a morphospace whose every point is a shape.

    Parameters
    ----------
    n_points, closed, align, mirror, directed, normalize_size, normalize_rotation, n_jobs
        As in `pairwise_shape_distances`.

    Attributes
    ----------
    mean_shape_ : ndarray of shape (n_points, n_dims)

    Examples
    --------
    >>> from sklearn.decomposition import PCA
    >>> from sklearn.pipeline import make_pipeline
    >>> from skshape.datasets import load_glyphs
    >>> space = make_pipeline(TangentSpaceTransformer(), PCA(2)).fit(load_glyphs("S").curves)
    >>> space.inverse_transform([[0.1, 0.0]]).shape
    (1, 64, 2)
    """

    def __init__(
        self,
        *,
        n_points: int = 64,
        closed: bool = True,
        align: str | None = "elastic",
        mirror: bool = False,
        directed: bool = False,
        normalize_size: bool = True,
        normalize_rotation: bool = True,
        n_jobs: int | None = None,
    ) -> None:
        self.n_points = n_points
        self.closed = closed
        self.align = align
        self.mirror = mirror
        self.directed = directed
        self.normalize_size = normalize_size
        self.normalize_rotation = normalize_rotation
        self.n_jobs = n_jobs

    def fit(self, X: Curves, y: Any = None) -> Self:
        """Find the mean shape. ``y`` is ignored."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Curves, y: Any = None) -> FloatArray:
        """Find the mean shape, and give the coordinates of the same curves."""
        curves, comparison = self._check_training(X)
        readings = Readings.of(comparison.sample(curves, self.n_jobs), comparison)
        self.template_, self.chart_, vectors = fit_common_chart(readings, comparison)
        self.mean_shape_ = self.chart_.mean_shape
        self._set_fitted(comparison, curves[0].shape[1])
        return vectors

    def transform(self, X: Curves) -> FloatArray:
        """Align each curve with the mean, and give (n_curves, n_features)."""
        readings = self._read(X)
        groups = map(readings.take, batches(len(readings.points), 4 * self.comparison_.batch_size))
        return np.concatenate(run_each(self._to_vectors, groups, n_jobs=self.n_jobs))

    def _to_vectors(self, readings: Readings) -> FloatArray:
        return self.chart_.to_vectors(align(readings, self.template_, self.comparison_))

    def inverse_transform(self, X: ArrayLike) -> FloatArray:
        """Give the curves (n_curves, n_points, n_dims) at these coordinates, centred."""
        check_is_fitted(self)
        vectors = check_array(X, dtype=np.float64)
        if vectors.shape[1] != self.chart_.n_features:
            raise ValueError(
                f"X has {vectors.shape[1]} features, but transform gives {self.chart_.n_features}."
            )
        return self.chart_.to_curves(vectors)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name each edge's turn (two, in space) and stretch, and then log size if it counts."""
        check_is_fitted(self)
        kinds = ["turn", "stretch"] if self.n_dims_ == 2 else ["turn", "lift", "stretch"]
        names = [f"{kind}_{edge}" for edge in range(len(self.chart_.rotations)) for kind in kinds]
        return np.array([*names, "log_size"][: self.chart_.n_features], dtype=object)
