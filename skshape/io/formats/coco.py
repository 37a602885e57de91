"""COCO annotations and results. pycocotools decodes the run lengths."""

from collections import Counter
from typing import Any

import numpy as np

from skshape.arrays import FloatArray
from skshape.io.contents import Contents, ReadObject
from skshape.io.extras import import_extra
from skshape.io.limits import MAX_PIXELS, check_limit
from skshape.io.pieces import largest_ring
from skshape.io.primitives import flip_y
from skshape.io.raster.masks import outline_patch
from skshape.io.vocabulary import as_label


def is_coco(document: Any) -> bool:
    """Tell whether parsed JSON is a COCO data set or a list of COCO results."""
    if isinstance(document, list):
        return bool(document) and isinstance(document[0], dict) and "image_id" in document[0]
    return isinstance(document, dict) and isinstance(document.get("annotations"), list)


def read_coco(document: Any) -> Contents:
    """Read one curve per annotation, labelled by its category."""
    if isinstance(document, list):
        document = {"annotations": document}
    categories = {as_label(c["id"]): c.get("name") for c in document.get("categories") or []}
    images = document.get("images") or []
    heights = {image["id"]: image.get("height") or 0 for image in images}
    contents = Contents(pictures={image.get("file_name") or "" for image in images})
    for number, annotation in enumerate(document["annotations"], start=1):
        if "segments_info" in annotation:
            raise ValueError(
                "it is in COCO's panoptic format, which keeps its shapes in PNG files. "
                'Read those with objects="labels".'
            )
        id, segmentation = (
            as_label(annotation.get("id")) or str(number),
            annotation.get("segmentation"),
        )
        height = float(heights.get(annotation.get("image_id"), 0))
        try:
            if isinstance(segmentation, dict):
                vertices = _from_run_lengths(segmentation, contents.left_out)
            else:
                vertices = _from_polygons(segmentation or [], height, contents.left_out)
        except ValueError as error:
            raise ValueError(f"annotation {id}: {error}") from error
        if vertices is None:
            contents.left_out["annotations without an outline"] += 1
            continue
        category = as_label(annotation.get("category_id"))
        label = as_label(categories.get(category)) or category
        contents.objects.append(ReadObject(vertices, True, id, label))
    return contents


def _from_polygons(polygons: list[Any], height: float, left_out: Counter[str]) -> FloatArray | None:
    if polygons and not isinstance(polygons[0], list):
        polygons = [polygons]
    if any(np.size(polygon) % 2 for polygon in polygons):
        raise ValueError("a polygon has an odd number of coordinates.")
    rings = [flip_y(np.reshape(p, (-1, 2)), height) for p in polygons if np.size(p) >= 6]
    return largest_ring(rings, left_out) if rings else None


def _from_run_lengths(encoded: dict[str, Any], left_out: Counter[str]) -> FloatArray | None:
    codec = import_extra("pycocotools.mask", "coco")
    height, width = map(int, encoded["size"])
    check_limit(height * width, MAX_PIXELS, "pixels")
    if isinstance(counts := encoded["counts"], list):
        if sum(counts) != height * width or min(counts, default=0) < 0:
            raise ValueError(f"its run lengths do not add up to {height} by {width} pixels.")
        encoded = codec.frPyObjects(encoded, height, width)
    mask = codec.decode(encoded)
    if mask.sum() != codec.area(encoded) or mask.max(initial=0) > 1:
        raise ValueError(f"its run lengths do not add up to {height} by {width} pixels.")
    return outline_patch(mask, left_out)
