"""Choose shapelets for sampled points, one at a time."""

from numbers import Real

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state, check_scalar

from skshape.arrays import FloatArray, Seed
from skshape.parameters import check_count, check_option
from skshape.shapelets.atoms import evaluate_atoms, get_atom
from skshape.shapelets.dictionary import RIDGE, Dictionary, get_dictionary
from skshape.shapelets.fitting import check_points, split_base
from skshape.shapelets.matching import Residual, anneal, match
from skshape.shapelets.refining import refine
from skshape.shapelets.script import ShapeScript

_N_NEIGHBOURS = 12
_N_STEPS = 3
_DAMPING = 0.3


def _pursue_jointly(
    signal: FloatArray, dictionary: Dictionary, n_shapelets: int, enough: float
) -> tuple[FloatArray, FloatArray]:
    """Add the best atom, then move and refit it together with its neighbours."""
    places, coefficients = np.empty((n_shapelets, 2)), np.zeros((n_shapelets, len(signal), 2))
    fixed = dictionary.base, dictionary.widths, dictionary.atom, dictionary.closed
    for count in range(n_shapelets):
        residual = Residual(signal, dictionary)
        if residual.error <= enough:
            return places[:count], coefficients[:count]
        level, sample = divmod(residual.find_best(), signal.shape[1])
        places[count] = dictionary.positions[sample], dictionary.widths[level]
        gaps = np.abs(places[: count + 1, 0] - places[count, 0])
        if dictionary.closed:
            gaps = np.minimum(gaps, 1 - gaps)
        near = np.argsort(gaps / (places[: count + 1, 1] + places[count, 1]))[:_N_NEIGHBOURS]
        moved = signal.copy(), places[near], coefficients[near]
        refine(*moved, *fixed, RIDGE, _N_STEPS, _DAMPING)
        signal, places[near], coefficients[near] = moved
    return places, coefficients


def pursue(
    points: ArrayLike,
    n_shapelets: int,
    *,
    tol: float = 0.0,
    atom: str = "lobe",
    method: str = "joint",
    closed: bool = True,
    with_base: bool = True,
    random_state: Seed = 0,
) -> ShapeScript:
    """Find shapelets for points that are already sampled, such as the residual of a script.

    Parameters
    ----------
    points : array-like of shape (n_points, n_dims)
        Values at `sample_positions`. They are not resampled.
    n_shapelets : int
        The most to find. Points hold at most one shapelet for every three of them.
    tol : float, default=0.0
        Stop once the RMS error is this small, in the units of ``points``.
    atom, method, closed, random_state
        As in `find_shapelets`.
    with_base : bool, default=True
        Fit the centre and the base too. If False they are zero.

    Returns
    -------
    ShapeScript

    Examples
    --------
    >>> bump = evaluate_atoms(np.arange(64) / 64, [0.3], [0.05])[:, 0]
    >>> script = pursue(bump, 5, tol=0.01, with_base=False)
    >>> script.positions.round(3), script.widths.round(3)
    (array([0.3]), array([0.05]))
    """
    points = check_points(points)
    n_points, n_dims = points.shape
    n_shapelets = min(check_count(n_shapelets, "n_shapelets", 0), n_points // 3)
    check_scalar(tol, "tol", Real, min_val=0)
    check_option(method, "method", ("joint", "matching", "gibbs"))
    get_atom(atom)
    dictionary = get_dictionary(n_points, atom, bool(closed), bool(with_base))
    size = np.abs(points - points[0] if with_base else points).max() or 1.0
    signal = dictionary.without_base(np.ascontiguousarray(points.T) / size)
    enough = max(tol / size, 1e-6) ** 2
    if method == "joint":
        places, coefficients = _pursue_jointly(signal, dictionary, n_shapelets, enough)
        positions, widths = places.T.copy()
    else:
        residual = Residual(signal, dictionary)
        indices, coefficients = match(residual, n_shapelets, enough)
        if method == "gibbs":
            rng = check_random_state(random_state)
            indices, coefficients = anneal(residual, indices, coefficients, rng)
        positions = dictionary.positions[indices % n_points]
        widths = dictionary.widths[indices // n_points]
    coefficients = coefficients * size
    atoms = evaluate_atoms(dictionary.positions, positions, widths, atom=atom, closed=closed)
    rest = points - atoms.reshape(n_points, -1) @ coefficients.swapaxes(1, 2).reshape(-1, n_dims)
    centre, base = split_base(dictionary.base_solver @ rest, closed)
    return ShapeScript(centre, base, positions, widths, coefficients, atom, bool(closed))
