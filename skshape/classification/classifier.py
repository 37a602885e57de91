"""Classify curves by their costs to Markov chains on SE(3)."""

from collections.abc import Sequence
from copy import copy
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_softmax
from sklearn.base import ClassifierMixin
from sklearn.utils import check_array, check_random_state
from sklearn.utils.validation import check_is_fitted

from skshape.alignment.comparison import Comparison
from skshape.alignment.correspondence import OrientedCurves
from skshape.alignment.pairwise import pairwise_shape_distances
from skshape.alignment.partial.pieces import check_pieces
from skshape.arrays import Curves, FloatArray, IntArray, Seed
from skshape.base import check_labels
from skshape.classification.calibration import share_below
from skshape.classification.head import Head, fit_head
from skshape.classification.likelihood import LikelihoodRule, fit_likelihood_rule
from skshape.classification.linear import LinearHead
from skshape.classification.partial import PieceRule, fit_piece_rule
from skshape.curves import Samples
from skshape.docstrings import parameters_of
from skshape.features.costs import CostFeatures, fit_cost_features
from skshape.features.training import arrange_training
from skshape.features.views import OVERSAMPLING, Views
from skshape.markov.class_models import ClassModelsEstimator, fit_class_models
from skshape.markov.mixture import Mixture
from skshape.markov.model import SE3MarkovModel
from skshape.parameters import check_option
from skshape.threads import batches, even_batches, run_each

_LEAST_LOG = np.log(np.finfo(np.float64).tiny)


def _judge_by_head(
    curves: list[FloatArray], layer: CostFeatures, head: Head, comparison: Comparison
) -> tuple[FloatArray, FloatArray]:
    return head.judge(layer.transform(layer.sample(curves, comparison), comparison))


