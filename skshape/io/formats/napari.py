"""The CSV of napari's shapes layer."""

import re
from collections.abc import Iterator

import numpy as np

from skshape.arrays import FloatArray
from skshape.io.closure import line_closure
from skshape.io.contents import Contents
from skshape.io.options import ReadOptions
from skshape.io.primitives import rounded_box
from skshape.io.tables.curves import read_table

# R and spreadsheets respell the names, as axis.0 or Axis 0.
_NAME = re.compile(r"\b(shape|vertex|axis)[-_. ](type|index|\d)\b", re.IGNORECASE)


def is_napari(text: str) -> bool:
    """Tell the file by its header."""
    names = set(map(_as_napari_spells, _NAME.finditer(text[:5000])))
    return names >= {"shape-type", "vertex-index", "axis-0", "axis-1"}


def _as_napari_spells(name: re.Match[str]) -> str:
    return f"{name[1]}-{name[2]}".lower()


def read_napari(texts: Iterator[str], options: ReadOptions) -> Contents:
    """Read one curve per shape. The last two axes are the row and the column of the picture."""
    blocks = list(texts)
    blocks[0] = _NAME.sub(_as_napari_spells, blocks[0][:5000]) + blocks[0][5000:]
    axes = sorted(set(re.findall(r"axis-\d", blocks[0][:5000])), reverse=True)[:3]
    options = options._replace(
        coordinate_columns=options.coordinate_columns or tuple(axes),
        y_direction="down" if options.is_y_down(usually=True) else "up",
    )
    contents = read_table(iter(blocks), options)
    # Shapes drawn on the slices of a stack are planar, and the slice is a property.
    if all(np.ptp(found.vertices[:, 2:], axis=0).tolist() == [0] for found in contents.objects):
        for found in contents.objects:
            found.properties[axes[2]] = float(found.vertices[0, 2])
            found.vertices = found.vertices[:, :2]
    for found in contents.objects:
        kind = found.properties.get("shape-type")
        found.id = str(found.properties.get("index", found.id))
        found.closed = line_closure(found.vertices) if kind in ("line", "path") else True
        if kind == "ellipse" and len(found.vertices) == 4:
            found.vertices = _inscribe_ellipse(found.vertices)
    return contents


def _inscribe_ellipse(corners: FloatArray) -> FloatArray:
    """Give the ellipse inside a box, which may be turned."""
    sides = np.array([corners[1] - corners[0], corners[3] - corners[0]])
    return corners[0] + rounded_box(0, 0, 1, 1, np.inf) @ sides
