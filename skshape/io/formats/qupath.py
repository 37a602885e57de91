"""What QuPath adds to GeoJSON: classes, measurements, and objects within objects."""

import re
from typing import Any

import numpy as np

from skshape.io.annotations import scalars
from skshape.io.contents import Contents
from skshape.io.pieces import encloses

RESERVED = ("objectType", "object_type", "classification", "measurements", "color")
"""The properties to which QuPath gives a meaning of its own."""
_TYPE_NAME = re.compile(r"(?:Path)?(\w+)Object")


def is_type_name(id: Any) -> bool:
    """Tell the id that versions before 0.4 give alike to all objects of one type."""
    return isinstance(id, str) and id.startswith(("Path", "TMA")) and bool(_TYPE_NAME.fullmatch(id))


def children(feature: dict[str, Any]) -> list[Any]:
    """Give the objects within a feature, where a whole hierarchy was exported."""
    return (feature.get("properties") or {}).get("childObjects") or []


def is_object(feature: dict[str, Any]) -> bool:
    """Tell a feature or geometry that any version of QuPath wrote, and so one whose y is down."""
    properties, geometry = feature.get("properties") or {}, feature.get("geometry") or feature
    return (
        is_type_name(feature.get("id"))
        or not properties.keys().isdisjoint(("objectType", "object_type", "isLocked"))
        or isinstance(properties.get("classification"), dict)
        or not geometry.keys().isdisjoint(("plane", "isEllipse"))
    )


def read_properties(feature: dict[str, Any]) -> dict[str, Any]:
    """Flatten a feature's type, class and measurements."""
    properties = feature.get("properties") or {}
    kind = properties.get("objectType") or properties.get("object_type")
    if is_type_name(feature.get("id")):
        kind = kind or _TYPE_NAME.sub(r"\1", feature["id"]).lower()
    names = properties.get("classification")
    if isinstance(names, dict):
        names = names.get("names") or names.get("name")
    measurements = properties.get("measurements")
    if isinstance(measurements, list):
        measurements = {m["name"]: m.get("value") for m in measurements if isinstance(m, dict)}
    measured = {key: value for key, value in scalars(measurements).items() if value != "NaN"}
    plane = (feature.get("geometry") or {}).get("plane") or {}
    own = {
        "objectType": kind,
        "classification": ": ".join(map(str, names)) if isinstance(names, list) else names,
        "page": plane["z"] + 1 if "z" in plane else None,
    }
    return scalars(measured, properties.get("metadata"), own)


def is_ignored(properties: dict[str, Any]) -> bool:
    """Tell the classes that QuPath itself ignores, such as Ignore* and Region*."""
    return str(properties.get("classification", "")).endswith("*")


def leave_out_parents(contents: Contents) -> None:
    """Leave out the annotations within which cells were detected, as they are no cells."""
    objects = contents.objects
    is_cell = [found.properties.get("objectType") in ("cell", "detection") for found in objects]
    if not any(is_cell):
        return
    centres = np.array(
        [f.vertices.mean(axis=0) for f, c in zip(objects, is_cell, strict=True) if c]
    )
    contents.objects = [
        found
        for found, cell in zip(objects, is_cell, strict=True)
        if cell or not found.closed or not encloses(found.vertices, centres).any()
    ]
    contents.left_out["regions round detections"] += len(objects) - len(contents.objects)


def format_properties(named: dict[str, Any], row: dict[str, Any]) -> dict[str, Any]:
    """Make an annotation of a name and a class, with the numbers of ``row`` as measurements."""
    numbers = {key: value for key, value in row.items() if type(value) in (int, float)}
    properties = {key: value for key, value in row.items() if key not in numbers} | named
    if "classification" in named:
        properties["classification"] = {"name": named["classification"]}
    return {"objectType": "annotation", **properties, "measurements": numbers}
