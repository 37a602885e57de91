"""Turn the text of cells into numbers, truth values and missing values."""

import re
from collections.abc import Collection, Iterable
from typing import Any

from skshape.io.cells import restore_cell
from skshape.io.tables.numbers import is_number

MISSING = ("", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "None")
_TRUTHS = {"true": True, "false": False}
# A leading zero marks a code, and more than 15 digits would not survive as a float.
_WHOLE = re.compile(r"-?(0|[1-9]\d{0,14})")
_DECIMAL = re.compile(r"-?(0|[1-9]\d{0,14})?[.,]\d+([eE][-+]?\d+)?|-?\d[eE][-+]\d+")


def tidy(cell: str) -> str:
    """Remove the spaces that typing leaves, and the apostrophe that protects a cell."""
    return restore_cell(" ".join(cell.split()))


def are_names(cells: Collection[str]) -> bool:
    """Tell whether each cell is a new text, as in a list of specimens."""
    return len(set(cells)) == len(cells) > 1 and not any(map(is_number, cells))


def as_values(cells: Iterable[str]) -> list[Any]:
    """Read a column as numbers or truth values if all its cells are, and otherwise as text."""
    texts = [None if (text := tidy(cell)) in MISSING else text for cell in cells]
    given = set(filter(None, texts))
    values: dict[str | None, Any] = {}
    if all(text.lower() in _TRUTHS for text in given):
        values = {text: _TRUTHS[text.lower()] for text in given}
    elif all(map(_WHOLE.fullmatch, given)):
        values = {text: int(text) for text in given}
    elif all(_WHOLE.fullmatch(text) or _DECIMAL.fullmatch(text) for text in given):
        values = {text: float(text.replace(",", ".")) for text in given}
        # Codes such as 1.1 and 1.10 stay text, and so does 1,234, which could be either number.
        commas = [text for text in given if "," in text]
        pointed = [values[text] for text in given if "." in text]
        is_unclear = commas and all(re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", text) for text in commas)
        if is_unclear or len(set(pointed)) < len(pointed):
            values = {}
    return [values.get(text, text) for text in texts]
