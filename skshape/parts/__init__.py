"""The parts of outlines: finding and measuring them, their types, and grammars over them.

The method follows Dubinskiy and Zhu, "A multi-scale generative model for animate shapes and parts",
ICCV 2003.
"""

from skshape.parts.dictionary import PartDictionary
from skshape.parts.finding import find_parts, measure_parts
from skshape.parts.grammar import ShapeGrammar
from skshape.parts.tree import Part, PartTree

__all__ = ["Part", "PartDictionary", "PartTree", "ShapeGrammar", "find_parts", "measure_parts"]
