"""The VGG Image Annotator's projects and exports: JSON of versions 1 to 3, and CSV of 1 and 2."""

import io
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from skshape.io.annotations import place_on_picture, scalars, settle_labels
from skshape.io.contents import Contents, ReadObject
from skshape.io.options import ReadOptions
from skshape.io.pieces import longest_line, outer_boundary
from skshape.io.primitives import ellipse, flip_y, rounded_box
from skshape.io.text import read_text
from skshape.io.vocabulary import LABEL_WORDS

# Version 3 stores a figure as its number and then these fields, or else as a list of vertices.
_FIGURES = {2: ("rect", "x", "y", "width", "height"), 3: ("circle", "cx", "cy", "r")}
_FIGURES[4] = ("ellipse", "cx", "cy", "rx", "ry")
_SHAPE_COLUMN = "region_shape_attributes"
_PATHS = {5: "polyline", 6: "polyline", 7: "polygon"}


class _Region(NamedTuple):
    picture: str
    shape: dict[str, Any]
    attributes: dict[str, Any]
    file_attributes: dict[str, Any]


def is_via(document: Any) -> bool:
    """Tell whether parsed JSON was saved by VIA."""
    if not isinstance(document, dict) or not document:
        return False
    first = next(iter(document.values()))
    is_export = isinstance(first, dict) and "regions" in first and "filename" in first
    return is_export or "_via_img_metadata" in document or {"view", "metadata"} <= set(document)


def is_via_table(text: str) -> bool:
    """Tell VIA's CSV from the start of its text."""
    return _SHAPE_COLUMN in text[:2000].lower()


def read_via(document: dict[str, Any], options: ReadOptions) -> Contents:
    """Read one curve per region of a JSON file."""
    regions = _regions_of_version_3(document) if "metadata" in document else _regions(document)
    return _read_regions(regions, options)


def read_via_table(path: Path, options: ReadOptions) -> Contents:
    """Read one curve per row of a CSV export, whose cells hold JSON."""
    import pandas as pd

    text = read_text(path)
    text = text[text.rfind("\n", 0, text[:2000].lower().find(_SHAPE_COLUMN)) + 1 :].lstrip("# ")
    delimiter = max(",;\t", key=text.partition("\n")[0].count)
    table = pd.read_csv(io.StringIO(text), sep=delimiter, dtype=str).dropna(how="all")
    table = table.rename(columns=lambda name: name.strip().lower())
    if "filename" not in table:
        raise ValueError("it looks like VIA, but has no column filename.")
    columns = ["filename", _SHAPE_COLUMN, "region_attributes", "file_attributes"]
    table = table.reindex(columns=columns).astype(object).fillna("{}")
    try:
        regions = [_Region(row[0], *map(json.loads, row[1:])) for row in table.to_numpy()]
    except json.JSONDecodeError as error:
        raise ValueError(f"it looks like VIA, but {error.doc[:40]!r} is not JSON.") from error
    return _read_regions(regions, options)


def _regions(document: dict[str, Any]) -> Iterator[_Region]:
    for file in document.get("_via_img_metadata", document).values():
        regions = file["regions"].values() if isinstance(file["regions"], dict) else file["regions"]
        for region in [*filter(None, regions)] or [{"shape_attributes": {}}]:
            attributes = region.get("region_attributes") or {}, file.get("file_attributes") or {}
            yield _Region(file["filename"], region["shape_attributes"], *attributes)


def _regions_of_version_3(document: dict[str, Any]) -> Iterator[_Region]:
    for entry in document["metadata"].values():
        if not entry.get("xy"):
            continue
        kind, *numbers = entry["xy"]
        shape = {"name": _PATHS.get(kind, "point")}
        shape.update(all_points_x=numbers[::2], all_points_y=numbers[1::2])
        if kind in _FIGURES:
            shape = {"name": _FIGURES[kind][0], **dict(zip(_FIGURES[kind][1:], numbers))}  # noqa: B905
        attributes = {}
        for key, value in entry.get("av", {}).items():
            attribute = document["attribute"][key]
            attributes[attribute["aname"]] = (attribute.get("options") or {}).get(value, value)
        file = document["file"][str(document["view"][str(entry["vid"])]["fid_list"][0])]
        yield _Region(file["fname"], shape, attributes, {})


def _read_regions(regions: Iterable[_Region], options: ReadOptions) -> Contents:
    contents = Contents()
    numbers: Counter[str] = Counter()
    names: set[str] = set()
    for region in regions:
        contents.pictures.add(region.picture)
        numbers[region.picture] += 1
        if region.shape and (found := _read_shape(region.shape, contents.left_out)):
            found.id = f"{region.picture}:{numbers[region.picture]}"
            own = scalars({key: _ticked(value) for key, value in region.attributes.items()})
            found.properties = scalars(region.file_attributes, own)
            names.update(key.casefold() for key in own)
            place_on_picture(found, region.picture, 0, 0)
            contents.objects.append(found)
    # People name their attributes freely, so a lone one is taken for the class.
    settle_labels(contents.objects, options, [*LABEL_WORDS, *(names if len(names) == 1 else ())])
    return contents


def _ticked(value: Any) -> Any:
    """Turn a set of check boxes into the names of those that are ticked."""
    if isinstance(value, dict):
        return ", ".join(sorted(key for key, is_ticked in value.items() if is_ticked))
    return value


def _read_shape(shape: dict[str, Any], left_out: Counter[str]) -> ReadObject | None:
    match shape["name"]:
        case "polygon" | "polyline":
            if len(shape["all_points_x"]) != len(shape["all_points_y"]):
                raise ValueError("a region has more x than y coordinates, or fewer.")
            points: Any = list(zip(shape["all_points_x"], shape["all_points_y"], strict=True))
        case "rect":
            x, y = shape["x"], shape["y"]
            points = rounded_box(x, y, x + shape["width"], y + shape["height"])
        case "circle":
            points = ellipse(shape["cx"], shape["cy"], shape["r"], shape["r"])
        case "ellipse":
            angle = shape.get("theta", 0)
            points = ellipse(shape["cx"], shape["cy"], shape["rx"], shape["ry"], angle)
        case "point":
            left_out["points"] += 1
            return None
        case other:
            raise ValueError(f"it looks like VIA, but {other!r} is not one of VIA's shapes.")
    reduce = longest_line if shape["name"] == "polyline" else outer_boundary
    return reduce([flip_y(points)], left_out)
