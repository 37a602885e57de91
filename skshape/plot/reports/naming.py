"""What a page calls its specimens."""

import numpy as np

from skshape.io import Shapes
from skshape.io.joining import as_text


def short_names(shapes: Shapes) -> np.ndarray:
    """Where all the names begin with one file's, give each curve's own picture, or else its id."""
    prefix = f"{shapes.table['file'][0]}:"
    if all(name.startswith(prefix) for name in shapes.table["name"]):
        for column in "picture", "object":
            if shapes.table[column].nunique() == len(shapes):
                return np.array([as_text(value) for value in shapes.table[column]])
    return shapes.names
