"""Grids of shapes: a data set, a model's samples, and its modes."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from skshape.arrays import Curves, FloatArray, Seed
from skshape.base import check_labels
from skshape.curves import as_path, check_curves
from skshape.docstrings import parameters_of
from skshape.markov import SE3MarkovModel
from skshape.plot.drawing import (
    BLUE,
    CELL,
    INK,
    ORANGE,
    Display,
    draw_lines,
    into_cells,
    write,
)


class ContactSheetDisplay(Display):
    """Rows of shapes, each scaled to its own cell. Long sheets run in several blocks.

    Parameters
    ----------
    rows : list of list of curves
        The shapes in each row.
    titles : list of str
        One for each row.
    closed : bool
        Whether the curves are outlines.
    """

    def __init__(self, rows: list[list[FloatArray]], titles: list[str], closed: bool) -> None:
        self.rows, self.titles, self.closed = rows, titles, closed
        self._width = max(map(len, rows)) + 1.6 * any(titles)
        n_blocks = max(round(np.sqrt(len(rows) / self._width / 1.3)), 1)
        self._height = -(-len(rows) // n_blocks)
        self.figsize = (0.7 * CELL * n_blocks * self._width + 0.3, 0.7 * CELL * self._height + 0.3)

    @classmethod
    @parameters_of(Display.plot)
    def from_curves(
        cls,
        X: Curves,
        y: ArrayLike | None = None,
        *,
        closed: bool = True,
        n_columns: int = 6,
        ax: Any = None,
    ) -> Self:
        """Draw the first ``n_columns`` curves of each class or, with no labels, all the curves.

        Parameters
        ----------
        X : list of curves
            Of any lengths.
        y : array-like of shape (n_curves,), optional
            Labels, of which each gets a row.
        closed : bool, default=True
            Whether the curves are outlines.
        n_columns : int, default=6
            Curves in a row.
        ax

        Returns
        -------
        ContactSheetDisplay
            Already drawn.
        """
        curves = check_curves(X, closed=closed)
        if y is None:
            rows = [curves[start : start + n_columns] for start in range(0, len(curves), n_columns)]
            return cls(rows, [""] * len(rows), closed).plot(ax)
        labels = check_labels(y, n_curves=len(curves))
        members = {label: np.flatnonzero(labels == label) for label in np.unique(labels)}
        rows = [[curves[index] for index in own[:n_columns]] for own in members.values()]
        return cls(rows, [f"{label}\n({len(own)})" for label, own in members.items()], closed).plot(
            ax
        )

    def _draw(self, ax: Any) -> list[Any]:
        lines, texts = [], []
        for index, (row, title) in enumerate(zip(self.rows, self.titles, strict=True)):
            block, depth = divmod(index, self._height)
            for column, curve in enumerate(row):
                lines += into_cells(
                    [as_path(curve, self.closed)], [(block * self._width + column, -depth)]
                )
            texts.append(write(ax, block * self._width - 0.6, -depth, title, width=14, ha="right"))
        ax.update_datalim([(-0.5 - 1.6 * any(self.titles), 0.5)])
        ax.margins(0.01)
        return [draw_lines(ax, lines, colors=BLUE, linewidths=0.9), *texts]


class SamplesDisplay(ContactSheetDisplay):
    """New shapes drawn from a model, after its mean if it has one."""

    @classmethod
    @parameters_of(Display.plot)
    def from_estimator(
        cls, model: Any, n_samples: int = 7, *, random_state: Seed = 0, ax: Any = None
    ) -> Self:
        """Draw from a fitted `SE3MarkovModel` or `ShapeGrammar`.

        Parameters
        ----------
        model : SE3MarkovModel or ShapeGrammar
            Fitted.
        n_samples : int, default=7
            How many shapes to draw.
        random_state : int, RandomState or None, default=0
            Chooses the shapes.
        ax

        Returns
        -------
        SamplesDisplay
            Already drawn.
        """
        curves, has_mean = (
            list(model.sample(n_samples, random_state)),
            hasattr(model, "mean_shape_"),
        )
        curves = [model.mean_shape_, *curves] if has_mean else curves
        rows = [curves[start : start + 8] for start in range(0, len(curves), 8)]
        display = cls(rows, [""] * len(rows), getattr(model, "closed", True)).plot(ax)
        display.artists_[0].set_color([ORANGE if has_mean else BLUE] + [BLUE] * (len(curves) - 1))
        return display


class ModesDisplay(Display):
    """A mean shape, and how it changes along each principal mode.

    Parameters
    ----------
    shapes : ndarray of shape (n_modes, n_deviations, n_points, n_dims)
        A row of shapes for each mode.
    deviations : sequence of float
        Where each column lies along the modes, in standard deviations.
    shares : ndarray of shape (n_modes,)
        Of the total variance.
    closed : bool
        Whether the curves are outlines.
    """

    def __init__(
        self, shapes: FloatArray, deviations: Sequence[float], shares: FloatArray, closed: bool
    ) -> None:
        self.shapes, self.deviations, self.shares, self.closed = shapes, deviations, shares, closed
        self.figsize = (CELL * (len(deviations) + 1), CELL * (len(shapes) + 0.4))

    @classmethod
    @parameters_of(Display.plot)
    def from_estimator(
        cls,
        model: SE3MarkovModel,
        n_modes: int = 3,
        *,
        deviations: Sequence[float] = (-2, -1, 0, 1, 2),
        ax: Any = None,
    ) -> Self:
        """Draw the first modes of a fitted model, or its mean alone if it has none.

        Parameters
        ----------
        model : SE3MarkovModel
            Fitted.
        n_modes : int, default=3
            How many modes to draw, a row for each.
        deviations : sequence of float, default=(-2, -1, 0, 1, 2)
            Where to draw along each mode, in standard deviations.
        ax

        Returns
        -------
        ModesDisplay
            Already drawn.
        """
        shares = (model.mode_variances_ / model.mode_variances_.sum())[:n_modes]
        if not len(shares):
            return cls(model.mean_shape_[None, None], [0], shares, model.closed).plot(ax)
        shapes = np.stack([model.shape_along_mode(mode, deviations) for mode in range(len(shares))])
        return cls(shapes, deviations, shares, model.closed).plot(ax)

    def _draw(self, ax: Any) -> list[Any]:
        n_rows, n_columns = self.shapes.shape[:2]
        paths = [as_path(shape, self.closed) for row in self.shapes for shape in row]
        lines = into_cells(paths, [(x, -y) for y in range(n_rows) for x in range(n_columns)], 0.92)
        colours = [BLUE if deviation else ORANGE for deviation in self.deviations]
        titles = [f"{deviation:+g} sd" if deviation else "mean" for deviation in self.deviations]
        texts = [write(ax, x, 0.62, title, color=INK) for x, title in enumerate(titles)]
        texts += [write(ax, -0.95, -y, f"mode {y + 1}\n{s:.0%}") for y, s in enumerate(self.shares)]
        ax.update_datalim([(-1.35, 0.75), (n_columns - 0.5, 0.5 - n_rows)])
        ax.margins(0)
        return [draw_lines(ax, lines, colors=colours), *texts]
