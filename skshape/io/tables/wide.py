"""Tables with several points on each row."""

import re
from collections import Counter

import numpy as np

from skshape.arrays import FloatArray
from skshape.io.closure import edge_lengths
from skshape.io.contents import NotShapesError, SpecimenTableError
from skshape.io.tables.columns import NAME_THEM
from skshape.io.tables.plausibility import JUMP, alignment, rank_reading
from skshape.io.tables.rows import Rows, TextColumn

_SAMPLED = 50


def find_points(rows: Rows) -> FloatArray:
    """Give the points (n_rows, n_points, n_dims), with NaN where a row has none."""
    if rows.coordinates.n_dims is not None:
        return rows.numbers.reshape(len(rows.numbers), -1, rows.coordinates.n_dims)
    numbers = rows.numbers
    sample = numbers[:_SAMPLED]
    # Like coordinates of successive points are the nearest in value.
    lag = 1 + int(np.argmin([np.nanmedian(abs(sample[:, n:] - sample[:, :-n])) for n in (1, 2, 3)]))
    counts = np.isfinite(numbers).cumsum(axis=1).argmax(axis=1) + 1
    for n_ids in range(4) if lag > 1 else ():
        if not np.any((counts - n_ids) % lag) and not np.any(numbers[:, :n_ids] % 1):
            points = numbers[:, n_ids : counts.max()].reshape(len(numbers), -1, lag)
            curves = _complete(points[:_SAMPLED])
            if alignment(curves) > 0.1 and not _begin_far_off(curves):
                _keep_as_text(rows, n_ids)
                return points
    for n_dims in (2, 3):  # all the x, then all the y
        if lag == 1 and numbers.shape[1] % n_dims == 0:
            points = numbers.reshape(len(numbers), n_dims, -1).swapaxes(1, 2)
            if _are_outlines(_complete(points[:_SAMPLED])):
                return points
    if lag == 1 and len(numbers) in (2, 3) and _are_outlines(_complete(numbers.T[None])):
        return numbers.T[None]  # one curve, transposed
    raise NotShapesError(
        f"it has {rows.numbers.shape[1]} columns of numbers, which do not run along curves as x, "
        f"y, x, y do. {NAME_THEM}"
    )


def _are_outlines(curves: list[FloatArray]) -> bool:
    """Tell outlines from spectra and other series, which are as smooth but enclose nothing."""
    spreads = [np.linalg.svd(curve - curve.mean(axis=0), compute_uv=False) for curve in curves]
    is_flat = np.median([spread[1] <= 0.02 * spread[0] for spread in spreads])
    return rank_reading(curves) == 2 and alignment(curves) > 0.3 and not is_flat


def _begin_far_off(curves: list[FloatArray]) -> bool:
    """Tell whether the first point of most curves is a pair of ids."""
    edges = [edge_lengths(curve) for curve in curves if len(curve) > 2]
    return 2 * sum(lengths[0] > JUMP * lengths[1:].max() for lengths in edges) > len(edges)


def _keep_as_text(rows: Rows, n_ids: int) -> None:
    """Move the whole numbers that stand before unnamed coordinates to the other columns."""
    for place, index in enumerate(rows.coordinates.columns[:n_ids]):
        values, codes = np.unique(rows.numbers[:, place], return_inverse=True)
        rows.columns[index] = TextColumn(codes + 1, ["", *(f"{value:.0f}" for value in values)])


def _complete(points: FloatArray) -> list[FloatArray]:
    return [curve[np.isfinite(curve).all(axis=1)] for curve in points]


def are_side_by_side(points: FloatArray, has_ids: bool) -> bool:
    """Tell whether each pair of columns is a curve, and not each row."""
    across = rank_reading(_complete(points[:_SAMPLED]))
    down = rank_reading(_complete(points.swapaxes(0, 1)[:_SAMPLED]))
    n_rows, n_points = points.shape[:2]
    if n_points < 3 and not down:
        raise SpecimenTableError(
            "it has 2 columns for x and 2 for y, which run along no curve. Choose a pair with "
            "coordinate_columns=, or give one row per point."
        )
    if has_ids and n_points > 2:
        return False
    is_smooth = alignment(_complete(points.swapaxes(0, 1)[:_SAMPLED])) > 0.3
    return (down, n_points < 8 <= n_rows) > (across, False) and (is_smooth or down > across == 0)


def drop_missing(points: FloatArray, left_out: Counter[str]) -> list[FloatArray]:
    """Give each curve without its blanks. Those at its end only fill the table."""
    is_given = np.isfinite(points)
    ends = is_given.any(axis=2).cumsum(axis=1).argmax(axis=1) + 1
    curves = _complete(points)
    left_out["missing points"] += int(sum(ends) - sum(map(len, curves)))
    return curves


def name_pair(name: str) -> str:
    """Name a curve by its column of x, less the x: oak for oak_x."""
    return re.sub(r"(?<![A-Za-z])[xX](?![A-Za-z])", "", name).strip(" ._-")
