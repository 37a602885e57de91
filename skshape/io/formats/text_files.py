"""Tell apart the formats that are saved as .txt or .csv."""

import itertools
from collections import Counter
from contextlib import closing
from pathlib import Path

from skshape.io.contents import Contents
from skshape.io.formats.cellpose import is_cellpose, read_cellpose
from skshape.io.formats.napari import is_napari, read_napari
from skshape.io.formats.via import is_via_table, read_via_table
from skshape.io.formats.yolo import is_yolo, read_yolo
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
            # A picture of the same name was annotated, and found to hold nothing.
            return Contents(left_out=Counter({"empty files": 1}), pictures={_picture_of(path)})
        if is_yolo(head, path) and options.coordinate_columns is None:
            return read_yolo(path, options)
        if is_via_table(head):
            return read_via_table(path, options)
        if is_cellpose(head, path):
            return read_cellpose("".join(blocks), path, options)
        if is_napari(head):
            return read_napari(blocks, options)
        return read_table(blocks, options)


def _picture_of(path: Path) -> str:
    return path.stem.removesuffix("_cp_outlines") if path.suffix.lower() == ".txt" else ""
