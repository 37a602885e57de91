"""Convex hulls of planar curves, and their widths."""

import numpy as np

from skshape.arrays import FloatArray
from skshape.compiling import inner_kernel, kernel

_IN_LINE = 1e-13  # a triangle's doubled area, over the square of the curve's size


@inner_kernel
def _turn(points: FloatArray, tail: int, head: int, x: float, y: float) -> float:
    along_x, along_y = points[head, 0] - points[tail, 0], points[head, 1] - points[tail, 1]
    return along_x * (y - points[tail, 1]) - along_y * (x - points[tail, 0])


@kernel
def convex_hull(points: FloatArray, size: float) -> FloatArray:
    """Give the corners anticlockwise, by Andrew's chains. ``size`` is the points' spread."""
    # Sorting along a direction that no grid has leaves no ties to break.
    order = np.argsort(points[:, 0] + 0.0137035999 * points[:, 1])
    hull, count = np.empty((2 * len(points), 2)), 0
    for way in (1, -1):
        fixed = count + 1
        for index in order[::way]:
            x, y = points[index, 0], points[index, 1]
            while count > fixed and _turn(hull, count - 2, count - 1, x, y) <= _IN_LINE * size**2:
                count -= 1
            hull[count, 0], hull[count, 1], count = x, y, count + 1
        count -= 1
    return hull[:count]


@inner_kernel
def feret_diameters(hull: FloatArray) -> tuple[float, float]:
    """Give the greatest and least widths of a hull, by rotating calipers."""
    count, widest, narrowest, far = len(hull), 0.0, np.inf, 1
    for tail in range(count):
        head, height = (tail + 1) % count, -np.inf
        while True:
            x, y = hull[far, 0], hull[far, 1]
            widest = max(widest, (x - hull[tail, 0]) ** 2 + (y - hull[tail, 1]) ** 2)
            reached = _turn(hull, tail, head, x, y)
            if not reached > height:
                break
            height, far = reached, (far + 1) % count
        far = (far - 1) % count
        edge = np.hypot(hull[head, 0] - hull[tail, 0], hull[head, 1] - hull[tail, 1])
        narrowest = min(narrowest, height / edge)
    return np.sqrt(widest), narrowest
