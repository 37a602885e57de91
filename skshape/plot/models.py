"""Where shapes lie among others, and where one is unusual."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.decomposition import PCA

from skshape.arrays import Curves, FloatArray
from skshape.base import check_labels
from skshape.curves import as_path
from skshape.markov import SE3MarkovModel, TangentSpaceTransformer
from skshape.plot.drawing import (
    COLOURS,
    GREY,
    Display,
    draw_lines,
    into_cells,
    shorten,
    write,
)

_MARKERS = "os^DvP*Xph"
_MOST_IN_LEGEND = 12


class MorphospaceDisplay(Display):
    """Specimens on their first two principal components, over the shapes that lie there.

    Parameters
    ----------
    scores : ndarray of shape (n_curves, 2)
    shares : ndarray of shape (2,)
        Of the total variance.
    labels : ndarray of shape (n_curves,) or None
    places : ndarray of shape (n_shapes, 2)
    shapes : ndarray of shape (n_shapes, n_points, n_dims)
        The shape at each place of a square grid.
    closed : bool
    """

    def __init__(
        self,
        scores: FloatArray,
        shares: FloatArray,
        labels: np.ndarray | None,
        places: FloatArray,
        shapes: FloatArray,
        closed: bool,
    ) -> None:
        self.scores, self.shares, self.labels = scores, shares, labels
        self.places, self.shapes, self.closed = places, shapes, closed
        is_crowded = labels is not None and len(np.unique(labels)) > _MOST_IN_LEGEND
        self.figsize = (12.0, 9.5) if is_crowded else (8.0, 6.0)

    @classmethod
    def from_estimator(
        cls,
        transformer: TangentSpaceTransformer,
        X: Curves,
        y: ArrayLike | None = None,
        *,
        ax: Any = None,
    ) -> Self:
        """Place at least three curves in a fitted transformer's space."""
        vectors = np.asarray(transformer.transform(X))
        if len(vectors) < 3:
            raise ValueError(f"A morphospace needs at least 3 curves; got {len(vectors)}.")
        labels = None if y is None else check_labels(y, n_curves=len(vectors))
        with np.errstate(invalid="ignore"):  # identical curves have no variance to share
            pca = PCA(2, svd_solver="full").fit(vectors)
        scores = pca.transform(vectors)
        spacing = max(np.ptp(scores, axis=0).max(), 0.01) / 6
        counts = np.ceil(np.ptp(scores, axis=0) / spacing - 0.01) + 1
        grid = np.stack(np.meshgrid(*(np.arange(n) - (n - 1) / 2 for n in counts)), axis=-1)
        places = spacing * grid.reshape(-1, 2) + (scores.min(axis=0) + scores.max(axis=0)) / 2
        shapes = transformer.inverse_transform(pca.inverse_transform(places))
        shares = np.nan_to_num(pca.explained_variance_ratio_)
        return cls(scores, shares, labels, places, shapes, transformer.closed).plot(ax)

    def _draw(self, ax: Any) -> list[Any]:
        size = 0.8 * max(np.ptp(self.places, axis=0).max(), 0.01) / 6
        lines = into_cells(
            [as_path(shape, self.closed) for shape in self.shapes], self.places, size
        )
        artists = [draw_lines(ax, lines, colors=GREY, linewidths=0.8)]
        labels = np.zeros(len(self.scores)) if self.labels is None else self.labels
        classes, dots = np.unique(labels), []
        for index, label in enumerate(classes):
            style = {
                "color": COLOURS[index % len(COLOURS)],
                "marker": _MARKERS[index % len(_MARKERS)],
            }
            dots.append(ax.scatter(*self.scores[labels == label].T, s=16, alpha=0.7, lw=0, **style))
        if len(classes) > _MOST_IN_LEGEND:
            artists += self._name_classes(ax, labels, classes)
        elif self.labels is not None:
            names = [shorten(label, 24).replace("$", r"\$") for label in classes]
            artists.append(
                ax.legend(dots, names, frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))
            )
        ax.set_axis_on()
        ax.set(xlabel=f"PC 1 ({self.shares[0]:.0%})", ylabel=f"PC 2 ({self.shares[1]:.0%})")
        return artists + dots

    def _name_classes(self, ax: Any, labels: np.ndarray, classes: np.ndarray) -> list[Any]:
        """Write each name at its class's median, moved up or down until it is clear of the rest."""
        letter, line = np.ptp(self.places, axis=0).max() * np.array([0.0095, 0.021])
        taken, texts = np.empty((0, 3)), []
        for index, label in enumerate(classes):
            (x, y), half = (
                np.median(self.scores[labels == label], axis=0),
                letter * (len(shorten(label, 16)) + 1) / 2,
            )
            beside = taken[np.abs(taken[:, 0] - x) < taken[:, 2] + half, 1]
            trials = y + line / 2 * np.array(sorted(range(-40, 41), key=abs))
            y = trials[(np.abs(trials[:, None] - beside) > 0.99 * line).all(axis=1).argmax()]
            taken = np.vstack([taken, (x, y, half)])
            box = {"fc": "white", "ec": COLOURS[index % len(COLOURS)], "pad": 1, "alpha": 0.85}
            texts.append(write(ax, x, y, label, width=16, fontsize=7.5, bbox=box))
        return texts


class UnusualnessDisplay(Display):
    """A specimen, coloured by how far each step lies from its class's mean.

    Parameters
    ----------
    points : ndarray of shape (n_steps, n_dims)
    distances : ndarray of shape (n_steps,)
        Each step's Mahalanobis distance.
    closed : bool
    """

    def __init__(self, points: FloatArray, distances: FloatArray, closed: bool) -> None:
        self.points, self.distances, self.closed = points, distances, closed
        self.n_dims = points.shape[1]

    @classmethod
    def from_estimator(cls, model: SE3MarkovModel, curve: ArrayLike, *, ax: Any = None) -> Self:
        """Score one curve under a fitted model."""
        [points], [shares], _ = model.explain([curve])
        return cls(points, shares * len(shares), model.closed).plot(ax)

    def _draw(self, ax: Any) -> list[Any]:
        path = as_path(self.points, self.closed)
        segments = np.stack([path[:-1], path[1:]], axis=1)
        lines = draw_lines(
            ax, segments, array=self.distances[: len(segments)], cmap="viridis", linewidths=4
        )
        lines.set_clim(0, max(self.distances.max(), 4))
        return [lines, ax.figure.colorbar(lines, ax=ax, label="Mahalanobis distance", shrink=0.7)]
