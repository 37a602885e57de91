"""The matching kernels: Viterbi between sequences of descriptors, sixteen pairs at a time.

A path gives each point of one curve a point of the other, advancing by 0, 1 or 2 round a torus.
Advancing by 0 or 2 costs ``penalty``, so an infinite penalty leaves only rigid shifts. An
*anchored* path runs from the first point to the last, which is how open curves are matched.
"""

import numpy as np

from skshape.alignment.lanes import (
    N_LANES,
    add_square,
    empty_rows,
    load,
    smaller,
    spread,
    square_root,
    store,
)
from skshape.arrays import FloatArray, IntArray
from skshape.compiling import kernel


@kernel
def pack(gallery: FloatArray, members: IntArray, first: int, tile: FloatArray) -> int:
    """Lay out ``gallery[members[first:first + N_LANES]]`` one to a lane, and count them."""
    flat = gallery.reshape(len(gallery), -1)
    count = min(N_LANES, len(members) - first)
    for lane in range(N_LANES):
        member = members[first + min(lane, count - 1)]
        for row in range(flat.shape[1]):
            tile[row, lane] = flat[member, row]
    return count


@kernel
def fill_costs(
    query: FloatArray, tile: FloatArray, costs: FloatArray, features: IntArray | None = None
) -> None:
    """Put the distance from the query's point i to the tile's point j in row ``i * pitch + j``.

    Differences, rather than a matrix product, give exactly zero for equal descriptors and the
    same bits in any batch. Blocks of four by two points keep the sums in registers. Only
    the listed ``features`` count, if there is a list.
    """
    n_rows, n_features = query.shape
    n_columns, pitch = len(tile) // n_features, len(costs) // n_rows
    for i0 in range(0, n_rows, 4):
        i1, i2, i3 = min(i0 + 1, n_rows - 1), min(i0 + 2, n_rows - 1), min(i0 + 3, n_rows - 1)
        row0, row1, row2, row3 = query[i0], query[i1], query[i2], query[i3]
        for j0 in range(0, n_columns, 2):
            j1 = min(j0 + 1, n_columns - 1)
            a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = spread(0.0)
            for rank in range(n_features if features is None else len(features)):
                feature = rank if features is None else features[rank]
                a, b = load(tile, j0 * n_features + feature), load(tile, j1 * n_features + feature)
                q0, q1 = spread(row0[feature]), spread(row1[feature])
                q2, q3 = spread(row2[feature]), spread(row3[feature])
                a0, b0 = add_square(a0, a - q0), add_square(b0, b - q0)
                a1, b1 = add_square(a1, a - q1), add_square(b1, b - q1)
                a2, b2 = add_square(a2, a - q2), add_square(b2, b - q2)
                a3, b3 = add_square(a3, a - q3), add_square(b3, b - q3)
            for i, a, b in ((i0, a0, b0), (i1, a1, b1), (i2, a2, b2), (i3, a3, b3)):
                store(costs, i * pitch + j0, square_root(a))
                store(costs, i * pitch + j1, square_root(b))


@kernel
def _advance(
    costs: FloatArray,
    pitches: tuple[int, int],
    rows: tuple[int, int],
    n_points: int,
    penalty: float,
    totals: FloatArray,
) -> None:
    """Extend the best paths in ``totals[:n_points]`` over a range of rows, which wraps round.

    If ``totals`` has room, each row's totals are kept after them, for tracing back.
    """
    toll, keep = spread(penalty), len(totals) > n_points
    for unwrapped in range(rows[0], rows[1]):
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


@kernel
def _fill(totals: FloatArray, n_points: int, value: float) -> None:
    for column in range(n_points):
        store(totals, column, spread(value))


