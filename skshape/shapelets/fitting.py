"""Coefficients for given atoms, by least squares."""

import numpy as np
from numpy.typing import ArrayLike

from skshape.arrays import FloatArray
from skshape.shapelets.atoms import evaluate_atoms, sample_positions
from skshape.shapelets.dictionary import RIDGE, base_columns
from skshape.shapelets.script import ShapeScript

MAX_POINTS = 4096


def check_points(points: ArrayLike) -> FloatArray:
    """Return samples as a float array. Unlike a curve, a residual may be zero or look unordered."""
    points = np.asarray(points, np.float64)
    if points.ndim != 2 or points.shape[1] not in (2, 3) or not 8 <= len(points) <= MAX_POINTS:
        raise ValueError(
            f"points has shape {points.shape}, but must be (n_points, 2 or 3) with 8 to "
            f"{MAX_POINTS} points. Take them with skshape.curves.resample."
        )
    if not np.isfinite(points).all():
        raise ValueError("points has NaN or infinity. Take them with skshape.curves.resample.")
    return points


def split_base(weights: FloatArray, closed: bool) -> tuple[FloatArray, FloatArray]:
    """Turn the weights (n_columns, n_dims) of `base_columns` into a centre and a base."""
    if len(weights) == 0:
        weights = np.zeros((3 if closed else 2, weights.shape[1]))
    return weights[0], weights[1:].T


def fit_script(
    points: ArrayLike,
    positions: ArrayLike,
    widths: ArrayLike,
    *,
    atom: str = "lobe",
    closed: bool = True,
    with_base: bool = True,
    ridge: float = RIDGE,
) -> ShapeScript:
    """Fit the coefficients of given atoms to sampled points, all at once.

    Parameters
    ----------
    points : array-like of shape (n_points, n_dims)
        A curve or a residual, at `sample_positions`. It is not resampled.
    positions, widths : array-like of shape (n_atoms,)
    atom : {"lobe", "paper"}, default="lobe"
    closed : bool, default=True
    with_base : bool, default=True
        Fit the centre and the base too. If False they are zero.
    ridge : float, default=1e-4
        The weight of the shapelets' energy, beside the mean squared error.

    Returns
    -------
    ShapeScript

    Examples
    --------
    >>> bump = evaluate_atoms(sample_positions(64, closed=True), [0.3], [0.05])[:, 0] * [3, 2]
    >>> fit_script(bump, [0.3], [0.05]).coefficients[0].diagonal().round(2)
    array([3., 2.])
    """
    points = check_points(points)
    n_points, n_dims = points.shape
    positions, widths = (np.array(each, np.float64, ndmin=1) for each in (positions, widths))
    at = sample_positions(n_points, closed=closed)
    atoms = evaluate_atoms(at, positions, widths, atom=atom, closed=closed).reshape(n_points, -1)
    base = base_columns(n_points, closed, with_base)
    design, n_base = np.hstack([base, atoms]), base.shape[1]
    penalties = np.repeat([0.0, ridge * n_points], [n_base, atoms.shape[1]])
    weights = np.linalg.solve(design.T @ design + np.diag(penalties), design.T @ points)
    coefficients = weights[n_base:].reshape(-1, 2, n_dims).transpose(0, 2, 1).copy()
    centre, base = split_base(weights[:n_base], closed)
    return ShapeScript(centre, base, positions, widths, coefficients, atom, bool(closed))
