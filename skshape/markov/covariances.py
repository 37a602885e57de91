"""Covariances of steps that stay invertible, and comparable between classes, with few curves."""

import numpy as np

from skshape.arrays import FloatArray

_POOLED_CURVES = 4.0  # how many curves the pooled covariance counts for
_PRIOR_CURVES = 0.5  # and how many the prior counts for within that
_FLOOR = 1e-4  # of the prior's variances
_PRIOR_LOG_SIZE_VARIANCE = 0.1**2


def _prior_variances(lags: tuple[int, ...], n_steps: int, n_dims: int) -> FloatArray:
    """Give (n_lags, n_coordinates): what to expect of a class of one curve of unit radius."""
    reach = np.array([2 * np.pi * lag / n_steps if lag else 1.0 for lag in lags])
    n_angles = 1 if n_dims == 2 else 3
    deviations = np.full((len(lags), n_angles + n_dims), 0.25)
    deviations[:, n_angles:] = 0.15 * np.minimum(reach, 2)[:, None]
    return deviations**2


def _to_start_frame(means: FloatArray) -> FloatArray:
    """Give the rotations that carry coordinates at each mean into the frame its step starts in."""
    if means.shape[-1] == 3:
        turns = np.zeros_like(means)
        turns[..., 0, 0], turns[..., 1:, 1:] = 1, means[..., :2, :2]
    else:
        turns = np.zeros((*means.shape[:-2], 6, 6))
        turns[..., :3, :3] = turns[..., 3:, 3:] = means[..., :3, :3]
    return turns


def shrinkage_for(n_members: int, shrinkage: float | None) -> float:
    """Give the share of the pooled covariance. By default it fades as members grow."""
    if n_members == 1:
        return 1.0
    return _POOLED_CURVES / (_POOLED_CURVES + n_members - 1) if shrinkage is None else shrinkage


def shrink_covariances(
    means: FloatArray,
    scatters: FloatArray,
    counts: np.ndarray,
    shares: FloatArray,
    lags: tuple[int, ...],
) -> FloatArray:
    """Blend each step's covariance (equation 14) with the one pooled over steps and chains.

    Demisse et al. drop the principal directions that do not vary, with no rank. Here every class
    keeps them all, over the same floor, so that its likelihood can be compared with another's.

    Parameters
    ----------
    means, scatters : ndarray of shape (n_chains, n_steps, n_lags, size, size)
    counts, shares : ndarray of shape (n_chains,)
        Members, and the share of the pooled covariance.
    lags : tuple of int
    """
    n_dims, identity = means.shape[-1] - 1, np.eye(scatters.shape[-1])
    prior = _prior_variances(lags, means.shape[1], n_dims)
    floor = _FLOOR * prior[:, None] * identity
    if 1 in lags:  # a step of 1 runs along its own tangent, and does not twist about it
        prior[lags.index(1), [2] if n_dims == 2 else [0, 4, 5]] = 0
    turns = _to_start_frame(means)
    pooled = (turns @ scatters @ turns.swapaxes(-1, -2)).sum(axis=0).mean(axis=0)
    pooled += _PRIOR_CURVES * prior[:, None] * identity
    pooled /= _PRIOR_CURVES + (counts - 1).sum()
    own_weights = ((1 - shares) / np.maximum(counts - 1, 1)).reshape(-1, 1, 1, 1, 1)
    targets = turns.swapaxes(-1, -2) @ pooled @ turns
    return own_weights * scatters + shares.reshape(own_weights.shape) * targets + floor


def log_size_variance(groups: list[FloatArray]) -> float:
    """Give the variance of log size within the groups, pooled."""
    scatter = sum(len(sizes) * np.log(sizes).var() for sizes in groups)
    n_free = sum(len(sizes) - 1 for sizes in groups)
    return float((scatter + _PRIOR_CURVES * _PRIOR_LOG_SIZE_VARIANCE) / (n_free + _PRIOR_CURVES))
