"""A curve as shapelets, and as parts."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from skshape.curves import as_path
from skshape.docstrings import parameters_of
from skshape.parts import PartTree, find_parts
from skshape.plot.drawing import (
    BLUE,
    COLOURS,
    GREY,
    INK,
    ORANGE,
    Display,
    draw_lines,
    into_cells,
    write,
)
from skshape.shapelets import ShapeScript, find_shapelets


class ShapeScriptDisplay(Display):
    """A shape script, with each shapelet at its position and width, under the curve as it grows.

    Parameters
    ----------
    script : ShapeScript
        From `find_shapelets`.
    """

    figsize = (8.0, 5.0)

    def __init__(self, script: ShapeScript) -> None:
        self.script = script

    @classmethod
    @parameters_of(Display.plot)
    def from_curve(cls, curve: ArrayLike, *, ax: Any = None, **options: Any) -> Self:
        """Decompose a curve, with the options of `find_shapelets`.

        Parameters
        ----------
        curve : array-like of shape (n_vertices, 2)
            The curve to decompose.
        ax
        **options
            For `find_shapelets`.

        Returns
        -------
        ShapeScriptDisplay
            Already drawn.
        """
        return cls(find_shapelets(curve, **options)).plot(ax)

    def _draw(self, ax: Any) -> list[Any]:
        script = self.script
        counts = sorted({0, *(count for count in (2, 5, 10) if count < len(script)), len(script)})
        stages = [as_path(script[:count].to_curve(), script.closed) for count in counts]
        lines = into_cells(stages, [(x, 0) for x in range(len(counts))])
        top, notes = ax.inset_axes([0, 0.58, 1, 0.42]), ax.inset_axes([0.06, 0.05, 0.93, 0.5])
        ax.set_axis_off()
        top.update_datalim([(-0.5, -0.65), (len(counts) - 0.5, 0.45)])
        artists = [
            draw_lines(top, lines, colors=BLUE),
            top.scatter(*lines[-1][0], color=ORANGE, zorder=3),
        ]
        artists += [write(top, x, -0.56, f"{count} shapelets") for x, count in enumerate(counts)]
        sizes = 10 + 300 * np.sqrt(script.energies / script.energies.max(initial=1e-300))
        artists.append(notes.scatter(script.positions, script.widths, sizes, BLUE, alpha=0.6, lw=0))
        notes.set(xlabel="Position along the curve, from the dot", ylabel="Width", yscale="log")
        notes.set(
            xlim=(-0.02, 1.02),
            ylim=(script.widths.min(initial=0.01) / 1.5, script.widths.max(initial=0.2) * 1.5),
        )
        return artists


class PartTreeDisplay(Display):
    """An outline's parts, numbered as in its table, beside the three levels of its shapelets.

    Parameters
    ----------
    tree : PartTree
        From `find_parts`.
    """

    figsize = (10.0, 3.0)

    def __init__(self, tree: PartTree) -> None:
        self.tree = tree

    @classmethod
    @parameters_of(Display.plot)
    def from_curve(cls, curve: ArrayLike, *, ax: Any = None, **options: Any) -> Self:
        """Split an outline, with the options of `find_parts`.

        Parameters
        ----------
        curve : array-like of shape (n_vertices, 2)
            The outline to split.
        ax
        **options
            For `find_parts`.

        Returns
        -------
        PartTreeDisplay
            Already drawn.
        """
        return cls(find_parts(curve, **options)).plot(ax)

    def _draw(self, ax: Any) -> list[Any]:
        curve = self.tree.curve
        middle, size = (
            (curve.min(axis=0) + curve.max(axis=0)) / 2,
            np.ptp(curve, axis=0).max() / 0.85,
        )

        def place(points: Any, column: int) -> Any:
            return (points - middle) / size + [column, 0]

        outlines = [place(as_path(curve, True), column) for column in range(4)]
        levels = [place(as_path(self.tree.level(k).to_curve(), True), k + 1) for k in range(3)]
        ax.update_datalim([(-0.5, -0.6), (3.5, 0.5)])
        artists = [draw_lines(ax, outlines, colors=[INK] + [GREY] * 3, linewidths=0.8)]
        artists.append(draw_lines(ax, levels, colors=BLUE))
        for index, part in enumerate(self.tree.parts):
            artists += ax.fill(
                *place(part.to_curve(), 0).T, color=COLOURS[index % 6], alpha=0.8, lw=0
            )
            outwards = 0.04 * np.array([np.cos(part.angle), np.sin(part.angle)])
            x, y = place(part.tip, 0) + outwards
            artists.append(write(ax, x, y, index))
        titles = ["Parts", "Level 0: body", "Level 1: one shapelet a part", "Level 2: detail"]
        return artists + [write(ax, x, -0.54, title, width=30) for x, title in enumerate(titles)]
