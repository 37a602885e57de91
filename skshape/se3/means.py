"""Karcher means of rigid motions, by geomstats, which is imported on first use."""

import warnings
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from skshape.arrays import FloatArray
from skshape.se3.motions import log, nearest_rotations

_TOLERANCE = 1e-8


def special_euclidean(n_dims: int = 3) -> Any:
    """Give the geomstats space on which means are taken.

    Parameters
    ----------
    n_dims : {2, 3}, default=3
        The plane, or space.

    Returns
    -------
    geomstats.geometry.special_euclidean.SpecialEuclideanMatrices
        With the product metric of Demisse et al., equation 11.
    """
    from skshape.se3.group import SPACES

    return SPACES[n_dims]


def _chordal_mean(motions: FloatArray) -> FloatArray:
    """Average the matrices, and take the nearest motion."""
    mean = motions.mean(axis=0)
    mean[:, :-1, :-1] = nearest_rotations(mean[:, :-1, :-1])
    return mean


def karcher_mean(motions: FloatArray, *, max_iter: int = 200) -> FloatArray:
    """Give the Karcher (Fréchet) mean of motions over the first axis.

    It minimises equation 12 of Demisse et al. by their Algorithm 1. The update that they print
    leaves the rotation group; this one is ``H exp(mean_i log(H^T H_i))``.

    Parameters
    ----------
    motions : ndarray of shape (n_samples, ..., 4, 4) or (n_samples, ..., 3, 3)
    max_iter : int, default=200
        A ConvergenceWarning is raised if more steps are needed.

    Returns
    -------
    ndarray of shape (..., 4, 4) or (..., 3, 3)

    References
    ----------
    Demisse, Aouada and Ottersten, "Template-based statistical shape modelling on deformation
    space", ICIP 2015.

    Examples
    --------
    >>> from skshape.se3 import exp
    >>> log(karcher_mean(exp(np.array([[0.2, 1, 0], [0.6, 3, 2]])))).round(9)
    array([0.4, 2. , 1. ])
    """
    from skshape.se3.group import descend

    motions = np.asarray(motions, dtype=np.float64)
    if motions.ndim < 3 or not motions.size or not np.isfinite(motions).all():
        raise ValueError("motions must be a finite, non-empty array (n_samples, ..., 4, 4).")
    flat = motions.reshape(len(motions), -1, *motions.shape[-2:])
    means, moving = _chordal_mean(flat), np.arange(flat.shape[1])
    # Most positions settle at once, so each round goes on with the rest alone. In the plane the
    # first step is exact, unless it carries the far side of the circle past a sample.
    n_steps, done = 1 if flat.shape[-1] == 3 else 2, 0
    while len(moving) and done < max_iter:
        n_steps = min(n_steps, max_iter - done)
        means[moving] = descend(flat, means[moving], _TOLERANCE, n_steps)
        turn = log(flat, means[moving])[..., : 1 - flat.shape[-1]].mean(axis=0)
        unsettled = np.abs(turn).max(axis=-1) > _TOLERANCE
        flat, moving = np.compress(unsettled, flat, axis=1), moving[unsettled]
        done, n_steps = done + n_steps, 2 * n_steps
    if len(moving):
        message = f"{len(moving)} Karcher means had not settled after {max_iter} steps."
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
    return means.reshape(motions.shape[1:])
