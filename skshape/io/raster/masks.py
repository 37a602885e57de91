"""The rule by which a picture gives outlines.

The background is the colour that surrounds the rest. If the rest is flat patches of several values,
each value is an object; otherwise each piece is, with its edge halfway between its colour and the
background's. Thin bands are edges, and a rectangle that takes up the picture is a page, within
which the rule starts again. Where there are several objects, those that reach the frame are cut.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np

from skshape.arrays import FloatArray
from skshape.io.contents import BlankError, Contents, ReadObject
from skshape.io.limits import MAX_PIECES, check_limit
from skshape.io.options import ReadOptions
from skshape.io.raster.background import SURROUNDING, is_light_on_dark
from skshape.io.raster.choosing import CUT, SPECK, choose_objects
from skshape.io.raster.labels import find_labels
from skshape.io.raster.pages import Page, find_page
from skshape.io.raster.planes import Picture, border_of, to_plane
from skshape.io.raster.plausibility import not_plain
from skshape.io.raster.regions import Regions
from skshape.io.raster.shades import find_by_colour, find_shaded
from skshape.io.raster.tracing import find_pieces, find_runs

_MAX_PAGES_WITHIN_PAGES = 4


class _View(NamedTuple):
    """A picture or a page within it, and what lies on it."""

    picture: Picture
    regions: Regions
    top: int = 0
    left: int = 0
    n_margins: int = 0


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
    picture = Picture(pixels, palette, is_lossy)
    view = _look_within_pages(_View(picture, _separate(picture, options)), options)
    regions, pieces = view.regions, view.regions.pieces
    if regions.doubt and options.background == "auto":
        raise not_plain(regions.doubt)
    check_limit(len(pieces.areas), MAX_PIECES, "separate pieces")
    left_out = Counter({"margins": view.n_margins, **dict(regions.left_out)})
    chosen = choose_objects(regions, options, left_out)
    contents = Contents(left_out=left_out, hold_several=[len(chosen) + left_out[CUT] > 1])
    if not len(chosen):
        return contents
    outlines = regions.trace(chosen)
    if view.n_margins:
        shift = view.left, len(pixels) - len(regions.pixels) - view.top
        outlines = [outline + shift for outline in outlines]
    is_named = regions.are_labels and options.objects in ("auto", "labels")
    ids = _label_ids(regions, chosen) if is_named else range(1, len(chosen) + 1)
    holes, contacts = pieces.holes[chosen].tolist(), pieces.contacts[chosen].tolist()
    left_out["holes"] = sum(holes)
    for outline, id, n_holes, contact in zip(outlines, ids, holes, contacts, strict=True):
        found = ReadObject(outline, True, str(id), touches_border=contact > 0, n_holes=n_holes)
        found.properties = {"picture_left": -0.5, "picture_top": len(pixels) - 0.5}
        contents.objects.append(found)
    return contents


def _label_ids(regions: Regions, chosen: np.ndarray) -> list[int]:
    """Give each label's value, or its rank if the values are fractions."""
    values = regions.pieces.values
    if values.dtype.kind == "f":
        values = np.unique(values, return_inverse=True)[1] + 1
    return values[chosen].tolist()


def _separate(picture: Picture, options: ReadOptions) -> Regions:
    """Tell the background from the rest: as one of two tones, as one value, or by contrast."""
    if picture.is_lossy and options.objects != "labels":
        return find_by_colour(np.atleast_3d(picture.array)[..., :3], options.background)
    plane = to_plane(picture)
    pixels, runs = plane.pixels, plane.runs
    low, high = runs.values.min(), runs.values.max()
    if low == high:
        raise BlankError("the image is blank: all its pixels are alike, so it has no outline.")
    if plane.opacity is not None:
        options = options._replace(background="auto")
    is_high = runs.values == high
    if not (is_high | (runs.values == low)).all():
        return find_labels(plane, options) or find_shaded(plane, options.background)
    if plane.opacity is not None and np.any(plane.opacity % 255):
        return find_shaded(plane, options.background)
    is_marked = plane.opacity is not None or (picture.palette is None and low == 0 and high == 1)
    is_negative = plane.is_negative
    if plane.colours is not None and plane.opacity is None:
        places = np.unravel_index(runs.starts[[is_high.argmin(), is_high.argmax()]], pixels.shape)
        is_negative = bool(np.diff(plane.colours[places].sum(axis=1, dtype=int))[0] < 0)
    light = low if is_negative else high
    takes_light = is_light_on_dark(pixels, runs, light, options.background, is_marked=is_marked)
    pieces = find_pieces(runs, is_high == (takes_light != is_negative))
    are_marked = bool(is_marked and takes_light)
    return Regions(pixels, runs, pieces, options.objects == "labels", are_marked)


