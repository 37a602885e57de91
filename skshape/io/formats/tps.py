"""TPS files, as written by tpsDig and the morphometrics packages."""

import json
import math
import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from skshape.arrays import FloatArray
from skshape.curves import MAX_VERTICES, is_simple
from skshape.io.closure import edge_lengths, line_closure
from skshape.io.contents import Contents, ReadObject
from skshape.io.limits import check_limit
from skshape.io.options import ReadOptions, WriteOptions, negate_y
from skshape.io.tables.values import as_values
from skshape.io.text import read_text
from skshape.io.vocabulary import as_label

_KEYWORD = re.compile(r"([A-Za-z]\w*)\s*=\s*(.*)")
_MISSING_WORDS = {"na", "nan", "n/a", "?", ".", "-", "m", "missing"}
_MISSING_NUMBERS = (-1, -9, -99, -999, -9999)
_EXPONENTIAL = re.compile(r"(?<![\d.])[\d.]+e[-+]\d+")
_MAX_KEYWORDS = 1000
_OWN_COMMENT = "skshape "
_OWN_TYPES: dict[str, Any] = {
    "name": str | None,
    "label": str | None,
    "closed": bool,
    "table": dict,
}


@dataclass
class _Block:
    """The points under one LM= or POINTS= line."""

    kind: str
    line: int
    n_points: int
    rows: list[list[float]] = field(default_factory=list)


@dataclass
class _Specimen:
    """All that follows one LM= line."""

    blocks: list[_Block] = field(default_factory=list)
    sections: list[tuple[str, int, int]] = field(default_factory=list)
    """The keyword, line and count of each CURVES= or OUTLINES=."""
    fields: dict[str, tuple[str, int]] = field(default_factory=dict)
    """The value and line of every other keyword."""

    def get(self, keyword: str) -> str:
        return self.fields.get(keyword, ("", 0))[0]


def read_tps(path: Path, options: ReadOptions) -> Contents:
    """Read one scaled curve per outline or curve block."""
    contents = parse_tps(read_text(path))
    for found in contents.objects:
        if options.is_y_down(usually=False):
            found.vertices = negate_y(found.vertices)
            found.landmarks = None if found.landmarks is None else negate_y(found.landmarks)
        if options.label_column is not None:
            found.label = as_label(found.properties.get(str(options.label_column))) or ""
    if options.label_column is not None and not any(found.label for found in contents.objects):
        raise ValueError(
            f"label_column={options.label_column!r} is not among its keywords or VARIABLES=."
        )
    return contents


def parse_tps(text: str) -> Contents:
    """Read the text of a TPS file. Every error is a ValueError, with the line if there is one."""
    specimens = _parse_specimens(text)
    kinds = {block.kind for specimen in specimens for block in specimen.blocks if block.rows}
    contents = Contents()
    texts = list(map(_properties, specimens))
    names = dict.fromkeys(name for row in texts for name in row)
    check_limit(len(names), _MAX_KEYWORDS, "different keywords and variables")
    values = {name: as_values(row.get(name, "") for row in texts) for name in names}
    traced = []
    for row, specimen in enumerate(specimens):
        own = _own_fields(specimen)
        objects = _read_specimen(specimen, row + 1, kinds, own, contents.left_out)
        if own is None:
            contents.pictures.add(specimen.get("IMAGE"))
            for found in objects:
                found.properties = {name: cells[row] for name, cells in values.items()}
                traced += [_is_traced(found.vertices)] if kinds == {"LM"} else []
        contents.objects += objects
    if 2 * sum(traced) < len(traced):
        raise ValueError(
            "it has landmarks (LM=) but no CURVES= or OUTLINES=, and the landmarks do not run "
            "evenly along a curve."
        )
    n_unscaled = sum(not specimen.get("SCALE") for specimen in specimens)
    if n_unscaled < len(specimens):
        contents.left_out["scales missing, so that a specimen stays in pixels"] = n_unscaled
    return contents


def _parse_specimens(text: str) -> list[_Specimen]:
    specimens: list[_Specimen] = []
    block = None
    lines = re.split(r"\r\n?|\n", text)
    n_read = 0
    for line, raw in enumerate(lines, start=1):
        if line <= n_read or not (content := raw.strip().strip("\x1a\ufeff")) or content[0] == "#":
            continue
        if match := _KEYWORD.fullmatch(content):
            _check_complete(block)
            block = _add_keyword(specimens, match[1].upper(), match[2], line)
            if block is not None:
                block.rows = _parse_plain_points(lines[line : line + block.n_points])
                n_read = line + len(block.rows)
        elif block is not None and len(block.rows) < block.n_points:
            block.rows.append(_parse_point(content, line, block))
        elif specimens:
            cause = f"line {block.line} promises only {block.n_points} points" if block else ""
            raise ValueError(
                f"line {line}: {content[:40]!r} is out of place: "
                f"{cause or 'a keyword such as POINTS= must come first'}."
            )
    _check_complete(block)
    if not specimens:
        raise ValueError("it has no LM= line, with which each specimen of a TPS file begins.")
    return specimens


