"""Slide the points of rigidly matched curves along them, to match a mean more closely.

The cost is the squared difference in place and in direction, plus a charge on the warp's slope
that grows without bound as the slope nears zero, so points never pass each other.
"""

import numpy as np

from skshape.alignment.registration.smoothing import low_pass
from skshape.alignment.registration.splines import read_spline
from skshape.arrays import BoolArray, FloatArray
from skshape.compiling import kernel

_STIFFNESS = 0.1
_DIRECTION_WEIGHT = 0.5  # a turn of one radian counts as a move of this many RMS radii
_DIRECTION_HARMONIC = 12
_MOST_STEPS = 40
_TOLERANCE = 2e-5  # of the curve's length


def with_directions(guides: FloatArray, closed: bool) -> FloatArray:
    """Give (n_curves, count, 2 * n_dims): points at unit RMS radius, and weighted tangents."""
    smooth = low_pass(guides, _DIRECTION_HARMONIC, closed)
    if closed:
        tangents = np.roll(smooth, -1, axis=1) - np.roll(smooth, 1, axis=1)
    else:
        tangents = np.gradient(smooth, axis=1)
    speeds = np.sqrt(np.einsum("cpi,cpi->c", tangents, tangents))[:, None, None]
    fields = np.concatenate([guides, _DIRECTION_WEIGHT * tangents / speeds], axis=2)
    return fields * np.sqrt(guides.shape[1])


@kernel
def _cost(values: FloatArray, target: FloatArray, warp: FloatArray, stiffness: float) -> float:
    total, n_edges = 0.0, len(warp) - 1
    for edge in range(n_edges):
        slope = (warp[edge + 1] - warp[edge]) * n_edges
        total += stiffness * (slope - 1) ** 2 / slope if slope > 0 else np.inf
    for row in range(len(target)):
        for column in range(target.shape[1]):
            total += (values[row, column] - target[row, column]) ** 2
    return total


@kernel
def _turn(fields: FloatArray, angles: FloatArray) -> None:
    """Turn both vectors of each row in place, in the planes xy, yz and zx."""
    n_dims = fields.shape[1] // 2
    for plane in range(len(angles)):
        cosine, sine = np.cos(angles[plane]), np.sin(angles[plane])
        for first in (0, n_dims):
            one, other = first + plane, first + (plane + 1) % n_dims
            for row in range(len(fields)):
                x, y = fields[row, one], fields[row, other]
                fields[row, one], fields[row, other] = cosine * x - sine * y, sine * x + cosine * y


