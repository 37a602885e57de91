"""Tell whether a picture's values are labels, and which of them only fringe the others."""

from typing import NamedTuple

import numpy as np

from skshape.arrays import BoolArray, FloatArray, IntArray
from skshape.compiling import kernel
from skshape.io.options import ReadOptions
from skshape.io.raster.background import background_value
from skshape.io.raster.planes import VOID, Plane
from skshape.io.raster.regions import Regions
from skshape.io.raster.tracing import Pieces, Runs, find_pieces, find_runs

_VISIBLE = 32
"""Grey levels below this all look black, so whoever wrote them meant numbers."""


class _Patches(NamedTuple):
    """The pixels of each value other than the background's. Lengths are in pixel edges."""

    values: np.ndarray
    areas: FloatArray
    perimeters: FloatArray
    shores: FloatArray
    """The part of each perimeter that lies against the background or the frame."""
    n_pieces: IntArray
    n_holes: FloatArray

    @property
    def widths(self) -> FloatArray:
        """The width of a band, or half the side of a square."""
        return 2 * self.areas / self.perimeters

    @property
    def are_attached(self) -> BoolArray:
        """Whether each lies against other patches for much of its perimeter."""
        return self.shores <= 0.75 * self.perimeters

    @property
    def are_crumbs(self) -> BoolArray:
        """Whether each is in small pieces between thicker patches and the background."""
        is_small = (self.n_pieces >= 3) & (self.widths < self.widths.max() / 2)
        return is_small & self.are_attached & (self.shores > 0.15 * self.perimeters)

    @property
    def elongations(self) -> FloatArray:
        """The length of each one's pieces in widths, which is 4 for squares."""
        return self.perimeters / (2 * self.widths * self.n_pieces)


def find_labels(plane: Plane, options: ReadOptions) -> Regions | None:
    """Take each value for an object, or give None if the values are the tones of a picture."""
    is_asked = options.objects == "labels"
    if not is_asked and len(plane.runs.values) > max(plane.pixels.size / 2, 1000):
        return None  # hardly two neighbours are alike
    values, ranks = np.unique(plane.runs.values, return_inverse=True)
    behind = background_value(plane.pixels, values, options.background)
    is_object = ~np.isin(values, behind)
    pieces = find_pieces(plane.runs, is_object[ranks])
    are_numbers = plane.colours is None and values.dtype.kind != "f"
    regions = Regions(
        plane.pixels,
        plane.runs,
        pieces,
        are_labels=True,
        are_marked=is_asked or (are_numbers and behind.tolist() == [0]),
    )
    if is_asked:
        return regions
    patches = _measure(plane.runs, values, ranks, is_object, pieces)
    bands = _find_bands(patches)
    solid = patches.values[~bands]
    are_ids = are_numbers and len(solid) > 0 and _are_ids(patches, ~bands, behind)
    if not are_ids and not _are_patches(patches, bands, are_numbers):
        return _sharpen(regions) if regions.are_marked else None
    if not bands.any():
        return regions
    is_void = are_numbers and (are_ids or _is_void(patches.values[bands][0]))
    return _without_bands(regions, patches.values[bands], solid, is_void=is_void)


def _measure(
    runs: Runs, values: np.ndarray, ranks: IntArray, is_object: BoolArray, pieces: Pieces
) -> _Patches:
    areas = np.bincount(ranks, np.diff(runs.starts))
    own, shared = _count_neighbours(runs.starts, ranks, is_object, runs.shape[1])
    perimeters = 4 * areas - 2 * own
    owners = np.searchsorted(values, pieces.values)
    counts = np.bincount(owners, minlength=len(values))
    holes = np.bincount(owners, pieces.holes, minlength=len(values))
    fields: list[np.ndarray] = [values, areas, perimeters, perimeters - shared, counts, holes]
    return _Patches(*(field[is_object] for field in fields))


@kernel
def _count_neighbours(
    starts: IntArray, ranks: IntArray, is_object: BoolArray, width: int
) -> tuple[IntArray, IntArray]:
    """Count each value's pairs of neighbouring pixels: within itself, and with other objects."""
    own, shared = np.zeros(len(is_object), np.int64), np.zeros(len(is_object), np.int64)
    above = 0
    for run in range(len(ranks)):
        rank = ranks[run]
        own[rank] += starts[run + 1] - starts[run] - 1
        if starts[run] % width and is_object[rank] and is_object[ranks[run - 1]]:
            shared[rank] += 1
            shared[ranks[run - 1]] += 1
        low, high = starts[run] - width, starts[run + 1] - width
        while starts[above + 1] <= low:
            above += 1
        other = above
        while starts[other] < high:
            length = min(high, starts[other + 1]) - max(low, starts[other])
            if ranks[other] == rank:
                own[rank] += length
            elif is_object[rank] and is_object[ranks[other]]:
                shared[rank] += length
                shared[ranks[other]] += length
            other += 1
    return own, shared


