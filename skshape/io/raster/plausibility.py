"""Check that what was taken for the background of a photograph is plain."""

import numpy as np

from skshape.arrays import BoolArray, FloatArray
from skshape.io.raster.choosing import find_margins
from skshape.io.raster.regions import Regions


def not_plain(evidence: str) -> ValueError:
    """Refuse a picture that cannot be segmented by colour."""
    return ValueError(
        f"it looks like a photograph without a plain background: {evidence}. Crop or segment it "
        'first. To cut it as it is, pass background="dark" or background="light"; if each value '
        'is an object, pass objects="labels".'
    )


def find_doubt(regions: Regions, colours: np.ndarray, ground: float) -> str | None:
    """Say why shaded ``regions`` look like a scene. ``ground`` is the background's usual height."""
    pieces, heights = regions.pieces, regions.heights
    assert heights is not None
    assert regions.levels is not None
    contrasts = 2 * (regions.levels - ground)
    contrast = np.average(contrasts, weights=pieces.areas)
    step = max(2, int(np.sqrt(regions.pixels.size / 100_000)))
    inside = regions.pixels[::step, ::step]
    behind = heights[::step, ::step][_core(~inside)]
    n_cluttered = np.count_nonzero(behind > ground + contrast / 4) * step**2
    if n_cluttered > 0.3 * pieces.areas.sum():
        return "much that is no object stands out from it"
    if _are_edges_vague(regions, heights, contrasts):
        return "what stands out from it has no clear edge"
    is_cut = (pieces.contacts > 0) & ~(find_margins(regions) & (pieces.holes < 10))
    if pieces.areas[is_cut].sum() < 0.5 * pieces.areas.sum():
        return None
    # Most of what stands out runs off the picture, as a tabletop or a landscape does.
    within = colours[::step, ::step][_core(_core(inside))]
    is_flat = not len(within) or _spread(within) < contrast / 8
    is_cluttered = n_cluttered > 0.03 * pieces.areas.sum()
    if is_flat and ground < contrast / 500 and not is_cluttered:
        return None  # a silhouette
    on_border = pieces.contacts[is_cut].sum() / (2 * sum(regions.pixels.shape))
    if is_cluttered or (on_border > 0.15 and not _is_tight(regions)):
        return "most of what stands out from it runs off the picture"
    return None


def _are_edges_vague(regions: Regions, heights: FloatArray, contrasts: FloatArray) -> bool:
    """Tell whether the heights take much of the objects' radius to rise at their left edges."""
    runs, owners = regions.runs, regions.pieces.owners
    is_edge = (owners >= 0) & (runs.starts[:-1] % runs.shape[1] > 0)
    if not is_edge.any():
        return False
    starts = runs.starts[:-1][is_edge]
    rises = np.subtract(heights.flat[starts], heights.flat[starts - 1], dtype=float)
    rises /= contrasts[owners[is_edge]]
    mean_run = regions.pieces.areas.sum() / np.count_nonzero(owners >= 0)
    return bool(np.median(rises) * (3.5 + 0.22 * mean_run) < 1)


def _spread(colours: np.ndarray) -> float:
    return float(np.ptp(np.quantile(colours, [0.005, 0.995], axis=0), axis=0).max())


def _core(mask: BoolArray) -> BoolArray:
    """Keep away from soft edges: give the pixels whose four neighbours are in ``mask`` too."""
    padded = np.pad(mask, 1, "edge")
    return mask & padded[2:, 1:-1] & padded[:-2, 1:-1] & padded[1:-1, 2:] & padded[1:-1, :-2]


def _is_tight(regions: Regions) -> bool:
    """Tell a crop round one object, which reaches every side but leaves the corners free."""
    largest = regions.pieces.areas.argmax()
    return bool(
        regions.pieces.boxes[largest].tolist() == [0, 0, *regions.pixels.shape]
        and regions.pieces.areas[largest] > regions.pixels.size / 4
        and not regions.pixels[[0, 0, -1, -1], [0, -1, 0, -1]].any()
    )
