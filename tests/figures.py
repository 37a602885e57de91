"""Small families of curves for the tests."""

import numpy as np

KINDS = [(True, 2), (False, 2), (True, 3), (False, 3)]
SQUARE = np.array([[0.0, 0], [1, 0], [1, 1], [0, 1]])
RECTANGLE = SQUARE * [2, 1]


def polar(radii):
    angles = np.linspace(0, 2 * np.pi, len(radii), endpoint=False)
    return np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])


CIRCLE = polar(np.ones(200))


def flower(n_lobes, rng, *, closed=True, n_dims=2, noise=0.03, n_vertices=None):
    """A lobed curve with no symmetry, and a little of its own."""
    t = np.linspace(0, 2 * np.pi, n_vertices or rng.integers(150, 250), endpoint=False)
    wobble = sum(rng.normal(0, noise) * np.cos(k * t + rng.uniform(0, 7)) for k in (1, 2, 3))
    curve = polar(1 + 0.35 * np.cos(n_lobes * t) + 0.1 * np.sin((n_lobes + 1) * t + 1) + wobble)
    if n_dims == 3:
        curve = np.column_stack([curve, 0.4 * np.sin(2 * t + 0.5) + 0.2 * np.cos(3 * t)])
    return curve if closed else curve[: 2 * len(curve) // 3]


def flowers(n_each=6, seed=0, **options):
    """Three classes, by their number of lobes."""
    rng = np.random.default_rng(seed)
    lobes = np.repeat([3, 4, 5], n_each)
    labels = np.repeat(["three", "four", "five"], n_each)
    return [flower(count, rng, **options) for count in lobes], labels


def helix(hand, rng):
    t = np.linspace(0, rng.uniform(11, 13), 120)
    return np.column_stack([hand * np.cos(t), np.sin(t), rng.uniform(0.25, 0.3) * t])


def subdivided(polygon, n_each):
    ends = np.roll(polygon, -1, axis=0)
    return np.concatenate(np.linspace(polygon, ends, n_each, endpoint=False, axis=1))
