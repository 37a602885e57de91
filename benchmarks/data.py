"""Public data sets, and the scrambling and splitting that every benchmark uses.

The sets are read from the folder ``SKSHAPE_SHARED``, by default ``shared`` beside the checkout.
"""

import os
from pathlib import Path

import numpy as np
from scipy.stats import special_ortho_group

SHARED = Path(os.environ.get("SKSHAPE_SHARED", Path(__file__).resolve().parents[2] / "shared"))
OUTPUT = Path(__file__).resolve().parent / "output"


def load(name, field="labels"):
    """Give the curves of ``data/<name>.npz`` and one of its per-curve fields."""
    with np.load(SHARED / "data" / f"{name}.npz") as file:
        return np.split(file["points"].astype(float), file["offsets"][1:-1]), file[field]


def scramble(curves, seed=0, *, closed=True, rotate=True, reverse=True):
    """Give each curve a random pose, size, start and direction."""
    rng = np.random.default_rng(seed)
    scrambled = []
    for curve in curves:
        n_dims = curve.shape[1]
        if closed:
            curve = np.roll(curve, rng.integers(len(curve)), axis=0)
        if reverse and rng.random() < 0.5:
            curve = curve[::-1]
        if rotate:
            curve = curve @ special_ortho_group.rvs(n_dims, random_state=rng)
        scrambled.append(curve * np.exp(rng.uniform(-1, 1)) + rng.normal(0, 100, n_dims))
    return scrambled


def split(labels, n_train, seed):
    """Draw ``n_train`` of each class for training (half of it, if it has too few to spare)."""
    rng = np.random.default_rng(seed)
    is_train = np.zeros(len(labels), bool)
    for label in np.unique(labels):
        members = rng.permutation(np.flatnonzero(labels == label))
        is_train[members[: n_train if len(members) > n_train else (len(members) + 1) // 2]] = True
    return np.flatnonzero(is_train), np.flatnonzero(~is_train)


def take(curves, index):
    return [curves[i] for i in index]


def scrambled(name, *, closed=True, **options):
    """Load a set, with every curve scrambled."""
    curves, labels = load(name)
    return scramble(curves, closed=closed, **options), labels


def splits(labels, n_train, count=10):
    """Give seeded splits. Seeds below 100 are left for choosing defaults."""
    return [split(labels, n_train, 100 + index) for index in range(count)]
