"""Cut from each whole the window that a piece lies on, more exactly than the ladder's spacing."""

from typing import NamedTuple

import numpy as np

from skshape.alignment.comparison import Comparison
from skshape.alignment.partial.pieces import Pieces, coarsen
from skshape.alignment.partial.stretches import read_at
from skshape.alignment.warping import fit_rotations
from skshape.arrays import FloatArray, IntArray
from skshape.curves import Samples

_WARP_DEGREE = 5
_LOYALTY = 0.5  # to the Viterbi path, against the gaps between points: it holds plain stretches
_LEAST_SPAN = 0.7  # of the path's
_N_STEPS = 3


def _lay_over(windows: FloatArray, points: FloatArray, rotate: bool) -> FloatArray:
    """Give the linear maps that lay centred windows over centred points, acting on the right."""
    scales = np.linalg.norm(points, axis=(1, 2)) / (np.linalg.norm(windows, axis=(1, 2)) + 1e-12)
    turns = fit_rotations(windows, points).swapaxes(1, 2) if rotate else np.eye(points.shape[2])
    return scales[:, None, None] * turns


def _free_motions(windows: FloatArray, rotate: bool) -> FloatArray:
    """Give (n_windows, n_points, n_dims, n_motions): how shifts, growth and turns move points."""
    axes = np.eye(windows.shape[2])
    motions = [windows, *(np.broadcast_to(axis, windows.shape) for axis in axes)]
    for one, other in zip(*np.triu_indices(len(axes) * rotate, 1), strict=True):
        turn = np.outer(axes[one], axes[other])
        motions.append(windows @ (turn - turn.T))
    return np.stack(motions, axis=-1)


def _refine_warps(
    points: FloatArray, wholes: FloatArray, positions: FloatArray, comparison: Comparison
) -> tuple[FloatArray, FloatArray]:
    """Slide smooth warps from the paths' ``positions``, by Gauss-Newton, to bring points together.

    ``points`` (n_wholes, n_points, n_dims) is the piece as read for each of the finely sampled
    ``wholes``. Returns the warps (n_wholes, n_points), and the RMS gaps that are left.
    """
    n_wholes, n_points, _ = points.shape
    degree, rotate = (
        _WARP_DEGREE if comparison.align == "elastic" else 1,
        comparison.normalize_rotation,
    )
    basis, rough = (
        np.polynomial.legendre.legvander(np.linspace(-1, 1, count), degree)
        for count in (n_points, positions.shape[1])
    )
    weights = start = positions @ np.linalg.pinv(rough).T
    shares = positions[:, -1:] - positions[:, :1]
    loyalty = (_LOYALTY / shares) ** 2 * np.square(basis).sum(axis=0)
    points, size = points - points.mean(axis=1, keepdims=True), degree + 1
    for step in range(_N_STEPS + 1):
        warps = weights @ basis.T
        windows, after, before = (
            read_at(wholes, warps + way * shares / n_points / 2, comparison.closed)
            for way in (0, 1, -1)
        )
        windows -= windows.mean(axis=1, keepdims=True)
        maps = _lay_over(windows, points, rotate)
        windows = windows @ maps
        gaps = (points - windows).reshape(n_wholes, -1, 1)
        if step < _N_STEPS:
            slides = ((after - before) @ maps * (n_points / shares[..., None]))[..., None] * basis[
                :, None
            ]
            jacobian = np.concatenate([slides, _free_motions(windows, rotate)], axis=-1)
            jacobian = jacobian.reshape(n_wholes, -1, jacobian.shape[-1])
            normal, pull = jacobian.swapaxes(1, 2) @ jacobian, jacobian.swapaxes(1, 2) @ gaps
            normal[:, range(size), range(size)] += loyalty
            pull[:, :size, 0] += loyalty * (start - weights)
            normal += 1e-9 * np.eye(normal.shape[1])
            trial = weights + np.linalg.solve(normal, pull)[:, :size, 0]
            # A shorter window always fits better, so one that fits nowhere would shrink to a point.
            spans = trial @ (basis[-1] - basis[0])
            weights = np.where(spans[:, None] > _LEAST_SPAN * shares, trial, weights)
    warps = np.maximum.accumulate(warps, axis=1)
    return np.minimum(warps, warps[:, :1] + 1), np.linalg.norm(gaps, axis=(1, 2)) / np.sqrt(
        n_points
    )


class Windows(NamedTuple):
    """The stretch of each of several wholes on which one arc lies."""

    readings: IntArray  # (n_wholes,): of the arc
    warps: FloatArray  # (n_wholes, n_points): where its points lie, as fractions of the whole
    gaps: FloatArray  # (n_wholes,): the RMS distance between matched points, in the arc's radii

    @classmethod
    def find(
        cls,
        arc: Pieces,
        wholes: Samples,
        ladder: list[FloatArray],
        members: IntArray,
        n_points: int,
    ) -> "Windows":
        """Place ``n_points`` of one arc on ``members`` of a ladder, sampled as ``wholes``."""
        placement = arc.place(ladder, members)
        points = arc.comparison.read(coarsen(arc.samples.points, n_points, False))[0]
        rules = arc.comparison._replace(closed=arc.wholes_closed)
        refined = _refine_warps(
            points[placement.readings], wholes.points, placement.positions, rules
        )
        return cls(placement.readings, *refined)

    def cut(self, arc: Pieces, wholes: Samples) -> FloatArray:
        """Give the windows as finely as the arc's samples, reflected and directed as it is."""
        _, n_points, n_dims = arc.samples.points.shape
        reflected, backwards = np.array(arc.comparison.readings(n_dims))[self.readings].T
        ends = np.where(backwards[:, None], self.warps[:, [-1, 0]], self.warps[:, [0, -1]])
        positions = np.linspace(ends[:, 0], ends[:, 1], n_points, axis=1)
        points = read_at(wholes.points, positions, arc.wholes_closed)
        points[reflected, :, 0] *= -1
        return points
