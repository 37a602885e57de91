"""Find the table in a text: its separator, its header, and the line on which its rows begin."""

import csv
import io
import itertools
import re
from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd

from skshape.arrays import IntArray
from skshape.io.contents import BlankError, NotShapesError, SpecimenTableError
from skshape.io.limits import MAX_FILE_VERTICES, check_limit
from skshape.io.tables.numbers import is_number, parse_numbers
from skshape.io.tables.values import MISSING
from skshape.io.vocabulary import LABEL_WORDS, OBJECT_WORDS

NO_ROWS = "it has no rows of x and y coordinates."
_SEPARATORS = ("\t", ";", "|", " ", ",")
_BLANKS = ' \t,;|"\u00a0\x1a'
_UNIT = re.compile(r"[(\[]?([a-zµμ]?m|px|pixels?|microns?|in|deg|-)?[)\]]?", re.IGNORECASE)
_REMARK = re.compile(r'["\t ]*(#(?![A-Z/0]+[!?]|N/A)|%|//|```)')  # but not #DIV/0!
_DIGITS = re.compile(r"-?[\d.]+(e[-+]\d+)?")
_LINES_SAMPLED = 200
_CELLS_SAMPLED = 40


class Layout(NamedTuple):
    """How a table is written."""

    separator: str
    header: list[str] | None
    header_line: str
    """The header as it is written, so that it is known when it comes again."""
    start: int
    """How many lines stand above the first row."""


class Block(NamedTuple):
    """Some lines of a table, without the empty ones."""

    cells: np.ndarray
    """Strings, (n_rows, n_columns)."""
    lines: IntArray
    """The line of the file on which each row stands."""
    texts: list[str]


def is_remark(line: str) -> bool:
    """Tell whether a line begins as a comment does. It is a row all the same if it has a point."""
    return bool(_REMARK.match(line))


def is_title(row: list[str], separator: str) -> bool:
    """Tell a title with one number, such as Specimen 12, from a point with one bad coordinate."""
    if row[0].lower() in ("na", "nan", "inf", "infinity", "null", "none"):
        return False
    if separator == " ":
        return bool(re.match(r"[^\W\d]", row[0]))
    return bool(re.fullmatch(r"[^\W\d]{2}[^\d/]*", row[0])) and "".join(row[1:]).isdigit()


def names_axes(row: list[str]) -> bool:
    """Tell whether a row has the cells x and y."""
    return {"x", "y"} <= {cell.lower() for cell in row}


def find_layout(text: str) -> Layout:
    """Judge a table by its first lines."""
    lines = (line for line in enumerate(io.StringIO(text)) if line[1].strip(_BLANKS + "\n"))
    sampled = {n: line.rstrip("\n") for n, line in itertools.islice(lines, _LINES_SAMPLED)}
    sample = list(sampled.values())
    if len({_DIGITS.sub("0", line) for line in sample[15:40]}) == 1:  # the rows have begun
        sample = sample[:40]
    used = [s for s in _SEPARATORS if any(s in line for line in sample)] or [","]
    separator = max(used, key=lambda separator: _score(sample, separator))
    rows = [_split(line, separator) for line in sample]
    first = _first_row([row[:_CELLS_SAMPLED] for row in rows], separator)
    start = list(sampled)[first]
    above = first - 1 - (first > 1 and _is_subheading(rows[first - 1], rows[first - 2]))
    if first and sample[above].count('"') % 2 and separator != " " and _has_point(rows[above]):
        raise ValueError(f"line {start}: a quotation mark is not closed on its line.")
    points = [row for row in rows[first : first + 20] if _has_point(row)] or [rows[first]]
    header = _header(rows[above], points, separator) if first else None
    if header is None:
        return Layout(separator, None, "", start)
    return Layout(separator, [""] * _has_row_names(header, points) + header, sample[above], start)


def _is_subheading(row: list[str], above: list[str]) -> bool:
    """Tell a row of units or remarks that stands between the header and the data."""
    is_units = len(row) == len(above) and all(map(_UNIT.fullmatch, row))
    return is_units or names_axes(above) > names_axes(row)


def _split(line: str, separator: str) -> list[str]:
    if separator == " ":
        line = line.replace("\t", " ").strip()
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:  # a long line, and the wrong separator
        return [line]
    return [cell.strip() for cell in cells]


def _has_point(row: list[str]) -> bool:
    return sum(map(is_number, row[:_CELLS_SAMPLED])) >= 2


def _score(sample: list[str], separator: str) -> tuple[bool, bool, float, int]:
    """Rank a separator by whether it gives points, a header, and cells that are numbers."""
    rows = [_split(line[:2000], separator)[:_CELLS_SAMPLED] for line in sample]
    points = list(filter(_has_point, rows))
    cells = [cell for row in points for cell in row if cell]
    is_deliberate = separator in "\t;|"
    share = 1.1 if is_deliberate else sum(map(is_number, cells)) / max(1, len(cells))
    # Spaces within the names of a header make no header of it.
    has_header = any(
        names_axes(row) and (separator != " " or "\t" not in line)
        for row, line in zip(rows, sample, strict=True)
    )
    return (
        2 * len(points) > len(rows),
        has_header and bool(points),
        share * len(points),
        len(points),
    )


