"""SVG drawings, decoded by svgelements."""

import io
import math
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree
from xml.sax.saxutils import escape, quoteattr

import numpy as np

from skshape.arrays import FloatArray
from skshape.curves import signed_area
from skshape.io.annotations import require_planar, scalars, settle_labels
from skshape.io.closure import line_closure
from skshape.io.contents import Contents, ReadObject
from skshape.io.extras import import_extra
from skshape.io.limits import MAX_NESTING, MAX_SVG_ELEMENTS, MAX_TEXT_BYTES, check_limit
from skshape.io.options import ReadOptions, WriteOptions
from skshape.io.pieces import encloses, longest_line, outer_boundary, split_pieces
from skshape.io.primitives import POINTS_PER_TURN, bezier, flip_y
from skshape.io.text import read_text

_NAMESPACE = "http://www.w3.org/2000/svg"
_POINTS, _LAYER, _TITLE = "data-points", "data-layer", "data-title"
_INKSCAPE_LABEL = "{http://www.inkscape.org/namespaces/inkscape}label"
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
            io.BytesIO(ElementTree.tostring(root)),
            reify=False,
            on_error="raise",
            parse_display_none=True,
        )
    except (ValueError, TypeError, IndexError) as error:
        raise ValueError("the data of a path or the value of an attribute is damaged.") from error
    shapes = [element for element in drawing.elements() if isinstance(element, svg.Shape)]
    drawn = []
    for number, shape in enumerate(shapes, start=1):
        if reason := _reason_unseen(shape):
            contents.left_out[reason] += 1
            continue
        paths = _read_paths(svg, shape, point_lists)
        if (declared := shape.values.get("data-closed")) is not None and paths:
            found = ReadObject(paths[0].vertices, declared == "true", str(number))
            found.name, found.label = shape.values.get("data-name"), shape.values.get("data-label")
            contents.objects.append(found)
        else:
            drawn.append((shape.id or str(number), shape, paths))
    _add_drawn(drawn, page, options, contents)
    settle_labels(contents.objects, options, ())
    return contents


def _add_drawn(
    drawn: list[tuple[str, Any, list["_Path"]]], page: float, options: ReadOptions, to: Contents
) -> None:
    """Make objects of the elements that are not the page, a hole or a second coat of paint."""
    corners = np.array([p.vertices[0] for _, _, paths in drawn for p in paths]).reshape(-1, 2)
    seen: set[bytes] = set()
    filled: list[ReadObject] = []
    for id, shape, paths in drawn:
        kept = [path for path in paths if not _is_page(path.vertices, page, corners)]
        to.left_out["page backgrounds"] += len(paths) - len(kept)
        to.left_out["points"] += not paths
        for piece, found in enumerate(_reduce(kept, options.objects, to.left_out), start=1):
            if (key := np.unique(found.vertices.round(6) + 0.0, axis=0).tobytes()) in seen:
                to.left_out["repeated outlines"] += 1
                continue
            seen.add(key)
            is_white = shape.fill == "white" and not _paints(shape, "stroke")
            if is_white and (around := _find_around(found, filled)):
                around.n_holes = (around.n_holes or 0) + 1
                to.left_out["holes"] += 1
                continue
            if found.closed and not is_white and _paints(shape, "fill"):
                filled.append(found)
            found.id = id if piece == 1 else f"{id}:{piece}"
            found.label, found.properties = shape.values.get("data-label"), _properties(shape)
            to.objects.append(found)


def _find_around(found: ReadObject, filled: list[ReadObject]) -> ReadObject | None:
    """Give the outline that holds another, among the last few to be painted beneath it."""
    beneath = reversed(filled[-20:])
    return next((one for one in beneath if encloses(one.vertices, found.vertices).all()), None)


def _properties(shape: Any) -> dict[str, Any]:
    paints = {
        name: getattr(shape, name).hexrgb for name in ("fill", "stroke") if _paints(shape, name)
    }
    return scalars(paints, {"layer": shape.values.get(_LAYER), "title": shape.values.get(_TITLE)})


