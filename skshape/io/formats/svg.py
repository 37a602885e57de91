"""SVG drawings, decoded by svgelements."""

import io
import math
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.sax.saxutils import escape, quoteattr

import numpy as np

from skshape.arrays import FloatArray
from skshape.curves import signed_area
from skshape.io.closure import line_closure
from skshape.io.contents import Contents, ReadObject
from skshape.io.extras import import_extra
from skshape.io.limits import MAX_NESTING, MAX_SVG_ELEMENTS, MAX_TEXT_BYTES, check_limit
from skshape.io.options import ReadOptions, WriteOptions
from skshape.io.pieces import largest_ring, longest_line
from skshape.io.primitives import POINTS_PER_TURN, bezier, flip_y
from skshape.io.text import read_text

_NAMESPACE = "http://www.w3.org/2000/svg"
_POINTS = "data-points"
_NOT_CURVES = {"text": "texts", "image": "embedded images"}


def read_svg(path: Path, options: ReadOptions) -> Contents:
    """Read one curve per drawn element, in the units of the viewBox."""
    svg = import_extra("svgelements", "svg")
    root = _parse(path)
    _measure(root, {element.get("id"): element for element in root.iter()}, {}, 1)
    page = _keep_user_units(root)
    contents = Contents()
    _hide_templates(root, contents.left_out)
    point_lists = _set_points_aside(root)
    try:
        drawing = svg.SVG.parse(
            io.BytesIO(ElementTree.tostring(root)), reify=False, on_error="raise"
        )
    except (ValueError, TypeError, IndexError) as error:
        raise ValueError("the data of a path or the value of an attribute is damaged.") from error
    shapes = [element for element in drawing.elements() if isinstance(element, svg.Shape)]
    for number, shape in enumerate(shapes, start=1):
        if shape.values.get("visibility") in ("hidden", "collapse"):
            contents.left_out["hidden elements"] += 1
            continue
        found = _read_shape(svg, shape, point_lists, contents.left_out)
        found.id, found.label = shape.id or str(number), shape.values.get("data-label")
        if (declared := shape.values.get("data-closed")) is not None:
            found.closed, found.name = declared == "true", shape.values.get("data-name")
        elif len(shapes) > 1 and _covers(found.vertices, page):
            contents.left_out["page backgrounds"] += 1
            continue
        contents.objects.append(found)
    return contents


def _parse(path: Path) -> ElementTree.Element:
    try:
        root = ElementTree.fromstring(read_text(path).lstrip())
    except ElementTree.ParseError as error:
        raise ValueError(f"it is not valid XML: {error}.") from error
    for element in root.iter():
        element.tag = element.tag.removeprefix(f"{{{_NAMESPACE}}}")
    if root.tag != "svg":
        raise ValueError(f"it is not SVG: its outermost element is <{root.tag}>.")
    return root


def _measure(
    element: ElementTree.Element,
    by_id: dict[str | None, ElementTree.Element],
    known: dict[ElementTree.Element, tuple[int, int]],
    depth: int,
) -> tuple[int, int]:
    """Count the elements and characters that there are once each <use> is expanded."""
    check_limit(depth, MAX_NESTING, "or more levels of nesting")
    if element not in known:
        children = list(element)
        link = element.get("href") or element.get("{http://www.w3.org/1999/xlink}href") or ""
        if element.tag == "use" and link[1:] in by_id:
            children.append(by_id[link[1:]])
        sizes = [_measure(child, by_id, known, depth + 1) for child in children]
        n_elements = 1 + sum(size[0] for size in sizes)
        n_characters = sum(map(len, element.attrib.values())) + sum(size[1] for size in sizes)
        check_limit(n_elements, MAX_SVG_ELEMENTS, "or more elements, counting each <use>")
        check_limit(n_characters, MAX_TEXT_BYTES, "or more bytes, counting each <use>")
        known[element] = n_elements, n_characters
    return known[element]


def _keep_user_units(root: ElementTree.Element) -> tuple[float, float]:
    """Stop the viewBox from being scaled to the paper, and give the page's width and height."""
    box = root.attrib.pop("viewBox", "").replace(",", " ").split()
    if len(box) == 4:
        root.attrib.update(width=box[2], height=box[3])
    sides = [re.fullmatch(r"([\d.e+-]+)(px)?", root.get(side, "")) for side in ("width", "height")]
    width, height = (float(side[1]) if side else math.nan for side in sides)
    return width, height


def _hide_templates(root: ElementTree.Element, left_out: Counter[str]) -> None:
    """Move what is drawn only by reference into <defs>, and count what is not a curve."""
    for element in list(root.iter()):
        if element.tag in ("symbol", "mask", "marker"):
            group = ElementTree.Element("g", element.attrib)
            group.extend(element)
            element.clear()
            element.tag = "defs"
            element.append(group)
        elif element.tag in _NOT_CURVES or (element.tag == "path" and not element.get("d")):
            left_out[_NOT_CURVES.get(element.tag, "points")] += 1
            element.clear()
            element.tag = "g"


