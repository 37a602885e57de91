"""The translations of a curve's steps, found without building a matrix for each."""

import numpy as np

from skshape.arrays import FloatArray
from skshape.compiling import kernel


@kernel
def fill_step_translations(
    points: FloatArray, tangents: FloatArray, lag: int, closed: bool, translations: FloatArray
) -> float:
    """Give the translation in `log` of the step from each point to the one ``lag`` ahead.

    ``points`` and ``tangents`` are (n_dims, n_points). Row 0 of ``translations`` gets the part
    along the tangent, and the other rows the part across it: one number in the plane, and in space
    the cross product (z, x, y), which does not depend on how the frame is rolled. A tangent's
    length weighs its point. Returns the length of the longest translation, unweighted.
    """
    n_dims, n_points = points.shape
    longest = 0.0
    for here in range(n_points):
        there = here + lag
        if not 0 <= there < n_points:
            there = there % n_points if closed else min(max(there, 0), n_points - 1)
        x, y = points[0, there] - points[0, here], points[1, there] - points[1, here]
        t_x, t_y = tangents[0, here], tangents[1, here]
        along, squared = x * t_x + y * t_y, x * x + y * y
        if n_dims == 3:
            z, t_z = points[2, there] - points[2, here], tangents[2, here]
            along, squared = along + z * t_z, squared + z * z
            translations[2, here], translations[3, here] = z * t_y - y * t_z, x * t_z - z * t_x
        translations[0, here], translations[1, here] = along, y * t_x - x * t_y
        longest = max(longest, squared)
    return np.sqrt(longest)
