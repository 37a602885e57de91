"""Tell which of a picture's two tones, or which of its values, is the background."""

import numpy as np

from skshape.arrays import BoolArray
from skshape.io.raster.planes import VOID, border_of
from skshape.io.raster.tracing import Runs, find_pieces

SURROUNDING = "surrounding"
"""As ``background``: whatever holds most of the border, as it does within a page."""


def background_value(pixels: np.ndarray, values: np.ndarray, background: str) -> np.ndarray:
    """Give the value of a label image's background, as an array that is empty if it has none.

    ``values`` are the distinct values of ``pixels``, sorted.
    """
    if background in ("dark", "light"):
        return values[:1] if background == "dark" else values[-1:]
    border = border_of(pixels)
    around, counts = np.unique(border, return_counts=True)
    commonest, share = around[[counts.argmax()]], counts.max() / len(border)
    is_paper = background == SURROUNDING or commonest[0] == values[-1] >= VOID
    if 0 in values and not (share > 0.5 and is_paper):
        return values[values == 0]
    return commonest if share > 0.5 else values[:0]


def is_light_on_dark(
    pixels: np.ndarray, runs: Runs, light: float, background: str, *, is_marked: bool = False
) -> bool:
    """Tell whether, of two tones, the pixels with the value ``light`` are the objects.

    The background is the tone that surrounds the other. Where ``light`` is True or opaque, and so
    marks the objects, it must hold the whole border to be taken for the background.
    """
    if background in ("dark", "light"):
        return background == "dark"
    border = border_of(pixels)
    on_border = np.count_nonzero(border == light) / len(border)
    if background == SURROUNDING:
        return bool(on_border < 0.5)
    if is_marked or not 0.05 < on_border < 0.95:
        return bool(on_border < 0.95)
    in_corners = int(np.count_nonzero(pixels[[0, 0, -1, -1], [0, -1, 0, -1]] == light))
    if (in_corners <= 1 and on_border < 0.25) or (in_corners >= 3 and on_border > 0.75):
        return bool(on_border < 0.5)
    is_light = runs.values == light
    lead = _likeness_to_objects(runs, is_light, on_border, in_corners)
    lead -= _likeness_to_objects(runs, ~is_light, 1 - on_border, 4 - in_corners)
    if lead == 0:
        raise ValueError(
            f"either side could be the object: {on_border:.0%} of the border is light. "
            'Pass background="dark" or background="light".'
        )
    return lead > 0


def _likeness_to_objects(runs: Runs, tone: BoolArray, on_border: float, in_corners: int) -> int:
    """Score a tone that shares the border. Each sign outweighs all the later ones together."""
    pieces = find_pieces(runs, tone)
    area = pieces.areas.sum()
    in_picture = area / runs.starts[-1]
    is_enclosed = pieces.contacts == 0
    signs = [
        is_enclosed.sum() >= 3 and pieces.areas[is_enclosed].sum() > 0.3 * area,  # many objects
        # An object that spans the picture cuts the background apart.
        pieces.areas.max() > 0.9 * area and (0.4 < on_border < 0.6 or in_corners in (0, 4)),
        in_picture > max(0.75, on_border + 0.15),  # it fills the picture, but not the border
        on_border <= 0.4,
    ]
    return sum(int(sign) << place for place, sign in enumerate(reversed(signs)))
