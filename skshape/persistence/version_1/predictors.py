"""Version 1 of `SE3MarkovClassifier` and `MahalanobisShapeRetriever`."""

from typing import Annotated, Any, NamedTuple

import numpy as np

from skshape.alignment import comparison
from skshape.alignment.correspondence import OrientedCurves
from skshape.arrays import BoolArray, FloatArray, IntArray
from skshape.classification import SE3MarkovClassifier
from skshape.classification.likelihood import fit_likelihood_rule
from skshape.classification.linear import LinearHead
from skshape.curves import Samples
from skshape.features.costs import CostFeatures
from skshape.persistence.version_1.common import Comparison, with_attributes
from skshape.persistence.version_1.markov import Model, migrate_model
from skshape.retrieval import MahalanobisShapeRetriever, metric
from skshape.retrieval.blend import Blend
from skshape.retrieval.gallery import GalleryCodes, GalleryCurves, GalleryItems, round_embeddings
from skshape.retrieval.search import Searcher


class Evidence(NamedTuple):
    """The landmarks and prototypes that costs were measured to."""

    landmarks: Annotated[FloatArray, "n_views, n_landmarks, n_kept, n_features", "float32"]
    coarse_prototypes: Annotated[FloatArray, "512, n_features", "float32"]
    fine_prototypes: Annotated[FloatArray, "512, n_fine_features", "float32"]
    floors: Annotated[FloatArray, "n_costs", "float32"]
    centres: Annotated[FloatArray, "n_costs", "float32"]
    scales: Annotated[FloatArray, "n_costs", "float32", "positive"]

    def _axes(self) -> dict[str, int]:
        return {"n_costs": self.landmarks.shape[0] * self.landmarks.shape[1] + 2 * 512}


def _descriptor_axes(rules: Comparison, n_dims: int) -> dict[str, int]:
    return {
        "n_kept": (rules.n_points + 1) // 2 if rules.n_points >= 48 else rules.n_points,
        "n_features": rules.n_features(n_dims),
        "n_fine_features": rules.n_features(n_dims, n_lags=4),
    }


class Classifier(NamedTuple):
    """An `SE3MarkovClassifier`. Its training curves are the ``samples_`` of its models."""

    parameters: dict[str, Any]
    score_weights_: Annotated[FloatArray, "n_scores"]
    log_prior_offsets_: Annotated[FloatArray, "n_classes", "infinite"]
    classes_: Annotated[np.ndarray, "n_classes"]
    models_: Annotated[dict[Any, Model], "n_classes"]
    evidence_: Evidence | None
    coefficients_: Annotated[FloatArray, "n_costs, n_classes, 3"] | None
    comparison_: Comparison
    n_dims_: int

    def _axes(self) -> dict[str, int]:
        if list(self.models_) != self.classes_.tolist():
            raise ValueError("its classes are not those of its models")
        n_scores = 1 if self.evidence_ is None else 5
        return {"n_scores": n_scores, **_descriptor_axes(self.comparison_, self.n_dims_)}


class Entries(NamedTuple):
    """A gallery. The first view is each curve as given, scaled and mirrored as in `Samples`."""

    points: Annotated[FloatArray, "n_curves, n_views, n_points, n_dims", "float32"]
    sizes: Annotated[FloatArray, "n_curves", "positive"]
    mirrored: Annotated[BoolArray, "n_curves"]
    embeddings: Annotated[FloatArray, "n_curves, n_embedded", "float32"]
    half_squares: Annotated[FloatArray, "n_curves", "float32"]
    remoteness: Annotated[FloatArray, "n_curves", "float32"]
    memberships: Annotated[FloatArray, "n_curves, n_classes", "float32"]


class Graph(NamedTuple):
    """The graph that diffusion ran on."""

    scales: Annotated[FloatArray, "n_curves, n_views"]
    reaches: Annotated[FloatArray, "n_curves, n_views"]
    totals: Annotated[FloatArray, "n_curves, n_views"]
    places: Annotated[IntArray, "n_curves, n_places", "< n_curves"]
    masses: Annotated[FloatArray, "n_curves, n_places", "float32", "non-negative"]


class Metric(NamedTuple):
    """The embedding, and the scores of the classes."""

    evidence: Evidence
    projection: Annotated[FloatArray, "n_costs, n_embedded"]
    coefficients: Annotated[FloatArray, "n_costs, n_classes"]
    intercepts: Annotated[FloatArray, "n_classes"]


class Retriever(NamedTuple):
    """A `MahalanobisShapeRetriever`. If it learnt from labels, its models hold those curves."""

    parameters: dict[str, Any]
    gallery_: Entries
    labels_: Annotated[np.ndarray, "n_curves"] | None
    graph_: Graph | None
    metric_: Metric
    models_: dict[Any, Model]
    comparison_: Comparison
    n_dims_: int

    def _axes(self) -> dict[str, int]:
        return _descriptor_axes(self.comparison_, self.n_dims_)


