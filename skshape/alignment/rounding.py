"""Cost matrices in 16-bit integers, which take half the time of float32.

Descriptors are rounded to 1/2048 and costs to 1/1024, a tenth of what sampling alone causes. The
sums are exact, so a cost is symmetric, zero for equal descriptors, and the same in any batch.
A curve whose first descriptor is far from zero, as a log size can be, is held about that one.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from skshape.arrays import FloatArray, IntArray
from skshape.compiling import empty, inner_kernel, kernel
from skshape.compiling.lanes import (
    N_LANES,
    WOVEN,
    add_pair_products,
    half_root,
    load,
    pack,
    smaller,
    spread,
    store,
)

COST_UNITS = 1024
_UNITS = 2 * COST_UNITS
_NEAR = 3.0  # to zero, as every descriptor of shape alone is
_FARTHEST = 8.0 * _UNITS  # between origins, lest sums overflow: a size ratio of about 10**5
_LIMIT = 2**14 - 1  # far beyond any descriptor, and its double fits an int16 too


def _round(descriptors: FloatArray) -> tuple[IntArray, FloatArray]:
    """Give int16 (n_curves, n_points, 2 * n_pairs), and the origins that they are counted from."""
    if descriptors.shape[2] % 2:
        descriptors = np.concatenate([descriptors, np.zeros_like(descriptors[..., :1])], axis=2)
    whole = descriptors * np.float32(_UNITS)
    firsts = np.rint(whole, out=whole)[:, 0]
    origins = firsts * (np.abs(firsts).max(axis=1, keepdims=True) > _NEAR * _UNITS)
    if origins.any():
        whole -= origins[:, None]
    return whole.clip(-_LIMIT, _LIMIT, out=whole).astype(np.int16), origins


class Operands(NamedTuple):
    """What the distances between queries q and a gallery t are made of, in pairs of int16.

    With o for the way from one's origin to the other's, a square distance is
    ``|q + o|**2 + (|t|**2 - 2 t.o) - 2 q.t``.
    """

    doubled: IntArray  # (n_queries, n_points, n_pairs): -2 q
    squares: IntArray  # (n_queries, n_points): |q|**2
    gallery: IntArray  # (n_gallery, n_points, n_pairs)


Origins = tuple[FloatArray, FloatArray] | None  # the queries' and the gallery's, unless all are 0


def round_descriptors(queries: FloatArray, gallery: FloatArray) -> tuple[Operands, Origins]:
    """Prepare two arrays of float32 (n_curves, n_points, n_features) for `fill_rounded_costs`."""
    (asked, origins), (kept, others) = _round(queries), _round(gallery)
    squares = np.einsum("cpf,cpf->cp", asked, asked, dtype=np.int32)
    operands = Operands((-2 * asked).view(np.int32), squares, kept.view(np.int32))
    return operands, (origins, others) if origins.any() or others.any() else None


class Tile(NamedTuple):
    """Sixteen of a gallery, one to a lane, and room for their costs to a query."""

    members: IntArray  # (N_LANES,), woven, so that costs come out in the gallery's order
    pairs: IntArray  # (n_points * n_pairs, N_LANES)
    squares: IntArray  # (n_points, N_LANES)
    offsets: IntArray  # (n_pairs, N_LANES)
    rests: FloatArray  # (N_LANES,): in cost units, what the offsets were cut short by
    sums: IntArray  # (2 * n_points + 2, N_LANES): the query's terms, the gallery's, and two spare
    costs: np.ndarray  # uint16: from the query's point i to point j is row i * (n_points + 1) + j


@kernel
def empty_tile(n_points: int, n_pairs: int) -> Tile:
    """Allocate a tile. Were the costs' pitch a power of two, a column would share one cache set."""
    return Tile(
        empty((N_LANES,), np.int64),
        empty((n_points * n_pairs, N_LANES), np.int32),
        empty((n_points, N_LANES), np.int32),
        empty((n_pairs, N_LANES), np.int32),
        empty((N_LANES,), np.float32),
        empty((2 * n_points + 2, N_LANES), np.int32),
        empty((n_points * (n_points + 1), N_LANES), np.uint16),
    )


@inner_kernel
def lay_tile(gallery: IntArray, first: int, tile: Tile) -> None:
    """Fill a tile from ``gallery[first:]``, repeating the last if there are too few."""
    n_gallery, n_points, n_pairs = gallery.shape
    for lane in range(N_LANES):
        tile.members[lane] = smaller(first + WOVEN[lane], n_gallery - 1)
    pack(gallery, tile.members, 0, tile.pairs)
    for point in range(n_points):
        squares = spread(0)
        for row in range(point * n_pairs, (point + 1) * n_pairs):
            squares = add_pair_products(squares, load(tile.pairs, row), load(tile.pairs, row))
        store(tile.squares, point, squares)
    store(tile.rests, 0, spread(0.0))


