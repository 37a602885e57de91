"""Tables on standard output, and notes on standard error."""

import csv
import io
import json
import math
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any, TextIO

import skshape

Rows = list[dict[str, Any]]


def note(args: Namespace, text: str) -> None:
    """Tell the user something, unless they asked for quiet."""
    if not args.quiet:
        print(text, file=sys.stderr)


def as_rows(table: Any) -> Rows:
    """Give a DataFrame's rows, with None for what is missing."""
    return table.astype(object).where(table.notna(), None).to_dict("records")


def print_table(table: Any, style: str, file: TextIO | None = None) -> None:
    """Print rows or a DataFrame as a JSON list, or as CSV in which no text is a formula."""
    file = file or sys.stdout
    if not isinstance(table, list):
        table = as_rows(table)
    if style == "json":  # which has no NaN or infinity
        table = [{k: None if _is_not_finite(v) else v for k, v in row.items()} for row in table]
        json.dump(table, file, indent=1, default=_plain)
        print(file=file)
        return
    columns = list(dict.fromkeys(column for row in table for column in row))
    protect, writer = skshape.io.protect_cell, csv.writer(file, lineterminator="\n")
    for cells in (columns, *(map(row.get, columns) for row in table)):
        writer.writerow(protect(cell) if isinstance(cell, str) else cell for cell in cells)


def write_table(path: Path, table: Any) -> None:
    """Write a table whole or not at all, as JSON if its name says so and otherwise as CSV."""
    text = io.StringIO()
    print_table(table, "json" if path.suffix.lower() == ".json" else "csv", text)
    with skshape.io.atomic_write(path) as file:
        file.write(text.getvalue().encode(errors="replace"))


def _is_not_finite(value: Any) -> bool:
    return isinstance(value, float) and not math.isfinite(value)


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)
