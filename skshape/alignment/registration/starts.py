"""Find where each curve starts, which way it runs and how it is turned, against a mean."""

from typing import Annotated, NamedTuple

import numpy as np
from scipy import fft

from skshape.alignment.comparison import Comparison
from skshape.alignment.registration.peaks import TIE, find_peaks
from skshape.alignment.registration.smoothing import low_pass_gains, standardize
from skshape.alignment.registration.splines import add_mapped, even_positions, read_curves
from skshape.arrays import BoolArray, FloatArray, IntArray
from skshape.compiling import contiguous
from skshape.se3.motions import nearest_rotations

UPRIGHT_TURN = np.radians(45)
_DIRECTION_WEIGHT, _DIRECTION_HARMONIC = 0.4, 12
_CONFIDENCE = 6.0  # a start that is worse by the mean misfit is less likely by e to this power


class Hold(NamedTuple):
    """How firmly curves are kept from turning by more than `UPRIGHT_TURN`.

    Such a turn must divide a curve's misfit, plus the ``slack``, by the ``factor``.
    """

    factor: Annotated[float, "positive"] = 1.0
    slack: Annotated[float, "non-negative"] = 0.0

    def costs(self, misfits: FloatArray, rotations: FloatArray) -> FloatArray:
        """Give the misfits, raised where the rotation is a far one."""
        is_far = np.abs(turn_angles(rotations)) > UPRIGHT_TURN
        return misfits + is_far * (self.factor - 1) * (misfits + self.slack)


class Starts(NamedTuple):
    """Ways to match curves rigidly with a mean."""

    curves: IntArray  # (n_starts,): whose each is
    positions: FloatArray  # (n_starts, grid_size): the place that matches each of the mean's points
    rotations: FloatArray  # (n_starts, n_dims, n_dims): applied after any reflection
    mirrored: BoolArray
    misfits: FloatArray  # 1 less the correlation with the mean
    weights: FloatArray  # those of one curve add up to 1

    def read(self, guides: FloatArray, closed: bool) -> FloatArray:
        """Give the matched points, turned to face the mean."""
        return self._add_up(guides, closed, np.ones(len(self.curves)), np.arange(len(self.curves)))

    def total(self, guides: FloatArray, closed: bool) -> FloatArray:
        """Give the weighted sum of what `read` gives."""
        return self._add_up(guides, closed, self.weights, np.zeros(len(self.curves), np.int64))[0]

    def _add_up(
        self, guides: FloatArray, closed: bool, weights: FloatArray, targets: IntArray
    ) -> FloatArray:
        turns = with_reflections(self.rotations, self.mirrored).swapaxes(1, 2)
        maps = contiguous(weights[:, None, None] * turns, np.float64)
        guides, positions = (contiguous(each, np.float64) for each in (guides, self.positions))
        totals = np.zeros((targets.max() + 1, positions.shape[1], guides.shape[2]))
        sources = contiguous(self.curves, np.int64)
        add_mapped(guides, sources, positions, maps, closed, targets, totals)
        return totals


def with_reflections(matrices: FloatArray, mirrored: BoolArray) -> FloatArray:
    """Multiply (n_curves, ..., n_dims, n_dims) by the reflection of x, where ``mirrored``."""
    result = matrices.copy()
    result[mirrored, ..., 0] *= -1
    return result


def turn_angles(rotations: FloatArray) -> FloatArray:
    """Give how far each rotation turns: anticlockwise in the plane, and unsigned in space."""
    if rotations.shape[-1] == 2:
        return np.arctan2(rotations[..., 1, 0], rotations[..., 0, 0])
    return np.arccos(np.clip((np.einsum("...ii", rotations) - 1) / 2, -1, 1))


def list_readings(comparison: Comparison, n_dims: int) -> BoolArray:
    """Give the (reflected, backwards) ways to read a curve, as rows."""
    if comparison.align is None and comparison.closed:  # landmarks are not made to run one way
        n_dims = 3
    return np.array(comparison.readings(n_dims))


