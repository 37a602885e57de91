"""How a transformer from a model file of version 1 matches curves with its mean.

Other models were trained on its features, and continuous registration would move those by as much
as specimens differ. So it goes on matching by Viterbi paths, as chains do.
"""

from typing import Annotated, NamedTuple

import numpy as np

from skshape.alignment.comparison import Comparison
from skshape.alignment.correspondence import OrientedCurves, align
from skshape.alignment.registration import Registration
from skshape.alignment.registration.starts import with_reflections
from skshape.arrays import FloatArray
from skshape.threads import batches, run_each


class PathTemplate(NamedTuple):
    """The descriptors that curves are matched with."""

    comparison: Comparison
    descriptors: Annotated[FloatArray, "n_points, n_features", "float32"]

    def register(self, curves: list[FloatArray], n_jobs: int | None) -> Registration:
        """Match checked curves. They are centred and scaled as they were before the warp."""
        groups = [curves[rows] for rows in batches(len(curves), 4 * self.comparison.batch_size)]
        return Registration.join(run_each(self._register_batch, groups, n_jobs=n_jobs))

    def _register_batch(self, curves: list[FloatArray]) -> Registration:
        readings = OrientedCurves.of(self.comparison.sample(curves), self.comparison)
        points, centres, sizes, mirrored = align(readings, self.descriptors, self.comparison)
        count, n_points, n_dims = points.shape
        rotations = with_reflections(np.tile(np.eye(n_dims), (count, 1, 1)), mirrored)
        scale = np.sqrt(n_points)
        return Registration(points / scale, rotations, sizes * scale, mirrored, centres)
