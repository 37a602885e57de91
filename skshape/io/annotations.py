"""What the formats that draw on a picture share: classes, properties and the picture's frame."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import PureWindowsPath
from typing import Any

from skshape.arrays import FloatArray
from skshape.io.contents import ReadObject
from skshape.io.options import ReadOptions
from skshape.io.vocabulary import LABEL_WORDS, as_label

IGNORED = "regions to ignore"
_BOOKKEEPING = ("file", "object", "picture_left", "picture_top")


def is_ignored(label: str | None) -> bool:
    """Tell the classes by which labelme, and files converted from it, mark what is no object."""
    return label in ("__ignore__", "_background_")


def scalars(*mappings: Any) -> dict[str, Any]:
    """Merge the entries that can be cells of a table."""
    return {
        str(key): value
        for mapping in mappings
        if isinstance(mapping, Mapping)
        for key, value in mapping.items()
        if isinstance(value, str | int | float) and value != ""
    }


def settle_labels(
    objects: list[ReadObject], options: ReadOptions, words: Sequence[str] = LABEL_WORDS
) -> None:
    """Label objects by the property that the user names, else by the first of ``words`` in use.

    Where some have a class, the others have none, and do not take the file's name for one.
    """
    keys = {key.casefold(): key for found in objects for key in found.properties}
    key = next((keys[word] for word in words if word in keys), None)
    if options.label_column is not None and objects:
        key = keys.get(str(options.label_column).casefold())
        if key is None and options.label_column != "label":
            raise ValueError(
                f"label_column={options.label_column!r} is not one of its properties, which are: "
                f"{', '.join(keys.values()) or 'none'}."
            )
    if key is not None:
        for found in objects:
            found.label = as_label(found.properties.get(key))
    if any(found.label for found in objects):
        for found in objects:
            found.label = found.label or ""


def place_on_picture(found: ReadObject, picture: str | None, width: float, height: float) -> None:
    """Note the picture of an object whose y is ``height`` less the picture's own. 0 is unknown."""
    found.picture = PureWindowsPath(picture).name if picture else None
    found.properties.update(picture_left=0.0, picture_top=float(height))
    if width and height:
        (left, bottom), (right, top) = found.vertices.min(axis=0), found.vertices.max(axis=0)
        # Some tools stop at the last pixel's index, and some at its far edge.
        found.touches_border = bool(min(left, height - top, width - 1 - right, bottom - 1) <= 0.5)


def in_picture_axes(objects: list[ReadObject], what: str) -> list[FloatArray]:
    """Give each curve from its picture's top left corner, with y down, for the format ``what``."""
    require_planar(objects, what)
    curves = []
    for found in objects:
        corner = found.properties.get("picture_left", 0.0), found.properties.get("picture_top", 0.0)
        curves.append((found.vertices - corner) * (1, -1) + 0.0)
    if all(curve[:, 1].max() <= 0 for curve in curves):
        warnings.warn(
            "These curves will lie above the picture, as its height is not known. To put them "
            "where they were read, give write_shapes the Shapes, and not only its curves.",
            stacklevel=4,
        )
    elif len(pictures := {found.picture for found in objects} - {None}) > 1:
        warnings.warn(
            f"These curves come from {len(pictures):,} pictures, but will all be drawn on one. "
            "For QuPath or Fiji, write a file for each picture.",
            stacklevel=4,
        )
    return curves


def require_planar(objects: list[ReadObject], what: str) -> None:
    """Refuse to write curves in space to a format that has two axes."""
    if objects[0].vertices.shape[1] != 2:
        raise ValueError(f"{what} holds planar curves, but these are 3-D. Write .csv or .tps.")


def own_properties(found: ReadObject) -> dict[str, Any]:
    """Give what is worth writing of an object's row of the table."""
    row = {
        "picture": found.picture,
        "touches_border": found.touches_border,
        "n_holes": found.n_holes,
    }
    return scalars(row, {k: v for k, v in found.properties.items() if k not in _BOOKKEEPING})
