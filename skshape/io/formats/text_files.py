"""Tell apart the formats that are saved as .txt or .csv."""

from pathlib import Path

from skshape.io.contents import Contents
from skshape.io.options import ReadOptions
from skshape.io.tables.curves import read_table


def read_text_file(path: Path, options: ReadOptions) -> Contents:
    """Read a table."""
    return read_table(path)
