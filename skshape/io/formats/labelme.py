"""labelme's annotation files."""

import base64
import io
import math
from collections import Counter
from typing import Any

import numpy as np

from skshape.arrays import FloatArray
from skshape.io.closure import line_closure
from skshape.io.contents import Contents, ReadObject
from skshape.io.pieces import largest_ring
from skshape.io.primitives import flip_y, rounded_box
from skshape.io.raster.masks import outline_patch
from skshape.io.vocabulary import as_label


def is_labelme(document: Any) -> bool:
    """Tell whether parsed JSON was saved by labelme."""
    return isinstance(document, dict) and isinstance(document.get("shapes"), list)


def read_labelme(document: dict[str, Any]) -> Contents:
    """Read one curve per shape. As in labelme, a label and a group id make one object."""
    height = float(document.get("imageHeight") or 0)
    contents = Contents(pictures={document.get("imagePath") or ""})
    groups: dict[Any, tuple[ReadObject, list[FloatArray]]] = {}
    for number, shape in enumerate(document["shapes"], start=1):
        kind = shape.get("shape_type") or "polygon"
        vertices = _vertices(shape, kind, height, contents.left_out)
        if vertices is None:
            contents.left_out["points"] += 1
            continue
        is_line = kind in ("line", "linestrip") or len(vertices) < 3
        label, group = as_label(shape.get("label")), None if is_line else shape.get("group_id")
        found = ReadObject(
            vertices, line_closure(vertices) if is_line else True, str(number), label
        )
        key = number if group is None else (label, group)
        groups.setdefault(key, (found, []))[1].append(vertices)
    for found, rings in groups.values():
        found.vertices = largest_ring(rings, contents.left_out)
        contents.objects.append(found)
    return contents


def _vertices(
    shape: dict[str, Any], kind: str, height: float, left_out: Counter[str]
) -> FloatArray | None:
    points = flip_y(shape["points"], height)
    if kind in ("point", "points") or len(points) < 2:
        return None
    if kind == "rectangle" and len(points) == 2:
        return rounded_box(*points.ravel())
    if kind == "circle":
        radius = math.dist(points[0], points[1])
        return rounded_box(-radius, -radius, radius, radius, math.inf) + points[0]
    if kind == "mask":
        from skshape.io.formats.images import open_image

        with open_image(io.BytesIO(base64.b64decode(shape["mask"]))) as image:
            mask = np.asarray(image.convert("L"))
        outline = outline_patch(mask, left_out)
        return None if outline is None else outline + points[0] - (0, len(mask))
    return points
