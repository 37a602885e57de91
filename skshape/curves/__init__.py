"""Curves as plain arrays: checking, measuring and sampling them."""

from skshape.curves.checking import MAX_VERTICES, check_curve, check_curves
from skshape.curves.cleaning import drop_repeats_and_spurs
from skshape.curves.crossings import count_crossings, is_simple
from skshape.curves.evolution import Evolution, evolve_curve
from skshape.curves.geometry import arc_lengths, as_path, resample, signed_area
from skshape.curves.sampling import Samples, sample_curves

__all__ = [
    "MAX_VERTICES",
    "Evolution",
    "Samples",
    "arc_lengths",
    "as_path",
    "check_curve",
    "check_curves",
    "count_crossings",
    "drop_repeats_and_spurs",
    "evolve_curve",
    "is_simple",
    "resample",
    "sample_curves",
    "signed_area",
]
