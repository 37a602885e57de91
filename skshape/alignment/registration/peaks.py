"""Find the starts at which a curve correlates best with a mean, between the points of a grid.

A *moment* is the matrix that correlates each axis of the mean with each axis of the curve.
"""

import numpy as np

from skshape.arrays import FloatArray, IntArray
from skshape.compiling import inner_kernel, kernel
from skshape.compiling.lanes import sum_lanes
from skshape.compiling.points import cross, dot, point

TIE = 1e-7


@inner_kernel
def best_correlations(moments: FloatArray, terms: FloatArray, scores: FloatArray) -> None:
    """Fill in the greatest trace that a rotation can give each of (n_dims, n_dims, n_starts).

    ``terms`` is room for (3, n_starts).
    """
    if len(moments) == 2:
        for at in range(len(scores)):
            cosine = moments[0, 0, at] + moments[1, 1, at]
            scores[at] = np.sqrt(cosine**2 + (moments[1, 0, at] - moments[0, 1, at]) ** 2)
        return
    for at in range(len(scores)):
        x = point(moments[0, 0, at], moments[0, 1, at], moments[0, 2, at])
        y = point(moments[1, 0, at], moments[1, 1, at], moments[1, 2, at])
        z = point(moments[2, 0, at], moments[2, 1, at], moments[2, 2, at])
        yz, zx, xy = cross(y, z), cross(z, x), cross(x, y)
        squares, pairs = sum_lanes(x * x + y * y + z * z), sum_lanes(yz * yz + zx * zx + xy * xy)
        terms[0, at], terms[1, at], terms[2, at] = squares, 8 * dot(x, yz), 4 * pairs
        scores[at] = np.sqrt(squares + 2 * np.sqrt(3 * pairs))
    # It is the largest root of Horn's quartic, which Newton's method reaches from above.
    quadratic, linear, constant = terms[0], terms[1], terms[2]
    for _ in range(12):
        for at in range(len(scores)):  # innermost, so that it is vectorised
            root = scores[at]
            excess = root**2 - quadratic[at]
            value = excess**2 - linear[at] * root - constant[at]
            slope = 4 * root * excess - linear[at]
            scores[at] = root - (value if value > 0 else 0.0) / (slope if slope > 1e-9 else 1e-9)


@kernel
def _score(moments: FloatArray, can_turn: bool) -> FloatArray:
    n_curves, n_readings, n_dims, _, n_starts = moments.shape
    scores, tilt = np.zeros((n_curves, n_readings, n_starts)), np.empty(n_starts)
    terms = np.empty((3, n_starts))
    for at in range(n_starts):  # it settles the ties of symmetric shapes, whatever the rounding
        tilt[at] = np.cos(2 * np.pi * at / n_starts - 0.3)
    for curve in range(n_curves):
        for reading in range(n_readings):
            own, row = moments[curve, reading], scores[curve, reading]
            if can_turn:
                best_correlations(own, terms, row)
            for axis in range(0 if can_turn else n_dims):
                for at in range(n_starts):
                    row[at] += own[axis, axis, at]
            for at in range(n_starts):
                row[at] += TIE * (tilt[at] - reading)
    return scores


@kernel
def find_peaks(
    moments: FloatArray, can_turn: bool
) -> tuple[IntArray, IntArray, FloatArray, FloatArray, FloatArray]:
    """List the peaks of correlation over starts, each by a parabola through three of them.

    ``moments`` is (n_curves, n_readings, n_dims, n_dims, n_starts). Returns each peak's curve,
    reading, start, height and moment.
    """
    n_curves, n_readings, n_dims, _, n_starts = moments.shape
    scores, found, count = _score(moments, can_turn), np.empty((moments.size // 4, 3), np.intp), 0
    for curve in range(n_curves):
        for reading in range(n_readings):
            row = scores[curve, reading]
            for at in range(n_starts):
                if row[at] >= row[at - 1] and row[at] >= row[at + 1 - n_starts]:
                    found[count, 0], found[count, 1], found[count, 2] = curve, reading, at
                    count += 1
    starts, heights, between = np.empty(count), np.empty(count), np.empty((count, n_dims, n_dims))
    for peak in range(count):
        curve, reading, at = found[peak, 0], found[peak, 1], found[peak, 2]
        row, own, ahead = scores[curve, reading], moments[curve, reading], at + 1 - n_starts
        rise = row[ahead] - row[at - 1]
        shift = 0.5 * rise / max(2 * row[at] - row[at - 1] - row[ahead], 1e-300)
        starts[peak], heights[peak] = (at + shift) / n_starts, row[at] + 0.25 * shift * rise
        for one in range(n_dims):
            for other in range(n_dims):
                between[peak, one, other] = (
                    shift * (shift - 1) / 2 * own[one, other, at - 1]
                    + (1 - shift**2) * own[one, other, at]
                    + shift * (shift + 1) / 2 * own[one, other, ahead]
                )
    return found[:count, 0], found[:count, 1], starts, heights, between
