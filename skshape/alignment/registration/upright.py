"""Tell whether specimens were all laid down the same way."""

import numpy as np

from skshape.arrays import FloatArray

_LEAST_AGREEMENT = 0.6  # the length of the mean of unit vectors
_SIGNIFICANCE = 0.001


def _directions(guides: FloatArray) -> list[FloatArray]:
    """Give vectors (n_curves, size) that turn with a curve, and average 0 over all its poses."""
    if guides.shape[-1] == 2:
        # The second moment is the long axis. A heart or a square has none, but has a higher one.
        moments = [((guides @ [1, 1j]) ** order).sum(axis=1) for order in (2, 3, 4)]
        return [np.column_stack([moment.real, moment.imag]) for moment in moments]
    spreads = guides.swapaxes(1, 2) @ guides - np.eye(3) / 3
    return [spreads.reshape(len(guides), -1)]


def axes_agree(guides: FloatArray) -> bool:
    """Tell whether curves at unit centroid size point one way, closely and beyond chance."""
    count = len(guides)
    for vectors in _directions(guides):
        units = vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-7)
        agreement = np.linalg.norm(units.mean(axis=0))
        # Rayleigh's test, in a form that holds for small samples.
        log_chance = np.sqrt(1 + 4 * count + 4 * count**2 * (1 - agreement**2)) - 1 - 2 * count
        if agreement > _LEAST_AGREEMENT and log_chance < np.log(_SIGNIFICANCE):
            return True
    return False
