"""The parts of one outline, their measurements, and the tree of shapelets that draws them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from skshape.arrays import FloatArray, IntArray
from skshape.curves import MAX_VERTICES, resample
from skshape.docstrings import parameters_of
from skshape.parameters import check_count
from skshape.parts.measuring import COLUMNS, measure_at
from skshape.parts.outline import Outline
from skshape.shapelets import ShapeScript, fit_script, pursue

if TYPE_CHECKING:
    import pandas as pd

_N_BODY, _N_CHILDREN, _N_DETAIL = 10, 4, 24  # the most shapelets
_TOL = 0.004  # RMS error, in RMS radii, at which each pursuit stops


def _join(scripts: list[ShapeScript]) -> ShapeScript:
    """Put the shapelets of all the scripts on the base of the first."""
    return replace(
        scripts[0],
        positions=np.concatenate([script.positions for script in scripts]),
        widths=np.concatenate([script.widths for script in scripts]),
        coefficients=np.concatenate([script.coefficients for script in scripts]),
    )


class Part:
    """A protrusion of an outline, beyond the straight base that joins its two feet.

    Points and sizes are in the input's coordinates and units.

    Attributes
    ----------
    tip : ndarray of shape (2,)
    span : (float, float)
        Where it starts and ends, in fractions of the input's arc length from its first vertex.
        The end is less than the start if the part holds that vertex.
    feet : ndarray of shape (2, 2)
        The points at the start and the end.
    length : float
        Along its midline, from the middle of the base to the tip.
    width : float
        The mean: its area over its length.
    base_width, area : float
    angle : float
        From the middle of the base to the tip, in radians anticlockwise from x.
    script : ShapeScript
        Its subtree: the parent shapelet, then the children. It is fitted on first use.
    """

    def __init__(self, outline: Outline, fractions: FloatArray, measures: FloatArray) -> None:
        start, end = fractions.min(), fractions.max()
        self._outline, self._start, self._share = outline, start % 1, end - start
        self.tip, self.feet = measures[:2].copy(), outline.read(np.array([start, end]))
        self.span = (float(measures[2]), float(measures[3]))
        self.length, self.width, self.base_width, self.area, self.angle = measures[4:].tolist()

    def __repr__(self) -> str:
        return f"<Part: length {self.length:.3g}, width {self.width:.3g}>"

    def to_curve(self, n_points: int | None = None) -> FloatArray:
        """Give the part's edge, from foot to foot.

        Parameters
        ----------
        n_points : int, optional
            Take this many evenly spaced points. By default, the input's own vertices are given.

        Returns
        -------
        ndarray of shape (n_points, 2)
        """
        along = self._along(self._outline.lengths[:-1] / self._outline.lengths[-1])
        inside = np.flatnonzero((along > 0) & (along < 1))
        vertices = self._outline.curve[inside[np.argsort(along[inside], kind="stable")]]
        curve = np.concatenate([self.feet[:1], vertices, self.feet[1:]])
        if n_points is None:
            return curve
        return resample(curve, check_count(n_points, "n_points", 2, MAX_VERTICES), closed=False)

    def _along(self, fractions: FloatArray) -> FloatArray:
        return (fractions - self._start) % 1 / max(self._share, 1e-12)

    def _rise(self, fractions: FloatArray) -> FloatArray:
        """Give the offset of the outline from the part's base, which is zero outside the part."""
        along = self._along(fractions)[:, None]
        base = self.feet[0] + along * (self.feet[1] - self.feet[0])
        return np.where(along < 1, self._outline.read(fractions) - base, 0.0)

    @cached_property
    def _subtree(self) -> ShapeScript:
        outline = self._outline
        rise = self._rise(outline.grid)
        middle = outline.way * (self._start + self._share / 2 - outline.start) % 1
        width = max(self._share / 6, 1 / len(rise))  # a lobe reaches three widths each way
        parent = fit_script(rise, middle, width, with_base=False)
        rest, tol = rise - parent.to_curve(len(rise)), _TOL * outline.size * np.sqrt(self._share)
        return _join([parent, pursue(rest, _N_CHILDREN, tol=tol, with_base=False)])

    @property
    def script(self) -> ShapeScript:
        return replace(self._outline.off_grid(self._subtree), centre=self.feet.mean(axis=0))


