"""The retriever's distance: elastic costs in each view, and a learnt Mahalanobis embedding."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh
from scipy.special import softmax

from skshape.alignment.comparison import Comparison
from skshape.alignment.evidence import COST_OFFSET, Evidence, fit_evidence
from skshape.alignment.views import Views
from skshape.arrays import BoolArray, FloatArray, IntArray
from skshape.curves import Samples
from skshape.markov.discriminant import fit_ridges

_N_DIMENSIONS = 64
_SHRINKAGE = 5e-4  # of the within-class variance, added in every direction
_EMBEDDING_SHARES = {False: 0.2, True: 0.4}  # of the log distance, without and with labels
_REMOTENESS = 0.4  # how far a shape that is far from everything has its distances cut
_SAME_CLASS = 0.75  # how far two shapes that surely share a class do
_SHARPNESS, _NO_CLASS = 9.0, 0.35  # a class needs a score above the second to count


class Entries(NamedTuple):
    """All that is kept of each shape in a gallery, and all that is needed of a query."""

    points: FloatArray  # float32 (n_curves, n_views, n_points, n_dims)
    sizes: FloatArray
    mirrored: BoolArray
    embeddings: FloatArray  # float32 (n_curves, n_dimensions)
    half_squares: FloatArray  # half of each embedding's squared length
    remoteness: FloatArray
    memberships: FloatArray  # (n_curves, n_classes), adding up to less than 1

    @classmethod
    def join(cls, parts: list["Entries"]) -> "Entries":
        """Put galleries end to end."""
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, index: slice | np.ndarray) -> "Entries":
        """Select some of the shapes."""
        return Entries(*(field[index] for field in self))  # type: ignore[arg-type]

    @property
    def samples(self) -> Samples:
        """The shapes as given, about the origin."""
        points = self.points[:, 0].astype(np.float64)
        return Samples(points, np.zeros_like(points[:, 0]), self.sizes, self.mirrored)


class Metric(NamedTuple):
    """What `MahalanobisShapeRetriever.fit` learns."""

    evidence: Evidence
    projection: FloatArray  # (n_costs, n_dimensions)
    coefficients: FloatArray  # (n_costs, n_classes), with no columns if there were no labels
    intercepts: FloatArray

    def enter(self, views: Views, features: FloatArray) -> Entries:
        """Reduce curves and their log costs to what a gallery keeps."""
        embeddings = (features @ self.projection).astype(np.float32)
        scores = features @ self.coefficients + self.intercepts
        scores = np.pad(scores, [(0, 0), (0, 1)], constant_values=_NO_CLASS)
        return Entries(
            views.points.astype(np.float32),
            views.sizes,
            views.mirrored,
            embeddings,
            np.square(embeddings).sum(axis=1) / 2,
            self.evidence.remoteness(features).clip(-1, 1),  # wild if learnt from a curve or two
            softmax(_SHARPNESS * scores, axis=1)[:, :-1].astype(np.float32),
        )


def combine(costs: FloatArray, query: Entries, gallery: Entries, members: IntArray) -> FloatArray:
    """Give the distances from one query to ``gallery[members]``, from costs (n_views, n_members).

    They are a weighted geometric mean, in which the curve as given counts for half the views, and
    are zero only where all its terms are.
    """
    share = _EMBEDDING_SHARES[gallery.memberships.shape[1] > 0]
    log_costs = np.log(costs.astype(np.float64) + COST_OFFSET)
    elastic = (log_costs[0] + log_costs[1:].mean(axis=0)) / 2 if len(costs) > 1 else log_costs[0]
    embedded = np.linalg.norm(gallery.embeddings[members] - query.embeddings, axis=1)
    mean = np.exp((1 - share) * elastic + share * np.log(embedded.astype(np.float64) + COST_OFFSET))
    discount = _REMOTENESS * (query.remoteness + gallery.remoteness[members])
    discount += _SAME_CLASS * gallery.memberships[members] @ query.memberships[0]
    return np.maximum(mean - COST_OFFSET, 0) * np.exp(-discount)


def _fit_projection(features: FloatArray, labels: IntArray) -> FloatArray:
    """Give the directions that vary most; with labels, in units of the within-class spread."""
    features = features.astype(np.float64)
    is_wide = len(features) < features.shape[1]
    variances, axes = np.linalg.eigh(features @ features.T if is_wide else features.T @ features)
    kept = np.flatnonzero(variances > 1e-6)[::-1]
    axes = features.T @ axes[:, kept] / np.sqrt(variances[kept]) if is_wide else axes[:, kept]
    if labels.any() and len(kept):
        members = np.eye(labels.max() + 1)[labels]
        centres = (members / np.sqrt(members.sum(axis=0))).T @ features @ axes
        total = np.diag(variances[kept])
        within = total - centres.T @ centres
        within += _SHRINKAGE * max(within.trace(), 0.1 * total.trace()) * np.eye(len(kept))
        largest = max(len(kept) - _N_DIMENSIONS, 0), len(kept) - 1
        axes = axes @ eigh(total, within, subset_by_index=largest)[1][:, ::-1]
    axes = axes[:, :_N_DIMENSIONS]
    return axes / np.sqrt(2 * np.square(features @ axes).sum(axis=1).mean() + 1e-12)


def fit_metric(
    views: Views,
    labels: IntArray,
    comparison: Comparison,
    rng: np.random.RandomState,
    n_jobs: int | None,
) -> tuple[Metric, Entries]:
    """Learn the embedding and how to tell a curve's class, and enter the curves.

    ``labels`` count from 0, and are all 0 if there are none.
    """
    evidence, features = fit_evidence(views, labels, comparison, rng, n_jobs)
    coefficients: FloatArray = np.empty((features.shape[1], 0))
    intercepts = np.empty(0)
    if labels.any():
        coefficients = fit_ridges(features, labels, (0.01,))[0][..., 0]
        intercepts = np.bincount(labels) / len(labels)
    metric = Metric(evidence, _fit_projection(features, labels), coefficients, intercepts)
    return metric, metric.enter(views, features)
