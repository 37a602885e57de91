"""Part types: the rules by which a parent shapelet makes its children, and their learning."""

from typing import Annotated, NamedTuple

import numpy as np
from scipy.special import gammaln

from skshape.arrays import FloatArray, IntArray
from skshape.parts.chains import draw_labels, fit_pairs, log_partition
from skshape.parts.subtrees import N_FEATURES, smooth_covariance

_NOISE = 0.01**2  # on each feature, where no root rule says how much of the outline a part is
_PRIOR_VARIANCE, _PRIOR_PARTS = 0.12**2, 3  # the pooled covariance, before any data
_POOLED_PARTS = 30  # what the pooled covariance counts for in each type's own
_N_STARTS = 4
_DEGREES = 10.0  # of freedom, of the Student-t densities


def student_t_costs(squares: FloatArray, n_values: float | FloatArray) -> FloatArray:
    """Turn a Gaussian's squared Mahalanobis distances into the costs of a Student t."""
    constant = 2 * (gammaln(_DEGREES / 2) - gammaln((_DEGREES + n_values) / 2))
    constant += n_values * np.log(_DEGREES / 2)
    return constant + (_DEGREES + n_values) * np.log1p(squares / _DEGREES)


class PartTypes(NamedTuple):
    """A Gaussian over the features of `Subtrees` for each type, and a chain over the types.

    Attributes
    ----------
    weights : ndarray of shape (n_types,)
    means : ndarray of shape (n_types, n_features)
    variances, axes : ndarray of shapes (n_types, n_features) and (n_types, n_features, n_features)
        The eigenvalues and, in columns, the eigenvectors of the covariances.
    pairs : ndarray of shape (n_types, n_types)
        How many times more often than by chance each type is followed by each.
    """

    weights: Annotated[FloatArray, "n_types", "positive"]
    means: Annotated[FloatArray, "n_types, n_features"]
    variances: Annotated[FloatArray, "n_types, n_features", "non-negative"]
    axes: Annotated[FloatArray, "n_types, n_features, n_features"]
    pairs: Annotated[FloatArray, "n_types, n_types", "non-negative"]

    def _axes(self) -> dict[str, int]:
        return {"n_features": N_FEATURES}

    @property
    def transitions(self) -> FloatArray:
        """The chance of each type (columns) after each (rows), anticlockwise."""
        joint = self.pairs * self.weights
        return joint / joint.sum(axis=1, keepdims=True)

    def deviations(self, features: FloatArray) -> FloatArray:
        """Give (..., n_types, n_features): the offsets from each type's mean, along its axes."""
        turned = np.tensordot(features, self.axes, (-1, 1))
        return turned - np.einsum("kd,kde->ke", self.means, self.axes)

    def scores(self, features: FloatArray) -> FloatArray:
        """Give each type's log weight and log density (..., n_types), up to a constant."""
        variances = self.variances + _NOISE
        costs = student_t_costs(
            (self.deviations(features) ** 2 / variances).sum(axis=-1), N_FEATURES
        )
        return np.log(self.weights) - (costs + np.log(variances).sum(axis=-1)) / 2

    def label(self, features: FloatArray, rng: np.random.RandomState | None = None) -> IntArray:
        """Draw the types of parts (n_curves, n_parts, n_features), or give the likeliest."""
        return draw_labels(self.scores(features), self.pairs, rng)


def fit_types(
    features: list[FloatArray], labels: list[IntArray], n_types: int, chain: bool
) -> PartTypes:
    """Fit types to groups of parts (n_curves, n_parts, n_features) and their labels."""
    flat = np.concatenate([group.reshape(-1, N_FEATURES) for group in features])
    members = np.concatenate([group.ravel() for group in labels]) == np.arange(n_types)[:, None]
    counts = members.sum(axis=1)
    overall = flat.sum(axis=0) / max(len(flat), 1)
    means = np.array([flat[rows].mean(axis=0) if rows.any() else overall for rows in members])
    offsets = [flat[rows] - mean for rows, mean in zip(members, means, strict=True)]
    scatters, free = np.array([each.T @ each for each in offsets]), np.maximum(counts - 1, 0)
    pooled = scatters.sum(axis=0) + _PRIOR_PARTS * _PRIOR_VARIANCE * smooth_covariance()
    pooled /= free.sum() + _PRIOR_PARTS
    covariances = (scatters + _POOLED_PARTS * pooled) / (free + _POOLED_PARTS)[:, None, None]
    variances, axes = np.linalg.eigh(covariances)
    weights = (counts + 1e-3) / (counts + 1e-3).sum()
    pairs: FloatArray = np.ones((n_types, n_types))
    if chain:
        pairs = fit_pairs(labels, [np.tile(weights, (group.shape[1], 1)) for group in labels])
    return PartTypes(weights, means, np.maximum(variances, 0), axes, pairs)


def _cluster(
    features: list[FloatArray], n_types: int, rng: np.random.RandomState
) -> list[IntArray]:
    flat = np.concatenate([group.reshape(-1, N_FEATURES) for group in features]).round(5)
    n_clusters, labels = (
        min(n_types, len(np.unique(flat.round(3), axis=0))),
        np.zeros(len(flat), int),
    )
    if n_clusters > 1:
        from sklearn.cluster import KMeans  # which would slow the loading of every model

        labels = KMeans(n_clusters, n_init=1, random_state=rng).fit_predict(flat)
    groups = np.split(labels, np.cumsum([group[..., 0].size for group in features])[:-1])
    return [each.reshape(group.shape[:2]) for each, group in zip(groups, features, strict=True)]


def learn_types(
    features: list[FloatArray], n_types: int, n_iter: int, chain: bool, rng: np.random.RandomState
) -> PartTypes:
    """Learn types by stochastic EM from a few K-means starts, and keep the likeliest."""
    best, best_score = [], -np.inf
    for _ in range(_N_STARTS):
        types = fit_types(features, _cluster(features, n_types, rng), n_types, chain)
        for _ in range(n_iter):
            labels = [types.label(group, rng) for group in features]
            types = fit_types(features, labels, n_types, chain)
        score = sum(_log_likelihood(types, group) for group in features)
        if score > best_score + 1e-3:
            best, best_score = [types.label(group) for group in features], score
    counts = np.bincount(np.concatenate([group.ravel() for group in best]), minlength=n_types)
    ranks = np.argsort(np.argsort(-counts, kind="stable"))  # the commonest type comes first
    return fit_types(features, [ranks[group] for group in best], n_types, chain)


def _log_likelihood(types: PartTypes, features: FloatArray) -> float:
    prior = np.tile(np.log(types.weights), (features.shape[1], 1))
    return (
        log_partition(types.scores(features), types.pairs) - log_partition(prior, types.pairs)
    ).sum()
