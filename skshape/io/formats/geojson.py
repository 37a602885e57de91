"""GeoJSON, decoded by shapely."""

from collections import Counter
from typing import Any

import numpy as np

from skshape.io.closure import line_closure
from skshape.io.contents import Contents, ReadObject
from skshape.io.extras import import_extra
from skshape.io.limits import MAX_NESTING, check_limit
from skshape.io.pieces import longest_line
from skshape.io.primitives import flip_y
from skshape.io.vocabulary import LABEL_WORDS, as_label


def is_geojson(document: Any) -> bool:
    """Tell whether parsed JSON is a collection, a feature, a geometry or a list of those."""
    first = document[0] if isinstance(document, list) and document else document
    return (
        isinstance(first, dict)
        and any(key in first for key in ("features", "geometry", "geometries", "coordinates"))
        and "type" in first
    )


def read_geojson(document: Any) -> Contents:
    """Read one planar curve per feature."""
    shapely = import_extra("shapely", "geo")
    contents = Contents()
    features = document if isinstance(document, list) else document.get("features", [document])
    for number, feature in enumerate(features, start=1):
        properties = {
            key.lower(): value for key, value in (feature.get("properties") or {}).items()
        }
        id = as_label(feature.get("id")) or as_label(properties.get("name")) or str(number)
        try:
            parts = _parts(shapely, feature.get("geometry", feature))
        except (TypeError, ValueError, shapely.errors.ShapelyError) as error:
            raise ValueError(f"feature {id} has a bad geometry: {error}.") from error
        if found := _largest_part(shapely, parts, contents.left_out):
            found.id, found.label = id, _label(properties)
            if "objecttype" in properties or "object_type" in properties:
                found.vertices = flip_y(found.vertices)  # QuPath writes an image's axes
            contents.objects.append(found)
    return contents


def _parts(shapely: Any, geometry: dict[str, Any] | None, depth: int = 0) -> list[Any]:
    check_limit(depth, MAX_NESTING, "or more levels of nesting")
    if not geometry:
        return []
    if "geometries" in geometry:
        return [part for one in geometry["geometries"] for part in _parts(shapely, one, depth + 1)]
    return [part for part in shapely.get_parts(shapely.geometry.shape(geometry)) if part]


def _largest_part(shapely: Any, parts: list[Any], left_out: Counter[str]) -> ReadObject | None:
    polygons = [part for part in parts if part.geom_type == "Polygon"]
    lines = [part for part in parts if part.geom_type in ("LineString", "LinearRing")]
    if not polygons and not lines:
        left_out["points" if parts else "features without geometry"] += 1
        return None
    left_out["sets of altitudes"] += any(part.has_z for part in parts)
    if polygons:
        largest = max(polygons, key=lambda polygon: shapely.Polygon(polygon.exterior).area)
        left_out.update({"smaller pieces": len(parts) - 1, "holes": len(largest.interiors)})
        return ReadObject(shapely.get_coordinates(largest.exterior), True)
    left_out["points"] += len(parts) - len(lines)
    if len(lines) > 1:
        merged = shapely.line_merge(shapely.MultiLineString(lines), directed=True)
        lines = list(shapely.get_parts(merged)) or lines
    vertices = longest_line([np.asarray(shapely.get_coordinates(line)) for line in lines], left_out)
    return ReadObject(vertices, line_closure(vertices))


def _label(properties: dict[str, Any]) -> str | None:
    for word in LABEL_WORDS:
        value = properties.get(word)
        if isinstance(value, dict):
            value = value.get("name")
        if label := as_label(value):
            return label
    return None
