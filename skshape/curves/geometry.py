"""Length, area and self-crossings of polygons."""

import numpy as np

from skshape.arrays import FloatArray
from skshape.compiling import kernel


def _as_path(curve: FloatArray, closed: bool) -> FloatArray:
    return np.concatenate([curve, curve[:1]]) if closed else curve


def arc_lengths(curve: FloatArray, *, closed: bool) -> FloatArray:
    """Measure from the first vertex to each vertex, and back to the first if ``closed``."""
    edges = np.linalg.norm(np.diff(_as_path(curve, closed), axis=0), axis=1)
    return np.concatenate([[0.0], np.cumsum(edges)])


def resample(curve: FloatArray, n_points: int, *, closed: bool) -> FloatArray:
    """Take ``n_points`` on the polygon at equal steps of arc length, from its first vertex.

    Examples
    --------
    >>> resample(np.array([[0.0, 0.0], [4.0, 0.0]]), 3, closed=False)
    array([[0., 0.],
           [2., 0.],
           [4., 0.]])
    """
    lengths = arc_lengths(curve, closed=closed)
    wanted = np.linspace(0.0, lengths[-1], n_points, endpoint=not closed)
    return np.column_stack([np.interp(wanted, lengths, axis) for axis in _as_path(curve, closed).T])


def signed_area(curves: FloatArray) -> FloatArray:
    """Give the area inside each outline of (..., n_vertices, 2), positive if anticlockwise."""
    x, y = np.moveaxis(curves - curves[..., :1, :], -1, 0)
    return 0.5 * (x[..., :-1] * y[..., 1:] - x[..., 1:] * y[..., :-1]).sum(axis=-1)


@kernel
def _side(path: FloatArray, edge: int, vertex: int) -> float:
    along_x, along_y = path[edge + 1, 0] - path[edge, 0], path[edge + 1, 1] - path[edge, 1]
    to_x, to_y = path[vertex, 0] - path[edge, 0], path[vertex, 1] - path[edge, 1]
    cross = along_x * to_y - along_y * to_x
    # Points in line, to rounding, lie on neither side.
    return cross if abs(cross) > 1e-12 * (abs(along_x * to_y) + abs(along_y * to_x)) else 0.0


@kernel
def _count_crossings(path: FloatArray, order: np.ndarray) -> int:
    """Sweep the edges, in ``order`` of their left ends."""
    count = 0
    for rank in range(len(order)):
        one = order[rank]
        right = max(path[one, 0], path[one + 1, 0])
        for later in range(rank + 1, len(order)):
            other = order[later]
            if min(path[other, 0], path[other + 1, 0]) > right:
                break
            if _side(path, one, other) * _side(path, one, other + 1) < 0:
                count += _side(path, other, one) * _side(path, other, one + 1) < 0
    return count


def count_crossings(curve: FloatArray, *, closed: bool) -> int:
    """Count the pairs of edges of a planar curve that cross. Touching is not crossing."""
    path = np.array(_as_path(curve, closed), dtype=np.float64, order="C")
    return _count_crossings(path, np.argsort(np.minimum(path[:-1, 0], path[1:, 0])))


def is_simple(curve: FloatArray, *, closed: bool) -> bool:
    """Tell whether a curve is free of self-crossings, as almost every curve in space is."""
    return curve.shape[1] == 3 or count_crossings(curve, closed=closed) == 0
