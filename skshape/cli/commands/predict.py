"""Classify shapes with a saved model."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from skshape.cli.options import add_format, add_partial
from skshape.cli.output import Rows, as_rows
from skshape.cli.reading import add_reading, load_model, read_queries, with_table

HELP = "classify shapes"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", type=Path, help="from skshape fit")
    add_reading(parser)
    add_partial(parser)
    add_format(parser)


def run(args: Namespace) -> Rows:
    import pandas as pd

    model, _ = load_model(args, "predict_proba", maker="fit")
    shapes = read_queries(args, model, maker="fit")
    chances = model.predict_proba(shapes.curves)
    columns = {
        "name": shapes.names,
        "label": model.classes_[chances.argmax(axis=1)],
        "probability": chances.max(axis=1).round(6),
        "novelty": model.novelty(shapes.curves).round(6),
    }
    rows = as_rows(pd.DataFrame(columns))
    return with_table(args, shapes, rows)
