"""Count the places where a planar curve crosses itself, and mend them."""

import numpy as np

from skshape.arrays import FloatArray
from skshape.compiling import kernel
from skshape.curves.geometry import as_path, signed_area

_CHUNK = 8  # edges that share a bounding box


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
    path = np.array(as_path(curve, closed), dtype=np.float64, order="C")
    return _count_crossings(path, np.argsort(np.minimum(path[:-1, 0], path[1:, 0])))


def is_simple(curve: FloatArray, *, closed: bool) -> bool:
    """Tell whether a curve is free of self-crossings, as almost every curve in space is."""
    return curve.shape[1] == 3 or count_crossings(curve, closed=closed) == 0


@kernel
def turn_at(x: FloatArray, y: FloatArray, before: int, at: int, after: int) -> float:
    """Give the cross product of the edges into and out of a vertex: positive for a left turn."""
    return (x[at] - x[before]) * (y[after] - y[at]) - (y[at] - y[before]) * (x[after] - x[at])


@kernel
def _edges_cross(x: FloatArray, y: FloatArray, one: int, other: int) -> bool:
    if (turn_at(x, y, one, one + 1, other) > 0) == (turn_at(x, y, one, one + 1, other + 1) > 0):
        return False
    return (turn_at(x, y, other, other + 1, one) > 0) != (
        turn_at(x, y, other, other + 1, one + 1) > 0
    )


@kernel
def first_crossing(x: FloatArray, y: FloatArray) -> tuple[int, int]:
    """Find two edges that cross, or (-1, -1), on a ring whose last vertex repeats its first."""
    count = len(x) - 1
    boxes = np.empty(((count + _CHUNK - 1) // _CHUNK, 4))
    for chunk in range(len(boxes)):
        left, right, low, high = np.inf, -np.inf, np.inf, -np.inf
        for at in range(chunk * _CHUNK, min((chunk + 1) * _CHUNK, count) + 1):
            left, right = min(left, x[at]), max(right, x[at])
            low, high = min(low, y[at]), max(high, y[at])
        boxes[chunk, 0], boxes[chunk, 1], boxes[chunk, 2], boxes[chunk, 3] = left, right, low, high
        for earlier in range(chunk + 1):
            if boxes[earlier, 0] > right or boxes[earlier, 1] < left:
                continue
            if boxes[earlier, 2] > high or boxes[earlier, 3] < low:
                continue
            for other in range(chunk * _CHUNK, min((chunk + 1) * _CHUNK, count)):
                for one in range(earlier * _CHUNK, min((earlier + 1) * _CHUNK, other - 1)):
                    # Edges in line may lie on either side of each other by rounding.
                    reach = abs(x[one + 1] - x[one]) + abs(x[other + 1] - x[other])
                    reach += abs(y[one + 1] - y[one]) + abs(y[other + 1] - y[other])
                    near = abs(x[one] - x[other]) + abs(y[one] - y[other]) <= reach
                    if near and other - one < count - 1 and _edges_cross(x, y, one, other):
                        return one, other
    return -1, -1


@kernel
def _reverse(x: FloatArray, y: FloatArray, first: int, last: int) -> None:
    while first < last:
        x[first], x[last], y[first], y[last] = x[last], x[first], y[last], y[first]
        first, last = first + 1, last - 1


@kernel
def untangle_ring(x: FloatArray, y: FloatArray) -> None:
    """Walk each loop the other way, which keeps every vertex and removes the crossing."""
    count, area = len(x) - 1, 0.0
    for _ in range(4 * count):
        one, other = first_crossing(x, y)
        if one < 0:
            break
        _reverse(x, y, one + 1, other)
    for at in range(count):
        area += x[at] * y[at + 1] - x[at + 1] * y[at]
    if area < 0:
        _reverse(x, y, 1, count - 1)


def untangle(outline: FloatArray) -> tuple[FloatArray, float]:
    """Reorder an outline to run anticlockwise with no crossings, and give its loops' area."""
    x, y = as_path(outline, True).T.copy()
    untangle_ring(x, y)
    simple = np.column_stack([x[:-1], y[:-1]])
    return simple, float(abs(signed_area(simple) - signed_area(outline)) / 2)
