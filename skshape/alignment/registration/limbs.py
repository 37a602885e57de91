"""A second way to begin, for shapes with limbs: the Viterbi path that recognition uses.

Sliding finds only the nearest good warp, and so may pair a foreleg with a hind leg.
"""

import numpy as np

from skshape.alignment.comparison import Comparison
from skshape.alignment.registration.smoothing import low_pass, standardize
from skshape.alignment.registration.splines import (
    even_positions,
    interpolate,
    read_curves,
    with_end,
)
from skshape.alignment.registration.starts import Starts, with_reflections
from skshape.alignment.warping import fit_rotations
from skshape.arrays import FloatArray

_N_POINTS = 64
_LEAST_LENGTH = 10.0  # in RMS radii. A circle has 6.3, a heart about 7 and a horse 13
_WARP_HARMONIC = 8
_LEAST_SLOPE = 0.1


def have_limbs(guides: FloatArray) -> bool:
    """Tell whether most curves at unit centroid size are long for their size."""
    lengths = np.linalg.norm(np.diff(guides, axis=1), axis=-1).sum(axis=1)
    return bool(np.median(lengths) * np.sqrt(guides.shape[1]) > _LEAST_LENGTH)


def find_paths(
    guides: FloatArray, example: FloatArray, comparison: Comparison
) -> tuple[Starts, FloatArray]:
    """Give the starts and the warps of the paths that match guides with an example."""
    closed, (n_curves, count, n_dims) = comparison.closed, guides.shape
    rules = comparison._replace(n_points=_N_POINTS, normalize_size=True)
    coarse, even = even_positions(_N_POINTS, closed), even_positions(count, closed)
    points = standardize(read_curves(np.concatenate([example[None], guides]), coarse, closed))[0]
    descriptors = rules.describe(rules.read(points * np.sqrt(_N_POINTS)), np.ones(len(points)))
    reading, paths = rules.paths(descriptors[0, 0], descriptors[1:])
    mirrored, backwards = np.array(rules.readings(n_dims))[reading].T
    leads = paths / (_N_POINTS - (not closed)) - coarse
    shifts = leads.mean(axis=1, keepdims=True) * closed
    coarse_warps = coarse + low_pass((leads - shifts)[..., None], _WARP_HARMONIC, closed)[..., 0]
    warps = interpolate(*(with_end(each, closed) for each in (even, coarse, coarse_warps)))
    slopes = np.maximum(np.diff(warps), _LEAST_SLOPE / count)  # a path may stall; a warp may not
    warps[:, 1:] = warps[:, :1] + slopes.cumsum(axis=1) / slopes.sum(axis=1, keepdims=True)

    def along(positions: FloatArray) -> FloatArray:
        return np.where(backwards[:, None], 1 - positions - shifts, positions + shifts)

    rotations: FloatArray = np.tile(np.eye(n_dims), (n_curves, 1, 1))
    if comparison.normalize_rotation:
        matched = read_curves(guides, along(warps[:, :count]), closed)
        rotations = fit_rotations(with_reflections(matched, mirrored), example)
    ones = np.ones(n_curves)
    return Starts(np.arange(n_curves), along(even), rotations, mirrored, ones, ones), warps
