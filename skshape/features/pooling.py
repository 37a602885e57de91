"""Costs that need no alignment: how near a curve comes to each prototype descriptor."""

from typing import Any

import numpy as np

from skshape.alignment.lanes import (
    N_LANES,
    add_products,
    add_square,
    load,
    smaller,
    spread,
    store,
    sum_lanes,
    where_less,
)
from skshape.arrays import FloatArray, IntArray
from skshape.compiling import inner_kernel, kernel, require_alike
from skshape.threads import batches, run_each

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


@inner_kernel
def _round(
    curve: FloatArray, centre: FloatArray, scale: float, numbers: IntArray, biases: FloatArray
) -> None:
    """Round a curve's descriptors, negated and about its first, as finely as their spread allows.

    A point's bias plus its product with a rounded prototype then grows with their distance.
    """
    n_points, n_features = len(curve), len(centre)
    widest, least = np.float32(1e-12), np.inf
    for point in range(n_points):
        squares = spread(0.0)
        for start in range(0, curve.shape[1], N_LANES):
            squares = add_square(squares, load(curve[point], start) - load(curve[0], start))
        widest = max(widest, sum_lanes(squares))
    own_scale = _RADIUS / np.sqrt(np.float64(widest))
    for point in range(n_points):
        square = product = 0.0
        for feature in range(n_features):
            number = np.rint((curve[0, feature] - curve[point, feature]) * own_scale)
            numbers[point, feature] = np.int32(number)
            square += number * number
            product += number * (centre[feature] - curve[0, feature])
        biases[point] = scale * (square / (2 * own_scale) + product)
        least = min(least, biases[point])
    for point in range(n_points):  # a point past this limit is the nearest to no prototype
        biases[point] = min(biases[point] - least, 1.25 * 2**30)


@inner_kernel
def _find_nearest(pairs: IntArray, biases: FloatArray, tiles: IntArray, found: IntArray) -> None:
    """Give each lane of two tiles of prototypes the number of its nearest point."""
    n_points, n_pairs = pairs.shape
    best = other_best = spread(2**31 - 1)
    chosen = other_chosen = spread(0)
    for point in range(n_points):
        score = other_score = spread(int(biases[point]))
        for pair in range(n_pairs):
            numbers = spread(pairs[point, pair])
            score = add_products(score, load(tiles, 2 * pair), numbers)
            other_score = add_products(other_score, load(tiles, 2 * pair + 1), numbers)
        chosen = where_less(score, best, spread(point), chosen)
        other_chosen = where_less(other_score, other_best, spread(point), other_chosen)
        best, other_best = smaller(score, best), smaller(other_score, other_best)
    store(found, 0, chosen)
    store(found, N_LANES, other_chosen)


@kernel
def _nearest(
    descriptors: FloatArray,
    prototypes: FloatArray,
    tiles: IntArray,
    centre: FloatArray,
    scale: float,
) -> FloatArray:
    """Search in 16-bit integers, which is twice as fast, and measure what is found exactly."""
    n_curves, n_points, width = descriptors.shape
    numbers, biases = np.empty((n_points, len(centre)), np.int16), np.empty(n_points)
    found, pairs = np.empty(2 * N_LANES, np.int32), numbers.view(np.int32)
    nearest = np.empty((n_curves, len(prototypes)), np.float32)
    for index in range(n_curves):
        curve = descriptors[index]
        _round(curve, centre, scale, numbers, biases)
        for first in range(0, len(prototypes), len(found)):
            _find_nearest(pairs, biases, tiles[first // len(found)], found)
            for column in range(first, min(first + len(found), len(prototypes))):
                point, squares = curve[found[column - first]], spread(0.0)
                for start in range(0, width, N_LANES):
                    gap = load(point, start) - load(prototypes[column], start)
                    squares = add_square(squares, gap)
                nearest[index, column] = np.sqrt(sum_lanes(squares))
    return nearest


def _padded(table: FloatArray) -> FloatArray:
    """Give float32 whose last axis is a whole number of lanes."""
    width = table.shape[-1]
    padded = np.zeros((*table.shape[:-1], width + -width % N_LANES), np.float32)
    padded[..., :width] = table
    return padded


def _nearest_of_some(descriptors: FloatArray, *prototypes: Any) -> FloatArray:
    return _nearest(_padded(descriptors), *prototypes)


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
    (count, n_features), prototypes = prototypes.shape, _padded(prototypes)
    about = prototypes[np.arange(count + -count % (2 * N_LANES)) % count]
    about = about[:, : n_features + n_features % 2]
    centre = about.mean(axis=0)
    about = about - centre
    scale = _RADIUS / float(np.sqrt(np.einsum("ij,ij->i", about, about).max()) + 1e-6)
    pairs = np.rint(about * scale).astype(np.int16).view(np.int32)
    tiles = pairs.reshape(-1, 2 * N_LANES, pairs.shape[1]).swapaxes(1, 2).copy()
    shared = prototypes, tiles.reshape(len(tiles), -1, N_LANES), centre, scale
    groups = [descriptors[batch] for batch in batches(len(descriptors), 128)]
    return np.concatenate(run_each(_nearest_of_some, groups, *shared, n_jobs=n_jobs))
