"""Cut an outline into parts, at the feet of the peaks in how far its points travel."""

from numbers import Real
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from skshape.arrays import BoolArray, FloatArray, IntArray
from skshape.compiling import inner_kernel, kernel
from skshape.curves.hulls import convex_hull
from skshape.parameters import check_count

PartCount: TypeAlias = int | Literal["auto"]

PROMINENCE = 0.2  # in RMS radii: how far a part must stand out
_FAINTEST = 0.01  # the same, where the number of parts is given
_SHALLOWEST_BAY = 0.04  # in RMS radii below the convex hull; less is noise or pixels
_CREST = 0.2  # the share of a peak's prominence whose middle is the tip
_KNEE = 0.7  # a flank ends where it flattens to this share of its mean slope
_NOTCH = 0.4  # radians of concave turning over four edges, which draw a foot to them


class Peaks(NamedTuple):
    """Candidate parts: their indices in a sampled outline, rising, and how far they stand out."""

    indices: IntArray
    prominences: FloatArray

    def choose(self, n_parts: PartCount, prominence: float = PROMINENCE) -> BoolArray:
        """Mark those that are prominent, or else the ``n_parts`` that are most so."""
        if n_parts == "auto":
            return self.prominences > prominence
        return np.argsort(np.argsort(-self.prominences.round(6), kind="stable")) < int(n_parts)


def check_part_count(n_parts: PartCount, prominence: float = PROMINENCE) -> None:
    """Raise unless ``n_parts`` is "auto" or a whole number, and ``prominence`` is above zero."""
    if not (isinstance(prominence, Real) and 0 < prominence < np.inf):
        raise ValueError(f"prominence must be a finite number above 0; got {prominence!r}.")
    if not isinstance(n_parts, str):
        check_count(n_parts, "n_parts", 0)
    elif n_parts != "auto":
        raise ValueError(f"n_parts must be 'auto' or a whole number; got {n_parts!r}.")


def interpolate_ring(values: np.ndarray, places: FloatArray) -> np.ndarray:
    """Interpolate a closed curve (n_points,) at fractional indices.

    Given curves (n_curves, n_points), read each at its own row of ``places``.
    """
    below, count = np.floor(places).astype(int), values.shape[-1]
    index = below % count
    if values.ndim == 2:
        index += count * np.arange(len(values)).reshape(-1, *[1] * (places.ndim - 1))
    return values.take(index) + (places - below) * (np.roll(values, -1, -1) - values).take(index)


def as_complex(points: FloatArray) -> np.ndarray:
    """Turn (..., 2) into x + iy."""
    return points[..., 0] + 1j * points[..., 1]


def as_points(values: np.ndarray) -> FloatArray:
    """Turn x + iy into (..., 2)."""
    return np.stack([values.real, values.imag], axis=-1)


def find_candidates(points: FloatArray, travel: FloatArray) -> Peaks:
    """Find the peaks of `Evolution.travel` on an outline from `sample_curves`."""
    prominences = _prominences(travel)
    _drop_peaks_without_bays(prominences, points, convex_hull(points, 1.0))
    indices = prominences.nonzero()[0]
    return Peaks(indices, prominences[indices])


