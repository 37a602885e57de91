"""Write a polygon down in the one way that its geometry decides."""

import math
from typing import NamedTuple

import numpy as np

from skshape.arrays import FloatArray, IntArray
from skshape.compiling import empty, inner_kernel, kernel, rolled_kernel
from skshape.compiling.points import (
    cross,
    dot,
    norm,
    point,
    point_at,
    put_point,
    vertex_at,
)
from skshape.curves.cleaning import copy_clean
from skshape.curves.polygons import (
    Polygons,
    centre_polygon,
    handedness,
    path_lengths,
    point_along,
    polygon_at,
)

TIE = 1e-6  # in RMS radii: above the rounding of a curve that lies 1e8 radii from the origin
_OUTERMOST = 0.9  # of the largest squared radius: corners beyond it compete for the start
_PROBES = (0.137, 0.291, 0.419, 0.053)  # fractions of a turn that no common symmetry shares
_N_TERMS = len(_PROBES) + 2


class Arranged(NamedTuple):
    """Curves without repeats and spurs, centred, and listed from their own starts."""

    polygons: Polygons
    centres: FloatArray  # (n_curves, n_dims)
    sizes: FloatArray  # RMS radii
    lengths: FloatArray
    starts: FloatArray  # as fractions of the way along the curves as given
    ways: IntArray  # 1 where they run as given, and otherwise -1


@inner_kernel
def _sign(
    vertices: FloatArray, lengths: FloatArray, size: float, start: int, way: int, terms: FloatArray
) -> None:
    """Give what tells starts apart, in order: how far out the curve runs, which way, and where."""
    first = second = third = lift = point(0, 0, vertices.shape[1] == 2)
    for rank in range(len(_PROBES) - 1, -1, -1):
        position = (lengths[start] + way * _PROBES[rank] * lengths[-1]) % lengths[-1]
        probe = 1 / size * point_along(vertices, lengths, position)[0]
        terms[rank] = dot(probe, probe)
        first, second, third = probe + lift, first, second
    terms[-2] = dot(first, cross(second, third))
    terms[-1] = dot(point_at(vertices, start), point(1, 0.618, 0)) / size


@kernel
def _choose_start(
    vertices: FloatArray, lengths: FloatArray, size: float, closed: bool, way: int
) -> tuple[int, int]:
    """Pick the vertex farthest from the centroid (or an end), and a direction if ``way`` is 0.

    Ties go by `_sign`. Starts that tie until its last term are equivalent by symmetry.
    """
    count, farthest = len(vertices), 0.0
    radii = empty((count,), np.float64)
    for row in range(count):
        radii[row] = radius = dot(point_at(vertices, row), point_at(vertices, row))
        farthest = radius if radius > farthest else farthest
    best, best_way = -1, 1
    terms, to_beat = empty((_N_TERMS,), np.float64), empty((_N_TERMS,), np.float64)
    for row in range(count):
        if radii[row] < farthest * (1 - TIE) if closed else 0 < row < count - 1:
            continue
        for turn in range(1, -2, -2):
            if turn != -way and (closed or (row == 0) == (turn == 1)):
                _sign(vertices, lengths, size, row, turn, terms)
                rank = 0
                while best >= 0 and rank < _N_TERMS - 1 and abs(terms[rank] - to_beat[rank]) <= TIE:
                    rank += 1
                if best < 0 or terms[rank] > to_beat[rank]:
                    best, best_way, to_beat, terms = row, turn, terms, to_beat
    return best, best_way


@rolled_kernel
def _arrange(
    given: Polygons, closed: bool, reorder: bool, directed: bool, mirror: bool, out: Arranged
) -> None:
    for index in range(len(given.firsts)):
        first, raw = given.firsts[index], polygon_at(given, index)
        curve = empty(raw.shape, np.float64)
        curve = curve[: copy_clean(raw, closed, curve)]
        lengths = path_lengths(curve, closed)
        centre, size = centre_polygon(curve, lengths)
        start, way = 0, 1 if not reorder or (directed and not closed) else 0
        if closed and curve.shape[1] == 2 and not (mirror and reorder):
            area = handedness(curve) / (size * size)
            if abs(area) > TIE:
                way = 1 if area > 0 else -1
        if reorder:
            start, way = _choose_start(curve, lengths, size, closed, way)
        arranged = out.polygons.vertices
        for row in range(len(curve)):
            put_point(arranged, first + row, vertex_at(curve, start + way * row))
        put_point(out.centres, index, centre)
        out.polygons.stops[index], out.sizes[index], out.ways[index] = first + len(curve), size, way
        out.lengths[index], out.starts[index] = lengths[-1], lengths[start] / lengths[-1]


def arrange(
    given: Polygons,
    *,
    closed: bool,
    reorder: bool = True,
    directed: bool = False,
    mirror: bool = False,
) -> Arranged:
    """Clean and centre checked curves, and choose their starts, as `sample_curves` says."""
    vertices, firsts, stops = given
    polygons = Polygons(np.empty_like(vertices), firsts, np.empty_like(stops))
    centres, ways = np.empty((len(firsts), vertices.shape[1])), np.empty_like(stops)
    sizes, lengths, starts = np.empty((3, len(firsts)))
    arranged = Arranged(polygons, centres, sizes, lengths, starts, ways)
    _arrange(given, bool(closed), bool(reorder), bool(directed), bool(mirror), arranged)
    return arranged


@kernel
def restart_in_phase(outline: FloatArray, n_marks: int) -> FloatArray:
    """Restart an outline from `arrange`, so that ``n_marks`` even marks suit its outermost corners.

    Which corner lies farthest can change with the least noise. The mean of their phases, each
    weighted by how sharp and how far out it is, does not.
    """
    count, lengths = len(outline), path_lengths(outline, True)
    farthest, rate = norm(point_at(outline, 0)), 2 * math.pi * n_marks / lengths[-1]
    scale, cosines, sines = 1 / (farthest * farthest), 0.0, 0.0
    for row in range(count):
        here = point_at(outline, row)
        reach = dot(here, here) * scale - _OUTERMOST
        if reach > 0:
            edge_in = lengths[row] - lengths[row - 1] if row else lengths[-1] - lengths[-2]
            edge_out = lengths[row + 1] - lengths[row]
            sharpness = dot(here, here - vertex_at(outline, row - 1)) / (edge_in + 1e-300)
            sharpness += dot(here, here - vertex_at(outline, row + 1)) / (edge_out + 1e-300)
            cosines += sharpness * reach * math.cos(rate * lengths[row])
            sines += sharpness * reach * math.sin(rate * lengths[row])
    # On a circle the phases cancel, and the start stays where it is.
    start = math.atan2(sines, cosines + 1e-3 * farthest) / rate % lengths[-1]
    first, tail = point_along(outline, lengths, start)
    restarted = empty((count + 1, outline.shape[1]), np.float64)
    put_point(restarted, 0, first)
    for row in range(1, count + 1):
        put_point(restarted, row, vertex_at(outline, tail + row))
    return restarted
