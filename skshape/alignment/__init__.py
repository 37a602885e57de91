"""Correspondences and distances between curves."""

from skshape.alignment.correspondence import Alignment, find_alignment
from skshape.alignment.pairwise import pairwise_shape_distances

__all__ = ["Alignment", "find_alignment", "pairwise_shape_distances"]
