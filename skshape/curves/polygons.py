"""Kernels that measure and average one polygon, and the form in which many reach a kernel."""

import math
from typing import NamedTuple

import numpy as np

from skshape.arrays import FloatArray, IntArray
from skshape.compiling import contiguous, empty, inner_kernel, kernel
from skshape.compiling.lanes import sum_lanes
from skshape.compiling.points import (
    Point,
    cross,
    dot,
    norm,
    point,
    point_at,
    put_point,
    vertex_at,
)


class Polygons(NamedTuple):
    """Curves of any lengths in one array, so that one call of a kernel serves them all."""

    vertices: FloatArray  # (n_rows, n_dims)
    firsts: IntArray  # (n_curves,): each curve's rows are from its first to before its stop
    stops: IntArray

    @classmethod
    def of(cls, curves: list[FloatArray] | FloatArray) -> "Polygons":
        """Join checked curves."""
        if isinstance(curves, np.ndarray) and curves.ndim == 3:
            vertices, counts = curves.reshape(-1, curves.shape[2]), [curves.shape[1]] * len(curves)
        else:
            vertices, counts = np.concatenate(curves), [len(curve) for curve in curves]
        return cls.cut(contiguous(vertices, np.float64), np.array(counts))

    @classmethod
    def cut(cls, vertices: FloatArray, counts: IntArray) -> "Polygons":
        """Give each curve in turn so many of the vertices."""
        stops = np.cumsum(counts, dtype=np.int64)
        return cls(vertices, stops - counts, stops)

    def take(self, index: slice | np.ndarray) -> "Polygons":
        """Select some of the curves."""
        return Polygons(self.vertices, self.firsts[index], self.stops[index])

    def as_list(self) -> list[FloatArray]:
        """Give a view of each curve."""
        bounds = zip(self.firsts.tolist(), self.stops.tolist(), strict=True)
        return [self.vertices[first:stop] for first, stop in bounds]


@kernel
def polygon_at(polygons: Polygons, index: int) -> FloatArray:
    """Give a view of one curve."""
    return polygons.vertices[polygons.firsts[index] : polygons.stops[index]]


@kernel
def path_lengths(vertices: FloatArray, closed: bool) -> FloatArray:
    """Measure from the first vertex to each vertex, and back to the first if ``closed``."""
    total, tail = 0.0, point_at(vertices, 0)
    lengths = empty((len(vertices) + closed,), np.float64)
    for end in range(len(lengths)):
        head = vertex_at(vertices, end)
        total, tail = total + norm(head - tail), head
        lengths[end] = total
    return lengths


@inner_kernel
def point_along(vertices: FloatArray, lengths: FloatArray, length: float) -> tuple[Point, int]:
    """Give the point of a polygon that is so far along it, and the vertex before that."""
    tail, head = 0, len(lengths) - 1
    while head - tail > 1:
        middle = (tail + head) >> 1
        tail, head = (middle, head) if lengths[middle] <= length else (tail, middle)
    share = (length - lengths[tail]) / (lengths[head] - lengths[tail] + 1e-300)
    start = point_at(vertices, tail)
    return start + share * (vertex_at(vertices, head) - start), tail


@inner_kernel
def centre_polygon(vertices: FloatArray, lengths: FloatArray) -> tuple[Point, float]:
    """Move a polygon to its centroid by arc length. Give where that was, and the RMS radius."""
    origin = point_at(vertices, 0)
    tail = mean = squares = point(0, 0, 0)
    for end in range(1, len(lengths)):
        head = vertex_at(vertices, end) - origin
        edge, both = lengths[end] - lengths[end - 1], tail + head
        mean, squares = mean + edge * both, squares + edge * (tail * both + head * head)
        tail = head
    mean = 0.5 / lengths[-1] * mean
    for row in range(len(vertices)):
        put_point(vertices, row, point_at(vertices, row) - origin - mean)
    return origin + mean, math.sqrt(sum_lanes(squares) / (3 * lengths[-1]) - dot(mean, mean))


@inner_kernel
def handedness(vertices: FloatArray) -> float:
    """Give twice the signed area about the origin; in space, a sum of signed volumes."""
    count, total = len(vertices), point(0, 0, 0)
    if vertices.shape[1] == 2:
        for row in range(count):
            total = total + cross(point_at(vertices, row), vertex_at(vertices, row + 1))
    else:
        fifth = count // 5
        for row in range(count - 2 * fifth):
            area = cross(point_at(vertices, row + fifth), point_at(vertices, row + 2 * fifth))
            total = total + point_at(vertices, row) * area
    return sum_lanes(total)


@kernel
def average_bins(vertices: FloatArray, n_points: int, closed: bool) -> FloatArray:
    """Average a polygon exactly over equal stretches of arc length: low-pass, then decimate."""
    lengths = path_lengths(vertices, closed)
    points, n_bins = empty((n_points, vertices.shape[1]), np.float64), n_points - (not closed)
    width = lengths[-1] / n_bins
    done, border, scale, tail = 0, width / 2, 1 / width, point_at(vertices, 0)
    integral = previous = point(0, 0, 0)
    for end in range(1, len(lengths)):
        head, start = vertex_at(vertices, end), lengths[end - 1]
        edge = lengths[end] - start
        while done < n_bins and border < lengths[end]:
            part = border - start
            reached = integral + part * (tail + 0.5 * part / edge * (head - tail))
            put_point(points, done, scale * (reached - previous))
            done, border, previous = done + 1, (done + 1.5) * width, reached
        integral, tail = integral + 0.5 * edge * (tail + head), head
    if closed:
        put_point(points, 0, point_at(points, 0) + scale * (integral - previous))
    else:
        put_point(points, 0, point_at(vertices, 0))
        put_point(points, n_bins, tail)
    return points
