"""Write shapes, with their labels and table, in another format."""

from argparse import ArgumentParser, Namespace

import skshape
from skshape.cli.options import add_output
from skshape.cli.reading import add_reading, read

HELP = "write shapes as CSV, TPS, SVG, GeoJSON or ImageJ ROIs"


def add_arguments(parser: ArgumentParser) -> None:
    add_reading(parser)
    add_output(parser, "output", kind="shapes", help="a .csv, .tps, .svg, .geojson or .zip file")
    parser.add_argument(
        "--n-landmarks", type=int, metavar="N", help="write N evenly spaced points of each curve"
    )


def run(args: Namespace) -> None:
    skshape.io.write_shapes(args.output, read(args), n_landmarks=args.n_landmarks)
