"""Procrustes coordinates of curves."""

from typing import Any

import numpy as np
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted

from skshape.alignment import pairwise_shape_distances
from skshape.alignment.comparison import Comparison
from skshape.alignment.registration import Registration, Template
from skshape.alignment.registration.superimposing import principal_pose, procrustes_mean
from skshape.arrays import Curves, FloatArray
from skshape.docstrings import parameters_of
from skshape.markov.space import ShapeSpace


@parameters_of(ShapeSpace, pairwise_shape_distances)
class ProcrustesTransformer(ShapeSpace):
    """Give each curve's corresponding points, with position, size and rotation taken out.

    The features are ``x0, y0, x1, y1, ...`` at unit centroid size, so the distance between two
    rows is close to the Procrustes distance between the curves. The order of the training curves
    changes nothing.

    Parameters
    ----------
    n_points, closed, mirror, directed, normalize_rotation, n_jobs
    normalize_size : bool, default=True
        Scale each curve to unit centroid size. If False, the features keep the input's units.
    align : {"start", "elastic", None}, default="start"
        Space the points evenly and find where they start; also slide them along the curve; or
        start at the first vertex. With None, a curve of ``n_points`` vertices is taken as it is,
        which is generalised Procrustes analysis of landmarks. Those need not follow a curve.
    upright

    Attributes
    ----------
    mean_shape_ : ndarray of shape (n_points, n_dims)
        At unit centroid size, or at the mean size with ``normalize_size=False``. It stands as an
        upright sample does, and otherwise lies along its principal axes.
    upright_ : bool
        Whether the sample was taken to be upright.
    landmark_indices_ : ndarray of shape (n_landmarks,)
        The point that each landmark became.

    See Also
    --------
    TangentSpaceTransformer : Turns and stretches, which suit shapes that bend.

    References
    ----------
    Gower, "Generalized Procrustes analysis", Psychometrika, 1975.

    Examples
    --------
    >>> from skshape.datasets import load_glyphs
    >>> letters = load_glyphs("R").curves
    >>> space = ProcrustesTransformer().fit(letters)
    >>> space.transform(letters[:3]).shape, space.mean_shape_.shape
    ((3, 128), (64, 2))
    """

    template_: Template

    def __init__(
        self,
        *,
        n_points: int = 64,
        closed: bool = True,
        align: str | None = "start",
        mirror: bool = False,
        directed: bool = False,
        normalize_size: bool = True,
        normalize_rotation: bool = True,
        upright: bool | str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.n_points = n_points
        self.closed = closed
        self.align = align
        self.mirror = mirror
        self.directed = directed
        self.normalize_size = normalize_size
        self.normalize_rotation = normalize_rotation
        self.upright = upright
        self.n_jobs = n_jobs

    def _check_training(self, X: Curves) -> tuple[list[FloatArray], Comparison]:
        comparison = self._comparison()
        if landmarks := _as_landmark_sets(X, comparison, (2, 3)):
            return landmarks, comparison
        return super()._check_training(X)

    def _check_new(self, X: Curves, name: str = "X") -> list[FloatArray]:
        check_is_fitted(self)
        landmarks = _as_landmark_sets(X, self.comparison_, (self.n_dims_,))
        return landmarks or super()._check_new(X, name)

    def _fit_space(self, registration: Registration, template: Template) -> None:
        can_turn = template.comparison.normalize_rotation
        mean = procrustes_mean(registration.points, can_turn)
        if can_turn and not template.upright:
            mean = principal_pose(mean)
        size = 1 if template.comparison.normalize_size else registration.sizes.mean()
        self.mean_shape_ = size * mean

    def _posed(self, registration: Registration) -> Registration:
        can_turn = self.comparison_.normalize_rotation
        return registration.facing(self.mean_shape_) if can_turn else registration

    def _to_features(self, registration: Registration) -> FloatArray:
        features = registration.points.reshape(len(registration.points), -1)
        if self.comparison_.normalize_size:
            return features
        return features * registration.sizes[:, None]

    def _to_curves(self, features: FloatArray) -> FloatArray:
        return features.reshape(-1, *self.mean_shape_.shape).copy()

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name the coordinates.

        Parameters
        ----------
        input_features : ignored

        Returns
        -------
        ndarray of str
            ``x0, y0, x1, y1, ...``, with ``z`` too in space.
        """
        check_is_fitted(self)
        points, axes = range(len(self.mean_shape_)), "xyz"[: self.n_dims_]
        return np.array([f"{axis}{point}" for point in points for axis in axes], dtype=object)


def _as_landmark_sets(
    X: Curves, comparison: Comparison, dimensions: tuple[int, ...]
) -> list[FloatArray]:
    """Give ``X`` if it is sound sets of ``n_points`` landmarks, and else an empty list.

    Landmarks need not follow a curve, so they are spared the checks on the order of its points.
    """
    if comparison.align is not None:
        return []
    try:
        sets = check_array(X, dtype=np.float64, order="C", allow_nd=True, copy=True)
    except (TypeError, ValueError):  # the checks on curves will say what is wrong
        return []
    fits = sets.shape[1:] in [(comparison.n_points, n_dims) for n_dims in dimensions]
    return list(sets) if fits and np.ptp(sets, axis=1).any(axis=1).all() else []
