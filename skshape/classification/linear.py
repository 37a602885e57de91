"""The head of a model from a version-1 file.

Such a file lacks the dense samples that its features were measured on, so no fit could give its
answers again. It keeps its own features, and the linear scores that it had learnt on them.
"""

from typing import Annotated, NamedTuple

import numpy as np
from scipy.special import softmax

from skshape.arrays import FloatArray


class LinearHead(NamedTuple):
    """Logits that are linear in the features, behind the methods of `Head`."""

    coefficients: Annotated[FloatArray, "n_costs, n_classes"]
    offsets: Annotated[FloatArray, "n_classes"]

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
