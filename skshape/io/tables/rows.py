"""Read a table into arrays, a block of lines at a time, so that its text is never held whole."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from skshape.arrays import FloatArray, IntArray
from skshape.io.contents import NotShapesError, SpecimenTableError
from skshape.io.limits import MAX_FILE_VERTICES, check_limit
from skshape.io.options import ReadOptions
from skshape.io.tables.columns import Coordinates, find_coordinates
from skshape.io.tables.layout import (
    NO_ROWS,
    Block,
    Layout,
    find_layout,
    is_remark,
    names_axes,
    split_block,
)
from skshape.io.tables.numbers import is_number, parse_numbers
from skshape.io.tables.values import MISSING, are_names, tidy

_MANY_VALUES = 10_000


class TextColumn(NamedTuple):
    """A column that is not a coordinate, with each distinct cell stored once."""

    codes: np.ndarray
    """The place in ``texts`` of each row's cell. A blank is 0."""
    texts: list[str]


class OtherRow(NamedTuple):
    """A line that is not empty, and is not a point."""

    text: str
    kind: str
    """One of header, title, missing (no coordinates), and damaged (some coordinates)."""
    cell: str = ""
    """What stands in place of a coordinate."""


@dataclass
class Rows:
    """The rows of a table that hold points."""

    header: list[str]
    """Empty names if the table has none."""
    coordinates: Coordinates
    numbers: FloatArray
    """(n_rows, n_coordinate_columns). Only those of a wide table may be NaN."""
    lines: IntArray
    columns: dict[int, TextColumn]
    others: dict[int, OtherRow] = field(default_factory=dict)
    """By their lines."""

    @property
    def is_own(self) -> bool:
        """Whether write_shapes wrote the table."""
        return _is_own(self.header)


def _is_own(header: list[str]) -> bool:
    return header[0] == "curve" and "closed" in header[:4]


def read_rows(texts: Iterator[str], options: ReadOptions) -> Rows:
    """Find the table in the first block of text, and read all the blocks."""
    first = next(texts, "")
    layout = find_layout(first)
    blocks = _split_blocks(itertools.chain([first], texts), layout)
    block = next(blocks)
    header = _full_header(block, layout)
    try:
        coordinates = find_coordinates(header, block, layout, options)
    except NotShapesError as error:
        has_names = layout.header and any(map(are_names, block.cells[:50].T))
        raise SpecimenTableError(str(error)) if has_names else error from None
    # A column with a new value on each of very many rows tells nothing, and would fill the memory.
    known: dict[int, dict[str, int]] = {
        index: {"": 0}
        for index in sorted(set(range(len(header))) - set(coordinates.columns))
        if coordinates.is_wide
        or len(set(block.cells[:, index])) < max(_MANY_VALUES, len(block.cells) / 2)
    }
    numbers, lines, others = [], [], {}
    codes: dict[int, list[np.ndarray]] = {index: [] for index in known}
    for block in itertools.chain([block], blocks):  # noqa: B020
        check_limit(block.lines.max(initial=0), MAX_FILE_VERTICES, "lines or more")
        cells = _fit_width(block, len(header))
        values = parse_numbers(cells[:, coordinates.columns], block.lines)
        is_point = _find_points(block, values, coordinates, layout, len(header))
        for row in np.flatnonzero(~is_point).tolist():
            others[int(block.lines[row])] = _describe(block, row, coordinates, layout)
        numbers.append(values[is_point])
        lines.append(block.lines[is_point])
        for index, places in known.items():
            local, distinct = pd.factorize(cells[is_point, index])
            distinct = distinct if _is_own(header) else [" ".join(c.split()) for c in distinct]
            recoded = np.array([places.setdefault(cell, len(places)) for cell in distinct], int)
            codes[index].append(recoded.astype(np.min_scalar_type(len(places)))[local])
    columns = {i: TextColumn(np.concatenate(codes.pop(i)), list(known[i])) for i in known}
    rows = Rows(
        header, coordinates, np.concatenate(numbers), np.concatenate(lines), columns, others
    )
    if not len(rows.lines):
        raise NotShapesError(NO_ROWS)
    return rows


