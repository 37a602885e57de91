"""Costs that need no alignment: how near a curve comes to each prototype descriptor."""

import numpy as np

from skshape.alignment.lanes import N_LANES, empty_rows, load, smaller, store
from skshape.alignment.matching import fill_costs, pack
from skshape.arrays import FloatArray
from skshape.compiling import kernel, require_alike
from skshape.threads import batches, run_each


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


@kernel
def _nearest(descriptors: FloatArray, prototypes: FloatArray) -> FloatArray:
    n_curves, n_points, n_features = descriptors.shape
    n_columns = -(-len(prototypes) // N_LANES)
    tile, everyone = empty_rows(n_columns * n_features), np.arange(len(prototypes))
    for column in range(n_columns):
        part = tile[column * n_features : (column + 1) * n_features]
        pack(prototypes, everyone, column * N_LANES, part)
    n_rows = 8  # few enough that their costs stay in the first cache
    costs = empty_rows(n_rows * n_columns)
    nearest = np.full((n_curves, n_columns, N_LANES), np.inf, np.float32)
    for curve in range(n_curves):
        best = nearest[curve]
        for first in range(0, n_points, n_rows):
            count = min(n_rows, n_points - first)
            fill_costs(descriptors[curve, first : first + count], tile, costs[: count * n_columns])
            for row in range(count):
                for column in range(n_columns):
                    cost = load(costs, row * n_columns + column)
                    store(best, column, smaller(load(best, column), cost))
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
    descriptors = np.require(descriptors, np.float32, ["C", "W"])
    prototypes = np.require(prototypes, np.float32, ["C", "W"])[:, None].copy()
    groups = [descriptors[batch] for batch in batches(len(descriptors), 128)]
    nearest = np.concatenate(run_each(_nearest, groups, prototypes, n_jobs=n_jobs))
    return nearest.reshape(len(descriptors), -1)[:, : len(prototypes)]
