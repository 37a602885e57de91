"""Classify shapes with a saved model."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from skshape.cli.options import add_format
from skshape.cli.output import Rows
from skshape.cli.reading import add_reading, load_model, read, with_table

HELP = "classify shapes"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", type=Path, help="from skshape fit")
    add_reading(parser)
    add_format(parser)


def run(args: Namespace) -> Rows:
    model, _ = load_model(args, "predict_proba", maker="fit")
    shapes = read(args, model.closed)
    chances = model.predict_proba(shapes.curves)
    labels = model.classes_[chances.argmax(axis=1)]
    rows = [
        {"name": name, "label": label, "probability": round(chance, 6)}
        for name, label, chance in zip(shapes.names, labels, chances.max(axis=1), strict=True)
    ]
    return with_table(args, shapes, rows)