def _first_row(rows: list[list[str]], separator: str) -> int:
    """Find where the data begin: after a header with x and y, or at the first typical row."""
    for index, (row, below) in enumerate(itertools.pairwise(rows)):
        if len(row) == len(below) > 1 and all(map(is_number, row + below)):
            break
        if names_axes(row) and not any(map(is_number, row)) and not names_axes(below):
            is_units = len(below) <= len(row) and all(map(_UNIT.fullmatch, below))
            return index + 1 + (is_units and index + 2 < len(rows))
    shapes = [
        (next(i for i, cell in enumerate(row) if is_number(cell)), sum(map(is_number, row)))
        if _has_point(row)
        else None
        for row in rows
    ]
    if not any(shapes):
        if len(rows) == 1 and names_axes(rows[0]):
            raise BlankError(NO_ROWS)
        is_table = separator != " " and len(rows) > 1 and len(rows[0]) == len(rows[-1]) > 1
        is_list = is_table and not any(map(is_number, rows[0])) and not names_axes(rows[0])
        raise (SpecimenTableError if is_list else NotShapesError)(NO_ROWS)
    typical = Counter(filter(None, shapes)).most_common(1)[0][0]
    first = shapes.index(typical)
    while first and _is_data(rows[first - 1], rows[first], separator):
        first -= 1
    if first and len(rows[first - 1]) == len(rows[first]) > 2 and all(rows[first - 1]):
        return first
    return first + _is_numbered_header(rows[first], rows[first + 1 :])


def _is_data(row: list[str], below: list[str], separator: str) -> bool:
    """Tell a row of data that is unlike the rest, and may be damaged, from a title."""
    n_numbers = sum(map(is_number, row))
    if len(row) != len(below):
        return n_numbers >= 8 or (n_numbers >= 2 and is_number(row[0]))
    if n_numbers >= 2:
        return not (is_remark(row[0]) and is_number(below[0]))
    if any(cell and cell in (*MISSING, "inf") for cell in row):
        return True
    if n_numbers != 1 or is_remark(row[0]):
        return False
    return not (is_title(row, separator) and (is_number(below[0]) or separator == " "))


def _is_numbered_header(row: list[str], below: list[list[str]]) -> bool:
    """Tell default column names, such as pandas' 0 and 1, from a point."""
    columns = [index for index, cell in enumerate(row) if is_number(cell)]
    names = [row[index] for index in columns]
    if not below or len(names) < 2 or names[0] not in ("0", "1"):
        return False
    if names != [str(int(names[0]) + step) for step in range(len(names))]:
        return False
    words = {*LABEL_WORDS, *OBJECT_WORDS}
    if len(names) > 3 or (not row[0] and below[0][0]) or any(c.lower() in words for c in row):
        return True
    shift = len(below[0]) - len(row)  # row names
    cells = [[r[i + shift] for i in columns] for r in below if len(r) == len(below[0]) >= len(row)]
    if shift == 1 or len(cells) < 3:
        return shift == 1
    points = parse_numbers(np.array([names, *cells], object), np.zeros(len(cells) + 1, int))
    steps = np.linalg.norm(np.diff(points, axis=0), axis=1)
    if np.isnan(steps[:2]).any():
        return False
    is_whole = not np.any(points % 1 > 0)
    return bool(steps[0] > (3 if is_whole else 1.5) * np.nanquantile(steps[1:], 0.9))


def _header(row: list[str], points: list[list[str]], separator: str) -> list[str] | None:
    """Give the row above the data as column names, unless it is a title."""
    names = [row[0].lstrip("#% "), *row[1:]]
    if separator == " ":
        names = names[not names[0] and bool(row[0]) :]
        names = [name for name in names if not name.startswith(("(", "["))]
    if sum(map(bool, names)) < 2 or sum(map(is_number, names)) == 1:
        return None
    if separator == " " and not names_axes(names):
        width = max(map(len, points))
        if len(names) != width and not _has_row_names(names, points):
            return None
    return names


def _has_row_names(header: list[str], points: list[list[str]]) -> bool:
    """Tell whether the header lacks a name for the first column, as R writes it."""
    firsts = [row[0] for row in points]
    return (
        all(len(row) == len(header) + 1 for row in points)
        and any(row[-1] for row in points)
        and len(set(firsts)) == len(firsts)
        and all(first.isdigit() or not is_number(first) for first in firsts)
    )


def split_block(text: str, first_line: int, layout: Layout) -> Block:
    """Cut whole lines into cells. The first of them is line ``first_line`` of the file."""
    lines = text.replace("\ufeff", "").split("\n")
    places = [
        place
        for place, line in enumerate(lines)
        if line.strip(_BLANKS) and first_line + place > layout.start
    ]
    texts = [lines[place] for place in places]
    numbers = np.array(places, np.int64) + first_line
    separator, width = layout.separator, len(layout.header or ())
    if not texts:
        return Block(np.empty((0, width), object), numbers, texts)
    if separator == " ":
        most = max(len(line.split()) for line in texts)
    else:
        most = max(line.count(separator) for line in texts) + 1
    check_limit(most * len(texts), MAX_FILE_VERTICES, "cells in a few lines of unlike lengths")
    try:
        frame = pd.read_csv(
            io.StringIO("\n".join(texts)),
            sep=r"\s+" if separator == " " else separator,
            names=range(max(most, width)),
            dtype=object,
            na_filter=False,
            skipinitialspace=separator != "\t",
        )
    except pd.errors.ParserError:
        frame = pd.DataFrame()
    if len(frame) != len(texts):
        line = next((n for n, text in zip(numbers, texts, strict=True) if text.count('"') % 2), 0)
        raise ValueError(f"line {line}: a quotation mark is not closed on its line.")
    return Block(frame.to_numpy(copy=True), numbers, texts)
