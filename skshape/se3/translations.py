"""The translations of a curve's steps, found without building a matrix for each."""

import math

from skshape.arrays import FloatArray
from skshape.compiling import kernel
from skshape.compiling.lanes import N_DOUBLES, least_lane, load, smaller, store
from skshape.compiling.points import point


@kernel
def fill_step_translations(
    points: FloatArray, tangents: FloatArray, lag: int, translations: FloatArray
) -> float:
    """Give the translation in `log` of the step from each point to the one ``lag`` ahead.

    ``tangents`` are (n_dims, n_points), with at least four points. ``points`` go on beyond both
    ends, equally and by at least the lag. Row 0 of ``translations`` gets the part along the
    tangent, and the other rows the part across it: one number in the plane, and in space the cross
    product (z, x, y), which does not depend on how the frame is rolled. A tangent's length weighs
    its point. Returns the length of the longest translation, unweighted.
    """
    n_dims, n_points = tangents.shape
    margin, least = points.shape[1] - n_points >> 1, point(0, 0, 0)
    xs, ys, zs = points[0], points[1], points[n_dims - 1]
    for first in range(0, n_points, N_DOUBLES):
        at = smaller(first, n_points - N_DOUBLES)
        here, there = margin + at, margin + at + lag
        x, y = load(xs, there) - load(xs, here), load(ys, there) - load(ys, here)
        t_x, t_y = load(tangents[0], at), load(tangents[1], at)
        along, squared = x * t_x + y * t_y, x * x + y * y
        if n_dims == 3:
            z, t_z = load(zs, there) - load(zs, here), load(tangents[2], at)
            along, squared = along + z * t_z, squared + z * z
            store(translations[2], at, z * t_y - y * t_z)
            store(translations[3], at, x * t_z - z * t_x)
        store(translations[0], at, along)
        store(translations[1], at, y * t_x - x * t_y)
        least = smaller(least, -1.0 * squared)
    return math.sqrt(-least_lane(least))
