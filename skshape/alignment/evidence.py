"""Describe a curve by a fixed number of log costs: to landmark curves, and to prototypes."""

from typing import NamedTuple

import numpy as np

from skshape.alignment.comparison import Comparison
from skshape.alignment.pooling import choose_prototypes, nearest_distances
from skshape.alignment.views import Views
from skshape.arrays import FloatArray, IntArray
from skshape.threads import batches, run_each

N_LANDMARKS = 96  # for each view
N_PROTOTYPES = 512  # for each scale
_FINE_LAGS = np.array([2, 4, 8, 16]) / 256  # short enough to see a serrated margin
COST_OFFSET = 0.01  # added before a log: costs below it are sampling noise


class Evidence(NamedTuple):
    """What curves are compared with, and how their log costs are scaled.

    Each view has its own landmarks, matched elastically. Prototypes are single descriptors, which
    need no alignment; there is a coarse set and a fine one. Each set weighs the same.
    """

    landmarks: FloatArray  # (n_views, n_landmarks, n_points, n_features)
    coarse_prototypes: FloatArray
    fine_prototypes: FloatArray
    floors: FloatArray
    centres: FloatArray
    scales: FloatArray

    @property
    def n_elastic(self) -> int:
        """How many of the costs, which come first, are to landmarks."""
        return self.landmarks.shape[0] * self.landmarks.shape[1]

    def transform(self, views: Views, comparison: Comparison, n_jobs: int | None) -> FloatArray:
        """Give (n_curves, n_costs), centred on the training curves and of mean square length 1."""
        references = self.landmarks, self.coarse_prototypes, self.fine_prototypes
        costs = np.hstack(_all_costs(views, references, comparison, n_jobs))
        return (_log_costs(costs, self.floors) - self.centres) / self.scales

    def remoteness(self, features: FloatArray) -> FloatArray:
        """Give each curve's mean log cost to the landmarks, less that of the training curves."""
        return (features[:, : self.n_elastic] * self.scales[: self.n_elastic]).mean(axis=1)


def _log_costs(costs: FloatArray, floors: FloatArray) -> FloatArray:
    return np.log(np.maximum(costs, floors) + np.float32(COST_OFFSET))


def _thinned(descriptors: FloatArray) -> FloatArray:
    """Keep every second point: for the same time, more and coarser landmarks are more accurate."""
    return np.ascontiguousarray(descriptors[..., :: 2 if descriptors.shape[-2] >= 48 else 1, :])


def _costs(
    views: Views, references: tuple[FloatArray, ...], comparison: Comparison
) -> list[FloatArray]:
    landmarks, *prototype_sets = references
    described = views.describe_readings(comparison)
    fine = comparison.describe(comparison.read(views.dense), views.sizes, _FINE_LAGS)
    blocks = [
        comparison.costs(_thinned(view), own).min(axis=1)
        for view, own in zip(described, landmarks, strict=True)
    ]
    for descriptors, prototypes in zip((described[0], fine), prototype_sets, strict=True):
        all_readings = descriptors.reshape(len(descriptors), -1, descriptors.shape[-1])
        blocks.append(nearest_distances(all_readings, prototypes))
    return blocks


def _all_costs(
    views: Views, references: tuple[FloatArray, ...], comparison: Comparison, n_jobs: int | None
) -> list[FloatArray]:
    groups = [views.take(batch) for batch in batches(len(views.sizes), comparison.batch_size)]
    results = run_each(_costs, groups, references, comparison, n_jobs=n_jobs)
    return [np.concatenate(blocks) for blocks in zip(*results, strict=True)]


def order_in_turn(groups: IntArray, rng: np.random.RandomState) -> IntArray:
    """Order the curves at random, but with every group's first before any group's second."""
    shuffled = rng.permutation(len(groups))
    by_group = np.argsort(groups[shuffled], kind="stable")
    turns = np.empty(len(groups), np.int64)
    grouped = groups[shuffled][by_group]
    turns[by_group] = np.arange(len(groups)) - np.searchsorted(grouped, grouped)
    return shuffled[np.argsort(turns, kind="stable")]


def fit_evidence(
    views: Views,
    groups: IntArray,
    comparison: Comparison,
    rng: np.random.RandomState,
    n_jobs: int | None,
) -> tuple[Evidence, FloatArray]:
    """Draw landmarks and prototypes evenly from ``groups``, and transform the training curves."""
    order, n_views = order_in_turn(groups, rng), views.points.shape[1]
    chosen = np.resize(order, (n_views, min(N_LANDMARKS, len(order))))
    sources = views.take(order[:N_PROTOTYPES])
    coarse = comparison.describe(sources.points[:, 0], sources.sizes)
    fine = comparison.describe(sources.dense, sources.sizes, _FINE_LAGS)
    landmarks = views.points[chosen, np.arange(n_views)[:, None]]
    references = (
        _thinned(comparison.describe(landmarks, views.sizes[chosen])),
        choose_prototypes(coarse, N_PROTOTYPES, rng),
        choose_prototypes(fine, N_PROTOTYPES, rng),
    )
    blocks = _all_costs(views, references, comparison, n_jobs)
    costs = np.hstack(blocks)
    # A curve costs nothing against itself, which no new curve will: it gets the next best cost.
    is_own = costs < 1e-4
    usual = costs.sum(axis=0) / np.maximum((~is_own).sum(axis=0), 1).astype(np.float32)
    floors = np.minimum(np.where(is_own, np.inf, costs).min(axis=0), 0.7 * usual)
    features = _log_costs(costs, floors)
    centres, widths = features.mean(axis=0), [block.shape[1] for block in blocks]
    spreads = np.add.reduceat(features.var(axis=0), np.cumsum([0, *widths[:-1]])) + 1e-4
    scales = np.repeat(np.sqrt(len(blocks) * spreads), widths)
    return Evidence(*references, floors, centres, scales), (features - centres) / scales
