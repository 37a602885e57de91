"""Sample curves so that the points depend on the shape, not on how it was written down."""

from typing import Annotated, NamedTuple

import numpy as np

from skshape.arrays import BoolArray, FloatArray, IntArray
from skshape.compiling import rolled_kernel
from skshape.compiling.points import point, point_at, put_point
from skshape.curves.arranging import TIE, Arranged, arrange, restart_in_phase
from skshape.curves.polygons import (
    Polygons,
    average_bins,
    centre_polygon,
    handedness,
    path_lengths,
    polygon_at,
)
from skshape.threads import batches, run_each

_OVERSAMPLING = 3


class Samples(NamedTuple):
    """Curves at equal steps of arc length, centred and at unit RMS radius.

    Attributes
    ----------
    points : ndarray of shape (n_curves, n_points, n_dims)
    centres : ndarray of shape (n_curves, n_dims)
    sizes : ndarray of shape (n_curves,)
        The RMS radii, in the input's units.
    mirrored : ndarray of shape (n_curves,)
        Where ``points`` have x negated.
    """

    points: Annotated[FloatArray, "n_curves, n_points, n_dims"]
    centres: Annotated[FloatArray, "n_curves, n_dims"]
    sizes: Annotated[FloatArray, "n_curves", "positive"]
    mirrored: Annotated[BoolArray, "n_curves"]

    def take(self, index: slice | np.ndarray) -> "Samples":
        """Select some of the curves.

        Parameters
        ----------
        index : slice, or ndarray of int or bool

        Returns
        -------
        Samples
        """
        return Samples(*(field[index] for field in self))  # type: ignore[arg-type]

    def sort_keys(self) -> FloatArray:
        """Give keys for ``np.lexsort``. The last, which leads, depends on shape alone.

        Returns
        -------
        ndarray of shape (n_keys, n_curves)
        """
        radii = np.einsum("cpd,cpd->cp", self.points, self.points)
        fingerprints = (radii * np.cos(np.arange(radii.shape[1]) ** 2)).sum(axis=1).round(7)
        return np.stack([*self.points[:, 1].T, self.sizes, self.mirrored, fingerprints])

    def order(self) -> IntArray:
        """Order the curves by their shapes, so that a fit need not depend on how they came.

        Returns
        -------
        ndarray of int, shape (n_curves,)
        """
        return np.lexsort(self.sort_keys())

    def in_input_coordinates(self) -> FloatArray:
        """Put the points back where the curves lay.

        Returns
        -------
        ndarray of shape (n_curves, n_points, n_dims)
        """
        points = self.points * self.sizes[:, None, None]
        points[self.mirrored, :, 0] *= -1
        return points + self.centres[:, None]


@rolled_kernel
def _sample(
    arranged: Polygons, closed: bool, reorder: bool, mirror: bool, n_marks: int, out: Samples
) -> None:
    n_curves, n_points, n_dims = out.points.shape
    for index in range(n_curves):
        curve = polygon_at(arranged, index)
        if n_marks:
            curve = restart_in_phase(curve, n_marks)
        # Arc length is measured again after a first average, since noise and the stairs of
        # pixels lengthen some stretches more than others.
        if reorder or len(curve) != n_points:
            curve = average_bins(curve, _OVERSAMPLING * n_points, closed)
            curve = average_bins(curve, n_points, closed)
        points, given_size = out.points[index], out.sizes[index]
        for row in range(n_points):
            put_point(points, row, point_at(curve, row))
        centre, size = centre_polygon(points, path_lengths(points, closed))
        tie = TIE * given_size * given_size * (given_size if n_dims == 3 else 1.0)
        is_mirrored = mirror and handedness(points) < -tie
        scale = 1 / size * point(-1 if is_mirrored else 1, 1, 1)
        for row in range(n_points):
            put_point(points, row, scale * point_at(points, row))
        put_point(out.centres, index, point_at(out.centres, index) + centre)
        out.sizes[index], out.mirrored[index] = size, is_mirrored


def sample_arranged(
    arranged: Arranged, n_points: int, *, closed: bool, reorder: bool, mirror: bool, in_phase: bool
) -> Samples:
    """Finish `sample_curves`, for curves that `arrange` has had with the same switches."""
    n_curves, n_dims = arranged.centres.shape
    points, mirrored = np.empty((n_curves, n_points, n_dims)), np.empty(n_curves, bool)
    samples = Samples(points, arranged.centres.copy(), arranged.sizes.copy(), mirrored)
    n_marks = (n_points if n_points % 2 else n_points // 2) * (in_phase and closed and reorder)
    may_mirror = bool(mirror and reorder)
    _sample(arranged.polygons, bool(closed), bool(reorder), may_mirror, int(n_marks), samples)
    return samples


def _sample_some(
    curves: list[FloatArray], n_points: int, directed: bool, in_phase: bool, shared: dict[str, bool]
) -> Samples:
    arranged = arrange(Polygons.of(curves), directed=directed, **shared)
    return sample_arranged(arranged, n_points, in_phase=in_phase, **shared)


def sample_curves(
    curves: list[FloatArray] | FloatArray,
    n_points: int,
    *,
    closed: bool,
    reorder: bool = True,
    directed: bool = False,
    mirror: bool = False,
    in_phase: bool = False,
    n_jobs: int | None = None,
) -> Samples:
    """Sample checked curves at equal steps of arc length, low-passed.

    Every copy of a shape gives the same points up to a rotation, whatever its position, size,
    first vertex, direction and density of vertices. Planar outlines run anticlockwise.

    Parameters
    ----------
    curves : list of ndarray of shape (n_vertices, n_dims)
        As from `check_curves`.
    n_points : int
    closed : bool
    reorder : bool, default=True
        Choose the start and the direction by geometry. If False, keep the first vertex, and take
        a curve that has ``n_points`` vertices as it is, since those may be landmarks.
    directed : bool, default=False
        Keep the direction of open curves.
    mirror : bool, default=False
        Give a reflected copy the same points too.
    in_phase : bool, default=False
        Move an outline's start by up to one sample, so that nearly equal outlines are sampled at
        nearly the same places, even if different vertices lie farthest from their centroids.
    n_jobs : int, optional

    Returns
    -------
    Samples
    """
    options = n_points, directed, in_phase, {"closed": closed, "reorder": reorder, "mirror": mirror}
    groups = [curves[batch] for batch in batches(len(curves), 128)]
    parts = run_each(_sample_some, groups, *options, n_jobs=n_jobs)
    return Samples(*map(np.concatenate, zip(*parts, strict=True)))
