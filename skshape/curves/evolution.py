"""Shrink an outline to its convex body by curvature flow (Dubinskiy and Zhu, equation 7)."""

from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Real
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_scalar

from skshape.arrays import FloatArray, IntArray
from skshape.compiling import kernel
from skshape.curves.checking import check_curve
from skshape.curves.crossings import find_crossings, turn_at, untangle, untangle_ring
from skshape.curves.geometry import as_path, signed_area
from skshape.curves.sampling import Samples, sample_curves
from skshape.parameters import check_count

MIN_POINTS, MAX_POINTS = 32, 2048
_STEP = 0.4  # of the second difference; over 0.5 the flow is unstable
_BLOCK = 8  # steps between resamplings
_SLIGHTEST_CONCAVITY = 0.15  # radians
_LARGEST_LOOP = 0.02  # of the outline's area


class Evolution(NamedTuple):
    """Snapshots of a shrinking outline: at the start, and each time it has fewer concavities.

    Attributes
    ----------
    curves : list of ndarray of shape (n_vertices, 2)
        The snapshots, anticlockwise and free of crossings. The last is the convex body.
    markers : ndarray of shape (n_snapshots, n_points, 2)
        Where each starting point has been carried to, so that snapshots can be subtracted.
    times : ndarray of shape (n_snapshots,)
        On the clock of the outline at unit RMS radius.
    n_concavities : ndarray of shape (n_snapshots,)
    travel : ndarray of shape (n_points,)
        How far each marker has moved inwards in all.
    """

    curves: list[FloatArray]
    markers: FloatArray
    times: FloatArray
    n_concavities: IntArray
    travel: FloatArray

    def levels(self, n_parts: int) -> FloatArray:
        """Give the markers of the body, of the body with its parts, and of the whole outline.

        Parameters
        ----------
        n_parts : int
            The middle level is the first snapshot with no more concavities than this.

        Returns
        -------
        ndarray of shape (3, n_points, 2)
        """
        enough = self.n_concavities <= check_count(n_parts, "n_parts", 0)
        return self.markers[[-1, int(enough.argmax()) if enough.any() else -1, 0]]


@kernel
def _count_concavities(x: FloatArray, y: FloatArray) -> int:
    """Count the stretches that turn right on the whole, by more than the slightest concavity."""
    count, found, concave, against = len(x) - 1, 0, False, 0.0
    turns = np.empty(count)
    for at in range(count):
        before = at - 1 if at else count - 1
        ahead = (x[at] - x[before]) * (x[at + 1] - x[at]) + (y[at] - y[before]) * (
            y[at + 1] - y[at]
        )
        turns[at] = np.arctan2(turn_at(x, y, before, at, at + 1), ahead)
    for lap in range(2):  # the first finds the state at the first vertex
        for turn in turns:
            against = max(against + (turn if concave else -turn), 0.0)
            if against > _SLIGHTEST_CONCAVITY:
                concave, against = not concave, 0.0
                found += lap * concave
    return found


@kernel
def _flow(
    x: FloatArray, y: FloatArray, push: float, bend: float, floor: float
) -> tuple[FloatArray, FloatArray]:
    """Step inwards by ``push`` + ``bend`` second differences, wherever that is over ``floor``."""
    count, x, y = len(x) - 1, x.copy(), y.copy()
    for _ in range(_BLOCK):
        before_x, before_y = x[count - 1], y[count - 1]
        for at in range(count):
            normal_x, normal_y = before_y - y[at + 1], x[at + 1] - before_x
            scale = 1 / np.sqrt(normal_x**2 + normal_y**2 + 1e-300)
            pull_x, pull_y = before_x + x[at + 1] - 2 * x[at], before_y + y[at + 1] - 2 * y[at]
            inwards = scale * (pull_x * normal_x + pull_y * normal_y)
            before_x, before_y = x[at], y[at]
            # The pull along the curve changes no shape, and keeps the vertices evenly spaced.
            if push + bend * inwards >= floor:
                x[at] += bend * pull_x + push * scale * normal_x
                y[at] += bend * pull_y + push * scale * normal_y
        x[count], y[count] = x[0], y[0]
    return x, y


@kernel
def _read(values: FloatArray, place: float) -> float:
    at = min(int(place), len(values) - 2)
    return values[at] + (place - at) * (values[at + 1] - values[at])


