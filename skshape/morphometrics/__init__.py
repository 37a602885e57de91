"""The shape variables that morphometricians cite."""

from skshape.morphometrics.fourier import EllipticFourierTransformer
from skshape.morphometrics.procrustes import ProcrustesTransformer

__all__ = ["EllipticFourierTransformer", "ProcrustesTransformer"]
