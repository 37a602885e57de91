"""Tell classes apart: by colour and marker, and by names that do not overlap."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
from matplotlib.colors import to_hex, to_rgba_array
from numpy.typing import ArrayLike

from skshape.arrays import FloatArray
from skshape.plot.drawing import COLOURS, INK, shorten

_MARKERS = "os^DvP*X<>dp"
# The two matrices that define Ottosson's Oklab, in which distance follows seen difference.
_TO_CONES = [[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.6300]]
_TO_OKLAB = [[0.2105, 0.7936, -0.0041], [1.9780, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]]


def _oklab(colours: FloatArray) -> FloatArray:
    return np.cbrt(colours**2.2 @ np.transpose(_TO_CONES)) @ np.transpose(_TO_OKLAB)


def class_styles(n_classes: int) -> list[dict[str, Any]]:
    """Give each class a ``color`` and a ``marker``, so that no two look alike.

    The first seven colours suit colour-blind readers. Each later one is the farthest from those
    before it, and takes the marker whose other colours are least like it.
    """
    cube = np.array(list(product(np.linspace(0, 1, 16), repeat=3)))
    is_visible = np.abs(_oklab(cube)[:, 0] - 0.57) < 0.22  # neither near white nor near black
    palette = np.vstack([to_rgba_array(COLOURS)[:, :3], cube[is_visible]])
    seen, styles = _oklab(palette), []
    clearance = np.full((len(_MARKERS), len(palette)), np.inf)
    for index in range(n_classes):
        free = clearance.min(axis=0)
        colour = (
            index if index < len(COLOURS) else (free if free.any() else clearance.max(0)).argmax()
        )
        marker = clearance[:, colour].argmax()
        distances = np.linalg.norm(seen - seen[colour], axis=1)
        clearance[marker] = np.minimum(clearance[marker], distances)
        styles.append({"color": to_hex(palette[colour]), "marker": _MARKERS[marker]})
    return styles


def write_apart(ax: Any, places: ArrayLike, names: Any, colours: Sequence[Any]) -> list[Any]:
    """Write each name at the nearest free spot to its place, with a line back to the place.

    Call it last, when the limits and the legend are set. Names with no room left are not written.
    """
    ax.figure.draw_without_rendering()
    point, frame = ax.figure.dpi / 72, ax.get_window_extent().get_points()
    steps = 4 * point * np.array(sorted(product(range(-70, 71), repeat=2), key=np.linalg.norm))
    centres, halves, texts = np.empty((0, 2)), np.empty((0, 2)), []
    for place, name, colour in zip(np.asarray(places), names, colours, strict=True):
        style = {"fontsize": 7.5, "ha": "center", "va": "center", "color": INK, "parse_math": False}
        text = ax.text(*place, shorten(name, 20), **style, in_layout=False, zorder=6)
        half = text.get_window_extent().size * 0.53 + 2 * point
        trials = ax.transData.transform(place) + steps
        trials = trials[((trials - half > frame[0]) & (trials + half < frame[1])).all(axis=1)]
        for centre, other in zip(centres, halves, strict=True):
            trials = trials[(np.abs(trials - centre) > half + other).any(axis=1)]
        if not len(trials):
            text.remove()
            continue
        centres, halves = np.vstack([centres, trials[0]]), np.vstack([halves, half])
        spot = ax.transData.inverted().transform(trials[0])
        text.set(position=spot, bbox={"fc": "white", "ec": colour, "pad": 1, "alpha": 0.9})
        ax.plot(*np.transpose([place, spot]), color=colour, lw=0.7, scalex=False, scaley=False)
        texts.append(text)
    return texts
