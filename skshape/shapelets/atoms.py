"""The functions that a curve is built from: windowed waves, and an ellipse or a line."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from skshape.arrays import FloatArray
from skshape.compiling import kernel
from skshape.docstrings import parameters_of
from skshape.parameters import check_option

SLACK = 1e-9
"""Added to the reach, so that rounding never decides on a sample that lies at the cut."""


class Atom(NamedTuple):
    """A cosine and a sine under a Gaussian window, with distances measured in widths."""

    frequency: float  # in radians
    reach: float  # where the window is cut
    pedestal: float  # taken off the window, so that it can end at zero
    finest: float  # the smallest width that samples can resolve, in samples
    widest: float  # the largest width in the dictionary, as a fraction of the curve
    cosine_scale: float = 1.0
    sine_scale: float = 1.0


def _normalised(atom: Atom) -> Atom:
    nodes, weights = np.polynomial.legendre.leggauss(48)
    offsets = nodes * atom.reach
    waves = (np.exp(-(offsets**2) / 2) - atom.pedestal) * np.exp(1j * atom.frequency * offsets)
    cosine, sine = (atom.reach * np.array([waves.real, waves.imag]) ** 2 @ weights) ** -0.5
    return atom._replace(cosine_scale=float(cosine), sine_scale=float(sine))


# Dubinskiy and Zhu's equation 4 is a spiral of three turns that jumps at its cut. The lobe is what
# their figures show: one turn, under a window that falls to zero.
_ATOMS = {
    "lobe": _normalised(
        Atom(np.pi / 3, reach=3.0, pedestal=float(np.exp(-4.5)), finest=1.0, widest=1 / 6)
    ),
    "paper": _normalised(Atom(2 * np.pi, reach=1.5, pedestal=0.0, finest=3.0, widest=1.0)),
}


def get_atom(name: str) -> Atom:
    """Look up the constants of ``"lobe"`` or ``"paper"``."""
    check_option(name, "atom", tuple(_ATOMS))
    return _ATOMS[name]


def sample_positions(n_points: int, *, closed: bool) -> FloatArray:
    """Give the fractions of arc length at which `skshape.curves.resample` takes its points.

    Parameters
    ----------
    n_points : int
        The number of samples.
    closed : bool
        If True the last sample stops one step short of 1, which is the first point again.

    Returns
    -------
    ndarray of shape (n_points,)

    Examples
    --------
    >>> sample_positions(4, closed=True)
    array([0.  , 0.25, 0.5 , 0.75])
    """
    return np.arange(n_points) / (n_points if closed else n_points - 1)


@kernel
def wave(
    offset: float, bell: float, cosine: float, sine: float, atom: Atom
) -> tuple[float, float, float, float]:
    """Give both components of an atom of unit width, then their slopes.

    The caller supplies the Gaussian and the wave at ``offset``, which lies within the reach.
    """
    window, fall = bell - atom.pedestal, -offset * bell
    return (
        atom.cosine_scale * window * cosine,
        atom.sine_scale * window * sine,
        atom.cosine_scale * (fall * cosine - atom.frequency * window * sine),
        atom.sine_scale * (fall * sine + atom.frequency * window * cosine),
    )


@kernel
def _evaluate(
    at: FloatArray, positions: FloatArray, widths: FloatArray, atom: Atom, closed: bool
) -> FloatArray:
    values = np.zeros((len(at), len(positions), 2))
    for index in range(len(positions)):
        scale, reach = 1 / np.sqrt(widths[index]), (atom.reach + SLACK) * widths[index]
        n_laps = int(min(reach + 0.5, 2.0)) if closed else 0
        for row in range(len(at)):
            gap = at[row] - positions[index]
            if closed:
                gap -= np.floor(gap + 0.5)
            for lap in range(-n_laps, n_laps + 1):
                if abs(gap + lap) <= reach:
                    offset = (gap + lap) / widths[index]
                    bell, angle = np.exp(-0.5 * offset * offset), atom.frequency * offset
                    cosine, sine, _, _ = wave(offset, bell, np.cos(angle), np.sin(angle), atom)
                    values[row, index, 0] += scale * cosine
                    values[row, index, 1] += scale * sine
    return values


def evaluate_atoms(
    at: ArrayLike,
    positions: ArrayLike,
    widths: ArrayLike,
    *,
    atom: str = "lobe",
    closed: bool = True,
) -> FloatArray:
    """Evaluate the cosine and the sine of each atom (Dubinskiy and Zhu, equation 4).

    The square of each component integrates to one, unless the atom is clipped by the end of an
    open curve or overlaps itself round a closed one.

    Parameters
    ----------
    at : array-like of shape (n_points,)
        Where to evaluate, in fractions of the curve's length.
    positions, widths : array-like of shape (n_atoms,)
        In the same units. A lobe reaches three widths to each side, and ``"paper"`` 1.5.
    atom : {"lobe", "paper"}, default="lobe"
    closed : bool, default=True
        Whether atoms wrap round from 1 to 0.

    Returns
    -------
    ndarray of shape (n_points, n_atoms, 2)

    Examples
    --------
    >>> values = evaluate_atoms(sample_positions(200, closed=True), [0.98], [0.05])
    >>> (values**2).mean(axis=0).round(3)
    array([[1., 1.]])
    """
    at, positions, widths = (
        np.array(each, np.float64, ndmin=1) for each in (at, positions, widths)
    )
    if at.ndim != 1 or positions.ndim != 1 or positions.shape != widths.shape:
        raise ValueError(
            "at, positions and widths must be 1-D, with one width for each position; "
            f"got shapes {at.shape}, {positions.shape} and {widths.shape}."
        )
    if not (np.isfinite(at.sum() + positions.sum() + widths.sum()) and (widths > 0).all()):
        raise ValueError("at, positions and widths must be finite, and widths above zero.")
    return _evaluate(at, positions, widths, get_atom(atom), bool(closed))


@parameters_of(evaluate_atoms)
def evaluate_base(at: ArrayLike, *, closed: bool = True) -> FloatArray:
    """Evaluate the unit circle, or for an open curve the line from -1 to 1.

    Dubinskiy and Zhu take the ellipse for an atom of infinite width, but that limit is a constant.

    Parameters
    ----------
    at
    closed : bool, default=True
        The circle, or the line.

    Returns
    -------
    ndarray of shape (n_points, 2), or (n_points, 1) if open

    Examples
    --------
    >>> evaluate_base([0.0, 0.5, 1.0], closed=False).ravel()
    array([-1.,  0.,  1.])
    """
    at = np.asarray(at, np.float64).reshape(-1, 1)
    return np.hstack([np.cos(2 * np.pi * at), np.sin(2 * np.pi * at)]) if closed else 2 * at - 1
