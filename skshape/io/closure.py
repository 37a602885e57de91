"""Settle whether a collection of curves is closed."""

import math

import numpy as np

from skshape.arrays import FloatArray
from skshape.io.contents import Contents, ReadObject


def _gap(vertices: FloatArray) -> float:
    return float(np.linalg.norm(vertices[-1] - vertices[0]))


def edge_lengths(vertices: FloatArray) -> FloatArray:
    """Measure the edges between consecutive vertices."""
    moves = vertices[1:] - vertices[:-1]
    return np.sqrt(np.einsum("ij,ij->i", moves, moves))


def ends_meet(vertices: FloatArray) -> bool:
    """Tell whether the gap between a curve's ends is like an edge, or small beside its length."""
    if len(vertices) < 3:
        return False
    edges = edge_lengths(vertices)
    return bool(_gap(vertices) <= max(1.5 * edges.max(), 0.05 * edges.sum()))


def line_closure(vertices: FloatArray) -> bool | None:
    """Judge a curve drawn with a line tool: open, unless it comes back to its start."""
    if len(vertices) > 3 and _gap(vertices) <= 0.05 * edge_lengths(vertices).sum():
        return None
    return False


def settle_closure(files: list[Contents], closed: bool | str) -> bool:
    """Make all the objects of ``files`` closed or all open, in place, and say which.

    Among outlines a line is left out, as it is most often a scale bar or an arrow. Among lines
    an outline loses nothing: it becomes a path that ends where it began.
    """
    objects = [found for contents in files for found in contents.objects]
    if closed == "auto":
        votes = [ends_meet(f.vertices) if f.closed is None else f.closed for f in objects]
        closed = 2 * sum(votes) >= len(votes)
        for found, vote in zip(objects, votes, strict=True):
            if closed and not vote and _is_plainly_open(found.vertices):
                found.closed = False
    if closed and any(found.closed is not False for found in objects):
        for contents in files:
            kept = [found for found in contents.objects if found.closed is not False]
            contents.left_out["open lines among outlines"] += len(contents.objects) - len(kept)
            contents.objects = kept
    for found in objects:
        if _has_long_gap(found) if closed else found.closed and _gap(found.vertices) > 0:
            found.vertices = np.concatenate([found.vertices, found.vertices[:1]])
    return bool(closed)


def _is_plainly_open(vertices: FloatArray) -> bool:
    """Tell a curve whose gap is wider, for its length, than the flat side of a half disc."""
    return bool(_gap(vertices) > 0.7 * edge_lengths(vertices).sum())


def _has_long_gap(found: ReadObject) -> bool:
    """Tell whether the closing edge is so long that check_curves could take it for a gap."""
    first, second, last = found.vertices[[0, 1, -1]].tolist()
    gap = math.dist(first, last)
    if gap <= 3.9 * math.dist(first, second):
        return False
    edges = edge_lengths(found.vertices)
    return bool(gap > max(3.9 * edges.max(), 0.19 * edges.sum()))
