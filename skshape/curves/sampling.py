"""Sample curves so that the points depend on the shape, not on how it was written down."""

from typing import NamedTuple

import numpy as np

from skshape.arrays import BoolArray, FloatArray
from skshape.compiling import kernel
from skshape.threads import batches, run_each

_LONGEST_SPUR = 0.025  # of the curve's length
_TIE = 1e-6  # in RMS radii: above the rounding of a curve that lies 1e8 radii from the origin
_OVERSAMPLING = 3
_PROBES = (0.137, 0.291, 0.419, 0.053)  # fractions of a turn that no common symmetry shares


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

    points: FloatArray
    centres: FloatArray
    sizes: FloatArray
    mirrored: BoolArray

    def take(self, index: slice | np.ndarray) -> "Samples":
        """Select some of the curves."""
        return Samples(*(field[index] for field in self))  # type: ignore[arg-type]

    def in_input_coordinates(self) -> FloatArray:
        """Put the points back where the curves lay."""
        points = self.points * self.sizes[:, None, None]
        points[self.mirrored, :, 0] *= -1
        return points + self.centres[:, None]


@kernel
def _gap(vertices: FloatArray, one: int, other: int) -> float:
    squared = (vertices[one, 0] - vertices[other, 0]) ** 2
    squared += (vertices[one, 1] - vertices[other, 1]) ** 2
    if vertices.shape[1] == 3:
        squared += (vertices[one, 2] - vertices[other, 2]) ** 2
    return squared


@kernel
def _gather(vertices: FloatArray, index: np.ndarray) -> FloatArray:
    taken = np.empty((len(index), vertices.shape[1]))
    for axis in range(vertices.shape[1]):
        for row in range(len(index)):
            taken[row, axis] = vertices[index[row], axis]
    return taken


@kernel
def _distinct(vertices: FloatArray, kept: np.ndarray, count: int, closed: bool) -> int:
    """Drop from ``kept[:count]`` each vertex that repeats the one before, and count the rest."""
    filled = 1
    for rank in range(1, count):
        if _gap(vertices, kept[rank], kept[filled - 1]) > 0:
            kept[filled] = kept[rank]
            filled += 1
    if closed and filled > 2 and _gap(vertices, kept[0], kept[filled - 1]) == 0:
        filled -= 1
    return filled


@kernel
def drop_repeats_and_spurs(vertices: FloatArray, closed: bool) -> FloatArray:
    """Copy a curve without repeated vertices, or short edges that are walked straight back.

    Only the last vertex of an excursion goes, so a stalk one pixel wide survives.
    """
    distinct = np.arange(len(vertices))
    count = _distinct(vertices, distinct, len(vertices), closed)
    kept, n_kept, length = np.empty(count, np.int64), 0, 0.0
    for rank in range(count):
        before = distinct[rank - 1 if rank else count - 1]
        after = distinct[rank + 1 if rank + 1 < count else 0]
        if _gap(vertices, before, after) == 0 and (closed or 0 < rank < count - 1):
            if length == 0:
                for edge in range(0 if closed else 1, count):
                    length += np.sqrt(_gap(vertices, distinct[edge], distinct[(edge - 1) % count]))
            if np.sqrt(_gap(vertices, distinct[rank], before)) < _LONGEST_SPUR * length:
                continue
        kept[n_kept] = distinct[rank]
        n_kept += 1
    if 1 < n_kept < count:
        n_kept = _distinct(vertices, kept, n_kept, closed)
    return _gather(vertices, kept[:n_kept] if n_kept > 1 else distinct[:count])


@kernel
def _path_lengths(vertices: FloatArray, closed: bool) -> FloatArray:
    count = len(vertices)
    lengths = np.zeros(count + closed)
    for end in range(1, len(lengths)):
        lengths[end] = lengths[end - 1] + np.sqrt(
            _gap(vertices, end - 1, end if end < count else 0)
        )
    return lengths


@kernel
def _standardise(vertices: FloatArray, lengths: FloatArray, centre: FloatArray) -> float:
    """Move a polygon to its centroid by arc length, add that to ``centre``, and give its radius."""
    count, variance = len(vertices), 0.0
    for axis in range(vertices.shape[1]):
        origin, mean, square = vertices[0, axis], 0.0, 0.0
        for end in range(1, len(lengths)):
            tail = vertices[end - 1, axis] - origin
            head = vertices[end if end < count else 0, axis] - origin
            mean += (lengths[end] - lengths[end - 1]) * (tail + head)
            square += (lengths[end] - lengths[end - 1]) * (tail * tail + tail * head + head * head)
        mean /= 2 * lengths[-1]
        variance += square / (3 * lengths[-1]) - mean * mean
        centre[axis] += origin + mean
        for row in range(count):
            vertices[row, axis] = vertices[row, axis] - origin - mean
    return np.sqrt(variance)


