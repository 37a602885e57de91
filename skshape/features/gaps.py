"""Bridge the cracks and slits of outlines."""

import math

import numpy as np

from skshape.arrays import FloatArray, IntArray
from skshape.compiling import contiguous, empty, inner_kernel, rolled_kernel
from skshape.compiling.lanes import (
    N_LANES,
    add_square,
    least_lane,
    load,
    smaller,
    spread,
    sum_lanes,
    where_less,
)
from skshape.compiling.points import coordinates, cross, dot, point_at, put_point, vertex_at
from skshape.curves.polygons import Polygons

_WIDEST_GAP = 0.25  # in RMS radii: wider bays are part of the shape
_SHALLOWEST_GAP = 3.0  # the way round a gap, over the way across it: a slit and not a dent
_MARGIN = 1e-4  # of area, which keeps rounding from cutting off a stalk that has no width


@inner_kernel
def _most_area(rough: FloatArray, first: int, end: int, x: float, y: float) -> float:
    """Give, in float32, the most that a way encloses which jumps to (x, y) from ``first`` or later.

    The rows of ``rough`` are the points' x, their y, their areas and `close_gaps`' limits.
    """
    xs, ys, areas, limits = rough[0], rough[1], rough[2], rough[3]
    least = none = spread(math.inf)
    for start in range(first, end, N_LANES):
        some_x, some_y = load(xs, start), load(ys, start)
        gaps = add_square(add_square(spread(0.0), some_x - spread(x)), some_y - spread(y))
        losses = some_y * spread(x) - some_x * spread(y) - load(areas, start)
        narrow = load(limits, len(xs) - N_LANES - end + start)
        least = smaller(least, where_less(gaps, narrow, losses, none))
    return -least_lane(least)


@inner_kernel
def _choose_jumps(
    outline: FloatArray,
    limits: FloatArray,
    rough: FloatArray,
    areas: FloatArray,
    previous: IntArray,
) -> None:
    """Give each point, up to the first again, the one before it on the way that encloses most."""
    n_points = len(outline)
    areas[0] = 0.0
    for end in range(1, n_points + 1):
        here, first = vertex_at(outline, end), end - smaller(end, n_points >> 1)
        area = areas[end - 1] + sum_lanes(cross(point_at(outline, end - 1), here))
        previous[end] = end - 1
        to_beat, (x, y, _) = area + _MARGIN, coordinates(here)
        if _most_area(rough, first, end, x, y) > to_beat - _MARGIN / 2:  # which is seldom
            for start in range(first, end):
                there = point_at(outline, start)
                if dot(there - here, there - here) < limits[n_points - end + start]:
                    trial = areas[start] + sum_lanes(cross(there, here))
                    if trial > to_beat and trial > area + 1e-9:
                        area, previous[end] = trial, start
        areas[end] = rough[2, end] = area


@rolled_kernel
def _close_gaps(outlines: FloatArray, limits: FloatArray, rough: FloatArray, out: Polygons) -> None:
    n_points = outlines.shape[1]
    areas, previous = empty((n_points + 1,), np.float64), empty((n_points + 1,), np.int64)
    for index in range(len(outlines)):
        _choose_jumps(outlines[index], limits[index], rough[index], areas, previous)
        first, end = out.stops[index], n_points
        while end > 0:
            end, first = previous[end], first - 1
            put_point(out.vertices, first, point_at(outlines[index], end))
        out.firsts[index] = first


def close_gaps(outlines: FloatArray) -> Polygons:
    """Bridge the narrow gaps of evenly sampled, anticlockwise (n_curves, n_points, 2) of radius 1.

    Of all the ways round that may jump narrow gaps, each result is the one that encloses most.
    """
    outlines = contiguous(outlines, np.float64)
    n_curves, n_points, _ = outlines.shape
    edges = np.diff(outlines, axis=1, append=outlines[:, :1])
    spacings = np.sqrt(edges[..., 0] ** 2 + edges[..., 1] ** 2).mean(axis=1, keepdims=True)
    # The squared widths that may be jumped from n_points back, and so on to one point back.
    limits = np.minimum(spacings / _SHALLOWEST_GAP * np.arange(n_points, 0, -1), _WIDEST_GAP) ** 2
    rough = np.zeros((n_curves, 4, n_points + N_LANES), np.float32)
    rough[:, :2, :n_points], rough[:, 3, :n_points] = outlines.swapaxes(1, 2), 1.001 * limits
    closed = Polygons.cut(np.empty((n_curves * n_points, 2)), np.full(n_curves, n_points))
    _close_gaps(outlines, limits, rough, closed)
    return closed
