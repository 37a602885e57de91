"""The classical measurements of outlines and open curves."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from skshape.arrays import FloatArray
from skshape.compiling import inner_kernel, kernel
from skshape.curves.arranging import Arranged, arrange
from skshape.curves.checking import check_curves
from skshape.curves.crossings import is_simple
from skshape.curves.grids import measure_pixels
from skshape.curves.hulls import convex_hull, feret_diameters
from skshape.curves.polygons import Polygons, average_bins, path_lengths, polygon_at
from skshape.curves.staircases import without_stairs
from skshape.threads import batches, run_each

_N_POINTS = 256  # at which curvature is taken
_BLUR_OF_LENGTH, _BLUR_IN_PIXELS = 0.01, 5.0  # curvature is averaged over the longer of these
_FINEST_PIXELS = 20  # in the radius, for each vertex. Stairs that are fewer add no length

_OF_LINES = ["length", "chord", "centroid_size", "pixel"]
_OF_REGIONS = [
    *("area", "centroid_x", "centroid_y", "major_axis", "minor_axis"),
    *("max_feret", "min_feret", "hull_area", "hull_perimeter"),
]
_OF_BENDS = ["mean_curvature", "max_curvature", "bending_energy"]


def measure_shapes(
    X: Any, *, closed: bool | None = None, n_jobs: int | None = None
) -> pd.DataFrame:
    """Measure each curve, in its own units.

    Polygons are measured exactly. A curve that was traced from pixels is recognised in any pose,
    and its length is taken without the staircase, which would add about 5%.

    Parameters
    ----------
    X : list of curves, or Shapes
        A record from `read_shapes` brings the columns of its table, which come first.
    closed : bool, optional
        Whether the curves are outlines. Unless a record says otherwise, they are.
    n_jobs : int, optional
        How many threads to use. It never changes the result.

    Returns
    -------
    DataFrame
        A row for each curve. Planar outlines have ``area``, ``perimeter``, ``centroid_x``,
        ``centroid_y``, ``centroid_size``, ``major_axis``, ``minor_axis``, ``max_feret``,
        ``min_feret``, ``aspect_ratio``, ``circularity``, ``solidity``, ``convexity`` and
        ``bending_energy``. Open curves have ``length``, ``chord``, ``tortuosity``,
        ``centroid_size``, ``mean_curvature``, ``max_curvature`` and ``bending_energy``. Loops in
        space have a ``perimeter`` and the last four of those.

    See Also
    --------
    skshape.read_shapes : Traces the objects of masks and label images.

    Examples
    --------
    >>> table = measure_shapes([[(0, 0), (4, 0), (4, 3), (0, 3)]])
    >>> table[["area", "perimeter", "max_feret", "min_feret", "solidity"]]
       area  perimeter  max_feret  min_feret  solidity
    0  12.0       14.0        5.0        3.0       1.0
    """
    record = X if hasattr(X, "curves") and hasattr(X, "table") else None
    closed = bool(getattr(record, "closed", True) if closed is None else closed)
    curves = check_curves(X if record is None else record.curves, closed=closed)
    parts = [curves[batch] for batch in batches(len(curves), 256)]
    values = np.concatenate(run_each(_measure_some, parts, closed, n_jobs=n_jobs))
    index = X.index if isinstance(X, pd.Series | pd.DataFrame) else None
    raw = pd.DataFrame(values, index, _OF_LINES + _OF_REGIONS + _OF_BENDS)
    if closed and curves[0].shape[1] == 2:
        _warn_of_crossings(curves, raw["pixel"].to_numpy(), getattr(record, "names", None))
        measures = _describe_regions(raw)
    elif closed:
        measures = raw.assign(perimeter=raw["length"])[["perimeter", "centroid_size", *_OF_BENDS]]
    else:
        raw["tortuosity"] = raw["length"] / raw["chord"]
        measures = raw[["length", "chord", "tortuosity", "centroid_size", *_OF_BENDS]]
    if record is None:
        return measures
    known = record.table.dropna(axis=1, how="all")
    return known.rename(columns={name: f"{name}_2" for name in measures}).join(measures)


def _describe_regions(raw: pd.DataFrame) -> pd.DataFrame:
    # Without its stairs, a speck of a few pixels could be shorter than any curve of its area.
    raw["perimeter"] = np.maximum(raw["length"], np.sqrt(4 * np.pi * raw["area"]))
    sizes = ["area", "perimeter", "centroid_x", "centroid_y", "centroid_size"]
    return raw[[*sizes, "major_axis", "minor_axis", "max_feret", "min_feret"]].assign(
        aspect_ratio=raw["major_axis"] / raw["minor_axis"],
        circularity=4 * np.pi * raw["area"] / raw["perimeter"] ** 2,
        solidity=raw["area"] / raw["hull_area"],
        convexity=raw["hull_perimeter"] / raw["length"],
        bending_energy=raw["bending_energy"],
    )


def _warn_of_crossings(curves: list[FloatArray], pixels: FloatArray, names: Any) -> None:
    drawn = np.flatnonzero(pixels == 0)  # a traced outline never crosses itself
    if crossing := [row for row in drawn if not is_simple(curves[row], closed=True)]:
        first = f"X[{crossing[0]}]" if names is None else names[crossing[0]]
        warnings.warn(
            f"{len(crossing):,} of {len(curves):,} outlines cross themselves, as {first} does. "
            "A loop that runs backwards is subtracted from the area.",
            stacklevel=3,
        )


def _measure_some(curves: list[FloatArray], closed: bool) -> FloatArray:
    arranged = arrange(Polygons.of(curves), closed=closed)
    table, points = _measure_batch(arranged, measure_pixels(arranged, closed=closed), closed)
    lengths, pixels = table[:, 0], table[:, 3]
    widths = np.maximum(_BLUR_OF_LENGTH, _BLUR_IN_PIXELS * pixels / lengths)
    bends = _curvatures(points, widths, closed)
    energies = (bends**2).mean(axis=1) / (2 * np.pi) ** 2
    return np.column_stack([table, bends.mean(1) / lengths, bends.max(1) / lengths, energies])


def _curvatures(points: FloatArray, widths: FloatArray, closed: bool) -> FloatArray:
    """Give curvature times length along each curve, averaged over ``widths`` of that length."""
    n_edges = _N_POINTS if closed else _N_POINTS - 1
    # The ends of an open curve were not averaged as its other points were, so they are left out.
    path = np.concatenate([points, points[:, :2]], axis=1) if closed else points[:, 1:-1]
    edges = np.diff(path, axis=1)
    if points.shape[2] == 2:
        headings = edges[..., 0] + 1j * edges[..., 1]
        turns = np.angle(headings[:, 1:] * headings[:, :-1].conj())[None]
    else:  # each turn as a vector along its axis, so that opposite turns cancel
        axes = np.moveaxis(np.cross(edges[:, :-1], edges[:, 1:]), -1, 0)
        sines, cosines = np.linalg.norm(axes, axis=0), (edges[:, :-1] * edges[:, 1:]).sum(axis=-1)
        turns = axes * np.arctan2(sines, cosines) / np.maximum(sines, 1e-300)
    period = _N_POINTS if closed else 2 * _N_POINTS
    gains = np.exp(-2 * (np.pi * n_edges * np.outer(widths, np.fft.rfftfreq(period))) ** 2)

    def blur(values: FloatArray) -> FloatArray:
        return np.fft.irfft(np.fft.rfft(values, period) * gains)[..., : values.shape[-1]]

    weights = 1.0 if closed else blur(np.ones(turns.shape[-1]))
    return n_edges * np.linalg.norm(blur(turns), axis=0) / weights


@kernel
def _measure_batch(
    arranged: Arranged, pixels: FloatArray, closed: bool
) -> tuple[FloatArray, FloatArray]:
    """Give the columns of ``_OF_LINES`` and ``_OF_REGIONS``, and points to take curvature from."""
    n_curves, n_dims = arranged.centres.shape
    table, points = np.zeros((n_curves, 13)), np.empty((n_curves, _N_POINTS * n_dims))
    for index in range(n_curves):
        curve, centre = polygon_at(arranged.polygons, index), arranged.centres[index]
        size, pixel, chord, row = arranged.sizes[index], pixels[index], 0.0, table[index]
        if size > _FINEST_PIXELS * pixel * len(curve):
            pixel = 0.0
        line = without_stairs(curve, pixel, closed) if pixel else curve
        for at, value in enumerate(average_bins(line, _N_POINTS, closed).ravel()):
            points[index, at] = value
        for axis in range(n_dims):
            chord += (curve[-1, axis] - curve[0, axis]) ** 2
        row[0], row[1], row[2], row[3] = path_lengths(line, closed)[-1], np.sqrt(chord), size, pixel
        if closed and n_dims == 2:
            row[4], x, y, row[7], row[8] = _moments(curve)
            hull = convex_hull(curve, size)
            row[5], row[6], row[11] = centre[0] + x, centre[1] + y, _moments(hull)[0]
            row[9], row[10] = feret_diameters(hull)
            row[12] = path_lengths(convex_hull(line, size) if pixel else hull, True)[-1]
    return table, points.reshape(n_curves, _N_POINTS, n_dims)


@inner_kernel
def _moments(outline: FloatArray) -> tuple[float, float, float, float, float]:
    """Give a region's area, its centroid, and the axes of the ellipse with its second moments."""
    area = x = y = xx = yy = xy = 0.0
    for head in range(len(outline)):
        x0, y0, x1, y1 = (
            outline[head - 1, 0],
            outline[head - 1, 1],
            outline[head, 0],
            outline[head, 1],
        )
        part = (x0 * y1 - x1 * y0) / 2
        area, x, y = area + part, x + part * (x0 + x1) / 3, y + part * (y0 + y1) / 3
        xx += part * (x0 * x0 + x0 * x1 + x1 * x1) / 6
        yy += part * (y0 * y0 + y0 * y1 + y1 * y1) / 6
        xy += part * (2 * x0 * y0 + x0 * y1 + x1 * y0 + 2 * x1 * y1) / 12
    if not area:
        return 0.0, np.nan, np.nan, np.nan, np.nan
    x, y = x / area, y / area
    xx, yy, xy = xx / area - x * x, yy / area - y * y, xy / area - x * y
    middle, half = (xx + yy) / 2, np.hypot((xx - yy) / 2, xy)
    return abs(area), x, y, 4 * np.sqrt(middle + half), 4 * np.sqrt(max(middle - half, 0.0))
