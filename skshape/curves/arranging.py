"""Write a polygon down in the one way that its geometry decides."""

import numpy as np

from skshape.arrays import FloatArray
from skshape.compiling import kernel

_LONGEST_SPUR = 0.025  # of the curve's length
TIE = 1e-6  # in RMS radii: above the rounding of a curve that lies 1e8 radii from the origin
_OUTERMOST = 0.9  # of the largest squared radius: corners beyond it compete for the start
_PROBES = (0.137, 0.291, 0.419, 0.053)  # fractions of a turn that no common symmetry shares


@kernel
def path_lengths(vertices: FloatArray, closed: bool) -> FloatArray:
    """Measure from the first vertex to each vertex, and back to the first if ``closed``."""
    count, total = len(vertices), 0.0
    lengths = np.zeros(count + closed)
    for end in range(1, len(lengths)):
        head = end if end < count else 0
        squared = (vertices[head, 0] - vertices[end - 1, 0]) ** 2
        squared += (vertices[head, 1] - vertices[end - 1, 1]) ** 2
        if vertices.shape[1] == 3:
            squared += (vertices[head, 2] - vertices[end - 1, 2]) ** 2
        total += np.sqrt(squared)
        lengths[end] = total
    return lengths


@kernel
def _without_repeats(vertices: FloatArray, closed: bool) -> FloatArray:
    kept, count, last = np.empty_like(vertices), 0, vertices.shape[1] - 1
    before = (np.nan, np.nan, np.nan)
    for row in range(len(vertices)):
        here = (vertices[row, 0], vertices[row, 1], vertices[row, last])
        kept[count, 0], kept[count, 1], kept[count, last] = here
        count, before = count + (here != before), here
    return kept[
        : count - (closed and count > 2 and before == (kept[0, 0], kept[0, 1], kept[0, last]))
    ]


@kernel
def drop_repeats_and_spurs(vertices: FloatArray, closed: bool) -> FloatArray:
    """Copy a curve without repeated vertices, or short edges that are walked straight back.

    Only the last vertex of an excursion goes, so a stalk one pixel wide survives.

    Parameters
    ----------
    vertices : ndarray of shape (n_vertices, n_dims)
    closed : bool

    Returns
    -------
    ndarray of shape (n_kept, n_dims)
    """
    curve = _without_repeats(vertices, closed)
    count, last = len(curve), curve.shape[1] - 1
    tips, n_tips = np.empty(count, np.int64), 0
    for row in range(0 if closed else 1, count if closed else count - 1):
        before, after = row - 1 if row else count - 1, row + 1 if row + 1 < count else 0
        tips[n_tips] = row
        same = (curve[before, 0] == curve[after, 0]) & (curve[before, 1] == curve[after, 1])
        n_tips += same & (curve[before, last] == curve[after, last])
    if not n_tips:
        return curve
    lengths, trimmed = path_lengths(curve, closed), curve.copy()
    for tip in tips[:n_tips]:
        if lengths[tip + 1] - lengths[tip] < _LONGEST_SPUR * lengths[-1]:
            for axis in range(last + 1):
                trimmed[tip, axis] = curve[tip - 1, axis]
    trimmed = _without_repeats(trimmed, closed)
    return trimmed if len(trimmed) > 1 else curve


@kernel
def centre_polygon(vertices: FloatArray, lengths: FloatArray, centre: FloatArray) -> float:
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
def handedness(vertices: FloatArray) -> float:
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
def _signature(
    vertices: FloatArray, lengths: FloatArray, size: float, start: int, way: int
) -> FloatArray:
    """Give what tells starts apart, in order: how far out the curve runs, which way, and where."""
    n_dims, probes = vertices.shape[1], np.ones((len(_PROBES), 3))
    signature = np.zeros(len(_PROBES) + 2)
    for rank, probe in enumerate(_PROBES):
        position = (lengths[start] + way * probe * lengths[-1]) % lengths[-1]
        tail, head = 0, len(lengths) - 1
        while head - tail > 1:
            middle = (tail + head) // 2
            tail, head = (middle, head) if lengths[middle] <= position else (tail, middle)
        share = (position - lengths[tail]) / max(lengths[head] - lengths[tail], 1e-300)
        for axis in range(n_dims):
            edge = vertices[head % len(vertices), axis] - vertices[tail, axis]
            probes[rank, axis] = (vertices[tail, axis] + share * edge) / size
            signature[rank] += probes[rank, axis] ** 2
    for axis in range(3):
        one, other = (axis + 1) % 3, (axis + 2) % 3
        minor = probes[1, one] * probes[2, other] - probes[1, other] * probes[2, one]
        signature[-2] += probes[0, axis] * minor
    signature[-1] = (vertices[start, 0] + 0.618 * vertices[start, 1]) / size
    return signature


