"""Work out what each column of a table holds."""

import re
from typing import NamedTuple

import numpy as np

from skshape.io.contents import NotShapesError
from skshape.io.tables.layout import Table, is_number, parse_numbers
from skshape.io.vocabulary import LABEL_WORDS, OBJECT_WORDS, POINT_WORDS

_AXES = (("x", "lon", "long", "longitude", "easting"), ("y", "lat", "latitude", "northing"), ("z",))
_ADD_HEADER = "Add a header row such as id,x,y or x,y,z."


class Columns(NamedTuple):
    """Indices of columns, by role."""

    coordinates: list[int]
    keys: list[int]
    """Together they tell one curve from another."""
    label: int | None = None
    name: int | None = None
    closed: int | None = None
    counter: int | None = None
    """It numbers the points of each curve."""


def find_columns(table: Table) -> Columns:
    """Go by the header where it names x and y, and otherwise by what the columns hold."""
    n_columns = table.cells.shape[1]
    words = [_words(name) for name in table.header or [""] * n_columns]
    coordinates = _named_axes(words)
    known = [i for i in range(n_columns) if set(words[i]) & {*LABEL_WORDS, *OBJECT_WORDS}]
    counters = [i for i in range(n_columns) if set(words[i]) & set(POINT_WORDS)]
    if not coordinates:
        coordinates = _unnamed_axes(table, [i for i in range(n_columns) if i not in known])
    closed = words.index(["closed"]) if ["closed"] in words else None
    rest = [i for i in range(n_columns) if i not in (*coordinates, *counters, closed)]
    label = _first_with(LABEL_WORDS, words, rest)
    # A column that differs on every row numbers the points, whatever it is called.
    keys = [i for i in rest if i in known and len(set(table.cells[:, i])) <= len(table.cells) / 2]
    if not set(keys) - {label}:
        keys += [i for i in rest if i not in known and _is_in_blocks(table.cells[:, i])]
    elif label is None:
        keys += [i for i in rest if i not in known and _is_text_in_blocks(table.cells[:, i])]
    if not any(words[i] for i in coordinates if set(words[i]) & set(_AXES[0])):
        _refuse_other_tables(table, [i for i in rest if i not in keys])
    name = words.index(["name"]) if closed is not None and ["name"] in words else None
    counter = next((i for i in counters if i not in coordinates), None)
    return Columns(coordinates, keys, label, name, closed, counter)


def _words(name: str) -> list[str]:
    """Split a column's name, as in 'PosX (mm)' or 'cell_id', and drop its unit."""
    bare = re.sub(r"[(\[].*", "", name).strip() or name
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", bare).lower()
    return re.findall(r"[^\W\d_]+", re.sub(r"\b([xyz])(?=coord|pos|val)", r"\1 ", spaced))


def _named_axes(words: list[list[str]]) -> list[int]:
    axes = []
    for names in _AXES:
        having = [index for index, found in enumerate(words) if set(found) & set(names)]
        axes.append([index for index in having if len(words[index]) == 1] or having)
    if not (axes[0] and axes[1]) or axes[0] == axes[1]:
        return []
    if any(len(axis) > 1 for axis in axes):
        raise ValueError(
            f"it has {len(axes[0])} columns for x and {len(axes[1])} for y. Give one row per "
            "point, with the columns id,x,y."
        )
    return [axis[0] for axis in axes if axis]


def _unnamed_axes(table: Table, candidates: list[int]) -> list[int]:
    head = table.cells[:50]
    numeric = [i for i in candidates if np.mean([is_number(cell) for cell in head[:, i]]) >= 0.5]
    if len(numeric) < 2:
        raise NotShapesError(f"it has no columns of x and y coordinates. {_ADD_HEADER}")
    if len(numeric) == 2:
        return numeric
    values = dict(zip(numeric, parse_numbers(table, numeric).T, strict=True))
    numbering = [i for i in numeric if _is_numbering(values[i], is_first=i == numeric[0])]
    axes = [i for i in numeric if i not in numbering]
    is_nameless = table.header is not None and not any(table.header[i] for i in numbering)
    if len(numeric) == 3 and numbering and not is_nameless:
        raise ValueError(
            f"column {numbering[0] + 1} could be a coordinate, or could number the curves or the "
            f"points. {_ADD_HEADER}"
        )
    if len(axes) not in (2, 3):
        raise NotShapesError(
            f"it has {len(numeric)} columns of numbers, and which are x and y is not clear. Give "
            f"one row per point, with decimal points if commas part the columns. {_ADD_HEADER}"
        )
    return axes


def _is_numbering(values: np.ndarray, *, is_first: bool) -> bool:
    """Tell whether a column counts points, or stays at one whole number for each curve."""
    if (values != values.round()).any() or len(values) < 3:
        return False
    steps = np.diff(values)
    if not steps.any():
        return is_first
    counts_up = values[0] in (0, 1) and ((steps == 1) | (values[1:] == values[0])).all()
    return bool(counts_up and (steps == 1).mean() > 0.5) or _is_in_blocks(values)


def _is_in_blocks(cells: np.ndarray) -> bool:
    """Tell whether a column keeps each value for several rows, as the id of a curve does."""
    filled = cells[cells != ""] if cells.dtype == object else cells
    if 0 < len(filled) <= len(cells) / 3 and cells[0] != "":
        return True  # written once, at the top of each block
    starts = np.flatnonzero(np.concatenate([[True], cells[1:] != cells[:-1], [True]]))
    is_distinct = len(set(cells[starts[:-1]])) == len(starts) - 1
    return bool(np.diff(starts).min() >= 3 and is_distinct)


def _is_text_in_blocks(cells: np.ndarray) -> bool:
    return not is_number(cells[0]) and _is_in_blocks(cells)


def _first_with(
    vocabulary: tuple[str, ...], words: list[list[str]], among: list[int]
) -> int | None:
    return next((i for word in vocabulary for i in among if word in words[i]), None)


def _refuse_other_tables(table: Table, columns: list[int]) -> None:
    """Refuse a list of specimens and their measurements, which has a new text on each row."""
    for cells in table.cells[:50, columns].T:
        if len(set(cells)) == len(cells) and not any(map(is_number, cells)):
            raise NotShapesError(f"it has no columns named x and y. {_ADD_HEADER}")
