"""The parts of outlines: finding and measuring them, their types, and grammars over them."""

from skshape.parts.finding import find_parts, measure_parts
from skshape.parts.tree import Part, PartTree

__all__ = ["Part", "PartTree", "find_parts", "measure_parts"]
