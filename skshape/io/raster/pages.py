"""Find a page: a rectangle within a margin, on which the real objects may lie."""

from typing import NamedTuple

import numpy as np

from skshape.arrays import FloatArray, IntArray
from skshape.compiling import kernel
from skshape.io.raster.planes import border_of
from skshape.io.raster.regions import Regions

_LEAST_SHARE = 0.2


class Page(NamedTuple):
    """The part of a picture that a page covers, row by row."""

    top: int
    lefts: IntArray
    rights: IntArray
    """The last column of each row."""
    share: float
    """Of the picture's area."""
    is_parted: bool = False
    """Whether something that spans it leaves only scraps of it along its edge."""
    is_round: bool = False

    def cut_out(self, array: np.ndarray) -> np.ndarray:
        """Crop to the page. Where it is tilted or rounded, spread its edge out to the corners."""
        rows = array[self.top : self.top + len(self.lefts)]
        columns = np.arange(self.lefts.min(), self.rights.max() + 1, dtype=np.int32)
        if np.ptp(self.lefts) == np.ptp(self.rights) == 0:
            return rows[:, columns[0] : columns[-1] + 1]
        spread = columns.clip(self.lefts[:, None], self.rights[:, None])
        return rows[np.arange(len(rows))[:, None], spread]


def find_page(regions: Regions) -> Page | None:
    """Give the rectangle that the pieces form, if it is large and could have something on it."""
    pieces = regions.pieces
    if len(pieces.areas) == 1 and not pieces.holes[0] and regions.heights is None:
        top, left, bottom, right = pieces.boxes[0].tolist()
        if not 0.3 < pieces.areas[0] / ((bottom - top) * (right - left)) < 0.9:
            return None
        return _find_box(regions, top, left, bottom, right)
    box = *pieces.boxes[:, :2].min(axis=0).tolist(), *pieces.boxes[:, 2:].max(axis=0).tolist()
    return _find_box(regions, *box) or _find_sheet(regions)


def _find_box(regions: Regions, top: int, left: int, bottom: int, right: int) -> Page | None:
    """Tell whether the box round all the pieces is itself drawn, but for objects that reach it."""
    share = (bottom - top) * (right - left) / regions.pixels.size
    if regions.heights is not None:  # step past the soft edge
        top, left, bottom, right = top + 2, left + 2, bottom - 2, right - 2
    if share < _LEAST_SHARE or min(bottom - top, right - left) < 8:
        return None
    box = regions.pixels[top:bottom, left:right]
    value = regions.pieces.values[regions.pieces.areas.argmax()]
    in_corners = np.count_nonzero(box[[0, 0, -1, -1], [0, -1, 0, -1]] == value)
    if in_corners < 2:
        return None
    on_edge = np.mean(border_of(box) == value)
    is_parted = bool(on_edge > 0.55) and _are_scraps(regions)
    if not is_parted and (in_corners < 4 or on_edge < 0.8):
        return None
    return Page(top, np.full(len(box), left), np.full(len(box), right - 1), share, is_parted)


def _are_scraps(regions: Regions) -> bool:
    """Tell a few pieces of like size that, unlike tiles, do not fill their own boxes."""
    areas, boxes = regions.pieces.areas, regions.pieces.boxes
    is_large = areas > areas.max() / 10
    fills = areas[is_large] / (boxes[is_large, 2:] - boxes[is_large, :2]).prod(axis=1)
    return bool(not regions.are_labels and 2 <= len(fills) <= 6 and fills.mean() < 0.9)


def _find_sheet(regions: Regions) -> Page | None:
    """Tell whether the widest piece is a dish, or a rectangle that is tilted or has ticks."""
    pieces, (height, width) = regions.pieces, regions.pixels.shape
    boxes = (pieces.boxes[:, 2:] - pieces.boxes[:, :2]).prod(axis=1)
    widest = boxes.argmax(keepdims=True)
    if boxes[widest] < _LEAST_SHARE * height * width:
        return None
    if regions.heights is None and not pieces.holes[widest]:
        return None
    (outline,) = regions.trace(widest)
    area, corners, corner_area = _measure_outline(outline)
    if area < max(_LEAST_SHARE * height * width, 0.8 * pieces.areas.sum()):
        return None
    is_tilted = abs(corner_area - area) < 0.03 * area and _is_quadrilateral(outline, corners, area)
    fill = area / boxes[widest[0]]
    is_round = regions.heights is not None and not is_tilted and abs(fill - np.pi / 4) < 0.015
    is_round = (
        is_round and area > 0.35 * height * width and abs(corner_area / area - 2 / np.pi) < 0.04
    )
    if not is_tilted and not is_round and fill < 0.92:
        return None
    from scipy import ndimage

    rows = (height - 1 - outline[:, 1]).round().astype(int).clip(0, height - 1)
    lefts, rights = np.full(height, width), np.full(height, -1)
    np.minimum.at(lefts, rows, outline[:, 0].astype(int))
    np.maximum.at(rights, rows, outline[:, 0].astype(int))
    inset = 3 + int(0.015 * np.sqrt(area))
    lefts = ndimage.maximum_filter1d(lefts, 2 * inset + 1, mode="constant", cval=width) + inset
    rights = ndimage.minimum_filter1d(rights, 2 * inset + 1, mode="constant", cval=-1) - inset
    kept = np.flatnonzero(lefts < rights)
    if len(kept) < 8 or len(kept) <= np.ptp(kept):
        return None
    return Page(int(kept[0]), lefts[kept], rights[kept], area / (height * width), is_round=is_round)


@kernel
def _measure_outline(outline: FloatArray) -> tuple[float, FloatArray, float]:
    """Give the area, the vertex farthest towards each corner, and the area between those four."""
    area, corners, reaches = 0.0, np.empty((4, 2)), np.full(4, -np.inf)
    for vertex in range(len(outline)):
        x, y = outline[vertex, 0], outline[vertex, 1]
        area += (outline[vertex - 1, 0] * y - outline[vertex - 1, 1] * x) / 2
        for corner, reach in enumerate((x + y, y - x, -x - y, x - y)):
            if reach > reaches[corner]:
                reaches[corner], corners[corner, 0], corners[corner, 1] = reach, x, y
    one_x, one_y = corners[0, 0] - corners[2, 0], corners[0, 1] - corners[2, 1]
    other_x, other_y = corners[1, 0] - corners[3, 0], corners[1, 1] - corners[3, 1]
    return area, corners, (one_x * other_y - one_y * other_x) / 2


def _is_quadrilateral(outline: FloatArray, corners: FloatArray, area: float) -> bool:
    """Tell whether an outline keeps close to the straight sides between four corners."""
    sides = np.roll(corners, -1, axis=0) - corners
    lengths = np.linalg.norm(sides, axis=1)
    if (lengths < 0.7 * np.roll(lengths, 2)).any() or not lengths.all():
        return False  # more askew than a camera makes a sheet
    normals = sides[:, ::-1] * (1, -1) / lengths[:, None]
    misses = np.abs(outline @ normals.T - (corners * normals).sum(axis=1)).min(axis=1)
    return bool(np.mean(misses < 1 + 0.015 * np.sqrt(area)) > 0.9)
