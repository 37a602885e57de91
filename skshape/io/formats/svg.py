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
from skshape.io.formats.svg_tree import LAYER, NAMESPACE, POINTS, TITLE, read_tree
from skshape.io.options import ReadOptions, WriteOptions
from skshape.io.pieces import encloses, longest_line, outer_boundary, split_pieces
from skshape.io.primitives import POINTS_PER_TURN, bezier, flip_y


class _Path(NamedTuple):
    vertices: FloatArray
    is_closed: bool


class _Element(NamedTuple):
    """A shape of svgelements, with what the groups round it do to it."""

    shape: Any
    is_hidden: bool
    clips: tuple[FloatArray, ...]


def read_svg(path: Path, options: ReadOptions) -> Contents:
    """Read one curve per painted element, in the units of the viewBox."""
    svg = import_extra("svgelements", "svg")
    contents = Contents()
    root, page, point_lists = read_tree(svg, path, contents.left_out)
    try:
        file = io.BytesIO(ElementTree.tostring(root))
        drawing = svg.SVG.parse(file, reify=False, on_error="raise", parse_display_none=True)
    except (ValueError, TypeError, IndexError) as error:
        raise ValueError("the data of a path or the value of an attribute is damaged.") from error
    drawn = []
    for number, element in enumerate(_walk(svg, drawing, point_lists), start=1):
        shape = element.shape
        if element.is_hidden or shape.values.get("visibility") in ("hidden", "collapse"):
            contents.left_out["hidden elements"] += 1
            continue
        if not _paints(shape, "fill") and not _paints(shape, "stroke"):
            contents.left_out["unpainted elements"] += 1
            continue
        paths = _read_paths(svg, shape, shape.transform, point_lists)
        if (declared := shape.values.get("data-closed")) is not None and paths:
            found = ReadObject(paths[0].vertices, declared == "true", str(number))
            found.name, found.label = shape.values.get("data-name"), shape.values.get("data-label")
            contents.objects.append(found)
        elif (seen := _clip(paths, element.clips)) is None and not options.keep_cut:
            contents.left_out["elements cut by a clip path (keep_cut=True keeps them)"] += 1
        else:
            drawn.append((shape.id or str(number), shape, seen or paths))
    _add_drawn(drawn, page, options, contents)
    settle_labels(contents.objects, options, ())
    return contents


def _walk(
    svg: Any,
    node: Any,
    point_lists: list[str],
    is_hidden: bool = False,
    clips: tuple[FloatArray, ...] = (),
) -> Iterator[_Element]:
    if not isinstance(node, svg.Shape | svg.Group | svg.Use):
        return
    is_hidden |= node.values.get("display") == "none" or _is_zero(node.values.get("opacity"))
    clip = getattr(node, "clip_path", None)
    if isinstance(clip, svg.ClipPath) and clip.unit_type == "userSpaceOnUse":
        shapes = [element.shape for part in clip for element in _walk(svg, part, point_lists)]
        matrix = svg.Matrix(node.values.get("transform", ""))
        paths = [p for s in shapes for p in _read_paths(svg, s, s.transform * matrix, point_lists)]
        if ring := outer_boundary([path.vertices for path in paths], Counter()):
            clips = (*clips, ring.vertices)
    if isinstance(node, svg.Shape):
        yield _Element(node, is_hidden, clips)
    else:
        for child in node:
            yield from _walk(svg, child, point_lists, is_hidden, clips)


def _clip(paths: list[_Path], clips: tuple[FloatArray, ...]) -> list[_Path] | None:
    """Give what shows of an element: itself or the clip path that it fills, but no part of it."""
    for clip in reversed(clips):
        if all(_lies_within(path.vertices, clip) for path in paths):
            continue
        if not any(path.is_closed and _lies_within(clip, path.vertices) for path in paths):
            return None
        paths = [_Path(clip, True)]
    return paths


def _lies_within(inner: FloatArray, outer: FloatArray) -> bool:
    """Tell whether a curve is inside an outline, or strays out by a hundredth of its size."""
    steps = np.ptp(inner, axis=0).max() / 100 * np.array([(1, 1), (1, -1), (-1, 1), (-1, -1)])
    return bool(np.any([encloses(outer, inner + step) for step in steps], axis=0).all())


def _add_drawn(
    drawn: list[tuple[str, Any, list[_Path]]], page: float, options: ReadOptions, to: Contents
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
            if (key := np.unique((found.vertices.round(6) + 0.0) @ (1, 1j)).tobytes()) in seen:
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
    return scalars(paints, {"layer": shape.values.get(LAYER), "title": shape.values.get(TITLE)})


def _paints(shape: Any, name: str) -> bool:
    """Tell whether the "fill" or the "stroke" leaves a mark."""
    paint = getattr(shape, name)
    if paint is None or paint.value is None or (name == "stroke" and not shape.stroke_width):
        return False
    return bool(paint.alpha) and not _is_zero(shape.values.get(f"{name}-opacity"))


def _is_zero(value: Any) -> bool:
    return bool(re.fullmatch(r"\s*(0+\.?0*|\.0+)%?\s*", str(value)))


def _read_paths(svg: Any, shape: Any, matrix: Any, point_lists: list[str]) -> list[_Path]:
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
        text = point_lists[int(shape.values[POINTS])]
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
            points.extend(bezier([(point.x, point.y) for point in segment]).tolist())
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
    yield f'<svg xmlns="{NAMESPACE}" viewBox="{box}">\n'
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
