"""Measure how well shape predicts the labels, by cross-validation."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import Any

import skshape
from skshape.cli.options import add_comparison, add_format, add_report, comparison, grid
from skshape.cli.output import Rows, note
from skshape.cli.reading import add_reading, read, title_of

HELP = "measure accuracy, tuning inside cross-validation"


def add_arguments(parser: ArgumentParser) -> None:
    add_reading(parser)
    add_comparison(parser, tuned=True)
    parser.add_argument("--folds", type=int, default=5, metavar="N", help="default: 5")
    add_report(parser, "skshape-report.html")
    add_format(parser)


def run(args: Namespace) -> Rows:
    shapes = read(args)
    estimator = skshape.SE3MarkovClassifier(**comparison(args, shapes.closed))
    return evaluate_shapes(
        args, shapes, estimator, title_of(args), n_folds=args.folds, **grid(args)
    )


def evaluate_shapes(
    args: Namespace, shapes: skshape.io.Shapes, estimator: Any, title: str, **options: Any
) -> Rows:
    """Evaluate, write the report if one is wanted, and give the summary."""
    options |= {"n_jobs": args.jobs, "progress": not args.quiet}
    evaluation = skshape.evaluation.evaluate(shapes.curves, shapes.labels, estimator, **options)
    if args.report:
        note(args, f"Accuracy {evaluation.accuracy:.1%}. Drawing the report...")
        skshape.plot.write_evaluation_report(
            args.report, shapes, evaluation, estimator, title=title
        )
    return [evaluation.summary()]
