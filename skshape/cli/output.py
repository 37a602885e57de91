"""Tables on standard output, and the guard on output files."""

import csv
import json
import sys
from pathlib import Path
from typing import Any

from skshape.io import protect_cell
from skshape.io.formats import SUFFIXES


def print_table(rows: list[dict[str, Any]], style: str) -> None:
    """Print rows as a JSON list, or as CSV in which no text is a formula."""
    if style == "json":
        json.dump(rows, sys.stdout, indent=1, default=lambda number: number.item())
        print()
        return
    columns = dict.fromkeys(column for row in rows for column in row)
    writer = csv.DictWriter(sys.stdout, columns, lineterminator="\n")
    writer.writeheader()
    for row in rows:
        writer.writerow({k: protect_cell(v) if isinstance(v, str) else v for k, v in row.items()})


def check_output(path: Path, inputs: list[Path]) -> None:
    """Refuse, before any work is done, a file that cannot be written or that is being read."""
    if path.is_dir() or not path.parent.is_dir():
        raise ValueError(f"Cannot write {path}: give a file name in a folder that exists.")
    if not path.exists():
        return
    for source in inputs:
        # Reports and models are not read as shapes, so those in a folder may be replaced.
        is_data = source.is_dir() and path.suffix.lower() in SUFFIXES
        files = source.rglob("*") if is_data else [source]
        if any(file.exists() and file.samefile(path) for file in files):
            raise ValueError(
                f"{path} is among the inputs, and will not be overwritten. Choose another name."
            )
