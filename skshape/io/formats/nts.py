"""NTS files: the rectangular matrices of NTSYSpc, as the morphometrics programs write them."""

import re
from pathlib import Path

import numpy as np

from skshape.curves import is_simple
from skshape.io.contents import Contents, ReadObject
from skshape.io.options import ReadOptions, negate_y
from skshape.io.tables.numbers import is_number, parse_numbers
from skshape.io.tables.plausibility import is_ordered
from skshape.io.tables.values import MISSING
from skshape.io.text import read_text

_PARAMETERS = re.compile(
    r"1\s+(?P<rows>\d{1,9})(?P<row_labels>[LBE]?)\s+(?P<columns>\d{1,9})(?P<column_labels>L?)\s+"
    r"(0|1\s+(?P<missing>(?!DIM)\S+)|1)(\s+DIM\s*=\s*(?P<dims>[23]))?",
    re.IGNORECASE,
)


def read_nts(path: Path, options: ReadOptions) -> Contents:
    """Read one curve per row or, if there are only two or three columns, one in all."""
    lines = [
        (number, line.strip())
        for number, line in enumerate(read_text(path).split("\n"), start=1)
        if line.strip() and not line.lstrip().startswith(('"', "'"))
    ]
    if not lines or not (header := _PARAMETERS.fullmatch(lines[0][1])):
        raise ValueError("it lacks the line of parameters of an NTS file, as in: 1 20L 64 0 DIM=2.")
    n_rows, n_columns = int(header["rows"]), int(header["columns"])
    words = np.array([word for _, line in lines[1:] for word in line.split()], object)
    places: np.ndarray = np.repeat(
        [n for n, _ in lines[1:]], [len(line.split()) for _, line in lines[1:]]
    )
    style = header["row_labels"].upper()
    n_names = n_rows * (style == "L") + n_columns * bool(header["column_labels"])
    if len(words) != (n_promised := n_names + n_rows * (n_columns + (style in ("B", "E")))):
        raise ValueError(
            f"line {lines[0][0]}: it promises {n_promised:,} labels and numbers, but "
            f"{len(words):,} follow. A label may not hold a space."
        )
    names = words[:n_rows] if style == "L" else np.arange(1, n_rows + 1)
    cells, places = (array[n_names:].reshape(n_rows, -1) for array in (words, places))
    if style in ("B", "E"):  # each label at the beginning or the end of its row
        column = 0 if style == "B" else -1
        names, cells = cells[:, column], np.delete(cells, column, axis=1)
    numbers = parse_numbers(cells, places[:, 0])
    for row, column in np.argwhere(np.isnan(numbers)):
        if cells[row, column] not in (*MISSING, header["missing"]):
            raise ValueError(f"line {places[row, column]}: {cells[row, column]!r} is not a number.")
    if is_number(header["missing"] or ""):
        numbers[numbers == float(header["missing"].replace(",", "."))] = np.nan
    n_dims = n_columns if n_columns <= 3 else int(header["dims"] or 2)
    if n_dims < 2 or n_columns % n_dims:
        raise ValueError(f"its {n_columns} columns are not points in {n_dims}-D. Give DIM=3.")
    specimens = numbers[None] if n_columns <= 3 else numbers.reshape(n_rows, -1, n_dims)
    contents = Contents()
    for name, points in zip(names, specimens, strict=False):
        vertices = points[np.isfinite(points).all(axis=1)]
        contents.left_out["missing points"] += len(points) - len(vertices)
        vertices = negate_y(vertices) if options.is_y_down(usually=False) else vertices
        contents.objects.append(ReadObject(vertices, None, str(name)))
    curves = [found.vertices for found in contents.objects[:50]]
    if not is_ordered(curves) or 2 * sum(is_simple(c, closed=False) for c in curves) < len(curves):
        raise ValueError("its landmarks do not run along a curve.")
    return contents
