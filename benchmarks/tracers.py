"""Draw outlines as masks and trace them again, as users' tools do."""

import numpy as np
from skimage.draw import polygon
from skimage.measure import find_contours

from skshape import read_shapes


def to_mask(curve):
    """Fill an outline whose units are pixels."""
    columns, rows = (curve - np.floor(curve.min(axis=0)) + 2).T
    mask = np.zeros((int(rows.max()) + 4, int(columns.max()) + 4), np.uint8)
    mask[polygon(rows, columns)] = 255
    return mask[::-1].copy()


def _with_y_up(points):
    return points * [1.0, -1.0]


def _opencv(mask, merge):
    import cv2

    method = cv2.CHAIN_APPROX_SIMPLE if merge else cv2.CHAIN_APPROX_NONE
    return _with_y_up(max(cv2.findContours(mask, cv2.RETR_EXTERNAL, method)[0], key=len)[:, 0])


TRACERS = {
    "skshape": lambda mask: read_shapes(mask, objects="largest").curves[0],
    "scikit-image": lambda mask: _with_y_up(max(find_contours(mask), key=len)[:, ::-1]),
    "scikit-image, level 0.5": lambda mask: _with_y_up(
        max(find_contours(mask, 0.5), key=len)[:, ::-1]
    ),
    "OpenCV": lambda mask: _opencv(mask, merge=False),
    "OpenCV, merged": lambda mask: _opencv(mask, merge=True),
}


def trace(curve, tracer="skshape"):
    return TRACERS[tracer](to_mask(curve))


def draw_population(name, radius, count, rng):
    """Give smooth outlines of one kind, at any angle and any place within a pixel."""
    angles, curves = np.linspace(0, 2 * np.pi, 400, endpoint=False), []
    for _ in range(count):
        waves = np.cos(np.arange(6)[:, None] * angles + rng.uniform(0, 7, (6, 1)))
        aspect = rng.uniform(1, 1.4)
        radii = {
            "blobs": 1 + rng.normal(0, 0.05, 4) @ waves[2:],
            "ellipses": 1 / np.hypot(np.cos(angles) / aspect, np.sin(angles) * aspect),
            "near circles": 1 + rng.normal(0, 0.02, 2) @ waves[2:4],
            "flowers": 1 + rng.normal([0, 0.25], [0.04, 0.03]) @ waves[[2, 5]],
        }[name]
        points = radius * radii * np.exp(1j * (angles + rng.uniform(0, 7)))
        curves.append(points.view(float).reshape(-1, 2) + rng.random(2))
    return curves
