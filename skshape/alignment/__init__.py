"""Correspondences and distances between curves."""

from skshape.alignment.correspondence import Alignment, find_alignment
from skshape.alignment.pairwise import pairwise_shape_distances
from skshape.alignment.registration import Registration

__all__ = ["Alignment", "Registration", "find_alignment", "pairwise_shape_distances"]
