"""Write each part as the same subtree of shapelets, in its own frame, so that parts compare."""

from functools import cache
from typing import NamedTuple

import numpy as np

from skshape.arrays import FloatArray
from skshape.parts.cutting import interpolate_ring
from skshape.shapelets import evaluate_atoms, evaluate_base

ALONG = np.linspace(0, 1, 41)  # where a part is read, from foot to foot
_POSITIONS = (0.5, 0.1, 0.26, 0.42, 0.58, 0.74, 0.9)  # the parent, then six children
_WIDTHS = (1 / 6, *[0.1] * 6)
_N_COLUMNS = 2 + 2 * len(_POSITIONS)
N_FEATURES = 2 * _N_COLUMNS + 1
_LENGTH_WEIGHT = 0.6  # about how far a part of unit length moves for each unit of log length


class Subtrees(NamedTuple):
    """Parts, on any leading axes.

    Attributes
    ----------
    features : ndarray of shape (..., 33)
        The coefficients of the part at unit length, pointing along x; then its log length.
        Their distances are RMS distances between parts.
    directions : complex ndarray
        Unit vectors from the middle of the base to the part's centroid.
    residual_variances : ndarray
        The mean squared error of the subtree, in the outline's units.
    """

    features: FloatArray
    directions: np.ndarray
    residual_variances: FloatArray


@cache
def _template() -> FloatArray:
    """Give orthonormal columns that span the straight base, the parent and the children."""
    atoms = evaluate_atoms(ALONG, _POSITIONS, _WIDTHS, closed=False).reshape(len(ALONG), -1)
    columns = np.column_stack([np.ones(len(ALONG)), evaluate_base(ALONG, closed=False), atoms])
    orthonormal, triangle = np.linalg.qr(columns)
    return orthonormal * np.sign(triangle.diagonal()) * np.sqrt(len(ALONG))


def describe_parts(rings: np.ndarray, places: FloatArray) -> Subtrees:
    """Fit subtrees to complex outlines (n_curves, n_points) cut at (n_curves, n_parts, 3)."""
    starts, spans = places[..., :1], places[..., 2:] - places[..., :1]
    curves = interpolate_ring(rings, starts + spans * ALONG)
    curves -= (curves[..., :1] + curves[..., -1:]) / 2
    lengths = np.maximum(np.abs(np.diff(curves)).sum(axis=-1, keepdims=True) / 2, 1e-3)
    directions = np.exp(1j * np.angle(curves.mean(axis=-1)))
    weights = curves @ _template() / len(ALONG)
    residual_variances = (np.abs(curves - weights @ _template().T) ** 2).mean(axis=-1)
    weights /= directions[..., None] * lengths
    features = np.concatenate([weights.real, weights.imag, _LENGTH_WEIGHT * np.log(lengths)], -1)
    return Subtrees(features, directions, residual_variances)


def part_lengths(features: FloatArray) -> FloatArray:
    """Give half the arc length of each part, in RMS radii of its outline."""
    return np.exp(features[..., -1] / _LENGTH_WEIGHT)


def draw_parts(features: FloatArray) -> np.ndarray:
    """Give the complex points (..., 41) of parts that point along x from the origin."""
    weights = features[..., :_N_COLUMNS] + 1j * features[..., _N_COLUMNS:-1]
    return part_lengths(features)[..., None] * (weights @ _template().T)


def smooth_covariance() -> FloatArray:
    """Give the covariance of the features of a part that bends and swells, by one unit in all."""
    outwards = 1 - np.abs(2 * ALONG - 1)
    # Both flanks mostly move together, so that thin parts stay thin.
    together = np.outer(outwards, outwards) * np.exp(
        -2 * np.subtract.outer(outwards, outwards) ** 2
    )
    apart = np.exp(-12 * np.subtract.outer(ALONG, ALONG) ** 2)
    block = _template().T @ (together + 0.1 * apart) @ _template()
    covariance = np.zeros((N_FEATURES, N_FEATURES))
    covariance[:-1, :-1], covariance[-1, -1] = (
        np.kron(np.eye(2), block / (4 * np.trace(block))),
        0.5,
    )
    return covariance
