"""Tell apart the formats that are saved as .txt or .csv."""

import itertools
from contextlib import closing
from pathlib import Path

from skshape.io.contents import BlankError, Contents
from skshape.io.formats.cellpose import is_cellpose, read_cellpose
from skshape.io.formats.napari import is_napari, read_napari
from skshape.io.options import ReadOptions
from skshape.io.tables.curves import read_table
from skshape.io.text import read_blocks

_HEAD = 65_536


def read_text_file(path: Path, options: ReadOptions) -> Contents:
    """Read a program's own layout where the first lines show one, and otherwise a table."""
    with closing(read_blocks(path)) as rest:
        first = next(rest, "")
        head = first[: first.find("\n", _HEAD) + 1 or None]
        blocks = itertools.chain([first], rest)
        if not first.strip():
            raise BlankError("it is empty: it has no rows of x and y coordinates.")
        if is_cellpose(head, path):
            return read_cellpose("".join(blocks), path, options)
        if is_napari(head):
            return read_napari(blocks, options)
        return read_table(blocks, options)
