"""Curves as sums of local lobes: atoms, their pursuit, shape scripts and pooled features."""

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
