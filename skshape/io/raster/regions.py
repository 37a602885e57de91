"""What each way of telling objects from background hands back."""

from typing import NamedTuple

import numpy as np

from skshape.arrays import FloatArray, IntArray
from skshape.io.raster.tracing import Pieces, Runs, trace_outlines


class Regions(NamedTuple):
    """The pieces of a picture that are not background."""

    pixels: np.ndarray
    """One value throughout each piece, and others beside it."""
    runs: Runs
    pieces: Pieces
    are_labels: bool = False
    """Whether each value stands for an object."""
    are_marked: bool = False
    """Whether the values themselves say what is an object, as True or an id does."""
    heights: FloatArray | None = None
    """In a shaded picture, how far each pixel stands out from the background."""
    levels: FloatArray | None = None
    """The height at which each piece's edge lies."""
    left_out: tuple[tuple[str, int], ...] = ()
    doubt: str | None = None
    """Why they are not to be trusted, unless the user has said what the background is."""

    def trace(self, chosen: IntArray) -> list[FloatArray]:
        """Outline the ``chosen`` pieces."""
        levels = None if self.levels is None else self.levels[chosen]
        return trace_outlines(self.pixels, self.pieces.firsts[chosen], self.heights, levels)
