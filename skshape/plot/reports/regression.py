"""The page that reports a regression's evaluation."""

import os
from functools import partial
from typing import Any

import numpy as np

import skshape
from skshape.docstrings import parameters_of
from skshape.evaluation import RegressionEvaluation
from skshape.io import Shapes
from skshape.plot.evaluations import PredictionDisplay
from skshape.plot.matches import shared_parameters
from skshape.plot.pages import picture_with_specimens, specimen, write_page
from skshape.plot.reports.evaluation import write_evaluation_report
from skshape.plot.reports.methods import describe_validation
from skshape.plot.reports.naming import short_names

_N_SHOWN = 20  # specimens in a sheet


@parameters_of(write_evaluation_report)
def write_regression_report(
    path: str | os.PathLike[str],
    shapes: Shapes,
    evaluation: RegressionEvaluation,
    transformer: Any = None,
    *,
    title: str = "Shapes",
) -> None:
    """Write a page of the scores, predicted against true values, the worst errors and the method.

    Parameters
    ----------
    path, shapes
    evaluation : RegressionEvaluation
        Of those curves.
    transformer : ElasticShapeTransformer, optional
        The one that was evaluated, if it was not the default.
    title

    Examples
    --------
    >>> import tempfile
    >>> from skshape.datasets import load_glyphs
    >>> from skshape.evaluation import evaluate_regression
    >>> letters = load_glyphs("E")
    >>> widths = [np.ptp(curve[:, 0]) for curve in letters.curves]
    >>> evaluation = evaluate_regression(letters, widths, n_points=[16], mirror=[False])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     write_regression_report(f"{folder}/widths.html", letters, evaluation)
    """
    transformer = transformer or skshape.ElasticShapeTransformer(closed=shapes.closed)
    options = shared_parameters(transformer) | evaluation.tuning.best_params
    values, predicted, closed = evaluation.labels, evaluation.predicted, options["closed"]
    captions = [
        f"{name}\n{value:g}, predicted {guess:.4g}"
        for name, value, guess in zip(short_names(shapes), values, predicted, strict=True)
    ]

    def sheet(rows: np.ndarray) -> list[Any]:
        return [specimen(shapes.curves[row], captions[row], closed=closed) for row in rows]

    ranks = np.unique(np.linspace(0, len(values) - 1, _N_SHOWN).astype(int))
    model = f"ridge regression on the features of {type(transformer).__name__}"
    write_page(
        path,
        "regression.html",
        title=title,
        methods=describe_validation(evaluation, options, model, "by a bootstrap of whole groups"),
        read=shapes.summary(),
        evaluation=evaluation,
        scatter=picture_with_specimens(
            partial(PredictionDisplay.from_evaluation, evaluation),
            "Predicted against true values",
            shapes.curves,
            captions,
            closed=closed,
        ),
        series=sheet(np.argsort(values)[ranks]),
        worst=sheet(np.argsort(-np.abs(values - predicted))[: min(_N_SHOWN, len(values) // 4)]),
    )
