"""Match sequences of descriptors, sixteen pairs at a time."""

import numpy as np

from skshape.alignment.bands import by_feature, refine, thin_out
from skshape.alignment.rounding import (
    COST_UNITS,
    Operands,
    Origins,
    empty_tile,
    fill_rounded_costs,
    lay_tile,
    round_descriptors,
    rounded_tolls,
)
from skshape.alignment.viterbi import fill_paths, lap_cost
from skshape.arrays import FloatArray, IntArray
from skshape.compiling import empty, inner_kernel, kernel
from skshape.compiling.lanes import (
    N_LANES,
    WOVEN,
    add_square,
    empty_rows,
    load,
    pack,
    spread,
    square_root,
    store,
)
from skshape.threads import batches

MOST_MATCHED_WHOLE = 128  # points; above that, a band is faster


@inner_kernel
def _fill_costs(query: FloatArray, tile: FloatArray, costs: FloatArray) -> None:
    """Put the distance from the query's point i to the tile's point j in row ``i * pitch + j``.

    ``query`` is (n_points, n_features, N_LANES). Differences, rather than a matrix product, give
    exactly zero for equal descriptors. Blocks of four by two points share their loads.
    """
    n_rows, n_features, _ = query.shape
    n_columns, pitch = len(tile) // n_features, len(costs) // n_rows
    for i0 in range(0, n_rows, 4):
        i1, i2, i3 = min(i0 + 1, n_rows - 1), min(i0 + 2, n_rows - 1), min(i0 + 3, n_rows - 1)
        row0, row1, row2, row3 = query[i0], query[i1], query[i2], query[i3]
        for j0 in range(0, n_columns, 2):
            j1 = min(j0 + 1, n_columns - 1)
            a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = spread(0.0)
            for feature in range(n_features):
                a, b = load(tile, j0 * n_features + feature), load(tile, j1 * n_features + feature)
                q0, q1 = load(row0, feature), load(row1, feature)
                q2, q3 = load(row2, feature), load(row3, feature)
                a0, b0 = add_square(a0, a - q0), add_square(b0, b - q0)
                a1, b1 = add_square(a1, a - q1), add_square(b1, b - q1)
                a2, b2 = add_square(a2, a - q2), add_square(b2, b - q2)
                a3, b3 = add_square(a3, a - q3), add_square(b3, b - q3)
            for i, a, b in ((i0, a0, b0), (i1, a1, b1), (i2, a2, b2), (i3, a3, b3)):
                store(costs, i * pitch + j0, square_root(a))
                store(costs, i * pitch + j1, square_root(b))


@kernel
def _match_rounded(
    operands: Operands, origins: Origins, tolls: np.ndarray, anchored: bool, result: FloatArray
) -> None:
    n_gallery, n_points, n_pairs = operands.gallery.shape
    tile, totals = empty_tile(n_points, n_pairs), empty((n_points, N_LANES), np.uint16)
    sums = empty((N_LANES,), np.float32)
    for first in range(0, n_gallery, N_LANES):
        lay_tile(operands.gallery, first, tile)
        for query in range(len(result)):
            fill_rounded_costs(operands, origins, query, tile)
            pitches, both = (n_points + 1, 1), spread(0.0)
            for _ in range(2):
                both = both + lap_cost(tile.costs, pitches, tolls, anchored, totals)
                pitches = pitches[1], pitches[0]
            store(sums, 0, both)
            for lane in range(N_LANES):
                mean = sums[WOVEN[lane]] / (2 * n_points) + tile.rests[lane]
                result[query, tile.members[lane]] = mean / COST_UNITS


@kernel
def _trace_rounded(
    operands: Operands, origins: Origins, tolls: np.ndarray, anchored: bool, paths: IntArray
) -> None:
    """Fill ``paths`` (2, n_queries, n_gallery, n_points): each way."""
    n_gallery, n_points, n_pairs = operands.gallery.shape
    tile, pitch = empty_tile(n_points, n_pairs), n_points + 1
    totals = empty((n_points * pitch, N_LANES), np.uint16)
    for first in range(0, n_gallery, N_LANES):
        lay_tile(operands.gallery, first, tile)
        for query in range(paths.shape[1]):
            fill_rounded_costs(operands, origins, query, tile)
            fill_paths(tile.costs, (pitch, 1), tolls, anchored, totals, paths[0, query, first:])
            fill_paths(tile.costs, (1, pitch), tolls, anchored, totals, paths[1, query, first:])


