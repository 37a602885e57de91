"""Draw random curves until they do not cross themselves."""

from collections.abc import Callable

import numpy as np

from skshape.arrays import BoolArray, FloatArray, IntArray
from skshape.curves.crossings import is_simple, untangle
from skshape.curves.geometry import signed_area


def _mend(curve: FloatArray, closed: bool, largest_loop: float) -> bool:
    """Untangle an outline's slight crossings in place, and tell whether it is then simple."""
    if is_simple(curve, closed=closed):
        return True
    if not closed:
        return False
    mended, in_loops = untangle(curve)
    if in_loops > largest_loop * signed_area(mended) or not is_simple(mended, closed=True):
        return False
    curve[:] = mended
    return True


def draw_simple_curves(
    draw: Callable[[IntArray, int], FloatArray],
    n_curves: int,
    *,
    closed: bool,
    n_attempts: int,
    largest_loop: float,
) -> tuple[FloatArray, BoolArray]:
    """Draw curves, mend their slight crossings, as on a thin stalk, and redraw those with worse.

    Parameters
    ----------
    draw : callable
        ``draw(rows, attempt)`` gives a new curve for each of these rows of the result, as an array
        (len(rows), n_points, n_dims). Attempts count from 0.
    n_curves : int
    closed : bool
        Only outlines can be mended.
    n_attempts : int
        The most for one curve.
    largest_loop : float
        The share of an outline's area that may lie in the loops that are mended.

    Returns
    -------
    curves : ndarray of shape (n_curves, n_points, n_dims)
    failed : ndarray of shape (n_curves,)
        Where the last attempt still crosses itself.
    """
    rows = np.arange(n_curves)
    curves, failed = draw(rows, 0), np.ones(n_curves, bool)
    for attempt in range(1, n_attempts + 1):
        failed[rows] = [not _mend(curves[row], closed, largest_loop) for row in rows]
        rows = np.flatnonzero(failed)
        if not len(rows) or attempt == n_attempts:
            break
        curves[rows] = draw(rows, attempt)
    return curves, failed
