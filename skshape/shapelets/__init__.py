"""Curves as sums of local lobes: atoms, their pursuit, shape scripts and pooled features.

Equations and sections are numbered as in Dubinskiy and Zhu, "A multi-scale generative model for
animate shapes and parts", ICCV 2003.
"""

from skshape.shapelets.atoms import evaluate_atoms, evaluate_base, sample_positions
from skshape.shapelets.finding import find_shapelets
from skshape.shapelets.fitting import fit_script
from skshape.shapelets.pursuit import pursue
from skshape.shapelets.script import ShapeScript
from skshape.shapelets.transformer import ShapeletTransformer

__all__ = [
    "ShapeScript",
    "ShapeletTransformer",
    "evaluate_atoms",
    "evaluate_base",
    "find_shapelets",
    "fit_script",
    "pursue",
    "sample_positions",
]
