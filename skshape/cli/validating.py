"""The options of the commands that cross-validate."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import Any

import skshape
from skshape.cli.options import add_groups
from skshape.cli.reading import column


def add_validation(parser: ArgumentParser, *, usual_folds: int | str) -> None:
    """Add the options of `validation`."""
    add_groups(parser, "keep the curves of each specimen, site or patient in one fold")
    parser.add_argument(
        "--split-pictures", action="store_true", help="let one picture's objects be in any folds"
    )
    parser.add_argument("--folds", type=int, metavar="N", help=f"default: {usual_folds}")


def validation(args: Namespace, shapes: skshape.io.Shapes) -> tuple[Any, dict[str, Any]]:
    """Give ``X`` and the keywords of `evaluate` or `tune`."""
    return shapes.curves if args.split_pictures else shapes, {
        "groups": column(shapes, args.groups, "--groups") if args.groups else None,
        "n_points": args.n_points,
        "mirror": (False, True) if args.mirror is None else [args.mirror],
        "n_folds": args.folds,
        "n_jobs": args.jobs,
        "progress": not args.quiet,
    }
