"""Tune a classifier, fit it to all the shapes, and save it."""

from argparse import ArgumentParser, Namespace

import skshape
from skshape.cli.options import add_comparison, add_format, add_output, comparison, grid
from skshape.cli.output import Rows
from skshape.cli.reading import add_reading, read

HELP = "tune and fit a classifier, and save it"


def add_arguments(parser: ArgumentParser) -> None:
    add_reading(parser)
    add_comparison(parser, tuned=True)
    add_output(parser, "-o", "--output", kind="model", required=True, metavar="MODEL")
    add_format(parser)


def run(args: Namespace) -> Rows:
    shapes, values = read(args), grid(args)
    model = skshape.SE3MarkovClassifier(**comparison(args, shapes.closed))
    best = {name: tried[0] for name, tried in values.items()}
    if len(values["n_points"]) * len(values["mirror"]) > 1:
        options = {**values, "n_jobs": args.jobs, "progress": not args.quiet}
        best = skshape.evaluation.tune(shapes.curves, shapes.labels, model, **options).best_params
    skshape.save(model.set_params(**best).fit(shapes.curves, shapes.labels), args.output)
    return [{"n_curves": len(shapes), "n_classes": len(model.classes_), **best}]
