"""Count the places where a planar curve crosses itself, and mend them."""

import numpy as np

from skshape.arrays import FloatArray
from skshape.compiling import kernel
from skshape.curves.geometry import as_path, signed_area
from skshape.docstrings import parameters_of


@kernel
def turn_at(x: FloatArray, y: FloatArray, before: int, at: int, after: int) -> float:
    """Give the cross product of the edges into and out of a vertex: positive for a left turn."""
    left = (x[at] - x[before]) * (y[after] - y[at])
    right = (y[at] - y[before]) * (x[after] - x[at])
    # Points in line, to rounding, turn neither way.
    return left - right if abs(left - right) > 1e-12 * (abs(left) + abs(right)) else 0.0


@kernel
def _straddles(x: FloatArray, y: FloatArray, edge: int, line: int) -> bool:
    return turn_at(x, y, line, line + 1, edge) * turn_at(x, y, line, line + 1, edge + 1) < 0


@kernel
def find_crossings(x: FloatArray, y: FloatArray, most: int) -> tuple[int, int, int]:
    """Count the pairs of a path's edges that cross, up to ``most``, and give the last pair found.

    Edges are taken in chunks, and compared only where the chunks' bounding boxes overlap.
    """
    n_edges, count, pair = len(x) - 1, 0, (-1, -1)
    size = max(8, int(np.cbrt(n_edges) / 2))  # balances the pairs of boxes with those of edges
    boxes = np.empty(((n_edges + size - 1) // size, 4))
    for chunk in range(len(boxes)):
        left, right, low, high = np.inf, -np.inf, np.inf, -np.inf
        for at in range(chunk * size, min((chunk + 1) * size, n_edges) + 1):
            left, right = min(left, x[at]), max(right, x[at])
            low, high = min(low, y[at]), max(high, y[at])
        boxes[chunk, 0], boxes[chunk, 1], boxes[chunk, 2], boxes[chunk, 3] = left, right, low, high
        for earlier in range(chunk + 1):
            if boxes[earlier, 0] > right or boxes[earlier, 1] < left:
                continue
            if boxes[earlier, 2] > high or boxes[earlier, 3] < low:
                continue
            for other in range(chunk * size, min((chunk + 1) * size, n_edges)):
                for one in range(earlier * size, min((earlier + 1) * size, other - 1)):
                    # Edges in line may lie on either side of each other by rounding.
                    reach = abs(x[one + 1] - x[one]) + abs(x[other + 1] - x[other])
                    reach += abs(y[one + 1] - y[one]) + abs(y[other + 1] - y[other])
                    near = abs(x[one] - x[other]) + abs(y[one] - y[other]) <= reach
                    if near and _straddles(x, y, one, other) and _straddles(x, y, other, one):
                        count, pair = count + 1, (one, other)
                        if count == most:
                            return count, one, other
    return count, pair[0], pair[1]


@parameters_of(as_path)
def count_crossings(curve: FloatArray, *, closed: bool, most: int = 2**62) -> int:
    """Count the pairs of edges of a planar curve that cross. Touching is not crossing.

    Parameters
    ----------
    curve : ndarray of shape (n_vertices, 2)
    closed
    most : int, optional
        Stop counting at this number.

    Returns
    -------
    int
    """
    x, y = np.array(as_path(curve, closed).T, dtype=np.float64, order="C")
    return find_crossings(x, y, most)[0]


@parameters_of(as_path)
def is_simple(curve: FloatArray, *, closed: bool) -> bool:
    """Tell whether a curve is free of self-crossings, as almost every curve in space is.

    Parameters
    ----------
    curve, closed

    Returns
    -------
    bool
        Always True for a curve in space.
    """
    return curve.shape[1] == 3 or count_crossings(curve, closed=closed, most=1) == 0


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
        found, one, other = find_crossings(x, y, 1)
        if not found:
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
