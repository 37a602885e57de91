"""Lay one piece on one whole, more exactly than the ladder's spacing allows."""

from typing import NamedTuple

import numpy as np

from skshape.alignment.comparison import Comparison
from skshape.alignment.partial.pieces import (
    coarsen,
    describe_wholes,
    sample_finely,
    sort_pieces,
)
from skshape.alignment.partial.stretches import choose_cut, read_at
from skshape.alignment.partial.windows import Windows
from skshape.arrays import FloatArray
from skshape.curves import as_path, resample


class PieceFit(NamedTuple):
    """A piece's cost on a whole, and their matched points, each in its input's coordinates."""

    distance: float
    points: FloatArray
    whole_points: FloatArray
    mirrored: bool
    is_intact: bool  # an outline that matches all the way round


def fit_piece(piece: FloatArray, whole: FloatArray, comparison: Comparison) -> PieceFit:
    """Find which stretch of a checked piece matches, and where it lies on a checked whole."""
    wholes = sample_finely([whole], comparison)
    ladder, arc = describe_wholes(wholes, comparison), sort_pieces([piece], comparison)[0][1]
    distance, kept, only = float(arc.costs(ladder)[0, 0]), 0.0, np.arange(1)
    if arc.comparison.closed:
        arc, kept = choose_cut(arc, ladder, only, np.array([distance]))
    rules = arc.comparison
    windows = Windows.find(arc, wholes, ladder, only, rules.n_points)
    reflected, backwards = rules.readings(piece.shape[1])[windows.readings[0]]
    samples = arc.samples._replace(points=coarsen(arc.samples.points, rules.n_points, False))
    return PieceFit(
        distance,
        samples.in_input_coordinates()[0, :: -1 if backwards else 1],
        read_at(wholes.in_input_coordinates(), windows.warps, comparison.closed)[0],
        bool(reflected ^ samples.mirrored[0] ^ wholes.mirrored[0]),
        kept == 1,
    )


def locate_stretch(points: FloatArray, curve: FloatArray, closed: bool) -> tuple[float, float]:
    """Give where points that run along a curve start and stop, as fractions of its own length.

    The stretch runs in the order of the curve's vertices. On an outline it stops beyond 1 if it
    passes the first vertex.
    """
    n_marks = 2048
    marks = as_path(resample(curve, n_marks + (not closed), closed=closed), closed)
    moves, steps = np.gradient(marks, axis=0), np.gradient(points, axis=0)
    pace = np.linalg.norm(steps, axis=1).mean() / np.linalg.norm(moves, axis=1).mean()
    # Headings tell the two sides of a thin stalk apart.
    gaps = np.linalg.norm(points[:, None] - marks, axis=-1)
    along, against = (
        gaps + np.linalg.norm(way * steps[:, None] - pace * moves, axis=-1) / 4 for way in (1, -1)
    )
    is_along = along.min(axis=1).sum() <= against.min(axis=1).sum()
    places = (along if is_along else against[::-1]).argmin(axis=1) / n_marks
    if not closed:
        return float(places[[0, -1]].min()), float(places[[0, -1]].max())
    share = (places[-1] - places[0]) % 1
    if share < 0.1 and pace * len(points) > n_marks / 2:  # the ends have met
        share = 1.0
    return float(places[0] % 1), float(places[0] % 1 + share)
