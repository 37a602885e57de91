"""Tell label images from shaded silhouettes, and find the edge in the latter."""

import numpy as np

from skshape.arrays import FloatArray
from skshape.compiling import kernel
from skshape.io.background import background_value, border_of
from skshape.io.tracing import Runs


def holds_labels(pixels: np.ndarray, runs: Runs, background: str) -> bool:
    """Tell whether the three or more values of a picture stand for separate objects.

    Labels fill patches, whereas the shades of a soft edge or of noise are thinly scattered.
    """
    values, ranks = np.unique(runs.values, return_inverse=True)
    if pixels.dtype.kind != "f" and values[0] >= -1 and values[-1] < min(32, 2 * len(values)):
        return True  # too dark to be meant as a picture
    behind = background_value(pixels, values, background)
    is_object = ~np.isin(values, behind)
    areas = np.bincount(ranks, np.diff(runs.starts))
    inner = _count_inner_pixels(runs.starts, ranks, len(values), pixels.shape[1])
    patches = values[is_object & (inner >= 0.2 * areas)].astype(float)
    if len(patches) < max(2, is_object.sum() / 2):
        return False
    if len(behind) and values[0] >= 0 and values[-1] <= 255:
        contrast = np.abs(patches - float(behind[0]))
        return bool(contrast.min() < max(0.9 * contrast.max(), 128))  # else one tone, to the eye
    return True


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


def flatten_colours(colours: np.ndarray) -> tuple[np.ndarray, FloatArray]:
    """Give a number for each pixel's colour, and a tone that sets objects off from the rest.

    ``colours`` is (height, width, 3 or 4). Where the border is partly transparent, the tone is
    the opacity. Otherwise it is the channel that varies most, or its negative if that runs
    against brightness, so that red on green is as plain as black on white.
    """
    top = 1.0 if colours.dtype.kind == "f" and colours.max() <= 1 else max(255, colours.max())
    if colours.dtype != np.uint8:
        colours = (colours * (255 / top)).round().clip(0, 255).astype(np.uint8)
    codes = np.zeros(colours.shape[:2], np.int32)
    for channel in range(3):
        codes <<= 8
        codes |= colours[..., channel]
    if colours.shape[2] == 4 and (alpha := colours[..., 3]).min() < alpha.max() / 2:
        is_clear = alpha < alpha.max() / 2
        if border_of(is_clear).any() or np.ptp(codes[~is_clear]) == 0:
            return np.where(is_clear, 0, codes + 1), alpha
    step = max(1, min(codes.shape) // 200)
    sample = colours[::step, ::step, :3].reshape(-1, 3).astype(np.float32)
    sample -= sample.mean(axis=0)
    widest = (
        int(sample.var(axis=0).argmax())
        if sample.any()
        else int(np.ptp(colours[..., :3], axis=(0, 1)).argmax())
    )
    tones = colours[..., widest]
    return codes, tones if sample[:, widest] @ sample.sum(axis=1) >= 0 else 255 - tones
