"""Resample curves along a correspondence, and turn them to face a reference."""

import numpy as np

from skshape.arrays import FloatArray, IntArray
from skshape.compiling import kernel
from skshape.se3.motions import nearest_rotations

_SMOOTHING = 1.5 / 64  # as a fraction of the curve
_LEAST_PACE = 0.02  # so that where a path stalls, the edges still have a direction


@kernel
def warp(curves: FloatArray, paths: IntArray, closed: bool) -> FloatArray:
    """Resample (n_curves, n_points, n_dims) at the points of ``paths``.

    A path moves in jerks of 0, 1 or 2, so its lead over an even pace is smoothed first, and the
    curve is read between its points by a Catmull-Rom spline. A rigid shift is exact.
    """
    n_curves, n_points, n_dims = curves.shape
    sigma = max(_SMOOTHING * n_points, 1.0)
    reach = min(int(3 * sigma), n_points - 1)
    weights, total = np.empty(2 * reach + 1), 0.0
    for tap in range(len(weights)):
        weights[tap] = np.exp(-0.5 * ((tap - reach) / sigma) ** 2)
        total += weights[tap]
    warped, lead = np.empty_like(curves), np.empty(n_points + 2 * reach)
    for curve in range(n_curves):
        for slot in range(len(lead)):
            point, sign = slot - reach, 1
            if closed:
                point %= n_points
            elif not 0 <= point < n_points:  # an odd reflection holds the ends still
                point, sign = -point if point < 0 else 2 * (n_points - 1) - point, -1
            lead[slot] = sign * (paths[curve, point] - paths[curve, 0] - point)
        for point in range(n_points):
            position = 0.0
            for tap in range(len(weights)):
                position += weights[tap] * lead[point + tap]
            position = (1 - _LEAST_PACE) * position / total + paths[curve, 0] + point
            whole = int(np.floor(position))
            whole = whole % n_points if closed else min(max(whole, 0), n_points - 2)
            share = position % 1 if closed else position - whole
            for axis in range(n_dims):
                tail, head = curves[curve, whole, axis], curves[curve, whole + 1 - n_points, axis]
                before, after = 2 * tail - head, 2 * head - tail
                if closed or whole > 0:
                    before = curves[curve, whole - 1, axis]
                if closed or whole + 2 < n_points:
                    after = curves[curve, whole + 2 - n_points, axis]
                cubic = 3 * (tail - head) + after - before
                square = 2 * before - 5 * tail + 4 * head - after
                slope = head - before + share * (square + share * cubic)
                warped[curve, point, axis] = tail + 0.5 * share * slope
    return warped


def fit_rotations(curves: FloatArray, reference: FloatArray) -> FloatArray:
    """Give the rotations R for which ``curve @ R.T`` lies nearest the reference, both centred."""
    moments = np.swapaxes(reference - reference.mean(axis=-2, keepdims=True), -1, -2) @ curves
    return nearest_rotations(moments)


def fit_similarity(
    points: FloatArray, target: FloatArray, *, rotate: bool, rescale: bool, mirrored: bool = False
) -> tuple[FloatArray, float, FloatArray]:
    """Give the rotation, scale and translation that lay ``points`` over ``target``.

    The rotation includes a reflection if ``mirrored``. Sizes are made equal, if at all.
    """
    rotation = np.diag([-1.0 if mirrored else 1.0, 1.0, 1.0][: points.shape[1]])
    centred, goal = points - points.mean(axis=0), target - target.mean(axis=0)
    if rotate:
        rotation = fit_rotations(centred @ rotation, goal) @ rotation
    scale = float(np.linalg.norm(goal) / np.linalg.norm(centred)) if rescale else 1.0
    return rotation, scale, target.mean(axis=0) - scale * rotation @ points.mean(axis=0)
