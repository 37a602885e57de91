"""Judge whether points, in the order given, can be one curve."""

import numpy as np

from skshape.arrays import FloatArray
from skshape.compiling import kernel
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
    for along, across in (moves.T, moves.T[::-1]):
        is_new_row = across != 0
        if not 3 <= is_new_row.sum() < len(moves) / 2 or (across > 0).any() == (across < 0).any():
            continue
        steps = along[~is_new_row]
        if (steps > 0).all() and (along[is_new_row] < 0).mean() > 0.5:
            return True
    return False


@kernel
def _distance(points: FloatArray, one: int, other: int) -> float:
    squared = 0.0
    for axis in range(points.shape[1]):
        squared += (points[one, axis] - points[other, axis]) ** 2
    return np.sqrt(squared)


@kernel
def _find_return(points: FloatArray, start: int) -> tuple[int, float]:
    """Give the point at which the walk from ``start`` is first back, or -1; the longest edge."""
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


@kernel
def find_second_loop(points: FloatArray) -> int:
    """Give the point at which an outline that has closed begins another, or 0 if none does.

    The second loop lies a jump away, or goes round the first again. The lobes of a figure of
    eight or of a dumbbell do neither.
    """
    end, longest = _find_return(points, 0)
    if end < 0 or len(points) - end < 5:
        return 0
    if _distance(points, end, end + 1) > JUMP * longest:
        last, other_longest = _find_return(points, end + 1)
        if last > 0 and _distance(points, end, end + 1) > JUMP * other_longest:
            return end + 1
    if points.shape[1] == 3:
        return 0
    x = points[:, 0] - points[: end + 1, 0].mean()
    y = points[:, 1] - points[: end + 1, 1].mean()
    angle = 0.0
    for index in range(1, len(points)):
        cross = x[index - 1] * y[index] - y[index - 1] * x[index]
        angle += np.arctan2(cross, x[index - 1] * x[index] + y[index - 1] * y[index])
        if abs(angle) > 1.7 * 2 * np.pi:
            return end + 1
    return 0
