"""Write shapes in another format."""

from argparse import ArgumentParser, Namespace

import skshape
from skshape.cli.options import add_output
from skshape.cli.reading import add_reading, read

HELP = "write shapes as CSV, TPS or SVG"


def add_arguments(parser: ArgumentParser) -> None:
    add_reading(parser)
    add_output(parser, "output", kind="shapes", help="a .csv, .tps or .svg file")


def run(args: Namespace) -> None:
    shapes = read(args)
    skshape.io.write_shapes(
        args.output, shapes.curves, labels=shapes.labels, names=shapes.names, closed=shapes.closed
    )
