"""The Viterbi algorithm on square cost matrices, one in each lane, of float32 or uint16.

A path gives each row a column, advancing by 0, 1 or 2 round a torus. Advancing by 0 or 2 costs a
toll, so an infinite toll leaves only rigid shifts. An *anchored* path runs from the first point to
the last, which is how open curves are matched. The cost of row i and column j is
``costs[i * pitches[0] + j * pitches[1]]``, so swapping the pitches swaps the curves. ``tolls`` is
an array of the costs' type: nothing, the toll, and infinity.
"""

from typing import Any

import numpy as np

from skshape.arrays import IntArray
from skshape.compiling import inner_kernel
from skshape.compiling.lanes import N_LANES, as_floats, load, smaller, spread, store

_ROWS_AT_ONCE = 4  # of rounded costs, which then fill at most half of a uint16


@inner_kernel
def _advance(
    costs: np.ndarray,
    pitches: tuple[int, int],
    rows: tuple[int, int],
    n_points: int,
    tolls: np.ndarray,
    totals: np.ndarray,
) -> Any:
    """Extend the best paths in ``totals[:n_points]`` over a range of rows, which wraps round.

    Every few rows, and at the end, the least total is taken off them all, lest they overflow.
    Returns the sum of what was taken. If ``totals`` has room, each row's totals are kept after
    them, for tracing back.
    """
    toll, keep, gained = spread(tolls[1]), len(totals) > n_points, spread(0.0)
    for first in range(rows[0], rows[1], _ROWS_AT_ONCE):
        for unwrapped in range(first, smaller(first + _ROWS_AT_ONCE, rows[1])):
            row = unwrapped - n_points if unwrapped >= n_points else unwrapped
            two_back, one_back = load(totals, n_points - 2), load(totals, n_points - 1)
            for column in range(n_points):
                level = load(totals, column)
                best = smaller(one_back, smaller(level, two_back) + toll)
                total = best + load(costs, row * pitches[0] + column * pitches[1])
                store(totals, column, total)
                if keep:
                    store(totals, (row + 1) * n_points + column, total)
                two_back, one_back = one_back, level
        least = load(totals, 0)
        for column in range(1, n_points):
            least = smaller(least, load(totals, column))
        for column in range(n_points):
            store(totals, column, load(totals, column) - least)
        gained = gained + as_floats(least)
    return gained


@inner_kernel
def lap_cost(
    costs: np.ndarray,
    pitches: tuple[int, int],
    tolls: np.ndarray,
    anchored: bool,
    totals: np.ndarray,
) -> Any:
    """Give, as float32 lanes, the cost of the best path. ``totals`` has a row for each point."""
    n_points = len(totals)
    for column in range(n_points):
        store(totals, column, spread(tolls[2 if anchored and column else 0]))
    if anchored:
        gained = _advance(costs, pitches, (1, n_points), n_points, tolls, totals)
        return as_floats(load(costs, 0)) + gained + as_floats(load(totals, n_points - 1))
    # A run-up lets the paths settle, so that the cost of one more lap needs no start point.
    # It is centred on row 0, so reversing both curves changes nothing.
    half = n_points // 4
    if tolls[1] < tolls[2]:
        _advance(costs, pitches, (n_points - half, n_points + half + 1), n_points, tolls, totals)
    return _advance(costs, pitches, (half + 1, n_points + half + 1), n_points, tolls, totals)


@inner_kernel
def best_step(even: float, shorter: float, longer: float, toll: float) -> tuple[float, int]:
    """Give the least total that a step can come from, and by how much it is longer than even."""
    best, change = (shorter + toll, -1) if shorter + toll < even else (np.float64(even), 0)
    return (longer + toll, 1) if longer + toll < best else (best, change)


@inner_kernel
def _trace_back(totals: np.ndarray, lane: int, last: int, toll: float, path: IntArray) -> None:
    """Follow kept totals from column ``last`` of the last row. Columns are not wrapped."""
    n_points = len(path)
    path[n_points - 1] = last
    column = last % n_points
    for row in range(n_points - 1, 0, -1):
        above = totals[row * n_points : (row + 1) * n_points, lane]
        stride = 1 + best_step(above[column - 1], above[column], above[column - 2], toll)[1]
        column = column - stride if column >= stride else column - stride + n_points
        path[row - 1] = path[row] - stride


@inner_kernel
def fill_paths(
    costs: np.ndarray,
    pitches: tuple[int, int],
    tolls: np.ndarray,
    anchored: bool,
    totals: np.ndarray,
    paths: IntArray,
) -> None:
    """Fill ``paths`` (at most N_LANES, n_points), given ``n_points * (n_points + 1)`` totals.

    Paths never go back, and go round exactly once: they end ``n_points - 1`` after they start.
    """
    n_points, count = paths.shape[1], min(len(paths), N_LANES)
    toll = float(tolls[1]) if tolls[1] < tolls[2] else np.inf
    if not anchored:  # the anchor is where a free path passes between two laps
        for column in range(n_points):
            store(totals, column, spread(tolls[0]))
        n_rows = (2 if toll < np.inf else 1) * n_points
        _advance(costs, pitches, (0, n_rows), n_points, tolls, totals)
        for lane in range(count):
            last = 0
            for column in range(n_points):
                last = column if totals[column, lane] < totals[last, lane] else last
            _trace_back(totals, lane, last, toll, paths[lane])
    for row in range(2 * n_points):
        store(totals, row, spread(tolls[2]))
    for lane in range(N_LANES):
        anchor = paths[lane, 0] % n_points if lane < count and not anchored else 0
        totals[anchor, lane] = totals[n_points + anchor, lane] = tolls[0]
    _advance(costs, pitches, (1, n_points), n_points, tolls, totals)
    for lane in range(count):
        anchor = 0 if anchored else paths[lane, 0] % n_points
        _trace_back(totals, lane, anchor + n_points - 1, toll, paths[lane])
