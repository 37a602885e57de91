"""Rank a gallery by the first paper's equation 16, under the model of one class."""

from collections.abc import Iterator

import numpy as np

from skshape.alignment.correspondence import OrientedCurves
from skshape.arrays import FloatArray, IntArray
from skshape.markov.mixture import Mixture
from skshape.retrieval.gallery import GalleryCurves
from skshape.retrieval.matching import least
from skshape.threads import batches


def _parts(gallery: GalleryCurves, mixture: Mixture) -> Iterator[tuple[slice, OrientedCurves]]:
    for batch in batches(len(gallery.sizes), 2048):
        yield batch, OrientedCurves.of(gallery.take(batch).samples, mixture.comparison)


def nearest_under_class(
    mixture: Mixture, queries: OrientedCurves | None, gallery: GalleryCurves, count: int
) -> tuple[FloatArray, IntArray]:
    """Give the distances and indices of each query's nearest. By default the gallery is asked."""
    found = []
    for asked in [queries] if queries else (part for _, part in _parts(gallery, mixture)):
        distances = np.empty((len(asked.points), 0))
        indices = distances.astype(np.int64)
        for batch, part in _parts(gallery, mixture):
            places = np.tile(np.arange(batch.start, batch.stop), (len(indices), 1))
            distances = np.hstack([distances, mixture.distances(asked, part)])
            best = np.stack([least(row, count) for row in distances])
            distances = np.take_along_axis(distances, best, axis=1)
            indices = np.take_along_axis(np.hstack([indices, places]), best, axis=1)
        found.append((distances, indices))
    distances, indices = map(np.concatenate, zip(*found, strict=True))
    return distances, indices


def nearest_to_class(
    mixture: Mixture, gallery: GalleryCurves, count: int
) -> tuple[FloatArray, IntArray]:
    """Give the distances and indices of the shapes nearest to the means of the class's chains."""
    squares = (mixture.best_fit(part).squares for _, part in _parts(gallery, mixture))
    distances = np.concatenate([np.sqrt(part).mean(axis=1) for part in squares])
    nearest = least(distances, count)
    return distances[nearest], nearest
