"""Matching pursuit, and its refinement by Gibbs sampling (Dubinskiy and Zhu, section 2.3)."""

import numpy as np

from skshape.arrays import FloatArray, IntArray
from skshape.compiling import kernel
from skshape.shapelets.dictionary import RIDGE, Dictionary

_TIE = 2**35  # in the last bits of a float64: about one part in 200,000
_N_SWEEPS = 30
_HOTTEST, _COLDEST = 0.05, 0.002  # of the squared error


@kernel
def _fill_gains(correlations: FloatArray, inverse_grams: FloatArray, gains: FloatArray) -> int:
    """Write the error that each atom would remove (n_widths, n_points), and find the best."""
    n_widths, _, n_dims, n_points = correlations.shape
    bits = gains.view(np.int64)  # ordered as the gains are, and a maximum of integers vectorises
    best = top = 0
    for level in range(n_widths):
        for sample in range(n_points):
            cx, sx = correlations[level, 0, 0, sample], correlations[level, 1, 0, sample]
            cy, sy = correlations[level, 0, 1, sample], correlations[level, 1, 1, sample]
            cosines, mixed, sines = cx * cx + cy * cy, cx * sx + cy * sy, sx * sx + sy * sy
            if n_dims == 3:
                cz, sz = correlations[level, 0, 2, sample], correlations[level, 1, 2, sample]
                cosines, mixed, sines = cosines + cz * cz, mixed + cz * sz, sines + sz * sz
            gains[level, sample] = (
                inverse_grams[level, 0, 0, sample] * cosines
                + inverse_grams[level, 0, 1, sample] * mixed * 2
                + inverse_grams[level, 1, 1, sample] * sines
            )
        largest = 0
        for sample in range(n_points):
            largest = max(largest, bits[level, sample])
        if largest > top:
            best, top = level, largest
    # A tie on a symmetric shape goes to the first, whatever the rounding.
    sample = 0
    while sample < n_points - 1 and bits[best, sample] < top - _TIE:
        sample += 1
    return best * n_points + sample


@kernel
def _project(
    correlations: FloatArray, inverse_grams: FloatArray, index: int, coefficient: FloatArray
) -> float:
    """Write the best coefficient (n_dims, 2) of one atom, and give the error that it removes."""
    level, sample = divmod(index, correlations.shape[3])
    gain = 0.0
    for axis in range(len(coefficient)):
        for wave in range(2):
            value = inverse_grams[level, wave, 0, sample] * correlations[level, 0, axis, sample]
            value += inverse_grams[level, wave, 1, sample] * correlations[level, 1, axis, sample]
            coefficient[axis, wave] = value
            gain += value * (correlations[level, wave, axis, sample] + RIDGE * value)
    return gain


@kernel
def _add_shifted(
    correlations: FloatArray, gram: FloatArray, shift: int, coefficient: FloatArray, sign: float
) -> None:
    """Add a shapelet to the signal behind ``correlations``, given its atom's rolled products."""
    n_widths, _, n_dims, n_points = correlations.shape
    runs = (shift, 0, n_points - shift), (0, n_points - shift, shift)
    for level in range(n_widths):
        for wave in range(2):
            for axis in range(n_dims):
                a, b = sign * coefficient[axis, 0], sign * coefficient[axis, 1]
                for into, source, count in runs:
                    for step in range(count):
                        sample = np.uint64(source + step)  # unsigned, or it would not vectorise
                        correlations[level, wave, axis, np.uint64(into + step)] += (
                            a * gram[level, wave, 0, sample] + b * gram[level, wave, 1, sample]
                        )


