"""Evaluate the classifier on the letters of some fonts, and write a report."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import skshape
from skshape.cli.commands.evaluate import conclude
from skshape.cli.options import add_format, add_report
from skshape.cli.output import Rows, note

HELP = "evaluate the classifier on the letters of some fonts"


def add_arguments(parser: ArgumentParser) -> None:
    add_report(parser, "skshape-demo.html", default=Path("skshape-demo.html"))
    add_format(parser)


def run(args: Namespace) -> Rows:
    note(args, "Classifying letters across fonts.")
    shapes = skshape.datasets.load_glyphs("ACEFGKMRSW")
    evaluation = skshape.evaluation.evaluate(
        shapes, n_points=(16, 32, 64), n_folds=3, n_jobs=args.jobs, progress=not args.quiet
    )
    return conclude(args, shapes, evaluation, None, "Letters in 20 fonts")
