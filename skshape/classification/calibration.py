"""Turn held-out scores into probabilities that are right as often as they say."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from skshape.arrays import FloatArray, IntArray
from skshape.threads import lone_blas


@lone_blas
def calibrate(
    scores: FloatArray, labels: IntArray, weights: FloatArray, usual: FloatArray
) -> FloatArray:
    """Find the positive factors for which ``softmax(scores @ factors)`` fits the labels best.

    ``scores`` (n_curves, n_classes, n_kinds) must be held out. The factors are drawn towards
    ``usual`` and the targets softened, as Platt does, so that a set without a mistake does not
    end in certainty.
    """
    if not len(labels):
        return usual
    doubt, weights = 0.5 / (len(labels) + 2), weights / weights.mean()
    wanted = (1 - doubt) * scores[np.arange(len(labels)), labels] + doubt * scores.mean(axis=1)
    wanted, flat = weights @ wanted, scores.reshape(-1, len(usual))

    def loss(log_ratios: FloatArray) -> tuple[float, FloatArray]:
        factors = usual * np.exp(log_ratios)
        logits = (flat @ factors).reshape(scores.shape[:2])
        log_chances = log_softmax(logits, axis=1)
        value = weights @ (logits[:, 0] - log_chances[:, 0]) - wanted @ factors
        slope = ((weights[:, None] * np.exp(log_chances)).ravel() @ flat - wanted) * factors
        return value + log_ratios @ log_ratios / 2, slope + log_ratios

    bounds = [(-8, 8)] * len(usual)
    found = minimize(
        loss, np.zeros(len(usual)), jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-10
    )
    return usual * np.exp(found.x)


def share_below(usual: FloatArray, values: FloatArray) -> FloatArray:
    """Give the share of the sorted ``usual`` values that lie clearly below each of ``values``."""
    if not len(usual):
        return np.full(len(values), np.nan)
    return np.searchsorted(usual, values - 1e-6 * np.abs(values) - 1e-12) / len(usual)
