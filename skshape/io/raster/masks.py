"""Masks and label images, as arrays."""

from collections import Counter

import numpy as np

from skshape.arrays import FloatArray, IntArray
from skshape.io.contents import BlankError, Contents, ReadObject
from skshape.io.limits import MAX_PIECES, check_limit
from skshape.io.options import ReadOptions
from skshape.io.pieces import encloses
from skshape.io.raster.background import background_value, frame_width, is_light_on_dark
from skshape.io.raster.planes import Plane, to_plane
from skshape.io.raster.tones import edge_level, holds_labels
from skshape.io.raster.tracing import Pieces, Runs, find_pieces, find_runs, trace_outlines


def read_mask(
    pixels: np.ndarray,
    options: ReadOptions,
    *,
    palette: np.ndarray | None = None,
    is_lossy: bool = False,
) -> Contents:
    """Outline the objects of a picture (height, width) or (height, width, 3 or 4).

    With a ``palette`` (256, 4), the pixels are its indices. A lossy picture never holds
    labels, unless the options say so.
    """
    plane = to_plane(pixels, palette)
    pixels, runs = plane.pixels, plane.runs
    low, high = runs.values.min(), runs.values.max()
    if low == high:
        raise BlankError("the image is blank: all its pixels are alike, so it has no outline.")
    if plane.is_opacity:
        options = options._replace(background="auto")
    is_high = runs.values == high
    if not (is_high | (runs.values == low)).all():
        if options.objects == "labels" or (
            not is_lossy and holds_labels(plane, options.background)
        ):
            return _read_labels(pixels, runs, options)
        return _read_shaded(plane, options)
    if plane.tones is not None:
        return _read_shaded(plane, options)
    is_boolean = plane.is_opacity or (palette is None and low == 0 and high == 1)
    light = pixels == (low if plane.is_negative else high)
    takes_high = (
        is_light_on_dark(light, options.background, is_boolean=is_boolean) != plane.is_negative
    )
    pieces = find_pieces(runs, is_high == takes_high)
    return _outline(pixels, pieces, options.objects)


def _read_labels(pixels: np.ndarray, runs: Runs, options: ReadOptions) -> Contents:
    if pixels.dtype.kind == "f":
        values = np.unique(runs.values)
        pixels = np.searchsorted(values, pixels) + int(values[0] != 0)
        runs = find_runs(pixels)
    behind = background_value(pixels, np.unique(runs.values), options.background)
    pieces = find_pieces(runs, ~np.isin(runs.values, behind))
    if options.objects != "auto":
        return _outline(pixels, pieces, options.objects)
    if pieces.areas[_choose(pixels, pieces, "labels")].sum() < 0.6 * pieces.areas.sum():
        raise ValueError(
            f"its values could stand for objects or for classes: they form {len(pieces.areas):,} "
            'separate pieces. Pass objects="labels" for one curve per value, or objects="pieces" '
            "for one curve per piece."
        )
    return _outline(pixels, pieces, "labels")


def _read_shaded(plane: Plane, options: ReadOptions) -> Contents:
    tones = plane.pixels if plane.tones is None else plane.tones
    if tones.min() == tones.max():
        raise BlankError("the image is blank: all its pixels look alike, so it has no outline.")
    level = edge_level(tones, refuse_photographs=options.objects == "auto")
    heights = np.subtract(tones, level, dtype=np.float32, order="C")
    inside = heights > 0
    if not is_light_on_dark(inside, options.background, is_boolean=plane.is_opacity):
        inside, heights = ~inside, -heights
    runs = find_runs(inside)
    return _outline(inside, find_pieces(runs, runs.values), options.objects, heights)


def _outline(
    pixels: np.ndarray, pieces: Pieces, objects: str, heights: FloatArray | None = None
) -> Contents:
    check_limit(len(pieces.areas), MAX_PIECES, "separate pieces")
    n_pieces = len(pieces.areas)
    if n_pieces > 1 and pieces.firsts[0] == 0 and frame_width(pixels == pieces.values[0]):
        pieces = Pieces(*(field[1:] for field in pieces))
    chosen = _choose(pixels, pieces, objects)
    ids = pieces.values[chosen].tolist() if objects == "labels" else range(1, len(chosen) + 1)
    outlines = trace_outlines(pixels, pieces.firsts[chosen], heights)
    contents = Contents([ReadObject(v, True, str(id)) for v, id in zip(outlines, ids, strict=True)])
    contents.left_out["frames"] = n_pieces - len(pieces.areas)
    contents.left_out["smaller pieces"] = len(pieces.areas) - len(chosen)
    contents.left_out["holes"] = int(pieces.holes[chosen].sum())
    return contents


def _choose(pixels: np.ndarray, pieces: Pieces, objects: str) -> IntArray:
    """Give the indices of the pieces that are objects."""
    areas = pieces.areas
    if len(areas) == 1 or objects == "largest":
        return np.array([areas.argmax()])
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


def outline_patch(mask: np.ndarray, left_out: Counter[str]) -> FloatArray | None:
    """Outline an annotation's nonzero pixels, if any, from the picture's lower left corner."""
    if not mask.any():
        return None
    contents = read_mask(np.pad(mask != 0, 1), ReadOptions("largest", "dark"))
    left_out.update(contents.left_out)
    return contents.objects[0].vertices - 0.5
