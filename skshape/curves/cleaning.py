"""Take out the vertices that say nothing of a curve's shape."""

import numpy as np

from skshape.arrays import FloatArray
from skshape.compiling import empty, inner_kernel, kernel
from skshape.compiling.points import point_at, put_point, vertex_at
from skshape.curves.checking import as_vertices
from skshape.curves.polygons import path_lengths

_LONGEST_SPUR = 0.025  # of the curve's length


@inner_kernel
def _copy_distinct(vertices: FloatArray, closed: bool, kept: FloatArray) -> int:
    """Copy each vertex that is not the one before it again, and count them."""
    before, count = point_at(vertices, 0), 1
    put_point(kept, 0, before)
    for row in range(1, len(vertices)):
        here = point_at(vertices, row)
        put_point(kept, count, here)
        count, before = count + (not here == before), here  # noqa: SIM201
    return count - (closed and count > 2 and before == point_at(kept, 0))


@inner_kernel
def _is_tip(curve: FloatArray, row: int) -> bool:
    return vertex_at(curve, row - 1) == vertex_at(curve, row + 1)


@kernel
def copy_clean(vertices: FloatArray, closed: bool, kept: FloatArray) -> int:
    """Copy to ``kept`` what `drop_repeats_and_spurs` keeps, and give the count."""
    curve, n_tips = kept[: _copy_distinct(vertices, closed, kept)], 0
    count = len(curve)
    for row in range(not closed, count - (not closed)):
        n_tips += _is_tip(curve, row)
    if not n_tips:
        return count
    lengths, trimmed = path_lengths(curve, closed), empty(curve.shape, np.float64)
    for row in range(count):
        is_spur = (closed or 0 < row < count - 1) and _is_tip(curve, row)
        is_spur = is_spur and lengths[row + 1] - lengths[row] < _LONGEST_SPUR * lengths[-1]
        put_point(trimmed, row, vertex_at(curve, row - is_spur))
    count = _copy_distinct(trimmed, closed, kept)
    return count if count > 1 else _copy_distinct(vertices, closed, kept)


def drop_repeats_and_spurs(vertices: FloatArray, closed: bool) -> FloatArray:
    """Copy a curve without repeated vertices, or short edges that are walked straight back.

    Only the last vertex of an excursion goes, so a stalk one pixel wide survives.

    Parameters
    ----------
    vertices : ndarray of shape (n_vertices, 2 or 3)
    closed : bool

    Returns
    -------
    ndarray of shape (n_kept, 2 or 3)
    """
    vertices = as_vertices(vertices, "vertices")
    kept = np.empty_like(vertices)
    return kept[: copy_clean(vertices, bool(closed), kept)]
