"""Describe a curve by a fixed number of log costs: to the means of chains, and to prototypes."""

from typing import Annotated, NamedTuple

import numpy as np

from skshape.alignment.comparison import LAGS, POSE_WEIGHT, Comparison
from skshape.arrays import FloatArray
from skshape.features.chains import choose_candidates, match_members, mean_curves
from skshape.features.pooling import choose_prototypes, nearest_distances
from skshape.features.training import TrainingSet
from skshape.features.views import Views, alter, count_views
from skshape.threads import batches, even_batches, lone_blas, run_each

NOISE = 0.01  # a cost that sampling alone can cause
_FINE_LAGS = np.array([2, 4, 8, 16]) / 256  # octaves, from the dense samples to the usual lags
_N_PROTOTYPES = 512, 1024  # one for each training curve, within these bounds
_PROTOTYPES_A_CHAIN = 8  # a chain in each view then takes about as long as its prototypes
_WHITENING_POWER = -1 / 4  # half of Mahalanobis's, since the full one magnifies noise


def _describe(
    points: FloatArray, sizes: FloatArray, comparison: Comparison, lags: FloatArray = LAGS
) -> FloatArray:
    """Give descriptors. Where pose counts, a point's place about the centroid does too."""
    descriptors = comparison.describe(points, sizes, lags)
    if comparison.normalize_rotation:
        return descriptors
    return np.concatenate([descriptors, POSE_WEIGHT * points], axis=-1, dtype=np.float32)


def describe_whitened(
    points: FloatArray, sizes: FloatArray, comparison: Comparison, whitening: FloatArray
) -> FloatArray:
    """Give descriptors between which the plain distance is the learnt local cost."""
    return _describe(points, sizes, comparison) @ whitening