def _add_keyword(specimens: list[_Specimen], keyword: str, value: str, line: int) -> _Block | None:
    """File a keyword under its specimen, and give the block of points that it opens, if any."""
    if keyword in ("CHAIN", "RADII", "RADIIXY"):
        raise ValueError(f"line {line}: {keyword}= is not read. Save outlines as coordinates.")
    if keyword in ("LM", "LM3") or (not specimens and keyword in ("CURVES", "OUTLINES", "POINTS")):
        specimens.append(_Specimen())
    if not specimens:
        raise ValueError(f"line {line}: {keyword}= comes before the first LM= line.")
    specimen = specimens[-1]
    if keyword not in ("LM", "LM3", "CURVES", "OUTLINES", "POINTS"):
        if keyword in ("ID", "SCALE") and specimen.get(keyword) not in ("", value):
            raise ValueError(f"line {line}: a second {keyword}= for one specimen. Is LM= missing?")
        specimen.fields[keyword] = value, line
        return None
    if not re.fullmatch(r"[0-9]{1,9}", value) or int(value) > MAX_VERTICES:
        raise ValueError(
            f"line {line}: {keyword}= needs a count from 0 to {MAX_VERTICES:,}, not {value[:40]!r}."
        )
    if keyword in ("CURVES", "OUTLINES"):
        specimen.sections.append((keyword, line, int(value)))
        return None
    section = specimen.sections[-1][0] if specimen.sections else "CURVES"
    specimen.blocks.append(_Block(section if keyword == "POINTS" else "LM", line, int(value)))
    return specimen.blocks[-1]


def _check_complete(block: _Block | None) -> None:
    if block is not None and len(block.rows) < block.n_points:
        raise ValueError(
            f"line {block.line}: it promises {block.n_points} points; {len(block.rows)} follow."
        )


def _parse_plain_points(lines: list[str]) -> list[list[float]]:
    """Read a block at once if each line is plainly a point. Otherwise give none."""
    with suppress(ValueError):
        points = np.array([line.split() for line in lines], float)
        if points.shape[1:] in ((2,), (3,)) and np.abs(points).max() < 1e100:
            return points.tolist()
    return []


def _parse_point(content: str, line: int, block: _Block) -> list[float]:
    words = content.replace(";", " ").replace(", ", " ").split()
    if len(words) == 1:
        words = content.split(",")
    point = [_parse_number(word, line) for word in words]
    if len(point) not in ((len(block.rows[0]),) if block.rows else (2, 3)):
        raise ValueError(
            f"line {line}: {content[:40]!r} is not a point: each has 2 coordinates, or each has 3."
        )
    return point


def _parse_number(word: str, line: int) -> float:
    """Read a number with a decimal point or comma. A mark for a missing one gives NaN."""
    if word.lower() in _MISSING_WORDS:
        return math.nan
    with suppress(ValueError):
        if abs(number := float(word.replace(",", "."))) < 1e100:
            return number
    raise ValueError(f"line {line}: {word[:40]!r} is not a number between -1e100 and 1e100.")


def _read_specimen(
    specimen: _Specimen,
    number: int,
    kinds: set[str],
    own: dict[str, Any] | None,
    left_out: Counter[str],
) -> list[ReadObject]:
    _check_sections(specimen)
    scale = _scale(specimen)
    id = specimen.get("ID") or PureWindowsPath(specimen.get("IMAGE")).stem or str(number)
    blocks = [block for block in specimen.blocks if block.rows]
    are_landmarks_apart = kinds != {"LM"} if own is None else len(blocks) > 1
    objects, landmarks = [], None
    for block in blocks:
        points = np.array(block.rows)
        is_missing = np.isnan(points).any(axis=1)
        if own is None:
            is_missing |= _is_marked_missing(points)
        if block.kind == "LM" and are_landmarks_apart:
            landmarks = np.where(is_missing[:, None], np.nan, points * scale)
            left_out["missing landmarks"] += int(is_missing.sum())
            continue
        left_out["missing points"] += int(is_missing.sum())
        found = ReadObject(points[~is_missing] * scale, block.kind == "OUTLINES" or None, id)
        found.landmarks, found.picture = landmarks, specimen.get("IMAGE") or None
        if own is not None:
            found.closed = own.get("closed", block.kind == "OUTLINES")
            found.name, found.label = own.get("name"), own.get("label")
            found.take_row(own.get("table", {}))
        elif block.kind == "CURVES" and "OUTLINES" in kinds:
            found.closed = line_closure(found.vertices)
        objects.append(found)
    left_out["specimens without a curve"] += not objects
    for place, found in enumerate(objects if len(objects) > 1 else [], start=1):
        found.id = f"{id}:{place}"
    return objects


