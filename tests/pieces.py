"""Irregular curves at equal steps, and pieces of them."""

import numpy as np
from scipy.stats import special_ortho_group

from skshape.curves import resample


def blob(rng, plan=None, spread=0.05):
    """Draw an outline of 400 vertices, whose harmonics vary about those of a ``plan``."""
    angles, orders = np.linspace(0, 2 * np.pi, 400, endpoint=False), np.arange(2, 9)
    weights = rng.normal(0, spread, (7, 2)) @ [1, 1j] + (0 if plan is None else plan)
    points = np.exp(1j * angles + (np.exp(1j * np.outer(angles, orders)) @ weights).real)
    return resample(np.column_stack([points.real, points.imag]), 400, closed=True)


def fibre(rng, n_dims):
    times = np.linspace(0, 1, 300)[:, None]
    waves = np.cos(np.pi * times * np.arange(2, 10)) @ rng.normal(0, 0.06, (8, n_dims))
    return resample(2 * times * np.eye(n_dims)[0] + waves, 300, closed=False)


def arc(outline, start, share):
    return np.roll(outline, -round(start * len(outline)), axis=0)[: round(share * len(outline)) + 1]


def snapped(outline, start, share):
    return resample(arc(outline, start, share), len(outline), closed=True)


def moved(curve, rng):
    turn = special_ortho_group.rvs(curve.shape[1], random_state=rng)
    return rng.uniform(0.5, 2) * curve @ turn + rng.normal(0, 10, curve.shape[1])
