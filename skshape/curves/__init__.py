"""Curves as plain arrays: checking, measuring and sampling them."""

from skshape.curves.checking import MAX_VERTICES, check_curve, check_curves
from skshape.curves.geometry import arc_lengths, count_crossings, is_simple, resample, signed_area
from skshape.curves.sampling import Samples, drop_repeats_and_spurs, sample_curves

__all__ = [
    "MAX_VERTICES",
    "Samples",
    "arc_lengths",
    "check_curve",
    "check_curves",
    "count_crossings",
    "drop_repeats_and_spurs",
    "is_simple",
    "resample",
    "sample_curves",
    "signed_area",
]
