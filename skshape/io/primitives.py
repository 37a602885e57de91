"""Turn the figures of drawing tools into polygons."""

import math

import numpy as np
from numpy.typing import ArrayLike

from skshape.arrays import FloatArray

POINTS_PER_TURN = 256
POINTS_PER_BEZIER = 24
_ANGLES = (np.arange(4)[:, None] + np.linspace(0, 1, POINTS_PER_TURN // 4 + 1)) * np.pi / 2
_QUARTERS = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=-1)
_SHARES = np.linspace(0, 1, POINTS_PER_BEZIER + 1)[1:, None]


def flip_y(points: ArrayLike, height: float = 0.0) -> FloatArray:
    """Take points (n_points, 2) from an image's axes, where y runs down, to y up."""
    vertices = np.array(points, dtype=np.float64)
    if vertices.size and vertices.shape[1:] != (2,):
        raise ValueError(f"points must be pairs of x and y, but have shape {vertices.shape}.")
    vertices = vertices.reshape(-1, 2)
    vertices[:, 1] = height - vertices[:, 1]
    return vertices


def rounded_box(
    left: float, top: float, right: float, bottom: float, radius: float = 0.0
) -> FloatArray:
    """Outline a box whose corners have ``radius``. An infinite radius gives the ellipse."""
    if radius <= 0:
        return np.array([[right, bottom], [left, bottom], [left, top], [right, top]], float)
    half = np.abs([right - left, bottom - top]) / 2
    radii = np.minimum(half, radius)
    centres = np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]]) * (half - radii)
    corners = centres[:, None] + radii * _QUARTERS
    if math.isinf(radius):
        corners = corners[:, :-1]
    return corners.reshape(-1, 2) + np.array([left + right, top + bottom]) / 2


def ellipse(x: float, y: float, rx: float, ry: float, angle: float = 0.0) -> FloatArray:
    """Outline an ellipse round (x, y), turned by ``angle`` radians from the x axis to the y."""
    cos, sin = math.cos(angle), math.sin(angle)
    return rounded_box(-rx, -ry, rx, ry, math.inf) @ np.array([[cos, sin], [-sin, cos]]) + (x, y)


def bezier(controls: ArrayLike) -> FloatArray:
    """Sample a Bézier curve with control points (degree + 1, 2), leaving out its start."""
    points = np.asarray(controls, dtype=np.float64)[:, None]
    while len(points) > 1:
        points = (1 - _SHARES) * points[:-1] + _SHARES * points[1:]
    return points[0]
