"""Tune a classifier, fit it to all the shapes, and save it."""

import warnings
from argparse import ArgumentParser, Namespace

import skshape
from skshape.cli.options import add_comparison, add_format, add_output, add_partial, comparison
from skshape.cli.output import Rows
from skshape.cli.reading import add_reading, only_labelled, read
from skshape.cli.validating import add_validation, validation

HELP = "tune and fit a classifier, and save it"


def add_arguments(parser: ArgumentParser) -> None:
    add_reading(parser)
    add_comparison(parser, tuned=True)
    add_validation(parser, usual_folds="3, or 2 from 1,000 shapes")
    add_output(parser, "-o", "--output", kind="model", required=True, metavar="MODEL")
    add_partial(parser)
    add_format(parser)


def run(args: Namespace) -> Rows:
    shapes = only_labelled(read(args))
    model = skshape.SE3MarkovClassifier(**comparison(args, shapes.closed))
    X, options = validation(args, shapes)
    best = {
        "n_points": min(args.n_points, key=lambda count: abs(count - model.n_points)),
        "mirror": bool(args.mirror),
    }
    if len(args.n_points) > 1 or args.mirror is None:
        try:
            tuning = skshape.evaluation.tune(X, shapes.labels, model, **options)
            best = tuning.best_params
        except skshape.evaluation.TooFewToValidateError as error:
            if len(set(shapes.labels)) < 2:
                raise
            warnings.warn(f"The classifier is not tuned. {error}", stacklevel=1)
    model.set_params(partial=args.partial, **best)  # tuning holds out whole curves only
    skshape.save(model.fit(shapes.curves, shapes.labels), args.output)
    return [{"n_curves": len(shapes), "n_classes": len(model.classes_), **best}]
