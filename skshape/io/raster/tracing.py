"""Find the connected pieces of a picture and walk round them.

The work is done on runs of equal pixels, so beyond one vectorised pass its cost follows the
length of the outlines and not the area of the picture.
"""

import operator
from typing import NamedTuple

import numpy as np

from skshape.arrays import BoolArray, FloatArray, IntArray
from skshape.compiling import inner_kernel, kernel
from skshape.curves import MAX_VERTICES
from skshape.io.limits import MAX_FILE_VERTICES, check_limit


class Runs(NamedTuple):
    """Stretches of equal pixels within the rows of a picture."""

    starts: IntArray
    """Flat index of each run's first pixel, and last the number of pixels."""
    values: np.ndarray
    shape: tuple[int, ...]


class Pieces(NamedTuple):
    """Regions of one value whose pixels touch at an edge or a corner, in reading order."""

    firsts: IntArray
    """Flat index of each piece's first pixel."""
    areas: IntArray
    holes: IntArray
    values: np.ndarray
    boxes: IntArray
    """Top, left, bottom and right (n_pieces, 4); the last two lie just past the piece."""
    contacts: IntArray
    """How many pixel edges each piece shares with the picture's frame."""
    owners: IntArray
    """The piece of each run, or -1."""


@kernel
def _sparse_nonzero(flags: BoolArray, words: IntArray, count: int) -> IntArray:
    """Give the places of the ``count`` set flags, passing over 32 clear ones at a time."""
    places, found = np.empty(count + 1, np.int64), np.uint64(0)
    for block in range(len(words) // 4):
        if words[4 * block] | words[4 * block + 1] | words[4 * block + 2] | words[4 * block + 3]:
            for word in range(4 * block, 4 * block + 4):
                if words[word]:
                    for place in range(8 * word, 8 * word + 8):
                        places[found] = place
                        found += np.uint64(flags[np.uint64(place)])
    return places[:count]


def find_runs(pixels: np.ndarray) -> Runs:
    """Cut a C-contiguous 2-D picture into runs."""
    flat = pixels.ravel()
    changes = np.empty(flat.size // 32 * 32 + 32, bool)
    np.not_equal(flat[1:], flat[:-1], out=changes[1 : flat.size])
    changes[:: pixels.shape[1]], changes[flat.size + 1 :] = True, False
    starts = _sparse_nonzero(changes, changes.view(np.uint64), int(np.count_nonzero(changes)))
    return Runs(starts, flat[starts[:-1]], pixels.shape)


def _as_keys(values: np.ndarray) -> IntArray:
    """View values as their bits: only equality matters, so types of one size share a kernel."""
    return values.view(f"u{values.itemsize}")


def find_pieces(runs: Runs, wanted: BoolArray) -> Pieces:
    """Join the ``wanted`` runs into pieces."""
    keys = _as_keys(runs.values).astype(np.int64)
    roots, areas, holes, *places = _join_runs(runs.starts, keys, wanted, runs.shape[1])
    return Pieces(runs.starts[roots], areas, holes, runs.values[roots], *places)


@inner_kernel
def _root(parents: IntArray, run: int) -> int:
    while parents[run] != run:
        parents[run] = parents[parents[run]]
        run = parents[run]
    return run


@kernel
def _join_runs(
    starts: IntArray, keys: IntArray, wanted: BoolArray, width: int
) -> tuple[IntArray, ...]:
    """Give each piece's first run, its area, its number of holes and its place, by union-find."""
    parents = np.arange(len(keys))
    areas = np.zeros(len(keys), np.int64)
    holes = np.zeros(len(keys), np.int64)
    above = row_start = 0
    for run in range(len(keys)):
        if starts[run] >= row_start + width:
            row_start += width
        if not wanted[run]:
            continue
        areas[run] = starts[run + 1] - starts[run]
        if row_start == 0:
            continue
        low = max(starts[run] - 1, row_start) - width
        high = min(starts[run + 1] + 1, row_start + width) - width
        while starts[above + 1] <= low:
            above += 1
        other = above
        while starts[other] < high:
            if keys[other] == keys[run]:
                one, two = _root(parents, other), _root(parents, run)
                if one == two:  # a second way round to the same piece encloses something
                    holes[one] += 1
                else:
                    first, later = min(one, two), max(one, two)
                    parents[later] = first
                    areas[first] += areas[later]
                    holes[first] += holes[later]
                    areas[later] = 0
            other += 1
    roots = np.flatnonzero(areas)
    boxes, contacts, owners = _locate(starts, parents, roots, wanted, width)
    return roots, areas[roots], holes[roots], boxes, contacts, owners


@kernel
def _locate(
    starts: IntArray, parents: IntArray, roots: IntArray, wanted: BoolArray, width: int
) -> tuple[IntArray, IntArray, IntArray]:
    """Give each piece's box and its contact with the frame, and each run's piece."""
    boxes = np.empty((len(roots), 4), np.int64)
    contacts = np.zeros(len(roots), np.int64)
    owners = np.full(len(parents), -1)
    last_row = starts[-1] // width - 1
    row = n_found = 0
    for run in range(len(parents)):
        if starts[run] >= (row + 1) * width:
            row += 1
        if not wanted[run]:
            continue
        left, right = starts[run] - row * width, starts[run + 1] - row * width
        if parents[run] == run:
            piece, n_found = n_found, n_found + 1
            boxes[piece, 0], boxes[piece, 1], boxes[piece, 3] = row, left, right
        else:
            piece = owners[parents[run]]  # a parent comes before its child
        owners[run] = piece
        boxes[piece, 1], boxes[piece, 3] = min(boxes[piece, 1], left), max(boxes[piece, 3], right)
        boxes[piece, 2] = row + 1
        contacts[piece] += (left == 0) + (right == width)
        contacts[piece] += ((row == 0) + (row == last_row)) * (right - left)
    return boxes, contacts, owners


def trace_outlines(
    pixels: np.ndarray,
    firsts: IntArray,
    heights: FloatArray | None = None,
    levels: FloatArray | None = None,
) -> list[FloatArray]:
    """Walk anticlockwise round the pieces that begin at the flat indices ``firsts``.

    Pixel ``[row, column]`` is centred on ``(column, height - 1 - row)``. A vertex lies between
    each pixel of the piece and each neighbour outside it: halfway, or where ``heights``
    fall to the piece's entry in ``levels``.
    """
    keys = _as_keys(pixels)
    keys.flags.writeable = False
    if heights is None or levels is None:
        heights, levels = np.empty((0, 0), np.float32), np.empty(len(firsts))
    vertices, ends = _walk(keys, firsts, heights, levels, MAX_FILE_VERTICES)
    check_limit(ends[-1], MAX_FILE_VERTICES, "vertices")
    bounds = ends.tolist()
    check_limit(max(map(operator.sub, bounds, [0, *bounds])), MAX_VERTICES, "vertices in one curve")
    return [vertices[start:end] for start, end in zip([0, *bounds], bounds, strict=False)]


@inner_kernel
def _follow(
    keys: IntArray, first: int, heights: FloatArray, level: float, vertices: FloatArray, count: int
) -> int:
    """Walk round one piece, store the vertices that fit from ``count`` on, and count them all."""
    height, width = keys.shape
    row, column = top, left = divmod(first, width)
    key = keys[row, column]
    out_row, out_column = -1, 0
    while True:
        if count < len(vertices):
            share = 0.5
            if heights.size and 0 <= row + out_row < height and 0 <= column + out_column < width:
                inner = np.float64(heights[row, column])
                share = (inner - level) / (inner - heights[row + out_row, column + out_column])
                share = min(max(share, 0.01), 0.99)
            vertices[count, 0] = column + share * out_column
            vertices[count, 1] = height - 1 - (row + share * out_row)
        count += 1
        on_row, on_column = -out_column, out_row
        ahead_row, ahead_column = row + on_row, column + on_column
        corner_row, corner_column = ahead_row + out_row, ahead_column + out_column
        can_go_on = 0 <= ahead_row < height and 0 <= ahead_column < width
        has_corner = can_go_on and 0 <= corner_row < height and 0 <= corner_column < width
        if has_corner and keys[corner_row, corner_column] == key:
            row, column, out_row, out_column = corner_row, corner_column, -on_row, -on_column
        elif can_go_on and keys[ahead_row, ahead_column] == key:
            row, column = ahead_row, ahead_column
        else:
            out_row, out_column = on_row, on_column
        if row == top and column == left and out_row == -1:
            return count


@kernel
def _walk(
    keys: IntArray, firsts: IntArray, heights: FloatArray, levels: FloatArray, limit: int
) -> tuple[FloatArray, IntArray]:
    """Count the vertices in one lap and store them in a second."""
    vertices = np.empty((0, 2))
    ends = np.zeros(len(firsts), np.int64)
    for lap in range(2):
        count = 0
        for piece in range(len(firsts)):
            count = _follow(keys, firsts[piece], heights, levels[piece], vertices, count)
            ends[piece] = count
        if lap == 0:
            if count > limit:
                break
            vertices = np.empty((count, 2))
    return vertices, ends
