"""Find the objects of photographs, scans, soft-edged silhouettes and probability maps."""

import numpy as np

from skshape.arrays import BoolArray, FloatArray, IntArray
from skshape.io.contents import BlankError
from skshape.io.raster.lighting import measure_contrast
from skshape.io.raster.planes import Plane, border_of
from skshape.io.raster.plausibility import find_doubt, not_plain
from skshape.io.raster.regions import Regions
from skshape.io.raster.tracing import find_pieces, find_runs

_MAX_SAMPLES = 300_000


def find_shaded(plane: Plane, background: str) -> Regions:
    """Cut opacities and probabilities at one half, and anything else by its colours."""
    pixels = plane.pixels
    if plane.opacity is not None:
        return _cut_at(plane.opacity, plane.opacity.max() / 2)
    if background != "light" and _holds_probabilities(pixels):
        return _cut_at(pixels, 0.5)
    return find_by_colour(pixels if plane.colours is None else plane.colours, background)


def _holds_probabilities(pixels: np.ndarray) -> bool:
    """Tell fractions that are mostly sure, and near 0 along the border, from a grey photograph."""
    if pixels.dtype.kind != "f" or not 0 <= pixels.min() < 0.5 < pixels.max() <= 1:
        return False
    n_unsure = np.count_nonzero(np.abs(pixels - 0.5) < 0.1)
    return bool(np.median(border_of(pixels)) < 0.1 and n_unsure < np.count_nonzero(pixels > 0.5))


def find_by_colour(picture: np.ndarray, background: str) -> Regions:
    """Cut each object of a grey or RGB picture halfway between its colour and the background's."""
    colours = np.atleast_3d(picture)
    heights, seen_at = measure_contrast(colours, background)
    ground, floor, peak = _measure_noise(heights, seen_at)
    is_grainy = floor > peak / 8
    if is_grainy:
        from scipy import ndimage

        heights = ndimage.gaussian_filter(heights, 1.0, output=np.float32)
        ground, floor, peak = _measure_noise(heights, seen_at)
    if background in ("dark", "light"):
        floor = min(floor, peak / 3)
    regions = _cut_each(heights, ground, max(floor, peak / 8))
    if regions is not None:
        return regions._replace(doubt=find_doubt(regions, colours, ground))
    if floor > 0.15 * (255 if colours.dtype == np.uint8 else float(np.abs(colours).max())):
        raise not_plain("nothing stands out from the texture along its border")
    raise BlankError("the image is blank: nothing stands out from its background.")


def _cut_at(heights: np.ndarray, level: float) -> Regions:
    inside = np.ascontiguousarray(heights > level)
    runs = find_runs(inside)
    pieces = find_pieces(runs, runs.values)
    levels = np.full(len(pieces.areas), float(level))
    return Regions(inside, runs, pieces, heights=heights.astype(np.float32, "C"), levels=levels)


def _measure_noise(
    heights: FloatArray, seen_at: tuple[np.ndarray, np.ndarray]
) -> tuple[float, float, float]:
    """Give the background's usual height, the most that its noise reaches, and the objects' top."""
    ground, high = np.quantile(heights[seen_at], [0.5, 0.9]).tolist()
    floor, top = ground + 4 * (high - ground), float(heights.max())
    # One glint or hot pixel must not set the scale.
    stride = 1 + int(np.sqrt(heights.size / _MAX_SAMPLES))
    sample = heights[::stride, ::stride]
    above = sample[sample > np.float32(max(floor, top / 50))]
    return ground, floor, float(np.quantile(above, 0.95)) if len(above) else top


def _cut_each(heights: FloatArray, ground: float, floor: float) -> Regions | None:
    """Give each patch that rises above the ``floor`` a level of its own, and cut it there."""
    inside = heights > (int(floor) if heights.dtype.kind == "u" else floor)
    runs = find_runs(inside)
    patches = find_pieces(runs, runs.values)
    if not len(patches.areas):
        return None
    lengths = np.diff(runs.starts)[runs.values]
    owners = np.repeat(patches.owners[runs.values].astype(np.int32), lengths)
    places = np.flatnonzero(inside)
    raised = heights.ravel()[places]
    levels, is_distinct = _find_levels(raised, owners, heights.flat[patches.firsts], ground, floor)
    own_levels = np.where(is_distinct, levels, np.inf).astype(np.float32)[owners]
    is_kept = raised > own_levels
    if not is_kept.any():
        return None
    inside.ravel()[places] = is_kept
    cut_runs = find_runs(inside)
    pieces = find_pieces(cut_runs, cut_runs.values)
    parents = patches.owners[np.searchsorted(runs.starts, pieces.firsts, "right") - 1]
    n_faint = int(np.count_nonzero(~is_distinct & (patches.areas >= 30)))
    return Regions(
        inside,
        cut_runs,
        pieces,
        heights=heights,
        levels=levels[parents],
        left_out=(("faint patches", n_faint),),
    )


def _find_levels(
    raised: FloatArray, owners: IntArray, firsts: FloatArray, ground: float, floor: float
) -> tuple[FloatArray, BoolArray]:
    """Put each patch's level halfway up to the median of what lies above that level.

    Also tell the patches that are well above the floor. ``firsts`` is one height of each patch.
    """
    stride = 1 + len(raised) // _MAX_SAMPLES
    scale = 2 * float(raised.max())
    offsets = scale * np.arange(len(firsts))
    ranked = np.sort(np.r_[offsets[owners[::stride]] + raised[::stride], offsets + firsts])
    ends = np.searchsorted(ranked, offsets + scale)
    levels = np.full(len(firsts), floor)
    for _ in range(6):
        starts = np.searchsorted(ranked, offsets + levels).clip(max=ends - 1)
        medians = ranked[(starts + ends) // 2] - offsets
        levels = np.maximum((medians + ground) / 2, floor)
    return levels, medians - ground > 1.4 * (floor - ground)
