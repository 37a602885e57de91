"""Classify curves with a Markov model of each class."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_softmax
from sklearn.base import ClassifierMixin
from sklearn.utils import check_random_state

from skshape.alignment.comparison import Comparison
from skshape.alignment.correspondence import Readings
from skshape.alignment.evidence import fit_evidence
from skshape.alignment.views import Views
from skshape.arrays import Curves, FloatArray, Seed
from skshape.base import AligningEstimator, check_labels
from skshape.markov.decision import (
    USUAL_DISCRIMINANT_WEIGHTS,
    USUAL_LIKELIHOOD_WEIGHTS,
    discriminant_scores,
    likelihood_scores,
)
from skshape.markov.discriminant import calibrate, fit_discriminants
from skshape.markov.model import fit_class_models
from skshape.parameters import check_option
from skshape.threads import batches, run_each


class SE3MarkovClassifier(ClassifierMixin, AligningEstimator):
    """Classify outlines, open curves and curves in space by their shape.

    Each class is an `SE3MarkovModel`. By default their likelihoods are weighed with a linear
    discriminant on elastic and pooled costs, and the weights are calibrated on held-out scores.
    The paper's model is ``n_points=40, align=None, lags=(1,), n_components=1,
    decision="likelihood"``.

    Parameters
    ----------
    n_points, closed, align, mirror, directed, normalize_size, normalize_rotation, n_jobs
        As in `pairwise_shape_distances`.
    lags, n_components, shrinkage
        As in `SE3MarkovModel`.
    decision : {"discriminant", "likelihood"}, default="discriminant"
        With ``"likelihood"`` the class models alone decide, by equation 15.
    priors : array-like of shape (n_classes,), optional
        How common the classes are, in the order of ``classes_``. By default the discriminant
        follows the training set, and the likelihood, as in the paper, takes them as equal.
    random_state : int, RandomState or None, default=0
        Draws the curves and descriptors that costs are measured to.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    models_ : dict
        The fitted `SE3MarkovModel` of each label.

    Examples
    --------
    >>> from skshape.datasets import load_glyphs
    >>> glyphs = load_glyphs("AGS")
    >>> classifier = SE3MarkovClassifier().fit(glyphs.curves[1:], glyphs.labels[1:])
    >>> classifier.predict(glyphs.curves[:1]).tolist()
    ['A']
    """

    def __init__(
        self,
        *,
        n_points: int = 64,
        closed: bool = True,
        align: str | None = "elastic",
        mirror: bool = False,
        directed: bool = False,
        normalize_size: bool = True,
        normalize_rotation: bool = True,
        lags: Sequence[int] | None = None,
        n_components: int = 3,
        shrinkage: float | None = None,
        decision: str = "discriminant",
        priors: ArrayLike | None = None,
        random_state: Seed = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_points = n_points
        self.closed = closed
        self.align = align
        self.mirror = mirror
        self.directed = directed
        self.normalize_size = normalize_size
        self.normalize_rotation = normalize_rotation
        self.lags = lags
        self.n_components = n_components
        self.shrinkage = shrinkage
        self.decision = decision
        self.priors = priors
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Curves, y: ArrayLike) -> Self:
        """Fit a model to each class, then the discriminant and the calibration."""
        check_option(self.decision, "decision", ("discriminant", "likelihood"))
        curves, comparison = self._check_training(X)
        classes, labels = np.unique(check_labels(y, n_curves=len(curves)), return_inverse=True)
        offsets = self._log_prior_offsets(np.bincount(labels))
        readings, views = self._sample(curves, comparison, with_views=self.decision != "likelihood")
        models = fit_class_models(readings, labels, self.get_params())
        mixtures = [model.mixture_ for model in models]
        if views is None:
            evidence = coefficients = None
            held_out = likelihood_scores(mixtures, readings, labels, self.n_jobs)
            usual = USUAL_LIKELIHOOD_WEIGHTS
        else:
            rng = check_random_state(self.random_state)
            evidence, features = fit_evidence(views, labels, comparison, rng, self.n_jobs)
            coefficients, linear = fit_discriminants(features, labels, evidence.n_elastic)
            held_out = discriminant_scores(linear, mixtures, readings, labels, self.n_jobs)
            usual = USUAL_DISCRIMINANT_WEIGHTS
        self.score_weights_, self.log_prior_offsets_ = calibrate(held_out, labels, usual), offsets
        self.classes_, self.models_ = classes, dict(zip(classes.tolist(), models, strict=True))
        self.evidence_, self.coefficients_ = evidence, coefficients
        return self._set_fitted(comparison, curves[0].shape[1])

    def _sample(
        self, curves: list[FloatArray], comparison: Comparison, *, with_views: bool
    ) -> tuple[Readings, Views | None]:
        """Read the curves for the chains. Only the discriminant needs their other views."""
        views = Views.of(curves, comparison, self.n_jobs) if with_views else None
        samples = comparison.sample(curves, self.n_jobs) if views is None else views.samples
        return Readings.of(samples, comparison), views

    def _log_prior_offsets(self, counts: np.ndarray) -> FloatArray:
        if len(counts) < 2:
            raise ValueError(
                "y has only one class, but a classifier needs two. To model one class, use "
                "SE3MarkovModel."
            )
        if self.priors is None:
            return np.zeros(len(counts))
        priors = np.asarray(self.priors, dtype=np.float64)
        if priors.shape != counts.shape or not (priors.min() >= 0 and np.isclose(priors.sum(), 1)):
            raise ValueError(
                f"priors must be {len(counts)} shares that add up to 1, one for each class in "
                f"sorted order; got {self.priors!r}."
            )
        offsets = np.where(priors > 0, np.log(np.maximum(priors, 1e-300)), -np.inf)
        return offsets if self.decision == "likelihood" else offsets - np.log(counts)

    def _scores(self, curves: list[FloatArray]) -> FloatArray:
        comparison, mixtures = self.comparison_, [model.mixture_ for model in self.models_.values()]
        readings, views = self._sample(curves, comparison, with_views=self.evidence_ is not None)
        if views is None or self.evidence_ is None or self.coefficients_ is None:
            return likelihood_scores(mixtures, readings, None, self.n_jobs)
        features = self.evidence_.transform(views, comparison, self.n_jobs)
        linear = np.tensordot(features, self.coefficients_, axes=1)
        return discriminant_scores(linear, mixtures, readings, None, self.n_jobs)

    def predict_log_proba(self, X: Curves) -> FloatArray:
        """Give the log of `predict_proba`."""
        curves = self._check_new(X)
        # One group at a time bounds the memory. The threads work within each.
        groups = (curves[batch] for batch in batches(len(curves), 32 * self.comparison_.batch_size))
        scores = np.concatenate(run_each(self._scores, groups, n_jobs=1))
        return log_softmax(scores @ self.score_weights_ + self.log_prior_offsets_, axis=1)

    def predict_proba(self, X: Curves) -> FloatArray:
        """Give calibrated probabilities (n_curves, n_classes), in the order of ``classes_``."""
        return np.exp(self.predict_log_proba(X))

    def decision_function(self, X: Curves) -> FloatArray:
        """Give log probabilities; for two classes, the log odds of the second, as (n_curves,)."""
        scores = self.predict_log_proba(X)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def predict(self, X: Curves) -> np.ndarray:
        """Give the most probable class of each curve."""
        best = self.predict_log_proba(X).argmax(axis=1)
        return self.classes_[best]
