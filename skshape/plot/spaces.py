"""What the Displays of a space of shapes share."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from skshape.arrays import Curves, FloatArray
from skshape.base import check_labels
from skshape.plot.drawing import Display
from skshape.stats.terms import averaging


class SpaceDisplay(Display):
    """A Display whose ``from_features`` draws a transformer's features."""

    from_features: Any

    @classmethod
    def from_estimator(
        cls, transformer: Any, X: Curves, y: ArrayLike | None = None, **options: Any
    ) -> Self:
        """Draw curves in a fitted transformer's space.

        Parameters
        ----------
        transformer : ProcrustesTransformer, TangentSpaceTransformer or EllipticFourierTransformer
        X : list of curves
        y : array-like of shape (n_curves,), optional
            The curves' classes.
        **options
            ``ax``, and the other options of ``from_features``.

        Returns
        -------
        display
        """
        return cls.from_features(transformer, transformer.transform(X), y, **options)


def class_means(features: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, FloatArray]:
    """Give the sorted classes, and the mean features of each."""
    vectors = np.asarray(features, dtype=np.float64)
    classes, codes = np.unique(check_labels(y, n_curves=len(vectors)), return_inverse=True)
    return classes, averaging(codes) @ vectors
