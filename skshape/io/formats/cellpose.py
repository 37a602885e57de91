"""Cellpose's outlines: a line of x,y,x,y in pixels for each cell."""

import re
from pathlib import Path

import numpy as np

from skshape.io.contents import Contents, ReadObject
from skshape.io.options import ReadOptions, negate_y
from skshape.io.raster.choosing import CUT

_NAME = re.compile(r"(.*)_cp_outlines\.txt(\.gz)?", re.IGNORECASE)


def is_cellpose(text: str, path: Path) -> bool:
    """Tell the file by its name or, if it was renamed, by its steps from pixel to pixel."""
    if _NAME.fullmatch(path.name):
        return True
    values = text.strip().partition("\n")[0].split(",")
    if len(values) < 16 or len(values) % 2 or not all(map(str.isdecimal, values)):
        return False
    steps = np.abs(np.diff(np.array(values, float).reshape(-1, 2), axis=0))
    return bool((steps.max(axis=1) == 1).all())


def read_cellpose(text: str, path: Path, options: ReadOptions) -> Contents:
    """Read one outline per line. Its id is its line, which is the cell's value in the masks."""
    contents = Contents()
    picture = match[1] if (match := _NAME.fullmatch(path.name)) else None
    if picture:  # the same cells must not be read again from the other files that Cellpose saves
        ends = ("", "_cp_masks", "_cp_output", "_outlines", "_seg", "_rois", "_flows")
        contents.pictures = {picture + end for end in ends}
    for number, line in enumerate(text.rstrip().split("\n"), start=1):
        try:
            points = np.array(line.strip(", ").split(",") if line.strip() else [], int)
            points = points.reshape(-1, 2)
        except ValueError:
            raise ValueError(
                f"line {number}: it is not whole x and y in pairs. Correct it."
            ) from None
        # The file does not give the picture's size, so only two sides of the frame are known.
        is_cut = bool((points == 0).any())
        if is_cut and not options.keep_cut:
            contents.left_out[CUT] += 1
            continue
        vertices = negate_y(points) if options.is_y_down(usually=True) else points
        found = ReadObject(vertices, True, str(number), picture=picture)
        found.touches_border = is_cut or None
        contents.objects.append(found)
    return contents
