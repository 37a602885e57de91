"""Measure each shape, and print the measurements beside the columns of its table."""

from argparse import ArgumentParser, Namespace
from typing import Any

import skshape
from skshape.cli.options import add_format
from skshape.cli.reading import add_reading, read

HELP = "measure area, perimeter, axes, circularity and more"


def add_arguments(parser: ArgumentParser) -> None:
    add_reading(parser)
    add_format(parser)


def run(args: Namespace) -> Any:
    return skshape.measure_shapes(read(args), n_jobs=args.jobs)
