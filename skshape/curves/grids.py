"""Recognise an outline that was traced from a mask, in any pose and at any scale.

Its edges run in eight directions, and its straight runs are whole numbers of pixels long.
"""

import math

import numpy as np

from skshape.arrays import FloatArray, IntArray
from skshape.compiling import empty, inner_kernel, rolled_kernel
from skshape.compiling.points import coordinates, point_at, vertex_at
from skshape.curves.arranging import Arranged
from skshape.curves.polygons import Polygons, polygon_at

_TOLERANCE = 0.03  # of a pixel: coordinates may have been rounded in a text file
_STRAYS = 0.05  # the share of edges that may be off the grid, as where the frame cuts an object
_LEAST_RADIUS = 5.0  # pixels; a polygon on a coarser grid was more likely drawn by hand
_LEAST_AGREEMENT = (1 - 2 * _STRAYS) * math.cos(8 * _TOLERANCE)
_ROOT_2 = math.sqrt(2)


@inner_kernel
def _grid_angle(curve: FloatArray, n_edges: int) -> float:
    """Give the angle of the eight directions that the edges lie in, or NaN if they do not."""
    cosines = sines = 0.0
    for row in range(n_edges):
        x, y, _ = coordinates(vertex_at(curve, row + 1) - point_at(curve, row))
        scale = 1 / (x * x + y * y)
        x, y = (x * x - y * y) * scale, 2 * x * y * scale  # each of these doubles the angle
        x, y = x * x - y * y, 2 * x * y
        cosines, sines = cosines + (x * x - y * y), sines + 2 * x * y
    if math.sqrt(cosines * cosines + sines * sines) > _LEAST_AGREEMENT * n_edges:
        return math.atan2(sines, cosines) / 8
    return math.nan


@inner_kernel
def _straight_runs(
    curve: FloatArray, closed: bool, angle: float, lengths: FloatArray, directions: IntArray
) -> int:
    """Give each straight run its length and its direction in eighths of a turn, and count them."""
    cosine, sine, count, before, length = math.cos(angle), math.sin(angle), 0, -1, 0.0
    for row in range(len(curve) - (not closed)):  # free of branches, which would be unpredictable
        x, y, _ = coordinates(vertex_at(curve, row + 1) - point_at(curve, row))
        x, y = cosine * x + sine * y, cosine * y - sine * x
        direction = (abs(y) >= (_ROOT_2 - 1) * abs(x)) + (abs(x) < (_ROOT_2 - 1) * abs(y))
        direction += (x <= 0) * (4 - 2 * direction)
        direction = direction * (1 - 2 * (y <= 0)) & 7
        count += direction != before
        length = length * (direction == before) + math.sqrt(x * x + y * y)
        lengths[count - 1], directions[count - 1], before = length, direction, direction
    if closed and count > 1 and directions[0] == before:
        lengths[0], count = lengths[0] + length, count - 1
    return count


@inner_kernel
def _fits_grid(
    lengths: FloatArray, directions: IntArray, is_stair: np.ndarray, pixel: float, axes: int
) -> bool:
    """Try a size of pixel, with its axes along the even directions (0) or the odd ones (1)."""
    n_short = n_strays = 0
    for run in range(len(lengths)):
        is_diagonal = directions[run] & 1 != axes
        count = lengths[run] / (pixel * (1 + is_diagonal * (_ROOT_2 - 1)))
        whole = math.floor(count + 0.5) + (count < 0.5)
        n_short += count < 1.25
        is_sure = is_stair[run] | (not is_diagonal)  # tracers differ in how they cut a corner
        n_strays += is_sure & (abs(count - whole) > _TOLERANCE * (2 + count))
    return n_short >= 4 and n_strays <= _STRAYS * len(lengths)


@inner_kernel
def _find_pixel(
    lengths: FloatArray, directions: IntArray, is_stair: np.ndarray, closed: bool, radius: float
) -> float:
    """Give the side of the pixel that straight runs fit, or 0.

    A *stair* is a run between a left turn and a right turn. The shortest is a pixel's side or its
    diagonal. An upright box has no short stair, but its corners may be cut by half a diagonal.
    """
    count, shortest, shortest_stair = len(lengths), math.inf, math.inf
    for run in range(count):
        into = directions[run] - directions[run - 1] & 7
        out = directions[run + 1 - count] - directions[run] & 7
        is_stair[run] = ((into - 4) * (out - 4) < 0) & (closed | (0 < run < count - 1))
        length = lengths[run]
        shortest = length if length < shortest else shortest
        shortest_stair = length if is_stair[run] & (length < shortest_stair) else shortest_stair
    for pixel in (shortest_stair, shortest_stair / _ROOT_2, shortest * _ROOT_2):
        for axes in range(2 if _LEAST_RADIUS * pixel <= radius else 0):
            if _fits_grid(lengths, directions, is_stair, pixel, axes):
                return pixel
    return 0.0


@rolled_kernel
def _measure_pixels(curves: Polygons, radii: FloatArray, closed: bool, pixels: FloatArray) -> None:
    for index in range(len(radii)):
        curve = polygon_at(curves, index)
        angle = _grid_angle(curve, len(curve) - (not closed))
        if not math.isnan(angle):
            room = (len(curve),)
            lengths, directions = empty(room, np.float64), empty(room, np.int64)
            count = _straight_runs(curve, closed, angle, lengths, directions)
            lengths, directions = lengths[:count], directions[:count]
            is_stair = empty(room, np.uint8)
            pixels[index] = _find_pixel(lengths, directions, is_stair, closed, radii[index])


def measure_pixels(arranged: Arranged, *, closed: bool) -> FloatArray:
    """Give the side of each curve's pixels, or 0 if it has none."""
    pixels = np.zeros(len(arranged.sizes))
    if arranged.centres.shape[1] == 2:
        _measure_pixels(arranged.polygons, arranged.sizes, bool(closed), pixels)
    return pixels
