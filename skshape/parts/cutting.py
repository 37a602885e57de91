"""Cut an outline into parts, at the feet of the peaks in how far its points travel."""

from numbers import Real
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from scipy.signal import find_peaks
from scipy.spatial import ConvexHull

from skshape.arrays import BoolArray, FloatArray, IntArray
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
    count, lowest = len(points), int(travel.argmin())
    lap = np.arange(lowest, lowest + count + 1) % count
    peaks, found = find_peaks(travel[lap], prominence=_FAINTEST)
    prominences = found["prominences"]
    if len(peaks):
        # A corner of a noisy convex shape travels too, but has no bay before the next real peak.
        depths, rivals = _depths(points)[lap], prominences > prominences[:, None] / 2
        bays = np.maximum.reduceat(depths, np.append(0, peaks)) > _SHALLOWEST_BAY
        bays = np.append(bays[1:-1], bays[0] | bays[-1])  # each follows the peak of its index
        kept = [_borders_a_bay(bays, row, peak) for peak, row in enumerate(rivals)]
        peaks, prominences = peaks[kept], prominences[kept]
    order = np.argsort(lap[peaks])
    return Peaks(lap[peaks][order], prominences[order])


def _borders_a_bay(bays: BoolArray, is_rival: BoolArray, peak: int) -> bool:
    for way in (1, -1):
        for step in range(len(bays)):
            at = peak + way * step
            if step and is_rival[at % len(bays)]:
                break
            if bays[(at + min(way, 0)) % len(bays)]:
                return True
    return False


def cut_at(points: FloatArray, travel: FloatArray, peaks: IntArray) -> FloatArray:
    """Give the start, tip and end (n_parts, 3) of the parts at ``peaks``, as fractional indices.

    They rise along each row and from row to row, and are read modulo the number of points.
    The first part is the first to end after the first point.
    """
    count, places = len(points), np.empty((len(peaks), 3))
    if not len(peaks):
        return places
    ring, heights = np.tile(as_complex(points), 3), np.tile(travel, 3)
    notches = -np.angle((np.roll(ring, -2) - ring) * (ring - np.roll(ring, 2)).conj())
    bounds = np.concatenate([peaks[-1:], peaks + count, peaks[:1] + 2 * count])
    for part, peak in enumerate(peaks + count):
        back, ahead = np.arange(peak, bounds[part], -1), np.arange(peak, bounds[part + 2])
        flanks = [side[: _foot(heights[side], notches[side]) + 1] for side in (back, ahead)]
        start, end = _shorten_base(ring, *flanks)
        crest = heights[start : end + 1] - heights[peak]
        crest = np.maximum(crest - _CREST * min(crest[0], crest[-1], -1e-9), 0)
        places[part] = start, start + crest @ np.arange(len(crest)) / crest.sum(), end
    overlaps = np.maximum(places[:, 2] - np.append(places[1:, 0], places[0, 0] + count), 0)
    places[:, 2] -= overlaps / 2
    places[:, 0] += np.roll(overlaps, 1) / 2
    places[:, 1] = places[:, 1].clip(places[:, 0], places[:, 2])
    return sort_places(places, count)


def sort_places(places: FloatArray, n_points: int) -> FloatArray:
    """Wrap and sort the rows of places, so that they rise as those of `cut_at` do."""
    places = places - (places[:, 2:] - 0.25) // n_points * n_points
    return places[np.argsort(places[:, 2])]


def _depths(points: FloatArray) -> FloatArray:
    """Measure how far each point lies inside the convex hull."""
    # Two points just off the centroid give a hull even to an outline that is a line.
    sides = ConvexHull(np.concatenate([points, 1e-6 * np.eye(2)])).equations
    return -(points @ sides[:, :2].T + sides[:, 2]).max(axis=1)


def _foot(flank: FloatArray, notches: FloatArray) -> int:
    """Count the points from a peak down to where its flank flattens, or to a notch near there."""
    valley = max(int(flank.argmin()), 1)
    slope = (flank[0] - flank[valley]) / valley
    knee = max(int((flank[: valley + 1] + _KNEE * slope * np.arange(valley + 1)).argmin()), 1)
    first = knee - knee // 4
    near = notches[first : knee + knee // 3 + 2]
    return first + int(near.argmax()) if near.max() > _NOTCH else knee


def _shorten_base(ring: np.ndarray, back: IntArray, ahead: IntArray) -> tuple[int, int]:
    """Give a part's feet. Where one flank runs on into the body, cut across from the other."""
    feet = [back[-1], ahead[-1]]
    if len(back) != len(ahead):
        side = int(len(ahead) > len(back))
        lower = (back, ahead)[side][-(2 * max(len(back), len(ahead)) // 3) :]
        widths = np.abs(ring[lower] - ring[feet[1 - side]])
        if widths.min() < widths[-1] / 2:
            feet[side] = lower[widths.argmin()]
    return feet[0], feet[1]
