"""Tests and summaries of shape, on the features that the transformers give."""

from skshape.stats.anova import procrustes_anova
from skshape.stats.pairwise import Disparity, measure_disparity, pairwise_differences
from skshape.stats.replicates import Repeatability, measure_repeatability
from skshape.stats.size import Allometry, fit_allometry, remove_allometry
from skshape.stats.symmetry import Symmetry, split_symmetry

__all__ = [
    "Allometry",
    "Disparity",
    "Repeatability",
    "Symmetry",
    "fit_allometry",
    "measure_disparity",
    "measure_repeatability",
    "pairwise_differences",
    "procrustes_anova",
    "remove_allometry",
    "split_symmetry",
]
