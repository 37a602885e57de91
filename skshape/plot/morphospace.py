"""Specimens on two axes of shape, over the shapes that lie there."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from matplotlib.patches import Polygon
from numpy.typing import ArrayLike
from scipy import stats
from scipy.spatial import ConvexHull, KDTree
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from skshape.arrays import FloatArray
from skshape.base import check_labels
from skshape.curves import as_path
from skshape.parameters import check_option
from skshape.plot.drawing import GREY, draw_lines, into_cells
from skshape.plot.legends import add_legend, legend_width
from skshape.plot.spaces import SpaceDisplay
from skshape.plot.styles import class_styles, write_apart
from skshape.stats.terms import centre

_N_CELLS = 6  # of the grid of shapes, along its longer side
_MOST_UNNAMED = 12  # with more classes, each is also named where it lies
_LEVEL = 0.95
# Where two axes miss a typical specimen by more than this share of its size, the shapes between
# specimens are scribbles.
_LARGEST_MISS = 0.2


class MorphospaceDisplay(SpaceDisplay):
    """Specimens on two principal components or discriminant axes, over the shapes that lie there.

    Parameters
    ----------
    scores : ndarray of shape (n_curves, 2)
    shares : ndarray of shape (2,)
        Of the total variance.
    labels : ndarray of shape (n_curves,) or None
    places : ndarray of shape (n_shapes, 2)
    shapes : ndarray of shape (n_shapes, n_points, n_dims)
        The shape to draw at each place.
    closed : bool
    axis_names : pair of str, default=("PC 1", "PC 2")
    regions : {"hull", "ellipse", "confidence"}, optional
    are_specimens : bool, default=False
        Whether ``shapes`` are real specimens, and not those that the axes predict.

    Examples
    --------
    >>> from skshape import ProcrustesTransformer
    >>> from skshape.datasets import load_glyphs
    >>> letters = load_glyphs("PR")
    >>> space = ProcrustesTransformer().fit(letters.curves)
    >>> display = MorphospaceDisplay.from_estimator(
    ...     space, letters.curves, letters.labels, components=(0, 2), regions="hull"
    ... )
    >>> display.axis_names
    ('PC 1', 'PC 3')
    """

    def __init__(
        self,
        scores: FloatArray,
        shares: FloatArray,
        labels: np.ndarray | None,
        places: FloatArray,
        shapes: FloatArray,
        closed: bool,
        *,
        axis_names: Sequence[str] = ("PC 1", "PC 2"),
        regions: str | None = None,
        are_specimens: bool = False,
    ) -> None:
        check_option(regions, "regions", (None, "hull", "ellipse", "confidence"))
        self.scores, self.shares, self.labels = scores, shares, labels
        self.places, self.shapes, self.closed = places, shapes, closed
        self.axis_names, self.regions, self.are_specimens = axis_names, regions, are_specimens
        classes = np.unique([] if labels is None else labels)
        height = 8.5 if len(classes) > _MOST_UNNAMED else 6.0
        self.figsize = (1.15 * height + legend_width(classes, height), height)

    @classmethod
    def from_features(
        cls,
        transformer: Any,
        features: ArrayLike,
        y: ArrayLike | None = None,
        *,
        components: tuple[int, int] = (0, 1),
        discriminant: bool = False,
        regions: str | None = None,
        shapes: str | None = "auto",
        ax: Any = None,
    ) -> Self:
        """Place features that a transformer gave, perhaps with allometry removed since.

        Parameters
        ----------
        transformer : fitted transformer
            Its ``inverse_transform`` draws the shapes.
        features : array-like of shape (n_curves, n_features)
        y : array-like of shape (n_curves,), optional
        components : pair of int, default=(0, 1)
            The axes to show, counted from zero.
        discriminant : bool, default=False
            Use the axes that best part the classes of ``y``, and after those the principal
            components of what they leave. They part even random classes somewhat: test with
            `skshape.stats.procrustes_anova`.
        regions : {"hull", "ellipse", "confidence"}, optional
            Draw round each class its convex hull, the ellipse that holds 95% of a normal
            distribution, or the 95% confidence ellipse of its mean.
        shapes : {"auto", "model", "specimens", None}, default="auto"
            Draw the shapes that the axes predict, or real specimens. ``"auto"`` draws specimens
            where two axes cannot describe them.
        ax : matplotlib Axes, optional

        Returns
        -------
        MorphospaceDisplay
        """
        check_option(shapes, "shapes", ("auto", "model", "specimens", None))
        vectors = np.asarray(features, dtype=np.float64)
        if len(vectors) < 3:
            raise ValueError(f"A morphospace needs at least 3 curves; got {len(vectors)}.")
        labels = None if y is None else check_labels(y, n_curves=len(vectors))
        scores, names = _find_axes(vectors, labels, discriminant, components)
        slopes = np.linalg.lstsq(scores, centre(vectors), rcond=None)[0]
        total = np.square(centre(vectors)).sum() or 1
        shares = np.square(scores).sum(axis=0) * np.square(slopes).sum(axis=1) / total

        def predict(places: FloatArray) -> FloatArray:
            return transformer.inverse_transform(vectors.mean(axis=0) + places @ slopes)

        if shapes == "auto":
            some = np.argsort(scores[:, 0])[:: len(scores) // 200 + 1]
            real = transformer.inverse_transform(vectors[some])
            misses = np.linalg.norm(real - predict(scores[some]), axis=(1, 2))
            is_far = np.median(misses / np.linalg.norm(real, axis=(1, 2))) > _LARGEST_MISS
            shapes = "specimens" if is_far else "model"
        places = _make_grid(scores)
        if shapes == "specimens":
            gaps, nearest = KDTree(scores).query(places, p=np.inf)
            is_near = gaps <= max(_spacing(scores) / 2, gaps.min())
            places, drawn = (
                places[is_near],
                transformer.inverse_transform(vectors[nearest[is_near]]),
            )
        else:
            drawn = predict(places)
        count, closed = len(places) if shapes else 0, transformer.comparison_.closed
        options: dict[str, Any] = {"axis_names": names, "regions": regions}
        options["are_specimens"] = shapes == "specimens"
        display = cls(scores, shares, labels, places[:count], drawn[:count], closed, **options)
        return display.plot(ax)

    def _draw(self, ax: Any) -> list[Any]:
        artists = []
        if len(self.shapes):
            paths = [as_path(shape, self.closed) for shape in self.shapes]
            lines = into_cells(paths, self.places, 0.8 * _spacing(self.scores))
            artists.append(draw_lines(ax, lines, colors=GREY, linewidths=0.8, zorder=1.5))
        labels = np.zeros(len(self.scores)) if self.labels is None else self.labels
        classes, codes, counts = np.unique(labels, return_inverse=True, return_counts=True)
        styles, dots = class_styles(len(classes)), []
        area = float(np.clip(30_000 / len(labels), 4, 22))
        for index, style in enumerate(styles):
            own, depth = self.scores[codes == index], 2 - counts[index] / len(labels) / 4
            dots.append(ax.scatter(*own.T, s=area, alpha=0.75, lw=0, zorder=depth, **style))
            if self.regions and len(own) > 2:
                paint = {"ec": style["color"], "fc": (style["color"], 0.07), "lw": 1}
                artists.append(ax.add_patch(Polygon(_find_region(own, self.regions), **paint)))
        xlabel, ylabel = map("{} ({:.0%} of variance)".format, self.axis_names, self.shares)
        ax.set_axis_on()
        ax.set(xlabel=xlabel, ylabel=ylabel)
        ax.set_aspect("equal")
        ax.autoscale_view()
        if self.labels is not None:
            artists.append(legend := add_legend(ax, dots, classes))
            for handle in legend.legend_handles:
                handle.set(sizes=[30], alpha=1)
        if len(classes) > _MOST_UNNAMED:
            middles = [np.median(self.scores[codes == i], axis=0) for i in range(len(classes))]
            artists += write_apart(ax, middles, classes, [style["color"] for style in styles])
        return artists + dots


def _find_axes(
    vectors: FloatArray, labels: np.ndarray | None, discriminant: bool, components: Sequence[int]
) -> tuple[FloatArray, tuple[str, ...]]:
    """Give the centred scores on two axes, and the axes' names."""
    with np.errstate(invalid="ignore"):  # identical curves have no variance to share
        scores = PCA().fit_transform(vectors)
    scores = np.asarray(scores)[:, : len(vectors) - 1]
    names = [f"PC {index + 1}" for index in range(scores.shape[1])]
    if discriminant:
        scores, names = _discriminant_axes(scores, labels)
    chosen = list(components)
    if len(chosen) != 2 or len(set(chosen) & set(range(len(names)))) != 2:
        raise ValueError(
            f"components must be two different axes from 0 to {len(names) - 1}; got {components}."
        )
    return scores[:, chosen], tuple(names[index] for index in chosen)


