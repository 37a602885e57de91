"""The results of cross-validation."""

from typing import Any, Self

import numpy as np
from sklearn.metrics import confusion_matrix

from skshape.docstrings import parameters_of
from skshape.evaluation import Evaluation, RegressionEvaluation, Tuning
from skshape.plot.drawing import BLUE, GREY, INK, ORANGE, Display, shorten, write


class ConfusionDisplay(Display):
    """A confusion matrix that stays legible with many classes: only counts above 0 are written.

    Parameters
    ----------
    counts : ndarray of shape (n_classes, n_classes)
        A row for each true class, and a column for each predicted one.
    classes : ndarray of shape (n_classes,)
        Their names.
    """

    def __init__(self, counts: np.ndarray, classes: np.ndarray) -> None:
        self.counts, self.classes = counts, classes
        self.figsize = (min(4.2 + 0.14 * len(classes), 30),) * 2

    @classmethod
    @parameters_of(Display.plot)
    def from_evaluation(cls, evaluation: Evaluation, *, ax: Any = None) -> Self:
        """Count the held-out predictions.

        Parameters
        ----------
        evaluation : Evaluation
            From `skshape.evaluation.evaluate`.
        ax

        Returns
        -------
        ConfusionDisplay
            Already drawn.
        """
        counts = confusion_matrix(evaluation.labels, evaluation.predicted)
        return cls(counts, np.unique(evaluation.labels)).plot(ax)

    def _draw(self, ax: Any) -> list[Any]:
        shares = self.counts / self.counts.sum(axis=1, keepdims=True)
        artists = [ax.imshow(np.sqrt(shares), cmap="Blues", vmin=0, vmax=1, interpolation="none")]
        size = 7.5 if len(self.classes) > 12 else 10
        for row, column in np.argwhere(self.counts):
            colour = "white" if shares[row, column] > 0.35 else INK
            artists.append(
                write(ax, column, row, self.counts[row, column], color=colour, fontsize=size)
            )
        names = [shorten(label, 30) for label in self.classes]
        turn = 90 * (max(map(len, names)) > 2)
        ax.set_xticks(range(len(names)), names, rotation=turn, fontsize=size, parse_math=False)
        ax.set_yticks(range(len(names)), names, fontsize=size, parse_math=False)
        ax.set(xlabel="Predicted", ylabel="True")
        return artists


class PredictionDisplay(Display):
    """Held-out predictions of a number, against its true values.

    Parameters
    ----------
    scores : ndarray of shape (n_curves, 2)
        The true and the predicted values.
    """

    figsize = (6.0, 6.0)

    def __init__(self, scores: np.ndarray) -> None:
        self.scores = scores

    @classmethod
    @parameters_of(Display.plot)
    def from_evaluation(cls, evaluation: RegressionEvaluation, *, ax: Any = None) -> Self:
        """Draw a dot for each curve.

        Parameters
        ----------
        evaluation : RegressionEvaluation
            From `skshape.evaluation.evaluate_regression`.
        ax

        Returns
        -------
        PredictionDisplay
            Already drawn.
        """
        return cls(np.column_stack([evaluation.labels, evaluation.predicted])).plot(ax)

    def _draw(self, ax: Any) -> list[Any]:
        ends = self.scores.min(), self.scores.max()
        ax.set(xlabel="True", ylabel="Predicted", aspect="equal")
        dots = ax.scatter(*self.scores.T, s=20, color=BLUE, alpha=0.6, lw=0)
        return [dots, *ax.plot(ends, ends, color=GREY, zorder=0)]


class TuningDisplay(Display):
    """Held-out error against ``n_points``, with and without mirror images.

    Parameters
    ----------
    tuning : Tuning
        From `skshape.evaluation.tune`.
    """

    figsize = (5.0, 3.4)

    def __init__(self, tuning: Tuning) -> None:
        self.tuning = tuning

    @classmethod
    @parameters_of(Display.plot)
    def from_evaluation(cls, evaluation: Evaluation, *, ax: Any = None) -> Self:
        """Draw the errors that the tuning found.

        Parameters
        ----------
        evaluation : Evaluation
            From `skshape.evaluation.evaluate`, with more than one setting.
        ax

        Returns
        -------
        TuningDisplay
            Already drawn.
        """
        return cls(evaluation.tuning).plot(ax)

    def _draw(self, ax: Any) -> list[Any]:
        rows = [
            (s["n_points"], s["mirror"], 100 * e) for s, e in zip(*self.tuning[:2], strict=True)
        ]
        artists = []
        for mirror, style in (
            (False, {"color": BLUE, "marker": "o"}),
            (True, {"color": ORANGE, "marker": "s", "ls": "--"}),
        ):
            if points := sorted((count, error) for count, kind, error in rows if kind == mirror):
                artists += ax.plot(
                    *np.transpose(points), label=f"mirror={mirror}", clip_on=False, **style
                )
        ax.set(xlabel="n_points", ylabel="Error (%)", xticks=sorted({row[0] for row in rows}))
        ax.set_ylim(0, np.nanmax([*(115 * self.tuning.errors), 1]))
        return [*artists, ax.legend(frameon=False)]
