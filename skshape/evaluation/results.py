"""What tuning and evaluation find."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.metrics import r2_score

from skshape.arrays import FloatArray, IntArray
from skshape.evaluation.intervals import r2_interval, share_interval


class Tuning(NamedTuple):
    """Held-out results for each setting of ``n_points`` and ``mirror``.

    Attributes
    ----------
    settings : list of dict
        Each as parameters for the estimator.
    errors, log_losses : ndarray of shape (n_settings,)
        In a regression, the root mean square error and its log. They are NaN where there was
        only one setting, or too few groups to try any.
    """

    settings: list[dict[str, Any]]
    errors: FloatArray
    log_losses: FloatArray

    @property
    def best_params(self) -> dict[str, Any]:
        """The setting of least log loss, or the nearest to the defaults if none was tried."""
        if np.isnan(self.log_losses).all():
            return min(self.settings, key=lambda s: (abs(s["n_points"] - 64), s["mirror"]))
        return self.settings[np.nanargmin(self.log_losses)]


@dataclass(frozen=True, eq=False, repr=False)
class _HeldOut:
    labels: np.ndarray
    predicted: np.ndarray
    baseline_predicted: np.ndarray
    folds: IntArray
    groups: IntArray
    kept_together: str
    cautions: list[str]
    tunings: list[Tuning]

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self.labels):,} curves: see its describe()>"

    @property
    def tuning(self) -> Tuning:
        """The folds' tunings, averaged."""
        settings, errors, log_losses = zip(*self.tunings, strict=True)
        means = (pd.DataFrame(rows).mean().to_numpy() for rows in (errors, log_losses))
        return Tuning(settings[0], *means)

    def to_frame(self) -> pd.DataFrame:
        """Give each curve's result.

        Returns
        -------
        DataFrame
            ``label``, ``predicted``, the ``baseline``'s prediction, ``fold`` and ``group``, and for
            classes the ``probability`` of the predicted one.
        """
        columns = {"label": self.labels, "predicted": self.predicted, **self._more_columns()}
        rest = {"baseline": self.baseline_predicted, "fold": self.folds, "group": self.groups}
        return pd.DataFrame(columns | rest)

    def _more_columns(self) -> dict[str, np.ndarray]:
        return {}

    def _design(self) -> dict[str, Any]:
        return {"n_groups": int(self.groups.max()) + 1, "kept_together": self.kept_together}

    def _describe_folds(self) -> str:
        return f"Kept together in the {len(self.tunings)} folds: {self.kept_together}."


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(_HeldOut):
    """Each curve's prediction by a classifier that was tuned and fitted without its group.

    Attributes
    ----------
    labels, predicted, baseline_predicted : ndarray of shape (n_curves,)
        The true classes, the classifier's and the baseline's.
    confidences : ndarray of shape (n_curves,)
        The probability given to the predicted class.
    folds, groups : ndarray of shape (n_curves,)
        Numbered from 0. A group is never split between folds.
    kept_together : str
        What the groups are made of.
    cautions : list of str
        The warnings that were given, such as of a class that could not be tested.
    tunings : list of Tuning
        One for each fold, from the other folds alone.
    """

    confidences: FloatArray

    @property
    def accuracy(self) -> float:
        """The share of curves that were classified right."""
        return float(np.mean(self.labels == self.predicted))

    @property
    def accuracy_interval(self) -> tuple[float, float]:
        """The accuracy's 95% confidence interval, wider where a group's curves err together."""
        return share_interval(self.labels == self.predicted, self.groups)

    @property
    def recall(self) -> pd.Series:
        """The share of each class that was classified right."""
        return pd.Series(self.labels == self.predicted, name="recall").groupby(self.labels).mean()

    @property
    def balanced_accuracy(self) -> float:
        """The mean recall. Any guess scores one over the number of classes."""
        return float(self.recall.mean())

    @property
    def chance(self) -> float:
        """The accuracy of always guessing the largest class."""
        return float(np.unique(self.labels, return_counts=True)[1].max() / len(self.labels))

    @property
    def baseline_accuracy(self) -> float:
        """The accuracy of measurements and Fourier magnitudes, on the same folds."""
        return float(np.mean(self.labels == self.baseline_predicted))

    @property
    def baseline_recall(self) -> pd.Series:
        """The share of each class that the baseline classified right."""
        is_right = pd.Series(self.labels == self.baseline_predicted, name="baseline_recall")
        return is_right.groupby(self.labels).mean()

    @property
    def fold_accuracies(self) -> FloatArray:
        """The accuracy in each fold."""
        return np.bincount(self.folds, self.labels == self.predicted) / np.bincount(self.folds)

    @property
    def mistakes(self) -> IntArray:
        """The indices of the curves that were classified wrong."""
        return np.flatnonzero(self.labels != self.predicted)

    def _more_columns(self) -> dict[str, np.ndarray]:
        return {"probability": self.confidences}

    def summary(self) -> dict[str, Any]:
        """Give the main figures, the setting to use and each class's recall.

        Returns
        -------
        dict
            The row that ``skshape evaluate`` prints.
        """
        (low, high), recall = self.accuracy_interval, self.recall
        return {
            "n_curves": len(self.labels),
            "n_classes": len(recall),
            "n_folds": len(self.tunings),
            "accuracy": self.accuracy,
            "accuracy_std": float(self.fold_accuracies.std(ddof=1)),
            "n_mistakes": len(self.mistakes),
            **self.tuning.best_params,
            "accuracy_low": low,
            "accuracy_high": high,
            "balanced_accuracy": self.balanced_accuracy,
            "chance": self.chance,
            "baseline_accuracy": self.baseline_accuracy,
            **self._design(),
            **{f"recall_{label}": float(share) for label, share in recall.items()},
        }

    def describe(self) -> str:
        """Say what was found.

        Returns
        -------
        str
            One paragraph.
        """
        low, high = self.accuracy_interval
        verdict = ", which this does not clearly beat" if low <= self.chance else ""
        return (
            f"Accuracy {self.accuracy:.1%} (95% interval {low:.1%} to {high:.1%}). Always guessing "
            f"the largest class scores {self.chance:.1%}{verdict}. Measurements and Fourier "
            f"magnitudes score {self.baseline_accuracy:.1%}. Balanced accuracy "
            f"{self.balanced_accuracy:.1%}, where guessing scores {1 / len(self.recall):.1%}. "
            f"{self._describe_folds()}"
        )


