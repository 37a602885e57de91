"""Find the table in a text file: its separator, its header and its numbers."""

import csv
import io
import itertools
import re
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd

from skshape.arrays import FloatArray, IntArray
from skshape.io.contents import NotShapesError
from skshape.io.limits import MAX_FILE_VERTICES, check_limit

_SEPARATORS = ("\t", ";", "|", " ", ",")
_NUMBER = re.compile(r"[-+\u2212]?(\d+([.,'\u00a0\u202f]\d+)*\.?|[.,]\d+)([eE][-+]?\d+)?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_UNIT = re.compile(r"[(\[]?([a-zµμ]?m|px|pixels?|microns?|in|deg|-)?[)\]]?", re.IGNORECASE)
_LINES_SAMPLED = 200
_NO_ROWS = "it has no rows of x and y coordinates."


class Table(NamedTuple):
    """The rows of a table as text, without the empty ones."""

    header: list[str] | None
    cells: np.ndarray
    """Strings, (n_rows, n_columns)."""
    lines: IntArray
    """The line of the file on which each row stands."""


def is_number(cell: str) -> bool:
    """Tell whether a cell is written as a number, with a decimal point or comma."""
    return bool(_NUMBER.fullmatch(cell.strip()))


def split_table(text: str) -> Table:
    """Cut text into cells, passing over titles, comments and empty rows."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")
    check_limit(text.count("\n"), MAX_FILE_VERTICES, "lines")
    lines = text.split("\n")
    numbers = [n for n, line in enumerate(lines) if line.strip(' \t,;|"\u00a0')]
    sample = [lines[number] for number in numbers[:_LINES_SAMPLED]]
    separator = max(_SEPARATORS, key=lambda separator: _score(sample, separator))
    rows = [_split(line, separator) for line in sample]
    first = _first_row(rows, separator)
    width = max(len(row) for row in rows[first : first + 5])
    above = first - 1 - (first > 1 and _names_axes(rows[first - 2]) > _names_axes(rows[first - 1]))
    header = _header(rows[above], width, separator) if first else None
    repeated = sample[above] if header else None
    numbers = [n for n in numbers[first:] if lines[n] != repeated and not _is_remark(lines[n])]
    if not numbers:
        raise NotShapesError(_NO_ROWS)
    cells = _read_cells([lines[number] for number in numbers], numbers, separator)
    is_used = (cells != "").any(axis=0)
    if header is not None:
        header = [*header, *[""] * cells.shape[1]][: cells.shape[1]]
        is_used |= np.array(header) != ""
        header = [name for name, used in zip(header, is_used, strict=True) if used]
    return Table(header, cells[:, is_used], np.array(numbers) + 1)


def _is_remark(line: str) -> bool:
    return line.startswith(("# ", "% ", "//", "```"))


def _split(line: str, separator: str) -> list[str]:
    if separator == " ":
        line = line.replace("\t", " ").strip()
    return [
        cell.strip()
        for cell in next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True))
    ]


def _has_point(row: list[str]) -> bool:
    return sum(map(is_number, row)) >= 2


def _names_axes(row: list[str]) -> bool:
    return {"x", "y"} <= {cell.lower() for cell in row}


def _score(sample: list[str], separator: str) -> tuple[int, bool, float]:
    """Rank a separator by the rows with two numbers, a header, and the share of numeric cells."""
    rows = [_split(line, separator) for line in sample]
    points = list(filter(_has_point, rows))
    cells = [cell for row in points for cell in row if cell]
    is_deliberate = separator in "\t;|"
    share = 1.0 if is_deliberate else sum(map(is_number, cells)) / max(1, len(cells))
    return len(points), any(map(_names_axes, rows)), share


def _first_row(rows: list[list[str]], separator: str) -> int:
    """Find where the data begin: after a header with x and y, or at the first typical row."""
    for index, (row, below) in enumerate(itertools.pairwise(rows)):
        if _names_axes(row) and not any(map(is_number, row)) and not _names_axes(below):
            is_units = len(below) <= len(row) and all(map(_UNIT.fullmatch, below))
            return index + 1 + (is_units and index + 2 < len(rows))
    if _is_numbered_header(rows):
        return 1
    shapes = [
        (next(i for i, cell in enumerate(row) if is_number(cell)), sum(map(is_number, row)))
        if _has_point(row) and not _is_remark(f"{row[0]} ")
        else None
        for row in rows
    ]
    if not any(shapes):
        raise NotShapesError(_NO_ROWS)
    typical = Counter(filter(None, shapes)).most_common(1)[0][0]
    first = shapes.index(typical)
    while first and _is_damaged_row(rows[first - 1], rows[first], separator):
        first -= 1
    return first


def _is_numbered_header(rows: list[list[str]]) -> bool:
    """Tell pandas' default column names, 0 and 1, from a point."""
    if len(rows) < 3 or [cell for cell in rows[0] if cell] not in (["0", "1"], ["0", "1", "2"]):
        return False
    return not rows[0][0] or all("." in cell for row in rows[1:] for cell in row)


def _is_damaged_row(row: list[str], below: list[str], separator: str) -> bool:
    """Tell a bad row of data, which must be reported, from a title."""
    if _is_remark(f"{row[0]} "):
        return False
    if len(row) != len(below):
        return _has_point(row) and is_number(row[0])
    if any(cell.lower() in ("nan", "na", "n/a", "inf") for cell in row):
        return True
    return is_number(row[0]) if separator == " " else any(map(is_number, row))


def _header(row: list[str], width: int, separator: str) -> list[str] | None:
    """Give the row above the data as column names, unless it is a title."""
    names = [row[0].lstrip("#% "), *row[1:]]
    if separator == " ":
        names = [name for name in names if name and name[0] not in "(["]
    if sum(map(bool, names)) < 2 or (separator == " " and len(names) > width):
        return None
    return ["", *names] if len(names) == width - 1 else names


def _read_cells(lines: list[str], numbers: list[int], separator: str) -> np.ndarray:
    most = max(
        len(line.split()) if separator == " " else line.count(separator) + 1 for line in lines
    )
    check_limit(most * len(lines), 4 * MAX_FILE_VERTICES, "cells")
    try:
        frame = pd.read_csv(
            io.StringIO("\n".join(lines)),
            sep=r"\s+" if separator == " " else separator,
            names=range(most),
            dtype=object,
            na_filter=False,
            skipinitialspace=separator != "\t",
        )
    except pd.errors.ParserError:
        frame = pd.DataFrame()
    if len(frame) != len(lines):
        line = next((n for n, text in zip(numbers, lines, strict=True) if text.count('"') % 2), 0)
        raise ValueError(f"line {line + 1}: a quotation mark is not closed on its line.")
    return frame.to_numpy()


def parse_numbers(table: Table, columns: list[int]) -> FloatArray:
    """Read columns as finite numbers, or name the first cell that is not one."""
    cells = table.cells[:, columns]
    with suppress(ValueError):
        if np.isfinite(numbers := cells.astype(np.float64)).all():
            return numbers
    texts = [cell.strip().replace("\u2212", "-") for cell in cells.ravel()]
    texts = [re.sub(r"(?<=\d)['\u00a0\u202f ](?=\d{3}\b)", "", text) for text in texts]
    is_grouping = _commas_group_digits(texts, table.lines)
    numbers = np.full(len(texts), np.nan)
    for index, text in enumerate(texts):
        if is_grouping and _GROUPED.fullmatch(text):
            text = text.replace(",", "")
        elif re.fullmatch(r"[-+]?\d{1,3}(\.\d{3})+,\d+", text):
            text = text.replace(".", "")
        with suppress(ValueError):
            numbers[index] = float(text.replace(",", "."))
        if not np.isfinite(numbers[index]):
            found = repr(cells.flat[index][:40]) if text else "an empty cell"
            raise ValueError(
                f"line {table.lines[index // len(columns)]}: a coordinate must be a number, but "
                f"there is {found}. Correct the row or remove it."
            )
    return numbers.reshape(cells.shape)


def _commas_group_digits(texts: list[str], lines: IntArray) -> bool:
    """Tell whether 1,234 is a thousand and more, or raise if the file does not show it."""
    with_comma = [index for index, text in enumerate(texts) if "," in text]
    if not with_comma or not all(_GROUPED.fullmatch(texts[index]) for index in with_comma):
        return False
    if any("." in text or text.count(",") > 1 for text in texts):
        return True
    if len(with_comma) == len(texts):
        return False
    first = with_comma[0]
    raise ValueError(
        f"line {lines[first * len(lines) // len(texts)]}: the comma in {texts[first]!r} could mark "
        "decimals or thousands. Save the numbers with a decimal point and no grouping."
    )
