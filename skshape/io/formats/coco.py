"""COCO annotations and results. pycocotools decodes the run lengths."""

from collections import Counter
from typing import Any

import numpy as np

from skshape.io.annotations import IGNORED, is_ignored, place_on_picture, scalars, settle_labels
from skshape.io.contents import Contents, ReadObject
from skshape.io.extras import import_extra
from skshape.io.limits import MAX_PIXELS, check_limit
from skshape.io.options import ReadOptions
from skshape.io.pieces import outer_boundary
from skshape.io.primitives import flip_y
from skshape.io.raster.masks import outline_patch
from skshape.io.vocabulary import as_label

_NOT_PROPERTIES = ("id", "iscrowd", "ignore", "area")


def is_coco(document: Any) -> bool:
    """Tell whether parsed JSON is a COCO data set or a list of COCO results."""
    if isinstance(document, list):
        return bool(document) and isinstance(document[0], dict) and "image_id" in document[0]
    return isinstance(document, dict) and isinstance(document.get("annotations"), list)


def read_coco(document: Any, options: ReadOptions) -> Contents:
    """Read one curve per annotation, labelled by its category."""
    if isinstance(document, list):
        document = {"annotations": document}
    categories = {as_label(c["id"]): c for c in document.get("categories") or []}
    images = {as_label(image["id"]): image for image in document.get("images") or []}
    contents = Contents(pictures={image.get("file_name") or "" for image in images.values()})
    for number, annotation in enumerate(document["annotations"], start=1):
        if "segments_info" in annotation:
            raise ValueError(
                "it is in COCO's panoptic format, which keeps its shapes in PNG files. "
                'Read those with objects="labels".'
            )
        id = as_label(annotation.get("id")) or str(number)
        category = categories.get(code := as_label(annotation.get("category_id")), {})
        label = as_label(category.get("name")) or code
        if reason := _reason_to_leave_out(annotation, label):
            contents.left_out[reason] += 1
            continue
        image = images.get(as_label(annotation.get("image_id")), {})
        try:
            found = _read_segmentation(annotation["segmentation"], image, contents.left_out)
        except ValueError as error:
            raise ValueError(f"annotation {id}: {error}") from error
        if found:
            own = {key: value for key, value in annotation.items() if key not in _NOT_PROPERTIES}
            kinds = {"category": label, "supercategory": category.get("supercategory")}
            found.id, found.label = id, label
            found.properties = scalars(own, own.get("attributes"), kinds, found.properties)
            contents.objects.append(found)
    settle_labels(contents.objects, options, ())
    return contents


def _reason_to_leave_out(annotation: dict[str, Any], label: str | None) -> str | None:
    if annotation.get("iscrowd") in (1, "1"):
        return "crowds"
    if annotation.get("ignore") in (1, "1") or is_ignored(label):
        return IGNORED
    return None if annotation.get("segmentation") else "annotations without an outline"


def _read_segmentation(
    segmentation: Any, image: dict[str, Any], left_out: Counter[str]
) -> ReadObject | None:
    height, width = float(image.get("height") or 0), float(image.get("width") or 0)
    if isinstance(segmentation, dict):
        height, width = segmentation["size"]
        found = outline_patch(_decode(segmentation), left_out)
        left_out["annotations without an outline"] += found is None
    else:
        found = _from_polygons(segmentation, width, height, left_out)
    if found:
        place_on_picture(found, image.get("file_name"), width, height)
    return found


def _from_polygons(
    polygons: list[Any], width: float, height: float, left_out: Counter[str]
) -> ReadObject | None:
    if not isinstance(polygons[0], list) or all(np.shape(one) == (2,) for one in polygons):
        polygons = [polygons]
    if any(np.size(polygon) % 2 for polygon in polygons):
        raise ValueError("a polygon has an odd number of coordinates.")
    rings = [np.array(polygon, np.float64).reshape(-1, 2) for polygon in polygons]
    if width and height and all(ring.max(initial=0) <= 1 and (ring % 1).any() for ring in rings):
        rings = [ring * (width, height) for ring in rings]  # fractions of the picture
    return outer_boundary([flip_y(ring, height) for ring in rings], left_out)


def _decode(encoded: dict[str, Any]) -> np.ndarray:
    codec = import_extra("pycocotools.mask", "coco")
    height, width = map(int, encoded["size"])
    check_limit(height * width, MAX_PIXELS, "pixels")
    if isinstance(counts := encoded["counts"], list):
        if sum(counts) != height * width or min(counts, default=0) < 0:
            raise ValueError(f"its run lengths do not add up to {height} by {width} pixels.")
        encoded = codec.frPyObjects(encoded, height, width)
    mask = codec.decode(encoded)
    if np.count_nonzero(mask) != codec.area(encoded) or mask.max(initial=0) > 1:
        raise ValueError(f"its run lengths do not add up to {height} by {width} pixels.")
    return mask
