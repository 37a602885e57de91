"""Where a shape is unusual."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from skshape.arrays import FloatArray
from skshape.curves import as_path
from skshape.markov import SE3MarkovModel
from skshape.plot.drawing import Display, draw_lines


class UnusualnessDisplay(Display):
    """A specimen, coloured by how far each step lies from its class's mean.

    Parameters
    ----------
    points : ndarray of shape (n_steps, n_dims)
    distances : ndarray of shape (n_steps,)
        Each step's Mahalanobis distance.
    closed : bool

    Examples
    --------
    >>> from skshape.datasets import load_glyphs
    >>> model = SE3MarkovModel().fit(load_glyphs("P").curves)
    >>> UnusualnessDisplay.from_estimator(model, load_glyphs("R").curves[0]).distances.shape
    (64,)
    """

    def __init__(self, points: FloatArray, distances: FloatArray, closed: bool) -> None:
        self.points, self.distances, self.closed = points, distances, closed
        self.n_dims = points.shape[1]

    @classmethod
    def from_estimator(cls, model: SE3MarkovModel, curve: ArrayLike, *, ax: Any = None) -> Self:
        """Score one curve under a fitted model.

        Parameters
        ----------
        model : SE3MarkovModel
        curve : array-like of shape (n_vertices, 2 or 3)
        ax : matplotlib Axes, optional

        Returns
        -------
        UnusualnessDisplay
        """
        [points], [shares], _ = model.explain([curve])
        return cls(points, shares * len(shares), model.comparison_.closed).plot(ax)

    def _draw(self, ax: Any) -> list[Any]:
        path = as_path(self.points, self.closed)
        segments = np.stack([path[:-1], path[1:]], axis=1)
        lines = draw_lines(
            ax, segments, array=self.distances[: len(segments)], cmap="viridis", linewidths=4
        )
        lines.set_clim(0, max(self.distances.max(), 4))
        return [lines, ax.figure.colorbar(lines, ax=ax, label="Mahalanobis distance", shrink=0.7)]
