"""The kinds of score that a classifier weighs, for each curve and class."""

import numpy as np

from skshape.alignment.correspondence import Readings
from skshape.arrays import BoolArray, FloatArray, IntArray
from skshape.markov.mixture import Mixture
from skshape.threads import run_each

# In the order of `discriminant_scores`.
USUAL_DISCRIMINANT_WEIGHTS = np.array([4.0, 4.0, 4.0, 1.0, 0.5])
USUAL_LIKELIHOOD_WEIGHTS = np.array([3.0])
_CLOSE = 0.5  # a third class has its chains consulted if its score is within this of the best
_WIDEST_LEAD = 3.0  # nats for each step, so that one wild Gaussian tail cannot decide alone


def _score_class(task: tuple[Mixture, IntArray, IntArray | None], readings: Readings) -> FloatArray:
    mixture, rows, own = task
    n_gaussians = np.prod(mixture.chains[0].means.shape[:2])
    return mixture.log_likelihoods(readings.take(rows), own) / n_gaussians


def _log_likelihoods(
    mixtures: list[Mixture],
    readings: Readings,
    wanted: BoolArray,
    labels: IntArray | None,
    n_jobs: int | None,
) -> FloatArray:
    """Give the log likelihood per step of the ``wanted`` (n_curves, n_classes), else -inf.

    ``labels`` are given for the training curves, which are then held out of their own class.
    """
    tasks = []
    for index in np.flatnonzero(wanted.any(axis=0)):
        rows, own = np.flatnonzero(wanted[:, index]), None
        if labels is not None:
            own = np.full(len(labels), -1)
            own[labels == index] = mixtures[index].assignments
        tasks.append((mixtures[index], rows, own if own is None else own[rows]))
    scores = np.full(wanted.shape, -np.inf)
    n_jobs = n_jobs if wanted.sum() > 32 else 1  # a few curves are done before threads start
    scores.T[wanted.T] = np.concatenate(run_each(_score_class, tasks, readings, n_jobs=n_jobs))
    return scores


def likelihood_scores(
    mixtures: list[Mixture], readings: Readings, labels: IntArray | None, n_jobs: int | None
) -> FloatArray:
    """Give (n_curves, n_classes, 1): each class's log likelihood per step (equation 15)."""
    everything = np.ones((len(readings.points), len(mixtures)), bool)
    return _log_likelihoods(mixtures, readings, everything, labels, n_jobs)[..., None]


def discriminant_scores(
    linear: FloatArray,
    mixtures: list[Mixture],
    readings: Readings,
    labels: IntArray | None,
    n_jobs: int | None,
) -> FloatArray:
    """Add to ``linear`` scores (n_curves, n_classes, 3) the chains' verdict and the frequencies.

    Only the leading two or three classes are scored. The others count as the worst of those.
    """
    counts = np.array([len(mixture.assignments) for mixture in mixtures])
    linear = linear + (counts / counts.sum())[:, None]
    scores = linear.mean(axis=-1)
    ranks = np.argsort(np.argsort(-scores))
    is_close = scores > scores.max(axis=1, keepdims=True) - _CLOSE
    wanted = ranks < 2 + is_close
    chains = np.maximum(_log_likelihoods(mixtures, readings, wanted, labels, n_jobs), -1e100)
    chains = np.maximum(chains - chains.max(axis=1, keepdims=True), -_WIDEST_LEAD)
    chains = np.where(wanted, chains, chains.min(axis=1, keepdims=True, where=wanted, initial=0))
    return np.dstack([linear, chains, np.broadcast_to(np.log(counts), chains.shape)])