@kernel
def _gauss_newton_step(
    values: FloatArray,
    slopes: FloatArray,
    target: FloatArray,
    warp: FloatArray,
    pinned: BoolArray,
    can_shift: bool,
    n_planes: int,
    stiffness: float,
) -> tuple[FloatArray, FloatArray]:
    """Give the change in the warp, and the turns of the target, that the linearised cost asks for.

    Each point's slide is tied only to its neighbours', so those equations are tridiagonal. They
    are eliminated first, which leaves a few for the shift of all points and for the turns.
    """
    count, n_columns = target.shape
    n_edges, n_dims, size = len(warp) - 1, n_columns // 2, 1 + n_planes
    # The last column of these two is the right-hand side.
    border, corner = np.zeros((n_edges + 1, size + 1)), np.zeros((size, size + 1))
    diagonal, beside = np.zeros(n_edges + 1), np.empty(n_edges)
    jacobian = np.zeros((size + 1, n_columns))
    for row in range(count):
        for column in range(n_columns):
            jacobian[0, column] = slopes[row, column]
            jacobian[size, column] = target[row, column] - values[row, column]
        for plane in range(n_planes):
            for first in (0, n_dims):
                one, other = first + plane, first + (plane + 1 if plane + 1 < n_dims else 0)
                jacobian[1 + plane, one] = target[row, other]
                jacobian[1 + plane, other] = -target[row, one]
        for left in range(size):
            for right in range(left, size + 1):
                product = 0.0
                for column in range(n_columns):
                    product += jacobian[left, column] * jacobian[right, column]
                corner[left, right] += product
                if left == 0:
                    border[row, right] = product
        diagonal[row] = border[row, 0]
    for edge in range(n_edges):
        inverse = 1 / ((warp[edge + 1] - warp[edge]) * n_edges)
        pull = 0.5 * stiffness * n_edges * (1 - inverse**2)
        beside[edge] = -stiffness * n_edges**2 * inverse**3
        diagonal[edge] -= beside[edge]
        diagonal[edge + 1] -= beside[edge]
        border[edge, size] += pull
        border[edge + 1, size] -= pull
    for row in range(n_edges + 1):  # the diagonal comes to hold its reciprocals
        if row:
            factor = beside[row - 1] * diagonal[row - 1]
            diagonal[row] -= factor * beside[row - 1]
            for column in range(size + 1):
                border[row, column] -= factor * border[row - 1, column]
        diagonal[row] = 0.0 if pinned[row] else 1 / diagonal[row]
        for left in range(size):
            for right in range(left, size + 1):
                corner[left, right] -= border[row, left] * border[row, right] * diagonal[row]
    motion = np.zeros(size)
    for pivot in range(0 if can_shift else 1, size):
        corner[pivot, pivot] += 1e-6 * count  # a circle may shift and turn for nothing
        for left in range(pivot + 1, size):
            for right in range(left, size + 1):
                corner[left, right] -= (
                    corner[pivot, left] * corner[pivot, right] / corner[pivot, pivot]
                )
    for pivot in range(size - 1, -1 if can_shift else 0, -1):
        rest = corner[pivot, size]
        for right in range(pivot + 1, size):
            rest -= corner[pivot, right] * motion[right]
        motion[pivot] = rest / corner[pivot, pivot]
    step, slide = np.empty(n_edges + 1), 0.0
    for row in range(n_edges, -1, -1):
        rest = border[row, size] - (beside[row] * slide if row < n_edges else 0.0)
        for column in range(size):
            rest -= border[row, column] * motion[column]
        slide = rest * diagonal[row]
        step[row] = slide + motion[0]
    return step, motion[1:]


@kernel
def _fit_warps(
    fields: FloatArray,
    mean: FloatArray,
    warps: FloatArray,
    pinned: BoolArray,
    can_shift: bool,
    n_planes: int,
    stiffness: float,
) -> FloatArray:
    count = len(mean)
    closed = warps.shape[1] > count
    values, slopes = np.empty_like(mean), np.empty_like(mean)
    for index in range(len(fields)):
        warp, target = warps[index], mean.copy()
        read_spline(fields[index], warp[:count], closed, values, slopes)
        cost = _cost(values, target, warp, stiffness)
        for _ in range(_MOST_STEPS):
            step, angles = _gauss_newton_step(
                values, slopes, target, warp, pinned, can_shift, n_planes, stiffness
            )
            reach, share = np.abs(step).max(), 1.0
            while share * reach > _TOLERANCE:
                trial, turned = warp + share * step, target.copy()
                _turn(turned, share * angles)
                read_spline(fields[index], trial[:count], closed, values, slopes)
                trial_cost = _cost(values, turned, trial, stiffness)
                if trial_cost < cost:
                    warp, target, cost = trial, turned, trial_cost
                    break
                share /= 2
            else:
                break
        for row in range(len(warp)):
            warps[index, row] = warp[row]
    return warps


def fit_warps(
    fields: FloatArray, mean: FloatArray, anchors: np.ndarray, closed: bool, can_turn: bool
) -> FloatArray:
    """Give the positions (n_curves, n_edges + 1) on each curve that match the mean's points.

    ``fields`` and ``mean`` are as from `with_directions`. The points ``anchors`` stay where
    they are, as do the ends of an open curve.
    """
    n_edges = len(mean) - (not closed)
    pinned = np.zeros(n_edges + 1, bool)
    pinned[[0, -1, *anchors]] = True
    warps = np.tile(np.linspace(0, 1, n_edges + 1), (len(fields), 1))
    n_planes = 0 if not can_turn else 1 if mean.shape[1] == 4 else 3
    can_shift = closed and not len(anchors)
    mean = np.require(mean, np.float64, ["C", "W"])
    return _fit_warps(fields, mean, warps, pinned, can_shift, n_planes, _STIFFNESS)
