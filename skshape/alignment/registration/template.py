"""What curves are registered with, and the result."""

from typing import Annotated, NamedTuple

import numpy as np

from skshape.alignment.comparison import Comparison
from skshape.alignment.registration.landmarks import anchored_positions
from skshape.alignment.registration.limbs import find_paths
from skshape.alignment.registration.smoothing import (
    SmoothCurves,
    grid_size,
    grid_step,
    standardize,
)
from skshape.alignment.registration.splines import interpolate, read_curves
from skshape.alignment.registration.starts import (
    Hold,
    Starts,
    find_starts,
    turn_angles,
    with_reflections,
)
from skshape.alignment.registration.warps import (
    LIMB_STIFFNESS,
    STIFFNESS,
    fit_warps,
    with_directions,
)
from skshape.alignment.warping import fit_rotations
from skshape.arrays import BoolArray, FloatArray, IntArray
from skshape.compiling import require_alike
from skshape.curves import Samples
from skshape.threads import even_batches, run_each

_PATH_MARGIN = 0.9  # a warp begun from a path must cost less than this share of the other


class Registration(NamedTuple):
    """Curves in correspondence, and the poses that were taken out of them.

    Attributes
    ----------
    points : ndarray of shape (n_curves, n_points, n_dims)
        Centred, at unit centroid size, and turned to face the mean. Each point corresponds to
        the same point of every other curve.
    rotations : ndarray of shape (n_curves, n_dims, n_dims)
        ``points[i]`` is ``(original - centres[i]) @ rotations[i].T / sizes[i]``.
    sizes : ndarray of shape (n_curves,)
        Centroid sizes in the input's units: the root of the sum of the points' squared distances
        from their centre. They grow with the root of ``n_points``.
    mirrored : ndarray of shape (n_curves,)
        Where the rotation includes a reflection.
    centres : ndarray of shape (n_curves, n_dims)
    """

    points: FloatArray
    rotations: FloatArray
    sizes: FloatArray
    mirrored: BoolArray
    centres: FloatArray

    @classmethod
    def join(cls, parts: list["Registration"]) -> "Registration":
        """Put batches together.

        Parameters
        ----------
        parts : list of Registration

        Returns
        -------
        Registration
        """
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    @property
    def angles(self) -> FloatArray:
        """How far each curve was turned after any reflection of x, in radians."""
        return turn_angles(with_reflections(self.rotations, self.mirrored))

    def in_input_coordinates(self) -> FloatArray:
        """Put the points back where the curves lay.

        Returns
        -------
        ndarray of shape (n_curves, n_points, n_dims)
        """
        return self.sizes[:, None, None] * self.points @ self.rotations + self.centres[:, None]

    def as_samples(self) -> Samples:
        """Give the same points at unit RMS radius, as the Markov model takes them.

        Returns
        -------
        skshape.curves.Samples
        """
        scale = np.sqrt(self.points.shape[1])
        return Samples(scale * self.points, self.centres, self.sizes / scale, self.mirrored)

    def turned(self, rotations: FloatArray) -> "Registration":
        """Turn the curves further, all by one matrix or each by its own.

        Parameters
        ----------
        rotations : ndarray of shape (n_dims, n_dims) or (n_curves, n_dims, n_dims)

        Returns
        -------
        Registration
        """
        points = self.points @ rotations.swapaxes(-1, -2)
        return self._replace(points=points, rotations=rotations @ self.rotations)

    def facing(self, mean: FloatArray) -> "Registration":
        """Turn each curve to lie as near to ``mean`` as it can.

        Parameters
        ----------
        mean : ndarray of shape (n_points, n_dims)

        Returns
        -------
        Registration
        """
        return self.turned(fit_rotations(self.points, mean))


