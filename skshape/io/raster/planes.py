"""Bring grey, colour, transparent and palette pictures to one value per pixel."""

from typing import NamedTuple

import numpy as np

from skshape.io.contents import NotShapesError
from skshape.io.limits import MAX_PIXELS, check_limit
from skshape.io.raster.background import border_of
from skshape.io.raster.tracing import Runs, find_runs

_VOID_INDEX, _VOID_COLOUR = 255, (224, 224, 192, 255)  # Pascal VOC's band round each object


class Plane(NamedTuple):
    """A picture as one value per pixel."""

    pixels: np.ndarray
    runs: Runs
    tones: np.ndarray | None = None
    """How light each pixel is, where its value does not say."""
    is_opacity: bool = False
    """Whether light stands for opaque."""
    is_negative: bool = False
    """Whether the lower of two values is the lighter."""


def to_plane(picture: np.ndarray, palette: np.ndarray | None = None) -> Plane:
    """Flatten an array (height, width) or (height, width, 1, 3 or 4).

    With a ``palette`` (256, 4), its values are indices into that.
    """
    _check(picture)
    if palette is not None:
        return _from_palette(picture, palette)
    if picture.ndim == 3:
        if picture.shape[2] == 4 and np.ptp(picture[..., 3].astype(np.float32)) == 0:
            picture = picture[..., :3]
        if picture.shape[2] == 4 or (picture[..., 1:] != picture[..., :1]).any():
            return _from_colours(picture)
        picture = picture[..., 0]
    if picture.dtype == bool:
        picture = np.minimum(picture.view(np.uint8), 1)  # Pillow stores True as 255
    elif picture.dtype.kind == "f":
        is_whole = float(np.abs(picture).max()) < 2**31 and (picture == picture.round()).all()
        picture = picture.astype(np.int32) if is_whole else picture + 0.0  # no negative zero
    pixels = np.ascontiguousarray(picture)
    return Plane(pixels, find_runs(pixels))


def _check(picture: np.ndarray) -> None:
    is_picture = picture.ndim >= 2 and picture.shape[2:] in ((), (1,), (3,), (4,))
    if picture.dtype.kind not in "biuf" or not is_picture or picture.size == 0:
        raise NotShapesError(
            f"it is an array of {picture.dtype} with shape {picture.shape}, but a mask is numbers "
            "with shape (height, width), or (height, width, 3 or 4) in colour."
        )
    check_limit(picture.shape[0] * picture.shape[1], MAX_PIXELS, "pixels")
    if picture.dtype.kind == "f" and not np.isfinite(picture).all():
        row, column = np.argwhere(~np.isfinite(picture))[0][:2]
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
            return Plane(indices, runs, is_opacity=True, is_negative=low[3] > high[3])
        return Plane(indices, runs, is_negative=sum(low) > sum(high))
    if tuple(palette[_VOID_INDEX]) == _VOID_COLOUR:
        return to_plane(np.where(indices == _VOID_INDEX, 0, indices))
    n_distinct = len(set(map(tuple, colours)))
    if n_distinct < len(colours) and n_distinct != 2:  # the colours cannot be the point
        return Plane(indices, runs)
    in_colour = to_plane(palette[indices])
    if in_colour.tones is None or palette[0, :3].any():
        return in_colour
    return in_colour._replace(pixels=indices, runs=runs)


def _from_colours(colours: np.ndarray) -> Plane:
    """Number the colours, and take tones from the opacity or from a colour of the border.

    Distance from that colour makes red on green as plain as black on white.
    """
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
            return Plane(codes, find_runs(codes), alpha, is_opacity=True)
    border = border_of(colours)[:, :3]
    reference = border[np.argsort(border_of(codes))[len(border) // 2]]
    tones = np.zeros(codes.shape, np.uint8)
    for channel, level in zip(np.moveaxis(colours, 2, 0), reference, strict=False):
        np.maximum(tones, np.maximum(channel, level) - np.minimum(channel, level), out=tones)
    farthest = colours[np.unravel_index(tones.argmax(), tones.shape)][:3]
    return Plane(codes, find_runs(codes), tones if farthest.sum() >= reference.sum() else ~tones)
