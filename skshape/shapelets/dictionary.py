"""The over-complete dictionary: a ladder of widths at every sample, and its inner products."""

from functools import cached_property, lru_cache

import numpy as np
from scipy import fft

from skshape.arrays import FloatArray, IntArray
from skshape.shapelets.atoms import evaluate_atoms, evaluate_base, get_atom, sample_positions

RIDGE = 1e-4
"""The price of a unit of energy, which stops overlapping shapelets from cancelling each other."""


def base_columns(n_points: int, closed: bool, with_base: bool) -> FloatArray:
    """Give the constant and the base as columns, which are orthogonal, or no columns at all."""
    base = evaluate_base(sample_positions(n_points, closed=closed), closed=closed)
    columns = np.hstack([np.ones((n_points, 1)), base])
    return columns if with_base else columns[:, :0]


class Dictionary:
    """Atoms at every sample, in widths half an octave apart, with the base projected out.

    A wide lobe has a mean and a first harmonic, so the centre and the base are fitted jointly
    with it. Signals are rows of samples, and their inner product is the mean of their product.
    """

    def __init__(self, n_points: int, atom: str, closed: bool, with_base: bool) -> None:
        self.name, self.atom, self.closed = atom, get_atom(atom), closed
        self.positions = sample_positions(n_points, closed=closed)
        step, widest = self.positions[1], self.atom.widest
        finest = min(self.atom.finest * step, widest)
        self.widths = np.geomspace(finest, widest, 1 + round(2 * np.log2(widest / finest)))
        columns = base_columns(n_points, closed, with_base)
        norms = np.sqrt((columns**2).mean(axis=0))
        self.base = np.ascontiguousarray((columns / norms).T)
        self.base_solver = (columns / norms**2).T / n_points
        # Padding keeps an atom at one end of an open curve from wrapping round to the other.
        padding = min(int(self.atom.reach * widest * n_points) + 2, n_points)
        self._period = n_points if closed else fft.next_fast_len(n_points + padding, real=True)
        offsets = fft.fftfreq(self._period) * self._period * step
        atoms = evaluate_atoms(offsets, 0 * self.widths, self.widths, atom=atom, closed=closed)
        self._atoms = np.ascontiguousarray(atoms.transpose(1, 2, 0))
        self._spectra = self._filters(self._atoms)
        shared = self.correlate(self.base)
        self.inverse_grams = self._invert_grams(shared)
        self._base_weights = (shared.transpose(0, 3, 1, 2) / norms).reshape(
            len(self.widths) * n_points, 2, len(norms)
        )

    def _filters(self, atoms: FloatArray) -> np.ndarray:
        return fft.rfft(atoms).conj()[..., None, :] / len(self.positions)

    def _filter(self, signals: FloatArray, filters: np.ndarray) -> FloatArray:
        filtered = fft.irfft(filters * fft.rfft(signals, self._period), self._period)
        return np.ascontiguousarray(filtered[..., : len(self.positions)])

    def _invert_grams(self, shared: FloatArray) -> FloatArray:
        """Give (n_widths, 2, 2, n_points). Clipped atoms are neither unit nor orthogonal."""
        products = self._filters(self._atoms[:, :, None] * self._atoms[:, None])
        grams = self._filter(np.ones((1, len(self.positions))), products)[..., 0, :]
        grams -= np.einsum("wibp,wjbp->wijp", shared, shared)
        inverses = np.linalg.inv(np.moveaxis(grams, -1, 1) + RIDGE * np.eye(2))
        return np.ascontiguousarray(np.moveaxis(inverses, 1, -1))

    def correlate(self, signals: FloatArray) -> FloatArray:
        """Give the inner products (n_widths, 2, n_signals, n_points) with every atom."""
        return self._filter(signals, self._spectra)

    def without_base(self, signals: FloatArray) -> FloatArray:
        """Take from each row its projection on the centre and the base."""
        return signals - signals @ self.base.T @ self.base / len(self.positions)

    def base_weights(self, indices: IntArray, coefficients: FloatArray) -> FloatArray:
        """Project a sum of shapelets on the centre and the base, as (n_columns, n_dims)."""
        return np.einsum("kwb,kdw->bd", self._base_weights[indices], coefficients)

    def correlate_atom(self, level: int, sample: int) -> FloatArray:
        """Give the inner products (n_widths, 2, 2, n_points) of one atom with every atom."""
        atom = np.roll(self._atoms[level], sample, axis=1)[:, : len(self.positions)]
        return self.correlate(self.without_base(atom))

    @cached_property
    def gram_table(self) -> FloatArray:
        """`correlate_atom` at sample 0 for each width. Round a closed curve it only shifts."""
        return np.stack([self.correlate_atom(level, 0) for level in range(len(self.widths))])


get_dictionary = lru_cache(maxsize=8)(Dictionary)
