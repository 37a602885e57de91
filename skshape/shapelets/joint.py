"""The default pursuit, which moves and refits the neighbours of each new shapelet."""

import numpy as np

from skshape.arrays import FloatArray, IntArray
from skshape.compiling import kernel
from skshape.shapelets.dictionary import RIDGE, Dictionary
from skshape.shapelets.matching import Residual
from skshape.shapelets.refining import refine

_N_NEIGHBOURS = 16


@kernel
def order_by_gain(gram: FloatArray, leftover: FloatArray) -> tuple[IntArray, bool]:
    """Order fixed shapelets greedily by the error that each removes, and tell if all remove some.

    ``gram`` holds their inner products with each other, and ``leftover`` those with the residual.
    """
    count = len(leftover)
    order, gains, all_gain = np.empty(count, np.int64), np.empty(count), True
    for one in range(count):
        gains[one] = 2 * leftover[one] - gram[one, one]
        for other in range(count):
            gains[one] += 2 * gram[one, other]
    for rank in range(count):
        best, to_beat = 0, -np.inf
        for one in range(count):
            if gains[one] > to_beat:
                best, to_beat = one, gains[one] + 1e-5 * abs(gains[one])
        order[rank], all_gain = best, all_gain and gains[best] > 0
        for one in range(count):
            gains[one] -= 2 * gram[best, one]
        gains[best] = -np.inf
    return order, all_gain


@kernel
def _distances_to_last(places: FloatArray, closed: bool) -> FloatArray:
    """Measure from each atom to the last, in units of their two widths."""
    distances = np.empty(len(places))
    for index in range(len(places)):
        gap = abs(places[index, 0] - places[-1, 0])
        gap = min(gap, 1 - gap) if closed else gap
        distances[index] = gap / (places[index, 1] + places[-1, 1])
    distances[-1] = -1.0
    return distances


class _JointPursuit:
    """A script that grows by one shapelet at a time, and the residual that it leaves."""

    def __init__(self, signal: FloatArray, dictionary: Dictionary, capacity: int) -> None:
        self.residual, self.dictionary = signal, dictionary
        self.places = np.empty((capacity, 2))
        self.coefficients = np.zeros((capacity, len(signal), 2))
        self.shapelets = np.zeros((capacity, signal.size))
        self.gram = np.zeros((capacity, capacity))
        self.order: IntArray = np.empty(0, np.int64)

    def add(self, level: int, sample: int, gain: float) -> None:
        """Add an atom, so that the error falls along the script as well as for the whole of it."""
        last = len(self.order)
        self.places[last] = self.dictionary.positions[sample], self.dictionary.widths[level]
        distances = _distances_to_last(self.places[: last + 1], self.dictionary.closed)
        near = distances.argsort(kind="stable")[:_N_NEIGHBOURS]
        ceiling = np.vdot(self.residual, self.residual) - 0.5 * gain * self.residual.shape[1]
        # Shapelets that cancel each other are useless apart. A stiffer ridge usually parts them,
        # and a shapelet that is fitted alone can always go at the end.
        if not (self._refit(near, RIDGE, ceiling) or self._refit(near, 10 * RIDGE, ceiling)):
            self._refit(near[:1], RIDGE, None)

    def _refit(self, near: IntArray, ridge: float, ceiling: float | None) -> bool:
        """Keep a refit if it ends below ``ceiling``. Without one, keep it and hold the base."""
        dictionary, count = self.dictionary, len(self.order) + 1
        residual, places = self.residual.copy(), self.places[near]
        coefficients = self.coefficients[near]
        base = dictionary.base[:0] if ceiling is None else dictionary.base
        limits = dictionary.widths, dictionary.atom, dictionary.closed
        moved = refine(residual, places, coefficients, base, *limits, ridge).reshape(len(near), -1)
        shapelets, gram = self.shapelets[:count], self.gram[:count, :count].copy()
        before, shapelets[near] = shapelets[near], moved
        gram[near] = moved @ shapelets.T
        gram[:, near] = gram[near].T
        order, all_gain = order_by_gain(gram, shapelets @ residual.ravel())
        if ceiling is None:
            order = np.append(self.order, near)
        elif not all_gain or np.vdot(residual, residual) >= ceiling:
            shapelets[near] = before
            return False
        self.residual, self.order, self.gram[:count, :count] = residual, order, gram
        self.places[near], self.coefficients[near] = places, coefficients
        return True


def pursue_jointly(
    signal: FloatArray, dictionary: Dictionary, n_shapelets: int, enough: float
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Add shapelets until the squared error is ``enough``.

    Returns their places, their coefficients, and the part of ``signal`` left to the base.
    """
    growth = _JointPursuit(signal, dictionary, n_shapelets)
    for _ in range(n_shapelets):
        if np.vdot(growth.residual, growth.residual) <= enough * signal.shape[1]:
            break
        residual = Residual(dictionary.without_base(growth.residual), dictionary)
        level, sample = divmod(residual.find_best(), signal.shape[1])
        growth.add(level, sample, residual.gains[level, sample])
    rest = signal - growth.residual - growth.shapelets.sum(axis=0).reshape(signal.shape)
    return growth.places[growth.order], growth.coefficients[growth.order], rest
