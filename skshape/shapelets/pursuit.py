"""Choose shapelets for sampled points, one at a time."""

from numbers import Real

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from skshape.arrays import FloatArray, Seed
from skshape.parameters import check_count, check_option
from skshape.shapelets.atoms import get_atom
from skshape.shapelets.dictionary import get_dictionary
from skshape.shapelets.fitting import check_points, split_base
from skshape.shapelets.joint import order_by_gain, pursue_jointly
from skshape.shapelets.matching import Residual, anneal, match
from skshape.shapelets.script import ShapeScript


def check_tol(tol: float) -> float:
    """Return ``tol`` as a float, or raise unless it is a number from zero up."""
    if not isinstance(tol, Real) or not 0 <= tol < 1e100:
        raise ValueError(f"tol must be a finite number, at least 0; got {tol!r}.")
    return float(tol)


def _in_order_of_gain(script: ShapeScript, points: FloatArray) -> ShapeScript:
    base = script[:0].to_curve(len(points))
    shapelets = np.stack([(each.to_curve(len(points)) - base).ravel() for each in script])
    leftover = shapelets @ (points - script.to_curve(len(points))).ravel()
    return script[order_by_gain(shapelets @ shapelets.T, leftover)[0]]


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
    atom : {"lobe", "paper"}, default="lobe"
        One smooth turn, or Dubinskiy and Zhu's equation 4 as printed.
    method : {"joint", "matching", "gibbs"}, default="joint"
        ``"joint"``, the most accurate, moves and refits the neighbours of each new shapelet.
        ``"matching"``, the fastest, is plain matching pursuit, and ``"gibbs"`` adds Dubinskiy and
        Zhu's refinement to it.
    closed : bool, default=True
        An outline, or an open curve.
    with_base : bool, default=True
        Fit the centre and the base too. If False they are zero.
    random_state : int, RandomState or None, default=0
        Used by ``"gibbs"`` only.

    Returns
    -------
    ShapeScript

    Examples
    --------
    >>> from skshape.shapelets import evaluate_atoms
    >>> bump = evaluate_atoms(np.arange(64) / 64, [0.3], [0.05])[:, 0]
    >>> script = pursue(bump, 5, tol=0.01, with_base=False)
    >>> script.positions.round(3), script.widths.round(3)
    (array([0.3]), array([0.05]))
    """
    points = check_points(points)
    n_points = len(points)
    n_shapelets = min(check_count(n_shapelets, "n_shapelets", 0), n_points // 3)
    check_option(method, "method", ("joint", "matching", "gibbs"))
    get_atom(atom)
    dictionary = get_dictionary(n_points, atom, bool(closed), bool(with_base))
    signal = dictionary.without_base(np.ascontiguousarray(points.T))
    size = np.sqrt(np.vdot(signal, signal) / n_points) or 1.0
    signal /= size
    # Past these bounds, what is left is the rounding of the error or of the points.
    enough = max(check_tol(tol) / size, 1e-6, 1e-14 * np.abs(points).max() / size) ** 2
    if method == "joint":
        places, coefficients, rest = pursue_jointly(signal, dictionary, n_shapelets, enough)
        (positions, widths), change = places.T.copy(), dictionary.base_solver @ rest.T
    else:
        residual = Residual(signal, dictionary)
        indices, coefficients = match(residual, n_shapelets, enough)
        if method == "gibbs":
            rng = check_random_state(random_state)
            indices, coefficients = anneal(residual, indices, coefficients, rng)
        positions = dictionary.positions[indices % n_points]
        widths = dictionary.widths[indices // n_points]
        change = -dictionary.base_weights(indices, coefficients)
    centre, base = split_base(dictionary.base_solver @ points + size * change, closed)
    coefficients = size * coefficients
    script = ShapeScript(centre, base, positions, widths, coefficients, atom, bool(closed))
    return _in_order_of_gain(script, points) if method == "gibbs" and len(script) else script
