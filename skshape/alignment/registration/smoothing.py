"""Smooth curves lightly, and measure arc length in a way that pixels do not disturb."""

from typing import NamedTuple

import numpy as np
from scipy import fft

from skshape.alignment.comparison import Comparison
from skshape.alignment.registration.splines import even_positions, interpolate, read_curves
from skshape.arrays import FloatArray
from skshape.curves import Samples, sample_curves
from skshape.threads import even_batches, run_each

_LEAST_EDGES = 128
_GUIDE_HARMONIC = 32
_FINEST_HARMONIC = 160


def grid_step(comparison: Comparison) -> int:
    """Give how many edges of the grid on which curves are matched make one edge of the result."""
    if comparison.align is None:
        return 1
    return -(-_LEAST_EDGES // (comparison.n_points - (not comparison.closed)))


def grid_size(comparison: Comparison, fineness: int = 1) -> int:
    """Count the points of that grid, or of one some times finer."""
    n_ends = int(not comparison.closed)
    return fineness * grid_step(comparison) * (comparison.n_points - n_ends) + n_ends


def fine_size(comparison: Comparison) -> int:
    """Count the points that `sample_finely` gives."""
    return grid_size(comparison, 1 if comparison.align is None else 2)


def low_pass_gains(harmonics: np.ndarray, halved: float) -> FloatArray:
    """Give gains that are flat at first, so that, unlike a Gaussian, they do not shrink a curve."""
    return 0.5 ** ((harmonics / halved) ** 4)


def low_pass(values: FloatArray, harmonic: float, closed: bool) -> FloatArray:
    """Filter along axis 1, halving ``harmonic``. An open curve keeps its ends."""
    count = values.shape[1]
    if closed:
        gains = low_pass_gains(np.arange(count // 2 + 1), harmonic)
        return fft.irfft(fft.rfft(values, axis=1) * gains[:, None], count, axis=1)
    result = np.linspace(values[:, 0], values[:, -1], count, axis=1)
    gains = low_pass_gains(np.arange(1, count - 1) / 2, harmonic)
    waves = fft.dst((values - result)[:, 1:-1], 1, axis=1)
    result[:, 1:-1] += fft.idst(waves * gains[:, None], 1, axis=1)
    return result


def standardize(points: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Give (..., n_points, n_dims) centred at unit centroid size, their centres and their sizes."""
    centres = np.einsum("...pi->...i", points) / points.shape[-2]
    centred = points - centres[..., None, :]
    sizes = np.sqrt(np.einsum("...pi,...pi->...", centred, centred))
    return centred / sizes[..., None, None], centres, sizes


def sample_finely(
    curves: list[FloatArray], comparison: Comparison, n_jobs: int | None = None
) -> Samples:
    """Sample checked curves for `SmoothCurves.of`, each in its own handedness.

    With ``align=None``, a curve of ``n_points`` vertices may be landmarks, and is left as it is.
    """
    samples = sample_curves(
        curves,
        fine_size(comparison),
        closed=comparison.closed,
        reorder=comparison.align is not None,
        directed=comparison.directed,
        n_jobs=n_jobs,
    )
    if comparison.align is None:
        for index, curve in enumerate(curves):
            if len(curve) == comparison.n_points:
                samples.points[index] = (curve - samples.centres[index]) / samples.sizes[index]
    return samples


class SmoothCurves(NamedTuple):
    """Curves ready to be registered. A position means the same place in both of their forms."""

    guides: FloatArray  # (n_curves, grid_size, n_dims): what is matched, at unit centroid size
    points: FloatArray  # (n_curves, count, n_dims): what is read out, in the input's coordinates

    @classmethod
    def of(
        cls, samples: Samples, comparison: Comparison, n_jobs: int | None = None
    ) -> "SmoothCurves":
        """Smooth evenly sampled curves. Coarse ones are filled in by a spline."""
        groups = map(samples.take, even_batches(len(samples.points), 256))
        parts = run_each(_smooth, groups, comparison, n_jobs=n_jobs)
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    @classmethod
    def from_curves(
        cls, curves: list[FloatArray], comparison: Comparison, n_jobs: int | None = None
    ) -> "SmoothCurves":
        """Sample and smooth checked curves, a batch at a time."""
        groups = [curves[rows] for rows in even_batches(len(curves), 256)]
        parts = run_each(_sample_and_smooth, groups, comparison, n_jobs=n_jobs)
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, index: slice | np.ndarray) -> "SmoothCurves":
        """Select some of the curves."""
        return SmoothCurves(self.guides[index], self.points[index])


def _sample_and_smooth(curves: list[FloatArray], comparison: Comparison) -> SmoothCurves:
    return _smooth(sample_finely(curves, comparison), comparison)


def _smooth(samples: Samples, comparison: Comparison) -> SmoothCurves:
    if comparison.align is None:
        points = samples.in_input_coordinates()
        return SmoothCurves(standardize(points)[0], points)
    closed, points = comparison.closed, samples.points.copy()
    points[samples.mirrored, :, 0] *= -1
    if closed:  # so that an outline runs anticlockwise again
        points[samples.mirrored, 1:] = points[samples.mirrored, :0:-1]
    even = even_positions(fine_size(comparison), closed)
    if points.shape[1] != len(even):
        points = read_curves(points, even, closed)
    guides = low_pass(points, _GUIDE_HARMONIC, closed)
    edges = np.diff(guides, axis=1, append=guides[:, :1] if closed else guides[:, :0])
    lengths = np.zeros((len(edges), edges.shape[1] + 1))
    lengths[:, 1:] = np.sqrt(np.einsum("cei,cei->ce", edges, edges)).cumsum(axis=1)
    positions = interpolate(even, lengths / lengths[:, -1:], np.linspace(0, 1, lengths.shape[1]))
    points = low_pass(points, min(comparison.n_points / 2, _FINEST_HARMONIC), closed)
    points = read_curves(points, positions, closed)
    return SmoothCurves(
        standardize(read_curves(guides, positions[:, ::2], closed))[0],
        points * samples.sizes[:, None, None] + samples.centres[:, None],
    )