def _look_within_pages(view: _View, options: ReadOptions) -> _View:
    """Give the innermost page that has something on it, or else the view as it is."""
    page = find_page(view.regions) if view.n_margins < _MAX_PAGES_WITHIN_PAGES else None
    if page is None or (view.regions.are_marked and page.share < 0.9):
        return view
    picture = view.picture._replace(array=page.cut_out(view.picture.array))
    try:
        regions = _separate(picture, options._replace(background=SURROUNDING))
    except BlankError:
        return view
    except ValueError:
        if page.share < 0.7 or page.is_round or options.background != "auto":
            return view  # a patterned rectangle, which is an object like any other
        raise
    top, left = view.top + page.top, view.left + int(page.lefts.min())
    inner = _look_within_pages(_View(picture, regions, top, left, view.n_margins + 1), options)
    return inner if _holds_the_objects(inner, view, page, options.background) else view


def _holds_the_objects(inner: _View, outer: _View, page: Page, background: str) -> bool:
    """Tell a page with objects on it from a rectangular object with holes, notches or a pattern."""
    pieces, size = inner.regions.pieces, inner.regions.pixels.size
    # What reaches the page's edge is a notch in it, unless it parts it or barely gets there.
    spans = (pieces.boxes[:, 2:] - pieces.boxes[:, :2] == inner.regions.pixels.shape).any(axis=1)
    slack = np.where(spans & page.is_parted, np.inf, 0.3 * (pieces.areas > size / 10))
    is_notch = pieces.contacts > slack * np.sqrt(pieces.areas)
    is_lining = (pieces.areas > 0.9 * size) & (pieces.holes == 0)  # the blank within a drawn frame
    area = pieces.areas[~is_notch & ~is_lining].max(initial=0)
    if area < SPECK:
        return False
    thing, paper, margin = _colour_of_objects(inner), _colour_around(inner), _colour_around(outer)
    could_be_holes = np.abs(thing - margin).max() < 0.1 * np.abs(paper - thing).max()
    if page.is_round:  # a dish, or else a round object with a mark on it
        is_dish = 0.02 < area / size < 0.5 and not could_be_holes and not inner.regions.doubt
        if not is_dish or background == ("dark" if paper.sum() > margin.sum() else "light"):
            return False
    if background != "auto":
        return (thing.sum() > paper.sum()) == (background == "dark")
    if inner.regions.doubt:
        return page.share >= 0.7
    settled, doubtful = (0.7, 0.4) if could_be_holes else (0.4, 0.0)
    if page.share < doubtful:
        return False
    if not page.is_round and page.share >= settled and pieces.areas.sum() >= 0.002 * size:
        return True
    within, around = ("dark", "light") if thing.sum() > paper.sum() else ("light", "dark")
    raise ValueError(
        f"it could be a {within} page or dish, or a {within} object with holes or marks. Pass "
        f'background="{within}" for what lies on it, or background="{around}" for the object.'
    )


def _colour_of_objects(view: _View) -> FloatArray:
    runs, pieces = view.regions.runs, view.regions.pieces
    middles = ((runs.starts[:-1] + runs.starts[1:]) // 2)[pieces.owners == pieces.areas.argmax()]
    return _median_colour(view.picture, view.picture.array[np.unravel_index(middles, runs.shape)])


def _colour_around(view: _View) -> FloatArray:
    return _median_colour(view.picture, border_of(view.picture.array))


def _median_colour(picture: Picture, pixels: np.ndarray) -> FloatArray:
    colours = pixels if picture.palette is None else picture.palette[pixels]
    return np.atleast_1d(np.median(colours.astype(float), axis=0))


def outline_patch(mask: np.ndarray, left_out: Counter[str]) -> ReadObject | None:
    """Outline an annotation's nonzero pixels, if any, from the picture's lower left corner."""
    pixels = np.ascontiguousarray(mask != 0)
    runs = find_runs(pixels)
    pieces = find_pieces(runs, runs.values)
    if not len(pieces.areas):
        return None
    largest = np.array([pieces.areas.argmax()])
    n_holes = int(pieces.holes[largest[0]])
    left_out.update({"smaller pieces": len(pieces.areas) - 1, "holes": n_holes})
    return ReadObject(Regions(pixels, runs, pieces).trace(largest)[0] + 0.5, True, n_holes=n_holes)
