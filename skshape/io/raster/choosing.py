"""Choose the pieces of a picture that are whole objects, and count the rest."""

from collections import Counter

import numpy as np

from skshape.arrays import BoolArray, IntArray
from skshape.io.contents import OneOrSeveralError
from skshape.io.options import ReadOptions
from skshape.io.pieces import encloses
from skshape.io.raster.regions import Regions

SPECK = 30
"""A piece of fewer pixels is a speck, unless the others are hardly larger."""
CUT = "objects cut by the frame (keep_cut=True keeps them)"


def choose_objects(regions: Regions, options: ReadOptions, left_out: Counter[str]) -> IntArray:
    """Give the indices of the pieces that stand for objects."""
    pieces = regions.pieces
    if len(pieces.areas) == 1 and not options.is_field:
        return np.zeros(1, np.int64)
    if regions.are_labels and options.objects in ("auto", "labels"):
        chosen = _largest_of_each_value(regions, is_asked=options.objects == "labels")
        is_cut = np.isin(pieces.values[chosen], pieces.values[pieces.contacts > 0])
    else:
        is_margin = find_margins(regions)
        left_out["margins"] += int(is_margin.sum())
        left_out["smaller pieces"] -= int(is_margin.sum())
        chosen = _choose_pieces(regions, np.where(is_margin, 0, pieces.areas), options)
        is_cut = pieces.contacts[chosen] > 0
    left_out["smaller pieces"] += len(pieces.areas) - len(chosen)
    # A lone object may be cropped tightly, and so is one that reaches all four sides.
    if (len(chosen) == 1 and not options.is_field) or options.keep_cut:
        return chosen
    is_cut &= (pieces.boxes[chosen] != (0, 0, *regions.pixels.shape)).any(axis=1)
    left_out[CUT] += int(is_cut.sum())
    return chosen[~is_cut]


def _largest_of_each_value(regions: Regions, *, is_asked: bool) -> IntArray:
    areas = regions.pieces.areas
    order = np.argsort(-areas, kind="stable")
    chosen = order[np.unique(regions.pieces.values[order], return_index=True)[1]]
    if not is_asked and areas[chosen].sum() < 0.6 * areas.sum():
        raise ValueError(
            f"its values could stand for objects or for classes: they form {len(areas):,} "
            'separate pieces. Pass objects="labels" for one curve per value, or objects="pieces" '
            "for one curve per piece."
        )
    return chosen


def find_margins(regions: Regions) -> BoolArray:
    """Tell the shallow strips along the frame, such as a scanner leaves beside a whole object."""
    pieces, side = regions.pieces, min(regions.pixels.shape)
    is_strip = (pieces.contacts >= side / 2) & (pieces.areas < 0.15 * side * pieces.contacts)
    largest = pieces.areas[~is_strip].max(initial=0)
    return is_strip & (largest >= np.maximum(SPECK, 0.02 * pieces.areas))


def _choose_pieces(regions: Regions, areas: IntArray, options: ReadOptions) -> IntArray:
    order = np.argsort(-areas, kind="stable")
    if options.objects == "largest":
        return order[:1]
    typical = areas[order[np.searchsorted(np.cumsum(areas[order]), areas.sum() / 2)]]
    least = min(0.05 * typical, SPECK)
    if regions.heights is not None:  # dust grows with a camera's resolution
        least = max(least, 0.01 * typical)
    sizeable = np.flatnonzero(areas >= least)
    if options.objects == "pieces":
        return sizeable
    if options.is_field:
        return _outermost(regions, sizeable)
    if areas[order[0]] > 0.8 * areas[sizeable].sum():
        return order[:1]
    outer = _outermost(regions, sizeable)
    largest, second, third = np.r_[-np.sort(-areas[outer]), 0, 0][:3].tolist()
    share = largest / areas[outer].sum()
    if second < 0.25 * largest and share > 2 / 3:
        return outer[[areas[outer].argmax()]]
    are_rivals_cut = areas[outer][regions.pieces.contacts[outer] == 0].tolist() == [largest]
    if (share < 0.5 and second >= 0.05 * largest) or third >= 0.2 * largest or are_rivals_cut:
        return outer
    raise OneOrSeveralError(
        f"it could be one object or several: it has {len(areas):,} separate pieces, the largest "
        f'of {largest:,} and {second:,} pixels. Pass objects="largest" for one curve, or '
        'objects="pieces" for one curve per piece.'
    )


def _outermost(regions: Regions, chosen: IntArray) -> IntArray:
    """Leave out the pieces that lie in a hole of another, as they are its inner detail."""
    pieces, (height, width) = regions.pieces, regions.pixels.shape
    rows, columns = np.divmod(pieces.firsts[chosen], width)
    corners = np.column_stack([columns, height - 1.0 - rows])
    is_within = np.zeros(len(chosen), bool)
    for place in np.flatnonzero(pieces.holes[chosen]):
        top, left, bottom, right = pieces.boxes[chosen[place]]
        near = np.arange(*np.searchsorted(rows, [top + 1, bottom]))
        near = near[(left < columns[near]) & (columns[near] < right)]
        if len(near):
            is_within[near] |= encloses(regions.trace(chosen[[place]])[0], corners[near])
    return chosen[~is_within]
