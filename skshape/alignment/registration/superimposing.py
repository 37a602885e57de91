"""Generalised Procrustes analysis of points that already correspond."""

import numpy as np

from skshape.alignment.comparison import first_least
from skshape.alignment.registration.smoothing import standardize
from skshape.arrays import FloatArray
from skshape.se3.motions import nearest_rotations


def procrustes_mean(points: FloatArray, can_turn: bool) -> FloatArray:
    """Give the mean, at unit centroid size, of curves that roughly face one way."""
    mean = standardize(points.mean(axis=0))[0]
    n_dims = mean.shape[1]
    axes = points.swapaxes(1, 2).reshape(-1, len(mean))  # so that a round is two matrix products
    for _ in range(100 if can_turn else 0):
        turns = nearest_rotations((axes @ mean).reshape(-1, n_dims, n_dims))
        previous, mean = mean, standardize(axes.T @ turns.reshape(-1, n_dims))[0]
        if np.linalg.norm(mean - previous) < 1e-9:
            break
    return mean


def principal_pose(curve: FloatArray) -> FloatArray:
    """Turn a centred curve so that its longest axis is x, and its next longest is y."""
    axes = np.linalg.eigh(curve.T @ curve)[1][:, ::-1]
    along = curve @ axes
    axes *= np.where(along[first_least(-np.abs(along.T)), np.arange(len(axes))] < 0, -1, 1)
    axes[:, -1] *= np.sign(np.linalg.det(axes))
    return curve @ axes
