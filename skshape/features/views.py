"""Other ways to see a curve, each blind to one kind of change."""

from typing import NamedTuple

import numpy as np

from skshape.alignment.comparison import Comparison
from skshape.arrays import BoolArray, FloatArray
from skshape.compiling import kernel
from skshape.curves import Samples
from skshape.threads import batches, run_each

OVERSAMPLING = 4  # of the dense samples, which at the default n_points then show a serrated margin
_WIDEST_GAP = 0.25  # in RMS radii: wider bays are part of the shape
_SHALLOWEST_GAP = 3.0  # the way round a gap, over the way across it: a slit and not a dent
_LEAST_VARIANCE = 0.003  # of the total, so that a line is not blown up into a blob


def whiten(points: FloatArray) -> FloatArray:
    """Stretch centred (n_curves, n_points, n_dims) to spread equally in all directions."""
    variances, axes = np.linalg.eigh(points.swapaxes(1, 2) @ points)
    variances += _LEAST_VARIANCE * variances.sum(axis=1, keepdims=True)
    return points @ (axes / np.sqrt(variances)[:, None] @ axes.swapaxes(1, 2))


@kernel
def close_gaps(outline: FloatArray) -> FloatArray:
    """Bridge the cracks and slits of an evenly sampled, anticlockwise outline of unit radius.

    Of all the ways round that may jump narrow gaps, this is the one that encloses most.
    """
    n_points, spacing = len(outline), 0.0
    for here in range(n_points):
        x, y = outline[here, 0] - outline[here - 1, 0], outline[here, 1] - outline[here - 1, 1]
        spacing += np.sqrt(x * x + y * y) / n_points
    xs, ys, back = outline[:, 0].copy(), outline[:, 1].copy(), np.arange(n_points, 0, -1.0)
    areas, previous = np.zeros(n_points + 1), np.zeros(n_points + 1, np.int64)
    trials, reach = np.empty(n_points), (spacing / _SHALLOWEST_GAP) ** 2
    for end in range(1, n_points + 1):
        x, y = xs[end % n_points], ys[end % n_points]
        areas[end], previous[end] = areas[end - 1] + xs[end - 1] * y - ys[end - 1] * x, end - 1
        # The margin keeps rounding from cutting off a stalk that has no width.
        to_beat, first, n_better = areas[end] + 1e-4, max(0, end - n_points // 2), 0
        for offset in range(end - first):  # free of branches, so that it is vectorised
            start, between = (
                np.uint64(first + offset),
                back[np.uint64(n_points - end + first + offset)],
            )
            gap = (xs[start] - x) ** 2 + (ys[start] - y) ** 2
            area = areas[start] + xs[start] * y - ys[start] * x
            is_better = (gap < min(_WIDEST_GAP**2, reach * between**2)) & (area > to_beat)
            trials[offset] = area if is_better else -np.inf
            n_better += is_better
        for offset in range(end - first if n_better else 0):
            if trials[offset] > areas[end] + 1e-9:
                areas[end], previous[end] = trials[offset], first + offset
    kept, first, end = np.empty_like(outline), n_points, n_points
    while end > 0:
        end, first = previous[end], first - 1
        kept[first, 0], kept[first, 1] = outline[end, 0], outline[end, 1]
    return kept[first:]


def count_views(comparison: Comparison, n_dims: int) -> int:
    """Count the views: as given, whitened unless size or pose counts, and with gaps closed."""
    return 1 + _whitens(comparison) + (comparison.closed and n_dims == 2)


def _whitens(comparison: Comparison) -> bool:
    return comparison.normalize_size and comparison.normalize_rotation


def alter(points: FloatArray, view: int, comparison: Comparison) -> FloatArray:
    """Sample one altered view, numbered from 1, of centred curves of unit radius."""
    comparison = comparison._replace(pixels=None)
    if view == 1 and _whitens(comparison):
        return comparison.sample(whiten(points)).points
    return comparison.sample([close_gaps(outline) for outline in points]).points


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
        groups = [curves[batch] for batch in batches(len(curves), 64)]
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
    curves, comparison = comparison.filter(curves)
    dense = comparison._replace(n_points=n_dense).sample(curves)
    return Views.from_samples(comparison.sample(curves), dense.points, comparison)
