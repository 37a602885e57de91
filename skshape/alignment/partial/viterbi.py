"""Viterbi with a free start and a free end, for a piece against sixteen wholes at a time.

A piece gives every second point as a row, so a path advances by 2 columns at an even pace, or by 1
or 3 for ``penalty``. No row costs more than ``cap``, so a stretch that matches nothing costs a
constant. For the price of ``jump`` a path may go on from anywhere, which crosses such a stretch.
"""

import numpy as np

from skshape.alignment.lanes import N_LANES, empty_rows, load, smaller, spread, store
from skshape.alignment.matching import fill_costs, pack
from skshape.arrays import FloatArray, IntArray
from skshape.compiling import kernel

STRIDE = 2
BLOCK = 4  # sequences side by side, as `fill_costs` takes them
_MARGIN = STRIDE + 1  # totals before column 0: those of the last columns, or infinite

Prices = tuple[float, float, float]  # penalty, cap, jump


@kernel
def _run(
    costs: FloatArray,
    shape: tuple[int, int, int],
    n_run_up: int,
    prices: Prices,
    closed: bool,
    totals: FloatArray,
) -> FloatArray:
    """Give the least cost of a path through one sequence of a block, less that of its run-up.

    Each row's totals are kept, for tracing back. ``closed`` is said of the wholes.
    """
    sequence, n_rows, n_columns = shape
    toll, cap, jump = spread(prices[0]), spread(prices[1]), spread(prices[2])
    width, never = n_columns + _MARGIN, spread(np.inf)
    least = before = spread(0.0)
    for column in range(width):
        store(totals, column, least)
    for step in range(n_run_up + n_rows):
        if step == n_run_up:
            before = least
        source, target = step * width, (step + 1) * width
        first = (step % n_rows * BLOCK + sequence) * n_columns
        escape, least = least + jump, never
        fast, even = load(totals, source), load(totals, source + 1)
        for column in range(n_columns):
            slow = load(totals, source + column + 2)
            best = smaller(smaller(even, escape), smaller(slow, fast) + toll)
            total = best + smaller(load(costs, first + column), cap)
            store(totals, target + _MARGIN + column, total)
            least, fast, even = smaller(least, total), even, slow
        for column in range(_MARGIN):
            wrapped = load(totals, target + n_columns + column)
            store(totals, target + column, wrapped if closed else never)
    return least - before


@kernel
def _least_column(totals: FloatArray, lane: int, first: int, n_columns: int) -> int:
    best = 0
    for column in range(n_columns):
        if totals[first + column, lane] < totals[first + best, lane]:
            best = column
    return best


@kernel
def _trace_back(
    totals: FloatArray, lane: int, n_steps: int, n_columns: int, prices: Prices, path: IntArray
) -> None:
    """Follow the last ``len(path)`` steps of `_run` back. Columns are not wrapped."""
    width, n_rows = n_columns + _MARGIN, len(path)
    column = _least_column(totals, lane, n_steps * width + _MARGIN, n_columns)
    for step in range(n_steps - 1, n_steps - n_rows - 1, -1):
        path[step % n_rows], first = column, step * width + _MARGIN
        best, stride = np.inf, STRIDE
        for trial in (STRIDE, STRIDE - 1, STRIDE + 1):
            total = totals[first + column % n_columns - trial, lane]
            total += 0.0 if trial == STRIDE else prices[0]
            if total < best:
                best, stride = total, trial
        column -= stride
        if prices[2] < np.inf:
            anywhere = _least_column(totals, lane, first, n_columns)
            column = anywhere if totals[first + anywhere, lane] + prices[2] < best else column


@kernel
def match_pieces(
    blocks: FloatArray,
    known: np.ndarray,
    wholes: FloatArray,
    members: IntArray,
    prices: Prices,
    n_run_up: int,
    closed: bool,
    trace: bool,
) -> tuple[FloatArray, IntArray]:
    """Match each sequence of ``blocks`` with each of ``wholes[members]``.

    ``blocks`` is float32 (n_blocks, n_rows, BLOCK, n_features), and ``known`` is (n_rows,
    n_features): the features that count in each row. Sequences that go round need a run-up.
    Returns the mean costs (n_sequences, n_members) and, if asked to ``trace``, each row's column.
    """
    n_blocks, n_rows, _, n_features = blocks.shape
    n_columns, n_steps = wholes.shape[1], n_rows + n_run_up
    features = [np.flatnonzero(row) for row in known]
    tile, costs = empty_rows(n_columns * n_features), empty_rows(n_rows * BLOCK * n_columns)
    totals, best = empty_rows((n_steps + 1) * (n_columns + _MARGIN)), empty_rows(1)
    means = np.empty((n_blocks * BLOCK, len(members)), np.float32)
    paths = np.empty((len(means), len(members), n_rows * trace), np.int64)
    for first in range(0, len(members), N_LANES):
        count = pack(wholes, members, first, tile)
        for block in range(n_blocks):
            for row in range(n_rows):
                part = costs[row * BLOCK * n_columns : (row + 1) * BLOCK * n_columns]
                fill_costs(blocks[block, row], tile, part, features[row])
            for slot in range(BLOCK):
                shape, sequence = (slot, n_rows, n_columns), block * BLOCK + slot
                store(best, 0, _run(costs, shape, n_run_up, prices, closed, totals))
                for lane in range(count):
                    means[sequence, first + lane] = best[0, lane] / n_rows
                    if trace:
                        path = paths[sequence, first + lane]
                        _trace_back(totals, lane, n_steps, n_columns, prices, path)
    return means, paths
