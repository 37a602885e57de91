"""The head of a model from a version-1 file.

Such a file lacks the dense samples that its features were measured on, so no fit could give its
answers again. It keeps its own features, and the linear scores that it had learnt on them.
"""

from typing import Annotated, NamedTuple

import numpy as np
from scipy.special import softmax

from skshape.alignment.correspondence import OrientedCurves
from skshape.arrays import FloatArray
from skshape.markov.mixture import Mixture


class LinearHead(NamedTuple):
    """Logits that are linear in the features, behind the methods of `Head`."""

    coefficients: Annotated[FloatArray, "n_costs, n_classes"]
    offsets: Annotated[FloatArray, "n_classes"]
    chain_weight: Annotated[float, "non-negative"] = 0.0

    @property
    def usual_strangeness(self) -> FloatArray:
        """No curve was held out."""
        return np.empty(0)

    def judge(self, features: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Give the logits (n_curves, n_classes), and zeros."""
        return features @ self.coefficients + self.offsets, np.zeros(len(features))

    def score(self, features: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Give each class's probability against a logit of 0 for none of them, and zeros."""
        logits, strangeness = self.judge(features)
        return softmax(np.pad(logits, [(0, 0), (0, 1)]), axis=1)[:, :-1], strangeness

    def settle_ties(
        self, logits: FloatArray, mixtures: list[Mixture], readings: OrientedCurves
    ) -> FloatArray:
        """Add how far each of the three leading classes' chains lag, by up to 3 nats a step."""
        is_leading = np.argsort(np.argsort(-logits)) < 3
        chains = np.full(logits.shape, -1e100)
        for index in np.flatnonzero(is_leading.any(axis=0)):
            rows, mixture = is_leading[:, index], mixtures[index]
            n_gaussians = np.prod(mixture.chains[0].means.shape[:2])
            chains[rows, index] = mixture.log_likelihoods(readings.take(rows)) / n_gaussians
        lags = np.maximum(chains - chains.max(axis=1, keepdims=True), -3)
        worst = lags.min(axis=1, keepdims=True, where=is_leading, initial=0)
        return logits + self.chain_weight * np.where(is_leading, lags, worst)