@parameters_of(pairwise_shape_distances, SE3MarkovModel)
class SE3MarkovClassifier(ClassifierMixin, ClassModelsEstimator):
    """Classify outlines, open curves and curves in space by their shape.

    By default, a kernel ridge on the features of `ElasticShapeTransformer` decides. Those are log
    costs to the Karcher means of small Markov chains, and to single descriptors, under the learnt
    covariance of matched steps. Its probabilities are calibrated on leave-one-out scores, and are
    flattened for a curve that is unlike every class.

    With ``decision="likelihood"``, one `SE3MarkovModel` for each class decides instead. The model
    of [1]_ is ``n_points=40, align=None, lags=(1,), n_components=1, decision="likelihood"``.

    Parameters
    ----------
    n_points, closed, align, mirror, directed, normalize_size, normalize_rotation, n_jobs
    partial : bool, default=False
        The curves to classify may be pieces: open arcs, or outlines with an unmarked break, bite or
        overlap. The training curves are whole, and ``closed`` describes them.
    lags, n_components, shrinkage
    decision : {"discriminant", "likelihood"}, default="discriminant"
        What decides: the kernel ridge, or the likelihoods under ``models_``. The three parameters
        above shape ``models_``, and so do not affect the ridge.
    priors : array-like of shape (n_classes,), optional
        How common the classes are, in the order of ``classes_``. By default the discriminant
        follows the training set, and the likelihood takes them as equal.
    random_state : int, RandomState or None, default=0
        Draws the chains' seeds and the descriptors that costs are measured to.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    models_ : dict
        An `SE3MarkovModel` of each label, fitted on first use.

    See Also
    --------
    ElasticShapeTransformer : The same features, for any other model.
    MahalanobisShapeRetriever : The nearest shapes, rather than a class.

    References
    ----------
    .. [1] Demisse, Aouada and Ottersten, "Template-based statistical shape modelling on
       deformation space", ICIP 2015.

    Examples
    --------
    >>> from skshape.datasets import load_glyphs
    >>> glyphs = load_glyphs("AGS")
    >>> classifier = SE3MarkovClassifier().fit(glyphs.curves[1:], glyphs.labels[1:])
    >>> classifier.predict(glyphs.curves[:1]).tolist()
    ['A']
    >>> classifier.novelty(load_glyphs("X").curves[:1])
    array([1.])
    """

    sample_weights_: Annotated[FloatArray, "n_training", "positive"]
    dense_samples_: Annotated[FloatArray, "n_training, n_stored, n_dims", "float32"] | None
    log_prior_offsets_: Annotated[FloatArray, "n_classes", "infinite"]
    features_: CostFeatures | None
    head_: Head | LinearHead | None
    likelihood_rule_: LikelihoodRule | None
    piece_rule_: PieceRule | None

    _durable = (
        *ClassModelsEstimator._durable,
        *("sample_weights_", "dense_samples_", "log_prior_offsets_"),
    )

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
        partial: bool = False,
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
        self.partial = partial
        self.lags = lags
        self.n_components = n_components
        self.shrinkage = shrinkage
        self.decision = decision
        self.priors = priors
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _axes(self) -> dict[str, int]:
        if not ((self.features_ and self.head_) or (self.likelihood_rule_ and self.fitted_models_)):
            raise ValueError("it has nothing to decide by")
        if self.piece_rule_ and not (self.head_ and self.dense_samples_ is not None):
            raise ValueError("it has no curves to lay pieces on")
        self._check_fit_parameters()
        axes = CostFeatures.axes_for(self.comparison_, self.n_dims_)
        if self.features_ and isinstance(self.head_, Head):
            return axes | {"n_stored": self.features_.n_dense}
        return axes | {"n_stored": self.comparison_.n_points}

    def fit(self, X: Curves, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn the features and the ridge, or a model of each class, and then calibrate.

        Parameters
        ----------
        X : list of array-like of shape (n_vertices, 2 or 3)
        y : array-like of shape (n_curves,)
        sample_weight : array-like of shape (n_curves,), optional
            How much each curve counts in the ridge and in its class's prior. Zero leaves it out.

        Returns
        -------
        self
        """
        check_option(self.decision, "decision", ("discriminant", "likelihood"))
        curves, comparison = self._check_training(X)
        if comparison.partial and self.decision == "likelihood":
            raise ValueError(
                'A piece has no likelihood. With partial=True, pass decision="discriminant".'
            )
        y, weights = (
            check_labels(y, n_curves=len(curves)),
            self._weights(sample_weight, len(curves)),
        )
        kept = np.flatnonzero(weights)
        curves, weights = [curves[row] for row in kept], weights[kept]
        classes, labels = np.unique(y[kept], return_inverse=True)
        offsets = self._log_prior_offsets(np.bincount(labels, weights))
        parameters = self._fit_parameters()
        comparison = comparison.hiding_pixels(curves, self.n_jobs)
        if self.decision == "likelihood":
            self._learn_likelihood(
                comparison.sample(curves, self.n_jobs), labels, classes, comparison, parameters
            )
        else:
            views = Views.of(curves, OVERSAMPLING * comparison.n_points, comparison, self.n_jobs)
            self._learn_head(views, labels, weights, classes, comparison, parameters)
        self.sample_weights_, self.log_prior_offsets_ = weights, offsets
        return self._set_fitted(comparison, curves[0].shape[1])

    def _learn_head(
        self,
        views: Views,
        labels: IntArray,
        weights: FloatArray,
        classes: np.ndarray,
        comparison: Comparison,
        parameters: dict[str, Any],
    ) -> None:
        rng = check_random_state(parameters["random_state"])
        training = arrange_training(views.samples, labels, weights, comparison, rng)
        layer, features = fit_cost_features(views, training, comparison, rng, self.n_jobs)
        head, piece_rule = fit_head(features, training.labels, training.weights, rng), None
        if comparison.partial:
            wholes = views.samples._replace(points=views.dense)
            piece_rule = fit_piece_rule(wholes, labels, training, comparison, self.n_jobs)
        self.head_, self.piece_rule_ = head, piece_rule
        self.features_, self.dense_samples_, self.likelihood_rule_ = layer, views.dense, None
        self._keep_classes(views.samples, labels, classes, parameters)

    def _learn_likelihood(
        self,
        samples: Samples,
        labels: IntArray,
        classes: np.ndarray,
        comparison: Comparison,
        parameters: dict[str, Any],
    ) -> None:
        readings = OrientedCurves.of(samples, comparison)
        models = fit_class_models(readings, labels, comparison, parameters, self.n_jobs)
        mixtures = [model.mixture_ for model in models]
        self.likelihood_rule_ = fit_likelihood_rule(mixtures, readings, labels, self.n_jobs)
        self.features_ = self.head_ = self.dense_samples_ = self.piece_rule_ = None
        self._keep_classes(samples, labels, classes, parameters, models)

    def _rebuild(self) -> None:
        samples, labels = self.samples_, self.sample_classes_
        rest = self.classes_, self.comparison_, self.fit_parameters_
        if self.dense_samples_ is None:
            self._learn_likelihood(samples, labels, *rest)
        else:
            views = Views.from_samples(samples, self.dense_samples_, self.comparison_)
            self._learn_head(views, labels, self.sample_weights_, *rest)

    def _weights(self, sample_weight: ArrayLike | None, n_curves: int) -> FloatArray:
        if sample_weight is None:
            return np.ones(n_curves)
        weights = check_array(
            np.asarray(sample_weight), ensure_2d=False, dtype=float, input_name="sample_weight"
        )
        if weights.shape != (n_curves,) or weights.min() < 0 or not weights.any():
            raise ValueError(
                f"sample_weight must be {n_curves} weights, none negative and not all zero; got "
                f"shape {weights.shape}, from {weights.min():g} to {weights.max():g}."
            )
        if self.decision == "likelihood" and np.ptp(weights[weights > 0]):
            raise ValueError(
                'With decision="likelihood" all curves count alike, so sample_weight can only '
                "leave some out. To weigh whole classes, pass priors."
            )
        return weights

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

    def _judge(self, X: Curves) -> tuple[FloatArray, FloatArray]:
        """Give the logits and the novelty of each curve."""
        check_is_fitted(self)
        if not self.piece_rule_ or self.dense_samples_ is None:
            return self._judge_wholes(self._check_new(X))
        curves, rows = check_pieces(X, self.comparison_, self.n_dims_)
        logits, novelty = np.zeros((len(curves), len(self.classes_))), np.ones(len(curves))
        if len(rows):
            logits[rows], novelty[rows] = self._judge_wholes([curves[row] for row in rows])
        # The less familiar a curve is as a whole, the more it is judged as a piece.
        weights = np.nan_to_num(2 * novelty - 1, nan=1).clip(0) ** 2
        if len(rows := np.flatnonzero(weights)):
            wholes = self.samples_._replace(points=self.dense_samples_)
            references = self.piece_rule_.references(wholes, self.sample_classes_)
            as_pieces, strangeness = self.piece_rule_.judge(
                [curves[row] for row in rows], references, self.comparison_, self.n_jobs
            )
            logits[rows] += weights[rows, None] * as_pieces
            usual = self.piece_rule_.usual_strangeness
            novelty[rows] = np.minimum(novelty[rows], share_below(usual, strangeness))
        return logits, novelty

    def _judge_wholes(self, curves: list[FloatArray]) -> tuple[FloatArray, FloatArray]:
        comparison, rule = self.comparison_, self.head_ or self.likelihood_rule_
        assert rule
        if isinstance(rule, Head):
            cuts = even_batches(len(curves), 2 * comparison.batch_size)
            groups = [curves[cut] for cut in cuts]
            shared = self.features_, rule, comparison
            parts = run_each(_judge_by_head, groups, *shared, n_jobs=self.n_jobs)
        else:  # a group at a time, so as to bound the memory
            groups = [curves[cut] for cut in batches(len(curves), 32 * comparison.batch_size)]
            parts = run_each(self._judge_by_chains, groups, n_jobs=1)
        logits, strangeness = map(np.concatenate, zip(*parts, strict=True))
        return logits, share_below(rule.usual_strangeness, strangeness)

    def _judge_by_chains(self, curves: list[FloatArray]) -> tuple[FloatArray, FloatArray]:
        if self.features_ and isinstance(self.head_, LinearHead):
            features = self.features_.transform_curves(curves, self.comparison_, self.n_jobs)
            logits, strangeness = self.head_.judge(features)
            return self.head_.settle_ties(logits, *self._for_chains(curves)), strangeness
        assert self.likelihood_rule_
        return self.likelihood_rule_.judge(*self._for_chains(curves), self.n_jobs)

    def _for_chains(self, curves: list[FloatArray]) -> tuple[list[Mixture], OrientedCurves]:
        readings = OrientedCurves.of(self.comparison_.sample(curves, self.n_jobs), self.comparison_)
        return [model.mixture_ for model in self.models_.values()], readings

    def predict_log_proba(self, X: Curves) -> FloatArray:
        """Give the log of `predict_proba`.

        Parameters
        ----------
        X : list of array-like of shape (n_vertices, 2 or 3)

        Returns
        -------
        ndarray of shape (n_curves, n_classes)
        """
        return log_softmax(self._judge(X)[0] + self.log_prior_offsets_, axis=1)

    def predict_proba(self, X: Curves) -> FloatArray:
        """Give calibrated probabilities, which are flat for a curve that is unlike every class.

        Parameters
        ----------
        X : list of array-like of shape (n_vertices, 2 or 3)

        Returns
        -------
        ndarray of shape (n_curves, n_classes)
            In the order of ``classes_``.
        """
        return np.exp(self.predict_log_proba(X))

    def decision_function(self, X: Curves) -> FloatArray:
        """Give log probabilities, kept finite; for two classes, the log odds of the second.

        Parameters
        ----------
        X : list of array-like of shape (n_vertices, 2 or 3)

        Returns
        -------
        ndarray of shape (n_curves, n_classes) or (n_curves,)
        """
        scores = np.maximum(self.predict_log_proba(X), _LEAST_LOG)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def predict(self, X: Curves) -> np.ndarray:
        """Give the most probable class of each curve.

        Parameters
        ----------
        X : list of array-like of shape (n_vertices, 2 or 3)

        Returns
        -------
        ndarray of shape (n_curves,)
        """
        best = self.predict_log_proba(X).argmax(axis=1)
        return self.classes_[best]

    def novelty(self, X: Curves) -> FloatArray:
        """Say how unlike every known class each curve is, from 0 to 1.

        It is the share of training curves that fit better than this one when they are held out.
        Above 0.95, suspect an unknown class: about one in twenty known curves will be up there too.
        A piece is compared with pieces of them, and is novel too if it is too plain to tell.

        Parameters
        ----------
        X : list of array-like of shape (n_vertices, 2 or 3)

        Returns
        -------
        ndarray of shape (n_curves,)
            NaN if no class has two different training curves, so that none could be held out.
        """
        if isinstance(getattr(self, "head_", None), LinearHead):  # so a fresh fit has to judge
            fresh = copy(self)
            fresh._rebuild()
            return fresh.novelty(X)
        return self._judge(X)[1]
