"""Read a table into arrays, a block of lines at a time, so that its text is never held whole."""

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
    is_title,
    names_axes,
    split_block,
)
from skshape.io.tables.numbers import is_number, parse_numbers, refuse_thousands
from skshape.io.tables.values import MISSING, are_names, tidy
from skshape.io.vocabulary import as_label

_MANY_VALUES = 10_000
_MARKS = (-999, -9999)
_TOTALS = ("total", "totals", "sum")


class TextColumn(NamedTuple):
    """A column that is not a coordinate, with each distinct cell stored once."""

    codes: np.ndarray
    """The place in ``texts`` of each row's cell. A blank is 0."""
    texts: list[str]


class OtherRow(NamedTuple):
    """A line that is not empty, and is not a point."""

    text: str
    kind: str
    """Header, title, heading (a title with a number), missing (no coordinate) or damaged."""
    cell: str = ""
    """What stands in place of a coordinate or, if they are all missing, beside them."""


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
    return header[0] == "curve" and "closed" in header[:4] and {"x", "y"} <= set(header)


def read_rows(texts: Iterator[str], options: ReadOptions) -> Rows:
    """Find the table in the first block of text, and read all the blocks."""
    first = next(texts, "")
    layout = find_layout(first)
    block = split_block(first, 1, layout)
    header = _full_header(block, layout)
    if _is_own(header) and options.coordinate_columns is None:
        options = options._replace(coordinate_columns=tuple(a for a in "xyz" if a in header))
    try:
        coordinates = find_coordinates(header, block, layout, options)
    except NotShapesError as error:
        has_names = layout.header and any(map(are_names, block.cells[:50].T))
        raise SpecimenTableError(str(error)) if has_names else error from None
    # A column with a new value on each of very many rows tells nothing, and would fill the memory.
    most = np.inf if coordinates.is_wide else max(_MANY_VALUES, 0.6 * len(block.cells))
    others = set(range(block.cells.shape[1])) - set(coordinates.columns)
    kept = [i for i in range(len(header)) if i in others and len(set(block.cells[:, i])) < most]
    reader = _BlockReader(layout, header, coordinates, kept)
    reader.add_cells(block)
    line = 1 + first.count("\n")
    for text in texts:
        if not reader.add_plain(text, line):
            reader.add_cells(split_block(text, line, layout))
        line += text.count("\n")
        check_limit(line, MAX_FILE_VERTICES, "lines or more")
    return reader.finish()