def _keep_classes(old: Classifier | Retriever, samples: Samples | None = None) -> dict[str, Any]:
    """Gather the training curves from the class models, or else take ``samples``."""
    groups: list[Any] = [model.samples_ for model in old.models_.values()] or [samples]
    at_fit = next((model.parameters for model in old.models_.values()), {})
    return {
        "samples_": Samples(*map(np.concatenate, zip(*groups, strict=True))),
        "sample_classes_": np.repeat(np.arange(len(groups)), [len(each[0]) for each in groups]),
        "fit_parameters_": at_fit | {"random_state": old.parameters["random_state"]},
        "comparison_": comparison.Comparison(*old.comparison_),
        "n_dims_": old.n_dims_,
    }


def _features(old: Evidence, rules: Comparison, n_dims: int) -> CostFeatures:
    """Give the same features: nothing is whitened, and the points' places count for nothing."""
    places = n_dims * (not rules.normalize_rotation)

    def widened(descriptors: FloatArray) -> FloatArray:
        return np.pad(descriptors, [(0, 0)] * (descriptors.ndim - 1) + [(0, places)])

    whitenings = (np.diag(widened(np.ones_like(each[0]))) for each in old[1:3])
    old = old._replace(landmarks=old.landmarks[:, :, :: -(-rules.n_points // 128)])
    arrays: list[Any] = [*whitenings, *map(widened, old[:3]), *old[3:]]
    return CostFeatures(4 * rules.n_points, *arrays)


def migrate_classifier(old: Classifier) -> SE3MarkovClassifier:
    """Give today's classifier, which decides as before."""
    new = with_attributes(SE3MarkovClassifier(**old.parameters), **_keep_classes(old))
    new.classes_, new.log_prior_offsets_ = old.classes_, old.log_prior_offsets_
    new.sample_weights_, new.piece_rule_ = np.ones(len(new.sample_classes_)), None
    models = [migrate_model(model) for model in old.models_.values()]
    if old.evidence_ is None or old.coefficients_ is None:
        readings = OrientedCurves.of(new.samples_, new.comparison_)
        mixtures = [model.mixture_ for model in models]
        rule = fit_likelihood_rule(mixtures, readings, new.sample_classes_, n_jobs=1)
        new.likelihood_rule_ = rule._replace(factor=float(old.score_weights_[0]))
        new.features_ = new.head_ = new.dense_samples_ = None
    else:
        new.dense_samples_ = new.samples_.points.astype(np.float32)
        counts, weights = np.bincount(new.sample_classes_), old.score_weights_
        offsets = weights[:3].sum() * counts / counts.sum() + weights[4] * np.log(counts)
        new.head_ = LinearHead(old.coefficients_ @ weights[:3], offsets, float(weights[3]))
        new.likelihood_rule_ = None
        new.features_ = _features(old.evidence_, old.comparison_, old.n_dims_)
    return with_attributes(new, fitted_models_=models)


def _metric(old: Retriever) -> metric.Metric:
    """Write the distance of version 1, with its constants, in today's terms."""
    evidence, projection, coefficients, intercepts = old.metric_
    head = LinearHead(9 * coefficients, 9 * (intercepts - 0.35)) if len(intercepts) else None
    n_altered, embedded = len(evidence.landmarks) - 1, 0.4 if head else 0.2
    views = np.array([n_altered or 1, *[1] * n_altered])
    blend = Blend(np.r_[(1 - embedded) * views / views.sum(), embedded, 0], 0.4, 0.75)
    return metric.Metric(_features(evidence, old.comparison_, old.n_dims_), projection, head, blend)


def migrate_retriever(old: Retriever) -> MahalanobisShapeRetriever:
    """Give today's retriever, with the same metric. Diffusion's graph is built again."""
    gallery = GalleryCurves(old.gallery_.points[:, 0].copy(), *old.gallery_[1:3])
    some = np.linspace(
        0, len(gallery.sizes) - 1, min(len(gallery.sizes), metric.MOST_TEACHERS), dtype=int
    )
    durable = _keep_classes(old, gallery.take(some).samples)
    new = with_attributes(MahalanobisShapeRetriever(**old.parameters), **durable)
    chances = np.pad(old.gallery_.memberships, [(0, 0), (0, 1)])
    codes = GalleryCodes(
        old.gallery_.points[:, 1:].copy(),
        old.gallery_.embeddings,
        *round_embeddings(old.gallery_.embeddings),
        old.gallery_.remoteness,
        chances.argmax(axis=1).astype(np.int32),
        chances.max(axis=1),
        np.zeros(len(chances), np.float32),
    )
    searcher = Searcher(_metric(old), new.comparison_, n_jobs=1)
    new._set_gallery(searcher, GalleryItems(gallery, codes), old.labels_, None)
    new.classes_ = np.array(list(old.models_))
    models = [migrate_model(model) for model in old.models_.values()]
    return with_attributes(new, fitted_models_=models or None)
