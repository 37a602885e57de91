"""Read an evenly sampled curve anywhere, by a Catmull-Rom spline.

A *position* is a fraction of the way along a curve. On a closed curve it wraps round.
"""

import math
from typing import Any

import numpy as np

from skshape.arrays import FloatArray, IntArray
from skshape.compiling import contiguous, inner_kernel, kernel
from skshape.compiling.lanes import smaller
from skshape.compiling.points import coordinates, point_at, put_point


def even_positions(count: int, closed: bool) -> FloatArray:
    """Give the positions of a curve's own points."""
    return np.linspace(0, 1, count, endpoint=not closed)


@inner_kernel
def _locate(position: float, count: int, closed: bool) -> Any:
    """Give the four rows round a position, and the weights of three against the second.

    Those are the rows before its edge, at its tail and head, and after it. The weights are for the
    value, and then for its derivative along the edge.
    """
    n_edges = count if closed else count - 1
    position = position - math.floor(position) if closed else position
    tail = smaller(int(position * n_edges), n_edges - 1) if position > 0 else 0
    share = position * n_edges - tail
    rest = 1 - share
    w0, w3 = -0.5 * share * rest * rest, -0.5 * share * share * rest
    w2 = share * (0.5 + share * (2 - 1.5 * share))
    d0, d3 = rest * (1.5 * share - 0.5), share * (1.5 * share - 1)
    d2 = 0.5 + share * (4 - 4.5 * share)
    before, head = tail - 1 if tail else count - 1, tail + 1 if tail + 1 < count else 0
    after = head + 1 if head + 1 < count else 0
    if not closed and tail == 0:  # an open curve goes straight on
        w0, w2, d0, d2 = 0.0, w2 - w0, 0.0, d2 - d0
    if not closed and after == 0:
        w3, w2, d3, d2 = 0.0, w2 + 2 * w3, 0.0, d2 + 2 * d3
    return (before, tail, head, after), (w0, w2, w3), (d0, d2, d3)


@inner_kernel
def read_spline(
    curve: FloatArray, positions: FloatArray, closed: bool, values: FloatArray, slopes: FloatArray
) -> None:
    """Fill in the values at ``positions``, and their derivatives by position."""
    count, n_columns = curve.shape
    n_edges = count if closed else count - 1
    for row in range(len(positions)):
        rows, (w0, w2, w3), (d0, d2, d3) = _locate(positions[row], count, closed)
        before, tail, head, after = rows
        for column in range(n_columns):  # unsigned indices need no test for wrapping
            here = curve[np.uintp(tail), column]
            x0, x2 = curve[np.uintp(before), column] - here, curve[np.uintp(head), column] - here
            x3 = curve[np.uintp(after), column] - here
            values[row, column] = here + w0 * x0 + w2 * x2 + w3 * x3
            slopes[row, column] = n_edges * (d0 * x0 + d2 * x2 + d3 * x3)


@kernel
def add_mapped(
    curves: FloatArray,
    sources: IntArray,
    positions: FloatArray,
    matrices: FloatArray,
    closed: bool,
    targets: IntArray,
    totals: FloatArray,
) -> None:
    """Add each ``curves[source]``, read at its positions and times its matrix, to its total."""
    for index in range(len(sources)):
        curve, matrix, total = curves[sources[index]], matrices[index], totals[targets[index]]
        to_x, to_y = point_at(matrix, 0), point_at(matrix, 1)
        to_z = point_at(matrix, len(matrix) - 1)  # in the plane, z is 0
        for row in range(len(total)):
            rows, (w0, w2, w3), _ = _locate(positions[index, row], len(curve), closed)
            here = point_at(curve, rows[1])
            read = here + w0 * (point_at(curve, rows[0]) - here)
            read = read + w2 * (point_at(curve, rows[2]) - here)
            x, y, z = coordinates(read + w3 * (point_at(curve, rows[3]) - here))
            put_point(total, row, point_at(total, row) + (x * to_x + y * to_y + z * to_z))


@kernel
def _read_each(curves: FloatArray, positions: FloatArray, closed: bool) -> FloatArray:
    values = np.empty((len(curves), positions.shape[1], curves.shape[2]))
    slopes = np.empty(values.shape[1:])
    for index in range(len(curves)):
        read_spline(curves[index], positions[index], closed, values[index], slopes)
    return values


def read_curves(curves: FloatArray, positions: FloatArray, closed: bool) -> FloatArray:
    """Read (n_curves, count, n_columns) at positions (n_curves, n_positions) or (n_positions,)."""
    each = np.array(np.broadcast_to(positions, (len(curves), positions.shape[-1])), order="C")
    return _read_each(contiguous(curves, np.float64), each, closed)


@kernel
def _interpolate_rows(wanted: FloatArray, known: FloatArray, values: FloatArray) -> FloatArray:
    """Do as ``np.interp`` on each row, for ``wanted`` and ``known`` that never fall."""
    result = np.empty(wanted.shape)
    for row in range(len(wanted)):
        tail = 0
        for column in range(wanted.shape[1]):
            while tail < known.shape[1] - 2 and known[row, tail + 1] < wanted[row, column]:
                tail += 1
            width = max(known[row, tail + 1] - known[row, tail], 1e-300)
            share = (wanted[row, column] - known[row, tail]) / width
            result[row, column] = (1 - share) * values[row, tail] + share * values[row, tail + 1]
    return result


def interpolate(wanted: FloatArray, known: FloatArray, values: FloatArray) -> FloatArray:
    """Interpolate linearly along the last axis. Each argument is a row or a stack of rows."""
    arrays = [np.atleast_2d(array) for array in (wanted, known, values)]
    n_rows = max(map(len, arrays))
    rows = (np.broadcast_to(array, (n_rows, array.shape[1])) for array in arrays)
    return _interpolate_rows(*(np.array(row, np.float64, order="C") for row in rows))


def with_end(positions: FloatArray, closed: bool) -> FloatArray:
    """Add to a closed curve's rising positions the one that completes the lap."""
    return np.concatenate([positions, positions[..., :1] + 1], axis=-1) if closed else positions