@inner_kernel
def _fill_offsets(origin: FloatArray, origins: FloatArray, tile: Tile) -> None:
    for lane in range(N_LANES):
        other, square = origins[tile.members[lane]], 0.0
        for feature in range(len(origin)):
            square += (origin[feature] - other[feature]) ** 2
        share = _FARTHEST / math.sqrt(square) if square > _FARTHEST * _FARTHEST else 1.0
        tile.rests[lane] = (1 - share) * math.sqrt(square) * COST_UNITS / _UNITS
        for pair in range(len(tile.offsets)):
            low = int(share * (origin[2 * pair] - other[2 * pair]))
            high = int(share * (origin[2 * pair + 1] - other[2 * pair + 1]))
            tile.offsets[pair, lane] = (high << 16) | (low & 0xFFFF)


@inner_kernel
def _add_offsets(doubled: IntArray, tile: Tile) -> None:
    n_points, n_pairs = doubled.shape
    for point in range(n_points):
        own, crossed, back = load(tile.sums, point), spread(0), spread(0)
        for pair in range(n_pairs):
            offset = load(tile.offsets, pair)
            own = add_pair_products(own, offset, offset)
            crossed = add_pair_products(crossed, spread(doubled[point, pair]), offset)
            back = add_pair_products(back, load(tile.pairs, point * n_pairs + pair), offset)
        store(tile.sums, point, own - crossed)
        store(tile.sums, n_points + point, load(tile.squares, point) - back - back)


@inner_kernel
def _add_rows(sums: Any, rows: Any, tile: IntArray, start: int, first: int, last: int) -> Any:
    a0, a1, a2, a3 = sums
    for pair in range(first, last):
        t = load(tile, start + pair)
        a0, a1 = (
            add_pair_products(a0, t, spread(rows[0][pair])),
            add_pair_products(a1, t, spread(rows[1][pair])),
        )
        a2, a3 = (
            add_pair_products(a2, t, spread(rows[2][pair])),
            add_pair_products(a3, t, spread(rows[3][pair])),
        )
    return a0, a1, a2, a3


@inner_kernel
def fill_rounded_costs(operands: Operands, origins: Origins, query: int, tile: Tile) -> None:
    """Fill a tile's costs: the distance from each point of one query to each of its own."""
    doubled, squares, sums = operands.doubled[query], operands.squares[query], tile.sums
    for point in range(len(doubled)):
        store(sums, point, spread(squares[point]))
        store(sums, len(doubled) + point, load(tile.squares, point))
    if origins is not None:
        _fill_offsets(origins[0][query], origins[1], tile)
        _add_offsets(doubled, tile)
    _fill_roots(doubled, tile.pairs, sums, tile.costs)


@inner_kernel
def _fill_roots(doubled: IntArray, tile: IntArray, sums: IntArray, costs: np.ndarray) -> None:
    n_points, n_pairs = doubled.shape
    pitch, zero, held, last = n_points + 1, spread(0), 2 * n_points, n_points - 1
    store(sums, held, zero)
    store(sums, held + 1, zero)
    for i0 in range(0, n_points, 4):  # four rows at once keep the sums in registers
        i1, i2, i3 = smaller(i0 + 1, last), smaller(i0 + 2, last), smaller(i0 + 3, last)
        rows = doubled[i0], doubled[i1], doubled[i2], doubled[i3]
        for column in range(n_points):
            other = load(sums, n_points + column)
            a0, a1 = other + load(sums, i0), other + load(sums, i1)
            a2, a3 = other + load(sums, i2), other + load(sums, i3)
            # Roots are slow, so those of two rows wait, and run beside the next column's products.
            start, before = column * n_pairs, column - (column > 0)
            sums_so_far = _add_rows((a0, a1, a2, a3), rows, tile, start, 0, n_pairs >> 1)
            store(costs, i2 * pitch + before, half_root(load(sums, held)))
            store(costs, i3 * pitch + before, half_root(load(sums, held + 1)))
            a0, a1, a2, a3 = _add_rows(sums_so_far, rows, tile, start, n_pairs >> 1, n_pairs)
            store(costs, i0 * pitch + column, half_root(a0))
            store(costs, i1 * pitch + column, half_root(a1))
            store(sums, held, a2)
            store(sums, held + 1, a3)
        store(costs, i2 * pitch + last, half_root(load(sums, held)))
        store(costs, i3 * pitch + last, half_root(load(sums, held + 1)))


def rounded_tolls(penalty: float) -> np.ndarray:
    """Give the ``tolls`` of the Viterbi kernels in cost units."""
    return np.rint(np.minimum([0, penalty * COST_UNITS, np.inf], 2**16 - 1)).astype(np.uint16)
