"""Measure how well shape predicts the labels, by cross-validation.

Copies of one shape, objects from one picture and the curves of one group stay in one fold.
"""

from __future__ import annotations

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from typing import Any

import skshape
from skshape.cli.options import (
    add_comparison,
    add_format,
    add_output,
    add_partial,
    add_report,
    comparison,
)
from skshape.cli.output import Rows, as_rows, note, write_table
from skshape.cli.reading import add_reading, only_labelled, read, title_of, with_table
from skshape.cli.validating import add_validation, validation

HELP = "measure how well shape predicts the labels"
_MOST_NUMBERED_CLASSES = 10  # more, and the numbers may well be measurements


def add_arguments(parser: ArgumentParser) -> None:
    add_reading(parser)
    add_comparison(parser, tuned=True)
    add_validation(parser, usual_folds=5)
    parser.add_argument(
        "--regression",
        action=BooleanOptionalAction,
        help="predict the labels as numbers (default: if a --label column has fractions)",
    )
    text = "write each curve's prediction, as CSV or, to a .json file, as JSON"
    add_output(parser, "--predictions", kind="table", metavar="FILE", help=text)
    add_report(parser, "skshape-report.html")
    add_partial(parser)
    add_format(parser)


def run(args: Namespace) -> Rows:
    shapes = only_labelled(read(args))
    if _is_regression(args, shapes):
        if args.partial:
            raise ValueError("--partial works for classes only. Leave it out to predict numbers.")
        estimator: Any = skshape.ElasticShapeTransformer(**comparison(args, shapes.closed))
        evaluate: Any = skshape.evaluation.evaluate_regression
    else:
        estimator = skshape.SE3MarkovClassifier(
            partial=args.partial, **comparison(args, shapes.closed)
        )
        evaluate = skshape.evaluation.evaluate
    X, options = validation(args, shapes)
    evaluation = evaluate(X, shapes.labels, estimator, **options)
    if args.predictions:
        table = evaluation.to_frame()
        table.insert(0, "name", shapes.names)
        write_table(args.predictions, with_table(args, shapes, as_rows(table)))
    title = f"{args.label} in {title_of(args)}" if args.label else title_of(args)
    return conclude(args, shapes, evaluation, estimator, title)


def conclude(
    args: Namespace, shapes: skshape.io.Shapes, evaluation: Any, estimator: Any, title: str
) -> Rows:
    """Say what was found, write the report if one is wanted, and give the summary."""
    note(args, evaluation.describe())
    if args.report:
        note(args, "Drawing the report...")
        write: Any = skshape.plot.write_evaluation_report
        if isinstance(evaluation, skshape.evaluation.RegressionEvaluation):
            write = skshape.plot.write_regression_report
        write(args.report, shapes, evaluation, estimator, title=title)
    return [evaluation.summary()]


def _is_regression(args: Namespace, shapes: skshape.io.Shapes) -> bool:
    import pandas as pd

    if args.regression is not None or not args.label:
        return bool(args.regression)
    values = pd.to_numeric(pd.Series(shapes.labels), errors="coerce")
    if values.isna().any():
        return False
    if (values % 1).any() or values.nunique() > max(len(values) / 3, _MOST_NUMBERED_CLASSES):
        note(args, f"Predicting {args.label} as a number. For classes, pass --no-regression.")
        return True
    note(args, f"Taking the values of {args.label} as classes. For numbers, pass --regression.")
    return False
