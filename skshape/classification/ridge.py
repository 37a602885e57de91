"""Ridge regression of class indicators on a Gaussian kernel, with exact held-out scores."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg import cholesky
from scipy.linalg.blas import dsyrk, dtrmm
from scipy.linalg.lapack import dtrtri
from scipy.sparse import csr_array

from skshape.arrays import FloatArray, IntArray
from skshape.threads import batches

_MOST_EXACT = 5000  # curves, up to which Nyström's approximation saves no time
_N_CENTRES = 3000  # of that approximation; a third more gained nothing
_STRENGTHS = (0.003, 0.03, 0.3)  # accuracy changes slowly, so one a decade is enough
_WIDTH = 15.0  # so 3 for 3,000 centres; two training curves' squared distance is 2 on average
_MOST_SCORES = 2**23  # that are held out, for memory's sake


class KernelRidge(NamedTuple):
    """A fit, and the held-out scores of some of its curves."""

    coefficients: FloatArray  # (n_centres, n_classes); the centres are the first curves
    rows: IntArray
    scores: FloatArray  # (n_rows, n_classes), each as if its curve had been left out
    gaps: FloatArray  # (n_rows,): the squared distance to the nearest other centre


def squared_distances(features: FloatArray, centres: FloatArray) -> FloatArray:
    """Give (n_curves, n_centres), in the precision of ``features``."""
    squares = features @ centres.T
    squares *= -2
    squares += np.einsum("ij,ij->i", features, features)[:, None]
    squares += (centres[:, None] @ centres[:, :, None]).ravel()  # which is faster than einsum
    return np.maximum(squares, 0, out=squares)


def gaussian(squares: FloatArray) -> FloatArray:
    """Turn squared distances (n_curves, n_centres) into a kernel that narrows with more centres."""
    return np.exp(squares * (squares.shape[1] ** 0.2 / -_WIDTH))


def _inverse_factor(matrix: FloatArray, ridges: FloatArray | float) -> FloatArray:
    """Give the inverse of the Cholesky factor of ``matrix + diag(ridges)``."""
    shifted = matrix.copy(order="F")
    shifted[np.diag_indices_from(shifted)] += ridges
    factor = cholesky(shifted, lower=True, overwrite_a=True, check_finite=False)
    return dtrtri(factor, lower=True, overwrite_c=True)[0]


def _apply_inverse(whitening: FloatArray, right: FloatArray) -> FloatArray:
    half = dtrmm(1.0, whitening, right, lower=True)
    return dtrmm(1.0, whitening, half, lower=True, trans_a=True, overwrite_b=True)


# Each solver takes a strength, and gives the coefficients and the held-out residuals of `rows`.
_Solver = Callable[[float], tuple[FloatArray, FloatArray]]


def _exact(kernel: FloatArray, targets: csr_array, weights: FloatArray, rows: IntArray) -> _Solver:
    def solve(strength: float) -> tuple[FloatArray, FloatArray]:
        whitening = _inverse_factor(kernel, strength / weights)
        coefficients = _apply_inverse(whitening, targets.toarray())
        precisions = np.einsum("ij,ij->j", whitening, whitening)
        return coefficients, coefficients[rows] / precisions[rows, None]

    return solve


def _nystrom(
    kernel: FloatArray,
    targets: csr_array,
    weights: FloatArray,
    rows: IntArray,
    features: FloatArray,
) -> _Solver:
    """Fit within the span of the centres, passing over the curves once."""
    centres, basis = features[: len(kernel)], _inverse_factor(kernel, _STRENGTHS[0] / 10)

    def coordinates(some: slice | IntArray) -> FloatArray:
        columns = gaussian(squared_distances(features[some], centres)).T
        return dtrmm(1.0, basis, columns, lower=True)

    gram = np.zeros(kernel.shape, order="F")
    moments = np.zeros((targets.shape[1], len(kernel)), np.float32)
    for batch in batches(len(features), 1024):
        part, roots = coordinates(batch), np.sqrt(weights[batch])
        part *= roots
        gram = dsyrk(1.0, part, beta=1.0, c=gram, lower=True, overwrite_c=True)
        present = np.unique(targets[batch].indices)
        moments[present] += targets[batch][:, present].T @ (part * roots).T
    held = coordinates(rows)

    def solve(strength: float) -> tuple[FloatArray, FloatArray]:
        whitening = _inverse_factor(gram, strength)
        fitted = _apply_inverse(whitening, moments.T)
        leverages = weights[rows] * np.square(dtrmm(1.0, whitening, held, lower=True)).sum(axis=0)
        residuals = (targets[rows] - held.T @ fitted) / (1 - leverages)[:, None]
        return dtrmm(1.0, basis, fitted, lower=True, trans_a=True, overwrite_b=True), residuals

    return solve


def fit_kernel_ridge(
    features: FloatArray, labels: IntArray, weights: FloatArray, rng: np.random.RandomState
) -> KernelRidge:
    """Fit at the strength whose leave-one-out error is least.

    Past 5,000 curves, Nyström's approximation keeps time and memory linear in them.
    """
    n_curves, n_classes = len(labels), labels.max() + 1
    targets = csr_array((np.ones(n_curves), labels, np.arange(n_curves + 1)))
    is_exact = n_curves <= _MOST_EXACT
    centres = features[: None if is_exact else _N_CENTRES].astype(np.float64)
    rows = np.sort(rng.permutation(n_curves)[: min(len(centres), _MOST_SCORES // n_classes)])
    kernel = squared_distances(centres, centres)
    squares = kernel[rows] if is_exact else squared_distances(features[rows], features[:_N_CENTRES])
    own = np.flatnonzero(rows < len(centres))
    squares[own, rows[own]] = np.inf
    gaps, kernel = squares.min(axis=1), gaussian(kernel)
    del centres, squares
    problem = kernel, targets, weights, rows
    solve = _exact(*problem) if is_exact else _nystrom(*problem, features)
    coefficients, residuals = min(
        map(solve, _STRENGTHS), key=lambda fit: weights[rows] @ np.square(fit[1]).sum(axis=1)
    )
    return KernelRidge(coefficients, rows, targets[rows] - residuals, gaps)
