"""Turn the text of cells into numbers, truth values and missing values."""

import re
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np

from skshape.io.cells import restore_cell
from skshape.io.tables.numbers import is_number, parse_numbers
from skshape.io.vocabulary import as_label

MISSING = ("", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "None")
_TRUTHS = {"true": True, "false": False}
# A leading zero marks a code, and more than 15 digits would not survive as a float.
_CODE = re.compile(r"0\d.*|\+.*|\d{16,}|\d+[eE]\d+")
_WHOLE = re.compile(r"-?\d+")


def tidy(cell: str) -> str:
    """Remove the spaces that typing leaves, and the apostrophe that protects a cell."""
    return restore_cell(as_label(cell) or "")


def are_names(cells: Collection[str]) -> bool:
    """Tell whether each cell is a new text, as in a list of specimens."""
    return len(set(cells)) == len(cells) > 1 and not any(map(is_number, cells))


def as_values(cells: Iterable[str]) -> list[Any]:
    """Read a column as numbers or truth values if all its cells are, and otherwise as text."""
    texts = [None if (text := tidy(cell)) in MISSING else text for cell in cells]
    given = list(set(filter(None, texts)))
    values: dict[str | None, Any] = dict(zip(given, _convert(given), strict=True))
    return [values.get(text) for text in texts]


def _convert(texts: list[str]) -> list[Any]:
    if all(text.lower() in _TRUTHS for text in texts):
        return [_TRUTHS[text.lower()] for text in texts]
    if any(map(_CODE.fullmatch, texts)) or not all(is_number(t.replace(" ", "")) for t in texts):
        return texts
    if all(map(_WHOLE.fullmatch, texts)):
        return list(map(int, texts))
    try:
        numbers = parse_numbers(np.array(texts, object)[:, None], np.zeros(len(texts), int))[:, 0]
    except ValueError:  # 1,234 could be either number
        return texts
    pointed = numbers[["." in text for text in texts]]
    are_codes = len(set(pointed)) < len(pointed)  # as are 1.1 and 1.10
    return texts if are_codes or np.isnan(numbers).any() else numbers.tolist()
