"""Tell whether specimens were all laid down the same way."""

import numpy as np

from skshape.alignment.registration.starts import Hold
from skshape.alignment.registration.template import Template
from skshape.arrays import FloatArray

FIRM_HOLD = 3.0
_LEAST_AGREEMENT = 0.6  # the length of the mean of unit vectors
_SIGNIFICANCE = 0.0005


def _directions(guides: FloatArray) -> list[FloatArray]:
    """Give vectors (n_curves, size) that turn with a curve, and average 0 over all its poses."""
    if guides.shape[-1] == 2:
        # The second moment is the long axis. A heart or a square has none, but has a higher one.
        moments = [((guides @ [1, 1j]) ** order).sum(axis=1) for order in (2, 3, 4)]
        # The long axis of a leaf lies along its midrib or across it, so signs may differ too.
        moments += [moment**2 / (np.abs(moment) + 1e-7) for moment in moments[:2]]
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


def is_mixed(free: Template, guides: FloatArray, places: FloatArray | None) -> bool:
    """Tell whether about half of a sample whose axes agree lies upside down.

    ``free`` is its template when curves may turn freely. Such specimens all gain much by turning,
    whereas nearly symmetric specimens that are turned by chance gain anything from nothing up.
    """
    misfits = free.find_starts(guides, places).misfits
    gains = free._replace(hold=Hold(1e6, 1.0)).find_starts(guides, places).misfits - misfits
    gains = gains[gains > 0]
    is_many = len(guides) / 4 <= len(gains) <= 3 * len(guides) / 4
    return is_many and gains.mean() > max(2 * gains.std(), misfits.mean())


def needed_hold(held: Template, guides: FloatArray, places: FloatArray | None) -> Hold:
    """Give the hold that keeps these curves upright, with a wide margin.

    Where their shapes alone do so, none is needed, and a new curve may come in any pose.
    """
    firm, free = (
        template.find_starts(guides, places).misfits + held.hold.slack
        for template in (held, held._replace(hold=Hold()))
    )
    return held.hold._replace(factor=min(float((firm / free).max()) ** 2, held.hold.factor))
