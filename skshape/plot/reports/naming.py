"""What a page calls its specimens."""

import numpy as np

from skshape.io import Shapes
from skshape.io.joining import as_text


def short_names(shapes: Shapes) -> np.ndarray:
    """Where all the curves come from one file, name them by their own picture, or else their id."""
    if shapes.table["file"].nunique() == 1:
        for column in "picture", "object":
            if shapes.table[column].nunique() == len(shapes):
                return np.array([as_text(value) for value in shapes.table[column]])
    return shapes.names
