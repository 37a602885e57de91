"""Lengths and areas of polygons."""

import numpy as np

from skshape.arrays import FloatArray
from skshape.compiling import contiguous
from skshape.curves.polygons import path_lengths
from skshape.docstrings import parameters_of


def as_path(curve: FloatArray, closed: bool) -> FloatArray:
    """Repeat an outline's first point at its end.

    Parameters
    ----------
    curve : ndarray of shape (n_vertices, 2 or 3)
        The vertices of a polygon, in order.
    closed : bool
        Whether an edge joins the last vertex to the first.

    Returns
    -------
    ndarray of shape (n_vertices + closed, 2 or 3)
        An open curve is returned as it is.
    """
    return np.concatenate([curve, curve[:1]]) if closed else curve


@parameters_of(as_path)
def arc_lengths(curve: FloatArray, *, closed: bool) -> FloatArray:
    """Measure from the first vertex to each vertex, and back to the first if ``closed``.

    Parameters
    ----------
    curve, closed

    Returns
    -------
    ndarray of shape (n_vertices + closed,)
        From 0 to the curve's whole length.
    """
    if np.ndim(curve) != 2 or np.shape(curve)[1] not in (2, 3) or not len(curve):
        raise ValueError(f"curve must be (n_vertices, 2 or 3); got shape {np.shape(curve)}.")
    return path_lengths(contiguous(curve, np.float64), bool(closed))


@parameters_of(as_path)
def resample(curve: FloatArray, n_points: int, *, closed: bool) -> FloatArray:
    """Take ``n_points`` on the polygon at equal steps of arc length, from its first vertex.

    Parameters
    ----------
    curve
    n_points : int
        How many points to take.
    closed

    Returns
    -------
    ndarray of shape (n_points, 2 or 3)

    Examples
    --------
    >>> resample(np.array([[0.0, 0.0], [4.0, 0.0]]), 3, closed=False)
    array([[0., 0.],
           [2., 0.],
           [4., 0.]])
    """
    lengths = arc_lengths(curve, closed=closed)
    wanted = np.linspace(0.0, lengths[-1], n_points, endpoint=not closed)
    return np.column_stack([np.interp(wanted, lengths, axis) for axis in as_path(curve, closed).T])


def signed_area(curves: FloatArray) -> FloatArray:
    """Give the area inside each outline, positive if it runs anticlockwise.

    Parameters
    ----------
    curves : ndarray of shape (..., n_vertices, 2)
        One outline, or a stack of them.

    Returns
    -------
    ndarray of shape (...)
    """
    x, y = np.moveaxis(curves - curves[..., :1, :], -1, 0)
    return 0.5 * (x[..., :-1] * y[..., 1:] - x[..., 1:] * y[..., :-1]).sum(axis=-1)