@kernel
def _radius_at(vertices: FloatArray, lengths: FloatArray, position: float) -> float:
    position %= lengths[-1]
    tail, head = 0, len(lengths) - 1
    while head - tail > 1:
        middle = (tail + head) // 2
        tail, head = (middle, head) if lengths[middle] <= position else (tail, middle)
    share = (position - lengths[tail]) / max(lengths[head] - lengths[tail], 1e-300)
    squared = 0.0
    for axis in range(vertices.shape[1]):
        start = vertices[tail, axis]
        squared += (start + share * (vertices[head % len(vertices), axis] - start)) ** 2
    return np.sqrt(squared)


@kernel
def _handedness(vertices: FloatArray) -> float:
    """Give twice the signed area about the origin; in space, a sum of signed volumes."""
    count, total = len(vertices), 0.0
    for row in range(count):
        if vertices.shape[1] == 2:
            after = row + 1 if row + 1 < count else 0
            total += vertices[row, 0] * vertices[after, 1] - vertices[row, 1] * vertices[after, 0]
        elif row + 2 * (count // 5) < count:
            second, third = row + count // 5, row + 2 * (count // 5)
            for axis in range(3):
                one, other = (axis + 1) % 3, (axis + 2) % 3
                total += vertices[row, axis] * (
                    vertices[second, one] * vertices[third, other]
                    - vertices[second, other] * vertices[third, one]
                )
    return total


@kernel
def _choose_start(
    vertices: FloatArray, lengths: FloatArray, size: float, closed: bool, way: int
) -> tuple[int, int]:
    """Pick the vertex farthest from the centroid (or an end), and a direction if ``way`` is 0.

    Ties go to the start from which the curve runs farther out. Starts that still tie are
    equivalent by symmetry, and the one farthest along a fixed axis wins.
    """
    count = len(vertices)
    radii = np.zeros(count)
    for axis in range(vertices.shape[1]):
        for row in range(count):
            radii[row] += vertices[row, axis] ** 2
    farthest = 0.0
    for row in range(count):
        farthest = max(farthest, radii[row])
    best, best_way = -1, 1
    for row in range(count):
        if closed and radii[row] < farthest * (1 - _TIE):
            continue
        for turn in (1, -1):
            if turn == -way or not (closed or row == (0 if turn == 1 else count - 1)):
                continue
            lead = 0.0
            if best >= 0:
                for probe in _PROBES:
                    ahead = probe * lengths[-1]
                    lead = _radius_at(vertices, lengths, lengths[row] + turn * ahead)
                    lead -= _radius_at(vertices, lengths, lengths[best] + best_way * ahead)
                    if abs(lead) > _TIE * size:
                        break
                else:
                    lead = vertices[row, 0] - vertices[best, 0]
                    lead += 0.618 * (vertices[row, 1] - vertices[best, 1])
            if best < 0 or lead > 0:
                best, best_way = row, turn
    return best, best_way


@kernel
def _average_bins(vertices: FloatArray, n_points: int, closed: bool) -> FloatArray:
    """Average a polygon exactly over equal stretches of arc length: low-pass, then decimate."""
    count, n_dims = vertices.shape
    lengths = _path_lengths(vertices, closed)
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
) -> tuple[FloatArray, FloatArray, FloatArray, BoolArray]:
    n_curves, n_dims = len(offsets) - 1, vertices.shape[1]
    points, centres = np.empty((n_curves, n_points, n_dims)), np.zeros((n_curves, n_dims))
    sizes, mirrored = np.empty(n_curves), np.zeros(n_curves, np.bool_)
    for index in range(n_curves):
        curve = drop_repeats_and_spurs(vertices[offsets[index] : offsets[index + 1]], closed)
        lengths = _path_lengths(curve, closed)
        size = _standardise(curve, lengths, centres[index])
        start, way = 0, int(not reorder or (directed and not closed))
        if closed and n_dims == 2 and not (mirror and reorder):
            area = _handedness(curve) / size**2
            if abs(area) > _TIE:
                way = 1 if area > 0 else -1
        if reorder:
            start, way = _choose_start(curve, lengths, size, closed, way)
        order = np.empty(len(curve), np.int64)
        for rank in range(len(curve)):
            order[rank] = start
            start += way
            start = 0 if start == len(curve) else len(curve) - 1 if start < 0 else start
        # Arc length is measured again after a first average, since noise and the stairs of
        # pixels lengthen some stretches more than others.
        curve = _average_bins(_gather(curve, order), _OVERSAMPLING * n_points, closed)
        curve = _average_bins(curve, n_points, closed)
        sizes[index] = _standardise(curve, _path_lengths(curve, closed), centres[index])
        mirrored[index] = mirror and reorder and _handedness(curve) < -_TIE * size**n_dims
        for axis in range(n_dims):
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
        Choose the start and the direction by geometry. If False, keep the first vertex.
    directed : bool, default=False
        Keep the direction of open curves.
    mirror : bool, default=False
        Give a reflected copy the same points too.
    n_jobs : int, optional
    """
    options = int(n_points), bool(closed), bool(reorder), bool(directed), bool(mirror)
    groups = [curves[batch] for batch in batches(len(curves), 128)]
    parts = run_each(_sample_some, groups, *options, n_jobs=n_jobs)
    return Samples(*map(np.concatenate, zip(*parts, strict=True)))
