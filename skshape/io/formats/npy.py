"""Masks and label images saved by numpy.save."""

from pathlib import Path

import numpy as np

from skshape.io.contents import Contents, NotShapesError
from skshape.io.formats.images import read_pages
from skshape.io.limits import MAX_STACK_PIXELS, check_limit
from skshape.io.options import ReadOptions
from skshape.io.raster.planes import Picture


def read_npy(path: Path, options: ReadOptions) -> Contents:
    """Read a picture, or each picture of a stack. Nothing is ever unpickled."""
    try:
        array = np.asarray(np.lib.format.open_memmap(path, mode="r"))
    except ValueError as error:
        if "Python objects" not in str(error):
            raise ValueError(f"it is damaged, or was not saved by NumPy ({error}).") from error
        raise NotShapesError(
            "it holds pickled objects, which could run code and are never loaded. Save the mask "
            "alone with np.save; from Cellpose, save the masks as PNG or TIFF."
        ) from None
    check_limit(array.size, MAX_STACK_PIXELS, "pixels on all its pages")
    if array.ndim < 2 or not array.size or min(array.shape[-2:]) == 2 or array.shape[1:] == (3,):
        raise NotShapesError(
            f"it is an array with shape {array.shape}, which is not a mask. Curves need no "
            "reading: load them with np.load and give them to the estimator."
        )
    n_axes = 3 if array.ndim > 2 and array.shape[-1] in (1, 3, 4) else 2
    pages = (Picture(array[index]) for index in np.ndindex(array.shape[:-n_axes]))
    return read_pages(pages, options)
