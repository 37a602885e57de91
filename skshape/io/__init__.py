"""Read curves from masks, tables and annotation files, and write them out again."""

from skshape.io.atomic import atomic_write
from skshape.io.cells import protect_cell
from skshape.io.reading import read_shapes
from skshape.io.shapes import Shapes
from skshape.io.writing import write_shapes

__all__ = ["Shapes", "atomic_write", "protect_cell", "read_shapes", "write_shapes"]
