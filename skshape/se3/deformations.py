"""The deformations of Demisse et al.: one rigid motion for each point of a template."""

import numpy as np
from numpy.typing import ArrayLike

from skshape.arrays import FloatArray
from skshape.curves import check_curve
from skshape.se3.frames import curve_to_frames
from skshape.se3.motions import compose, embed, inverse


def find_deformations(template: ArrayLike, curve: ArrayLike, *, closed: bool = True) -> FloatArray:
    """Give the rigid motions that carry each frame of ``template`` onto that of ``curve``.

    Parameters
    ----------
    template, curve : array-like of shape (n_points, n_dims)
        Points that correspond by their order, as from `skshape.alignment.find_alignment`.
        The template may be any curve, such as the straight line of Demisse et al.
    closed : bool, default=True

    Returns
    -------
    ndarray of shape (n_points, 4, 4)

    References
    ----------
    Demisse, Aouada and Ottersten, "Template-based statistical shape modelling on deformation
    space", ICIP 2015.

    Examples
    --------
    >>> line, bend = [[0, 0], [1, 0], [2, 0]], [[0, 0], [1, 0], [1, 1]]
    >>> apply_deformations(find_deformations(line, bend, closed=False), line)
    array([[0., 0.],
           [1., 0.],
           [1., 1.]])
    """
    source = check_curve(template, closed=False, name="template")
    target = check_curve(curve, closed=False)
    if source.shape != target.shape:
        raise ValueError(
            f"template has shape {source.shape} and curve {target.shape}, but their points must "
            "correspond one to one. Use the matched points of find_alignment(curve, template)."
        )
    start, end = curve_to_frames(np.stack([source, target]), closed=closed)
    return embed(compose(end, inverse(start)))


def apply_deformations(deformations: FloatArray, curve: ArrayLike) -> FloatArray:
    """Move each point of a curve by its own rigid motion.

    Parameters
    ----------
    deformations : ndarray of shape (..., n_points, 4, 4)
        From `find_deformations`.
    curve : array-like of shape (n_points, n_dims)

    Returns
    -------
    ndarray of shape (..., n_points, n_dims)
    """
    points = check_curve(curve, closed=False)
    n_points, n_dims = points.shape
    if np.shape(deformations)[-3:] != (n_points, 4, 4):
        raise ValueError(
            f"curve has {n_points} points, so deformations must be ({n_points}, 4, 4); got "
            f"{np.shape(deformations)}. Resample the curve with skshape.curves.resample."
        )
    moved = np.einsum("...ij,...j->...i", deformations[..., :3, :n_dims], points)
    moved += deformations[..., :3, 3]
    if np.abs(moved[..., n_dims:]).max(initial=0) > 1e-9 * np.ptp(points):
        raise ValueError("These motions leave the plane. Give curve a third column of zeros.")
    return moved[..., :n_dims]
