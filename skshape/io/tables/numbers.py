"""Read coordinates, in the ways that programs and countries write numbers."""

import re
import unicodedata

import numpy as np

from skshape.arrays import FloatArray, IntArray

_NUMBER = re.compile(r"[-+\u2212]?(\d+([.,'\u00a0\u202f]\d+)*\.?|[.,]\d+)([eE][-+]?\d+)?")
_SPACE_IN_NUMBER = re.compile(r"(?<=\d)['\u2019\u00a0\u202f ](?=\d{3}\b)")
_GROUPED = {
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"),
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}


def is_number(cell: str) -> bool:
    """Tell whether a cell is written as a number, with a decimal point or comma."""
    return bool(_NUMBER.fullmatch(cell.strip()))


def parse_numbers(cells: np.ndarray, lines: IntArray) -> FloatArray:
    """Read cells (n_rows, n_columns) as numbers, with NaN for those that are not finite ones."""
    try:
        numbers = cells.astype(np.float64)
    except ValueError:
        numbers = np.array([_parse_plain(cell) for cell in cells.flat]).reshape(cells.shape)
    is_unread = any(is_number(_respell(cell)) for cell in cells[np.isnan(numbers)])
    if is_unread or _may_group_by_points(numbers):
        texts = [_respell(cell) for cell in cells.flat]
        mark = _grouping_mark(texts, lines)
        numbers = np.array([_parse(text, mark) for text in texts]).reshape(cells.shape)
    return np.where(np.isfinite(numbers), numbers, np.nan)


def _may_group_by_points(numbers: FloatArray) -> bool:
    """Tell whether small fractions stand beside hundreds, as if 1.200 were meant to exceed 981."""
    sizes = np.abs(numbers[np.isfinite(numbers)])
    fractions = sizes[sizes % 1 > 0]
    return len(fractions) > 0 and 1 < fractions.min() <= fractions.max() < 100 <= sizes.max()


def _parse_plain(cell: str) -> float:
    try:
        return float(cell) if cell and "," not in cell else np.nan
    except ValueError:
        return np.nan


def _respell(cell: str) -> str:
    return _SPACE_IN_NUMBER.sub(
        "", unicodedata.normalize("NFKC", cell.strip()).replace("\u2212", "-")
    )


def _parse(text: str, grouping_mark: str) -> float:
    if grouping_mark and _GROUPED[grouping_mark].fullmatch(text):
        text = text.replace(grouping_mark, "")
    return _parse_plain(text.replace(",", "."))


def _grouping_mark(texts: list[str], lines: IntArray) -> str:
    """Tell which mark, if any, groups thousands, or raise if the numbers do not show it."""
    places = [place for place, text in enumerate(texts) if _NUMBER.fullmatch(text)]
    for mark, other, name in ((",", ".", "comma"), (".", ",", "point")):
        marked = [place for place in places if mark in texts[place]]
        if not marked or not all(_GROUPED[mark].fullmatch(texts[place]) for place in marked):
            continue
        if any(other in texts[place] or texts[place].count(mark) > 1 for place in places):
            return mark
        if len(marked) < len(places):
            line = lines[marked[0] * len(lines) // len(texts)]
            raise _decimals_or_thousands(line, name, texts[marked[0]])
    return ""


def refuse_thousands(cells: np.ndarray, lines: IntArray) -> None:
    """Refuse coordinates that all look like 1,234, as grouped pixels and small decimals both do."""
    if cells.size and all(re.fullmatch(r"-?[1-9],\d{3}", cell.strip()) for cell in cells.flat):
        raise _decimals_or_thousands(lines[0], "comma", cells[0, 0])


def _decimals_or_thousands(line: int, mark: str, cell: str) -> ValueError:
    return ValueError(
        f"line {line}: the {mark} in {cell!r} could mark decimals or thousands. Save the numbers "
        "without grouping, or all with two or four decimals."
    )
