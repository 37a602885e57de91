"""Cost matrices in 16-bit integers, which take half the time of float32.

Descriptors are rounded to 1/2048 and costs to 1/1024, a tenth of what sampling alone causes. The
sums are exact, so a cost is symmetric, zero for equal descriptors, and the same in any batch.
Each curve is held about its first descriptor, since a log size can be far from zero.
"""

from typing import Any, NamedTuple

import numpy as np

from skshape.alignment.lanes import add_products, half_root, load, spread, store
from skshape.arrays import FloatArray, IntArray
from skshape.compiling import inner_kernel, kernel

COST_UNITS = 1024
_UNITS = 2 * COST_UNITS
_FARTHEST = 8.0 * _UNITS  # between origins, lest sums overflow: a size ratio of about 10**5


class Rounded(NamedTuple):
    """Descriptors as integers."""

    pairs: IntArray  # int32 (n_curves, n_points, n_pairs): two int16, less the origin
    origins: FloatArray  # (n_curves, 2 * n_pairs), whole numbers


@kernel
def _round(descriptors: FloatArray, numbers: IntArray, origins: FloatArray) -> None:
    n_curves, n_points, n_features = descriptors.shape
    limit = np.float32(2**14 - 1)  # far beyond any descriptor, and its double fits too
    for curve in range(n_curves):
        for feature in range(n_features):
            origins[curve, feature] = np.rint(descriptors[curve, 0, feature] * np.float32(_UNITS))
        for point in range(n_points):
            row, rounded, origin = descriptors[curve, point], numbers[curve, point], origins[curve]
            for feature in range(n_features):
                value = np.rint(row[feature] * np.float32(_UNITS)) - origin[feature]
                rounded[feature] = np.int32(min(max(value, -limit), limit))


def round_descriptors(descriptors: FloatArray) -> Rounded:
    """Round float32 (n_curves, n_points, n_features)."""
    n_curves, n_points, n_features = descriptors.shape
    width = n_features + n_features % 2
    numbers = np.zeros((n_curves, n_points, width), np.int16)
    origins = np.zeros((n_curves, width), np.float32)
    _round(descriptors, numbers, origins)
    return Rounded(numbers.view(np.int32), origins)


@inner_kernel
def fill_offsets(
    origin: FloatArray, origins: FloatArray, members: IntArray, offsets: IntArray, rest: FloatArray
) -> None:
    """Put the way from each member's origin to ``origin`` in its lane, as pairs of int16.

    ``rest`` takes the length, in cost units, by which any was cut short.
    """
    for lane in range(len(members)):
        other, square = origins[members[lane]], 0.0
        for feature in range(len(origin)):
            square += (origin[feature] - other[feature]) ** 2
        share = _FARTHEST / np.sqrt(square) if square > _FARTHEST**2 else 1.0
        rest[lane] = (1 - share) * np.sqrt(square) * COST_UNITS / _UNITS
        for pair in range(len(offsets)):
            low = int(share * (origin[2 * pair] - other[2 * pair]))
            high = int(share * (origin[2 * pair + 1] - other[2 * pair + 1]))
            offsets[pair, lane] = (high << 16) | (low & 0xFFFF)


@inner_kernel
def _add_rows(sums: Any, rows: Any, tile: IntArray, start: int, first: int, last: int) -> Any:
    a0, a1, a2, a3 = sums
    for pair in range(first, last):
        t = load(tile, start + pair)
        a0, a1 = (
            add_products(a0, t, spread(rows[0][pair])),
            add_products(a1, t, spread(rows[1][pair])),
        )
        a2, a3 = (
            add_products(a2, t, spread(rows[2][pair])),
            add_products(a3, t, spread(rows[3][pair])),
        )
    return a0, a1, a2, a3


@inner_kernel
def fill_rounded_costs(
    query: IntArray,
    tile: IntArray,
    offsets: IntArray,
    sums: IntArray,
    doubled: IntArray,
    costs: np.ndarray,
) -> None:
    """Put the distance from the query's point i to the tile's point j in row ``i * pitch + j``.

    With q, t and o for the query, the tile and the offset, its square is
    ``|q + o|**2 + (|t|**2 - 2 t.o) - 2 q.t``. ``sums`` is room for those and two rows, and
    ``doubled`` for ``-2 q``. Lanes come out in the order `WOVEN`.
    """
    n_points, n_pairs = query.shape
    pitch, zero, held = len(costs) // n_points, spread(0), 2 * n_points
    for point in range(n_points):
        own = crossed = other = back = zero
        for pair in range(n_pairs):
            q, o = spread(query[point, pair]), load(offsets, pair)
            t, both = load(tile, point * n_pairs + pair), query[point, pair]
            doubled[point, pair] = (-2 * (both >> 16) << 16) | (-2 * both & 0xFFFF)
            own, crossed = add_products(add_products(own, o, o), q, q), add_products(crossed, q, o)
            other, back = add_products(other, t, t), add_products(back, t, o)
        store(sums, point, own + crossed + crossed)
        store(sums, n_points + point, other - back - back)
    store(sums, held, zero)
    store(sums, held + 1, zero)
    for i0 in range(0, n_points, 4):  # four rows at once keep the sums in registers
        i1, i2, i3 = min(i0 + 1, n_points - 1), min(i0 + 2, n_points - 1), min(i0 + 3, n_points - 1)
        rows = doubled[i0], doubled[i1], doubled[i2], doubled[i3]
        for column in range(n_points):
            other = load(sums, n_points + column)
            a0, a1 = other + load(sums, i0), other + load(sums, i1)
            a2, a3 = other + load(sums, i2), other + load(sums, i3)
            # Roots are slow, so those of two rows wait, and run beside the next column's products.
            start, before = column * n_pairs, max(column - 1, 0)
            sums_so_far = _add_rows((a0, a1, a2, a3), rows, tile, start, 0, n_pairs // 2)
            store(costs, i2 * pitch + before, half_root(load(sums, held)))
            store(costs, i3 * pitch + before, half_root(load(sums, held + 1)))
            a0, a1, a2, a3 = _add_rows(sums_so_far, rows, tile, start, n_pairs // 2, n_pairs)
            store(costs, i0 * pitch + column, half_root(a0))
            store(costs, i1 * pitch + column, half_root(a1))
            store(sums, held, a2)
            store(sums, held + 1, a3)
        store(costs, i2 * pitch + n_points - 1, half_root(load(sums, held)))
        store(costs, i3 * pitch + n_points - 1, half_root(load(sums, held + 1)))


def rounded_tolls(penalty: float) -> np.ndarray:
    """Give the ``tolls`` of the Viterbi kernels in cost units."""
    return np.rint(np.minimum([0, penalty * COST_UNITS, np.inf], 2**16 - 1)).astype(np.uint16)