@kernel
def _lap_cost(
    costs: FloatArray, pitches: tuple[int, int], penalty: float, anchored: bool, totals: FloatArray
) -> FloatArray:
    n_points = len(totals)
    if anchored:
        _fill(totals, n_points, np.inf)
        store(totals, 0, load(costs, 0))
        _advance(costs, pitches, (1, n_points), n_points, penalty, totals)
        return load(totals, n_points - 1)
    # A run-up lets the paths settle, so that the cost of one more lap needs no start point.
    # It is centred on row 0, so reversing both curves changes nothing.
    half = n_points // 4
    run_up = (n_points - half, n_points + half + 1) if penalty < np.inf else (0, 0)
    _fill(totals, n_points, 0.0)
    before = after = spread(0.0)
    for rows in (run_up, (half + 1, n_points + half + 1)):
        _advance(costs, pitches, rows, n_points, penalty, totals)
        before, after = after, load(totals, 0)
        for column in range(1, n_points):
            after = smaller(after, load(totals, column))
    return after - before


@kernel
def match_costs(
    queries: FloatArray,
    gallery: FloatArray,
    members: IntArray,
    penalty: float,
    anchored: bool,
) -> FloatArray:
    """Give the mean cost per point of matching each query with each of ``gallery[members]``.

    Both are float32 (n_curves, n_points, n_features). The two directions are averaged, so the
    cost is symmetric.
    """
    n_queries, n_points, n_features = queries.shape
    pitch = n_points + 1  # a power of two would send a whole column to one cache set
    tile, costs = empty_rows(n_points * n_features), empty_rows(n_points * pitch)
    totals, both = empty_rows(n_points), empty_rows(n_points)
    result = np.empty((n_queries, len(members)), np.float32)
    for first in range(0, len(members), N_LANES):
        count = pack(gallery, members, first, tile)
        for query in range(n_queries):
            fill_costs(queries[query], tile, costs)
            forth = _lap_cost(costs, (pitch, 1), penalty, anchored, totals)
            back = _lap_cost(costs, (1, pitch), penalty, anchored, totals)
            store(both, 0, forth + back)
            for lane in range(count):
                result[query, first + lane] = both[0, lane] / (2 * n_points)
    return result


@kernel
def _trace_back(totals: FloatArray, lane: int, last: int, penalty: float, path: IntArray) -> None:
    """Follow kept totals from column ``last`` of the last row. Columns are not wrapped."""
    n_points = len(path)
    path[-1] = last
    column = last % n_points
    for row in range(n_points - 1, 0, -1):
        best, stride = np.inf, 1
        for trial in (1, 0, 2):
            source = column - trial if column >= trial else column - trial + n_points
            total = totals[row * n_points + source, lane] + (0.0 if trial == 1 else penalty)
            if total < best:
                best, stride = total, trial
        column = column - stride if column >= stride else column - stride + n_points
        path[row - 1] = path[row] - stride


@kernel
def match_paths(
    query: FloatArray, gallery: FloatArray, members: IntArray, penalty: float, anchored: bool
) -> IntArray:
    """Give, for each point of the query, the matching point of each of ``gallery[members]``.

    Paths never go back, and go round exactly once: they end ``n_points - 1`` after they start.
    """
    n_points, n_features = query.shape
    tile, costs = empty_rows(n_points * n_features), empty_rows(n_points * n_points)
    totals = empty_rows(n_points * (n_points + 1))
    paths = np.zeros((len(members), n_points), np.int64)
    for first in range(0, len(members), N_LANES):
        count = pack(gallery, members, first, tile)
        fill_costs(query, tile, costs)
        if not anchored:  # the anchor is where a free path passes between two laps
            _fill(totals, n_points, 0.0)
            for _ in range(2 if penalty < np.inf else 1):
                _advance(costs, (n_points, 1), (0, n_points), n_points, penalty, totals)
            for lane in range(count):
                last = 0
                for column in range(n_points):
                    last = column if totals[column, lane] < totals[last, lane] else last
                _trace_back(totals, lane, last, penalty, paths[first + lane])
        _fill(totals, 2 * n_points, np.inf)
        for lane in range(count):
            anchor = paths[first + lane, 0] % n_points
            totals[anchor, lane] = totals[n_points + anchor, lane] = 0.0
        _advance(costs, (n_points, 1), (1, n_points), n_points, penalty, totals)
        for lane in range(count):
            path = paths[first + lane]
            _trace_back(totals, lane, path[0] % n_points + n_points - 1, penalty, path)
    return paths