class _BlockReader:
    """Collects the numbers and the codes of one block after another."""

    def __init__(
        self, layout: Layout, header: list[str], coordinates: Coordinates, kept: list[int]
    ) -> None:
        self.layout, self.header, self.coordinates = layout, header, coordinates
        self.numbers: list[FloatArray] = []
        self.lines: list[np.ndarray] = []
        self.codes: dict[int, list[np.ndarray]] = {index: [] for index in kept}
        self.known = {index: {"": 0} for index in kept}
        self.others: dict[int, OtherRow] = {}

    def add_cells(self, block: Block) -> None:
        """Read a block cell by cell, and describe the rows that are not points."""
        width, coordinates = len(self.header), self.coordinates
        cells = _fit_width(block, width)
        values = parse_numbers(cells[:, coordinates.columns], block.lines)
        if self.layout.separator != ";":  # which goes with decimal commas
            refuse_thousands(cells[:, coordinates.columns], block.lines)
        if not _is_own(self.header):
            _blank_marks(values, cells, coordinates.columns)
        is_point = _find_points(block, values, coordinates, self.layout, width)
        for row in np.flatnonzero(~is_point).tolist():
            self.others[int(block.lines[row])] = _describe(block, row, coordinates, self.layout)
        self._add(
            values[is_point], block.lines[is_point], {i: cells[is_point, i] for i in self.codes}
        )

    def add_plain(self, text: str, first_line: int) -> bool:
        """Read a block at NumPy's speed if every line is a point, and tell whether it was."""
        columns, separator = self.coordinates.columns, self.layout.separator
        # A repeated header could pass for a point, and NumPy knows no quote after a space.
        if is_number(self.header[columns[0]]) or (separator != " " and ' "' in text):
            return False
        types = dict.fromkeys(self.codes, "O") | dict.fromkeys(columns, "f8")
        lines = text.removesuffix("\n").split("\n")
        if "" in lines or lines[0].isspace() or lines[-1].lower().startswith(_TOTALS):
            return False
        try:
            rows = np.loadtxt(
                lines,
                [(str(index), types.get(index, "U1")) for index in range(len(self.header))],
                comments=None,
                delimiter=None if separator == " " else separator,
                quotechar='"',
                ndmin=1,
            )
        except ValueError:
            return False
        values = np.column_stack([rows[str(index)] for index in columns])
        if len(rows) != len(lines) or not np.isfinite(values).all() or values.min() in _MARKS:
            return False
        self._add(values, first_line + np.arange(len(rows)), {i: rows[str(i)] for i in self.codes})
        return True

    def _add(self, values: FloatArray, lines: IntArray, cells: dict[int, np.ndarray]) -> None:
        self.numbers.append(np.ascontiguousarray(values))
        self.lines.append(lines.astype(np.int32))
        for index, known in self.known.items():
            codes, texts = pd.factorize(cells[index])
            texts = texts if _is_own(self.header) else [as_label(text) or "" for text in texts]
            recoded = np.array([known.setdefault(text, len(known)) for text in texts], int)
            self.codes[index].append(recoded.astype(np.min_scalar_type(len(known)))[codes])

    def finish(self) -> Rows:
        """Join the blocks."""
        numbers, lines = np.concatenate(self.numbers), np.concatenate(self.lines)
        if not len(lines):
            raise NotShapesError(NO_ROWS)
        columns = {
            index: TextColumn(np.concatenate(self.codes[index]), list(known))
            for index, known in self.known.items()
        }
        return Rows(self.header, self.coordinates, numbers, lines, columns, self.others)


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


def _blank_marks(values: FloatArray, cells: np.ndarray, columns: list[int]) -> None:
    """Take -999 for a missing value, in place, if no other coordinate comes near it."""
    is_mark = np.isin(values, _MARKS)
    if is_mark.any() and not (values[~is_mark] < -500).any():
        rows, places = np.nonzero(is_mark)
        values[rows, places] = np.nan
        cells[rows, np.array(columns)[places]] = ""


def _find_points(
    block: Block, values: FloatArray, coordinates: Coordinates, layout: Layout, width: int
) -> np.ndarray:
    is_read = np.isfinite(values)
    is_point = is_read.sum(axis=1) >= (2 if coordinates.is_wide else len(coordinates.columns))
    ends = [str(cell).lower() in _TOTALS for cell in block.cells[-2:, 0]]
    if ends == [False, True]:
        is_point[-1] = False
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
    if all(map(is_number, places)) and cells[0].lower() in _TOTALS:
        return OtherRow(text, "title")
    if any(map(is_number, places)):
        is_heading = text.strip().isdigit() or (
            coordinates.columns[0] == 0 and is_title(cells, layout.separator)
        )
        bad = next((cell for cell in places if not is_number(cell)), places[0])
        return OtherRow(text, "heading" if is_heading else "damaged", bad)
    is_missing = all(cell in MISSING for cell in places)
    is_lone_text = sum(map(bool, cells)) == 1 and not any(places)
    if not is_missing or is_lone_text:
        return OtherRow(text, "title")
    return OtherRow(text, "missing", next((cell for cell in cells if cell not in MISSING), ""))


def not_a_number(line: int, cell: str) -> ValueError:
    """Explain a cell that should be a coordinate."""
    found = repr(cell[:40]) if cell else "an empty cell"
    return ValueError(
        f"line {line}: a coordinate must be a number, but there is {found}. Correct the row or "
        "remove it."
    )
