"""An outline with its samples and their evolution, and the way between the two."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from skshape.arrays import FloatArray, IntArray
from skshape.compiling import inner_kernel, kernel
from skshape.compiling.points import coordinates
from skshape.curves import Samples, drop_repeats_and_spurs
from skshape.curves.evolution import evolve_points, sample_outlines
from skshape.curves.polygons import handedness, path_lengths, point_along
from skshape.parts.cutting import (
    PROMINENCE,
    PartCount,
    cut_at,
    find_candidates,
)
from skshape.shapelets import ShapeScript
from skshape.threads import batches, run_each

_DRIFT = 0.03  # what a unit of arc length from the expected place counts for, as a distance


@inner_kernel
def _project(
    curve: FloatArray, lengths: FloatArray, x: float, y: float, expected: float, drift: float
) -> float:
    """Give the arc length on an outline nearest to a point, favouring the ``expected`` one.

    That tells apart the two sides of a thin stalk.
    """
    found, best, total = expected, np.inf, lengths[-1]
    for edge in range(len(curve)):
        head = edge + 1 if edge + 1 < len(curve) else 0
        along_x, along_y = curve[head, 0] - curve[edge, 0], curve[head, 1] - curve[edge, 1]
        to_x, to_y = x - curve[edge, 0], y - curve[edge, 1]
        share = (along_x * to_x + along_y * to_y) / (along_x**2 + along_y**2)
        share = min(max(share, 0.0), 1.0)
        cost = (to_x - share * along_x) ** 2 + (to_y - share * along_y) ** 2
        if cost < best:
            away = lengths[edge] + share * (lengths[edge + 1] - lengths[edge]) - expected
            away -= total * np.floor(away / total + 0.5)
            if cost + (drift * away) ** 2 < best:
                best, found = cost + (drift * away) ** 2, expected + away
    return found


@kernel
def _locate(
    curve: FloatArray,
    lengths: FloatArray,
    samples: FloatArray,
    way: int,
    places: FloatArray,
    start: float,
) -> FloatArray:
    """Give the fraction of a curve at each place, given that at the first sample.

    Each goes halfway between its neighbours, since a sample at a corner is near both its edges.
    """
    fractions, count, total = np.zeros(len(places)), len(samples), lengths[-1]
    for index in range(len(places)):
        for place in (places[index] - 1, places[index] + 1):
            below, share = int(np.floor(place)), place - np.floor(place)
            tail, head = samples[below % count], samples[(below + 1) % count]
            x, y = tail[0] + share * (head[0] - tail[0]), tail[1] + share * (head[1] - tail[1])
            expected = total * (start + way * place / count)
            fractions[index] += _project(curve, lengths, x, y, expected, _DRIFT) / total / 2
    return fractions


@kernel
def _find_start(curve: FloatArray, lengths: FloatArray, samples: FloatArray) -> tuple[int, float]:
    way = 1 if handedness(curve) >= 0 else -1
    start = _project(curve, lengths, samples[0, 0], samples[0, 1], 0.0, 0.0) / lengths[-1]
    for _ in range(2):
        start = _locate(curve, lengths, samples, way, np.zeros(1), start)[0]
    return way, start


@inner_kernel
def read_at(curve: FloatArray, lengths: FloatArray, fraction: float) -> tuple[complex, int]:
    """Give the point of an outline at a fraction of its length, and the vertex before it."""
    found, tail = point_along(curve, lengths, fraction % 1 * lengths[-1])
    x, y, _ = coordinates(found)
    return complex(x, y), tail


@kernel
def _read(curve: FloatArray, lengths: FloatArray, fractions: FloatArray) -> FloatArray:
    points = np.empty((len(fractions), 2))
    for row in range(len(fractions)):
        point = read_at(curve, lengths, fractions[row])[0]
        points[row, 0], points[row, 1] = point.real, point.imag
    return points


class Outline:
    """One outline, on two scales of position.

    *Places* are fractional indices of `points`, which depend on the shape alone. *Fractions* are
    of the arc length of `curve`, from its first vertex and in its direction.
    """

    def __init__(self, curve: FloatArray, samples: Samples, name: str) -> None:
        self.curve = drop_repeats_and_spurs(curve, True)
        self.points, self.centre = samples.points[0], samples.centres[0]
        self.size = float(samples.sizes[0])
        self.lengths = path_lengths(self.curve, True)  # at each vertex, and round to the first
        self._located = self.curve - self.centre, self.lengths, self.size * self.points
        # 1 if the curve runs anticlockwise, as the samples do; and the first sample's fraction.
        self.way, self.start = _find_start(*self._located)
        self.evolution = evolve_points(self.points, name=name)
        # The peaks of a symmetric outline tie, and rounding errors must not rank them.
        self._travel = self.evolution.travel.round(6)
        self.peaks = find_candidates(self.points, self._travel)

    def cut(self, n_parts: PartCount, prominence: float = PROMINENCE) -> FloatArray:
        """Give the places (n_parts, 3) of the start, tip and end of the most prominent parts."""
        return self.cut_at(self.peaks.indices[self.peaks.choose(n_parts, prominence)])

    def cut_at(self, peaks: IntArray) -> FloatArray:
        """Give the places of the parts at some of the peaks."""
        return cut_at(self.points, self._travel, peaks)

    def to_fractions(self, places: FloatArray) -> FloatArray:
        """Find places on the curve. The fractions are not wrapped, so they keep their order."""
        return _locate(*self._located, self.way, places.ravel(), self.start).reshape(places.shape)

    def to_places(self, fractions: FloatArray) -> FloatArray:
        """Find fractions among the samples, without wrapping them."""
        places = np.linspace(0, len(self.points), 65)
        laps = np.maximum.accumulate(self.way * (self.to_fractions(places) - self.start))
        whole, rest = np.divmod(self.way * (fractions - self.start), 1)
        return whole * len(self.points) + np.interp(rest, laps, places)

    def read(self, fractions: FloatArray) -> FloatArray:
        """Give the points (..., 2) of the curve at any fractions."""
        return _read(self.curve, self.lengths, fractions.ravel()).reshape(*fractions.shape, 2)

    @cached_property
    def grid(self) -> FloatArray:
        """Equally spaced fractions from the first sample, in the samples' direction."""
        return self.start + self.way * np.arange(len(self.points)) / len(self.points)

    def off_grid(self, script: ShapeScript) -> ShapeScript:
        """Rewrite a script that was fitted along `grid`, so that its positions are fractions."""
        return script.restarted(self.start, self.way)


def _use_some(
    task: tuple[int, list[FloatArray], Samples], use: Callable[[Outline], Any] | None
) -> list[Any]:
    first, curves, samples = task
    outlines = (
        Outline(curve, samples.take(slice(row, row + 1)), f"X[{first + row}]")
        for row, curve in enumerate(curves)
    )
    return list(outlines if use is None else map(use, outlines))


def evolve_outlines(
    curves: list[FloatArray],
    n_points: int,
    n_jobs: int | None,
    use: Callable[[Outline], Any] | None = None,
) -> list[Any]:
    """Sample and evolve checked curves. Give each `Outline`, or only what ``use`` makes of it."""
    samples = sample_outlines(curves, n_points, n_jobs=n_jobs)
    tasks = [(cut.start, curves[cut], samples.take(cut)) for cut in batches(len(curves), 32)]
    return [each for group in run_each(_use_some, tasks, use, n_jobs=n_jobs) for each in group]
