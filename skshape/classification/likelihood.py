"""Demisse, Aouada and Ottersten's equation 15: the class whose chains make a curve likeliest."""

from typing import Annotated, NamedTuple

import numpy as np

from skshape.alignment.correspondence import OrientedCurves
from skshape.arrays import FloatArray, IntArray
from skshape.classification.calibration import calibrate
from skshape.markov.mixture import Mixture
from skshape.threads import run_each

_USUAL_FACTOR = np.array([3.0])  # about how many of a curve's steps are independent


class LikelihoodRule(NamedTuple):
    """The calibration of the classes' log likelihoods for each step."""

    factor: Annotated[float, "positive"]
    usual_strangeness: Annotated[FloatArray, "n_held_out"]  # sorted
    n_held_out: int

    def _axes(self) -> dict[str, int]:
        return {"n_held_out": self.n_held_out}

    def judge(
        self, mixtures: list[Mixture], readings: OrientedCurves, n_jobs: int | None
    ) -> tuple[FloatArray, FloatArray]:
        """Give the logits (n_curves, n_classes) and the strangeness of each curve."""
        scores = _log_likelihoods(mixtures, readings, None, n_jobs)
        return self.factor * scores, -scores.max(axis=1)


def _score_class(task: tuple[Mixture, IntArray | None], readings: OrientedCurves) -> FloatArray:
    mixture, own = task
    return mixture.log_likelihoods(readings, own) / np.prod(mixture.chains[0].means.shape[:2])


def _log_likelihoods(
    mixtures: list[Mixture], readings: OrientedCurves, labels: IntArray | None, n_jobs: int | None
) -> FloatArray:
    """Give (n_curves, n_classes). With ``labels``, curves are held out of their own class."""
    tasks: list[tuple[Mixture, IntArray | None]] = []
    for index, mixture in enumerate(mixtures):
        own = None if labels is None else np.full(len(labels), -1)
        if own is not None:
            own[labels == index] = mixture.assignments
        tasks.append((mixture, own))
    return np.column_stack(run_each(_score_class, tasks, readings, n_jobs=n_jobs))


def fit_likelihood_rule(
    mixtures: list[Mixture], readings: OrientedCurves, labels: IntArray, n_jobs: int | None
) -> LikelihoodRule:
    """Calibrate on the training curves, but for those with no classmate to be scored by."""
    scores = _log_likelihoods(mixtures, readings, labels, n_jobs)
    kept = np.isfinite(scores).all(axis=1)
    [factor] = calibrate(scores[kept, :, None], labels[kept], np.ones(kept.sum()), _USUAL_FACTOR)
    return LikelihoodRule(float(factor), np.sort(-scores[kept].max(axis=1)), int(kept.sum()))
