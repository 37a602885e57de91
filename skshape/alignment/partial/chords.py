"""A quick guess at a piece's cost on a whole, for shortlists: compare the lengths of chords.

Chords do not change with pose or reflection, in the plane or in space, and a table of them serves
every start and every share.
"""

import numpy as np

from skshape.alignment.partial.pieces import coarsen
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

_N_STEPS = 12  # between the knots of a window
_CHORDS = np.array([(k, k + span) for span in (2, 4) for k in range(_N_STEPS + 1 - span)])
_SHARES = np.geomspace(0.21, 1, 17)
_N_POINTS = 64  # of the wholes, at most


@inner_kernel
def _fill_chords(tile: FloatArray, n_points: int, closed: bool, table: FloatArray) -> None:
    """Put the chord from point i to the one ``lag`` ahead in row ``lag * 2 * n_points + i``."""
    n_dims = len(tile) // n_points
    for lag in range(1, len(table) // (2 * n_points)):
        for here in range(n_points):
            there, total = here + lag - n_points * (here + lag >= n_points), spread(0.0)
            for axis in range(n_dims):
                gap = load(tile, there * n_dims + axis) - load(tile, here * n_dims + axis)
                total = add_square(total, gap)
            chord = square_root(total) if closed or here < there else spread(np.inf)
            store(table, lag * 2 * n_points + here, chord)
            store(table, (lag * 2 + 1) * n_points + here, chord if closed else spread(np.inf))


@kernel
def _least_gaps(
    wholes: FloatArray, closed: bool, rows: IntArray, lengths: FloatArray
) -> FloatArray:
    """Give (n_wholes, n_shares): the least squared gaps between chords, over starts and directions.

    ``rows`` (n_shares, n_chords) point into the table, and ``lengths`` (n_shares, n_chords, 2) are
    the piece's, each way.
    """
    n_wholes, n_points, n_dims = wholes.shape
    n_lags = rows.max() // (2 * n_points) + 1
    tile, table = empty_rows(n_points * n_dims), empty_rows(n_lags * 2 * n_points)
    least, everyone = empty_rows(1), np.arange(n_wholes)
    result = np.empty((n_wholes, len(rows)), np.float32)
    for first in range(0, n_wholes, N_LANES):
        count = pack(wholes, everyone, first, tile)
        _fill_chords(tile, n_points, closed, table)
        for share in range(len(rows)):
            best = spread(np.inf)
            for start in range(0, n_points - 3, 4):
                a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = spread(0.0)
                for chord in range(rows.shape[1]):
                    row = rows[share, chord] + start
                    a, b = spread(lengths[share, chord, 0]), spread(lengths[share, chord, 1])
                    c0, c1 = load(table, row), load(table, row + 1)
                    c2, c3 = load(table, row + 2), load(table, row + 3)
                    a0, b0 = add_square(a0, c0 - a), add_square(b0, c0 - b)
                    a1, b1 = add_square(a1, c1 - a), add_square(b1, c1 - b)
                    a2, b2 = add_square(a2, c2 - a), add_square(b2, c2 - b)
                    a3, b3 = add_square(a3, c3 - a), add_square(b3, c3 - b)
                for total in (a0, a1, a2, a3, b0, b1, b2, b3):
                    best = smaller(best, total)
            store(least, 0, best)
            for lane in range(count):
                result[first + lane, share] = least[0, lane]
    return result


def for_chords(wholes: FloatArray) -> FloatArray:
    """Thin wholes (n_wholes, n_points, n_dims), and scale each to steps of unit length."""
    wholes = wholes[:, :: max(wholes.shape[1] // _N_POINTS, 1)]
    steps = np.diff(wholes, axis=1)
    spacings = np.sqrt(np.einsum("cpd,cpd->c", steps, steps) / steps.shape[1])
    return np.ascontiguousarray(wholes / spacings[:, None, None], np.float32)


def chord_costs(arc: FloatArray, wholes: FloatArray, closed: bool) -> FloatArray:
    """Compare a finely sampled arc with the windows of wholes that come from `for_chords`."""
    n_points = wholes.shape[1]
    spans = np.unique(np.maximum(np.rint(_SHARES * (n_points - (not closed))), _N_STEPS))
    knots = np.rint(np.outer(spans, np.linspace(0, 1, _N_STEPS + 1))).astype(np.int64)
    tails, heads = knots[:, _CHORDS[:, 0]], knots[:, _CHORDS[:, 1]]
    lengths = np.empty((*tails.shape, 2), np.float32)
    for row, span in enumerate(spans):
        points = coarsen(arc[None], int(span) + 1, False)[0]
        points /= np.sqrt(np.square(np.diff(points, axis=0)).sum(axis=1).mean())
        for way, read in enumerate((points, points[::-1])):
            lengths[row, :, way] = np.linalg.norm(read[heads[row]] - read[tails[row]], axis=1)
    gaps = _least_gaps(wholes, closed, (heads - tails) * 2 * n_points + tails, lengths)
    return (gaps / spans**2).min(axis=1)
