"""Count and measure the lobes and limbs of outlines."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import Any

import skshape
from skshape.cli.options import add_format
from skshape.cli.output import Rows
from skshape.cli.reading import add_reading, read, with_table

HELP = "count and measure the lobes and limbs of outlines"


def add_arguments(parser: ArgumentParser) -> None:
    add_reading(parser)
    parser.add_argument("--n-parts", type=int, metavar="N", help="default: as many as stand out")
    add_format(parser)


def run(args: Namespace) -> Rows:
    from skshape.threads import run_each

    shapes, n_parts = read(args), "auto" if args.n_parts is None else args.n_parts
    if not shapes.closed:
        raise ValueError("These curves are open, and only closed outlines have parts.")
    tables = run_each(_part_rows, range(len(shapes)), shapes, n_parts, n_jobs=1)
    curves = [curve for curve, rows in enumerate(tables) for _ in rows]
    return with_table(args, shapes, [row for rows in tables for row in rows], curves)


def _part_rows(index: int, shapes: skshape.io.Shapes, n_parts: Any) -> Rows:
    try:
        tree = skshape.parts.find_parts(shapes.curves[index], n_parts)
    except ValueError as error:
        raise ValueError(f"{shapes.names[index]}: {error}") from error
    whole = {"name": shapes.names[index], "label": shapes.labels[index], "n_parts": len(tree)}
    return [whole | part for part in tree.to_frame().reset_index().to_dict("records")] or [whole]
