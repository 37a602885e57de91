"""Linear discriminants on log costs, and the calibration of class scores."""

import numpy as np
from scipy.linalg import cholesky
from scipy.linalg.blas import dtrmm
from scipy.linalg.lapack import dtrtri
from scipy.optimize import minimize
from scipy.special import log_softmax

from skshape.arrays import FloatArray, IntArray
from skshape.threads import batches


def fit_discriminants(
    features: FloatArray, labels: IntArray, n_elastic: int
) -> tuple[FloatArray, FloatArray]:
    """Fit three discriminants, as `fit_ridges` does, for calibration to weigh.

    One is sharp, for distinct classes, and one smooth, for classes that overlap. The third sees
    only the first ``n_elastic`` features, the costs to landmarks, which noise disturbs least.
    """
    coefficients, held_out = fit_ridges(features, labels, (0.01, 0.3))
    elastic, elastic_held_out = fit_ridges(features[:, :n_elastic], labels, (0.02,))
    elastic = np.pad(elastic, [(0, len(coefficients) - n_elastic), (0, 0), (0, 0)])
    return np.dstack([coefficients, elastic]), np.dstack([held_out, elastic_held_out])


def fit_ridges(
    features: FloatArray, labels: IntArray, shrinkages: tuple[float, ...]
) -> tuple[FloatArray, FloatArray]:
    """Regress class indicators on centred features, once for each shrinkage.

    This is shrinkage LDA in its least-squares form, whose leave-one-out scores are exact and free.

    Returns
    -------
    coefficients : ndarray of shape (n_features, n_classes, n_shrinkages)
    held_out : ndarray of shape (n_curves, n_classes, n_shrinkages)
        ``features @ coefficients`` for each curve, had it been left out.
    """
    n_curves, n_features = features.shape
    features = features.astype(np.float64)
    targets = np.eye(labels.max() + 1)[labels] - np.bincount(labels) / n_curves
    is_wide = n_curves <= n_features
    gram = features @ features.T if is_wide else features.T @ features
    coefficients, held_out = [], []
    for shrinkage in shrinkages:
        factor = cholesky(gram + shrinkage * np.eye(len(gram)), lower=True, check_finite=False)
        whitening = dtrtri(factor, lower=True)[0]
        if is_wide:
            fitted = features.T @ (whitening.T @ (whitening @ targets))
            leverages = 1 - shrinkage * np.square(whitening).sum(axis=0)
        else:
            fitted = whitening.T @ (whitening @ (features.T @ targets))
            parts = (
                dtrmm(1, whitening, features[rows].T, lower=True)
                for rows in batches(n_curves, 4096)
            )
            leverages = np.concatenate([np.square(part).sum(axis=0) for part in parts])
        coefficients.append(fitted)
        misses = (targets - features @ fitted) / (1 - 1 / n_curves - leverages)[:, None]
        held_out.append(targets - misses)
    return np.stack(coefficients, axis=-1), np.stack(held_out, axis=-1)


def calibrate(scores: FloatArray, labels: IntArray, usual: FloatArray) -> FloatArray:
    """Find positive weights for which ``softmax(scores @ weights)`` is right as often as it says.

    ``scores`` (n_curves, n_classes, n_kinds) must be held out. The weights are drawn towards
    ``usual`` and the targets softened, as Platt does, so that a set without a mistake does not
    end in certainty.
    """
    counts = np.bincount(labels)
    has_classmate = counts[labels] > 1  # a curve alone in its class cannot be held out
    scores, labels = scores[has_classmate], labels[has_classmate]
    doubt = 0.5 / (len(labels) + 2)
    targets = (1 - doubt) * np.eye(len(counts))[labels] + doubt / len(counts)
    flat = scores.reshape(-1, len(usual))

    def loss(log_ratios: FloatArray) -> tuple[float, FloatArray]:
        weights = usual * np.exp(log_ratios)
        log_probabilities = log_softmax((flat @ weights).reshape(targets.shape), axis=1)
        gradient = (np.exp(log_probabilities) - targets).ravel() @ flat * weights
        return log_ratios @ log_ratios / 2 - (
            targets * log_probabilities
        ).sum(), gradient + log_ratios

    if not len(labels):
        return usual
    bounds = [(-8, 8)] * len(usual)
    found = minimize(
        loss, np.zeros(len(usual)), jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-10
    )
    return usual * np.exp(found.x)
