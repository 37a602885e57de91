"""From a raw curve to its shape script, whichever way the curve was written down."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from skshape.arrays import FloatArray, Seed
from skshape.compiling import kernel
from skshape.curves import check_curve, drop_repeats_and_spurs, resample
from skshape.curves.arranging import arrange
from skshape.curves.polygons import Polygons, average_bins, path_lengths
from skshape.docstrings import parameters_of
from skshape.parameters import check_count
from skshape.shapelets.fitting import MAX_POINTS
from skshape.shapelets.pursuit import check_tol, pursue
from skshape.shapelets.script import ShapeScript

_EXACT = 5e-4  # of the RMS radius: about how far a regular 64-gon lies from its circle


@kernel
def _find_pauses(curve: FloatArray, kept: FloatArray, lengths: FloatArray) -> FloatArray:
    """Give the stretches (n_pauses, 2) of a curve's length that its ``kept`` vertices skip."""
    pauses, n_pauses, reached = np.empty((len(curve) - len(kept) + 1, 2)), 0, 0
    for row in range(len(lengths)):
        is_next = reached < len(kept) + len(lengths) - len(curve)
        for axis in range(curve.shape[1]):
            is_next &= curve[row % len(curve), axis] == kept[reached % len(kept), axis]
        if row and lengths[row] > lengths[row - 1] and not (is_next and reached):
            pauses[n_pauses, 0] = lengths[row - 1] / lengths[-1]
            pauses[n_pauses, 1] = lengths[row] / lengths[-1]
            n_pauses += 1
        reached += is_next
    return pauses[:n_pauses]


def _low_pass(vertices: FloatArray, n_points: int, closed: bool) -> FloatArray:
    """Sample without the detail that falls between samples, which shapelets would chase."""
    means = average_bins(vertices, n_points, closed)
    padded = np.concatenate([means[-1:], means, means[:1]])
    bends = padded[:-2] - 2 * means + padded[2:]
    if not closed:
        bends[0] = bends[-1] = 0.0
    return means - bends / 24  # by this much, the mean over an arc lies inside it


def _sample_for_tol(
    vertices: FloatArray, choices: tuple[int, ...], tol: float, closed: bool
) -> tuple[FloatArray, float]:
    """Take the fewest samples that can meet ``tol``, and leave room in it for what they lack."""
    for n_points in choices:
        points = _low_pass(vertices, n_points, closed)
        lacking = 2 * ((resample(vertices, n_points, closed=closed) - points) ** 2).sum() / n_points
        if lacking < (0.4 * tol) ** 2:
            break
    return points, np.sqrt(max((0.93 * tol) ** 2 - lacking, (0.25 * tol) ** 2))


@parameters_of(pursue)
def find_shapelets(
    curve: ArrayLike,
    n_shapelets: int | None = None,
    *,
    n_points: int | None = None,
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
    n_points : int, optional
        Samples to fit, from 8 to 4096; the narrowest lobe is one sample wide. By default 256, or
        up to 1024 where ``tol`` alone sets the number of shapelets and needs them.
    tol : float, optional
        Stop once the RMS error is within this fraction of the curve's RMS radius. Detail finer
        than the samples is out of reach, so a very small ``tol`` needs more ``n_points``. Without
        it the search still stops near 0.0005: a polygon drawn round a circle needs no shapelets.
    atom, method, closed, random_state

    Returns
    -------
    ShapeScript
        In the curve's own coordinates, with positions from its first vertex, in its direction.

    See Also
    --------
    ShapeletTransformer : Features for a linear model, from the same lobes.
    skshape.parts.find_parts : Finds whole limbs and lobes.

    References
    ----------
    Dubinskiy and Zhu, "A multi-scale generative model for animate shapes and parts", ICCV 2003.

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
    choices: tuple[int, ...] = (256, 512, 1024) if n_shapelets is None else (256,)
    if n_points is not None:
        choices = (check_count(n_points, "n_points", 8, MAX_POINTS),)
    if n_shapelets is None:
        n_shapelets = 20 if tol is None else MAX_POINTS
    closed = bool(closed)
    curve = check_curve(curve, closed=closed)
    vertices = drop_repeats_and_spurs(curve, closed)
    pauses: FloatArray = np.empty((0, 2))
    if len(vertices) < len(curve):
        pauses = _find_pauses(curve, vertices, path_lengths(curve, closed))
    # A greedy choice turns on where the samples fall, so geometry decides that.
    polygons, [centre], [size], _, [start], [way] = arrange(
        Polygons.of([curve]), closed=closed, mirror=True
    )
    [vertices] = polygons.as_list()
    if tol is None:
        points, tol = _low_pass(vertices, choices[0], closed), size * _EXACT
    else:
        points, tol = _sample_for_tol(vertices, choices, size * check_tol(tol), closed)
    script = pursue(
        points,
        n_shapelets,
        tol=max(tol, 1e-9 * size),  # below that lies only rounding
        atom=atom,
        method=method,
        closed=closed,
        random_state=random_state,
    )
    return replace(script.restarted(start, way), centre=script.centre + centre, pauses=pauses)