def _thinned(descriptors: FloatArray) -> FloatArray:
    """Keep every second point, and at most 64: more and coarser chains are more accurate."""
    n_points = descriptors.shape[-2]
    stride = 2 * -(-n_points // 128) if n_points >= 48 else 1
    return np.ascontiguousarray(descriptors[..., ::stride, :])


class CostFeatures(NamedTuple):
    """What curves are compared with, and how their log costs are scaled.

    Each view has its own chains, whose means are matched elastically. Prototypes are single
    descriptors, which need no alignment: a coarse set and a fine one. Each set weighs the same.
    """

    n_dense: int
    whitening: Annotated[FloatArray, "n_numbers, n_numbers", "float32"]
    fine_whitening: Annotated[FloatArray, "n_fine_numbers, n_fine_numbers", "float32"]
    means: Annotated[FloatArray, "n_altered + 1, n_chains, n_kept, n_numbers", "float32"]
    prototypes: Annotated[FloatArray, "n_prototypes, n_numbers", "float32"]
    fine_prototypes: Annotated[FloatArray, "n_prototypes, n_fine_numbers", "float32"]
    floors: Annotated[FloatArray, "n_costs", "float32", "non-negative"]
    centres: Annotated[FloatArray, "n_costs", "float32"]
    scales: Annotated[FloatArray, "n_costs", "float32", "positive"]

    def _axes(self) -> dict[str, int]:
        return {"n_costs": self.n_elastic + 2 * len(self.prototypes)}

    @staticmethod
    def axes_for(comparison: Comparison, n_dims: int) -> dict[str, int]:
        """Give the sizes that the parameters fix, for checking a model file."""
        places = n_dims * (not comparison.normalize_rotation)
        return {
            "n_altered": count_views(comparison, n_dims) - 1,
            "n_kept": len(_thinned(np.empty((comparison.n_points, 0)))),
            "n_numbers": comparison.n_features(n_dims) + places,
            "n_fine_numbers": comparison.n_features(n_dims, len(_FINE_LAGS)) + places,
        }

    @property
    def n_elastic(self) -> int:
        """How many of the costs, which come first, are to chains."""
        return self.means.shape[0] * self.means.shape[1]

    def sample(self, curves: list[FloatArray], comparison: Comparison) -> Views:
        """Sample a batch of checked curves as the training curves were."""
        return Views.of(curves, self.n_dense, comparison, n_jobs=1)

    def transform(self, views: Views, comparison: Comparison) -> FloatArray:
        """Give (n_curves, n_costs), centred on the training curves and of mean square length 1."""
        return (
            _take_logs(_costs(views, self, comparison), self.floors) - self.centres
        ) / self.scales

    def transform_curves(
        self, curves: list[FloatArray], comparison: Comparison, n_jobs: int | None
    ) -> FloatArray:
        """Sample and `transform` any number of checked curves."""
        groups = [curves[cut] for cut in even_batches(len(curves), 2 * comparison.batch_size)]
        return np.concatenate(run_each(_transform, groups, self, comparison, n_jobs=n_jobs))


def _transform(curves: list[FloatArray], layer: CostFeatures, comparison: Comparison) -> FloatArray:
    return layer.transform(layer.sample(curves, comparison), comparison)


def _take_logs(costs: FloatArray, floors: FloatArray) -> FloatArray:
    np.maximum(costs, floors, out=costs)
    costs += NOISE
    return np.log(costs, out=costs)


def _costs(views: Views, layer: CostFeatures, comparison: Comparison) -> FloatArray:
    described = [
        describe_whitened(comparison.read(points), views.sizes, comparison, layer.whitening)
        for points in (views.points, *views.altered.swapaxes(0, 1))
    ]
    fine = _describe(comparison.read(views.dense), views.sizes, comparison, _FINE_LAGS)
    blocks = [
        comparison.costs(_thinned(view), means).min(axis=1)
        for view, means in zip(described, layer.means, strict=True)
    ]
    for descriptors, prototypes in (
        (described[0], layer.prototypes),
        (fine @ layer.fine_whitening, layer.fine_prototypes),
    ):
        all_readings = descriptors.reshape(len(descriptors), -1, descriptors.shape[-1])
        blocks.append(nearest_distances(all_readings, prototypes))
    return np.hstack(blocks)


def fit_whitening(residuals: FloatArray) -> FloatArray:
    """Give the matrix that evens out residuals (..., n_numbers), and keeps their mean length."""
    flat = residuals.reshape(-1, residuals.shape[-1]).astype(np.float64)
    variances, axes = np.linalg.eigh(flat.T @ flat / len(flat))
    variances += NOISE**2
    gains = variances**_WHITENING_POWER
    gains *= np.sqrt(variances.sum() / (variances * gains**2).sum())
    return (axes * gains @ axes.T).astype(np.float32)


def _fit_chains(
    views: Views, training: TrainingSet, n_chains: int, comparison: Comparison, n_jobs: int | None
) -> tuple[FloatArray, FloatArray]:
    """Give the whitening under the covariance of matched steps, and each view's mean chains."""
    n_views = views.altered.shape[1] + 1
    n_seeds = min(n_views * n_chains, len(training.rows))
    candidates = choose_candidates(training.labels, n_seeds)
    samples = views.samples.take(training.rows[candidates])
    points = comparison.read(samples.points)
    descriptors = _describe(points, samples.sizes, comparison)
    members, readings, paths = match_members(
        descriptors, training.labels[candidates], n_seeds, comparison, n_jobs
    )
    residuals = []
    # Every reading counts, so that the whitening treats them alike and costs stay symmetric.
    for other, (_, backwards) in enumerate(comparison.readings(points.shape[-1])):
        places = -paths - (not comparison.closed) if backwards else paths
        at = members[..., None], readings[..., None] ^ other, places
        rows = np.ravel_multi_index(at, descriptors.shape[:3], mode="wrap")
        matched = descriptors.reshape(-1, descriptors.shape[-1]).take(rows, axis=0)
        residuals.append(matched[:, 1:] - matched[:, :1])
    whitening = fit_whitening(np.stack(residuals))
    means = mean_curves(points[members, readings], paths, comparison.closed, n_jobs)
    sizes = np.exp(np.log(samples.sizes[members]).mean(axis=1))
    described = []
    for view, own in enumerate(np.resize(np.arange(n_seeds), (n_views, min(n_chains, n_seeds)))):
        seen = alter(means[own], view, comparison) if view else means[own]
        described.append(_thinned(describe_whitened(seen, sizes[own], comparison, whitening)))
    return whitening, np.stack(described)


def _fit_references(
    views: Views,
    training: TrainingSet,
    comparison: Comparison,
    rng: np.random.RandomState,
    n_jobs: int | None,
) -> CostFeatures:
    count = int(np.clip(len(training.rows), *_N_PROTOTYPES))
    whitening, means = _fit_chains(
        views, training, count // _PROTOTYPES_A_CHAIN, comparison, n_jobs
    )
    sources = views.take(training.rows[:count])
    coarse = _describe(sources.points, sources.sizes, comparison)
    fine = _describe(sources.dense, sources.sizes, comparison, _FINE_LAGS)
    # Dense samples are never matched, so their residuals are from the mean descriptor.
    fine_whitening = fit_whitening(fine[:, ::4] - fine.mean(axis=0).mean(axis=0))
    prototypes = choose_prototypes(coarse, count, rng) @ whitening
    fine_prototypes = choose_prototypes(fine, count, rng) @ fine_whitening
    unknown = np.empty(0, np.float32)
    return CostFeatures(
        views.dense.shape[1],
        *(whitening, fine_whitening, means, prototypes, fine_prototypes),
        *(unknown, unknown, unknown),
    )


@lone_blas
def fit_cost_features(
    views: Views,
    training: TrainingSet,
    comparison: Comparison,
    rng: np.random.RandomState,
    n_jobs: int | None,
) -> tuple[CostFeatures, FloatArray]:
    """Learn the features, and give those of the curves in ``training``, in its order."""
    layer, rows = _fit_references(views, training, comparison, rng, n_jobs), training.rows
    costs = np.empty((len(rows), layer._axes()["n_costs"]), np.float32)
    chunks = batches(len(rows), 64 * comparison.batch_size)  # so that nothing is held twice
    for chunk in chunks:
        cuts = even_batches(len(rows[chunk]), 2 * comparison.batch_size)
        groups = [views.take(rows[chunk][cut]) for cut in cuts]
        np.concatenate(run_each(_costs, groups, layer, comparison, n_jobs=n_jobs), out=costs[chunk])
    # A prototype costs nothing against the curve that it came from. That is raised to half of the
    # next least cost, so that this curve's features are like those of a new one.
    least = [
        np.where(costs[chunk] > NOISE / 10, costs[chunk], np.inf).min(axis=0) for chunk in chunks
    ]
    floors = np.nan_to_num(np.min(least, axis=0), posinf=0) / 2
    features = _take_logs(costs, floors)
    centres = features.mean(axis=0, dtype=np.float64).astype(np.float32)
    features -= centres
    widths = [layer.means.shape[1]] * len(layer.means) + [len(layer.prototypes)] * 2
    variances = np.einsum("ij,ij->j", features, features, dtype=np.float64) / len(rows) + NOISE**2
    spreads = np.add.reduceat(variances, np.cumsum([0, *widths[:-1]]))
    scales = np.repeat(np.sqrt(len(widths) * spreads), widths).astype(np.float32)
    features /= scales
    return layer._replace(floors=floors, centres=centres, scales=scales), features