@kernel
def _respace(
    x: FloatArray, y: FloatArray, places: FloatArray, spacing: float
) -> tuple[FloatArray, FloatArray, FloatArray, float]:
    """Resample a ring at about ``spacing``, and renumber the ``places`` of its markers."""
    lengths = np.zeros(len(x))
    for at in range(1, len(x)):
        lengths[at] = lengths[at - 1] + np.sqrt((x[at] - x[at - 1]) ** 2 + (y[at] - y[at - 1]) ** 2)
    count = max(2 * int(lengths[-1] / spacing / 2 + 0.5), MIN_POINTS)
    spacing, at = lengths[-1] / count, 0
    new_x, new_y, new_places = np.empty(count + 1), np.empty(count + 1), np.empty(len(places))
    for new in range(count):
        while lengths[at + 1] <= new * spacing and at < len(x) - 2:
            at += 1
        place = at + (new * spacing - lengths[at]) / (lengths[at + 1] - lengths[at] + 1e-300)
        new_x[new], new_y[new] = _read(x, place), _read(y, place)
    new_x[count], new_y[count] = new_x[0], new_y[0]
    for marker in range(len(places)):
        new_places[marker] = _read(lengths, places[marker]) / spacing
    return new_x, new_y, new_places, spacing


@kernel
def _lose_a_concavity(
    x: FloatArray,
    y: FloatArray,
    places: FloatArray,
    travel: FloatArray,
    spacing: float,
    alpha: float,
    beta: float,
) -> tuple[FloatArray, FloatArray, FloatArray, float, int]:
    """Evolve a ring until it has fewer concavities, adding to each marker's ``travel``."""
    had, time, gap = _count_concavities(x, y), 0.0, np.hypot(x[1] - x[0], y[1] - y[0])
    left = had
    for _ in range(len(places) ** 2):
        step = _STEP * gap * gap / (beta + 8 * abs(alpha) * gap)
        bend = beta * step / (gap * gap)
        moved_x, moved_y = _flow(x, y, alpha * step, bend, 0.0)
        new_x, new_y, new_places, new_gap = _respace(moved_x, moved_y, places, spacing)
        if find_crossings(new_x, new_y, 1)[0]:
            # The outer side of a bent limb has run through its still inner side. Ordinary
            # curvature flow moves both sides, and never makes a curve cross itself.
            moved_x, moved_y = _flow(x, y, 0.0, _STEP, -np.inf)
            new_x, new_y, new_places, new_gap = _respace(moved_x, moved_y, places, spacing)
            untangle_ring(new_x, new_y)
        farthest = 0.0
        for marker in range(len(places)):
            old, new = places[marker], new_places[marker]
            move_x, move_y = _read(new_x, new) - _read(x, old), _read(new_y, new) - _read(y, old)
            travel[marker] += np.sqrt(move_x**2 + move_y**2)
            shift_x, shift_y = (
                _read(moved_x, old) - _read(x, old),
                _read(moved_y, old) - _read(y, old),
            )
            farthest = max(farthest, abs(shift_x) + abs(shift_y))
        x, y, places, gap, time = new_x, new_y, new_places, new_gap, time + _BLOCK * step
        left = _count_concavities(x, y)
        if left < had or farthest < 1e-4 * gap or gap < 1e-3 * spacing:
            break
    return x, y, places, time, left


@kernel
def _evolve(
    points: FloatArray, x: FloatArray, y: FloatArray, spacing: float, alpha: float, beta: float
) -> tuple[list[FloatArray], FloatArray, FloatArray, IntArray, FloatArray]:
    """Give the fields of `Evolution`, from a ring that repeats its first vertex."""
    n_points, most = len(points), _count_concavities(x, y)
    markers, times = np.empty((most + 2, n_points, 2)), np.zeros(most + 2)
    places: FloatArray = np.empty(n_points)
    travel, counts = np.zeros(n_points), np.empty(most + 2, np.int64)
    for marker in range(n_points):
        places[marker] = marker
    curves: list[FloatArray] = []
    stage, counts[0] = 0, most
    while True:
        curve = np.empty((len(x) - 1, 2))
        for at in range(len(curve)):
            curve[at, 0], curve[at, 1] = x[at], y[at]
        curves.append(curve)
        for marker, place in enumerate(places):
            markers[stage, marker, 0] = _read(x, place) if stage else points[marker, 0]
            markers[stage, marker, 1] = _read(y, place) if stage else points[marker, 1]
        if not counts[stage] or (stage and counts[stage] >= counts[stage - 1]):
            return curves, markers[: stage + 1], times[: stage + 1], counts[: stage + 1], travel
        x, y, places, time, left = _lose_a_concavity(x, y, places, travel, spacing, alpha, beta)
        stage += 1
        times[stage], counts[stage] = times[stage - 1] + time, left


