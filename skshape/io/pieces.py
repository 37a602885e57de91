"""Reduce an object of several pieces to the one curve that stands for it."""

from collections import Counter

import numpy as np

from skshape.arrays import BoolArray, FloatArray
from skshape.compiling import kernel
from skshape.curves import signed_area
from skshape.io.closure import edge_lengths


@kernel
def encloses(outline: FloatArray, points: FloatArray) -> BoolArray:
    """Tell which ``points`` lie inside a planar outline, by the even-odd rule."""
    inside = np.zeros(len(points), np.bool_)
    order = np.argsort(points[:, 1])
    levels = points[order, 1]
    for edge in range(len(outline)):
        x0, y0, x1, y1 = (
            outline[edge - 1, 0],
            outline[edge - 1, 1],
            outline[edge, 0],
            outline[edge, 1],
        )
        for point in order[
            np.searchsorted(levels, min(y0, y1)) : np.searchsorted(levels, max(y0, y1))
        ]:
            if points[point, 0] < x0 + (points[point, 1] - y0) / (y1 - y0) * (x1 - x0):
                inside[point] = not inside[point]
    return inside


def largest_ring(rings: list[FloatArray], left_out: Counter[str]) -> FloatArray:
    """Give the ring of largest area, and count the others as holes or smaller pieces."""
    if len(rings) == 1:
        return rings[0]
    best = int(np.argmax([abs(signed_area(ring[:, :2])) for ring in rings]))
    others = np.array([ring[len(ring) // 2, :2] for ring in rings[:best] + rings[best + 1 :]])
    n_holes = int(encloses(np.ascontiguousarray(rings[best][:, :2]), others).sum())
    left_out.update({"holes": n_holes, "smaller pieces": len(others) - n_holes})
    return rings[best]


def longest_line(lines: list[FloatArray], left_out: Counter[str]) -> FloatArray:
    """Give the longest line, and count the others as smaller pieces."""
    left_out["smaller pieces"] += len(lines) - 1
    return max(lines, key=lambda line: float(edge_lengths(line).sum()))
