"""The mean shapes of classes, and how they differ."""

from typing import Any, Self

import numpy as np
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike
from scipy.interpolate import RBFInterpolator

from skshape.arrays import FloatArray
from skshape.curves import as_path
from skshape.plot.drawing import draw_lines, write
from skshape.plot.legends import add_legend, legend_width, wrap
from skshape.plot.spaces import SpaceDisplay, class_means
from skshape.plot.styles import class_styles

_MAGNIFICATIONS = np.array([1, 2, 3, 5, 10, 20])
_VISIBLE = 0.08  # how far a magnified point may move, as a share of the shape's length
_N_SQUARES = 14  # of a grid, along its longer side
_N_COLUMNS, _CELL = 4, 2.4  # inches


class GroupMeansDisplay(SpaceDisplay):
    """Classes' mean shapes in one frame, then each one's difference from a reference.

    A difference is magnified, and drawn with the thin-plate spline that bends a square grid as the
    reference bends into that mean. The reference is grey.

    Parameters
    ----------
    classes : ndarray of shape (n_classes,)
    means, magnified : ndarray of shape (n_classes, n_points, n_dims)
    reference : ndarray of shape (n_points, n_dims)
    magnification : float
    closed : bool
    grid : bool, default=True

    Examples
    --------
    >>> from skshape import ProcrustesTransformer
    >>> from skshape.datasets import load_glyphs
    >>> letters = load_glyphs("CG")
    >>> space = ProcrustesTransformer().fit(letters.curves)
    >>> GroupMeansDisplay.from_estimator(space, letters.curves, letters.labels).means.shape
    (2, 64, 2)
    """

    def __init__(
        self,
        classes: np.ndarray,
        means: FloatArray,
        magnified: FloatArray,
        reference: FloatArray,
        magnification: float,
        closed: bool,
        grid: bool = True,
    ) -> None:
        self.classes, self.means, self.magnified = classes, means, magnified
        self.reference, self.magnification = reference, magnification
        self.closed, self.grid = closed, grid
        self._n_columns = max(min(len(classes) + 1, _N_COLUMNS), int(np.sqrt(len(classes) + 1)))
        height = 1.1 * _CELL * -(-(len(classes) + 1) // self._n_columns)
        self.figsize = (_CELL * self._n_columns + legend_width(classes, height), height)

    @classmethod
    def from_features(
        cls,
        transformer: Any,
        features: ArrayLike,
        y: ArrayLike,
        *,
        reference: Any = None,
        magnification: float | None = None,
        grid: bool = True,
        ax: Any = None,
    ) -> Self:
        """Average each class of features that a transformer gave.

        Parameters
        ----------
        transformer : fitted transformer
            Its ``inverse_transform`` draws the shapes.
        features : array-like of shape (n_curves, n_features)
        y : array-like of shape (n_curves,)
        reference : label, optional
            The class to compare with. By default it is the mean of the classes' means.
        magnification : float, optional
            By default, a round number that makes the largest difference plain.
        grid : bool, default=True
        ax : matplotlib Axes, optional

        Returns
        -------
        GroupMeansDisplay
        """
        classes, vectors = class_means(features, y)
        if reference is not None and reference not in classes.tolist():
            raise ValueError(f"reference must be one of {classes.tolist()}; got {reference!r}.")
        origin = (vectors if reference is None else vectors[classes == reference]).mean(axis=0)
        means, [start] = map(transformer.inverse_transform, (vectors, origin[None]))
        if magnification is None:
            move = np.linalg.norm(means - start, axis=-1).max() / np.ptp(start, axis=0).max()
            magnification = _MAGNIFICATIONS[move * _MAGNIFICATIONS <= _VISIBLE].max(initial=1)
        magnified = transformer.inverse_transform(origin + magnification * (vectors - origin))
        closed = transformer.comparison_.closed
        return cls(classes, means, magnified, start, float(magnification), closed, grid).plot(ax)

    def _draw(self, ax: Any) -> list[Any]:
        reference, means, magnified = self.reference, self.means, self.magnified
        if reference.shape[1] == 3:  # seen from the side on which it spreads most
            view = np.linalg.eigh(np.cov(reference.T))[1][:, ::-1]
            reference, means, magnified = reference @ view, means @ view, magnified @ view
        grids = [deform_grid(reference, shape) if self.grid else [] for shape in magnified]
        points = np.concatenate([*means, *magnified, *(line for g in grids for line in g)])[:, :2]
        middle, (width, height) = (points.min(axis=0) + points.max(axis=0)) / 2, np.ptp(points, 0)
        scale = 0.9 / max(width, height)
        top = scale * height / 2 + 0.03

        def corner(cell: int) -> FloatArray:
            return np.array([cell % self._n_columns, -(cell // self._n_columns) * (2 * top + 0.2)])

        def place(curves: Any, cell: int, closed: bool = self.closed) -> list[FloatArray]:
            return [scale * (as_path(c, closed)[:, :2] - middle) + corner(cell) for c in curves]

        colours = [style["color"] for style in class_styles(len(self.classes))]
        cells = range(1, len(self.classes) + 1)
        alone = [place([shape], cell)[0] for shape, cell in zip(magnified, cells, strict=True)]
        behind = [place([reference], cell)[0] for cell in cells]
        artists = [
            draw_lines(ax, place(means, 0), colors=colours),
            draw_lines(ax, alone, colors=colours, linewidths=2, zorder=3),
            draw_lines(ax, behind, colors="#777777", linewidths=1, zorder=2.5),
        ]
        if mesh := [line for cell in cells for line in place(grids[cell - 1], cell, False)]:
            artists.append(draw_lines(ax, mesh, colors="#CCCCCC", linewidths=0.5))
        times = f"\ndifference \N{MULTIPLICATION SIGN} {self.magnification:g}"
        times = "" if self.magnification == 1 else times
        for cell, title in enumerate(["Means", *(wrap(name, 32) + times for name in self.classes)]):
            x, y = corner(cell)
            artists.append(write(ax, x, y + top, title, width=34, va="bottom", fontsize=9))
        ax.update_datalim([(-0.5, top + 0.15), (self._n_columns - 0.5, 0)])
        ax.margins(0.01)
        handles = [Line2D([], [], color=colour, lw=2) for colour in colours]
        return [*artists, add_legend(ax, handles, self.classes)]


def deform_grid(reference: FloatArray, target: FloatArray) -> list[FloatArray]:
    """Give the lines of a grid over ``reference``, bent by the spline that takes it to ``target``.

    In space the grid lies in the plane of x and y. A straight reference, or a flat one in space,
    determines no spline and has no grid.
    """
    low, high = reference.min(axis=0), reference.max(axis=0)
    middle, size = (low + high) / 2, (high - low).max()
    unit = (reference - middle) / size
    if np.linalg.matrix_rank(unit - unit.mean(axis=0), tol=1e-4) < reference.shape[1]:
        return []
    # The slight smoothing lets the two sides of a thin stalk pass each other without a tear.
    spline = RBFInterpolator(unit, target, kernel="thin_plate_spline", smoothing=1e-4)
    halves = np.ceil((high - low)[:2] / size * _N_SQUARES / 2 + 0.3)
    lines = []
    for along, across in (0, 1), (1, 0):
        for offset in np.arange(-halves[across], halves[across] + 1):
            line = np.zeros((int(6 * halves[along]) + 1, reference.shape[1]))
            line[:, along] = np.linspace(-halves[along], halves[along], len(line))
            line[:, across] = offset
            lines.append(spline(line / _N_SQUARES))
    return lines