def _match_in_bands(
    queries: FloatArray, gallery: FloatArray, penalty: float, anchored: bool
) -> FloatArray:
    if len(cuts := batches(len(gallery), 4 * N_LANES)) > 1:  # which stay in the cache
        return np.hstack([_match_in_bands(queries, gallery[c], penalty, anchored) for c in cuts])
    asked, kept = (thin_out(each, anchored) for each in (queries, gallery))
    paths = np.empty((2, len(queries), *kept.shape[:2]), np.int64)
    _trace_rounded(*round_descriptors(asked, kept), rounded_tolls(penalty), anchored, paths)
    rest = penalty, anchored, np.empty((0, 0), np.int64)
    forth = refine(queries, by_feature(gallery), paths[0], *rest)
    back = refine(gallery, by_feature(queries), paths[1].swapaxes(0, 1).copy(), *rest)
    return (forth + back.T) / 2


def match_blocks(
    queries: FloatArray,
    gallery: FloatArray,
    blocks: list[tuple[slice, slice]],
    penalty: float,
    anchored: bool,
) -> list[FloatArray]:
    """Give the `match_costs` of each block: some of the queries and some of the gallery."""
    if queries.shape[1] > MOST_MATCHED_WHOLE:
        pairs = ((queries[rows], gallery[columns]) for rows, columns in blocks)
        return [_match_in_bands(*pair, penalty, anchored) for pair in pairs]
    (doubled, squares, kept), origins = round_descriptors(queries, gallery)
    tolls, results = rounded_tolls(penalty), []
    for rows, columns in blocks:
        operands = Operands(doubled[rows], squares[rows], kept[columns])
        results.append(np.empty((len(operands.doubled), len(operands.gallery)), np.float32))
        own_origins = origins and (origins[0][rows], origins[1][columns])
        _match_rounded(operands, own_origins, tolls, anchored, results[-1])
    return results


def match_costs(
    queries: FloatArray, gallery: FloatArray, penalty: float, anchored: bool
) -> FloatArray:
    """Give the mean cost per point of matching each query with each of the gallery.

    Both are float32 (n_curves, n_points, n_features). The two directions are averaged, so the
    cost is symmetric. ``penalty`` is paid for each point that is skipped or repeated.
    """
    return match_blocks(queries, gallery, [(slice(None), slice(None))], penalty, anchored)[0]


@kernel
def _match_paths(
    queries: FloatArray, others: FloatArray, tolls: FloatArray, anchored: bool
) -> IntArray:
    _, n_points, n_features = queries.shape
    asked, tile = empty_rows(n_points * n_features), empty_rows(n_points * n_features)
    costs, totals = empty_rows(n_points * n_points), empty_rows(n_points * (n_points + 1))
    paths, members = np.empty((len(others), n_points), np.int64), np.arange(len(others))
    for first in range(0, len(others), N_LANES):
        if not first or len(queries) > 1:
            pack(queries, members[: len(queries)], first, asked)
        pack(others, members, first, tile)
        _fill_costs(asked.reshape(n_points, n_features, N_LANES), tile, costs)
        fill_paths(costs, (n_points, 1), tolls, anchored, totals, paths[first:])
    return paths


def match_paths(
    queries: FloatArray, others: FloatArray, penalty: float, anchored: bool
) -> IntArray:
    """Give, for each point of each query, the matching point of its other. One query serves all.

    Costs are not rounded here, since a tie between two paths would let the pose decide.
    """
    if queries.shape[1] <= MOST_MATCHED_WHOLE:
        return _match_paths(queries, others, np.array([0, penalty, np.inf], np.float32), anchored)
    coarse = match_paths(thin_out(queries, anchored), thin_out(others, anchored), penalty, anchored)
    paths, runs = np.empty(others.shape[:2], np.int64), by_feature(others)
    for query, own in enumerate(batches(len(others), len(others) // len(queries))):
        refine(queries[query, None], runs[own], coarse[None, own], penalty, anchored, paths[own])
    return paths
