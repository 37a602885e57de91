"""Recognise an outline that was traced from a mask, in any pose and at any scale.

Its edges run in eight directions, and its straight runs are whole numbers of pixels long.
"""

import numpy as np

from skshape.arrays import FloatArray, IntArray
from skshape.compiling import inner_kernel, kernel
from skshape.curves.arranging import centre_polygon, drop_repeats_and_spurs, path_lengths

_TOLERANCE = 0.03  # of a pixel: coordinates may have been rounded in a text file
_STRAYS = 0.05  # the share of edges that may be off the grid, as where the frame cuts an object
_LEAST_RADIUS = 5.0  # pixels; a polygon on a coarser grid was more likely drawn by hand
_ROOT_2 = np.sqrt(2.0)


@kernel
def _straight_runs(curve: FloatArray, closed: bool) -> tuple[FloatArray, IntArray]:
    """Give the length of each straight run, and its direction in eighths of a turn.

    There are none unless the edges lie in eight directions. No vertex may be repeated.
    """
    n_edges, grid = len(curve) - (not closed), 0j
    edges = np.empty(n_edges, np.complex128)
    for at in range(n_edges):
        after = at + 1 if at + 1 < len(curve) else 0
        edges[at] = complex(curve[after, 0] - curve[at, 0], curve[after, 1] - curve[at, 1])
        quartic = (edges[at] * edges[at]) * (edges[at] * edges[at])
        squared = edges[at].real ** 2 + edges[at].imag ** 2
        quartic *= 1 / (squared * squared)
        grid += quartic * quartic
    lengths, directions = np.zeros(n_edges), np.empty(n_edges, np.int64)
    if not abs(grid) > (1 - 2 * _STRAYS) * np.cos(8 * _TOLERANCE) * n_edges:
        return lengths[:0], directions[:0]
    upright, count = np.exp(-1j * np.angle(grid) / 8), 0
    for edge in edges:
        x, y = (edge * upright).real, (edge * upright).imag
        if abs(y) < (_ROOT_2 - 1) * abs(x):
            direction = 0 if x > 0 else 4
        elif abs(x) < (_ROOT_2 - 1) * abs(y):
            direction = 2 if y > 0 else 6
        else:
            direction = (1 if x > 0 else 3) if y > 0 else (7 if x > 0 else 5)
        if not count or direction != directions[count - 1]:
            directions[count], count = direction, count + 1
        lengths[count - 1] += np.sqrt(x * x + y * y)
    if closed and count > 1 and directions[0] == directions[count - 1]:
        lengths[0], count = lengths[0] + lengths[count - 1], count - 1
    return lengths[:count], directions[:count]


@inner_kernel
def _fits_grid(
    lengths: FloatArray, directions: IntArray, is_stair: np.ndarray, pixel: float, axes: int
) -> bool:
    """Try a size of pixel, with its axes along the even directions (0) or the odd ones (1)."""
    n_short = n_strays = 0
    for run in range(len(lengths)):
        is_diagonal = directions[run] % 2 != axes
        count = lengths[run] / (_ROOT_2 * pixel if is_diagonal else pixel)
        n_short += count < 1.25
        if is_stair[run] or not is_diagonal:  # tracers differ in how they cut a corner
            n_strays += abs(count - max(np.rint(count), 1)) > _TOLERANCE * (2 + count)
    return n_short >= 4 and n_strays <= _STRAYS * len(lengths)


@kernel
def measure_pixel(curve: FloatArray, closed: bool) -> tuple[float, float]:
    """Give the side of a checked curve's pixels and its RMS radius, or zeros if it has no pixels.

    A *stair* is a run between a left turn and a right turn. The shortest is a pixel's side or its
    diagonal. An upright box has no short stair, but its corners may be cut by half a diagonal.
    """
    if curve.shape[1] != 2:
        return 0.0, 0.0
    curve = drop_repeats_and_spurs(curve, closed)
    lengths, directions = _straight_runs(curve, closed)
    count = len(lengths)
    if not count:
        return 0.0, 0.0
    radius = centre_polygon(curve, path_lengths(curve, closed), np.zeros(2))
    is_stair, shortest_stair = np.zeros(count, np.bool_), np.inf
    for run in range(not closed, count - (not closed)):
        into = (directions[run] - directions[run - 1]) % 8
        out = (directions[(run + 1) % count] - directions[run]) % 8
        is_stair[run] = (into - 4) * (out - 4) < 0
        if is_stair[run]:
            shortest_stair = min(shortest_stair, lengths[run])
    shortest = np.inf
    for length in lengths:
        shortest = min(shortest, length)
    for pixel in (shortest_stair, shortest_stair / _ROOT_2, shortest * _ROOT_2):
        for axes in range(2 if _LEAST_RADIUS * pixel <= radius else 0):
            if _fits_grid(lengths, directions, is_stair, pixel, axes):
                return pixel, radius
    return 0.0, 0.0