def _split_blocks(texts: Iterator[str], layout: Layout) -> Iterator[Block]:
    line = 1
    for text in texts:
        yield split_block(text, line, layout)
        line += text.count("\n")


def _full_header(block: Block, layout: Layout) -> list[str]:
    """Name every column. Without a header, the first rows show how many there are."""
    if layout.header is not None:
        return layout.header
    is_filled = block.cells != ""
    widths = (is_filled * np.arange(1, is_filled.shape[1] + 1)).max(axis=1)
    usual = int(np.median(widths))
    return [""] * (int(widths.max()) if usual >= 16 else max(2, usual, *widths[:1]))


def _fit_width(block: Block, width: int) -> np.ndarray:
    if (missing := width - block.cells.shape[1]) > 0:
        return np.pad(block.cells, [(0, 0), (0, missing)], constant_values="")
    return block.cells


def _find_points(
    block: Block, values: FloatArray, coordinates: Coordinates, layout: Layout, width: int
) -> np.ndarray:
    is_read = np.isfinite(values)
    is_point = is_read.sum(axis=1) >= (2 if coordinates.is_wide else len(coordinates.columns))
    if layout.header and is_number(layout.header[coordinates.columns[0]]):
        # A default header comes again in a file that was appended to. A point may spell it too,
        # but then it lies beside the point before it.
        steps = np.nansum(np.abs(np.diff(values, axis=0, prepend=np.inf)), axis=1)
        is_far = (steps > 3 * np.median(steps)) | coordinates.is_wide
        is_point &= ~(is_far & (np.array(block.texts, object) == layout.header_line))
    for row in np.flatnonzero(is_point & (block.cells[:, width:] != "").any(axis=1)):
        if is_remark(block.texts[row]):
            is_point[row] = False
        elif any(map(is_number, block.cells[row, width:])) or width > coordinates.columns[-1] + 1:
            raise ValueError(
                f"line {block.lines[row]}: it has more cells than the table's {width} columns. If "
                "commas part the columns, use decimal points and no grouping of thousands."
            )
    for row, place in np.argwhere(~is_read & is_point[:, None]):
        column = coordinates.columns[place]
        if column < block.cells.shape[1] and tidy(cell := block.cells[row, column]) not in MISSING:
            raise not_a_number(block.lines[row], cell)
    return is_point


def _describe(block: Block, row: int, coordinates: Coordinates, layout: Layout) -> OtherRow:
    text, cells = block.texts[row], [cell.strip() for cell in block.cells[row]]
    if text.lstrip("\ufeff") == layout.header_line:
        return OtherRow(text, "header")
    places = [cells[column] if column < len(cells) else "" for column in coordinates.columns]
    if names_axes(cells):
        if layout.header and [cell.lower() for cell in places[:2]] == ["y", "x"]:
            raise ValueError(f"line {block.lines[row]}: a second header orders the columns anew.")
        return OtherRow(text, "header")
    if is_remark(text):
        return OtherRow(text, "title")
    if any(map(is_number, places)):
        return OtherRow(text, "damaged", next(cell for cell in places if not is_number(cell)))
    is_missing = all(cell in MISSING for cell in places)
    is_lone_text = sum(map(bool, cells)) == 1 and not any(places)
    return OtherRow(text, "missing" if is_missing and not is_lone_text else "title")


def not_a_number(line: int, cell: str) -> ValueError:
    """Explain a cell that should be a coordinate."""
    found = repr(cell[:40]) if cell else "an empty cell"
    return ValueError(
        f"line {line}: a coordinate must be a number, but there is {found}. Correct the row or "
        "remove it."
    )
