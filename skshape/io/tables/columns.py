"""Work out which columns of a table hold the coordinates."""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np

from skshape.arrays import FloatArray
from skshape.io.contents import NotShapesError
from skshape.io.options import Column, ReadOptions
from skshape.io.tables.layout import Block, Layout
from skshape.io.tables.numbers import is_number, parse_numbers
from skshape.io.vocabulary import LABEL_WORDS, OBJECT_WORDS, POINT_WORDS

NAME_THEM = "Name them with coordinate_columns=, or add a header such as id,x,y."
_AXES = (
    ("x", "lon", "lng", "long", "longitude", "easting"),
    ("y", "lat", "latitude", "northing"),
    ("z",),
)
_ARRAY_AXES = (("col", "row"), ("column", "row"), ("c", "r"), ("axis-1", "axis-0"))
_KNOWN_WORDS = {*LABEL_WORDS, *OBJECT_WORDS, *POINT_WORDS}
_FEWEST_IN_A_ROW = 16  # unnamed numbers that can be a curve


class Coordinates(NamedTuple):
    """Where a table's points are."""

    columns: list[int]
    """Point by point, x then y and perhaps z."""
    n_dims: int | None
    """None for a run of unnamed columns, whose order the numbers must show."""
    is_named: bool = True
    is_y_down: bool = False
    are_degrees: bool = False

    @property
    def is_wide(self) -> bool:
        """Whether a row holds several points."""
        return len(self.columns) > 3


def split_name(name: str) -> list[str]:
    """Split a column's name, as in 'PosX (mm)' or 'cell_id', and drop its unit."""
    bare = re.sub(r"[(\[].*", "", name).strip() or name
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", bare).lower()
    return re.findall(r"[^\W\d_]+", re.sub(r"\b([xyz])(?=coord|pos|val)", r"\1 ", spaced))


def locate(column: Column, header: list[str], option: str) -> int:
    """Give the position of a column that the user named."""
    if not isinstance(column, str):
        if -len(header) <= column < len(header):
            return int(column) % len(header)
    elif column in header:
        return header.index(column)
    elif column.casefold() in (folded := [name.casefold() for name in header]):
        return folded.index(column.casefold())
    has = f"the columns {', '.join(header[:20])}" if any(header) else "no header"
    raise NotShapesError(
        f"{option}= asks for the column {column!r}, but it has {has}. Give a name, or a position "
        f"from 0 to {len(header) - 1}."
    )


def find_coordinates(
    header: list[str], block: Block, layout: Layout, options: ReadOptions
) -> Coordinates:
    """Go by the user, else by a header that names x and y, else by what the columns hold."""
    if (chosen := options.coordinate_columns) is not None:
        columns = [locate(column, header, "coordinate_columns") for column in chosen]
        has_z = len(columns) == 3 or "z" in split_name(header[columns[:3][-1]])
        if len(set(columns)) < len(columns) or len(columns) % (2 + has_z):
            raise ValueError("coordinate_columns= must list x, y and perhaps z for each point.")
        return Coordinates(columns, 2 + has_z)
    taken = [locate(column, header, "id_columns") for column in options.id_columns or ()]
    if options.label_column is not None:
        taken.append(locate(options.label_column, header, "label_column"))
    free = {index: name for index, name in enumerate(header) if index not in taken}
    return _named_axes(free, block) or _unnamed_axes(free, block, layout)


def _named_axes(names: dict[int, str], block: Block) -> Coordinates | None:
    words = {index: split_name(name) for index, name in names.items()}
    axes = [[index for index in words if set(words[index]) & set(axis)] for axis in _AXES]
    if len(axes[0]) == len(axes[1]) + 1:  # R calls a column of row names X
        axes[0] = [i for i in axes[0] if not (names[i] == "X" and _is_row_names(block, i))]
    if not (axes[0] and axes[1]) or axes[0] == axes[1]:
        places = {name.lower(): index for index, name in names.items() if name.lower() != "axis-2"}
        for x, y in _ARRAY_AXES if len(places) == len(names) else ():
            if x in places and y in places:
                return Coordinates([places[x], places[y]], 2, is_y_down=True)
        return None
    are_many = len(axes[0]) > 3
    for is_wanted in (
        lambda index: are_many and _is_numbered(names[index]) and len(words[index]) == 1,
        lambda index: words[index] in (["x"], ["y"], ["z"]) and not _is_numbered(names[index]),
        lambda index: len(words[index]) == 1,
    ):
        if all(wanted := [list(filter(is_wanted, axis)) for axis in axes[:2]]):
            axes = [*wanted, list(filter(is_wanted, axes[2])) or axes[2]]
            break
    xs, ys, zs = axes
    are_alike = len({tuple(words[index]) for index in xs}) == 1 or len(xs) > 3
    if len(xs) != len(ys) or not are_alike:
        listed = ", ".join(names[index] for index in sorted(xs + ys)[:8])
        raise ValueError(
            f"it has {len(xs)} columns for x and {len(ys)} for y: {listed}. Choose among them "
            "with coordinate_columns=."
        )
    axes = axes if len(zs) == len(xs) else axes[:2]
    if len({tuple(words[index]) for index in xs}) == 1:  # x10 may have been sorted before x2
        axes = [sorted(axis, key=lambda index: _numbers_in(names[index])) for axis in axes]
    columns = [index for point in zip(*axes, strict=True) for index in point]
    are_degrees = bool({"lat", "latitude"} & set(words[ys[0]]))
    return Coordinates(columns, len(axes), are_degrees=are_degrees)


