"""Tell a picture's background from its objects."""

import numpy as np

from skshape.arrays import BoolArray
from skshape.io.raster.tracing import find_pieces, find_runs


def border_of(pixels: np.ndarray) -> np.ndarray:
    """Give the pixels along the four sides."""
    return np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])


def background_value(pixels: np.ndarray, values: np.ndarray, background: str) -> np.ndarray:
    """Give the value of a label image's background, as an array that is empty if it has none.

    ``values`` are the distinct values of ``pixels``, sorted.
    """
    if background != "auto":
        return values[:1] if background == "dark" else values[-1:]
    border = border_of(pixels)
    around, counts = np.unique(border, return_counts=True)
    commonest, share = around[[counts.argmax()]], counts.max() / len(border)
    if 0 in values and not (share > 0.5 and commonest[0] == values[-1] >= 255):
        return values[values == 0]
    return commonest if share > 0.5 else values[:0]


def is_light_on_dark(light: BoolArray, background: str, *, is_boolean: bool) -> bool:
    """Tell whether the ``light`` pixels are the objects.

    In a picture of zeros and ones they are, unless they surround everything.
    """
    if background != "auto":
        return background == "dark"
    border = border_of(light)
    on_border = np.count_nonzero(border) / len(border)
    if not is_boolean and on_border == 0 and frame_width(~light):
        raise ValueError(
            "it could be a dark object on light inside a thin frame, or a light rectangle with a "
            'hole. Pass background="light" for the first, or background="dark" for the second.'
        )
    if is_boolean or not 0.05 < on_border < 0.95:
        return bool(on_border < 0.95)
    in_corners = np.count_nonzero(light[[0, 0, -1, -1], [0, -1, 0, -1]])
    if in_corners <= 1 and on_border < 0.25:
        return True
    if in_corners >= 3 and on_border > 0.75:
        return False
    # An object that spans the picture cuts the background apart.
    is_whole = [_is_one_piece(light), _is_one_piece(~light)]
    if is_whole[0] != is_whole[1] and (0.4 < on_border < 0.6 or in_corners in (0, 4)):
        return is_whole[0]
    in_picture = np.count_nonzero(light) / light.size
    if abs(in_picture - 0.5) > 0.25 and abs(in_picture - on_border) > 0.15:
        is_central = in_picture > on_border
        if is_central == (in_picture > 0.5):  # it fills the picture, but not the border
            return bool(is_central)
    if abs(on_border - 0.5) >= 0.1:
        return bool(on_border < 0.5)
    raise ValueError(
        f"either side could be the object: {on_border:.0%} of the border is light. "
        'Pass background="dark" or background="light".'
    )


def frame_width(mask: BoolArray) -> int:
    """Measure a thin, even frame along all four sides, if there is more of ``mask`` inside it."""
    width = int(mask.diagonal()[: max(2, min(mask.shape) // 50) + 1].argmin())
    inner = mask[width:-width, width:-width]
    if not inner.size or border_of(inner).any():
        return 0
    n_inside = np.count_nonzero(inner)
    is_solid = np.count_nonzero(mask) - n_inside == mask.size - inner.size
    return width if is_solid and n_inside > 0.01 * inner.size else 0


def _is_one_piece(mask: BoolArray) -> bool:
    runs = find_runs(mask)
    areas = find_pieces(runs, runs.values).areas
    return bool(areas.max() > 0.9 * areas.sum())
