"""Version 1 of `SE3MarkovClassifier` and `MahalanobisShapeRetriever`."""

from typing import Annotated, Any, NamedTuple

import numpy as np

from skshape.alignment import comparison, evidence
from skshape.arrays import BoolArray, FloatArray, IntArray
from skshape.markov import SE3MarkovClassifier, SE3MarkovModel
from skshape.persistence.version_1.common import Comparison, with_attributes
from skshape.persistence.version_1.markov import Model, migrate_model
from skshape.retrieval import MahalanobisShapeRetriever, diffusion, metric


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


def _shared(old: Classifier | Retriever) -> dict[str, Any]:
    return {
        "models_": {label: migrate_model(model) for label, model in old.models_.items()},
        "comparison_": comparison.Comparison(*old.comparison_),
        "n_dims_": old.n_dims_,
    }


def migrate_classifier(old: Classifier) -> SE3MarkovClassifier:
    """Give today's classifier."""
    return with_attributes(
        SE3MarkovClassifier(**old.parameters),
        score_weights_=old.score_weights_,
        log_prior_offsets_=old.log_prior_offsets_,
        classes_=old.classes_,
        evidence_=old.evidence_ and evidence.Evidence(*old.evidence_),
        coefficients_=old.coefficients_,
        **_shared(old),
    )


def migrate_retriever(old: Retriever) -> MahalanobisShapeRetriever:
    """Give today's retriever."""
    return with_attributes(
        MahalanobisShapeRetriever(**old.parameters),
        gallery_=metric.Entries(*old.gallery_),
        labels_=old.labels_,
        graph_=old.graph_ and diffusion.Graph(*old.graph_),
        metric_=metric.Metric(evidence.Evidence(*old.metric_.evidence), *old.metric_[1:]),
        **_shared(old),
    )


# These belong on the classes, with their axes.
SE3MarkovClassifier.__annotations__ |= {
    "score_weights_": FloatArray,
    "log_prior_offsets_": Annotated[FloatArray, "infinite"],
    "classes_": np.ndarray,
    "models_": dict[Any, SE3MarkovModel],
    "evidence_": evidence.Evidence | None,
    "coefficients_": FloatArray | None,
}
MahalanobisShapeRetriever.__annotations__ |= {
    "gallery_": metric.Entries,
    "labels_": np.ndarray | None,
    "graph_": diffusion.Graph | None,
    "metric_": metric.Metric,
    "models_": dict[Any, SE3MarkovModel],
}
