"""Small curves for the shapelet tests."""

import numpy as np
from scipy.stats import special_ortho_group

KINDS = [(2, True), (2, False), (3, True), (3, False)]  # n_dims, closed
RECTANGLE = np.array([[0.0, 0.0], [2.0, 0.0], [2.0, 1.0], [0.0, 1.0]])


def circle(n_vertices=200):
    angles = np.linspace(0, 2 * np.pi, n_vertices, endpoint=False)
    return np.column_stack([np.cos(angles), np.sin(angles)])


def blob(rng, n_dims=2, closed=True, n_vertices=300):
    angles = np.linspace(0, 2 * np.pi, n_vertices, endpoint=False)
    waves = np.cos(np.arange(2, 10) * angles[:, None] + 7 * rng.random((2, 1, 8)))
    radii, heights = waves @ (0.3 / np.arange(2, 10))
    curve = np.column_stack([circle(n_vertices) * (1 + radii[:, None]), heights])[:, :n_dims]
    return curve if closed else curve[: 2 * n_vertices // 3]


def rewrite(curve, rng, closed=True, size=1.0, distance=10.0):
    """Give the same shape another start, direction, pose and size, and repeated vertices."""
    if closed:
        curve = np.roll(curve, rng.integers(len(curve)), axis=0)
    rotation = special_ortho_group.rvs(curve.shape[1], random_state=rng)
    curve = np.repeat(curve[::-1], rng.integers(1, 3, len(curve)), axis=0)
    return size * (curve @ rotation + distance)


def with_spur(curve, vertex):
    return np.insert(curve, vertex + 1, [curve[vertex] + 0.03, curve[vertex]], axis=0)


def rms(one, other):
    return np.sqrt(((one - other) ** 2).sum(axis=1).mean())


def radius(points):
    return rms(points, points.mean(axis=0))
