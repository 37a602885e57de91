"""GeoJSON: maps in degrees, drawings in a plane, and QuPath's objects in pixels."""

import json
import math
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from skshape.arrays import FloatArray
from skshape.curves import signed_area
from skshape.io.annotations import (
    IGNORED,
    in_picture_axes,
    own_properties,
    require_planar,
    scalars,
    settle_labels,
)
from skshape.io.contents import Contents, ReadObject
from skshape.io.extras import import_extra
from skshape.io.formats import qupath
from skshape.io.geography import find_centre, project
from skshape.io.limits import MAX_NESTING, check_limit
from skshape.io.options import ReadOptions, WriteOptions, negate_y
from skshape.io.pieces import longest_line, outer_boundary
from skshape.io.primitives import rounded_box
from skshape.io.vocabulary import LABEL_WORDS, as_label


class _Parts(NamedTuple):
    """The geometry of one feature. A polygon is its outer ring and then its holes."""

    polygons: list[list[FloatArray]]
    lines: list[FloatArray]
    points: list[Any]

    @property
    def paths(self) -> list[FloatArray]:
        return [polygon[0] for polygon in self.polygons] + self.lines


def is_geojson(document: Any) -> bool:
    """Tell whether parsed JSON is a collection, a feature, a geometry or a list of those."""
    first = document[0] if isinstance(document, list) and document else document
    return document == [] or (
        isinstance(first, dict)
        and any(key in first for key in ("features", "geometry", "geometries", "coordinates"))
        and "type" in first
    )


def read_geojson(document: Any, options: ReadOptions) -> Contents:
    """Read one planar curve per feature, or per geometry of a collection that has no features."""
    contents = Contents()
    features = list(_features(document, 0))
    ids = [_id(feature, number) for number, feature in enumerate(features, start=1)]
    geometries = [_geometry(f, id, contents.left_out) for f, id in zip(features, ids, strict=True)]
    is_qupath = any(map(qupath.is_object, features))
    is_own = bool(features) and all(map(_is_own, features))
    may_be_map = options.y_direction == "auto" and not is_qupath and not is_own
    is_map = may_be_map and _is_in_degrees(document, geometries)
    for feature, id, parts in zip(features, ids, geometries, strict=True):
        properties = _properties(feature)
        if is_qupath and not is_own and qupath.is_ignored(properties):
            contents.left_out[IGNORED] += 1
            continue
        if is_own:
            found: ReadObject | None = _as_written(parts, feature)
        else:
            found = _largest(parts, contents.left_out, is_map)
        if found:
            found.id = id
            found.take_row(properties | found.properties)
            if options.is_y_down(usually=is_qupath):
                found.vertices = negate_y(found.vertices)
            contents.left_out["nuclei of cells"] += bool(feature.get("nucleusGeometry"))
            contents.objects.append(found)
    if is_qupath and not is_own:
        qupath.leave_out_parents(contents)
    settle_labels(contents.objects, options, ["classification"] if is_own else LABEL_WORDS)
    return contents


def _features(node: Any, depth: int) -> Iterator[dict[str, Any]]:
    check_limit(depth, MAX_NESTING, "or more levels of nesting")
    members = node if isinstance(node, list) else node.get("features", node.get("geometries"))
    if members is None:
        yield node
        members = qupath.children(node)
    for member in members or ():
        yield from _features(member, depth + 1)


def _id(feature: dict[str, Any], number: int) -> str:
    named = {key.lower(): value for key, value in (feature.get("properties") or {}).items()}
    id = None if qupath.is_type_name(feature.get("id")) else as_label(feature.get("id"))
    return id or as_label(named.get("name")) or str(number)


def _properties(feature: dict[str, Any]) -> dict[str, Any]:
    properties = feature.get("properties") or {}
    named = {key: v.get("name") for key, v in properties.items() if isinstance(v, dict)}
    return scalars(properties, named, qupath.read_properties(feature))


def _geometry(feature: dict[str, Any], id: str, left_out: Counter[str]) -> _Parts:
    parts, n_axes = _Parts([], [], []), {2}

    def path(coordinates: list[Any]) -> FloatArray:
        if max(map(len, coordinates), default=2) > 2:
            n_axes.add(3)
            coordinates = [position[:2] for position in coordinates]
        return np.array(coordinates, np.float64).reshape(len(coordinates), 2)

    try:
        for geometry in _features(feature.get("geometry", feature) or [], 0):
            kind, coordinates = geometry["type"].lower(), geometry.get("coordinates") or []
            for part in filter(None, coordinates if kind.startswith("multi") else [coordinates]):
                if geometry.get("isEllipse") and kind == "polygon":  # QuPath goes by its box
                    (left, top), (right, bottom) = np.sort(path(part[0]), axis=0)[[0, -1]]
                    parts.polygons.append([rounded_box(left, top, right, bottom, math.inf)])
                elif kind.endswith("polygon"):
                    parts.polygons.append([path(ring) for ring in part])
                elif kind.endswith(("linestring", "linearring")):
                    parts.lines.append(path(part))
                elif kind.endswith("point"):
                    parts.points.append(part)
                else:
                    raise ValueError(f"{geometry['type']} is no type of GeoJSON")
    except (TypeError, ValueError) as error:
        raise ValueError(f"feature {id} has a bad geometry: {error}.") from error
    left_out["sets of altitudes"] += 3 in n_axes
    return parts


