"""Viterbi with a free start and a free end, for a piece against sixteen wholes at a time.

A piece gives every fourth point as a row, so a path advances by 4 columns at an even pace, or by 3
or 5 for ``penalty``. No row costs more than ``cap``, so a stretch that matches nothing costs a
constant. For the price of ``jump`` a path may go on from anywhere, which crosses such a stretch.
"""

import numpy as np

from skshape.alignment.viterbi import best_step
from skshape.arrays import FloatArray, IntArray
from skshape.compiling import inner_kernel, kernel
from skshape.compiling.lanes import (
    N_LANES,
    add_square,
    empty_rows,
    load,
    pack,
    smaller,
    spread,
    square_root,
    store,
)

STRIDE = 4
BLOCK = 4  # sequences side by side: the readings of one arc, or several arcs
_MARGIN = STRIDE + 1  # totals before column 0: those of the last columns, or infinite

Prices = tuple[float, float, float]  # penalty, cap, jump


@inner_kernel
def _advance(
    rows: FloatArray,
    features: IntArray,
    tile: FloatArray,
    prices: Prices,
    least: FloatArray,
    source: FloatArray,
    target: FloatArray,
) -> None:
    """Extend the best paths of a block by one of its rows (BLOCK, n_features).

    Totals are at ``(_MARGIN + column) * BLOCK + slot``. Columns run backwards, so that ``target``
    may be ``source`` and stay in the cache. Each cost is used as it is made, for the same reason.
    """
    toll, cap, jump = spread(prices[0]), spread(prices[1]), spread(prices[2])
    n_features, may_jump = rows.shape[1], prices[2] < np.inf
    for column in range(len(tile) // n_features - 1, -1, -1):
        for pair in range(0, BLOCK, 2):  # four sums at once would spill from AVX2's registers
            one = other = spread(0.0)
            for feature in features:
                whole = load(tile, column * n_features + feature)
                one = add_square(one, whole - spread(rows[pair, feature]))
                other = add_square(other, whole - spread(rows[pair + 1, feature]))
            for slot, square in ((pair, one), (pair + 1, other)):
                at, cost = column * BLOCK + slot, square_root(square)
                uneven = smaller(load(source, at), load(source, at + 2 * BLOCK))
                best = smaller(load(source, at + BLOCK), uneven + toll)
                if may_jump:
                    best, cost = smaller(best, load(least, slot) + jump), smaller(cost, cap)
                store(target, at + _MARGIN * BLOCK, best + cost)


@inner_kernel
def _find_least(totals: FloatArray, least: FloatArray) -> None:
    a = b = c = d = spread(np.inf)
    for at in range(_MARGIN * BLOCK, len(totals), BLOCK):
        a, b = smaller(a, load(totals, at)), smaller(b, load(totals, at + 1))
        c, d = smaller(c, load(totals, at + 2)), smaller(d, load(totals, at + 3))
    for slot, total in ((0, a), (1, b), (2, c), (3, d)):
        store(least, slot, total)


@inner_kernel
def _trace_back(totals: FloatArray, prices: Prices, path: IntArray) -> None:
    """Follow one path's last steps through its kept totals. Columns are not wrapped."""
    n_steps, n_columns, n_rows = len(totals) - 1, totals.shape[1] - _MARGIN, len(path)
    column = totals[-1, _MARGIN:].argmin()
    for step in range(n_steps - 1, n_steps - n_rows - 1, -1):
        path[step % n_rows] = column
        above, even = totals[step], _MARGIN + column % n_columns - STRIDE
        toll = np.float64(prices[0])
        best, change = best_step(above[even], above[even + 1], above[even - 1], toll)
        column -= STRIDE + change
        if prices[2] < np.inf:
            anywhere = totals[step, _MARGIN:].argmin()
            column = anywhere if totals[step, _MARGIN + anywhere] + prices[2] < best else column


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
    features, counts = np.empty(known.shape, np.uint32), np.zeros(n_rows, np.int64)
    for row in range(n_rows):
        for feature in range(n_features):
            features[row, counts[row]] = feature
            counts[row] += known[row, feature]
    n_kept, width = 1 + n_steps * trace, n_columns + _MARGIN
    tile, least, before = empty_rows(n_columns * n_features), empty_rows(BLOCK), empty_rows(BLOCK)
    totals = empty_rows(n_kept * width * BLOCK).reshape(n_kept, width * BLOCK, N_LANES)
    means = np.empty((n_blocks * BLOCK, len(members)), np.float32)
    paths = np.empty((len(means), len(members), n_rows * trace), np.int64)
    for first in range(0, len(members), N_LANES):
        count = pack(wholes, members, first, tile)
        for block in range(n_blocks):
            totals[0], least[:], before[:] = 0, 0, 0
            for step in range(n_steps):
                row, source, target = (
                    step % n_rows,
                    totals[step * trace],
                    totals[(step + 1) * trace],
                )
                own = features[row, : counts[row]]
                _advance(blocks[block, row], own, tile, prices, least, source, target)
                for at in range(_MARGIN * BLOCK):
                    store(
                        target,
                        at,
                        load(target, n_columns * BLOCK + at) if closed else spread(np.inf),
                    )
                if prices[2] < np.inf or step + 1 == n_steps:
                    _find_least(target, least)
                if step + 1 == n_run_up:
                    _find_least(target, before)
            for slot in range(BLOCK):
                for lane in range(count):
                    place = block * BLOCK + slot, first + lane
                    means[place] = (least[slot, lane] - before[slot, lane]) / n_rows
                    if trace:
                        _trace_back(totals[:, slot::BLOCK, lane], prices, paths[place])
    return means, paths