@kernel
def _choose_start(
    vertices: FloatArray, lengths: FloatArray, size: float, closed: bool, way: int
) -> tuple[int, int]:
    """Pick the vertex farthest from the centroid (or an end), and a direction if ``way`` is 0.

    Ties go by signature. Starts that tie until its last term are equivalent by symmetry.
    """
    count, farthest = len(vertices), 0.0
    radii = np.empty(count)
    for row in range(count):
        radii[row] = vertices[row, 0] ** 2 + vertices[row, 1] ** 2
        radii[row] += vertices[row, 2] ** 2 if vertices.shape[1] == 3 else 0.0
        farthest = max(farthest, radii[row])
    best, best_way, to_beat = 0, 1, np.full(len(_PROBES) + 2, -np.inf)
    for row in range(count):
        if radii[row] < farthest * (1 - TIE) if closed else 0 < row < count - 1:
            continue
        for turn in (1, -1):
            if turn != -way and (closed or (row == 0) == (turn == 1)):
                signature, rank = _signature(vertices, lengths, size, row, turn), 0
                while rank < len(signature) - 1 and abs(signature[rank] - to_beat[rank]) <= TIE:
                    rank += 1
                if signature[rank] > to_beat[rank]:
                    best, best_way, to_beat = row, turn, signature
    return best, best_way


@kernel
def arrange(
    curve: FloatArray, closed: bool, reorder: bool, directed: bool, mirror: bool
) -> tuple[FloatArray, FloatArray, float, float, int]:
    """Centre a curve from `drop_repeats_and_spurs` in place, and list it from its own start.

    The switches are those of `sample_curves`. Returns the vertices; their centroid and RMS radius;
    where they start, as a fraction of the curve's length; and which way they run, 1 or -1.
    """
    count, n_dims = curve.shape
    lengths, centre = path_lengths(curve, closed), np.zeros(n_dims)
    size = centre_polygon(curve, lengths, centre)
    start, way = 0, int(not reorder or (directed and not closed))
    if closed and n_dims == 2 and not (mirror and reorder):
        area = handedness(curve) / size**2
        if abs(area) > TIE:
            way = 1 if area > 0 else -1
    if reorder:
        start, way = _choose_start(curve, lengths, size, closed, way)
    arranged, source = np.empty_like(curve), start
    for row in range(count):
        arranged[row, 0], arranged[row, 1] = curve[source, 0], curve[source, 1]
        arranged[row, n_dims - 1] = curve[source, n_dims - 1]
        source += way
        source = 0 if source == count else count - 1 if source < 0 else source
    return arranged, centre, size, lengths[start] / lengths[-1], way


@kernel
def restart_in_phase(outline: FloatArray, n_marks: int) -> FloatArray:
    """Restart an outline from `arrange`, so that ``n_marks`` even marks suit its outermost corners.

    Which corner lies farthest can change with the least noise. The mean of their phases, each
    weighted by how sharp and how far out it is, does not.
    """
    count, n_dims = outline.shape
    # For a literal True, numba would compile a second copy of `path_lengths`.
    lengths, farthest, phase = path_lengths(outline, count > 0), 0.0, 0j
    for axis in range(n_dims):
        farthest += outline[0, axis] ** 2
    for row in range(count):
        squared = 0.0
        for axis in range(n_dims):
            squared += outline[row, axis] ** 2
        if squared > _OUTERMOST * farthest:
            edge_in = lengths[row] - lengths[row - 1] if row else lengths[-1] - lengths[-2]
            edge_out, sharpness = lengths[row + 1] - lengths[row], 0.0
            for axis in range(n_dims):
                here = outline[row, axis]
                sharpness += here * (here - outline[row - 1, axis]) / (edge_in + 1e-300)
                sharpness += here * (here - outline[row + 1 - count, axis]) / (edge_out + 1e-300)
            weight = sharpness * (squared / farthest - _OUTERMOST) / np.sqrt(farthest)
            phase += weight * np.exp(2j * np.pi * n_marks * lengths[row] / lengths[-1])
    # On a circle the phases cancel, and the start stays where it is.
    start = (np.angle(phase + 1e-3) / (2 * np.pi * n_marks)) % 1 * lengths[-1]
    tail = 0
    while tail + 1 < count and lengths[tail + 1] <= start:
        tail += 1
    share = (start - lengths[tail]) / (lengths[tail + 1] - lengths[tail] + 1e-300)
    restarted = np.empty((count + 1, n_dims))
    for axis in range(n_dims):
        edge = outline[tail + 1 - count, axis] - outline[tail, axis]
        restarted[0, axis] = outline[tail, axis] + share * edge
        for row in range(1, count + 1):
            source = tail + row
            restarted[row, axis] = outline[source if source < count else source - count, axis]
    return restarted
