"""Find where a closed outline may have been snapped off: its long straight stretches."""

from typing import NamedTuple

import numpy as np

from skshape.arrays import FloatArray
from skshape.curves import arc_lengths, resample

_N_POINTS = 128
_SHORTEST = 4  # of those points
_TOLERANCES = 0.002, 0.02  # in RMS radii: how far a clean break and a rough one stray from a line
_MOST_RUNS = 3  # at each tolerance
_PLAIN_GAP = 4.0  # times the longest edge
_EVEN_ODDS = 0.0025  # the roughness at which a stretch is as likely to be a break as not


class Survivor(NamedTuple):
    """One guess at what is left of the original curve."""

    vertices: FloatArray
    log_odds: float = 0.0  # before its shape is compared with the class
    is_whole: bool = False
    may_be_natural: bool = False  # it ends at a straight stretch of a closed outline


def _distances_to_lines(points: FloatArray, origins: FloatArray, ways: FloatArray) -> FloatArray:
    units = ways / (np.linalg.norm(ways, axis=-1, keepdims=True) + 1e-300)
    offsets = points - origins
    return np.linalg.norm(offsets - (offsets * units).sum(axis=-1, keepdims=True) * units, axis=-1)


def _straight_runs(even: FloatArray, tolerance: float) -> list[np.ndarray]:
    """Give the points of the longest straight stretches, none mostly within another."""
    firsts, lengths = np.arange(_N_POINTS), np.zeros(_N_POINTS, int)
    for length in range(1, _N_POINTS // 2):
        runs = even[(firsts[:, None] + np.arange(length + 1)) % _N_POINTS]
        strays = _distances_to_lines(runs, runs[:, :1], runs[:, -1:] - runs[:, :1]).max(axis=1)
        firsts = firsts[strays < tolerance]
        lengths[firsts] = length
    found, taken = [], np.zeros(_N_POINTS, bool)
    for first in np.argsort(-lengths, kind="stable"):
        run = (first + np.arange(lengths[first] + 1)) % _N_POINTS
        if len(run) > _SHORTEST and taken[run].mean() < 0.3:
            found.append(run)
            taken[run] = True
    return found[:_MOST_RUNS]


def _without_run(outline: FloatArray, even: FloatArray, run: np.ndarray) -> Survivor:
    """Open an outline at the vertices where it leaves the line through the middle of a run."""
    middle = even[run[len(run) // 4 : len(run) - len(run) // 4]]
    centre = middle.mean(axis=0)
    way = np.linalg.svd(middle - centre)[2][0]
    roughness = _distances_to_lines(middle, centre, way).max()
    lengths = arc_lengths(outline, closed=True)
    after = np.searchsorted(lengths, (run[len(run) // 2] + 0.01) / _N_POINTS * lengths[-1])
    vertices = np.roll(outline, -after, axis=0)
    is_off = _distances_to_lines(vertices, centre, way) > 2 * roughness + 1e-7 * lengths[-1]
    kept = np.flatnonzero(is_off)
    if not len(kept):
        return Survivor(outline, is_whole=True)
    # Nature is seldom as straight as a break.
    log_odds = 3 * np.log(_EVEN_ODDS / (roughness / _radius(even) + _EVEN_ODDS / 4))
    return Survivor(vertices[max(kept[0] - 1, 0) : kept[-1] + 2], log_odds, may_be_natural=True)


def _radius(even: FloatArray) -> float:
    return float(np.sqrt(even.var(axis=0).sum()))


def find_survivors(fragment: FloatArray) -> list[Survivor]:
    """List the open curves that may be what is left of an outline."""
    gap = np.linalg.norm(fragment[-1] - fragment[0])
    longest = np.linalg.norm(np.diff(fragment, axis=0), axis=1).max()
    if gap > _PLAIN_GAP * longest:
        return [Survivor(fragment)]
    even = resample(fragment, _N_POINTS, closed=True)
    runs = [run for each in _TOLERANCES for run in _straight_runs(even, each * _radius(even))]
    survivors = [_without_run(fragment, even, run) for run in runs]
    survivors.append(Survivor(fragment, is_whole=bool(gap < 1.5 * longest)))
    return list(
        {(each.vertices[[0, -1]].tobytes(), each.is_whole): each for each in survivors}.values()
    )