class PartTree:
    """An outline as a body and its parts, and as a tree of shapelets on three levels.

    Level 0 is an ellipse and a few shapelets that draw the convex body. Level 1 has one
    shapelet for each part, and level 2 the detail. The shapelets are fitted on first use.

    Attributes
    ----------
    parts : tuple of Part
        Anticlockwise, from the point farthest from the centroid. ``len(tree)`` counts them.
    curve : ndarray of shape (n_vertices, 2)
        A copy of the input, without repeated vertices and spurs.
    snapshots : ndarray of shape (3, n_points, 2)
        The evolving outline from coarse to fine: convex, with one concavity a part, and whole.
    script : ShapeScript
        Every shapelet, from coarse to fine, at positions along `curve`.
    levels, owners : ndarray of shape (n_shapelets,)
        The level of each shapelet, and the index of its part, or -1 for the body.
    types : ndarray of shape (n_parts,)
        From an estimator's ``parse``, the type of each part. Otherwise -1.
    root : int
        From `ShapeGrammar.parse`, the root rule that made the parts. Otherwise, or if none can, -1.
    """

    def __init__(
        self, outline: Outline, places: FloatArray, types: IntArray | None = None, root: int = -1
    ) -> None:
        self._outline, self.curve, self.root = outline, outline.curve, root
        fractions = outline.to_fractions(places)
        self._measures = measure_at(outline, fractions)
        self.parts = tuple(
            Part(outline, *each) for each in zip(fractions, self._measures, strict=True)
        )
        self.types = np.full(len(places), -1) if types is None else types

    def __len__(self) -> int:
        return len(self.parts)

    def __repr__(self) -> str:
        return f"<PartTree: {len(self)} part{'s' * (len(self) != 1)}>"

    @property
    def snapshots(self) -> FloatArray:
        outline = self._outline
        return outline.centre + outline.size * outline.evolution.levels(len(self))

    @cached_property
    def _shapelets(self) -> tuple[ShapeScript, IntArray, IntArray]:
        outline, n_points = self._outline, len(self._outline.points)
        tol, subtrees = _TOL * outline.size, [part._subtree for part in self.parts]
        body = pursue(self.snapshots[0], _N_BODY, tol=2 * tol)
        rest = outline.read(outline.grid) - sum(s.to_curve(n_points) for s in [body, *subtrees])
        detail = pursue(rest, _N_DETAIL, tol=tol, method="matching", with_base=False)
        scripts = [body, *(s[:1] for s in subtrees), *(s[1:] for s in subtrees), detail]
        sizes, parts = [len(script) for script in scripts], range(len(self))
        levels = np.repeat([0] + [1] * len(self) + [2] * (len(self) + 1), sizes)
        return outline.off_grid(_join(scripts)), levels, np.repeat([-1, *parts, *parts, -1], sizes)

    @property
    def script(self) -> ShapeScript:
        return self._shapelets[0]

    @property
    def levels(self) -> IntArray:
        return self._shapelets[1]

    @property
    def owners(self) -> IntArray:
        return self._shapelets[2]

    def level(self, level: int) -> ShapeScript:
        """Give the shapelets down to a level.

        Parameters
        ----------
        level : {0, 1, 2}
            The body alone; with one shapelet for each part; or with all the detail.

        Returns
        -------
        ShapeScript
        """
        return self.script[self.levels <= check_count(level, "level", 0, 2)]

    @parameters_of(ShapeScript.to_curve)
    def to_curve(self, n_points: int = 256) -> FloatArray:
        """Draw the outline from all its shapelets.

        Parameters
        ----------
        n_points

        Returns
        -------
        ndarray of shape (n_points, 2)
        """
        return self.script.to_curve(n_points)

    def scale(self, index: int | Sequence[int], factor: float) -> FloatArray:
        """Give the outline with one part, or several, grown from its base by ``factor``.

        The vertices outside those parts are the input's own.

        Parameters
        ----------
        index : int or sequence of int
            Which of ``parts``.
        factor : float
            At least 0. Below 1 the part shrinks.

        Returns
        -------
        ndarray of shape (n_vertices, 2)
        """
        if not 0 <= factor < np.inf:
            raise ValueError(f"factor must be a finite number, at least 0; got {factor}.")
        chosen = [
            self.parts[each] for each in np.unique(np.arange(len(self))[np.array(index, int)])
        ]
        vertices = self._outline.lengths[:-1] / self._outline.lengths[-1]
        feet = np.ravel([part.span for part in chosen])
        fractions, kept = np.unique(np.append(vertices, feet), return_index=True)
        curve = np.concatenate([self.curve, self._outline.read(feet)])[kept]
        return curve + (factor - 1) * sum(part._rise(fractions) for part in chosen)

    @parameters_of(scale)
    def remove(self, index: int | Sequence[int]) -> FloatArray:
        """Give the outline with one part, or several, cut off at its base.

        Parameters
        ----------
        index

        Returns
        -------
        ndarray of shape (n_vertices, 2)
        """
        return self.scale(index, 0.0)

    def measurements(self) -> FloatArray:
        """Give the numbers of `to_frame`, without pandas.

        Returns
        -------
        ndarray of shape (n_parts, 9)
        """
        return self._measures.copy()

    def to_frame(self) -> "pd.DataFrame":
        """Tabulate the parts.

        Returns
        -------
        DataFrame
            A row for each part, with the columns ``tip_x``, ``tip_y``, ``start``, ``end``,
            ``length``, ``width``, ``base_width``, ``area`` and ``angle``. `Part` describes them.
        """
        import pandas as pd

        return pd.DataFrame(self.measurements(), columns=list(COLUMNS)).rename_axis("part")
