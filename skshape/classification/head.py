"""From features to calibrated class probabilities, and to how strange a curve is."""

from contextlib import nullcontext
from typing import Annotated, NamedTuple

import numpy as np

from skshape.arrays import FloatArray, IntArray
from skshape.classification.calibration import calibrate
from skshape.classification.ridge import fit_kernel_ridge, gaussian, squared_distances
from skshape.threads import lone_blas

_USUAL_FACTORS = np.array([24.0, 0.5])  # of a score and a log prior, where few curves say better
_CLOSE = 0.3  # scores this far apart are rivals; a clear member leads by about 1
_FAMILIAR = 0.85  # the share of held-out curves whose logits are less than halved
_FEWEST_FOR_THREADS = 1500  # curves, from which BLAS's own threads pay


class Head(NamedTuple):
    """A kernel ridge on the features, with its calibration."""

    centres: Annotated[FloatArray, "n_centres, n_costs"]
    coefficients: Annotated[FloatArray, "n_centres, n_classes"]
    boosts: Annotated[FloatArray, "n_classes", "positive"]
    slope: Annotated[float, "positive"]
    offsets: Annotated[FloatArray, "n_classes"]
    usual_strangeness: Annotated[FloatArray, "n_held_out", "non-negative"]  # sorted
    n_held_out: int

    def _axes(self) -> dict[str, int]:
        return {"n_held_out": self.n_held_out}

    def score(self, features: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Give scores (n_curves, n_classes), near 1 for a curve's class, and its strangeness."""
        # In single precision, a row's rounding would depend on its place in the batch.
        squares = squared_distances(features.astype(np.float64), self.centres)
        scores = gaussian(squares) @ self.coefficients
        return scores, _strangeness(scores, squares.min(axis=1))

    def judge(self, features: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Give the logits (n_curves, n_classes) and the strangeness of each curve."""
        scores, strangeness = self.score(features)
        trust = _trust(strangeness, self.usual_strangeness)
        return trust[:, None] * (
            self.slope * _leads(scores * self.boosts) + self.offsets
        ), strangeness


def _leads(scores: FloatArray) -> FloatArray:
    """Give each score less the best, shrunk where it is far behind, as errors have long tails."""
    return -_CLOSE * np.log1p((scores.max(axis=1, keepdims=True) - scores) / _CLOSE)


def _strangeness(scores: FloatArray, gaps: FloatArray) -> FloatArray:
    """Multiply how far the scores are from naming one class by how far the nearest centre is."""
    misses = np.square(scores).sum(axis=1) - 2 * scores.max(axis=1) + 1
    return np.sqrt(np.maximum(misses, 0)) * gaps


def _trust(strangeness: FloatArray, usual: FloatArray) -> FloatArray:
    """Give the factor that flattens a strange curve's probabilities, and keeps their order."""
    if not len(usual):
        return np.ones(len(strangeness))
    limit = np.quantile(usual, _FAMILIAR) + 1 / len(usual)  # a few curves understate the spread
    return 1 / (1 + (strangeness / limit) ** 2)


def fit_head(
    features: FloatArray, labels: IntArray, weights: FloatArray, rng: np.random.RandomState
) -> Head:
    """Fit to the features of distinct curves, of which the first become the centres."""
    counts, totals = np.bincount(labels), np.bincount(labels, weights)
    balanced = weights / totals[labels]
    with lone_blas if len(labels) < _FEWEST_FOR_THREADS else nullcontext():
        ridge = fit_kernel_ridge(features, labels, balanced / balanced.mean(), rng)
    # A class of n curves misses about 1 / n of its members' variety, and scores so much less.
    boosts, log_shares = (counts + 0.55) / (counts - 0.55), np.log(totals / totals.mean())
    kept = counts[labels[ridge.rows]] > 1  # a curve alone in its class cannot be held out
    rows, scores = ridge.rows[kept], ridge.scores[kept]
    strangeness = _strangeness(scores, ridge.gaps[kept])
    kinds = np.stack(np.broadcast_arrays(_leads(scores * boosts), log_shares), axis=-1)
    kinds *= _trust(strangeness, strangeness)[:, None, None]
    # Nor does such a class compete here: it would always lose, and seem to deserve it.
    rivals = np.flatnonzero(counts > 1)
    truths = np.searchsorted(rivals, labels[rows])
    slope, prior = calibrate(kinds[:, rivals], truths, weights[rows], _USUAL_FACTORS)
    centres = features[: len(ridge.coefficients)].astype(np.float64)
    calibration = boosts, float(slope), prior * log_shares, np.sort(strangeness), len(strangeness)
    return Head(centres, ridge.coefficients, *calibration)
