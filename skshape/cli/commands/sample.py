"""Draw new shapes from a saved model."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import skshape
from skshape.cli.options import add_format, add_output
from skshape.cli.output import Rows
from skshape.cli.reading import load_model

HELP = "draw new shapes from a saved model"


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, help="from skshape fit")
    add("--label", help="the class to draw (default: each)")
    add("-n", "--count", type=int, default=10, help="for each class (default: 10)")
    add("--seed", type=int, default=0)
    add("--allow-crossings", action="store_true", help="keep self-crossing curves")
    add_output(parser, "-o", "--output", kind="shapes", metavar="FILE", help="as for convert")
    add_format(parser)


def run(args: Namespace) -> Rows | None:
    saved, _ = load_model(args, "sample", "models_", maker="fit")
    models = {
        str(label): model for label, model in getattr(saved, "models_", {"sample": saved}).items()
    }
    if not models or args.label not in (None, *models):
        raise ValueError(
            f"{args.model} has no class {args.label!r}. Its classes are {list(models)}."
        )
    chosen = list(models) if args.label is None else [args.label]
    options = {"simple": False} if args.allow_crossings and hasattr(saved, "closed") else {}
    curves = [c for label in chosen for c in models[label].sample(args.count, args.seed, **options)]
    labels = [label for label in chosen for _ in range(args.count)]
    names = [f"{label}-{index % args.count + 1}" for index, label in enumerate(labels)]
    if args.output:
        skshape.io.write_shapes(
            args.output, curves, labels=labels, names=names, closed=getattr(saved, "closed", True)
        )
        return None
    return [
        {"name": name, "label": label, **dict(zip("xyz", point, strict=False))}
        for name, label, curve in zip(names, labels, curves, strict=True)
        for point in curve
    ]
