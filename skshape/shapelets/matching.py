"""The paper's matching pursuit, and its refinement by Gibbs sampling (section 2.3)."""

import numpy as np

from skshape.arrays import FloatArray, IntArray
from skshape.compiling import kernel
from skshape.shapelets.dictionary import RIDGE, Dictionary, fill_gains

_N_SWEEPS = 30
_HOTTEST, _COLDEST = 0.05, 0.002  # of the squared error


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
def _add_scaled(out: FloatArray, one: FloatArray, other: FloatArray, a: float, b: float) -> None:
    for index in range(len(out)):
        out[index] += a * one[index] + b * other[index]


@kernel
def _add_shifted(
    correlations: FloatArray, gram: FloatArray, shift: int, coefficient: FloatArray, sign: float
) -> None:
    """Add a shapelet to the signal behind ``correlations``, given its atom's rolled products."""
    n_widths, _, n_dims, n_points = correlations.shape
    cut = n_points - shift
    for level in range(n_widths):
        for wave in range(2):
            cosine, sine = gram[level, wave, 0], gram[level, wave, 1]
            for axis in range(n_dims):
                row = correlations[level, wave, axis]
                a, b = sign * coefficient[axis, 0], sign * coefficient[axis, 1]
                _add_scaled(row[shift:], cosine, sine, a, b)
                _add_scaled(row[:shift], cosine[cut:], sine[cut:], a, b)


class Residual:
    """What is left of a signal, held as its inner products with every atom and its error."""

    def __init__(self, signal: FloatArray, dictionary: Dictionary) -> None:
        self.dictionary = dictionary
        self.correlations = dictionary.correlate(signal)
        self.gains = np.empty((len(dictionary.widths), signal.shape[1]))
        self.error = float(np.vdot(signal, signal)) / signal.shape[1]

    def find_best(self) -> int:
        """Update ``gains``, and give the flat index of the largest."""
        return fill_gains(self.correlations, self.dictionary.inverse_grams, self.gains)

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
    indices: list[int] = []
    coefficients = np.empty((n_shapelets, residual.correlations.shape[2], 2))
    while len(indices) < n_shapelets and residual.error > enough:
        indices.append(residual.find_best())
        residual.take(indices[-1], coefficients[len(indices) - 1])
    return np.array(indices, np.intp), coefficients[: len(indices)]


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
