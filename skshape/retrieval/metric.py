"""What the retriever learns: the features, a Mahalanobis embedding of them, and any classes."""

from typing import Annotated, NamedTuple

import numpy as np
from scipy.linalg import eigh

from skshape.alignment.comparison import Comparison
from skshape.arrays import FloatArray, IntArray
from skshape.classification.calibration import share_below
from skshape.classification.head import Head, fit_head
from skshape.classification.linear import LinearHead
from skshape.classification.ridge import squared_distances
from skshape.features.chains import N_NEIGHBOURS
from skshape.features.costs import CostFeatures, fit_cost_features
from skshape.features.training import TrainingSet, shuffle_in_turn
from skshape.features.views import Views
from skshape.retrieval.blend import Blend
from skshape.retrieval.gallery import GalleryCodes, GalleryCurves, GalleryItems, round_embeddings
from skshape.threads import batches

MOST_TEACHERS = 3000  # curves that the metric is learnt from, which takes a few seconds
_N_DIMENSIONS = 64  # of the embedding; twice as many add little, and slow every query
_SHRINKAGE = 0.03  # of the neighbours' mean variance, added in every direction


class Metric(NamedTuple):
    """What `MahalanobisShapeRetriever.fit` learns."""

    features: CostFeatures
    projection: Annotated[FloatArray, "n_costs, n_embedded"]
    head: Head | LinearHead | None  # if there were labels
    blend: Blend

    def encode(self, views: Views, features: FloatArray) -> GalleryItems:
        """Reduce curves and their features to what a gallery keeps."""
        embeddings = (features @ self.projection).astype(np.float32)
        scores: FloatArray = np.zeros((len(features), 1))
        novelties: FloatArray = np.zeros(len(features))
        if self.head:
            scores, strangeness = self.head.score(features)
            novelties = np.nan_to_num(share_below(self.head.usual_strangeness, strangeness))
        codes = GalleryCodes(
            views.altered,
            embeddings,
            *round_embeddings(embeddings),
            _remoteness(self.features, features),
            scores.argmax(axis=1).astype(np.int32),
            scores.max(axis=1).clip(0, 1).astype(np.float32),
            novelties.astype(np.float32),
        )
        curves = GalleryCurves(views.points.astype(np.float32), views.sizes, views.mirrored)
        return GalleryItems(curves, codes)


def _remoteness(layer: CostFeatures, features: FloatArray) -> FloatArray:
    """Give each curve's mean log cost to the chains, less that of the training curves."""
    means = (features * layer.scales)[:, : layer.n_elastic].mean(axis=1)
    return means.clip(-1, 1)  # they are wild if learnt from only a curve or two


def _principal_axes(features: FloatArray) -> FloatArray:
    features = features.astype(np.float64)
    is_wide = len(features) < features.shape[1]
    gram = features @ features.T if is_wide else features.T @ features
    variances, axes = eigh(gram, subset_by_index=(max(len(gram) - _N_DIMENSIONS, 0), len(gram) - 1))
    axes, variances = axes[:, variances > 1e-6], variances[variances > 1e-6]
    return features.T @ axes / np.sqrt(variances) if is_wide else axes


def _fit_projection(features: FloatArray, labels: IntArray) -> FloatArray:
    """Give the principal axes, in units of how near neighbours, of one class, differ along them."""
    axes = _principal_axes(features)
    scores = features @ axes
    squares = squared_distances(scores, scores)
    squares[labels[:, None] != labels] = np.inf
    np.fill_diagonal(squares, np.inf)
    nearest = np.argsort(squares, axis=1, kind="stable")[:, :N_NEIGHBOURS]
    is_found = np.isfinite(np.take_along_axis(squares, nearest, axis=1))
    residuals = (scores[nearest] - scores[:, None])[is_found]
    if residuals.any():
        variances, turn = np.linalg.eigh(residuals.T @ residuals)
        axes = axes @ turn / np.sqrt(variances + _SHRINKAGE * variances.mean())
    return axes / np.sqrt(2 * np.square(features @ axes).sum(axis=1).mean() + 1e-12)


def choose_teachers(
    curves: list[FloatArray], labels: IntArray, comparison: Comparison, rng: np.random.RandomState
) -> IntArray:
    """Choose the curves to learn from, evenly over the classes and whatever their order."""
    count = max(MOST_TEACHERS, labels.max() + 1)
    if len(curves) <= count:
        return np.arange(len(curves))
    keys = [comparison.sample(curves[cut]).sort_keys() for cut in batches(len(curves), 4096)]
    rows = np.lexsort([*np.hstack(keys), labels])
    return np.sort(rows[shuffle_in_turn(labels[rows], rng)[:count]])


def fit_metric(
    views: Views,
    training: TrainingSet,
    comparison: Comparison,
    rng: np.random.RandomState,
    n_jobs: int | None,
) -> tuple[Metric, GalleryItems]:
    """Learn the features, the embedding and any classes, and encode the curves of ``training``."""
    layer, features = fit_cost_features(views, training, comparison, rng, n_jobs)
    has_classes = training.labels.any()
    head = fit_head(features, training.labels, training.weights, rng) if has_classes else None
    metric = Metric(
        layer, _fit_projection(features, training.labels), head, Blend.even(len(layer.means))
    )
    return metric, metric.encode(views.take(training.rows), features)