def _discriminant_axes(
    scores: FloatArray, labels: np.ndarray | None
) -> tuple[FloatArray, list[str]]:
    codes = np.unique(np.zeros(len(scores)) if labels is None else labels, return_inverse=True)[1]
    n_spare = len(scores) - codes.max() - 1
    if not codes.any() or n_spare < 2:
        raise ValueError(
            "Discriminant axes need y, with two classes or more and two more curves than classes."
        )
    # Given as many components as there are specimens, any classes at all would part perfectly.
    variances = scores.var(axis=0)
    n_kept = np.searchsorted(np.cumsum(variances), 0.99 * variances.sum()) + 1
    kept = scores[:, : max(2, min(n_kept, n_spare // 5))]
    axes = centre(np.asarray(LinearDiscriminantAnalysis().fit_transform(kept, codes)))
    rest = kept - axes @ np.linalg.lstsq(axes, kept, rcond=None)[0]
    rest = np.asarray(PCA().fit_transform(rest))[:, : kept.shape[1] - axes.shape[1]]
    names = [f"LD {index + 1}" for index in range(axes.shape[1])]
    names += [f"Residual PC {index + 1}" for index in range(rest.shape[1])]
    return np.hstack([axes, rest / rest.std(axis=0)]), names


def _spacing(scores: FloatArray) -> float:
    return max(np.ptp(scores, axis=0).max(), 1e-6) / _N_CELLS


def _make_grid(scores: FloatArray) -> FloatArray:
    counts = np.ceil(np.ptp(scores, axis=0) / _spacing(scores) - 0.01) + 1
    grid = np.stack(np.meshgrid(*(np.arange(n) - (n - 1) / 2 for n in counts)), axis=-1)
    return _spacing(scores) * grid.reshape(-1, 2) + (scores.min(axis=0) + scores.max(axis=0)) / 2


def _find_region(points: FloatArray, kind: str) -> FloatArray:
    """Give the outline of a hull or an ellipse round three points or more."""
    if kind == "hull":
        return (
            points[ConvexHull(points, qhull_options="QJ").vertices] if len(points) > 3 else points
        )
    count, turn = len(points), np.linspace(0, 2 * np.pi, 72, endpoint=False)
    reach = stats.chi2.ppf(_LEVEL, 2)
    if kind == "confidence":  # Hotelling's region
        reach = 2 * (count - 1) / (count * (count - 2)) * stats.f.ppf(_LEVEL, 2, count - 2)
    variances, axes = np.linalg.eigh(np.cov(points.T))
    circle = np.column_stack([np.cos(turn), np.sin(turn)])
    return points.mean(axis=0) + circle * np.sqrt(reach * np.abs(variances)) @ axes.T
