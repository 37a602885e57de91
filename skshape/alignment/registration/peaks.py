"""Find the starts at which a curve correlates best with a mean, between the points of a grid.

A *moment* is the matrix that correlates each axis of the mean with each axis of the curve.
"""

import numpy as np

from skshape.arrays import FloatArray, IntArray
from skshape.compiling import inner_kernel, kernel

TIE = 1e-7


@inner_kernel
def best_correlations(moments: FloatArray, scores: FloatArray) -> None:
    """Fill in the greatest trace that a rotation can give each of (n_dims, n_dims, n_starts)."""
    if len(moments) == 2:
        for at in range(len(scores)):
            cosine = moments[0, 0, at] + moments[1, 1, at]
            scores[at] = np.sqrt(cosine**2 + (moments[1, 0, at] - moments[0, 1, at]) ** 2)
        return
    for at in range(len(scores)):
        squares = pairs = determinant = 0.0
        for row in range(3):
            for column in range(3):
                minor = moments[row - 2, column - 2, at] * moments[row - 1, column - 1, at]
                minor -= moments[row - 2, column - 1, at] * moments[row - 1, column - 2, at]
                squares, pairs = squares + moments[row, column, at] ** 2, pairs + minor**2
                determinant += moments[row, column, at] * minor / 3
        # It is the largest root of Horn's quartic, which Newton's method reaches from above.
        root = np.sqrt(squares + 2 * np.sqrt(3 * pairs))
        for _ in range(12):
            excess = root**2 - squares
            value = max(excess**2 - 8 * determinant * root - 4 * pairs, 0.0)
            root -= value / max(4 * root * excess - 8 * determinant, 1e-9)
        scores[at] = root


@kernel
def _score(moments: FloatArray, can_turn: bool) -> FloatArray:
    n_curves, n_readings, n_dims, _, n_starts = moments.shape
    scores, tilt = np.zeros((n_curves, n_readings, n_starts)), np.empty(n_starts)
    for at in range(n_starts):  # it settles the ties of symmetric shapes, whatever the rounding
        tilt[at] = np.cos(2 * np.pi * at / n_starts - 0.3)
    for curve in range(n_curves):
        for reading in range(n_readings):
            own, row = moments[curve, reading], scores[curve, reading]
            if can_turn:
                best_correlations(own, row)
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