class Template(NamedTuple):
    """The means that a sample was registered with, so that new curves can join it."""

    comparison: Comparison
    upright: bool
    hold: Hold
    anchors: Annotated[IntArray, "n_landmarks", "< n_points"]  # the point that each landmark is
    rigid_mean: Annotated[FloatArray, "n_grid, n_dims"]  # what starts are found against
    elastic_mean: Annotated[FloatArray, "n_grid, n_fields"] | None  # and what warps are
    has_limbs: bool

    def _axes(self) -> dict[str, int]:
        if (self.elastic_mean is None) == (self.comparison.align == "elastic"):
            raise ValueError("its means are not those that its alignment needs")
        return {"n_grid": grid_size(self.comparison), "n_fields": 2 * self.rigid_mean.shape[1]}

    def find_starts(
        self, guides: FloatArray, places: FloatArray | None, hedge: bool = False
    ) -> Starts:
        """Match guides rigidly. ``places`` are the positions of their landmarks."""
        require_alike(self.rigid_mean.shape, (grid_size(self.comparison), guides.shape[2]))
        anchored = None
        if places is not None:
            anchored = anchored_positions(places, self.anchors, self.comparison, guides.shape[2])
        return find_starts(guides, self.rigid_mean, self.comparison, self.hold, anchored, hedge)

    def find_warps(
        self, guides: FloatArray, starts: Starts, begun: FloatArray | None = None
    ) -> tuple[Starts, FloatArray]:
        """Slide rigidly matched guides along the elastic mean. One with limbs may start anew."""
        mean, comparison = self.elastic_mean, self.comparison
        assert mean is not None
        require_alike(mean.shape, (guides.shape[1], 2 * guides.shape[2]))
        closed, anchors = comparison.closed, self.anchors * grid_step(comparison)
        stiffness = LIMB_STIFFNESS if self.has_limbs else STIFFNESS

        def slide(starts: Starts, begun: FloatArray | None) -> tuple[FloatArray, FloatArray]:
            fields = with_directions(starts.read(guides, closed), closed)
            warps, costs = fit_warps(
                fields, mean, anchors, closed, comparison.normalize_rotation, begun, stiffness
            )
            return warps, self.hold.costs(costs, starts.rotations)

        warps, costs = slide(starts, begun)
        if not self.has_limbs:
            return starts, warps
        others, other_warps = find_paths(guides, mean[:, : guides.shape[2]], comparison)
        other_warps, other_costs = slide(others, other_warps)
        is_better = other_costs < _PATH_MARGIN * costs
        for chosen, kept in zip((*others, other_warps), (*starts, warps), strict=True):
            chosen[~is_better] = kept[~is_better]
        return others, other_warps

    def register(
        self, curves: SmoothCurves, places: FloatArray | None = None, n_jobs: int | None = None
    ) -> Registration:
        """Register each curve, whatever the others are."""
        if places is not None:  # so that an error names the curve by its place among them all
            anchored_positions(places, self.anchors, self.comparison, curves.guides.shape[2])
        tasks = [
            (curves.take(rows), None if places is None else places[rows])
            for rows in even_batches(len(curves.guides), 256)
        ]
        return Registration.join(run_each(self._register_batch, tasks, n_jobs=n_jobs))

    def _register_batch(self, task: tuple[SmoothCurves, FloatArray | None]) -> Registration:
        (guides, originals), places = task
        closed, step = self.comparison.closed, grid_step(self.comparison)
        starts = self.find_starts(guides, places)
        positions = starts.positions[:, ::step]
        if self.elastic_mean is not None:
            starts, warps = self.find_warps(guides, starts)
            positions = _compose(starts.positions, warps[:, : guides.shape[1] : step], closed)
        points, centres, sizes = standardize(read_curves(originals, positions, closed))
        rotations = with_reflections(starts.rotations, starts.mirrored)
        points = points @ rotations.swapaxes(1, 2)
        return Registration(points, rotations, sizes, starts.mirrored, centres)


def _compose(positions: FloatArray, warps: FloatArray, closed: bool) -> FloatArray:
    """Read each curve's positions at its warp, which on an outline may pass the start."""
    if not closed:
        return interpolate(warps, np.linspace(0, 1, positions.shape[1]), positions)
    lap = np.sign(positions[:, -1:] - positions[:, :1])
    laps = np.hstack([positions - lap, positions, positions + lap])
    return interpolate(warps, np.linspace(-1, 2, laps.shape[1], endpoint=False), laps)
