"""Tell label images from shaded silhouettes, and find the edge in the latter."""

import numpy as np

from skshape.compiling import kernel
from skshape.io.raster.background import background_value
from skshape.io.raster.planes import Plane
from skshape.io.raster.tracing import find_pieces


def holds_labels(plane: Plane, background: str) -> bool:
    """Tell whether the three or more values of a picture stand for separate objects.

    Labels fill patches, whereas the shades of a soft edge or of noise are thinly scattered.
    """
    pixels, runs = plane.pixels, plane.runs
    values, ranks = np.unique(runs.values, return_inverse=True)
    behind = background_value(pixels, values, background)
    is_object = ~np.isin(values, behind)
    is_plain = plane.tones is None
    if is_plain and pixels.dtype.kind != "f" and values[0] >= -1:
        if values[-1] < min(32, 2 * len(values)):
            return True  # too dark to be meant as a picture
        if values[-1] < 1.2 * len(values):  # numbered in turn, and thin as they may be
            n_pieces = len(find_pieces(runs, is_object[ranks]).areas)
            if n_pieces < 1.1 * len(values) and _lie_apart(is_object[ranks]):
                return True
    areas = np.bincount(ranks, np.diff(runs.starts))
    inner = _count_inner_pixels(runs.starts, ranks, len(values), pixels.shape[1])
    patches = values[is_object & (inner >= 0.2 * areas)].astype(float)
    if len(patches) < max(2, is_object.sum() / 2):
        return False
    if is_plain and len(behind) and values[0] >= 0 and values[-1] <= 255:
        contrast = np.abs(patches - float(behind[0]))
        return bool(contrast.min() < max(0.9 * contrast.max(), 128))  # else one tone, to the eye
    return True


def _lie_apart(is_object: np.ndarray) -> bool:
    """Tell whether most runs of an object end at the background, as those of a slope do not."""
    return bool((is_object[:-1] & is_object[1:]).sum() < 0.5 * is_object.sum())


@kernel
def _count_inner_pixels(
    starts: np.ndarray, ranks: np.ndarray, n_values: int, width: int
) -> np.ndarray:
    """Count, for each value, the pixels that are the last of a 2 by 2 block of that value."""
    counts = np.zeros(n_values, np.int64)
    above = 0
    for run in range(len(ranks)):
        low, high = starts[run] - width, starts[run + 1] - width
        while starts[above + 1] <= low:
            above += 1
        other = above
        while starts[other] < high:
            if ranks[other] == ranks[run]:
                counts[ranks[run]] += min(high, starts[other + 1]) - max(low, starts[other]) - 1
            other += 1
    return counts


def edge_level(tones: np.ndarray, *, refuse_photographs: bool) -> float:
    """Give the tone halfway between that of the objects and that of the background."""
    low, high = float(tones.min()), float(tones.max())
    if tones.dtype.kind == "f" and 0 <= low < 0.5 < high <= 1:
        return 0.5  # probabilities
    if tones.dtype == np.uint8:
        counts = sum(np.bincount(rows.ravel(), minlength=256) for rows in np.array_split(tones, 16))
        shades = np.arange(256.0)
    else:
        counts = np.histogram(tones, 256, (low, high))[0]
        shades = np.linspace(low, high, 256)
    below = np.cumsum(counts)
    level = (low + high) / 2
    for _ in range(8):
        n_dark = below[np.searchsorted(shades, level, "right") - 1]
        dark, light = shades[np.searchsorted(below, [n_dark / 2, (n_dark + below[-1]) / 2])]
        level = (dark + light) / 2
    unclear = np.dot(counts, np.abs(shades - level) < (light - dark) / 6) / below[-1]
    if refuse_photographs and unclear > 0.1:
        raise ValueError(
            f"it looks like a photograph, not a mask: {unclear:.0%} of its pixels are neither dark "
            'nor light. Segment it first, or pass objects="largest" to cut it at mid-tone, or '
            'objects="labels" if each value is an object.'
        )
    return float(level)
