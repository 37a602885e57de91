"""Judge whether points, in the order given, can be one curve."""

import numpy as np

from skshape.arrays import FloatArray
from skshape.compiling import kernel
from skshape.curves import as_path, is_simple
from skshape.io.closure import edge_lengths, ends_meet

JUMP = 2.0
"""A step is a jump if it is this many times as long as the longest edge."""
RETURN = 1.5
"""Points have come back round if they end within this many longest edges of their start."""


def alignment(curves: list[FloatArray]) -> float:
    """Give the mean cosine between successive edges: 1 on a smooth curve, -0.4 in random order."""
    cosines = []
    for curve in curves:
        moves = np.diff(curve[:1000], axis=0)
        lengths = np.linalg.norm(moves, axis=1)
        moves = moves[lengths > 0] / lengths[lengths > 0, None]
        cosines += (moves[1:] * moves[:-1]).sum(axis=1).tolist()
    return float(np.mean(cosines)) if cosines else -1.0


def is_ordered(curves: list[FloatArray]) -> bool:
    """Tell whether points go on more often than they turn back."""
    return alignment(curves) > -0.1


def rank_reading(curves: list[FloatArray]) -> int:
    """Rank a way to make curves of the same points: 0 if unordered, 1 if lines, 2 if outlines."""
    if not is_ordered(curves):
        return 0
    return 1 + (2 * sum(len(curve) >= 6 and ends_meet(curve) for curve in curves) > len(curves))


def coarseness(curves: list[FloatArray]) -> float:
    """Give the typical edge, times the share of its curve's size that it spans."""
    sizes = [float(np.linalg.norm(np.ptp(curve, axis=0))) or 1.0 for curve in curves]
    values = [edge_lengths(curve) ** 2 / size for curve, size in zip(curves, sizes, strict=True)]
    return float(np.median(np.concatenate(values)))


def is_pixel_list(points: FloatArray) -> bool:
    """Tell whether points fill an area row by row, or column by column."""
    moves = np.diff(points[:20_000, :2], axis=0)
    if 2 * np.count_nonzero(moves) > 3 * len(moves):
        return False
    for along, across in (moves.T, moves.T[::-1]):
        is_new_row = across != 0
        if not 3 <= is_new_row.sum() < len(moves) / 2 or (across > 0).any() == (across < 0).any():
            continue
        steps = along[~is_new_row]
        if (steps * steps[0] > 0).all() and (along[is_new_row] * steps[0] < 0).mean() > 0.5:
            return True
    return False


def find_second_curve(points: FloatArray) -> int:
    """Give the point after the first of several long jumps that cross the rest, or 0."""
    edges = edge_lengths(points)
    jumps = np.flatnonzero(edges > 5 * np.quantile(edges, 0.8))
    if len(jumps) < 2 or np.diff(jumps, prepend=-1, append=len(edges)).min() < 5:
        return 0
    # Long edges that cross nothing are the straight sides of a polygon.
    return 0 if points.shape[1] == 2 and is_simple(points, closed=False) else int(jumps[0]) + 1


@kernel
def _distance(points: FloatArray, one: int, other: int) -> float:
    squared = 0.0
    for axis in range(points.shape[1]):
        squared += (points[one, axis] - points[other, axis]) ** 2
    return np.sqrt(squared)


@kernel
def _find_return(points: FloatArray, start: int) -> tuple[int, float]:
    """Give the point at which a walk from ``start`` is first back, or -1; and the longest edge."""
    longest = reach = 0.0
    for index in range(start + 1, len(points)):
        longest = max(longest, _distance(points, index - 1, index))
        gap = _distance(points, start, index)
        reach = max(reach, gap)
        if index - start >= 3 and gap <= RETURN * longest and gap < 0.75 * reach:
            is_last = index + 1 == len(points)
            if is_last or _distance(points, start, index + 1) >= gap:
                return index, longest
    return -1, longest


def find_second_loop(points: FloatArray) -> int:
    """Give the point at which an outline that has closed begins another, or 0 if none does.

    The second loop lies a jump away, or goes round the first again. The lobes of a figure of
    eight or of a dumbbell do neither.
    """
    end, longest = _find_return(points, 0)
    if end < 0 or len(points) - end < 5:
        return 0
    for start in (end + 1, end, end + 2):  # which loop a point near the start belongs to is unsure
        last, other_longest = _find_return(points, start)
        if last < 0:
            continue
        first, second = points[:start], points[start : last + 1]
        is_far = _distance(points, start - 1, start) > JUMP * max(longest, other_longest)
        if is_far or _go_round_together(first, second):
            return start
    return 0


def _go_round_together(first: FloatArray, second: FloatArray) -> bool:
    """Tell whether two loops of like size turn the same way about the centre of the first."""
    centre = first.mean(axis=0)
    plane = np.linalg.svd(first - centre, full_matrices=False)[2][:2]
    flat = [(as_path(loop, True) - centre) @ plane.T @ (1, 1j) for loop in (first, second)]
    turns = sum(np.angle(loop[1:] * loop[:-1].conj()).sum() for loop in flat) / (2 * np.pi)
    sizes = [np.abs(loop).mean() for loop in flat]
    return bool(abs(turns) > 1.5 and max(sizes) < 3 * min(sizes))


def begins_far_off(points: FloatArray) -> bool:
    """Tell whether the first point is far off, and the rest are one whole curve or several."""
    steps = np.linalg.norm(points[[1, -1]] - points[0], axis=1)
    size = np.linalg.norm(np.ptp(points[1:], axis=0))
    edges = edge_lengths(points[1:])
    if steps[0] > 3 * edges[:10].max() and find_second_loop(points[1:]):
        return True
    return bool(steps.min() > max(size, 3 * edges.max()))
