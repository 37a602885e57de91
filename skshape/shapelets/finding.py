"""From a raw curve to its shape script, whichever way the curve was written down."""

from numbers import Real

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_scalar

from skshape.arrays import FloatArray, Seed
from skshape.compiling import kernel
from skshape.curves import check_curve, drop_repeats_and_spurs
from skshape.curves.sampling import _choose_start, _path_lengths, _standardise
from skshape.parameters import check_count
from skshape.shapelets.fitting import MAX_POINTS
from skshape.shapelets.pursuit import pursue
from skshape.shapelets.script import ShapeScript

_EXACT = 5e-4  # of the RMS radius: about how far a regular 64-gon lies from its circle


@kernel
def _sample_from(
    vertices: FloatArray, lengths: FloatArray, start: float, way: int, n_points: int, closed: bool
) -> FloatArray:
    """Take points at equal steps of arc length from the fraction ``start``, going either way."""
    count, n_dims = vertices.shape
    points, tail = np.empty((n_points, n_dims)), 0
    for row in range(n_points):
        fraction = start + way * row / (n_points if closed else n_points - 1)
        wanted = (fraction % 1.0 if closed else fraction) * lengths[-1]
        while tail + 2 < len(lengths) and lengths[tail + 1] < wanted:
            tail += 1
        while tail > 0 and lengths[tail] > wanted:
            tail -= 1
        share = (wanted - lengths[tail]) / max(lengths[tail + 1] - lengths[tail], 1e-300)
        head = tail + 1 if tail + 1 < count else 0
        for axis in range(n_dims):
            points[row, axis] = (1 - share) * vertices[tail, axis] + share * vertices[head, axis]
    return points


def find_shapelets(
    curve: ArrayLike,
    n_shapelets: int | None = None,
    *,
    n_points: int = 256,
    tol: float | None = None,
    atom: str = "lobe",
    method: str = "joint",
    closed: bool = True,
    random_state: Seed = 0,
) -> ShapeScript:
    """Write a curve as an ellipse, or a line, plus a few local shapelets.

    Parameters
    ----------
    curve : array-like of shape (n_vertices, 2 or 3)
    n_shapelets : int, optional
        The most to find: by default 20, or as many as a given ``tol`` needs. There are never more
        than ``n_points // 3``.
    n_points : int, default=256
        Samples to fit, from 8 to 4096. The narrowest lobe is one sample wide.
    tol : float, optional
        Stop once the RMS error at the samples is this fraction of the curve's RMS radius. By
        default 0.0005, so that a polygon drawn round a circle needs no shapelets.
    atom : {"lobe", "paper"}, default="lobe"
        One smooth turn, or equation 4 of the paper as printed.
    method : {"joint", "matching", "gibbs"}, default="joint"
        ``"joint"``, the most accurate, moves and refits the neighbours of each new shapelet.
        ``"matching"``, the fastest, is the paper's matching pursuit, and ``"gibbs"`` adds the
        paper's refinement to it.
    closed : bool, default=True
    random_state : int, RandomState or None, default=0
        Used by ``"gibbs"`` only.

    Returns
    -------
    ShapeScript
        In the curve's own coordinates, with positions from its first vertex, in its direction.

    Examples
    --------
    >>> angles = np.linspace(0, 2 * np.pi, 300, endpoint=False)
    >>> circle = np.column_stack([np.cos(angles), np.sin(angles)])
    >>> len(find_shapelets(circle))
    0
    >>> star = circle * (1 + 0.3 * np.cos(5 * angles))[:, None]
    >>> script = find_shapelets(star, n_shapelets=10)
    >>> script
    <ShapeScript of a closed 2-D curve: 10 shapelets, atom='lobe'>
    >>> script[:5].to_curve(1000).shape
    (1000, 2)
    """
    n_points, closed = check_count(n_points, "n_points", 8, MAX_POINTS), bool(closed)
    if n_shapelets is None:
        n_shapelets = 20 if tol is None else n_points
    vertices = drop_repeats_and_spurs(check_curve(curve, closed=closed), closed)
    lengths, centre = _path_lengths(vertices, closed), np.zeros(vertices.shape[1])
    size = _standardise(vertices, lengths, centre)
    # A greedy choice turns on where the samples fall, so geometry decides that.
    vertex, way = _choose_start(vertices, lengths, size, closed, 0)
    start = lengths[vertex] / lengths[-1]
    script = pursue(
        _sample_from(vertices, lengths, start, way, n_points, closed),
        n_shapelets,
        tol=size * (_EXACT if tol is None else check_scalar(tol, "tol", Real, min_val=0)),
        atom=atom,
        method=method,
        closed=closed,
        random_state=random_state,
    )
    positions = start + way * script.positions
    if closed:
        cosine, sine = np.cos(2 * np.pi * start), np.sin(2 * np.pi * start)
        positions, base = (
            positions % 1.0,
            script.base @ [[cosine, sine], [-way * sine, way * cosine]],
        )
    else:
        base = way * script.base
    coefficients = script.coefficients * [1, way]
    return ShapeScript(
        script.centre + centre, base, positions, script.widths, coefficients, atom, closed
    )