def _find_bands(patches: _Patches) -> BoolArray:
    """Tell the values that run along the edges of others, as thin rings or as trails of crumbs."""
    widths = patches.widths
    is_thin = widths < 0.5 * widths.max()
    is_ring = (patches.elongations > 25) & (patches.n_holes > 0)
    is_trail = (patches.n_pieces >= 8) & (widths < 1.25)
    bands = is_thin & (is_ring | is_trail)
    if (
        len(widths) > 1
        and _is_void(patches.values[-1])
        and patches.values[-2] < patches.values[-1] - _VISIBLE
    ):
        bands[-1] |= patches.elongations[-1] > 12  # even where the frame or a gap opens it
    return bands & patches.are_attached


def _is_void(value: float) -> bool:
    return value in (VOID, 2**16 - 1)


def _are_ids(patches: _Patches, solid: BoolArray, behind: np.ndarray) -> bool:
    """Tell whole numbers that are too low to be seen, lie in a void, or count off a piece each."""
    values = patches.values[solid]
    low, high = int(values[0]), int(values[-1])
    is_black = low >= -1 and high < _VISIBLE and (behind < _VISIBLE).all()
    is_black = is_black and patches.are_crumbs.mean() <= 0.5
    if is_black and (high <= 2 * len(patches.values) or len(values) == 1):
        return True
    if patches.values[-1] == 2**16 - 1 and solid[:-1].all() and not solid[-1]:
        return True
    is_in_turn = len(values) > 1 and high - low < 1.2 * len(values)
    is_whole = np.mean(patches.n_pieces[solid] == 1) > 0.75
    return bool(is_in_turn and is_whole and solid.mean() > 0.5)


def _are_patches(patches: _Patches, bands: BoolArray, are_numbers: bool) -> bool:
    """Tell values that fill patches of their own from those that are shades of an edge or noise."""
    widths, shores = patches.widths, patches.shores
    is_lone = (patches.n_pieces == 1) & (patches.areas >= 4) & ~patches.are_attached
    is_solid = ~bands & ~patches.are_crumbs & ((widths >= 1.25) | is_lone)
    if is_solid.sum() < max(2, len(widths) / 2):
        return False
    # The steps of an enlarged soft edge are solid too, but they come between a thicker patch and
    # the background, or they are all squares.
    is_step = ~bands & patches.are_attached & (widths < widths.max() / 3)
    is_core = ~bands & ~is_step
    if shores[is_step].sum() > shores.sum() / 3 and (
        shores[is_core].sum() < 2 / 3 * patches.perimeters[is_core].sum()
    ):
        return False
    is_square = patches.are_attached & (patches.elongations < 4.2)
    if is_square.sum() > max(16, len(widths) / 2):
        return False
    tones = patches.values[is_solid].astype(float)
    is_one_tone = are_numbers and tones[0] > 0.9 * tones[-1] and 128 <= tones[-1] <= 255
    return not (is_one_tone and patches.n_pieces[is_solid].mean() > 2)


def _without_bands(
    regions: Regions, bands: np.ndarray, solid: np.ndarray, *, is_void: bool
) -> Regions:
    """Leave out a band among ids, which marks doubt. Give a stroke to the fill that it wraps."""
    pixels = regions.pixels
    left_out: tuple[tuple[str, int], ...] = ()
    if is_void:
        left_out = (("bands round objects", len(bands)),)
    else:
        pixels = np.where(np.isin(pixels, bands), _nearest(pixels, np.isin(pixels, solid)), pixels)
    runs = find_runs(pixels)
    pieces = find_pieces(runs, np.isin(runs.values, solid))
    return regions._replace(
        pixels=pixels, runs=runs, pieces=pieces, are_labels=len(solid) > 1, left_out=left_out
    )


def _sharpen(regions: Regions) -> Regions | None:
    """Undo the blending of ids that resizing causes, where it has joined patches of several.

    Each blended pixel goes to the nearest flat patch, if it has half of that one's value.
    """
    pixels, runs, pieces = regions.pixels, regions.runs, regions.pieces
    sides = pieces.boxes[:, 2:] - pieces.boxes[:, :2]
    is_flat = pieces.areas > np.maximum(4 * sides.max(axis=1), sides.prod(axis=1) / 4)
    ranks = np.unique(pieces.values, return_inverse=True)[1]
    is_flat &= pieces.areas > np.bincount(ranks, pieces.areas)[ranks] / 3  # tones recur; ids do not
    is_flat &= pieces.areas > pieces.areas.max() / 100
    ids = np.unique(pieces.values[is_flat])
    if (
        len(ids) < 2
        or is_flat.mean() > 0.5
        or pieces.areas[is_flat].sum() < 0.6 * pieces.areas.sum()
    ):
        return None
    in_patch = np.repeat(np.r_[is_flat, False][pieces.owners], np.diff(runs.starts))
    nearest = _nearest(pixels, in_patch.reshape(pixels.shape))
    pixels = np.where(pixels > nearest // 2, nearest, 0)
    runs = find_runs(pixels)
    return regions._replace(pixels=pixels, runs=runs, pieces=find_pieces(runs, runs.values != 0))


def _nearest(pixels: np.ndarray, is_known: BoolArray) -> np.ndarray:
    """Give each pixel the value of the nearest known one."""
    from scipy import ndimage

    places = ndimage.distance_transform_edt(~is_known, return_distances=False, return_indices=True)
    return pixels[tuple(places)]
