"""Keep the pixels of traced outlines from telling their size.

Tracing adds noise whose power, relative to the shape's, grows as the cube of the pixel's size.
Smoothing leaves its low harmonics, from which a model can still read the size. So each harmonic
that such noise could have made is removed, and the others are shrunk (Breiman's garrote). The
threshold is the same for all curves, so that what remains depends on shape alone.
"""

from typing import Annotated, NamedTuple

import numpy as np
from scipy import fft

from skshape.arrays import FloatArray
from skshape.compiling import kernel
from skshape.curves.arranging import arrange, drop_repeats_and_spurs, path_lengths
from skshape.curves.grids import measure_pixel
from skshape.curves.sampling import average_bins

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
    def fit(cls, curves: list[FloatArray], *, closed: bool) -> "PixelFilter":
        """Choose the resolution from checked training curves."""
        measures = (measure_pixel(curve, closed) for curve in curves)
        pixels = [pixel / radius for pixel, radius in measures if pixel]
        return cls(float(np.quantile(pixels, _QUANTILE)) if pixels else 0.0)

    def apply(self, curves: list[FloatArray], *, closed: bool) -> list[FloatArray]:
        """Filter each checked curve on its own, keeping its place, size, start and direction."""
        return [self._filter(curve, closed) for curve in curves]

    def _filter(self, curve: FloatArray, closed: bool) -> FloatArray:
        own_pixel, radius = measure_pixel(curve, closed)
        if not own_pixel:
            return curve
        pixel = max(self.pixel * radius, _OWN_SHARE * own_pixel)
        points, centre, length, start, way = _arranged(curve, closed)
        n_edges = fft.next_fast_len(max(int(length / pixel), 8))
        points = _average_stairs(points, n_edges + (not closed), closed)
        # A uniform error of one pixel's width, once for each pixel of length.
        cutoff = _THRESHOLD**2 * pixel**3 / (12 * length)
        shrink = _shrink_outline if closed else _shrink_open_curve
        points = shrink(points.view(complex)[:, 0], cutoff, max(n_edges, _LEAST_VERTICES))
        first = -way * round(start * len(points)) if closed else min(way, 0)
        return _put_back(points, centre, first % len(points), way)


@kernel
def _arranged(curve: FloatArray, closed: bool) -> tuple[FloatArray, FloatArray, float, float, int]:
    # For literal switches, numba would compile a second copy of `arrange`.
    cleaned, yes, no = drop_repeats_and_spurs(curve, closed), len(curve) > 0, len(curve) < 0
    vertices, centre, _, start, way = arrange(cleaned, closed, yes, no, no)
    return vertices, centre, path_lengths(vertices, closed)[-1], start, way


@kernel
def _average_stairs(points: FloatArray, n_points: int, closed: bool) -> FloatArray:
    for _ in range(3):  # each average takes more of the stairs out of the arc length
        points = average_bins(points, n_points, closed)
    return points


@kernel
def _put_back(points: np.ndarray, centre: FloatArray, source: int, way: int) -> FloatArray:
    curve = np.empty((len(points), 2))
    for row in range(len(points)):
        curve[row, 0] = points[source].real + centre[0]
        curve[row, 1] = points[source].imag + centre[1]
        source = 0 if source + way == len(points) else source + way
        source = len(points) - 1 if source < 0 else source
    return curve


@kernel
def _shrink_harmonics(harmonics: np.ndarray, cutoff: float, n_vertices: int) -> np.ndarray:
    """Shrink the spectrum of an anticlockwise outline, and pad it to ``n_vertices``."""
    shrunk = np.zeros(n_vertices, np.complex128)
    shrunk[0], shrunk[1] = harmonics[0], harmonics[1]
    for waves in range(1, (len(harmonics) - 1) // 2):
        # So many waves round a circle show in two harmonics, which are judged together.
        ahead, behind = harmonics[1 + waves], harmonics[1 - waves] * (waves > 1)
        power = (ahead.real**2 + ahead.imag**2 + behind.real**2 + behind.imag**2) / 2
        if power > cutoff:
            shrunk[1 + waves] += ahead * (1 - cutoff / power)
            shrunk[1 - waves] += behind * (1 - cutoff / power)
    return shrunk


def _shrink_outline(points: np.ndarray, cutoff: float, n_edges: int) -> np.ndarray:
    harmonics = _shrink_harmonics(np.fft.fft(points, norm="forward"), cutoff, n_edges)
    return np.fft.ifft(harmonics, norm="forward")


def _shrink_open_curve(points: np.ndarray, cutoff: float, n_edges: int) -> np.ndarray:
    """Shrink the sine series of the curve's departure from its chord."""
    bow = points - np.linspace(points[0], points[-1], len(points))
    harmonics = fft.dst(bow[1:-1], type=1, norm="forward")
    harmonics *= 1 - cutoff / np.maximum(2 * np.abs(harmonics) ** 2, cutoff)
    bow = np.pad(fft.idst(harmonics, type=1, n=n_edges - 1, norm="forward"), 1)
    return bow + np.linspace(points[0], points[-1], n_edges + 1)
