"""A Markov chain of rigid motions: one Gaussian for each step, at the steps' Karcher mean."""

from typing import Annotated, NamedTuple

import numpy as np

from skshape import se3
from skshape.arrays import FloatArray
from skshape.compiling import kernel, require_alike
from skshape.curves import Samples
from skshape.threads import batches

_MOTIONS_AT_ONCE = 20_000  # more would leave the cache


class Chain(NamedTuple):
    """Demisse et al.'s model of one group of curves, on steps of several lengths.

    A lag of 0 stands for the frame itself, which is modelled where orientation counts.
    """

    template: Annotated[FloatArray, "n_points, n_features", "float32"]  # descriptors to align to
    members: Annotated[Samples, "n_curves = n_members"]  # the training curves, aligned
    bends: Annotated[FloatArray, "n_bends, 2"]  # what frames in space are rolled to agree with
    means: Annotated[FloatArray, "n_steps, n_lags, n_dims + 1, n_dims + 1"]
    covariances: Annotated[FloatArray, "n_steps, n_lags, n_coordinates, n_coordinates"]
    log_size_variance: Annotated[float, "positive"]
    shrinkage: Annotated[float, "non-negative"]


def find_bends(frames: FloatArray, closed: bool) -> FloatArray:
    """Give the way the tangent is about to turn, in the two normals of (..., n_points, 4, 4)."""
    lag = max(frames.shape[-3] // 12, 1)
    return se3.frames_to_steps(frames, closed=closed, lags=lag)[..., 1:3, 0]


def roll_to_agree(frames: FloatArray, bends: FloatArray, closed: bool) -> FloatArray:
    """Fit the one roll that rotation-minimising frames leave free."""
    agreement = np.einsum("...si,...sj->ij...", find_bends(frames, closed), bends)
    angles = np.arctan2(agreement[1, 0] - agreement[0, 1], agreement[0, 0] + agreement[1, 1])
    return se3.roll_frames(frames, angles[..., None])


def _steps(frames: FloatArray, lags: tuple[int, ...], closed: bool) -> FloatArray:
    steps = se3.frames_to_steps(frames, closed=closed, lags=lags)
    if 0 in lags:
        steps[:, :, lags.index(0)] = frames[:, : steps.shape[1]]
    return steps


def fit_steps(
    points: FloatArray, lags: tuple[int, ...], closed: bool
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Give aligned curves' bends, their steps' Karcher means, and the scatter about those.

    The scatter is the sum of outer products in equation 14.
    """
    frames, bends = se3.curve_to_frames(points, closed=closed), np.empty((0, 2))
    if points.shape[-1] == 3:
        own = find_bends(frames, closed)
        most_bent = own[np.square(own).sum(axis=(1, 2)).round(6).argmax()]
        bends = find_bends(roll_to_agree(frames, most_bent, closed), closed).mean(axis=0)
        frames = roll_to_agree(frames, bends, closed)
    means, scatters = [], []
    for some in batches(len(lags), _MOTIONS_AT_ONCE // (points.shape[0] * points.shape[1])):
        steps = _steps(frames, lags[some], closed)
        means.append(se3.karcher_mean(steps))
        residuals = np.moveaxis(se3.log(steps, means[-1]), 0, -1)
        scatters.append(residuals @ residuals.swapaxes(-1, -2))
    return bends, np.concatenate(means, axis=1), np.concatenate(scatters, axis=1)


@kernel
def _whiten(residuals: FloatArray, covariances: FloatArray) -> FloatArray:
    """Solve each covariance's Cholesky factor against its residuals, in place.

    The shapes are (n_curves, n_gaussians, size) and (n_gaussians, size, size). Returns the logs
    of the factors' determinants.
    """
    n_curves, n_gaussians, size = residuals.shape
    factor, log_scales = np.empty((size, size)), np.empty(n_gaussians)
    for gaussian in range(n_gaussians):
        determinant = 1.0
        for row in range(size):
            for column in range(row + 1):
                rest = covariances[gaussian, row, column]
                for inner in range(column):
                    rest -= factor[row, inner] * factor[column, inner]
                # The diagonal holds its reciprocals.
                factor[row, column] = rest * factor[column, column] if column < row else rest**-0.5
            determinant /= factor[row, row]
        log_scales[gaussian] = np.log(determinant)
        for curve in range(n_curves):
            for row in range(size):
                rest = residuals[curve, gaussian, row]
                for inner in range(row):
                    rest -= factor[row, inner] * residuals[curve, gaussian, inner]
                residuals[curve, gaussian, row] = rest * factor[row, row]
    return log_scales


def whitened_residuals(
    chain: Chain, aligned: Samples, lags: tuple[int, ...], *, closed: bool, sized: bool
) -> tuple[FloatArray, FloatArray]:
    """Give how far each step lies from its mean, in standard deviations.

    Returns
    -------
    residuals : ndarray of shape (n_curves, n_steps, n_lags, n_coordinates)
        Where size counts, it is one more lag, with a single coordinate.
    log_scales : ndarray of shape (n_steps, n_lags)
        The log of what each Gaussian's density is divided by.
    """
    frames = se3.curve_to_frames(aligned.points, closed=closed)
    if len(chain.bends):
        frames = roll_to_agree(frames, chain.bends, closed)
    residuals = se3.log(_steps(frames, lags, closed), chain.means)
    size = residuals.shape[-1]
    require_alike(chain.covariances.shape, (*residuals.shape[1:], size))
    log_scales = _whiten(
        residuals.reshape(len(residuals), -1, size),
        np.require(chain.covariances, None, ["C", "W"]).reshape(-1, size, size),
    ).reshape(residuals.shape[1:3])
    log_scales += size / 2 * np.log(2 * np.pi)
    if sized:
        log_sizes = np.log(aligned.sizes) - np.log(chain.members.sizes).mean()
        residuals = np.pad(residuals, [(0, 0), (0, 0), (0, 1), (0, 0)])
        residuals[:, :, -1, 0] = log_sizes[:, None] / np.sqrt(chain.log_size_variance)
        log_scale = np.log(2 * np.pi * chain.log_size_variance) / 2
        log_scales = np.pad(log_scales, [(0, 0), (0, 1)], constant_values=log_scale)
    return residuals, log_scales


def leave_out(chain: Chain, squares: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Turn members' squared distances into what a chain fitted without each would give.

    The update is Sherman and Morrison's, and holds the alignment fixed. Returns the squared
    distances and the changes in log scale.
    """
    count = len(chain.members.sizes)
    if count == 1:
        return np.full_like(squares, np.inf), np.zeros_like(squares)
    inflation = count / (count - 1)
    left = np.maximum(1 - (1 - chain.shrinkage) / (count - 1) * inflation * squares, 0.01)
    return inflation**2 * squares / left, np.log(left) / 2
