"""Find curves that are copies of one another."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from skshape.arrays import Curves, FloatArray, IntArray
from skshape.curves.checking import check_curves
from skshape.curves.sampling import sample_curves
from skshape.threads import batches

_N_POINTS, _N_HARMONICS = 64, 12
# Distances are in RMS radii. Coordinates saved to five digits move a shape by less than the first,
# and turning and tracing again a mask 150 pixels across by less than the second.
_EXACT, _RETRACED = 1e-4, 0.012
_EXACT_PROFILE = 2e-3  # looser, as the best start is sought only on a grid
_GAP = 3  # how many times farther than its inexact copies a shape's other neighbours must lie
_MOST_INEXACT = 24  # copies of one shape; exact ones may be any number


def find_copies(X: Curves, *, closed: bool = True, exact: bool = False) -> IntArray:
    """Find the curves that are one shape, in any pose, size, start, direction or mirror image.

    Copies that were rounded, resampled or traced again count too, where they all differ by under
    1.2% of their radius and every other curve is at least three times as far from them.

    Parameters
    ----------
    X : list of curves
        Of any lengths.
    closed : bool, default=True
        Whether the curves are outlines.
    exact : bool, default=False
        Count only copies that differ by under 0.01% of their radius.

    Returns
    -------
    ndarray of shape (n_curves,)
        For each curve, the index of its first copy: its own, if there is none before it.

    Examples
    --------
    >>> wedge, square = np.array([[0, 0], [4, 0], [0, 3]]), [[0, 0], [1, 0], [1, 1], [0, 1]]
    >>> find_copies([wedge, square, 7 - 2 * wedge[::-1]])
    array([0, 1, 0])
    """
    curves = check_curves(X, closed=closed)
    loops = sample_curves(curves, _N_POINTS, closed=closed, mirror=True).points
    if not closed:  # there and back, so that either end may come first
        loops = np.concatenate([loops, loops[:, -2:0:-1]], axis=1)
    axes = _harmonic_axes(loops)
    # A tree cannot part equal points, so it holds one of each.
    _, distinct, inverse = np.unique(
        np.round(axes / _EXACT * 100), axis=0, return_index=True, return_inverse=True
    )
    pairs = distinct[_close_pairs(axes[distinct], exact)]
    pairs = np.vstack([pairs, np.column_stack([distinct[inverse.ravel()], np.arange(len(axes))])])
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    gaps = _profile_distances(loops, pairs)
    are_exact = gaps < _EXACT_PROFILE
    are_alike = are_exact if exact else gaps < 2 * _RETRACED
    sets = _link(pairs[are_alike], len(curves))
    # Copies all match each other. Look-alikes only form chains, whose ends do not.
    first, second = sets[pairs[~are_alike].T]
    in_chain = np.isin(sets[pairs[:, 0]], first[first == second])
    return _link(pairs[are_alike & (are_exact | ~in_chain)], len(curves))


def _link(pairs: IntArray, n_curves: int) -> IntArray:
    """Give each curve the first of those that ``pairs`` connect it with."""
    links = coo_array((np.ones(len(pairs)), pairs.T), shape=(n_curves,) * 2)
    sets = connected_components(links, directed=False)[1]
    return np.unique(sets, return_index=True)[1][sets]


def _harmonic_axes(loops: FloatArray) -> FloatArray:
    """Give the semi-axes of the ellipse that each harmonic draws, in any pose and start."""
    harmonics = np.fft.rfft(loops, axis=1, norm="forward")[:, 1 : _N_HARMONICS + 1]
    ellipses = np.stack([harmonics.real, harmonics.imag], axis=-1)
    return np.sqrt(2) * np.linalg.svd(ellipses, compute_uv=False).reshape(len(loops), -1)


def _close_pairs(points: FloatArray, exact: bool) -> IntArray:
    """Give the pairs (n_pairs, 2) that coincide, or that lie together and apart from the rest."""
    reach = _EXACT if exact else _GAP * _RETRACED
    far, neighbours = KDTree(points).query(points, _MOST_INEXACT + 1, distance_upper_bound=reach)
    ends_a_set = (far[:, :-1] < _RETRACED) & (far[:, 1:] > _GAP * far[:, :-1])
    in_set = np.logical_or.accumulate(ends_a_set[:, ::-1], axis=1)[:, ::-1]
    rows, ranks = np.nonzero(in_set | (far[:, :-1] < _EXACT))
    pairs = np.sort(np.column_stack([rows, neighbours[rows, ranks]]), axis=1)
    pairs, first, n_votes = np.unique(pairs, axis=0, return_index=True, return_counts=True)
    return pairs[(n_votes == 2) | (far[rows, ranks][first] < _EXACT)]


def _profile_distances(loops: FloatArray, pairs: IntArray) -> FloatArray:
    """Compare distances from the centroid at the best start, since ellipses ignore phase."""
    radii, n_shifts = np.linalg.norm(loops, axis=-1), 16 * loops.shape[1]
    spectra = np.fft.rfft(radii, norm="forward")[:, :-1]  # the last harmonic cannot be shifted
    energies = 2 * (np.abs(spectra) ** 2).sum(axis=1) - np.abs(spectra[:, 0]) ** 2
    overlaps = np.empty(len(pairs))
    for batch in batches(len(pairs), 2048):
        first, second = spectra[pairs[batch].T]
        both_ways = np.fft.irfft([first * second, first * second.conj()], n_shifts, norm="forward")
        overlaps[batch] = both_ways.max(axis=(0, 2))
    return np.sqrt(np.abs(energies[pairs].sum(axis=1) - 2 * overlaps))