def _is_in_degrees(document: Any, geometries: list[_Parts]) -> bool:
    """GeoJSON is in degrees, unless it names other axes or its numbers can only be pixels."""
    if isinstance(document, dict) and "crs" in document:
        pyproj = import_extra("pyproj", "geo")
        name = ((document["crs"] or {}).get("properties") or {}).get("name")
        try:
            if name:
                return bool(pyproj.CRS.from_user_input(name).is_geographic)
        except pyproj.exceptions.CRSError as error:
            raise ValueError(
                f'its crs, {name}, is not known. If it is a plane, pass y_direction="up".'
            ) from error
    points = np.concatenate([np.empty((0, 2)), *(p for parts in geometries for p in parts.paths)])
    if not (points % 0.5).any():
        return False
    if (np.abs(points) < (180.001, 90.001)).all():
        return True
    if (np.abs(points - (180, 0)) < (180.001, 90.001)).all():
        raise ValueError(
            "its coordinates could be longitudes from 0 to 360, or those of a plane. For a plane, "
            'pass y_direction="up" or "down". For degrees, take 360 from the longitudes above 180.'
        )
    return False


def _largest(parts: _Parts, left_out: Counter[str], is_map: bool) -> ReadObject | None:
    if not parts.paths:
        left_out["points" if parts.points else "features without geometry"] += 1
        return None
    left_out["points"] += len(parts.points)
    if parts.polygons:
        left_out["smaller pieces"] += len(parts.paths) - 1
        outer, *holes = parts.polygons[0]
        if len(parts.polygons) > 1:
            outer, *holes = max(parts.polygons, key=lambda polygon: _area(polygon[0], is_map))
        if (found := outer_boundary([outer], left_out)) is None:
            return None
        found.n_holes = (found.n_holes or 0) + len(holes)
        left_out["holes"] += len(holes)
    else:
        found = longest_line(_merge(parts.lines), left_out)
    if is_map:
        centre = find_centre(found.vertices)
        found.vertices = project(found.vertices, centre)
        found.properties = {"centre_longitude": centre[0], "centre_latitude": centre[1]}
    return found


def _area(ring: FloatArray, is_map: bool) -> float:
    if len(ring) < 3:
        return 0.0
    if is_map:  # Lambert's cylindrical projection keeps areas
        ring = np.column_stack([ring[:, 0], np.sin(np.radians(ring[:, 1]))])
    return abs(float(signed_area(ring)))


def _merge(lines: list[FloatArray]) -> list[FloatArray]:
    """Join the lines of which one begins where another ends."""
    if len(lines) == 1 or min(map(len, lines)) < 2:
        return lines
    shapely = import_extra("shapely", "geo")
    merged = shapely.line_merge(shapely.MultiLineString(lines), directed=True)
    return [shapely.get_coordinates(line) for line in shapely.get_parts(merged)] or lines


def _is_own(feature: dict[str, Any]) -> bool:
    """Tell a feature that format_geojson wrote."""
    return feature.get("source") == "skshape"


def _as_written(parts: _Parts, feature: dict[str, Any]) -> ReadObject:
    name = feature["properties"].get("name")
    if parts.polygons:
        return ReadObject(parts.polygons[0][0][:-1], True, name=name)
    return ReadObject(parts.lines[0], False, name=name)


def format_geojson(objects: list[ReadObject], options: WriteOptions) -> Iterator[str]:
    """Write QuPath's annotations, in the picture's pixels, or plain features if y is to be up."""
    require_planar(objects, "GeoJSON")
    is_plain = options.y_direction == "up"
    curves = [f.vertices for f in objects] if is_plain else in_picture_axes(objects, "GeoJSON")
    yield '{"type": "FeatureCollection", "features": [\n'
    for number, (found, curve) in enumerate(zip(objects, curves, strict=True)):
        points = curve.tolist()
        geometry: dict[str, Any] = {"type": "LineString", "coordinates": points}
        if found.closed:
            geometry = {"type": "Polygon", "coordinates": [[*points, points[0]]]}
        row = {
            key: value
            for key, value in own_properties(found).items()
            if not isinstance(value, float) or math.isfinite(value)
        }
        if "page" in row and not is_plain:
            geometry["plane"] = {"c": -1, "z": int(row["page"]) - 1, "t": 0}
        row = {key: value for key, value in row.items() if key not in qupath.RESERVED}
        named = scalars({"name": found.name, "classification": found.label})
        properties = row | named if is_plain else qupath.format_properties(named, row)
        feature = {"type": "Feature", "source": "skshape", "geometry": geometry}
        yield ",\n" * bool(number) + json.dumps(feature | {"properties": properties})
    yield "\n]}\n"
