"""Reduce an object of several pieces to the one curve that stands for it."""

import itertools
from collections import Counter

import numpy as np

from skshape.arrays import BoolArray, FloatArray
from skshape.compiling import kernel
from skshape.curves import signed_area
from skshape.io.closure import edge_lengths, line_closure
from skshape.io.contents import ReadObject


@kernel
def encloses(outline: FloatArray, points: FloatArray) -> BoolArray:
    """Tell which ``points`` lie inside a planar outline, by the even-odd rule."""
    inside = np.zeros(len(points), np.bool_)
    order = np.argsort(points[:, 1])
    levels = points[order, 1]
    for edge in range(len(outline)):
        x0, y0, x1, y1 = (
            outline[edge - 1, 0],
            outline[edge - 1, 1],
            outline[edge, 0],
            outline[edge, 1],
        )
        for point in order[
            np.searchsorted(levels, min(y0, y1)) : np.searchsorted(levels, max(y0, y1))
        ]:
            if points[point, 0] < x0 + (points[point, 1] - y0) / (y1 - y0) * (x1 - x0):
                inside[point] = not inside[point]
    return inside


def outer_boundary(rings: list[FloatArray], left_out: Counter[str]) -> ReadObject | None:
    """Give the planar ring of largest area, and count the others as holes or smaller pieces.

    Where no ring encloses anything, count the object and give None.
    """
    loops = [loop for ring in rings for loop in _cut_bridges(ring) if _has_area(loop)]
    if not loops:
        left_out["degenerate polygons"] += 1
        return None
    if len(loops) == 1:
        return ReadObject(loops[0], True, n_holes=0)
    best = loops.pop(int(np.argmax([abs(signed_area(loop)) for loop in loops])))
    n_holes = int(encloses(np.ascontiguousarray(best), np.array([*map(_on_edge, loops)])).sum())
    left_out.update({"holes": n_holes, "smaller pieces": len(loops) - n_holes})
    return ReadObject(best, True, n_holes=n_holes)


def split_pieces(rings: list[FloatArray]) -> list[list[FloatArray]]:
    """Group each outermost ring with those that lie within it."""
    points = np.array([_on_edge(ring) for ring in rings])
    owners = np.full(len(rings), -1)
    for index in np.argsort([-abs(signed_area(ring)) for ring in rings]):
        if owners[index] < 0:
            owners[encloses(rings[index], points) & (owners < 0)] = owners[index] = index
    return [[rings[i] for i in np.flatnonzero(owners == owner)] for owner in np.unique(owners)]


def _on_edge(ring: FloatArray) -> FloatArray:
    """Give a point of a ring that is no vertex, since rings may share those."""
    return (ring[len(ring) // 2] + ring[len(ring) // 2 - 1]) / 2


def _has_area(ring: FloatArray) -> bool:
    """Tell whether the vertices leave a straight line. Those with NaN are refused later."""
    if len(ring) < 3:
        return False
    (x0, y0), (x1, y1), (x2, y2) = ring[:: len(ring) // 3][:3].tolist()
    one, other = (x1 - x0) * (y2 - y0), (y1 - y0) * (x2 - x0)
    if abs(one - other) > 1e-6 * (abs(one) + abs(other)) or not np.isfinite(ring).all():
        return True
    longer, shorter = np.linalg.svd(ring - ring[0], compute_uv=False)
    return bool(shorter > 1e-9 * longer)


def _cut_bridges(ring: FloatArray) -> list[FloatArray]:
    """Part a ring wherever it goes out along an edge, round a loop, and back along that edge.

    Formats without holes or several pieces store them in this way.
    """
    if len(ring) < 7:
        return [ring]
    pairs = np.ascontiguousarray(ring, np.float64).view(np.complex128).ravel()
    ranked = np.sort(pairs)
    if np.count_nonzero(ranked[1:] == ranked[:-1]) < 2:
        return [ring]
    points = [point for point, _ in itertools.groupby([*pairs.tolist(), complex(pairs[0])])]
    edges = set(itertools.pairwise(points))
    if not any((end, start) in edges for start, end in edges):
        return [ring]
    path, loops = points[:1], []
    places: dict[tuple[complex, complex], int] = {}
    for point in points[1:]:
        place = places.pop((point, path[-1]), 0)
        if 0 < place < len(path) and path[place - 1 : place + 1] == [point, path[-1]]:
            loops.append(path[place:-1])
            del path[place:]
        else:
            places[path[-1], point] = len(path)
            path.append(point)
    arrays = [np.array(loop, complex).view(float).reshape(-1, 2) for loop in [path[:-1], *loops]]
    # A spur with no loop at its end is part of the outline.
    return arrays if sum(map(_has_area, arrays)) > 1 else [ring]


def longest_line(lines: list[FloatArray], left_out: Counter[str]) -> ReadObject:
    """Give the longest line, and count the others as smaller pieces."""
    left_out["smaller pieces"] += len(lines) - 1
    line = lines[0] if len(lines) == 1 else max(lines, key=lambda line: edge_lengths(line).sum())
    return ReadObject(line, line_closure(line))
