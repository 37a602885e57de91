"""What a curve looks like from each of its points: the logs of its steps, ahead and behind.

Only the logs' translations are kept. Those of neighbouring lags already imply the rotations.
"""

import math

import numpy as np

from skshape.arrays import FloatArray, IntArray
from skshape.compiling import contiguous, empty, inner_kernel, require_alike, rolled_kernel
from skshape.compiling.lanes import N_DOUBLES, load, sum_lanes
from skshape.compiling.points import cross, dot, norm, point
from skshape.se3.translations import fill_step_translations

_ALONG = 0.7  # the weight of offsets along the tangent, against those across it
_SHORT_FIRST = 0.35  # lags are weighted by lag ** -_SHORT_FIRST
_FLAT = 0.02  # offsets across the tangent below this are noise, and are not scaled up


@inner_kernel
def _set_tangents(points: FloatArray, closed: bool, tangents: FloatArray) -> float:
    """Give the ways from the point before each to the one after, and return their mean length."""
    n_dims, n_points = tangents.shape
    margin = points.shape[1] - n_points >> 1
    for axis in range(n_dims):
        before, after, row = points[axis, margin - 1 :], points[axis, margin + 1 :], tangents[axis]
        for here in range(n_points):
            row[here] = after[here] - before[here]
        if not closed:
            row[0], row[-1] = 2 * row[0], 2 * row[-1]
    xs, ys, zs, length = tangents[0], tangents[1], tangents[n_dims - 1], 0.0
    for here in range(n_points):
        length += norm(point(xs[here], ys[here], zs[here] * (n_dims - 2)))
    return length / n_points + 1e-12


@inner_kernel
def _set_offsets(
    points: FloatArray,
    tangents: FloatArray,
    length: float,
    lag: int,
    local: bool,
    offsets: FloatArray,
) -> tuple[float, float]:
    """Fill ``offsets`` with the steps' translations, and give their factors: along and across.

    Tangents share one ``length``, so they shrink at sharp corners, where they mean least. Offsets
    are scaled by the longest, and across again by the root of their spread, so that gentle curves
    are not drowned by sharp ones. ``local`` ones are scaled by the lag's own length instead, which
    a piece of the curve shares with the whole.
    """
    scale = 1 / (length * (fill_step_translations(points, tangents, lag, offsets) + 1e-6))
    if local:
        scale = 2 / (abs(lag) * length * length)
        return _ALONG * scale, scale
    n_points, squares = tangents.shape[1], point(0, 0, 0)
    for row in range(1, len(offsets)):
        for here in range(0, n_points, N_DOUBLES):
            squares = squares + load(offsets[row], here) * load(offsets[row], here)
    spread = scale * math.sqrt(sum_lanes(squares) / n_points)
    return _ALONG * scale, scale / math.sqrt(2 * spread + _FLAT)


@inner_kernel
def _write(factor: float, offsets: FloatArray, features: FloatArray, column: int) -> None:
    for here in range(len(features)):
        features[np.uint64(here), np.uint64(column)] = factor * offsets[np.uint64(here)]


@inner_kernel
def _write_in_space(
    factors: tuple[float, float, float, float],
    ahead: FloatArray,
    behind: FloatArray,
    tangents: FloatArray,
    features: FloatArray,
    column: int,
) -> None:
    """Give the two offsets across the tangent by their lengths and the angle between them."""
    weight, length, forth, back = factors
    for here in range(len(features)):
        one = forth * point(ahead[2, here], ahead[3, here], ahead[1, here])
        other = back * point(behind[2, here], behind[3, here], behind[1, here])
        tangent, row = (
            point(tangents[0, here], tangents[1, here], tangents[2, here]),
            features[here],
        )
        scale = weight / (math.sqrt(norm(one) * norm(other)) + _FLAT)
        row[column], row[column + 1] = weight * norm(one), weight * norm(other)
        row[column + 2] = scale * dot(one, other)
        row[column + 3] = scale / length * dot(tangent, cross(one, other))


@rolled_kernel
def _describe(
    curves: FloatArray,
    order: IntArray,
    lags: IntArray,
    weights: FloatArray,
    closed: bool,
    local: bool,
    in_space: bool | None,
    offsets: FloatArray,
    out: FloatArray,
) -> None:
    n_curves, n_points, n_dims = curves.shape
    points = empty((n_dims, len(order)), np.float64)
    tangents, ahead, behind = empty((n_dims, n_points), np.float64), offsets[0], offsets[1]
    for index in range(n_curves):
        curve, features, column = curves[index], out[index], 0
        for axis in range(n_dims):
            for here in range(len(order)):
                points[axis, here] = curve[np.uint64(order[here]), axis]
        length = _set_tangents(points, closed, tangents)
        for rank in range(len(lags)):
            lag, weight = lags[rank], weights[rank]
            along, across = _set_offsets(points, tangents, length, lag, local, ahead)
            back_along, back_across = _set_offsets(points, tangents, length, -lag, local, behind)
            if in_space is not None:  # so that the plane need not compile this
                factors = weight, length, across, back_across
                _write_in_space(factors, ahead, behind, tangents, features, column)
            else:
                _write(weight * across, ahead[1], features, column)
                _write(weight * back_across, behind[1], features, column + 1)
            column += 2 * n_dims - 2
            if rank:  # along the tangent the shortest lag is all but constant
                _write(weight * along, ahead[0], features, column)
                _write(weight * back_along, behind[0], features, column + 1)
                column += 2


def describe_points(
    curves: FloatArray, lags: IntArray, closed: bool, local: bool = False
) -> FloatArray:
    """Give float32 (n_curves, n_points, n_features): the translations each way to ``lags``.

    In space a frame may roll about its tangent, so the two offsets across it are given by their
    lengths and the angle between them, whose sign tells a curve from its mirror image. A ``local``
    descriptor depends only on the stretch that its lags span.
    """
    n_curves, n_points, n_dims = curves.shape
    require_alike((max(n_points, N_DOUBLES),), (n_points,))  # the kernel reads four at a time
    order = np.arange(-lags.max(), n_points + lags.max())
    order = order % n_points if closed else order.clip(0, n_points - 1)
    weights = lags**-_SHORT_FIRST / np.linalg.norm(lags**-_SHORT_FIRST)
    offsets = np.zeros((2, 2 * n_dims - 2, n_points + N_DOUBLES))
    features = np.empty((n_curves, n_points, 2 * n_dims * len(lags) - 2), np.float32)
    curves = contiguous(curves, np.float64)
    in_space = n_dims == 3 or None
    _describe(curves, order, lags, weights, bool(closed), bool(local), in_space, offsets, features)
    return features


def feature_reaches(lags: IntArray, n_dims: int) -> IntArray:
    """Give (n_features, 2): how many points behind and ahead each of `describe_points` looks."""
    across = [(0, 1), (1, 0)] + [(1, 1)] * (2 * n_dims - 4)
    sides = [across + [(0, 1), (1, 0)] * bool(rank) for rank in range(len(lags))]
    return np.concatenate([lag * np.array(side) for lag, side in zip(lags, sides, strict=True)])