def _paints(shape: Any, name: str) -> bool:
    """Tell whether the "fill" or the "stroke" leaves a mark."""
    paint = getattr(shape, name)
    if paint is None or paint.value is None or (name == "stroke" and not shape.stroke_width):
        return False
    return bool(paint.alpha) and not _is_zero(shape.values.get(f"{name}-opacity"))


def _is_zero(value: Any) -> bool:
    return bool(re.fullmatch(r"\s*(0+\.?0*|\.0+)%?\s*", str(value)))


def _reason_unseen(shape: Any) -> str | None:
    values = shape.values
    if values.get("visibility") in ("hidden", "collapse") or values.get("display") == "none":
        return "hidden elements"
    is_painted = _paints(shape, "fill") or _paints(shape, "stroke")
    return None if is_painted and not _is_zero(values.get("opacity")) else "unpainted elements"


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


def _keep_user_units(root: ElementTree.Element) -> float:
    """Stop the viewBox from being scaled to the paper, and give the page's area, or 0."""
    box = root.get("viewBox", "").replace(",", " ").split()
    if len(box) == 4:  # it stays, as percentages refer to it
        root.attrib.update(viewBox=f"0 0 {box[2]} {box[3]}", width=box[2], height=box[3])
    sides = [re.fullmatch(r"([\d.e+-]+)(px)?", root.get(side, "")) for side in ("width", "height")]
    return math.prod(float(side[1]) if side else 0.0 for side in sides)


def _hide_templates(root: ElementTree.Element, left_out: Counter[str]) -> None:
    """Move what is drawn only by reference into <defs>, and count what is not a curve."""
    for element in list(root.iter()):
        if name := element.get(_INKSCAPE_LABEL) or element.findtext("title"):
            element.set(_LAYER if element.tag == "g" else _TITLE, name)
        elif element.tag == "g" and (name := element.get("data-name") or element.get("id")):
            element.set(_LAYER, name)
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


class _Path(NamedTuple):
    vertices: FloatArray
    is_closed: bool


def _read_paths(svg: Any, shape: Any, point_lists: list[str]) -> list[_Path]:
    matrix = shape.transform
    linear, shift = [[matrix.a, matrix.b], [matrix.c, matrix.d]], [matrix.e, matrix.f]
    # A fill closes a path, as the eye sees it, unless a stroke shows the gap.
    is_filled = not _paints(shape, "stroke")
    return [
        _Path(
            flip_y(np.array(points) @ linear + shift), is_closed or (is_filled and len(points) > 2)
        )
        for points, is_closed in _subpaths(svg, shape, point_lists)
        if len(points)
    ]


def _reduce(paths: list[_Path], objects: str, left_out: Counter[str]) -> list[ReadObject]:
    """Give an element's largest piece, or each of them where the user asks for pieces."""
    lines = [path.vertices for path in paths]
    if not any(path.is_closed for path in paths):
        groups = [[line] for line in lines] if objects == "pieces" else [lines]
        return [longest_line(group, left_out) for group in groups if group]
    groups = split_pieces(lines) if objects == "pieces" else [lines]
    reduced = [found for group in groups if (found := outer_boundary(group, left_out))]
    for found in reduced:
        if any(path.vertices is found.vertices and not path.is_closed for path in paths):
            found.closed = line_closure(found.vertices)
    return reduced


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


def _is_page(vertices: FloatArray, page: float, corners: FloatArray) -> bool:
    """Tell a rectangle that takes up most of the ``page``'s area, and that something lies on.

    ``corners`` has one vertex of each subpath in the drawing.
    """
    low, high = vertices.min(axis=0), vertices.max(axis=0)
    box = (high - low).prod()
    if len(corners) < 2 or box <= 0.5 * page or abs(signed_area(vertices)) <= 0.97 * box:
        return False
    n_within = np.count_nonzero(((low < corners) & (corners < high)).all(axis=1))
    return bool(box >= 0.99 * page > 0 or n_within >= len(corners) / 2)


def format_svg(objects: list[ReadObject], options: WriteOptions) -> Iterator[str]:
    """Draw each curve where it lies, as a polygon or a polyline."""
    require_planar(objects, "SVG")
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
