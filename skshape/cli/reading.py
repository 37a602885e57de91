"""The shapes and the models that commands are given."""

from __future__ import annotations

import sys
import warnings
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Container
from dataclasses import replace
from pathlib import Path
from typing import Any

import skshape
from skshape.cli.output import Rows, as_rows


def add_reading(parser: ArgumentParser, what: str = "a folder or files of shapes") -> None:
    """Add the shapes to read, and the options of `read`."""
    parser.add_argument("shapes", nargs="+", type=Path, help=what)
    add = parser.add_argument_group("the specimen table").add_argument
    add("--table", type=Path, metavar="FILE", help="more columns, with a row for each specimen")
    add("--on", nargs="+", metavar="COLUMN", help="its column that names the specimens")
    add("--label", metavar="COLUMN", help="take the labels from this column")

    add = parser.add_argument_group("reading").add_argument
    objects = ["auto", "largest", "pieces", "labels"]
    add("--objects", choices=objects, default="auto", help="what an object is in a picture")
    add("--background", choices=["auto", "dark", "light"], default="auto", help="of a picture")
    add("--keep-cut", action="store_true", help="keep the objects that a picture's frame cuts")
    named: dict[str, Any] = {"type": _name_or_position, "metavar": "COLUMN"}
    add("--id-columns", nargs="+", help='those that tell curves apart ("" for none)', **named)
    add("--coordinate-columns", nargs="+", help="those of x, y and z, by name or from 0", **named)
    add("--label-column", help="that of the classes, in a table of points", **named)
    add("--y-direction", choices=["auto", "up", "down"], default="auto", help="in the files")
    add(
        "--closed", action=BooleanOptionalAction, help="outlines or not (default: as the files say)"
    )
    add("--skip-unreadable", action="store_true", help="count bad files instead of stopping")


def _name_or_position(text: str) -> str | int:
    return int(text) if text.isdecimal() else text


def read(args: Namespace, closed: bool | str = "auto") -> skshape.io.Shapes:
    """Read, join, label and check the shapes, and say what was left out."""
    if bool(args.table) != bool(args.on):
        raise ValueError("--table FILE and --on COLUMN, which names its specimens, go together.")
    shapes = skshape.read_shapes(
        args.shapes if len(args.shapes) > 1 else args.shapes[0],
        objects=args.objects,
        background=args.background,
        keep_cut=args.keep_cut,
        id_columns=[] if args.id_columns == [""] else args.id_columns,
        label_column=args.label_column,
        coordinate_columns=args.coordinate_columns,
        y_direction=args.y_direction,
        closed=closed if args.closed is None else args.closed,
        on_error="skip" if args.skip_unreadable else "raise",
        n_jobs=args.jobs,
        progress=not args.quiet and sys.stderr.isatty(),
    )
    if args.table:
        shapes = shapes.join(args.table, on=args.on)
    if args.label:
        shapes = shapes.label_by(args.label)
    if shapes.left_out or not args.quiet:
        print(shapes.summary(), file=sys.stderr)
    skshape.curves.check_curves(shapes.curves, closed=shapes.closed, names=shapes.names)
    return shapes


def only_labelled(shapes: skshape.io.Shapes) -> skshape.io.Shapes:
    """Leave out, with a warning, the curves that have no label to learn from."""
    blank = shapes.names[shapes.labels == ""]
    if len(blank) == len(shapes):
        raise ValueError("No curve has a label. Name a column that holds them with --label.")
    if not len(blank):
        return shapes
    text = f"Left out {len(blank):,} of {len(shapes):,} curves with no label, as {blank[0]}."
    warnings.warn(text, stacklevel=1)
    left_out = shapes.left_out | {"the labels": {"curves with no label": len(blank)}}
    return replace(shapes[shapes.labels != ""], left_out=left_out)


def column(shapes: skshape.io.Shapes, name: str, flag: str) -> Any:
    """Give the column of the table that ``flag`` named, which must have a value for each curve."""
    if name not in shapes.table:
        known = ", ".join(map(str, shapes.table.dropna(axis=1, how="all").columns))
        raise ValueError(f"{flag}: there is no column {name!r}. The columns are {known}.")
    if len(blank := shapes.names[shapes.table[name].isna()]):
        raise ValueError(
            f"{flag}: the column {name!r} is empty for {len(blank):,} of {len(shapes):,} curves, "
            f"as for {blank[0]}. Fill it in, or name another."
        )
    return shapes.table[name]


def with_table(
    args: Namespace,
    shapes: skshape.io.Shapes,
    rows: Rows,
    curves: Any = None,
    shown: Container[str] = (),
) -> Rows:
    """Follow each row with its curve's values in the columns that ``--table`` or ``--label`` added.

    ``curves`` gives each row's curve, unless there is one row for each. The rows already have the
    columns that are ``shown``.
    """
    from skshape.io.shapes import COLUMNS

    usual = *COLUMNS, "picture_left", "picture_top"
    names = [name for name in shapes.table if name not in usual] if args.table else []
    wanted = dict.fromkeys([*names, *filter(None, [args.label])])
    table = shapes.table[[name for name in wanted if name not in shown]]
    if not len(table.columns):
        return rows
    taken = {name for row in rows for name in row}
    known = as_rows(table.rename(columns=lambda name: f"{name}_2" if name in taken else name))
    curves = range(len(rows)) if curves is None else curves
    return [row | known[curve] for row, curve in zip(rows, curves, strict=True)]


def title_of(args: Namespace) -> str:
    """Give a report the name of the folder or file that was read, or of the folder of several."""
    first = args.shapes[0].resolve()
    return (first if len(args.shapes) == 1 else first.parent).name


def read_queries(args: Namespace, model: Any, *, maker: str) -> skshape.io.Shapes:
    """Read the shapes for a saved model. If it takes pieces, open lines are kept among outlines."""
    is_partial = getattr(model, "partial", False)
    if args.partial and not is_partial:
        raise ValueError(
            f"{args.model} takes whole shapes only. Make it again with skshape {maker} --partial."
        )
    return read(args, model.closed and not is_partial)


def load_model(args: Namespace, *usable: str, maker: str) -> tuple[Any, dict[str, Any]]:
    """Give the saved model, which must have one of the ``usable`` attributes, and its metadata."""
    model, metadata = skshape.persistence.load_with_metadata(args.model)
    if not any(hasattr(model, name) for name in usable):
        raise ValueError(
            f"{args.model} holds a {type(model).__name__}. Make one with skshape {maker}."
        )
    return model.set_params(n_jobs=args.jobs), metadata
