"""The shapes and the models that commands are given."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from pathlib import Path
from typing import Any

import skshape


def add_reading(parser: ArgumentParser, what: str = "a folder or files of shapes") -> None:
    """Add the shapes to read, and the options of `read`."""
    parser.add_argument("shapes", nargs="+", type=Path, help=what)
    add = parser.add_argument_group("reading").add_argument
    objects = ["auto", "largest", "pieces", "labels"]
    add("--objects", choices=objects, default="auto", help="what an object is in a picture")
    add("--background", choices=["auto", "dark", "light"], default="auto", help="of a picture")
    add(
        "--closed", action=BooleanOptionalAction, help="outlines or not (default: as the files say)"
    )
    add("--skip-unreadable", action="store_true", help="count bad files instead of stopping")


def read(args: Namespace, closed: bool | str = "auto") -> skshape.io.Shapes:
    """Read and check the shapes, and say what was left out."""
    shapes = skshape.read_shapes(
        args.shapes if len(args.shapes) > 1 else args.shapes[0],
        objects=args.objects,
        background=args.background,
        closed=closed if args.closed is None else args.closed,
        on_error="skip" if args.skip_unreadable else "raise",
        n_jobs=args.jobs,
        progress=not args.quiet and sys.stderr.isatty(),
    )
    if shapes.left_out or not args.quiet:
        print(shapes.summary(), file=sys.stderr)
    skshape.curves.check_curves(shapes.curves, closed=shapes.closed, names=shapes.names)
    return shapes


def title_of(args: Namespace) -> str:
    """Give a report the name of the folder or file that was read, or of the folder of several."""
    first = args.shapes[0].resolve()
    return (first if len(args.shapes) == 1 else first.parent).name


def load_model(args: Namespace, *usable: str, maker: str) -> tuple[Any, dict[str, Any]]:
    """Give the saved model, which must have one of the ``usable`` attributes, and its metadata."""
    model, metadata = skshape.persistence.load_with_metadata(args.model)
    if not set(usable) & set(dir(model)):
        raise ValueError(
            f"{args.model} holds a {type(model).__name__}. Make one with skshape {maker}."
        )
    return model.set_params(n_jobs=args.jobs), metadata
