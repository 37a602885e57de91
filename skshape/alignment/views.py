"""Other ways to see a curve, each blind to one kind of change."""

from typing import NamedTuple

import numpy as np

from skshape.alignment.comparison import Comparison
from skshape.arrays import BoolArray, FloatArray
from skshape.compiling import kernel
from skshape.curves import Samples
from skshape.threads import batches, run_each

_WIDEST_GAP = 0.25  # in RMS radii
_SHALLOWEST_GAP = 3.0  # the way round a gap, over the way across it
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


class Views(NamedTuple):
    """Sampled curves as given, whitened, and with narrow gaps closed.

    Whitening undoes a stretch or a slanted camera, and is left out where size or orientation
    counts. Only planar outlines have gaps.
    """

    points: FloatArray  # (n_curves, n_views, n_points, n_dims)
    dense: FloatArray  # (n_curves, 4 * n_points, n_dims): the curves as given
    centres: FloatArray  # these three are the first view's, as in `Samples`
    sizes: FloatArray
    mirrored: BoolArray

    @property
    def samples(self) -> Samples:
        """The curves as given."""
        return Samples(self.points[:, 0], self.centres, self.sizes, self.mirrored)

    @classmethod
    def of(cls, curves: list[FloatArray], comparison: Comparison, n_jobs: int | None) -> "Views":
        """Sample the views of checked curves."""
        groups = [curves[batch] for batch in batches(len(curves), 64)]
        parts = run_each(_sample_views, groups, comparison, n_jobs=n_jobs)
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, index: slice | np.ndarray) -> "Views":
        """Select some of the curves."""
        return Views(*(field[index] for field in self))  # type: ignore[arg-type]

    def describe_readings(self, comparison: Comparison) -> list[FloatArray]:
        """Give, for each view, descriptors (n_curves, n_readings, n_points, n_features)."""
        views = self.points.swapaxes(0, 1)
        return [comparison.describe(comparison.read(view), self.sizes) for view in views]


def _sample_views(curves: list[FloatArray], comparison: Comparison) -> Views:
    dense = comparison._replace(n_points=4 * comparison.n_points).sample(curves)
    views: list[FloatArray | list[FloatArray]] = [curves]
    if comparison.normalize_size and comparison.normalize_rotation:
        views.append(whiten(dense.points))
    if comparison.closed and dense.points.shape[-1] == 2:
        views.append([close_gaps(outline) for outline in dense.points])
    sampled = [comparison.sample(view) for view in views]
    return Views(np.stack([view.points for view in sampled], axis=1), dense.points, *sampled[0][1:])
