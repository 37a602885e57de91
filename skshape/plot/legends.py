"""Legends that list every class under its whole name."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np

from skshape.plot.drawing import shorten

_WIDTH = 28  # letters in a line
_FONT_SIZE = 9
_LINE, _LETTER = 0.2, 0.075  # inches, at that size


def wrap(name: Any, width: int = _WIDTH) -> str:
    """Break a name into lines, and lose none of it."""
    return textwrap.fill(shorten(name, len(str(name)) + 1), width)


def legend_width(names: Sequence[Any] | np.ndarray, height: float) -> float:
    """Estimate the inches that `add_legend` needs beside a figure ``height`` inches tall."""
    lines = [line for name in names for line in wrap(name).split("\n")]
    n_columns = np.ceil(len(lines) * _LINE / (0.9 * height))
    return float(n_columns * (0.5 + _LETTER * max(map(len, lines), default=0)))


def add_legend(ax: Any, handles: Sequence[Any], names: Sequence[Any] | np.ndarray) -> Any:
    """Put a legend to the right of ``ax``, in as many columns and as small as it needs to fit."""
    room, size, n_columns = ax.get_window_extent(), float(_FONT_SIZE), 1
    place = {"loc": "center left", "bbox_to_anchor": (1, 0.5), "frameon": False}
    while True:
        spacing = {"handletextpad": 0.3, "columnspacing": 0.8, "labelspacing": 0.35}
        legend = ax.legend(
            handles, ["-"] * len(names), ncols=n_columns, fontsize=size, **place, **spacing
        )
        # Matplotlib would hide a name that begins with "_", and typeset one between "$" signs.
        for text, name in zip(legend.get_texts(), names, strict=True):
            text.set(text=wrap(name), parse_math=False, usetex=False)
        box = legend.get_window_extent()
        if box.width > 0.65 * room.width and size > 2:
            size, n_columns = 0.85 * size, max(1, n_columns - 2)
        elif box.height > room.height and n_columns < len(names):
            n_columns += 1
        else:
            break
    if not ax.get_shared_x_axes().get_siblings(ax)[1:]:
        ax.set_adjustable("datalim")  # layouts misjudge the margin of a box that keeps its shape
    if ax.figure.get_layout_engine() is None:  # nothing else will make room
        left, bottom, width, height = ax.get_position(original=True).bounds
        ax.set_position([left, bottom, width - box.width / ax.figure.bbox.width, height])
    return legend
