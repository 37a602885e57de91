"""labelme's annotation files."""

import base64
import io
import math
from collections import Counter
from typing import Any

import numpy as np

from skshape.arrays import FloatArray
from skshape.io.annotations import IGNORED, is_ignored, place_on_picture, scalars, settle_labels
from skshape.io.contents import Contents, ReadObject
from skshape.io.options import ReadOptions
from skshape.io.pieces import longest_line, outer_boundary
from skshape.io.primitives import ellipse, flip_y, rounded_box
from skshape.io.raster.masks import outline_patch
from skshape.io.vocabulary import as_label

_LINES = ("line", "linestrip")
_AREAS = ("polygon", "rectangle", "oriented_rectangle", "rotation", "circle", "mask")


def is_labelme(document: Any) -> bool:
    """Tell whether parsed JSON was saved by labelme."""
    return isinstance(document, dict) and isinstance(document.get("shapes"), list)


def read_labelme(document: dict[str, Any], options: ReadOptions) -> Contents:
    """Read one curve per shape. As in labelme, a label and a group id make one object."""
    width, height = (float(document.get(side) or 0) for side in ("imageWidth", "imageHeight"))
    contents = Contents(pictures={document.get("imagePath") or ""})
    for number, shapes in _group(document["shapes"], contents.left_out):
        first = shapes[0]
        if found := _read_group(shapes, height, contents.left_out):
            found.id, found.label = str(number), as_label(first.get("label"))
            own = {key: first.get(key) for key in ("group_id", "description", "score")}
            flags = document.get("flags"), first.get("flags"), first.get("attributes")
            found.properties = scalars(*flags, own)
            place_on_picture(found, document.get("imagePath"), width, height)
            contents.objects.append(found)
    settle_labels(contents.objects, options, ())
    return contents


def _kind(shape: dict[str, Any]) -> str:
    return shape.get("shape_type") or "polygon"


def _group(shapes: list[Any], left_out: Counter[str]) -> list[tuple[int, list[Any]]]:
    groups: dict[Any, tuple[int, list[Any]]] = {}
    for number, shape in enumerate(shapes, start=1):
        kind, label = _kind(shape), as_label(shape.get("label"))
        if kind in ("point", "points") or len(shape["points"]) < 2:
            left_out["points"] += 1
        elif kind not in (*_LINES, *_AREAS):
            left_out[f"shapes of type {kind}"] += 1
        elif is_ignored(label):
            left_out[IGNORED] += 1
        else:
            group = None if kind in _LINES else shape.get("group_id")
            key = number if group is None else (label, group)
            groups.setdefault(key, (number, []))[1].append(shape)
    return list(groups.values())


def _read_group(shapes: list[Any], height: float, left_out: Counter[str]) -> ReadObject | None:
    if _kind(shapes[0]) in _LINES:
        return longest_line([flip_y(shapes[0]["points"], height)], left_out)
    n_holes = left_out["holes"]
    found = outer_boundary([_ring(shape, height, left_out) for shape in shapes], left_out)
    if found:
        found.n_holes = left_out["holes"] - n_holes  # with those of a mask
    return found


def _ring(shape: dict[str, Any], height: float, left_out: Counter[str]) -> FloatArray:
    kind, points = _kind(shape), flip_y(shape["points"], height)
    if kind == "rectangle" and len(points) == 2:
        return rounded_box(*points.ravel())
    if kind == "circle":
        radius = math.dist(points[0], points[1])
        return ellipse(points[0, 0], points[0, 1], radius, radius)
    if kind == "mask":
        from skshape.io.formats.images import open_image

        with open_image(io.BytesIO(base64.b64decode(shape["mask"]))) as image:
            mask = np.asarray(image.convert("L"))
        found = outline_patch(mask, left_out)
        return points[:0] if found is None else found.vertices + points[0] - (0, len(mask))
    return points
