"""Model a plain background under uneven light, and measure how far each pixel stands out."""

from typing import NamedTuple

import numpy as np
from numpy.polynomial.legendre import legvander

from skshape.arrays import BoolArray, FloatArray
from skshape.io.raster.background import SURROUNDING, is_light_on_dark
from skshape.io.raster.planes import border_of
from skshape.io.raster.tracing import find_runs

_GRID = 96
_DEGREE = 4
_HUE_WEIGHT = 3
"""How much more a change of hue counts than one of brightness, which a shadow also makes."""


class Contrast(NamedTuple):
    """How a picture differs from its background."""

    heights: FloatArray
    """The distance of each pixel's colour from the background's at that place: float32 or uint8."""
    seen_at: tuple[np.ndarray, np.ndarray]
    """The rows and columns of pixels that show the background."""


def measure_contrast(colours: np.ndarray, background: str) -> Contrast:
    """Fit a smooth surface to the background of ``colours`` (height, width, 1 or 3)."""
    rows, columns = (np.linspace(0, n - 1, min(n, _GRID)).astype(int) for n in colours.shape[:2])
    down, across = (legvander(np.linspace(-1, 1, n), _DEGREE) for n in colours.shape[:2])
    samples = colours[np.ix_(rows, columns)].astype(np.float64)
    span = float(colours.max()) - float(colours.min())
    grid = _Grid(samples, down[rows], across[columns], span)
    surface, is_seen = grid.fit(_find_seeds(grid, background))
    found = np.nonzero(is_seen)
    heights = _distances(colours, surface, down, across, background)
    return Contrast(heights, (rows[found[0]], columns[found[1]]))


class _Grid(NamedTuple):
    """A sample of the pixels, and the polynomials that a surface through them is made of."""

    samples: FloatArray
    down: FloatArray
    across: FloatArray
    span: float

    def misses(self, surface: FloatArray) -> FloatArray:
        """Measure how far each sample is from a surface (n_channels, degree + 1, degree + 1)."""
        fitted = np.moveaxis(self.down @ surface @ self.across.T, 0, -1)
        return np.abs(self.samples - fitted).max(axis=-1)

    def fit(self, seeds: BoolArray, *, spread: bool = True) -> tuple[FloatArray, BoolArray]:
        """Fit a quadratic to the most of the ``seeds``, then a quartic to all that agrees."""
        surface = np.zeros((self.samples.shape[2], _DEGREE + 1, _DEGREE + 1))
        surface[:, 0, 0] = np.median(self.samples[seeds], axis=0)
        misses = self.misses(surface)
        if np.count_nonzero(misses[seeds]) < 0.25 * seeds.sum():
            return surface, misses <= self.span / 100
        degrees = np.add.outer(np.arange(_DEGREE + 1), np.arange(_DEGREE + 1))
        agree = seeds
        for degree in (2, 2, 2, *[_DEGREE] * (5 * spread)):
            tolerance = max(4.5 * float(np.median(misses[agree])), self.span / 100)
            agree = (misses <= tolerance) & (seeds | (degree > 2))
            (rows, columns), (i, j) = np.nonzero(agree), np.nonzero(degrees <= degree)
            terms = self.down[rows][:, i] * self.across[columns][:, j]
            # The penalty keeps the surface tame behind a large object.
            penalty = np.diag(1e-4 * len(terms) * degrees[i, j] ** 2)
            solved = np.linalg.solve(terms.T @ terms + penalty, terms.T @ self.samples[agree])
            surface[:, i, j] = solved.T
            misses = self.misses(surface)
        return surface, agree


def _find_seeds(grid: _Grid, background: str) -> BoolArray:
    """Take the border for the background if it is of one colour, and else one of two tones."""
    border = np.ones(grid.samples.shape[:2], bool)
    border[1:-1, 1:-1] = False
    if background == SURROUNDING:
        return border
    misses = grid.misses(grid.fit(border, spread=False)[0])
    is_near = misses < grid.span / 8
    is_plain = (
        border_of(is_near).mean() > 0.75 and is_near[[0, 0, -1, -1], [0, -1, 0, -1]].sum() > 2
    )
    if is_plain and background == "auto":
        return border
    is_light, is_two_toned = _split(grid.samples)
    if is_near.all() or not is_light.any() or (background == "auto" and not is_two_toned):
        return border
    runs = find_runs(is_light)
    is_behind = is_light != is_light_on_dark(is_light, runs, True, background)
    return border & is_behind if (border & is_behind).sum() > border.sum() / 5 else is_behind


def _split(samples: FloatArray) -> tuple[BoolArray, bool]:
    """Part the samples in two along the colours' principal axis.

    Give the lighter part, and whether few samples lie between the two.
    """
    centred = samples.reshape(-1, samples.shape[2]) - samples.mean(axis=(0, 1))
    axis = np.linalg.eigh(centred.T @ centred)[1][:, -1]
    tones = samples @ (axis if axis.sum() > 0 else -axis)
    dark, light = tones.min(), tones.max()
    for _ in range(8 * int(dark < light)):
        is_light = tones > (dark + light) / 2
        dark, light = tones[~is_light].mean(), tones[is_light].mean()
    is_between = np.abs(tones - (dark + light) / 2) < (light - dark) / 6
    return tones > (dark + light) / 2, bool(is_between.mean() < 0.1)


def _distances(
    colours: np.ndarray, surface: FloatArray, down: FloatArray, across: FloatArray, background: str
) -> FloatArray:
    def change(channel: int) -> FloatArray:
        behind = np.float32(surface[channel, 0, 0])
        if surface[channel].ravel()[1:].any():
            behind = (down @ surface[channel]).astype(np.float32) @ across.T.astype(np.float32)
        return np.subtract(colours[..., channel], behind, dtype=np.float32, order="C")

    is_even = colours.dtype == np.uint8 and len(surface) == 1 and not surface.ravel()[1:].any()
    if is_even and background not in ("dark", "light"):  # most silhouettes: spare the memory
        grey, tone = np.ascontiguousarray(colours[..., 0]), np.uint8(surface[0, 0, 0])
        return ~grey if tone == 255 else np.maximum(grey, tone) - np.minimum(grey, tone)
    if len(surface) == 1:
        changes = change(0)
        if background in ("dark", "light"):  # then a halo of the opposite tone is no object
            return np.maximum(changes if background == "dark" else -changes, 0)
        return np.abs(changes, out=changes)
    # A shadow moves a colour towards black. Black itself has no hue, so lean towards grey.
    axis = surface[:, 0, 0] + 30
    axis = (axis / np.linalg.norm(axis)).astype(np.float32)
    squares, along = np.zeros((2, *colours.shape[:2]), np.float32)
    for channel in range(3):
        changes = change(channel)
        along += axis[channel] * changes
        squares += np.square(changes, out=changes)
    squares *= _HUE_WEIGHT**2 / 3
    squares -= (_HUE_WEIGHT**2 - 1) / 3 * np.square(along, out=along)
    return np.sqrt(squares.clip(0, out=squares), out=squares)
