"""Other ways to see a curve, each blind to one kind of change."""

from typing import NamedTuple

import numpy as np

from skshape.alignment.comparison import Comparison
from skshape.arrays import BoolArray, FloatArray
from skshape.curves import Samples
from skshape.curves.polygons import Polygons
from skshape.features.gaps import close_gaps
from skshape.threads import even_batches, run_each

OVERSAMPLING = 4  # of the dense samples, which at the default n_points then show a serrated margin
_LEAST_VARIANCE = 0.003  # of the total, so that a line is not blown up into a blob


def whiten(points: FloatArray) -> FloatArray:
    """Stretch centred (n_curves, n_points, n_dims) to spread equally in all directions."""
    variances, axes = np.linalg.eigh(points.swapaxes(1, 2) @ points)
    variances += _LEAST_VARIANCE * variances.sum(axis=1, keepdims=True)
    return points @ (axes / np.sqrt(variances)[:, None] @ axes.swapaxes(1, 2))


def count_views(comparison: Comparison, n_dims: int) -> int:
    """Count the views: as given, whitened unless size or pose counts, and with gaps closed."""
    return 1 + _whitens(comparison) + (comparison.closed and n_dims == 2)


def _whitens(comparison: Comparison) -> bool:
    return comparison.normalize_size and comparison.normalize_rotation


def alter(points: FloatArray, view: int, comparison: Comparison) -> FloatArray:
    """Sample one altered view, numbered from 1, of centred curves of unit radius."""
    is_whitened = view == 1 and _whitens(comparison)
    altered = Polygons.of(whiten(points)) if is_whitened else close_gaps(points)
    return comparison.sample_arranged(comparison.arrange(altered)).points


class Views(NamedTuple):
    """Curves sampled in every way that their features need.

    Whitening undoes a stretch or a slanted camera. Closing gaps undoes cracks and slits.
    """

    points: FloatArray  # (n_curves, n_points, n_dims): these four are as in `Samples`
    centres: FloatArray
    sizes: FloatArray
    mirrored: BoolArray
    dense: FloatArray  # float32 (n_curves, n_dense, n_dims): as given, and more finely
    altered: FloatArray  # float32 (n_curves, n_views - 1, n_points, n_dims)

    @property
    def samples(self) -> Samples:
        """The curves as given."""
        return Samples(self.points, self.centres, self.sizes, self.mirrored)

    @classmethod
    def of(
        cls, curves: list[FloatArray], n_dense: int, comparison: Comparison, n_jobs: int | None
    ) -> "Views":
        """Sample the views of checked curves."""
        groups = [curves[batch] for batch in even_batches(len(curves), 128)]
        parts = run_each(_sample_views, groups, n_dense, comparison, n_jobs=n_jobs)
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    @classmethod
    def from_samples(cls, samples: Samples, dense: FloatArray, comparison: Comparison) -> "Views":
        """Add the altered views to curves that have been sampled at both densities."""
        dense = dense.astype(np.float32)
        n_curves, n_points, n_dims = samples.points.shape
        n_altered = count_views(comparison, n_dims) - 1
        altered = np.empty((n_curves, n_altered, n_points, n_dims), np.float32)
        for view in range(n_altered):
            altered[:, view] = alter(dense.astype(np.float64), view + 1, comparison)
        return cls(*samples, dense, altered)

    def take(self, index: slice | np.ndarray) -> "Views":
        """Select some of the curves."""
        return Views(*(field[index] for field in self))  # type: ignore[arg-type]


def _sample_views(curves: list[FloatArray], n_dense: int, comparison: Comparison) -> Views:
    arranged = comparison.arrange(Polygons.of(comparison.filter(curves)))
    dense = comparison._replace(n_points=n_dense).sample_arranged(arranged)
    return Views.from_samples(comparison.sample_arranged(arranged), dense.points, comparison)
