"""Specimens that each have a shape of their own, and several views."""

import numpy as np
import pandas as pd

from skshape.io import Shapes
from tests.figures import polar

QUICK = {"n_points": [16], "mirror": [False]}


def blob(rng, spread=0.1):
    return rng.normal(0, spread, (2, 4))


def outline(coefficients):
    angles = np.outer(np.arange(2, 6), np.linspace(0, 2 * np.pi, 80, endpoint=False))
    return polar(np.exp(coefficients[0] @ np.cos(angles) + coefficients[1] @ np.sin(angles)))


def views(rng, n_specimens=40, n_views=3, effect=0.0):
    """Give curves, two labels dealt to the specimens at random, and each curve's specimen."""
    labels = rng.permutation(np.arange(n_specimens) % 2)
    forms = [blob(rng) + effect * label * np.eye(2, 4) for label in labels]
    groups = np.repeat(np.arange(n_specimens), n_views)
    return [outline(forms[group] + blob(rng, 0.02)) for group in groups], labels[groups], groups


def in_pictures(X, y, pictures):
    table = pd.DataFrame({"picture": [f"{picture}.png" for picture in pictures]})
    return Shapes(X, np.asarray(y).astype(str), np.arange(len(X)).astype(str), True, {}, table)
