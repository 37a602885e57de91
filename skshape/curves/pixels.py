"""Keep the pixels of traced outlines from telling their size.

Tracing adds noise whose power, relative to the shape's, grows as the cube of the pixel's size.
Smoothing leaves its low harmonics, from which a model can still read the size. So each harmonic
that such noise could have made is removed, and the others are shrunk (Breiman's garrote). The
threshold is the same for all curves, so that what remains depends on shape alone.
"""

from collections.abc import Callable
from typing import Annotated, NamedTuple

import numpy as np
from scipy import fft

from skshape.arrays import FloatArray, IntArray
from skshape.compiling import rolled_kernel
from skshape.compiling.points import dot, point, point_at, put_point, vertex_at
from skshape.curves.arranging import arrange
from skshape.curves.grids import measure_pixels
from skshape.curves.polygons import Polygons, average_bins, polygon_at
from skshape.threads import even_batches, run_each

_QUANTILE = 0.75  # of the training curves' pixels: coarse, yet not decided by some specks
_THRESHOLD = 2.5  # standard deviations of the noise, which few of its harmonics exceed
_OWN_SHARE = 0.75  # of its own pixel, below which no curve is looked at
_LEAST_VERTICES = 512  # of a result, so that its corners do not show either


class PixelFilter(NamedTuple):
    """Brings outlines that were traced from masks to one resolution, and leaves others alone.

    Examples
    --------
    >>> from skshape import read_shapes
    >>> y, x = np.mgrid[-30:30, -30:30]
    >>> masks = [np.hypot(x - 0.2, y - 0.3) < radius for radius in (20, 25)]
    >>> discs = [read_shapes(mask).curves[0] for mask in masks]
    >>> pixels = PixelFilter.fit(discs, closed=True)
    >>> round(1 / pixels.pixel)  # pixels in a radius
    21
    >>> def roughness(curve):
    ...     return round(float(np.hypot(*(curve - [30.2, 28.7]).T).std()), 1)
    >>> roughness(discs[0]), roughness(pixels.apply(discs, closed=True)[0])
    (0.2, 0.1)
    """

    pixel: Annotated[float, "non-negative"]  # in RMS radii; 0 if no training curve was traced

    @classmethod
    def fit(
        cls, curves: list[FloatArray], *, closed: bool, n_jobs: int | None = None
    ) -> "PixelFilter":
        """Choose the resolution from checked training curves."""
        groups = [curves[batch] for batch in even_batches(len(curves), 128)]
        pixels = np.concatenate(run_each(_relative_pixels, groups, closed, n_jobs=n_jobs))
        return cls(float(np.quantile(pixels[pixels > 0], _QUANTILE)) if pixels.any() else 0.0)

    def apply(self, curves: list[FloatArray], *, closed: bool) -> list[FloatArray]:
        """Filter each checked curve on its own, keeping its place, size, start and direction."""
        arranged, result = arrange(Polygons.of(curves), closed=closed), list(curves)
        own_pixels = measure_pixels(arranged, closed=closed)
        if not len(rows := np.flatnonzero(own_pixels)):
            return result
        pixels = np.maximum(self.pixel * arranged.sizes, _OWN_SHARE * own_pixels)
        n_steps = np.maximum(arranged.lengths[rows] / pixels[rows], 8).astype(np.int64)
        n_edges = np.array([fft.next_fast_len(count) for count in n_steps.tolist()])
        rows, n_edges = rows[np.argsort(n_edges)], np.sort(n_edges)  # to transform many at once
        even = _room(n_edges + (not closed))
        _average_stairs(arranged.polygons.take(rows), bool(closed), even)
        # A uniform error of one pixel's width, once for each pixel of length.
        cutoffs = _THRESHOLD**2 * pixels[rows] ** 3 / (12 * arranged.lengths[rows])
        shrunk = _room(np.maximum(n_edges, _LEAST_VERTICES) + (not closed))
        (_shrink_outlines if closed else _shrink_open_curves)(even, cutoffs, shrunk)
        counts, ways = shrunk.stops - shrunk.firsts, arranged.ways[rows]
        starts = np.rint(arranged.starts[rows] * counts).astype(np.int64)
        firsts = (-ways * starts if closed else np.minimum(ways, 0)) % counts
        filtered = _room(counts)
        _put_back(shrunk, arranged.centres[rows], firsts, ways, filtered.vertices)
        for row, curve in zip(rows.tolist(), filtered.as_list(), strict=True):
            result[row] = curve
        return result


