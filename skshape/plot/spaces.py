"""What the Displays of a space of shapes share."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from skshape.arrays import Curves, FloatArray
from skshape.base import CurveEstimator, check_labels
from skshape.plot.drawing import Display
from skshape.stats.terms import averaging


class SpaceDisplay(Display):
    """A Display whose ``from_features`` draws a transformer's features."""

    from_features: Any

    @classmethod
    def from_estimator(
        cls,
        transformer: Any,
        X: Curves,
        y: ArrayLike | None = None,
        *,
        landmarks: Curves | None = None,
        **options: Any,
    ) -> Self:
        """Draw curves in a fitted transformer's space.

        Parameters
        ----------
        transformer : ProcrustesTransformer, TangentSpaceTransformer or EllipticFourierTransformer
        X : list of curves
        y : array-like of shape (n_curves,), optional
            The curves' classes.
        landmarks : list of array-like of shape (n_landmarks, 2 or 3), optional
            The curves' landmarks, if the transformer was fitted with some.
        **options
            ``ax``, and the other options of ``from_features``.

        Returns
        -------
        display
        """
        check_transformer(transformer)
        features = transformer.transform(X, *([] if landmarks is None else [landmarks]))
        return cls.from_features(transformer, features, y, **options)


def check_transformer(transformer: Any, method: str = "inverse_transform") -> None:
    """Refuse what is not a transformer of curves with this method."""
    if not (isinstance(transformer, CurveEstimator) and hasattr(transformer, method)):
        raise TypeError(
            f"This Display cannot draw from a {type(transformer).__name__}. Pass a fitted "
            "ProcrustesTransformer or TangentSpaceTransformer; in a pipeline, that is pipeline[0]."
        )


def class_means(features: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, FloatArray]:
    """Give the sorted classes, and the mean features of each."""
    vectors = np.asarray(features, dtype=np.float64)
    classes, codes = np.unique(check_labels(y, n_curves=len(vectors)), return_inverse=True)
    return classes, averaging(codes) @ vectors
