"""geomstats' special Euclidean group, with batched closed forms in its metric."""

from typing import Any

import numpy as np

from skshape.arrays import FloatArray
from skshape.se3 import motions
from skshape.se3.importing import import_geomstats

import_geomstats()

import geomstats.backend as gs  # noqa: E402
from geomstats.geometry.special_euclidean import (  # noqa: E402
    SpecialEuclidean,
    SpecialEuclideanMatricesCanonicalLeftMetric,
)
from geomstats.learning.frechet_mean import FrechetMean  # noqa: E402


class ProductMetric(SpecialEuclideanMatricesCanonicalLeftMetric):
    """Demisse et al., equations 10 and 11. The stock maps are slow, and fail at a half turn."""

    def log(self, point: Any, base_point: Any) -> Any:
        base = np.asarray(base_point)
        at_identity = motions.to_matrices(motions.log(np.asarray(point), base))
        return gs.from_numpy(motions.compose(base, at_identity))

    def exp(self, tangent_vec: Any, base_point: Any) -> Any:
        base = np.asarray(base_point)
        at_identity = motions.compose(motions.inverse(base), np.asarray(tangent_vec))
        return gs.from_numpy(motions.exp(motions.to_coordinates(at_identity), base))

    def inner_product(self, tangent_vec_a: Any, tangent_vec_b: Any, base_point: Any = None) -> Any:
        return gs.einsum("...ij,...ij->...", tangent_vec_a, tangent_vec_b)


SPACES = {
    n_dims: SpecialEuclidean(n_dims, equip=False).equip_with_metric(ProductMetric)
    for n_dims in (2, 3)
}


def descend(points: FloatArray, start: FloatArray, tolerance: float, n_steps: int) -> FloatArray:
    """Take up to ``n_steps`` of Algorithm 1 on (n_samples, n_positions, size, size)."""
    estimator = FrechetMean(SPACES[points.shape[-1] - 1], method="batch").set(
        init_point=gs.from_numpy(start),
        epsilon=tolerance**2 * len(start),
        # geomstats writes to the root logger when its count of steps equals this number.
        max_iter=n_steps - 0.5,
    )
    return np.asarray(estimator.fit(gs.from_numpy(points)).estimate_)
