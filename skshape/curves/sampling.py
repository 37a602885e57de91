"""Sample curves so that the points depend on the shape, not on how it was written down."""

from typing import Annotated, NamedTuple

import numpy as np

from skshape.arrays import BoolArray, FloatArray, IntArray
from skshape.compiling import kernel
from skshape.curves.arranging import (
    TIE,
    arrange,
    centre_polygon,
    drop_repeats_and_spurs,
    handedness,
    path_lengths,
    restart_in_phase,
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


@kernel
def average_bins(vertices: FloatArray, n_points: int, closed: bool) -> FloatArray:
    """Average a polygon exactly over equal stretches of arc length: low-pass, then decimate."""
    count, n_dims = vertices.shape
    lengths = path_lengths(vertices, closed)
    n_bins = n_points if closed else n_points - 1
    width = lengths[-1] / n_bins
    points = np.empty((n_points, n_dims))
    for axis in range(n_dims):
        done, integral, previous = 0, 0.0, 0.0
        for end in range(1, len(lengths)):
            tail, head = vertices[end - 1, axis], vertices[end if end < count else 0, axis]
            edge = lengths[end] - lengths[end - 1]
            while done < n_bins and (done + 0.5) * width < lengths[end]:
                part = (done + 0.5) * width - lengths[end - 1]
                reached = integral + part * (tail + 0.5 * (head - tail) * part / edge)
                points[done, axis] = (reached - previous) / width
                done, previous = done + 1, reached
            integral += 0.5 * edge * (tail + head)
        if closed:
            points[0, axis] += (integral - previous) / width
        else:
            points[0, axis], points[-1, axis] = vertices[0, axis], vertices[-1, axis]
    return points


@kernel
def _sample_batch(
    vertices: FloatArray,
    offsets: np.ndarray,
    n_points: int,
    closed: bool,
    reorder: bool,
    directed: bool,
    mirror: bool,
    in_phase: bool,
) -> tuple[FloatArray, FloatArray, FloatArray, BoolArray]:
    n_curves, n_dims = len(offsets) - 1, vertices.shape[1]
    points, centres = np.empty((n_curves, n_points, n_dims)), np.zeros((n_curves, n_dims))
    sizes, mirrored = np.empty(n_curves), np.zeros(n_curves, np.bool_)
    for index in range(n_curves):
        curve = drop_repeats_and_spurs(vertices[offsets[index] : offsets[index + 1]], closed)
        curve, centre, size, _, _ = arrange(curve, closed, reorder, directed, mirror)
        if in_phase and closed and reorder:
            curve = restart_in_phase(curve, n_points if n_points % 2 else n_points // 2)
        # Arc length is measured again after a first average, since noise and the stairs of
        # pixels lengthen some stretches more than others.
        if reorder or len(curve) != n_points:
            curve = average_bins(curve, _OVERSAMPLING * n_points, closed)
            curve = average_bins(curve, n_points, closed)
        sizes[index] = centre_polygon(curve, path_lengths(curve, closed), centre)
        mirrored[index] = mirror and reorder and handedness(curve) < -TIE * size**n_dims
        for axis in range(n_dims):
            centres[index, axis] = centre[axis]
            scale = (-1 if axis == 0 and mirrored[index] else 1) / sizes[index]
            for row in range(n_points):
                points[index, row, axis] = scale * curve[row, axis]
    return points, centres, sizes, mirrored


def _sample_some(curves: list[FloatArray], *options: int) -> tuple[np.ndarray, ...]:
    offsets = np.cumsum([0, *map(len, curves)])
    return _sample_batch(np.concatenate(curves), offsets, *options)  # type: ignore[arg-type]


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
    options = int(n_points), *map(bool, (closed, reorder, directed, mirror, in_phase))
    groups = [curves[batch] for batch in batches(len(curves), 128)]
    parts = run_each(_sample_some, groups, *options, n_jobs=n_jobs)
    return Samples(*map(np.concatenate, zip(*parts, strict=True)))
