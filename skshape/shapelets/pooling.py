"""Fixed-length features: how near a curve's dense coefficients come to learnt prototypes."""

from typing import Annotated, NamedTuple

import numpy as np

from skshape.arrays import FloatArray
from skshape.features.pooling import choose_prototypes, nearest_distances
from skshape.shapelets.descriptors import Describer

_FLOOR = 0.1  # of the descriptors' spread: a training curve is at zero from its own prototypes


class Codebook(NamedTuple):
    """What one resolution has learnt.

    Attributes
    ----------
    scales : ndarray of shape (n_features,)
        Multiplies descriptors.
    prototypes : ndarray of shape (n_symmetries, n_prototypes, n_features)
        Scaled descriptors of training curves, with their reversed and reflected forms.
    means : ndarray of shape (n_prototypes,)
    gain : float
        Pooled log distances are centred on ``means`` and multiplied by this.
    """

    scales: Annotated[FloatArray, "n_features", "float32", "positive"]
    prototypes: Annotated[FloatArray, "n_symmetries, n_prototypes, n_features", "float32"]
    means: Annotated[FloatArray, "n_prototypes"]
    gain: Annotated[float, "positive"]


def pool(descriptors: FloatArray, codebook: Codebook, n_jobs: int | None = None) -> FloatArray:
    """Turn (n_curves, n_points, n_features) into (n_curves, n_prototypes)."""
    n_symmetries, n_prototypes, n_features = codebook.prototypes.shape
    distances = nearest_distances(
        descriptors * codebook.scales, codebook.prototypes.reshape(-1, n_features), n_jobs=n_jobs
    )
    nearest = distances.reshape(-1, n_symmetries, n_prototypes).min(axis=1)
    return (np.log(nearest + _FLOOR, dtype=np.float64) - codebook.means) * codebook.gain


def learn_codebook(
    descriptors: FloatArray,
    describer: Describer,
    n_prototypes: int,
    rng: np.random.RandomState,
    n_jobs: int | None,
) -> tuple[Codebook, FloatArray]:
    """Draw prototypes from some curves, and give those curves' features too."""
    scales = describer.fit_scales(descriptors)
    prototypes = choose_prototypes(descriptors, n_prototypes, rng) * scales
    prototypes = prototypes * describer.symmetries()[:, None]
    logs = pool(descriptors, Codebook(scales, prototypes, np.zeros(n_prototypes), 1.0), n_jobs)
    # Curves that hardly differ must not turn rounding into features.
    means, spread = logs.mean(axis=0), max(np.sqrt(logs.var(axis=0).mean()), 0.1)
    gain = float(describer.resolution.weight / spread / np.sqrt(n_prototypes))
    return Codebook(scales, prototypes, means, gain), (logs - means) * gain