def evolve_points(
    points: FloatArray, *, alpha: float = 0.0, beta: float = 1.0, name: str = "curve"
) -> Evolution:
    """Evolve one outline from `sample_curves`, in its own coordinates. See `evolve_curve`."""
    simple, in_loops = untangle(points)
    x, y = as_path(simple, True).T.copy()
    spacing = float(np.hypot(x[1:] - x[:-1], y[1:] - y[:-1]).sum()) / len(simple)
    if in_loops > 4 * spacing**2 and in_loops > _LARGEST_LOOP * signed_area(simple):
        raise ValueError(
            f"{name} crosses itself, like a figure of eight or an open curve with its ends joined. "
            "Parts need a simple closed outline: split it at the crossing, or fill it in and "
            "trace it again."
        )
    return Evolution(*_evolve(points, x, y, spacing, alpha, beta))


@contextmanager
def only_outlines() -> Iterator[None]:
    """Correct the advice that the checks give on open curves, which cannot be taken here."""
    try:
        yield
    except ValueError as error:
        advice = "For open curves pass closed=False."
        if advice not in str(error):
            raise
        truth = "Only closed outlines have parts, so there is no closed=False here."
        raise ValueError(str(error).replace(advice, truth)) from None


def sample_outlines(
    curves: list[FloatArray], n_points: int, *, name: str = "X[0]", n_jobs: int | None = None
) -> Samples:
    """Sample checked curves for `evolve_points`, or refuse them if they are not planar."""
    if curves[0].shape[1] != 2:
        raise ValueError(
            f"{name} is 3-D, but evolution and parts need a closed planar (2-D) outline. "
            f"Project it on a plane: {name}[:, :2]."
        )
    n_points = check_count(n_points, "n_points", MIN_POINTS, MAX_POINTS)
    return sample_curves(curves, n_points, closed=True, n_jobs=n_jobs)


def evolve_curve(
    curve: ArrayLike, *, alpha: float = 0.0, beta: float = 1.0, n_points: int = 256
) -> Evolution:
    """Move an outline inwards at the speed ``max(alpha + beta * curvature, 0)`` until convex.

    Parameters
    ----------
    curve : array-like of shape (n_vertices, 2)
        A simple closed outline. Small loops are untangled.
    alpha : float, default=0.0
        The constant speed, for the outline at unit RMS radius. A negative one holds still
        whatever is flatter than ``-alpha / beta``, so the flow may stop short of convex.
    beta : float, default=1.0
        The weight of curvature, which must be positive.
    n_points : int, default=256
        The number of markers. They run anticlockwise from the point farthest from the centroid.

    Returns
    -------
    Evolution
        In the input's coordinates.

    References
    ----------
    Dubinskiy and Zhu, "A multi-scale generative model for animate shapes and parts", ICCV 2003.

    Examples
    --------
    >>> angles = np.linspace(0, 2 * np.pi, 200, endpoint=False)
    >>> radii = 1 + 0.4 * np.cos(3 * angles)
    >>> evolution = evolve_curve(np.column_stack([radii * np.cos(angles), radii * np.sin(angles)]))
    >>> evolution.n_concavities[[0, -1]]
    array([3, 0])
    >>> evolution.levels(3).shape
    (3, 256, 2)
    """
    check_scalar(alpha, "alpha", Real)
    check_scalar(beta, "beta", Real, min_val=0, include_boundaries="neither")
    if not abs(alpha) <= 100 * beta < np.inf:
        raise ValueError(f"|alpha| must be at most 100 * beta; got {alpha=} and {beta=}.")
    with only_outlines():
        samples = sample_outlines([check_curve(curve)], n_points, name="curve")
    found = evolve_points(samples.points[0], alpha=float(alpha), beta=float(beta))
    size, centre = samples.sizes[0], samples.centres[0]
    return found._replace(
        curves=[size * snapshot + centre for snapshot in found.curves],
        markers=size * found.markers + centre,
        travel=size * found.travel,
    )
