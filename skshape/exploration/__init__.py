"""A first look at a collection of shapes, with or without labels."""

from skshape.exploration.comparing import GroupComparison
from skshape.exploration.exploring import Exploration, explore

__all__ = ["Exploration", "GroupComparison", "explore"]
