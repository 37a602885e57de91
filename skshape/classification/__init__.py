"""Tell classes of curves apart."""

from skshape.classification.classifier import SE3MarkovClassifier

__all__ = ["SE3MarkovClassifier"]
