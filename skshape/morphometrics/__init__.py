"""The shape variables that morphometricians cite."""

from skshape.morphometrics.procrustes import ProcrustesTransformer

__all__ = ["ProcrustesTransformer"]
