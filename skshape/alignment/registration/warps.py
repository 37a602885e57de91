"""Slide the points of rigidly matched curves along them, to match a mean more closely.

The cost is the squared difference in place and in direction, plus a charge on the warp's slope
that grows without bound as the slope nears zero, so points never pass each other. The
difference is summed along both curves, or it would pay to hurry past whatever does not match.
"""

import numpy as np

from skshape.alignment.registration.smoothing import low_pass
from skshape.alignment.registration.splines import read_spline
from skshape.arrays import BoolArray, FloatArray
from skshape.compiling import contiguous, inner_kernel, kernel

STIFFNESS, LIMB_STIFFNESS = 0.5, 0.2  # limbs differ in length, so their points must slide further
_DIRECTION_WEIGHT = 0.5  # a turn of one radian counts as a move of this many RMS radii
_DIRECTION_HARMONIC = 24
_MOST_STEPS = 40
_TOLERANCE = 1e-4  # of the curve's length


def with_directions(guides: FloatArray, closed: bool) -> FloatArray:
    """Give (n_curves, count, 2 * n_dims): points at unit RMS radius, and weighted tangents."""
    smooth = low_pass(guides, _DIRECTION_HARMONIC, closed)
    tangents: FloatArray
    if closed:
        tangents = np.roll(smooth, -1, axis=1) - np.roll(smooth, 1, axis=1)
    else:
        tangents = np.asarray(np.gradient(smooth, axis=1))
    speeds = np.sqrt(np.einsum("cpi,cpi->c", tangents, tangents))[:, None, None]
    fields = np.concatenate([guides, _DIRECTION_WEIGHT * tangents / speeds], axis=2)
    return fields * np.sqrt(guides.shape[1])


@kernel
def _squared_gaps(values: FloatArray, target: FloatArray, n_edges: int) -> FloatArray:
    squares = np.zeros(n_edges + 1)
    for row in range(len(target)):
        for column in range(target.shape[1]):
            squares[row] += (values[row, column] - target[row, column]) ** 2
    if len(target) == n_edges:
        squares[-1] = squares[0]
    return squares


@inner_kernel
def _cost(squares: FloatArray, warp: FloatArray, stiffness: float) -> float:
    total, n_edges = 0.0, len(warp) - 1
    for edge in range(n_edges):
        slope = (warp[edge + 1] - warp[edge]) * n_edges
        total += (1 + slope) * (squares[edge] + squares[edge + 1]) / 4
        total += stiffness * (slope - 1) ** 2 / slope if slope > 0 else np.inf
    return total


@inner_kernel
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
    squares: FloatArray,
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
        ahead = 1 + (warp[row + 1] - warp[row]) * n_edges if row < n_edges else 0.0
        behind = 1 + (warp[row] - warp[row - 1]) * n_edges if row else 0.0
        if row == 0 and count == n_edges:
            behind = 1 + (warp[-1] - warp[-2]) * n_edges
        for left in range(size):
            for right in range(left, size + 1):
                product = 0.0
                for column in range(n_columns):
                    product += jacobian[left, column] * jacobian[right, column]
                product *= (ahead + behind) / 4
                corner[left, right] += product
                if left == 0:
                    border[row, right] = product
        diagonal[row] = border[row, 0]
    for edge in range(n_edges):
        inverse = 1 / ((warp[edge + 1] - warp[edge]) * n_edges)
        pull = stiffness * (1 - inverse**2) + (squares[edge] + squares[edge + 1]) / 4
        pull *= n_edges / 2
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
    """Improve ``warps`` in place, and give their costs."""
    count = len(mean)
    closed, costs = warps.shape[1] > count, np.empty(len(warps))
    values, slopes = np.empty_like(mean), np.empty_like(mean)
    for index in range(len(fields)):
        warp, target = warps[index], mean.copy()
        read_spline(fields[index], warp[:count], closed, values, slopes)
        squares = _squared_gaps(values, target, len(warp) - 1)
        cost = _cost(squares, warp, stiffness)
        for _ in range(_MOST_STEPS):
            step, angles = _gauss_newton_step(
                values, slopes, target, squares, warp, pinned, can_shift, n_planes, stiffness
            )
            reach, share = np.abs(step).max(), 1.0
            while share * reach > _TOLERANCE:
                trial, turned = warp + share * step, target.copy()
                _turn(turned, share * angles)
                read_spline(fields[index], trial[:count], closed, values, slopes)
                squares = _squared_gaps(values, turned, len(warp) - 1)
                trial_cost = _cost(squares, trial, stiffness)
                if trial_cost < cost:
                    warp, target, cost = trial, turned, trial_cost
                    break
                share /= 2
            else:
                break
        for row in range(len(warp)):
            warps[index, row] = warp[row]
        costs[index] = cost
    return costs


def fit_warps(
    fields: FloatArray,
    mean: FloatArray,
    anchors: np.ndarray,
    closed: bool,
    can_turn: bool,
    begun: FloatArray | None,
    stiffness: float = STIFFNESS,
) -> tuple[FloatArray, FloatArray]:
    """Give the positions (n_curves, n_edges + 1) on each curve that match the mean's points.

    ``fields`` and ``mean`` are as from `with_directions`. The points ``anchors`` stay where
    they are, as do the ends of an open curve. The search sets out from the warps ``begun``.
    Also gives each warp's cost.
    """
    n_edges = len(mean) - (not closed)
    pinned = np.zeros(n_edges + 1, bool)
    pinned[[0, -1, *anchors]] = True
    warps = np.empty((len(fields), n_edges + 1))
    warps[:] = np.linspace(0, 1, n_edges + 1) if begun is None else begun
    n_planes = 0 if not can_turn else 1 if mean.shape[1] == 4 else 3
    can_shift = closed and not len(anchors)
    mean = contiguous(mean, np.float64)
    return warps, _fit_warps(fields, mean, warps, pinned, can_shift, n_planes, stiffness)
