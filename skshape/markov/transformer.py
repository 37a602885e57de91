"""Curves as vectors, and vectors as curves."""

from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from skshape.alignment import pairwise_shape_distances
from skshape.alignment.registration import Registration, Template
from skshape.arrays import Curves, FloatArray
from skshape.docstrings import parameters_of
from skshape.markov.chart import Chart, fit_registered_chart
from skshape.markov.path_template import PathTemplate
from skshape.markov.space import ShapeSpace
from skshape.threads import batches, run_each


@parameters_of(ShapeSpace, pairwise_shape_distances)
class TangentSpaceTransformer(ShapeSpace):
    """Give each curve's coordinates in the tangent space at the mean shape.

    For each edge of the mean, the features are how far it turns and stretches to match the curve.
    Every vector is a curve again, so PCA on them is a morphospace whose every point is a shape.
    The order of the training curves changes nothing.

    Parameters
    ----------
    n_points, closed, align, mirror, directed, normalize_size, normalize_rotation, n_jobs
    upright

    Attributes
    ----------
    mean_shape_ : ndarray of shape (n_points, n_dims)
        It stands as an upright sample does, and otherwise takes the pose of a central curve.
    upright_ : bool
        Whether the sample was taken to be upright.
    landmark_indices_ : ndarray of shape (n_landmarks,)
        The point that each landmark became.

    See Also
    --------
    ProcrustesTransformer : The coordinates of the same points.

    References
    ----------
    Demisse, Aouada and Ottersten, "Template-based statistical shape modelling on deformation
    space", ICIP 2015.

    Examples
    --------
    >>> from sklearn.decomposition import PCA
    >>> from sklearn.pipeline import make_pipeline
    >>> from skshape.datasets import load_glyphs
    >>> space = make_pipeline(TangentSpaceTransformer(), PCA(2)).fit(load_glyphs("S").curves)
    >>> space.inverse_transform([[0.1, 0.0]]).shape
    (1, 64, 2)
    """

    template_: Template | PathTemplate
    chart_: Chart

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

    def _fit_space(self, registration: Registration, template: Template) -> None:
        self.chart_ = fit_registered_chart(registration, template.comparison, self.n_jobs)
        self.mean_shape_ = self.chart_.mean_shape

    def _axes(self) -> dict[str, int]:
        return {"n_features": self.comparison_.n_features(self.n_dims_)}

    def _register(self, curves: list[FloatArray], landmarks: Curves | None) -> Registration:
        if isinstance(self.template_, PathTemplate):
            return self.template_.register(curves, self.n_jobs)
        return super()._register(curves, landmarks)

    def _posed(self, registration: Registration) -> Registration:
        can_turn = self.comparison_.normalize_rotation
        return registration.facing(self.chart_.reference) if can_turn else registration

    def _to_features(self, registration: Registration) -> FloatArray:
        samples = registration.as_samples()
        groups = map(samples.take, batches(len(samples.points), 512))
        return np.concatenate(run_each(self.chart_.to_vectors, groups, n_jobs=self.n_jobs))

    def _to_curves(self, features: FloatArray) -> FloatArray:
        return self.chart_.to_curves(features)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name each edge's turn (two, in space) and stretch, and then log size if it counts.

        Parameters
        ----------
        input_features : ignored

        Returns
        -------
        ndarray of str
        """
        check_is_fitted(self)
        kinds = ["turn", "stretch"] if self.n_dims_ == 2 else ["turn", "lift", "stretch"]
        names = [f"{kind}_{edge}" for edge in range(len(self.chart_.rotations)) for kind in kinds]
        return np.array([*names, "log_size"][: self.chart_.n_features], dtype=object)