def _waves(curves: FloatArray) -> np.ndarray:
    """Give the spectra (..., n_dims, n_harmonics) of outlines, at unit size.

    Direction counts as well as place, so that a notch can tell which way up a heart is.
    """
    count = curves.shape[-2]
    harmonics = np.arange(count // 2 + 1)
    slopes = _DIRECTION_WEIGHT * harmonics * low_pass_gains(harmonics, _DIRECTION_HARMONIC)
    waves = np.ascontiguousarray(fft.rfft(curves.swapaxes(-1, -2)))
    parts = waves.view(np.float64)  # real numbers are scaled several times faster
    parts *= np.hypot(1, slopes).repeat(2)
    parts *= np.sqrt(count / 2 / np.einsum("...ih,...ih", parts, parts))[..., None, None]
    return waves


def _choose(
    moments: FloatArray, allowed: BoolArray, can_turn: bool, hold: Hold, hedge: bool
) -> tuple[np.ndarray, ...]:
    """Give the curve, reading, start, rotation, misfit and weight of the best peaks.

    Being upright only chooses among the peaks and does not move them, so a specimen that is laid
    down a little askew gets the same points. One with no peak nearby may stay as it lies.
    """
    kinds = [find_peaks(moments, True)] if can_turn else []
    if hold.factor > 1 or not can_turn:
        kinds.append(find_peaks(moments, False))
    curve, reading, start, height, between = map(np.concatenate, zip(*kinds, strict=True))
    misfits = np.where(allowed[curve, reading], np.maximum(1 + 2 * TIE - height, TIE), 1e9)
    is_held = hold.factor > 1 and can_turn
    costs = hold.costs(misfits, nearest_rotations(between)) if is_held else misfits
    order = np.lexsort((costs, curve))
    kept = order[np.searchsorted(curve[order], np.arange(len(moments)))]
    weights = np.ones(len(kept))
    if hedge:
        excess = (costs - costs[kept][curve]) / costs[kept].mean()
        weights = np.maximum(np.exp(-_CONFIDENCE * excess) - 0.02, 0)
        kept = np.flatnonzero(weights)
        weights = (weights / np.bincount(curve, weights)[curve])[kept]
    unturned = np.broadcast_to(np.eye(between.shape[-1]), between[kept].shape)
    rotations = nearest_rotations(between[kept]) if can_turn else unturned
    return curve[kept], reading[kept], start[kept], rotations, misfits[kept], weights


def _shifted_moments(guides: FloatArray, mean: FloatArray, backwards: bool) -> FloatArray:
    """Correlate each axis of the mean with each of an outline, from each of its starts."""
    waves = _waves(guides)[:, None]
    products = _waves(mean).conj()[:, None] * (waves.conj() if backwards else waves)
    return fft.irfft(products, len(mean))


def find_starts(
    guides: FloatArray,
    mean: FloatArray,
    comparison: Comparison,
    hold: Hold,
    anchored: FloatArray | None = None,
    hedge: bool = False,
) -> Starts:
    """Match guides with a mean, all centred and at unit centroid size.

    ``anchored`` holds the positions (n_curves, n_readings, grid_size) that landmarks dictate,
    and NaN for a reading that they rule out. Each curve gets its best start, or with ``hedge``
    all that are nearly as good.
    """
    n_curves, count, n_dims = guides.shape
    closed, readings = comparison.closed, list_readings(comparison, n_dims)
    allowed = np.ones((n_curves, len(readings)), bool)
    if anchored is None:
        even = even_positions(count, closed)
        positions = np.where(readings[:, 1:], 1 - even, even)
        positions = np.broadcast_to(positions, (n_curves, *positions.shape))
    else:
        allowed, positions = ~np.isnan(anchored[..., 0]), np.nan_to_num(anchored)
    if anchored is None and closed and comparison.align is not None:
        by_way = {way: _shifted_moments(guides, mean, way) for way in set(readings[:, 1])}
        each = [by_way[way] for way in readings[:, 1]]
    else:
        spaced = (read_curves(guides, places, closed) for places in positions.swapaxes(0, 1))
        each = [(mean.T @ standardize(curves)[0])[..., None] for curves in spaced]
    moments = np.ascontiguousarray(np.stack(each, axis=1))
    moments[:, readings[:, 0], :, 0] *= -1
    curves, reading, start, rotations, misfits, weights = _choose(
        moments, allowed, comparison.normalize_rotation, hold, hedge
    )
    mirrored, backwards = readings[reading].T
    chosen = positions[curves, reading] + np.where(backwards, -start, start)[:, None]
    return Starts(curves, chosen, rotations, mirrored, misfits, weights)
