"""Guess from its geometry alone where a planar outline is damaged.

Each function takes an anticlockwise outline at equal steps (n_points, 2), and gives stretches that
would then be intact (n_stretches, 2): their starts and lengths, as fractions of the outline.
"""

import numpy as np

from skshape.arrays import FloatArray

_ROUGHNESS = 0.015, 0.05, 0.15  # radians of heading: a clean cut, a traced one, a rough one
_SHORTEST_LOBE = 0.2
_N_NECKS = 3


def _headings(outline: FloatArray) -> FloatArray:
    """Give the edges' unwrapped directions over two laps."""
    edges = np.diff(np.vstack([outline, outline, outline[:1]]), axis=0)
    return np.unwrap(np.arctan2(edges[:, 1], edges[:, 0]))


def beside_breaks(outline: FloatArray) -> FloatArray:
    """Leave out the longest stretch that is straight, or hollow like a bite, at each roughness."""
    n_points, headings = len(outline), _headings(outline)
    starts, counts = np.arange(n_points)[:, None], np.arange(n_points // 32 + 2, n_points // 2)
    sums = np.cumsum([headings, headings**2, headings * np.arange(2 * n_points)], axis=1)
    sums = np.pad(sums, [(0, 0), (1, 0)])
    mean, square, moment = (sums[:, starts + counts] - sums[:, starts]) / counts
    covariance = moment - mean * (starts + (counts - 1) / 2)
    straight = square - mean**2
    hollow = straight - np.minimum(covariance, 0) ** 2 / ((counts**2 - 1) / 12)
    stretches = []
    for variance in (straight, hollow):
        for roughness in _ROUGHNESS:
            fitting = np.flatnonzero(variance.min(axis=0) < roughness**2)
            if len(fitting):
                start, count = variance[:, fitting[-1]].argmin(), counts[fitting[-1]]
                stretches.append([(start + count) % n_points, n_points - count])
    return np.reshape(stretches, (-1, 2)) / n_points


def beside_necks(outline: FloatArray) -> FloatArray:
    """Give both lobes at the narrowest necks between hollow corners, where two shapes may touch."""
    n_points, headings = len(outline), _headings(outline)
    reach = n_points // 128 + 1
    turns = np.roll(headings[2 * reach - 1 :][:n_points] - headings[:n_points], reach)
    sharpest = np.min([np.roll(turns, shift) for shift in range(-2 * reach, 2 * reach + 1)], axis=0)
    corners = np.flatnonzero((turns == sharpest) & (turns < -0.3))
    one, other = corners[np.array(np.triu_indices(len(corners), 1))]
    lobes = np.minimum(other - one, n_points - (other - one)) / n_points
    widths = np.linalg.norm(outline[one] - outline[other], axis=1)
    order = np.argsort(widths / (lobes * np.sqrt(turns[one] * turns[other])), kind="stable")
    best = order[lobes[order] > _SHORTEST_LOBE][:_N_NECKS]
    starts, stops = np.r_[one[best], other[best]], np.r_[other[best], one[best]]
    return np.column_stack([starts, (stops - starts) % n_points]) / n_points
