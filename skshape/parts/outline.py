"""An outline with its samples and their evolution, and the way between the two."""

from functools import cached_property

import numpy as np

from skshape.arrays import FloatArray, IntArray
from skshape.compiling import kernel
from skshape.curves import Samples, arc_lengths, drop_repeats_and_spurs, signed_area
from skshape.curves.evolution import evolve_points, sample_outlines
from skshape.parts.cutting import (
    PROMINENCE,
    PartCount,
    as_complex,
    as_points,
    cut_at,
    find_candidates,
    interpolate_ring,
)
from skshape.shapelets import ShapeScript
from skshape.threads import batches, run_each

_DRIFT = 0.03  # what a unit of arc length from the expected place counts for, as a distance


@kernel
def _project(
    path: FloatArray, lengths: FloatArray, targets: FloatArray, expected: FloatArray, drift: float
) -> FloatArray:
    """Give the arc length on a closed path nearest each target, favouring the ``expected`` one.

    That tells apart the two sides of a thin stalk.
    """
    found, total = np.empty(len(targets)), lengths[-1]
    for target in range(len(targets)):
        best = np.inf
        for edge in range(len(path) - 1):
            along_x, along_y = path[edge + 1, 0] - path[edge, 0], path[edge + 1, 1] - path[edge, 1]
            to_x, to_y = targets[target, 0] - path[edge, 0], targets[target, 1] - path[edge, 1]
            share = (along_x * to_x + along_y * to_y) / (along_x**2 + along_y**2)
            share = min(max(share, 0.0), 1.0)
            cost = (to_x - share * along_x) ** 2 + (to_y - share * along_y) ** 2
            if cost < best:
                away = (
                    lengths[edge] + share * (lengths[edge + 1] - lengths[edge]) - expected[target]
                )
                away -= total * np.floor(away / total + 0.5)
                if cost + (drift * away) ** 2 < best:
                    best, found[target] = cost + (drift * away) ** 2, expected[target] + away
    return found


class Outline:
    """One outline, on two scales of position.

    *Places* are fractional indices of `points`, which depend on the shape alone. *Fractions* are
    of the arc length of `curve`, from its first vertex and in its direction.
    """

    def __init__(self, curve: FloatArray, samples: Samples, name: str) -> None:
        self.curve = drop_repeats_and_spurs(curve, True)
        self.points, self.centre = samples.points[0], samples.centres[0]
        self.size = float(samples.sizes[0])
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

    @cached_property
    def lengths(self) -> FloatArray:
        """The arc length at each vertex, and round to the first."""
        return arc_lengths(self.curve, closed=True)

    @cached_property
    def way(self) -> int:
        """1 if the curve runs anticlockwise, as the samples do, and else -1."""
        return 1 if signed_area(self.curve) >= 0 else -1

    @cached_property
    def start(self) -> float:
        """The fraction at the first sample."""
        start = self._locate(np.zeros(1), 0.0, 0.0)[0]
        for _ in range(2):
            start = self._locate_between(np.zeros(1), start)[0]
        return float(start)

    def _locate(self, places: FloatArray, start: float, drift: float) -> FloatArray:
        path, total = np.concatenate([self.curve, self.curve[:1]]) - self.centre, self.lengths[-1]
        targets = self.size * as_points(interpolate_ring(as_complex(self.points), places))
        expected = total * (start + self.way * places / len(self.points))
        return _project(path, self.lengths, targets, expected, drift) / total

    def _locate_between(self, places: FloatArray, start: float) -> FloatArray:
        """Go halfway between the neighbours, since a sample at a corner is near both its edges."""
        sides = self._locate(np.add.outer(places, [-1.0, 1.0]).ravel(), start, _DRIFT)
        return sides.reshape(*places.shape, 2).mean(axis=-1)

    def to_fractions(self, places: FloatArray) -> FloatArray:
        """Find places on the curve. The fractions are not wrapped, so they keep their order."""
        return self._locate_between(places, self.start)

    def to_places(self, fractions: FloatArray) -> FloatArray:
        """Find fractions among the samples, without wrapping them."""
        places = np.linspace(0, len(self.points), 65)
        laps = np.maximum.accumulate(self.way * (self.to_fractions(places) - self.start))
        whole, rest = np.divmod(self.way * (fractions - self.start), 1)
        return whole * len(self.points) + np.interp(rest, laps, places)

    def read(self, fractions: FloatArray) -> FloatArray:
        """Give the points (..., 2) of the curve at any fractions."""
        vertices = np.interp(
            fractions % 1 * self.lengths[-1], self.lengths, np.arange(len(self.lengths))
        )
        return as_points(interpolate_ring(as_complex(self.curve), vertices))

    @cached_property
    def grid(self) -> FloatArray:
        """Equally spaced fractions from the first sample, in the samples' direction."""
        return self.start + self.way * np.arange(len(self.points)) / len(self.points)

    def off_grid(self, script: ShapeScript) -> ShapeScript:
        """Rewrite a script that was fitted along `grid`, so that its positions are fractions."""
        return script.restarted(self.start, self.way)


def _evolve_some(rows: slice, curves: list[FloatArray], samples: Samples) -> list[Outline]:
    return [
        Outline(curves[row], samples.take(slice(row, row + 1)), f"X[{row}]")
        for row in range(rows.start, rows.stop)
    ]


def evolve_outlines(curves: list[FloatArray], n_points: int, n_jobs: int | None) -> list[Outline]:
    """Sample and evolve checked curves."""
    samples = sample_outlines(curves, n_points, n_jobs=n_jobs)
    groups = run_each(_evolve_some, batches(len(curves), 32), curves, samples, n_jobs=n_jobs)
    return [outline for group in groups for outline in group]