def _relative_pixels(curves: list[FloatArray], closed: bool) -> FloatArray:
    arranged = arrange(Polygons.of(curves), closed=closed, reorder=False)
    return measure_pixels(arranged, closed=closed) / arranged.sizes


def _room(counts: IntArray) -> Polygons:
    return Polygons.cut(np.zeros((counts.sum(), 2)), counts)


@rolled_kernel
def _average_stairs(curves: Polygons, closed: bool, out: Polygons) -> None:
    for index in range(len(out.firsts)):
        points = polygon_at(curves, index)
        averaged = polygon_at(out, index)
        for _ in range(3):  # each average takes more of the stairs out of the arc length
            points = average_bins(points, len(averaged), closed)
        for row in range(len(averaged)):
            put_point(averaged, row, point_at(points, row))


@rolled_kernel
def _put_back(
    curves: Polygons, centres: FloatArray, firsts: IntArray, ways: IntArray, out: FloatArray
) -> None:
    for index in range(len(centres)):
        offset, first, way = curves.firsts[index], firsts[index], ways[index]
        curve, centre = polygon_at(curves, index), point_at(centres, index)
        for row in range(len(curve)):
            put_point(out, offset + row, vertex_at(curve, first + way * row) + centre)


def _transform(curves: Polygons, function: Callable[..., np.ndarray]) -> None:
    """Replace curves, which are in order of their counts, by their transforms as x + iy."""
    numbers = curves.vertices.view(complex)[:, 0]
    counts, firsts, sizes = np.unique(
        curves.stops - curves.firsts, return_index=True, return_counts=True
    )
    for count, first, size in zip(counts, curves.firsts[firsts], sizes, strict=True):
        alike = numbers[first : first + size * count].reshape(size, count)
        alike[:] = function(alike, norm="forward")


@rolled_kernel
def _shrink_harmonics(spectra: Polygons, cutoffs: FloatArray, out: Polygons) -> None:
    """Shrink the spectra of anticlockwise outlines into longer ones, which are 0 so far."""
    for index in range(len(cutoffs)):
        harmonics, shrunk = polygon_at(spectra, index), polygon_at(out, index)
        cutoff = cutoffs[index]
        put_point(shrunk, 0, point_at(harmonics, 0))
        put_point(shrunk, 1, point_at(harmonics, 1))
        for waves in range(1, len(harmonics) - 1 >> 1):
            # So many waves round a circle show in two harmonics, which are judged together.
            ahead = point_at(harmonics, 1 + waves)
            behind = vertex_at(harmonics, 1 - waves) if waves > 1 else point(0, 0, 0)
            power = (dot(ahead, ahead) + dot(behind, behind)) / 2
            if power > cutoff:
                put_point(shrunk, 1 + waves, (1 - cutoff / power) * ahead)
                if waves > 1:
                    put_point(shrunk, len(shrunk) + 1 - waves, (1 - cutoff / power) * behind)


def _shrink_outlines(outlines: Polygons, cutoffs: FloatArray, out: Polygons) -> None:
    _transform(outlines, fft.fft)
    _shrink_harmonics(outlines, cutoffs, out)
    _transform(out, fft.ifft)


def _shrink_open_curves(curves: Polygons, cutoffs: FloatArray, out: Polygons) -> None:
    """Shrink the sine series of each curve's departure from its chord."""
    for curve, cutoff, shrunk in zip(curves.as_list(), cutoffs, out.as_list(), strict=True):
        points, result = curve.view(complex)[:, 0], shrunk.view(complex)[:, 0]
        bow = points - np.linspace(points[0], points[-1], len(points))
        harmonics = fft.dst(bow[1:-1], type=1, norm="forward")
        harmonics *= 1 - cutoff / np.maximum(2 * np.abs(harmonics) ** 2, cutoff)
        result[1:-1] = fft.idst(harmonics, type=1, n=len(result) - 2, norm="forward")
        result += np.linspace(points[0], points[-1], len(result))
