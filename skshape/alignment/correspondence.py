"""Put curves in correspondence with a template."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from skshape.alignment.comparison import Comparison
from skshape.alignment.pairwise import pairwise_shape_distances
from skshape.alignment.partial.fitting import fit_piece, locate_stretch
from skshape.alignment.partial.pieces import is_listed_open
from skshape.alignment.warping import fit_similarity, warp
from skshape.arrays import BoolArray, FloatArray
from skshape.curves import Samples, check_curve, check_curves
from skshape.docstrings import parameters_of


class OrientedCurves(NamedTuple):
    """Sampled curves in every reading that counts as the same shape, ready to be matched."""

    samples: Samples
    points: FloatArray  # (n_curves, n_readings, n_points, n_dims)
    descriptors: FloatArray  # (n_curves, n_readings, n_points, n_features)

    @classmethod
    def of(cls, samples: Samples, comparison: Comparison) -> "OrientedCurves":
        """Read and describe sampled curves."""
        points = comparison.read(samples.points)
        return cls(samples, points, comparison.describe(points, samples.sizes))

    def take(self, index: slice | np.ndarray) -> "OrientedCurves":
        """Select some of the curves."""
        return OrientedCurves(self.samples.take(index), self.points[index], self.descriptors[index])

    def as_given(self, index: int, comparison: Comparison) -> int:
        """Give the first reading of a curve that has the handedness it came with."""
        reflections = [reflected for reflected, _ in comparison.readings(self.points.shape[-1])]
        return reflections.index(self.samples.mirrored[index])


def align(readings: OrientedCurves, template: FloatArray, comparison: Comparison) -> Samples:
    """Resample each curve so that its points match those of a template's descriptors."""
    best, paths = comparison.paths(template, readings.descriptors)
    points = warp(readings.points[np.arange(len(best)), best], paths, comparison.closed)
    reflected: BoolArray = np.array(comparison.readings(points.shape[-1]))[best, 0]
    return readings.samples._replace(points=points, mirrored=readings.samples.mirrored ^ reflected)


def average_descriptors(
    readings: OrientedCurves, template: FloatArray, comparison: Comparison
) -> FloatArray:
    """Improve a template: give the mean of the descriptors that match each of its points."""
    best, paths = comparison.paths(template, readings.descriptors)
    curves = np.arange(len(best))[:, None]
    return readings.descriptors[curves, best[:, None], paths % paths.shape[1]].mean(axis=0)


class Alignment(NamedTuple):
    """How a curve matches a reference.

    Attributes
    ----------
    distance : float
        As from `pairwise_shape_distances`.
    points, reference_points : ndarray of shape (n_points, n_dims)
        Matched points, each in its own curve's coordinates. They go round exactly once, and lie
        on the low-passed curves, so they cut the sharpest corners. Of a piece, they cover only the
        stretch that matched.
    rotation : ndarray of shape (n_dims, n_dims)
    scale : float
    translation : ndarray of shape (n_dims,)
        ``scale * points @ rotation.T + translation`` lies over ``reference_points``.
    mirrored : bool
        Whether ``rotation`` includes a reflection.
    stretch, reference_stretch : tuple of float
        Where the match starts and stops on each curve, as fractions of its length from its first
        vertex, in the order of its vertices. A stop beyond 1 has passed an outline's first vertex.
        Both are (0, 1) unless ``partial=True``.
    share : float
        How much of the reference's length was matched.
    """

    distance: float
    points: FloatArray
    reference_points: FloatArray
    rotation: FloatArray
    scale: float
    translation: FloatArray
    mirrored: bool
    stretch: tuple[float, float] = (0.0, 1.0)
    reference_stretch: tuple[float, float] = (0.0, 1.0)

    @property
    def share(self) -> float:
        """How much of the reference's length was matched."""
        return self.reference_stretch[1] - self.reference_stretch[0]

    def transform(self, curve: ArrayLike) -> FloatArray:
        """Move points from the curve's coordinates to the reference's.

        Parameters
        ----------
        curve : array-like of shape (n_vertices, n_dims)
            The curve that was matched, or any other points in its coordinates.

        Returns
        -------
        ndarray of shape (n_vertices, n_dims)
        """
        return self.scale * np.asarray(curve) @ self.rotation.T + self.translation


@parameters_of(pairwise_shape_distances)
def find_alignment(
    curve: ArrayLike,
    reference: ArrayLike,
    *,
    n_points: int = 64,
    closed: bool = True,
    align: str | None = "elastic",
    mirror: bool = False,
    directed: bool = False,
    normalize_size: bool = True,
    normalize_rotation: bool = True,
    partial: bool = False,
) -> Alignment:
    """Match a curve with a reference: start, direction, mirror, warp, rotation and scale.

    Parameters
    ----------
    curve, reference : array-like of shape (n_vertices, 2 or 3)
    n_points, closed, align, mirror, directed, normalize_size, normalize_rotation
    partial : bool, default=False
        ``curve`` may be a piece of ``reference``, or a damaged copy.

    Returns
    -------
    Alignment

    Examples
    --------
    >>> triangle = np.array([[0, 0], [4, 0], [0, 3]])
    >>> round(find_alignment(2 * triangle[::-1], triangle).scale, 6)
    0.5
    >>> corner = np.linspace([2, 0], [0, 0]).tolist() + np.linspace([0, 0], [0, 3]).tolist()
    >>> piece = find_alignment(corner, triangle, partial=True, normalize_size=False)
    >>> round(piece.share, 1)
    0.4
    """
    comparison = Comparison.from_parameters(locals())
    pair = [
        check_curve(curve, closed=closed and not partial),
        check_curve(reference, closed=closed, name="reference"),
    ]
    check_curves(pair, closed=False, name="(curve, reference)")
    return _align_piece(pair, comparison) if partial else align_pair(pair, comparison)


def align_pair(curves: list[FloatArray], comparison: Comparison) -> Alignment:
    """Match the first of two checked curves with the second."""
    pair = OrientedCurves.of(comparison.sample(curves), comparison)
    moving, fixed = pair.take(slice(1)), pair.samples.take(slice(1, 2))
    template = pair.descriptors[1, 0]
    matched = align(moving, template, comparison)
    points, target = matched.in_input_coordinates()[0], fixed.in_input_coordinates()[0]
    mirrored = bool(matched.mirrored[0] ^ fixed.mirrored[0])
    distance = float(comparison.costs(moving.descriptors, template[None]).min())
    return _superimpose(distance, points, target, mirrored, comparison)


def _align_piece(curves: list[FloatArray], comparison: Comparison) -> Alignment:
    fit = fit_piece(curves[0], curves[1], comparison)
    if fit.is_intact:
        return align_pair(curves, comparison)._replace(distance=fit.distance)
    is_open = not comparison.closed or is_listed_open(curves[0])
    return _superimpose(
        fit.distance, fit.points, fit.whole_points, fit.mirrored, comparison
    )._replace(
        stretch=(0.0, 1.0) if is_open else locate_stretch(fit.points, curves[0], True),
        reference_stretch=locate_stretch(fit.whole_points, curves[1], comparison.closed),
    )


def _superimpose(
    distance: float, points: FloatArray, target: FloatArray, mirrored: bool, comparison: Comparison
) -> Alignment:
    motion = fit_similarity(
        points,
        target,
        rotate=comparison.normalize_rotation,
        rescale=comparison.normalize_size,
        mirrored=mirrored,
    )
    return Alignment(distance, points, target, *motion, mirrored)
