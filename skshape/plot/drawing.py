"""What the Displays share: their axes, colours, and ways to draw curves."""

import re
from typing import Any, Self

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from mpl_toolkits.mplot3d.art3d import Line3DCollection

from skshape.arrays import FloatArray

# Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000"]
BLUE, ORANGE, INK, GREY = COLOURS[0], COLOURS[1], "#222222", "#AAAAAA"
CELL = 0.85  # inches for each shape in a grid


class FittedFigure(Figure):
    """A figure that takes the size of the Display that is drawn on it."""


class Display:
    """A picture that has been computed, and can be drawn on any axes.

    Attributes
    ----------
    ax_, figure_ : matplotlib Axes and Figure
    artists_ : list of Artist
    """

    figsize: tuple[float, float] = (6.0, 5.0)
    n_dims = 2

    def plot(self, ax: Any = None) -> Self:
        """Draw the picture.

        Parameters
        ----------
        ax : matplotlib Axes, optional
            Where to draw; by default on a new figure. Single curves in space need a 3-D axes.

        Returns
        -------
        self
            With ``ax_``, ``figure_`` and ``artists_``.
        """
        if ax is None:
            from matplotlib import pyplot

            figure = pyplot.figure(figsize=self.figsize, layout="constrained")
            ax = figure.add_subplot(projection="3d" if self.n_dims == 3 else None)
        if (ax.name == "3d") != (self.n_dims == 3):
            need = "projection='3d'" if self.n_dims == 3 else "flat axes"
            raise ValueError(
                f"{type(self).__name__} draws in {self.n_dims}-D here, and needs {need}."
            )
        if isinstance(ax.figure, FittedFigure):
            ax.figure.set_size_inches(self.figsize)
        self.ax_, self.figure_, self.artists_ = ax, ax.figure, self._draw(ax)
        return self

    def _draw(self, ax: Any) -> list[Any]:
        raise NotImplementedError


def draw_lines(ax: Any, lines: Any, **style: Any) -> Any:
    """Draw polylines, in the plane or in space, on equal axes with no frame."""
    points = np.concatenate(lines)
    style = {"linewidths": 1.2, "capstyle": "round", "joinstyle": "round", **style}
    if points.shape[1] == 2:
        artist = ax.add_collection(LineCollection(lines, **style))
        ax.autoscale_view()
        ax.set_axis_off()
    else:
        had_data = ax.has_data()
        artist = Line3DCollection(lines, **style)
        ax.add_collection(artist, autolim=False)
        middle, reach = (
            (points.min(axis=0) + points.max(axis=0)) / 2,
            np.ptp(points, axis=0).max() / 2,
        )
        ax.auto_scale_xyz(*np.array([middle - reach, middle + reach]).T, had_data=had_data)
    ax.set_aspect("equal")
    return artist


def write(ax: Any, x: float, y: float, text: Any, *, width: int = 24, **style: Any) -> Any:
    """Write users' text as it is, never as mathematics, with long lines cut in the middle."""
    style = {"fontsize": 8, "ha": "center", "va": "center", "color": INK, **style}
    return ax.text(x, y, shorten(text, width), parse_math=False, usetex=False, **style)


def shorten(text: Any, width: int) -> str:
    """Cut the middle out of each line that is longer than ``width``."""
    # SVG cannot hold control characters.
    lines = re.sub("[\x00-\x09\x0b-\x1f\ud800-\udfff\ufffe\uffff]", " ", str(text)).split("\n")
    half = (width - 1) // 2
    return "\n".join(s if len(s) <= width else f"{s[:half]}…{s[-half:]}" for s in lines)


def flatten(curves: list[FloatArray]) -> list[FloatArray]:
    """Show curves in space from the side on which they spread most. Planar ones pass through."""
    if curves[0].shape[1] == 2:
        return curves
    points = np.concatenate([curve - curve.mean(axis=0) for curve in curves])
    return [curve @ np.linalg.eigh(points.T @ points)[1][:, :0:-1] for curve in curves]


def into_cells(curves: list[FloatArray], centres: Any, size: float = 0.85) -> list[FloatArray]:
    """Centre curves on ``centres``, at the one scale that fits the largest into ``size``."""
    flat = flatten(curves)
    scale = size / max(np.ptp(curve, axis=0).max() for curve in flat)
    middles = [(curve.min(axis=0) + curve.max(axis=0)) / 2 for curve in flat]
    return [scale * (c - m) + at for c, m, at in zip(flat, middles, centres, strict=True)]
