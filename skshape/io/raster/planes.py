"""Bring grey, colour, transparent and palette pictures to one value per pixel."""

from typing import NamedTuple

import numpy as np

from skshape.io.contents import NotShapesError
from skshape.io.limits import MAX_PIXELS, check_limit
from skshape.io.raster.tracing import Runs, find_runs

VOID = 255
"""The value of the band that Pascal VOC and its followers draw round each object."""
_VOID_COLOUR = (224, 224, 192, 255)


class Picture(NamedTuple):
    """An array (height, width) or (height, width, 1, 3 or 4), and how it was stored."""

    array: np.ndarray
    palette: np.ndarray | None = None
    """The colours (256, 4) of which the array holds indices."""
    is_lossy: bool = False
    """Whether compression altered its values, so that they cannot be labels."""


class Plane(NamedTuple):
    """A picture as one value per pixel."""

    pixels: np.ndarray
    runs: Runs
    colours: np.ndarray | None = None
    """What the pixels look like (height, width, 3), where their values do not say."""
    opacity: np.ndarray | None = None
    """Given where it tells the objects from the background. Clear pixels then have the value 0."""
    is_negative: bool = False
    """Whether the lower of two values is the lighter."""


def border_of(pixels: np.ndarray) -> np.ndarray:
    """Give the pixels along the four sides."""
    return np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])


def to_plane(picture: Picture) -> Plane:
    """Number the colours of a picture, or keep its values if they are grey levels or labels."""
    array = picture.array
    _check(array)
    if picture.palette is not None:
        return _from_palette(array, picture.palette)
    if array.ndim == 3:
        if array.shape[2] == 4 and array[..., 3].min() == array[..., 3].max():
            array = array[..., :3]
        if array.shape[2] == 4 or (array[..., 1:] != array[..., :1]).any():
            return _from_colours(array)
        array = array[..., 0]
    if array.dtype == bool:
        array = np.minimum(array.view(np.uint8), 1)  # Pillow stores True as 255
    elif array.dtype.kind == "f":
        is_whole = float(np.abs(array).max()) < 2**31 and (array == array.round()).all()
        array = array.astype(np.int32) if is_whole else array + 0.0  # no negative zero
    pixels = np.ascontiguousarray(array)
    return Plane(pixels, find_runs(pixels))


def _check(array: np.ndarray) -> None:
    is_picture = array.ndim >= 2 and array.shape[2:] in ((), (1,), (3,), (4,))
    if array.dtype.kind not in "biuf" or not is_picture or array.size == 0:
        raise NotShapesError(
            f"it is an array of {array.dtype} with shape {array.shape}, but a mask is numbers "
            "with shape (height, width), or (height, width, 3 or 4) in colour."
        )
    check_limit(array.shape[0] * array.shape[1], MAX_PIXELS, "pixels")
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        row, column = np.argwhere(~np.isfinite(array))[0][:2]
        raise ValueError(
            f"it has NaN or infinity at row {row}, column {column}. Replace those pixels, "
            "for example with np.nan_to_num."
        )


def _from_palette(indices: np.ndarray, palette: np.ndarray) -> Plane:
    """Keep the indices where they are a mask or labels, and otherwise go by the colours."""
    runs = find_runs(indices)
    colours = palette[np.bincount(runs.values, minlength=256) > 0].tolist()
    if len(colours) <= 2:
        low, high = colours[0], colours[-1]
        if low[3] != high[3]:
            return _from_colours(palette[indices])
        return Plane(indices, runs, is_negative=sum(low) > sum(high))
    if tuple(palette[VOID]) == _VOID_COLOUR:
        return to_plane(Picture(np.where(indices == VOID, 0, indices)))
    n_distinct = len(set(map(tuple, colours)))
    if n_distinct < len(colours) and n_distinct != 2:  # the colours cannot be the point
        return Plane(indices, runs)
    in_colour = to_plane(Picture(palette[indices]))
    is_numbered = not palette[0, :3].any() or np.mean(border_of(indices) == 0) > 0.5
    if in_colour.colours is None or not is_numbered:
        return in_colour
    return in_colour._replace(pixels=indices, runs=runs)


def _from_colours(colours: np.ndarray) -> Plane:
    if colours.dtype != np.uint8:
        top = float(colours.max())
        scale = 255 if top <= 1 else 255 / max(255, top)
        colours = (colours * float(scale)).round().clip(0, 255).astype(np.uint8)
    codes = np.zeros(colours.shape[:2], np.int32)
    for channel in range(3):
        codes <<= 8
        codes |= colours[..., channel]
    if colours.shape[2] == 4:
        alpha = colours[..., 3]
        is_clear = alpha < alpha.max() / 2
        if is_clear.any() and (border_of(is_clear).any() or np.ptp(codes[~is_clear]) == 0):
            codes = np.where(is_clear, 0, codes + 1)
            return Plane(codes, find_runs(codes), colours[..., :3], alpha)
    return Plane(codes, find_runs(codes), colours[..., :3])
