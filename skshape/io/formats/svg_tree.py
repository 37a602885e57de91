"""Prepare an SVG file's XML, so that svgelements reads it quickly and as a browser would."""

import math
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from skshape.io.limits import MAX_NESTING, MAX_SVG_ELEMENTS, MAX_TEXT_BYTES, check_limit
from skshape.io.text import read_text

NAMESPACE = "http://www.w3.org/2000/svg"
POINTS, LAYER, TITLE = "data-points", "data-layer", "data-title"
_INKSCAPE_LABEL = "{http://www.inkscape.org/namespaces/inkscape}label"
_NOT_CURVES = {"text": "texts", "image": "embedded images"}
_ACROSS, _DOWN = ("x", "cx", "x1", "x2", "width", "rx"), ("y", "cy", "y1", "y2", "height", "ry")
_NO_SIZE = 1000.0


class Tree(NamedTuple):
    """A drawing without percentages, viewports or lists of points."""

    root: Element
    page: float
    """The page's area in user units, or 0 if the file gives none."""
    point_lists: list[str]


def read_tree(svg: Any, path: Path, left_out: Counter[str]) -> Tree:
    """Parse and check a file, and count its texts and images. ``svg`` is svgelements."""
    root = _parse(path)
    by_id = {element.get("id"): element for element in root.iter()}
    _measure(root, by_id, {}, 1)
    sides = [root.attrib.pop(side, "100%") for side in ("width", "height")]
    width, height = _view_box(root)[2:] or [_length(svg, side, 0) for side in sides]
    for name in ("viewBox", "x", "y"):  # keep user units, and do not scale them to the paper
        root.attrib.pop(name, None)
    _resolve_viewports(svg, root, width or _NO_SIZE, height or _NO_SIZE, by_id)
    _note_names(root, is_in_layer=False)
    _hide_templates(root, left_out)
    return Tree(root, width * height, _set_points_aside(root))


def _parse(path: Path) -> Element:
    try:
        root = ElementTree.fromstring(read_text(path).lstrip())
    except ElementTree.ParseError as error:
        raise ValueError(f"it is not valid XML: {error}.") from error
    for element in root.iter():
        element.tag = element.tag.removeprefix(f"{{{NAMESPACE}}}")
    if root.tag != "svg":
        raise ValueError(f"it is not SVG: its outermost element is <{root.tag}>.")
    return root


def _target(element: Element, by_id: dict[str | None, Element]) -> Element | None:
    link = element.get("href") or element.get("{http://www.w3.org/1999/xlink}href") or ""
    return by_id.get(link[1:]) if element.tag == "use" else None


def _measure(
    element: Element,
    by_id: dict[str | None, Element],
    known: dict[Element, tuple[int, int]],
    depth: int,
) -> tuple[int, int]:
    """Count the elements and characters that there are once each <use> is expanded."""
    check_limit(depth, MAX_NESTING, "or more levels of nesting")
    if element not in known:
        children = list(element)
        if (target := _target(element, by_id)) is not None:
            children.append(target)
        sizes = [_measure(child, by_id, known, depth + 1) for child in children]
        n_elements = 1 + sum(size[0] for size in sizes)
        n_characters = sum(map(len, element.attrib.values())) + sum(size[1] for size in sizes)
        check_limit(n_elements, MAX_SVG_ELEMENTS, "or more elements, counting each <use>")
        check_limit(n_characters, MAX_TEXT_BYTES, "or more bytes, counting each <use>")
        known[element] = n_elements, n_characters
    return known[element]


def _view_box(element: Element) -> list[float]:
    box = element.get("viewBox", "").replace(",", " ").split()
    return [*map(float, box)] if len(box) == 4 else []


def _length(svg: Any, text: str, whole: float) -> float:
    length = svg.Length(text).value(ppi=96, relative_length=whole, font_size=16, font_height=8)
    return float(length)


def _resolve_viewports(
    svg: Any, parent: Element, width: float, height: float, by_id: dict[str | None, Element]
) -> None:
    """Turn percentages into lengths, and inner viewports into transforms.

    svgelements mistakes the width for the height, makes circles oval, and never leaves a viewport.
    """
    wholes = dict.fromkeys(_ACROSS, width) | dict.fromkeys(_DOWN, height)
    wholes["r"] = math.hypot(width, height) / math.sqrt(2)
    for element in parent:
        for name, text in element.items():
            if name in wholes and text.rstrip().endswith("%") and element.tag not in _NOT_CURVES:
                element.set(name, repr(_length(svg, text, wholes[name])))
        inner = _view_box(element)[2:] or [width, height]
        viewport = element if element.tag == "svg" else _target(element, by_id)
        if viewport is element or (viewport is not None and viewport.tag == "symbol"):
            defaults = {"x": "0", "y": "0", "width": "100%", "height": "100%"}
            x, y, *size = (
                _length(svg, element.attrib.pop(name, viewport.get(name, text)), wholes[name])
                for name, text in defaults.items()
            )
            box, aspect = _view_box(viewport) or [0, 0, *size], viewport.get("preserveAspectRatio")
            if min(*size, *box[2:]) > 0:
                fit = svg.Viewbox.viewbox_transform(x, y, *size, *box, aspect)
                element.set("transform", f"{element.get('transform', '')} {fit}")
            element.tag, inner = "g" if viewport is element else "use", box[2:]
        _resolve_viewports(svg, element, inner[0], inner[1], by_id)


def _note_names(parent: Element, *, is_in_layer: bool) -> None:
    """Note each element's title, and the name of its layer or else of its outermost named group."""
    for element in parent:
        name = element.get(_INKSCAPE_LABEL) or element.get("data-name") or element.findtext("title")
        is_group = element.tag == "g"
        if is_group and not name and not is_in_layer:
            name = element.get("id")
        if name:
            element.set(LAYER if is_group else TITLE, name)
        _note_names(element, is_in_layer=is_in_layer or bool(name))


def _hide_templates(root: Element, left_out: Counter[str]) -> None:
    """Move what is used by reference into <defs> at the start, and count what is not a curve."""
    templates = Element("defs")
    for element in list(root.iter()):
        if element.tag in ("style", "clipPath", "symbol", "mask", "marker"):
            tag = element.tag if element.tag in ("style", "clipPath") else "g"
            kept = {name: text for name, text in element.items() if name not in _ACROSS + _DOWN}
            moved = ElementTree.SubElement(templates, tag, kept)
            moved.text = (element.text or "").replace("}", ";}")  # or two rules run together
            moved.extend(element)
        elif element.tag in _NOT_CURVES or (element.tag == "path" and not element.get("d")):
            left_out[_NOT_CURVES.get(element.tag, "points")] += 1
        else:
            continue
        element.clear()
        element.tag = "g"
    root.insert(0, templates)


def _set_points_aside(root: Element) -> list[str]:
    """Replace lists of points by their indices: svgelements takes quadratic time on long ones."""
    point_lists: list[str] = []
    for element in root.iter():
        if element.tag in ("polygon", "polyline"):
            element.set(POINTS, str(len(point_lists)))
            point_lists.append(element.get("points", ""))
            element.set("points", "0,0 1,1")
    return point_lists
