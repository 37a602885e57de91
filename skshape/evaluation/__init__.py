"""Tune a classifier or a regression, and measure it honestly, by cross-validation."""

from skshape.evaluation.regression import evaluate_regression
from skshape.evaluation.results import Evaluation, RegressionEvaluation, Tuning
from skshape.evaluation.sample import TooFewToValidateError
from skshape.evaluation.validation import evaluate, tune

__all__ = [
    "Evaluation",
    "RegressionEvaluation",
    "TooFewToValidateError",
    "Tuning",
    "evaluate",
    "evaluate_regression",
    "tune",
]
