"""Match long sequences in linear time: coarsely at first, and then in a band about that path.

The band is sixteen points wide, one in each lane, which is a coarse step or more to each side.
"""

import numpy as np

from skshape.alignment.viterbi import best_step
from skshape.arrays import FloatArray, IntArray
from skshape.compiling import inner_kernel, kernel
from skshape.compiling.lanes import N_LANES, add_square, load, smaller, spread, square_root, store

_HALF = N_LANES // 2
_MARGIN = 4  # of infinities beside each row's totals; a band moves by at most 2 in a row


def thin_out(descriptors: FloatArray, anchored: bool) -> FloatArray:
    """Keep evenly spaced points of (..., n_points, n_features), for the first match."""
    n_points = descriptors.shape[-2]
    count = max(64, -(-n_points // _HALF))
    kept = np.linspace(0, n_points - anchored, count, endpoint=anchored)
    return descriptors.take(np.rint(kept).astype(np.int64), axis=-2)


def by_feature(descriptors: FloatArray) -> FloatArray:
    """Give (n_curves, n_features, n_points + N_LANES), so that any run of points is one load."""
    wrapped = np.concatenate([descriptors, descriptors[:, :N_LANES]], axis=1)
    return np.ascontiguousarray(wrapped.swapaxes(1, 2))


@inner_kernel
def _lay_band(coarse: IntArray, anchored: bool, starts: IntArray) -> None:
    """Give each row its first column, not wrapped. The last is as far ahead as the first."""
    ratio = (len(starts) - anchored) / (len(coarse) - anchored)
    for row in range(len(starts)):
        before = min(int(row / ratio), len(coarse) - 1)
        after = min(before + 1, len(coarse) - 1)
        lead = coarse[before] - before
        lead += (row / ratio - before) * (coarse[after] - after - lead)
        # Halves must all round up, or the band could step back and be read out of bounds.
        starts[row] = row + int(np.floor(ratio * lead + 0.5 + 1e-9)) - _HALF


@inner_kernel
def _fill_band(query: FloatArray, other: FloatArray, starts: IntArray, costs: FloatArray) -> None:
    n_points, n_features = query.shape
    for i0 in range(0, n_points, 4):  # four rows at once hide the latency of their sums
        i1, i2, i3 = min(i0 + 1, n_points - 1), min(i0 + 2, n_points - 1), min(i0 + 3, n_points - 1)
        j0 = starts[i0] % n_points
        j1, j2, j3 = (
            j0 + starts[i1] - starts[i0],
            j0 + starts[i2] - starts[i0],
            starts[i3] % n_points,
        )
        j1, j2 = j1 - n_points * (j1 >= n_points), j2 - n_points * (j2 >= n_points)
        a0 = a1 = a2 = a3 = spread(0.0)
        for feature in range(n_features):
            run = other[feature]
            a0 = add_square(a0, load(run, j0) - spread(query[i0, feature]))
            a1 = add_square(a1, load(run, j1) - spread(query[i1, feature]))
            a2 = add_square(a2, load(run, j2) - spread(query[i2, feature]))
            a3 = add_square(a3, load(run, j3) - spread(query[i3, feature]))
        for row, squares in ((i0, a0), (i1, a1), (i2, a2), (i3, a3)):
            store(costs, row, square_root(squares))


@inner_kernel
def _sweep(
    costs: FloatArray, starts: IntArray, penalty: float, anchor: int, totals: FloatArray
) -> int:
    """Find the best paths from the lane ``anchor``, or any if it is -1, and give their last."""
    toll, last = spread(penalty), len(starts) - 1
    for lane in range(N_LANES):
        totals[0, _MARGIN + lane] = costs[0, lane] if anchor < 0 or lane == anchor else np.inf
    for row in range(1, len(starts)):
        above, level = totals[row - 1], _MARGIN + starts[row] - starts[row - 1]
        warped = smaller(load(above, level), load(above, level - 2)) + toll
        store(totals[row], _MARGIN, smaller(load(above, level - 1), warped) + load(costs, row))
    best = max(anchor, 0)
    for lane in range(N_LANES if anchor < 0 else 0):
        best = lane if totals[last, _MARGIN + lane] < totals[last, _MARGIN + best] else best
    return best


@inner_kernel
def _trace_back(
    totals: FloatArray, starts: IntArray, penalty: float, lane: int, path: IntArray
) -> None:
    path[len(path) - 1] = starts[len(path) - 1] + lane
    for row in range(len(path) - 1, 0, -1):
        above, level = totals[row - 1], _MARGIN + path[row] - starts[row - 1]
        change = best_step(above[level - 1], above[level], above[level - 2], penalty)[1]
        path[row - 1] = path[row] - 1 - change


@kernel
def refine(
    queries: FloatArray,
    others: FloatArray,
    coarse: IntArray,
    penalty: float,
    anchored: bool,
    paths: IntArray,
) -> FloatArray:
    """Give the mean cost per point of matching each query with each of ``others``, `by_feature`.

    ``coarse`` (n_queries, n_others, n_coarse) are the paths between what `thin_out` kept. If
    ``paths`` is not empty, it takes the fine paths of the last query, which go round exactly once.
    """
    n_queries, n_points, _ = queries.shape
    starts, costs = np.empty(n_points, np.int64), np.empty((n_points, N_LANES), np.float32)
    totals = np.empty((n_points, N_LANES + 2 * _MARGIN), np.float32)
    totals[:] = np.inf
    result = np.empty((n_queries, len(others)), np.float32)
    for other in range(len(others)):
        for query in range(n_queries):
            _lay_band(coarse[query, other], anchored, starts)
            _fill_band(queries[query], others[other], starts, costs)
            lane = _sweep(costs, starts, penalty, _HALF if anchored else -1, totals)
            result[query, other] = totals[n_points - 1, _MARGIN + lane] / n_points
        if len(paths):
            _trace_back(totals, starts, penalty, lane, paths[other])
            lane = _sweep(costs, starts, penalty, paths[other, 0] - starts[0], totals)
            _trace_back(totals, starts, penalty, lane, paths[other])
    return result