@kernel
def _prominences(ring: FloatArray) -> FloatArray:
    """Give how far each peak stands above its higher col, and 0 elsewhere or if it is faint."""
    count, lowest, prominences = len(ring), 0, np.zeros(len(ring))
    for at in range(count):
        lowest = at if ring[at] < ring[lowest] else lowest
    for first in range(lowest + 1, lowest + count):
        height, last, col = ring[first % count], first, -np.inf
        if height <= ring[(first - 1) % count]:
            continue
        while ring[(last + 1) % count] == height:
            last += 1
        for way in (-1, 1):
            at, least = first, height
            while lowest <= at <= lowest + count and ring[at % count] <= height:
                at, least = at + way, min(least, ring[at % count])
            col = max(col, least)
        if ring[(last + 1) % count] < height and height - col >= _FAINTEST:
            prominences[(first + last) // 2 % count] = height - col
    return prominences


@kernel
def _drop_peaks_without_bays(prominences: FloatArray, points: FloatArray, hull: FloatArray) -> None:
    """A corner of a noisy convex shape travels too, but has no bay before the next real peak."""
    count, given, depths = len(points), prominences.copy(), np.zeros(len(points))
    for head in range(len(hull)):
        x, y = hull[head, 0] - hull[head - 1, 0], hull[head, 1] - hull[head - 1, 1]
        scale = 1 / np.sqrt(x * x + y * y)
        for at in range(count):
            depth = x * (points[at, 1] - hull[head, 1]) - y * (points[at, 0] - hull[head, 0])
            depths[at] = min(depths[at], scale * depth) if head else scale * depth
    for peak in range(count):
        has_bay = False
        for way in (1, -1):
            for step in range(way < 0, count if given[peak] else 0):
                at = (peak + way * step) % count
                is_rival = step > 0 and given[at] > given[peak] / 2
                has_bay |= depths[at] > _SHALLOWEST_BAY and not (is_rival and way > 0)
                if is_rival:
                    break
        prominences[peak] *= has_bay


def cut_at(points: FloatArray, travel: FloatArray, peaks: IntArray) -> FloatArray:
    """Give the start, tip and end (n_parts, 3) of the parts at ``peaks``, as fractional indices.

    They rise along each row and from row to row, and are read modulo the number of points.
    The first part is the first to end after the first point.
    """
    return sort_places(_cut_at(points.view(complex)[:, 0], travel, peaks), len(points))


@kernel
def _cut_at(ring: np.ndarray, heights: FloatArray, peaks: IntArray) -> FloatArray:
    count, n_parts, places = len(ring), len(peaks), np.empty((len(peaks), 3))
    for part in range(n_parts):
        peak, after = peaks[part] + count, (part + 1) % n_parts
        back = _foot(ring, heights, peak, -1, (peak - peaks[part - 1] - 1) % count + 1)
        ahead = _foot(ring, heights, peak, 1, (peaks[after] - peak - 1) % count + 1)
        if back > ahead:
            back = _shorten_base(ring, peak, -1, back, ring[(peak + ahead) % count])
        elif ahead > back:
            ahead = _shorten_base(ring, peak, 1, ahead, ring[(peak - back) % count])
        start, end, top = peak - back, peak + ahead, heights[peak % count]
        level = _CREST * min(heights[start % count] - top, heights[end % count] - top, -1e-9)
        total = moment = 0.0
        for at in range(start, end + 1):
            crest = max(heights[at % count] - top - level, 0.0)
            total, moment = total + crest, moment + crest * (at - start)
        places[part, 0], places[part, 1], places[part, 2] = start, start + moment / total, end
    for part in range(n_parts):
        lap, after = divmod(part + 1, n_parts)
        overlap = max(places[part, 2] - places[after, 0] - lap * count, 0.0)
        places[part, 2] -= overlap / 2
        places[after, 0] += overlap / 2
    for part in range(n_parts):
        places[part, 1] = min(max(places[part, 1], places[part, 0]), places[part, 2])
    return places


def sort_places(places: FloatArray, n_points: int) -> FloatArray:
    """Wrap and sort the rows of places, so that they rise as those of `cut_at` do."""
    places = places - (places[:, 2:] - 0.25) // n_points * n_points
    return places[places[:, 2].argsort()]


@inner_kernel
def _least_step(heights: FloatArray, peak: int, way: int, n_steps: int, tilt: float) -> int:
    """Count the steps, at least one, to the lowest point of a flank that has been tilted."""
    best, least = 0, np.inf
    for step in range(n_steps):
        height = heights[(peak + way * step) % len(heights)] + tilt * step
        if height < least:
            best, least = step, height
    return max(best, 1)


@inner_kernel
def _foot(ring: np.ndarray, heights: FloatArray, peak: int, way: int, n_steps: int) -> int:
    """Count the points from a peak down to where its flank flattens, or to a notch near there."""
    count = len(ring)
    valley = _least_step(heights, peak, way, n_steps, 0.0)
    slope = (heights[peak % count] - heights[(peak + way * valley) % count]) / valley
    knee = foot = _least_step(heights, peak, way, valley + 1, _KNEE * slope)
    sharpest = _NOTCH
    for step in range(knee - knee // 4, min(knee + knee // 3 + 2, n_steps)):
        at = (peak + way * step) % count
        turn = (ring[(at + 2) % count] - ring[at]) * (ring[at] - ring[at - 2]).conjugate()
        notch = -np.arctan2(turn.imag, turn.real)
        if notch > sharpest:
            foot, sharpest = step, notch
    return foot


@inner_kernel
def _shorten_base(ring: np.ndarray, peak: int, way: int, foot: int, other: complex) -> int:
    """Where one flank runs on into the body, end it across from the ``other`` foot."""
    best, narrowest = foot, abs(ring[(peak + way * foot) % len(ring)] - other) / 2
    for step in range(foot + 1 - 2 * (foot + 1) // 3, foot + 1):
        width = abs(ring[(peak + way * step) % len(ring)] - other)
        if width < narrowest:
            best, narrowest = step, width
    return best
