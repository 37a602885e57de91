"""Tune a classifier, and measure it honestly, by cross-validation."""

from skshape.evaluation.results import Evaluation, Tuning
from skshape.evaluation.validation import evaluate, tune

__all__ = ["Evaluation", "Tuning", "evaluate", "tune"]
