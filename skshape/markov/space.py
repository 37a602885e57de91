"""What the two shape spaces share: registering a sample, and then new curves with it."""

from abc import ABC, abstractmethod
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted

from skshape.alignment.comparison import Comparison
from skshape.alignment.registration import (
    Registration,
    SmoothCurves,
    Template,
    fit_template,
)
from skshape.alignment.registration.landmarks import locate_landmarks
from skshape.arrays import Curves, FloatArray, IntArray
from skshape.base import CurveEstimator, CurveTransformerMixin
from skshape.docstrings import parameters_of


class ShapeSpace(CurveTransformerMixin, CurveEstimator, ABC):
    """A transformer whose features are coordinates of registered curves.

    Parameters
    ----------
    upright : "auto" or bool, default="auto"
        Whether the specimens were all laid down the same way. If so, one is turned by more than
        45 degrees only where that fits far better. ``"auto"`` judges from the sample.
    """

    upright: bool | str
    template_: Any
    mean_shape_: Annotated[FloatArray, "n_points, n_dims"]

    @abstractmethod
    def _fit_space(self, registration: Registration, template: Template) -> None:
        """Store the mean shape, and whatever else the features need."""

    @abstractmethod
    def _posed(self, registration: Registration) -> Registration:
        """Turn registered curves to face the mean shape."""

    @abstractmethod
    def _to_features(self, registration: Registration) -> FloatArray: ...

    @abstractmethod
    def _to_curves(self, features: FloatArray) -> FloatArray: ...

    @abstractmethod
    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name the features."""

    def fit(self, X: Curves, y: Any = None, landmarks: Curves | None = None) -> Self:
        """Register the curves, and find their mean shape.

        Parameters
        ----------
        X : list of array-like of shape (n_vertices, 2 or 3)
        y : ignored
        landmarks : list of array-like of shape (n_landmarks, 2 or 3), optional
            Places on each curve that correspond, in the curve's coordinates and in their order
            along it. Each becomes the same point of every curve. `transform` then needs them too.

        Returns
        -------
        self
        """
        self.fit_register(X, landmarks)
        return self

    @parameters_of(fit)
    def fit_transform(
        self, X: Curves, y: Any = None, landmarks: Curves | None = None
    ) -> FloatArray:
        """Fit, and give the features of the same curves.

        Parameters
        ----------
        X, y, landmarks

        Returns
        -------
        ndarray of shape (n_curves, n_features)
        """
        return self._to_features(self.fit_register(X, landmarks))

    @parameters_of(fit)
    def fit_register(self, X: Curves, landmarks: Curves | None = None) -> Registration:
        """Fit, and give the registration of the same curves.

        Parameters
        ----------
        X, landmarks

        Returns
        -------
        skshape.alignment.Registration
        """
        curves, comparison = self._check_training(X)
        if landmarks is not None and comparison.align is None:
            comparison = comparison._replace(align="start")
        smooth, places = self._prepare(curves, landmarks, comparison)
        template = fit_template(smooth, comparison, self.upright, places, self.n_jobs)
        registration = template.register(smooth, places, self.n_jobs)
        self._fit_space(registration, template)
        self.template_ = template
        return self._set_fitted(comparison, curves[0].shape[1])._posed(registration)

    @parameters_of(fit)
    def register(self, X: Curves, landmarks: Curves | None = None) -> Registration:
        """Give each curve's corresponding points, rotation, centroid size and reflection.

        Give landmarks if, and only if, `fit` had them.

        Parameters
        ----------
        X, landmarks

        Returns
        -------
        skshape.alignment.Registration

        Examples
        --------
        >>> from skshape import ProcrustesTransformer
        >>> kite = np.array([[0, 0], [2, 1], [0, 4], [-1, 1]])
        >>> small, large = ProcrustesTransformer().fit([kite]).register([kite, 3 * kite]).sizes
        >>> round(float(large / small), 6)
        3.0
        """
        curves = self._check_new(X)
        if landmarks is None and len(self.landmark_indices_):
            raise ValueError("This was fitted with landmarks, so pass these curves' landmarks too.")
        if landmarks is not None and not len(self.landmark_indices_):
            raise ValueError("This was fitted without landmarks. Pass them to fit as well.")
        return self._posed(self._register(curves, landmarks))

    def _register(self, curves: list[FloatArray], landmarks: Curves | None) -> Registration:
        smooth, places = self._prepare(curves, landmarks, self.comparison_)
        return self.template_.register(smooth, places, self.n_jobs)

    @parameters_of(fit)
    def transform(self, X: Curves, landmarks: Curves | None = None) -> FloatArray:
        """Register curves with the mean shape, and give their features.

        Parameters
        ----------
        X, landmarks

        Returns
        -------
        ndarray of shape (n_curves, n_features)
        """
        return self._to_features(self.register(X, landmarks))

    def inverse_transform(self, X: ArrayLike) -> FloatArray:
        """Give the curves that have these features.

        Parameters
        ----------
        X : array-like of shape (n_curves, n_features)

        Returns
        -------
        ndarray of shape (n_curves, n_points, n_dims)
            Centred, and facing as the mean shape does.
        """
        n_features = len(self.get_feature_names_out())
        features = check_array(X, dtype=np.float64)
        if features.shape[1] != n_features:
            raise ValueError(
                f"X has {features.shape[1]} features, but transform gives {n_features}."
            )
        return self._to_curves(features)

    @property
    def upright_(self) -> bool:
        check_is_fitted(self)
        return isinstance(self.template_, Template) and self.template_.upright

    @property
    def landmark_indices_(self) -> IntArray:
        check_is_fitted(self)
        return getattr(self.template_, "anchors", np.empty(0, int))

    def _prepare(
        self, curves: list[FloatArray], landmarks: Curves | None, comparison: Comparison
    ) -> tuple[SmoothCurves, FloatArray | None]:
        smooth = SmoothCurves.from_curves(curves, comparison, self.n_jobs)
        if landmarks is None:
            return smooth, None
        return smooth, locate_landmarks(landmarks, curves, smooth, comparison.closed)