def _properties(specimen: _Specimen) -> dict[str, str]:
    """Give a specimen's keywords, and the pairs of its VARIABLES= line."""
    texts = {keyword: value for keyword, (value, _) in specimen.fields.items()}
    texts.pop("IMAGE", None)
    if pairs := re.findall(r"(\w+)\s*=\s*([^,;]*)", texts.get("VARIABLES", "")[:10_000]):
        del texts["VARIABLES"]
    return texts | dict(pairs)


def _check_sections(specimen: _Specimen) -> None:
    starts = [block.line for block in specimen.blocks]
    ends = [*(line for _, line, _ in specimen.sections[1:]), math.inf]
    for (keyword, line, count), end in zip(specimen.sections, ends, strict=False):
        if (found := bisect(starts, end) - bisect(starts, line)) != count:
            raise ValueError(f"line {line}: {keyword}={count}, but {found} POINTS= blocks follow.")


def _scale(specimen: _Specimen) -> float:
    value, line = specimen.fields.get("SCALE", ("", 0))
    scale = _parse_number(value, line) if value else math.nan
    if scale <= 0 or scale > 1e30:
        raise ValueError(f"line {line}: SCALE= must be above 0 and at most 1e30, not {value[:40]}.")
    return 1.0 if math.isnan(scale) else scale


def _is_marked_missing(vertices: FloatArray) -> np.ndarray:
    """Find points such as (-1, -1) among coordinates that are otherwise never negative."""
    is_marked = np.isin(vertices[:, 0], _MISSING_NUMBERS) & (vertices == vertices[:, :1]).all(
        axis=1
    )
    return is_marked & ~(vertices[~is_marked] < 0).any()


def _is_traced(vertices: FloatArray) -> bool:
    """Tell landmarks that were resampled along a curve from ones that mark features."""
    if len(vertices) < 20:
        return False
    edges = edge_lengths(vertices)
    return bool(edges.max() < 4 * np.median(edges)) and is_simple(vertices, closed=False)


def _own_fields(specimen: _Specimen) -> dict[str, Any] | None:
    """Give what format_tps put in a comment, if it wrote this specimen."""
    comment = specimen.get("COMMENT")
    if not comment.startswith(_OWN_COMMENT + "{"):
        return None
    with suppress(ValueError, RecursionError):
        fields = json.loads(comment.removeprefix(_OWN_COMMENT))
        if all(isinstance(fields[key], _OWN_TYPES[key]) for key in _OWN_TYPES if key in fields):
            return fields
    raise ValueError(f"line {specimen.fields['COMMENT'][1]}: the name or label is damaged.")


def format_tps(objects: list[ReadObject], options: WriteOptions) -> Iterator[str]:
    """Write each curve under LM=, which every program reads, or under CURVES= after landmarks.

    TPS has no field for a label or for other columns, so a comment holds them.
    """
    for found in objects:
        keyword = "LM" if found.vertices.shape[1] == 2 else "LM3"
        if found.landmarks is not None and len(found.landmarks):
            yield _format_block(keyword, found.landmarks, options) + "CURVES=1\n"
            keyword = "POINTS"
        yield _format_block(keyword, found.vertices, options)
        if found.picture:
            yield f"IMAGE={' '.join(found.picture.splitlines())}\n"
        yield f"ID={found.name or found.id}\n"
        fields = {"name": found.name, "label": found.label, "closed": found.closed}
        comment = json.dumps(fields | ({"table": found.properties} if found.properties else {}))
        yield f"COMMENT={_OWN_COMMENT}" + comment.replace("=", r"\u003d") + "\n"


def _format_block(keyword: str, points: FloatArray, options: WriteOptions) -> str:
    rows = (negate_y(points) if options.y_direction == "down" else points).tolist()
    text = "".join(f"{' '.join(map(repr, point))}\n" for point in rows)
    if "e" in text:  # ktch does not read exponents
        text = _EXPONENTIAL.sub(lambda match: np.format_float_positional(float(match[0])), text)
    return f"{keyword}={len(rows)}\n{text}"
