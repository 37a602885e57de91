"""Costs that need no alignment: how near a curve comes to each prototype descriptor."""

import math
from typing import NamedTuple

import numpy as np

from skshape.arrays import FloatArray, IntArray
from skshape.compiling import contiguous, empty, inner_kernel, kernel, require_alike
from skshape.compiling.lanes import (
    N_LANES,
    add_pair_products,
    add_square,
    as_shorts,
    load,
    nearest_whole,
    smaller,
    spread,
    store,
    sum_lanes,
    where_less,
)
from skshape.threads import batches, run_each

_AT_ONCE = 2 * N_LANES  # prototypes
_RADIUS = 23_000  # of rounded descriptors, so that a product of two is under 2**29


def choose_prototypes(
    descriptors: FloatArray, n_prototypes: int, rng: np.random.RandomState
) -> FloatArray:
    """Draw (n_prototypes, n_features) from (n_curves, n_points, n_features), evenly over curves."""
    n_curves, n_points, _ = descriptors.shape
    turn, rank = np.divmod(np.arange(n_prototypes), n_curves)
    n_turns = turn[-1] + 1
    phases = np.asarray(rng.uniform(size=n_curves))
    points = (phases[rank] + turn / n_turns) % 1 * n_points
    return descriptors[rng.permutation(n_curves)[rank], points.astype(int)]


class _Prototypes(NamedTuple):
    """Prototypes as the search needs them. Rows are padded with zeros to whole lanes."""

    exact: FloatArray  # (n_prototypes, width)
    centre: FloatArray  # (width,)
    scale: float
    tiles: IntArray  # (n_tiles, 2 * n_pairs, N_LANES): pairs of int16, about the centre

    @classmethod
    def of(cls, prototypes: FloatArray) -> "_Prototypes":
        count, n_features = prototypes.shape
        padded = np.zeros((count + -count % _AT_ONCE, n_features + -n_features % N_LANES), "f4")
        padded[:count, :n_features], padded[count:, :n_features] = prototypes, prototypes[0]
        about = padded - (centre := padded.mean(axis=0))
        scale = _RADIUS / float(np.sqrt(np.einsum("ij,ij->i", about, about).max()) + 1e-6)
        pairs = np.rint(about * scale).astype(np.int16).view(np.int32)[:, : (n_features + 1) // 2]
        tiles = pairs.reshape(-1, _AT_ONCE, pairs.shape[1]).swapaxes(1, 2).copy()
        return cls(padded[:count], centre, scale, tiles.reshape(len(tiles), -1, N_LANES))


@inner_kernel
def _square_gap(one: FloatArray, other: FloatArray) -> float:
    squares = spread(0.0)
    for start in range(0, len(one), N_LANES):
        squares = add_square(squares, load(one, start) - load(other, start))
    return sum_lanes(squares)


@inner_kernel
def _round(
    curve: FloatArray, centre: FloatArray, scale: float, numbers: IntArray, biases: FloatArray
) -> None:
    """Round a curve's descriptors, negated and about its first, as finely as their spread allows.

    A point's bias plus its product with a rounded prototype then grows with their distance.
    """
    first, widest, least = curve[0], 1e-12, math.inf
    for point in range(len(curve)):
        square = _square_gap(curve[point], first)
        widest = square if square > widest else widest
    own_scale = _RADIUS / math.sqrt(widest)
    for point in range(len(curve)):
        products = spread(0.0)
        for start in range(0, len(first), N_LANES):
            origin = load(first, start)
            whole = nearest_whole((origin - load(curve[point], start)) * spread(own_scale))
            store(numbers[point], start, as_shorts(whole))
            halfway = whole * spread(0.5 / own_scale)
            products = products + whole * (halfway + (load(centre, start) - origin))
        biases[point] = scale * sum_lanes(products)
        least = smaller(least, biases[point])
    for point in range(len(curve)):  # a point past this limit is the nearest to no prototype
        biases[point] = smaller(biases[point] - least, 1.25 * 2**30)


@inner_kernel
def _find_nearest(pairs: IntArray, biases: FloatArray, tiles: IntArray, found: IntArray) -> None:
    """Give each lane of two tiles of prototypes the number of its nearest point."""
    best = other_best = spread(2**31 - 1)
    chosen = other_chosen = spread(0)
    for point in range(len(pairs)):
        score = other_score = spread(np.int32(biases[point]))
        for pair in range(len(tiles) >> 1):
            numbers = spread(pairs[point, pair])
            score = add_pair_products(score, load(tiles, 2 * pair), numbers)
            other_score = add_pair_products(other_score, load(tiles, 2 * pair + 1), numbers)
        chosen = where_less(score, best, spread(point), chosen)
        other_chosen = where_less(other_score, other_best, spread(point), other_chosen)
        best, other_best = smaller(score, best), smaller(other_score, other_best)
    store(found, 0, chosen)
    store(found, N_LANES, other_chosen)


@kernel
def _nearest(
    descriptors: FloatArray,
    prototypes: _Prototypes,
    curve: FloatArray,
    numbers: IntArray,
    pairs: IntArray,
    nearest: FloatArray,
) -> None:
    """Search in 16-bit integers, which is faster, and measure what is found exactly.

    ``curve`` and ``numbers`` are padded room for one curve, and ``pairs`` is a view of the latter.
    """
    n_curves, n_points, n_features = descriptors.shape
    exact, centre, scale, tiles = prototypes
    biases, found = empty((n_points,), np.float64), empty((_AT_ONCE,), np.int32)
    for index in range(n_curves):
        for point in range(n_points):
            given, row = descriptors[index, point], curve[point]
            for feature in range(n_features):
                row[feature] = given[feature]
        _round(curve, centre, scale, numbers, biases)
        for tile in range(len(tiles)):
            _find_nearest(pairs, biases, tiles[tile], found)
            some, distances = exact[tile * _AT_ONCE :], nearest[index, tile * _AT_ONCE :]
            for lane in range(smaller(len(some), _AT_ONCE)):
                distances[lane] = math.sqrt(_square_gap(curve[found[lane]], some[lane]))


def _nearest_of_some(descriptors: FloatArray, prototypes: _Prototypes) -> FloatArray:
    curve = np.zeros((descriptors.shape[1], len(prototypes.centre)), np.float32)
    numbers = np.empty(curve.shape, np.uint16)
    nearest = np.empty((len(descriptors), len(prototypes.exact)), np.float32)
    descriptors = contiguous(descriptors, np.float32)
    _nearest(descriptors, prototypes, curve, numbers, numbers.view(np.int32), nearest)
    return nearest


def nearest_distances(
    descriptors: FloatArray, prototypes: FloatArray, *, n_jobs: int | None = None
) -> FloatArray:
    """Give each curve's distance from its nearest descriptor to each prototype.

    Parameters
    ----------
    descriptors : ndarray of shape (n_curves, n_points, n_features)
    prototypes : ndarray of shape (n_prototypes, n_features)
    n_jobs : int, optional

    Returns
    -------
    ndarray of shape (n_curves, n_prototypes), float32
    """
    require_alike(prototypes.shape[1:], descriptors.shape[2:])
    groups = [descriptors[batch] for batch in batches(len(descriptors), 128)]
    parts = run_each(_nearest_of_some, groups, _Prototypes.of(prototypes), n_jobs=n_jobs)
    return np.concatenate(parts)
