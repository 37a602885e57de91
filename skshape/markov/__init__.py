"""The Markov model of curve deformation on SE(3), and the estimators built on it."""

from skshape.markov.model import Explanation, SE3MarkovModel
from skshape.markov.transformer import TangentSpaceTransformer

__all__ = ["Explanation", "SE3MarkovModel", "TangentSpaceTransformer"]