@dataclass(frozen=True, eq=False, repr=False)
class RegressionEvaluation(_HeldOut):
    """Each curve's number, as predicted by a model that was tuned and fitted without its group.

    Attributes
    ----------
    labels, predicted, baseline_predicted : ndarray of shape (n_curves,)
        The true numbers, the model's and the baseline's.
    folds, groups : ndarray of shape (n_curves,)
        Numbered from 0. A group is never split between folds.
    kept_together : str
        What the groups are made of.
    cautions : list of str
        The warnings that were given.
    tunings : list of Tuning
        One for each fold, from the other folds alone.
    """

    @property
    def r2(self) -> float:
        """The share of the variance that was predicted. Always guessing the mean scores 0."""
        return float(r2_score(self.labels, self.predicted))

    @property
    def r2_interval(self) -> tuple[float, float]:
        """The 95% confidence interval of `r2`, by resampling whole groups."""
        return r2_interval(self.labels, self.predicted, self.groups)

    @property
    def rmse(self) -> float:
        """The root mean square error, in the labels' units."""
        return float(np.sqrt(np.mean((self.labels - self.predicted) ** 2)))

    @property
    def baseline_r2(self) -> float:
        """The `r2` of measurements and Fourier magnitudes, on the same folds."""
        return float(r2_score(self.labels, self.baseline_predicted))

    def summary(self) -> dict[str, Any]:
        """Give the main figures, and the setting to use.

        Returns
        -------
        dict
            The row that ``skshape evaluate --regression`` prints.
        """
        low, high = self.r2_interval
        return {
            "n_curves": len(self.labels),
            "n_folds": len(self.tunings),
            "r2": self.r2,
            "r2_low": low,
            "r2_high": high,
            "rmse": self.rmse,
            "chance_rmse": float(self.labels.std()),
            "baseline_r2": self.baseline_r2,
            **self.tuning.best_params,
            **self._design(),
        }

    def describe(self) -> str:
        """Say what was found.

        Returns
        -------
        str
            One paragraph.
        """
        low, high = self.r2_interval
        verdict = ", which this does not clearly beat" if low <= 0 else ""
        return (
            f"R² {self.r2:.2f} (95% interval {low:.2f} to {high:.2f}), with a root mean square "
            f"error of {self.rmse:.3g}. Always guessing the mean errs by {self.labels.std():.3g}"
            f"{verdict}. Measurements and Fourier magnitudes give R² {self.baseline_r2:.2f}. "
            f"{self._describe_folds()}"
        )
