"""Tables of x, y and perhaps z, with one row per point."""

from pathlib import Path

import numpy as np
import pandas as pd

from skshape.arrays import FloatArray, IntArray
from skshape.curves import check_curve
from skshape.io.cells import restore_cell
from skshape.io.closure import edge_lengths
from skshape.io.contents import Contents, ReadObject
from skshape.io.tables.columns import Columns, find_columns
from skshape.io.tables.layout import Table, parse_numbers, split_table
from skshape.io.text import read_text

_TRUTHS = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}


def read_table(path: Path) -> Contents:
    """Read one curve per id, or the whole table as one curve."""
    table = split_table(read_text(path))
    columns = find_columns(table)
    points = parse_numbers(table, columns.coordinates)
    texts = _texts(table, columns)
    contents = Contents()
    parts: list[IntArray]
    if columns.keys:
        keys = pd.DataFrame({column: texts[column] for column in columns.keys})
        groups = keys.groupby(columns.keys, sort=False).ngroup().to_numpy()
        parts = np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1])
    else:
        parts = (
            _split_at_restarts(table, columns.counter)
            or _split_contours(points)
            or _split_at_gaps(points, table.lines)
        )
        contents.left_out["rows of level and count"] = len(points) - sum(map(len, parts))
    ids = [column for column in columns.keys if column != columns.label] or columns.keys
    for number, rows in enumerate(parts, start=1):
        first = {column: restore_cell(cells[rows[0]]) for column, cells in texts.items()}
        id = ":".join(first[column] for column in ids) or str(number)
        closed = None if columns.closed is None else _TRUTHS.get(first[columns.closed].lower())
        label, name = (None if i is None else first[i] for i in (columns.label, columns.name))
        if columns.closed is None:
            label = label or None
        if len(rows) == 1 and columns.keys:
            raise ValueError(
                f"line {table.lines[rows[0]]}: no other row has its id and label, "
                f"{[first[column] for column in columns.keys]}. Correct the row or remove it."
            )
        if np.ptp(points[rows], axis=0).any():
            check_curve(
                points[rows], closed=False, name=f"the curve at line {table.lines[rows[0]]}"
            )
        contents.objects.append(ReadObject(points[rows], closed, id, label, name))
    return contents


def _texts(table: Table, columns: Columns) -> dict[int, np.ndarray]:
    """Give the text columns. Those typed by hand are trimmed, and a blank means 'as above'."""
    texts = {}
    for column in (*columns.keys, columns.label, columns.name, columns.closed):
        if column is None or column in texts:
            continue
        texts[column] = table.cells[:, column]
        if columns.closed is None:
            cells = np.array([" ".join(cell.split()) for cell in texts[column]], object)
            texts[column] = cells[np.maximum.accumulate(np.arange(len(cells)) * (cells != ""))]
    return texts


def _split_at_restarts(table: Table, counter: int | None) -> list[IntArray]:
    """Split where the numbering of the points begins again, if it ever does."""
    if counter is None:
        return []
    numbers = table.cells[:, counter]
    is_first = numbers == numbers[0]
    starts = np.flatnonzero(is_first[:-1] & ~is_first[1:])
    return np.split(np.arange(len(numbers)), starts[1:]) if len(starts) > 1 else []


def _split_contours(points: FloatArray) -> list[IntArray]:
    """Split MATLAB's contour matrix, where a row of level and count heads each curve."""
    parts: list[IntArray] = []
    row = 0
    while row < len(points) and points.shape[1] == 2:
        count = points[row, 1]
        if count != int(count) or not 3 <= count < len(points) - row:
            return []
        parts.append(np.arange(row + 1, row + 1 + int(count)))
        edges = edge_lengths(points[row : parts[-1][-1] + 1])
        if edges[0] < 3 * edges[1:].max():
            return []
        row += 1 + int(count)
    return parts


def _split_at_gaps(points: FloatArray, lines: IntArray) -> list[IntArray]:
    """Split at the empty rows across which the points jump, or before which they close."""
    rows = np.arange(len(points))
    gaps = np.flatnonzero(np.diff(lines) > 1)
    edges = edge_lengths(points)
    if not len(gaps) or len(gaps) > len(points) / 3:
        return [rows]
    longest = np.delete(edges, gaps).max()
    cuts = [0]
    for gap in gaps.tolist():
        has_closed = (points[gap] == points[cuts[-1]]).all()
        if gap - cuts[-1] >= 2 and (has_closed or edges[gap] > 2 * longest):
            cuts.append(gap + 1)
    return np.split(rows, cuts[1:])