@kernel
def _match_closed(
    correlations: FloatArray,
    inverse_grams: FloatArray,
    gram_table: FloatArray,
    gains: FloatArray,
    excess: float,
    indices: IntArray,
    coefficients: FloatArray,
) -> tuple[int, float]:
    """Run `match` without leaving compiled code; give the count and the error removed."""
    count, removed = 0, 0.0
    while count < len(indices) and removed < excess:
        indices[count] = index = _fill_gains(correlations, inverse_grams, gains)
        removed += _project(correlations, inverse_grams, index, coefficients[count])
        level, sample = divmod(index, gains.shape[1])
        _add_shifted(correlations, gram_table[level], sample, coefficients[count], -1.0)
        count += 1
    return count, removed


class Residual:
    """What is left of a signal, held as its inner products with every atom and its error."""

    def __init__(self, signal: FloatArray, dictionary: Dictionary) -> None:
        self.dictionary = dictionary
        self.correlations = dictionary.correlate(signal)
        self.gains = np.empty((len(dictionary.widths), signal.shape[1]))
        self.error = float(np.vdot(signal, signal)) / signal.shape[1]

    def find_best(self) -> int:
        """Update ``gains``, and give the flat index of the largest."""
        return _fill_gains(self.correlations, self.dictionary.inverse_grams, self.gains)

    def take(self, index: int, coefficient: FloatArray) -> None:
        """Subtract the best shapelet on one atom, and write its coefficient."""
        self.error -= _project(self.correlations, self.dictionary.inverse_grams, index, coefficient)
        self._add(index, coefficient, -1.0)

    def put_back(self, index: int, coefficient: FloatArray) -> None:
        """Undo `take`, whatever has been taken since."""
        level, sample = divmod(index, self.gains.shape[1])
        before = self.correlations[level, :, :, sample].copy()
        self._add(index, coefficient, 1.0)
        self.error += np.vdot(coefficient.T, before + self.correlations[level, :, :, sample])

    def _add(self, index: int, coefficient: FloatArray, sign: float) -> None:
        level, sample = divmod(index, self.gains.shape[1])
        if self.dictionary.closed:
            gram, shift = self.dictionary.gram_table[level], sample
        else:
            gram, shift = self.dictionary.correlate_atom(level, sample), 0
        _add_shifted(self.correlations, gram, shift, coefficient, sign)


def match(residual: Residual, n_shapelets: int, enough: float) -> tuple[IntArray, FloatArray]:
    """Take the best atom until the squared error is ``enough``; give indices and coefficients."""
    dictionary, count = residual.dictionary, 0
    indices = np.empty(n_shapelets, np.int64)
    coefficients = np.empty((n_shapelets, residual.correlations.shape[2], 2))
    if dictionary.closed:
        tables = residual.correlations, dictionary.inverse_grams, dictionary.gram_table
        excess = residual.error - enough
        count, removed = _match_closed(*tables, residual.gains, excess, indices, coefficients)
        residual.error -= removed
    else:
        while count < n_shapelets and residual.error > enough:
            indices[count] = residual.find_best()
            residual.take(indices[count], coefficients[count])
            count += 1
    return indices[:count], coefficients[:count]


def anneal(
    residual: Residual, indices: IntArray, coefficients: FloatArray, rng: np.random.RandomState
) -> tuple[IntArray, FloatArray]:
    """Redraw each shapelet given the others, ever more greedily, and keep the best script seen."""
    lowest, best = residual.error, (indices.copy(), coefficients.copy())
    for heat in np.geomspace(_HOTTEST, _COLDEST, _N_SWEEPS):
        for rank, coefficient in enumerate(coefficients):
            temperature = heat * max(residual.error, 1e-12)
            residual.put_back(indices[rank], coefficient)
            top = residual.find_best()
            log_odds = (residual.gains.ravel() - residual.gains.flat[top]) / temperature
            likely = np.flatnonzero(log_odds > -30)
            odds = np.cumsum(np.exp(log_odds[likely] - log_odds[likely].max()))
            indices[rank] = likely[odds.searchsorted(rng.random_sample() * odds[-1])]
            residual.take(indices[rank], coefficient)
            if residual.error < lowest:
                lowest, best = residual.error, (indices.copy(), coefficients.copy())
    return best
