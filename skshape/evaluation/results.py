"""What tuning and evaluation find."""

from typing import Any, NamedTuple

import numpy as np

from skshape.arrays import FloatArray, IntArray


class Tuning(NamedTuple):
    """Held-out results for each setting of ``n_points`` and ``mirror``.

    Attributes
    ----------
    settings : list of dict
    errors, log_losses : ndarray of shape (n_settings,)
    """

    settings: list[dict[str, Any]]
    errors: FloatArray
    log_losses: FloatArray

    @property
    def best_params(self) -> dict[str, Any]:
        """The setting of least log loss, which still tells settings apart when none errs."""
        return self.settings[self.log_losses.argmin()]


class Evaluation(NamedTuple):
    """Each curve's prediction by a classifier that was tuned and fitted without it.

    Attributes
    ----------
    labels, predicted : ndarray of shape (n_curves,)
    confidences : ndarray of shape (n_curves,)
        The probability given to the predicted class.
    folds : ndarray of shape (n_curves,)
    tunings : list of Tuning
        One for each fold, from the other folds alone.
    """

    labels: np.ndarray
    predicted: np.ndarray
    confidences: FloatArray
    folds: IntArray
    tunings: list[Tuning]

    @property
    def accuracy(self) -> float:
        """The share of curves that were classified right."""
        return float(np.mean(self.labels == self.predicted))

    @property
    def fold_accuracies(self) -> FloatArray:
        """The accuracy in each fold."""
        return np.bincount(self.folds, self.labels == self.predicted) / np.bincount(self.folds)

    @property
    def mistakes(self) -> IntArray:
        """The indices of the curves that were classified wrong."""
        return np.flatnonzero(self.labels != self.predicted)

    @property
    def tuning(self) -> Tuning:
        """The folds' tunings, averaged."""
        settings, errors, log_losses = zip(*self.tunings, strict=True)
        return Tuning(settings[0], np.mean(errors, axis=0), np.mean(log_losses, axis=0))

    def summary(self) -> dict[str, Any]:
        """Give the main figures, and the setting to use."""
        return {
            "n_curves": len(self.labels),
            "n_classes": len(np.unique(self.labels)),
            "n_folds": len(self.tunings),
            "accuracy": self.accuracy,
            "accuracy_std": float(self.fold_accuracies.std(ddof=1)),
            "n_mistakes": len(self.mistakes),
            **self.tuning.best_params,
        }