def _is_numbered(name: str) -> bool:
    return bool(_numbers_in(name))


def _numbers_in(name: str) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d{1,9}", name)]


def _is_row_names(block: Block, column: int) -> bool:
    return not any(is_number(cell) and not cell.isdigit() for cell in block.cells[:50, column])


def _unnamed_axes(names: dict[int, str], block: Block, layout: Layout) -> Coordinates:
    head = block.cells[:50]
    numeric = [i for i in names if 2 * sum(map(is_number, head[:, i])) >= (head[:, i] != "").sum()]
    numeric = [index for index in numeric if (block.cells[:, index] != "").any()]
    if layout.header is not None:  # a column that the header leaves nameless is an index
        numeric = [i for i in numeric if not re.fullmatch(r"(Unnamed: \d+)?", names[i])]
    stems = {index: re.sub(r"\d+", "", names[index]) for index in numeric}
    if len(numeric) >= _FEWEST_IN_A_ROW:
        stem, count = Counter(stems.values()).most_common(1)[0]
        if count >= _FEWEST_IN_A_ROW:
            return Coordinates([i for i in numeric if stems[i] == stem], None, is_named=False)
    numbers = parse_numbers(block.cells[:, numeric], block.lines)
    is_point = np.isfinite(numbers).sum(axis=1) >= 2
    values = {i: v[np.isfinite(v)] for i, v in zip(numeric, numbers[is_point].T, strict=True)}
    numeric = [index for index in numeric if 2 * len(values[index]) > is_point.sum()]
    counting = [i for i in numeric if _counts(values[i], is_first=i == numeric[0])]
    if len(numeric) == 3 and not counting and _is_time(*(values[index] for index in numeric)):
        counting = numeric[2:]
    if len(numeric) == 2:
        counting = [index for index in counting if set(split_name(names[index])) & _KNOWN_WORDS]
    axes = [index for index in numeric if index not in counting]
    if len(axes) > 2:
        axes = [index for index in axes if not set(split_name(names[index])) & _KNOWN_WORDS]
    if len(axes) < 2 and len(numeric) != 3:
        raise NotShapesError(f"it has no columns of x and y coordinates. {NAME_THEM}")
    are_alike = len({stems[index] for index in numeric}) == 1
    if len(numeric) == 3 and counting and (are_alike or len(axes) < 2):
        is_id = counting == numeric[:1] and is_in_blocks(values[numeric[0]])
        if not (is_id and np.ptp(values[numeric[0]]) and np.any(values[numeric[1]] % 1)):
            raise ValueError(
                f"column {counting[0] + 1} could be a coordinate, or could number the curves or "
                "the points. Say which with coordinate_columns=, such as [1, 2] for the second "
                "and third columns, or add a header such as id,x,y or x,y,z."
            )
    is_title = layout.separator == " " and '"' not in layout.header_line
    is_unlike = len({stems[index] for index in axes}) > 1 and not is_title
    if len(axes) not in (2, 3) or (len(axes) == 3 and is_unlike):
        raise NotShapesError(
            f"it has {len(numeric)} columns of numbers, and which are x and y is not clear. "
            f"{NAME_THEM} If commas part the columns, use decimal points."
        )
    return Coordinates(axes, len(axes), is_named=False)


def _counts(values: FloatArray, *, is_first: bool) -> bool:
    """Tell whether a column counts points or time, or keeps one whole number for each curve."""
    if len(values) < 3:
        return False
    steps = np.diff(values)
    is_whole = not np.any(values % 1)
    if not steps.any():
        return is_first or (is_whole and values[0] != 0)
    if is_first and len(values) >= 8:
        ticks = steps[values[1:] > values[0]]
        if 2 * len(ticks) > len(steps) and ticks.min() > 0:
            return is_whole or np.ptp(ticks) < 0.2 * ticks.max()
    counts_up = values[0] in (0, 1) and ((steps == 1) | (values[1:] == values[0])).all()
    return is_whole and bool((counts_up and (steps == 1).mean() > 0.5) or is_in_blocks(values))


def _is_time(x: FloatArray, y: FloatArray, third: FloatArray) -> bool:
    """Tell a third column that rises evenly as a helix's z does, but in quite other units."""
    size, rise = float(max(np.ptp(x), np.ptp(y))), float(np.ptp(third))
    is_unlike = not size / 20 < rise < 20 * size or (np.any(x % 1) and not np.any(third % 1))
    return bool(rise > 0 and is_unlike and _counts(third, is_first=True))


def is_in_blocks(values: np.ndarray) -> bool:
    """Tell whether a column keeps each value for several rows, as the id of a curve does."""
    starts = np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1]]))
    return bool(np.diff(starts, append=len(values))[: max(1, len(starts) - 1)].min() >= 3)