def _set_points_aside(root: ElementTree.Element) -> list[str]:
    """Replace lists of points by their indices: svgelements takes quadratic time on long ones."""
    point_lists: list[str] = []
    for element in root.iter():
        if element.tag in ("polygon", "polyline"):
            element.set(_POINTS, str(len(point_lists)))
            point_lists.append(element.get("points", ""))
            element.set("points", "0,0 1,1")
    return point_lists


def _read_shape(svg: Any, shape: Any, point_lists: list[str], left_out: Counter[str]) -> ReadObject:
    matrix = shape.transform
    linear, shift = [[matrix.a, matrix.b], [matrix.c, matrix.d]], [matrix.e, matrix.f]
    # A fill closes a path, as the eye sees it, unless a stroke shows the gap.
    is_filled = shape.values.get("fill") != "none" and shape.values.get("stroke") == "none"
    lines, rings = [], []
    for points, is_closed in _subpaths(svg, shape, point_lists):
        vertices = flip_y(np.array(points) @ linear + shift)
        lines.append(vertices)
        if (is_closed or is_filled) and len(vertices) > 2:
            rings.append(vertices)
    if rings:
        vertices = largest_ring(lines, left_out)
    else:
        vertices = longest_line(lines, left_out) if lines else np.empty((0, 2))
    return ReadObject(vertices, any(vertices is ring for ring in rings) or line_closure(vertices))


def _subpaths(svg: Any, shape: Any, point_lists: list[str]) -> Iterator[tuple[Any, bool]]:
    """Sample each subpath before its transform, which bends arcs in ways that arcs cannot say."""
    if isinstance(shape, svg.Polygon | svg.Polyline):
        text = point_lists[int(shape.values[_POINTS])]
        numbers = np.array(re.findall(svg.PATTERN_FLOAT, text), np.float64)
        if len(numbers) % 2:
            raise ValueError("a polygon or polyline has an odd number of coordinates.")
        yield numbers.reshape(-1, 2), isinstance(shape, svg.Polygon)
        return
    points: list[Any] = []
    for segment in shape.segments(transformed=False):
        if isinstance(segment, svg.Move | svg.Close):
            if len(points) > 1:
                yield points, isinstance(segment, svg.Close)
            points = [(segment.end.x, segment.end.y)]
        elif isinstance(segment, svg.QuadraticBezier | svg.CubicBezier):
            points.extend(bezier([(point.x, point.y) for point in segment]))
        elif isinstance(segment, svg.Arc) and segment.sweep:
            n_steps = math.ceil(abs(segment.sweep) / math.tau * POINTS_PER_TURN)
            points.extend(segment.npoint(np.linspace(0, 1, n_steps + 1)[1:]))
        else:
            points.append((segment.end.x, segment.end.y))
    if len(points) > 1:
        yield points, False


def _covers(vertices: FloatArray, page: tuple[float, float]) -> bool:
    """Tell whether a curve is a rectangle as large as the page."""
    if len(vertices) not in (4, 5):
        return False
    sides = np.ptp(vertices, axis=0)
    is_box = abs(signed_area(vertices)) > 0.999 * sides.prod()
    return bool(is_box and (sides >= 0.995 * np.array(page)).all())


def format_svg(objects: list[ReadObject], options: WriteOptions) -> Iterator[str]:
    """Draw each curve where it lies, as a polygon or a polyline."""
    if objects[0].vertices.shape[1] != 2:
        raise ValueError("SVG holds planar curves, but these are 3-D. Write .csv or .tps.")
    drawn = [flip_y(found.vertices) for found in objects]
    low = np.min([points.min(axis=0) for points in drawn], axis=0)
    size = np.max([points.max(axis=0) for points in drawn], axis=0) - low
    margin = size.max() / 50
    box = " ".join(map(repr, [*(low - margin).tolist(), *(size + 2 * margin).tolist()]))
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield f'<svg xmlns="{_NAMESPACE}" viewBox="{box}">\n'
    yield f'<g fill="none" stroke="black" stroke-width="{margin / 10:.3g}">\n'
    for found, points in zip(objects, drawn, strict=True):
        tag = "polygon" if found.closed else "polyline"
        data = {"closed": str(found.closed).lower(), "name": found.name, "label": found.label}
        attributes = [
            f"data-{key}={quoteattr(text)}" for key, text in data.items() if text is not None
        ]
        pairs = " ".join(f"{x!r},{y!r}" for x, y in points.tolist())
        title = f"<title>{escape(found.name or found.id)}</title>"
        yield f'<{tag} {" ".join(attributes)} points="{pairs}">{title}</{tag}>\n'
    yield "</g>\n</svg>\n"
