"""Masks and label images, as arrays."""

from typing import NamedTuple

import numpy as np

from skshape.arrays import FloatArray, IntArray
from skshape.io.background import background_value, is_light_on_dark
from skshape.io.contents import Contents, Found, NotShapesError
from skshape.io.limits import MAX_PIECES, MAX_PIXELS, check_limit
from skshape.io.pieces import encloses
from skshape.io.tones import edge_level, flatten_colours, holds_labels
from skshape.io.tracing import Pieces, Runs, find_pieces, find_runs, trace_outlines


class MaskOptions(NamedTuple):
    """The parameters of read_shapes that concern pictures."""

    objects: str = "auto"
    background: str = "auto"


class BlankError(ValueError):
    """The picture has one value throughout."""


def read_mask(
    pixels: np.ndarray,
    options: MaskOptions,
    *,
    palette: np.ndarray | None = None,
    is_lossy: bool = False,
) -> Contents:
    """Outline the objects of a picture (height, width) or (height, width, 3 or 4).

    With a ``palette`` (n_colours, 4), the pixels are its indices. A lossy picture never holds
    labels, unless the options say so.
    """
    objects, background = options
    pixels, tones = _as_plane(pixels)
    runs = find_runs(pixels)
    low, high = runs.values.min(), runs.values.max()
    if low == high:
        raise BlankError("the image is blank: all its pixels are alike, so it has no outline.")
    is_binary = bool(((runs.values == low) | (runs.values == high)).all())
    if objects == "labels" or (
        not (is_binary or is_lossy) and holds_labels(pixels, runs, background)
    ):
        return _read_labels(pixels, runs, options)
    if is_binary and tones is None:
        is_boolean = palette is None and low == 0 and high == 1
        is_reversed = palette is not None and palette[low, :3].sum() > palette[high, :3].sum()
        light = low if is_reversed else high
        is_light = is_light_on_dark(pixels == light, background, is_boolean=is_boolean)
        return _outline(pixels, find_pieces(runs, (runs.values == light) == is_light), objects)
    if palette is not None:
        tones = flatten_colours(palette[pixels])[1]
    return _read_shaded(pixels if tones is None else tones, options)


def _as_plane(pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
    """Give one value per pixel, and for a colour picture one tone per pixel as well."""
    if pixels.dtype.kind not in "biuf" or pixels.ndim not in (2, 3) or pixels.size == 0:
        raise NotShapesError(
            f"it is an array of {pixels.dtype} with shape {pixels.shape}, but a mask is numbers "
            "with shape (height, width), or (height, width, 3 or 4) in colour."
        )
    check_limit(pixels.shape[0] * pixels.shape[1], MAX_PIXELS, "pixels")
    if pixels.dtype.kind == "f":
        if not np.isfinite(pixels).all():
            row, column = np.argwhere(~np.isfinite(pixels))[0][:2]
            raise ValueError(
                f"it has NaN or infinity at row {row}, column {column}. Replace those pixels, "
                "for example with np.nan_to_num."
            )
        if pixels.ndim == 2 and np.abs(pixels).max() < 2**31 and (pixels == pixels.round()).all():
            pixels = pixels.astype(np.int32)
    if pixels.ndim == 3:
        if pixels.shape[2] == 4 or (pixels[..., 1:] != pixels[..., :1]).any():
            return flatten_colours(pixels)
        return _as_plane(pixels[..., 0])
    # Pillow stores True as 255, which the kernels would tell from 1.
    pixels = np.minimum(pixels.view(np.uint8), 1) if pixels.dtype == bool else pixels
    return np.ascontiguousarray(pixels), None


def _read_labels(pixels: np.ndarray, runs: Runs, options: MaskOptions) -> Contents:
    if pixels.dtype.kind == "f":
        values = np.unique(runs.values)
        pixels = np.searchsorted(values, pixels) + int(values[0] != 0)
        runs = find_runs(pixels)
    behind = background_value(pixels, np.unique(runs.values), options.background)
    pieces = find_pieces(runs, ~np.isin(runs.values, behind))
    return _outline(pixels, pieces, "labels" if options.objects == "auto" else options.objects)


def _read_shaded(tones: np.ndarray, options: MaskOptions) -> Contents:
    if tones.min() == tones.max():
        raise BlankError("the image is blank: all its pixels look alike, so it has no outline.")
    level = edge_level(tones, refuse_photographs=options.objects == "auto")
    heights = np.subtract(tones, level, dtype=np.float32, order="C")
    inside = heights > 0
    if not is_light_on_dark(inside, options.background, is_boolean=False):
        inside, heights = ~inside, -heights
    runs = find_runs(inside)
    return _outline(inside, find_pieces(runs, runs.values), options.objects, heights)


def _outline(
    pixels: np.ndarray, pieces: Pieces, objects: str, heights: FloatArray | None = None
) -> Contents:
    check_limit(len(pieces.areas), MAX_PIECES, "separate pieces")
    chosen = _choose(pixels, pieces, objects)
    ids = pieces.values[chosen].tolist() if objects == "labels" else range(1, len(chosen) + 1)
    outlines = trace_outlines(pixels, pieces.firsts[chosen], heights)
    contents = Contents([Found(v, True, str(id)) for v, id in zip(outlines, ids, strict=True)])
    contents.left_out["smaller pieces"] = len(pieces.areas) - len(chosen)
    contents.left_out["holes"] = int(pieces.holes[chosen].sum())
    return contents


def _choose(pixels: np.ndarray, pieces: Pieces, objects: str) -> IntArray:
    """Give the indices of the pieces that are objects."""
    areas = pieces.areas
    if len(areas) == 1 or objects == "largest":
        return areas.argmax(keepdims=True)
    order = np.argsort(-areas, kind="stable")
    if objects == "labels":
        return order[np.unique(pieces.values[order], return_index=True)[1]]
    typical = areas[order[np.searchsorted(np.cumsum(areas[order]), areas.sum() / 2)]]
    sizeable = np.flatnonzero(areas >= min(0.05 * typical, 30))
    if objects == "pieces":
        return sizeable
    if areas[order[0]] > 0.8 * areas[sizeable].sum():
        return order[:1]
    # What lies in the holes of the largest piece is its inner detail.
    rows, columns = np.divmod(pieces.firsts[sizeable], pixels.shape[1])
    corners = np.column_stack([columns, len(pixels) - 1.0 - rows])
    is_within = encloses(trace_outlines(pixels, pieces.firsts[order[:1]])[0], corners)
    largest, rivals = areas[order[0]], areas[sizeable[~is_within]]
    second, share = rivals.max(initial=0), largest / (largest + rivals.sum())
    if second < 0.25 * largest and share > 2 / 3:
        return order[:1]
    if share < 0.5 and second >= 0.05 * largest:
        return sizeable
    raise ValueError(
        f"it could be one object or several: it has {len(areas):,} separate pieces, the largest "
        f'of {largest:,} and {second:,} pixels. Pass objects="largest" for one curve, or '
        'objects="pieces" for one curve per piece.'
    )
