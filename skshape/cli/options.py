"""The options that several commands share."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from pathlib import Path
from typing import Any


def add_format(parser: ArgumentParser) -> None:
    """Add ``--format``, for a command that prints a table."""
    parser.add_argument("--format", choices=["csv", "json"], default="csv", help="of the output")


def add_output(parser: ArgumentParser, *flags: str, kind: str, **options: Any) -> None:
    """Add a file to write, which is checked before the command runs, and ``--force``.

    ``kind`` is "report", "model", "shapes" or "table".
    """
    action = parser.add_argument(*flags, type=Path, **options)
    outputs = parser.get_default("outputs")
    if not outputs:
        parser.add_argument("--force", action="store_true", help="replace a file that exists")
    outputs[action.dest] = kind


def add_report(parser: ArgumentParser, name: str, **options: Any) -> None:
    """Add ``--report``, whose file is called ``name`` unless another is given."""
    text = f"write an HTML page (default name: {name})"
    options |= {"nargs": "?", "const": Path(name), "metavar": "FILE", "help": text}
    add_output(parser, "--report", kind="report", **options)


def add_groups(parser: ArgumentParser, text: str) -> None:
    """Add ``--groups``."""
    parser.add_argument("--groups", metavar="COLUMN", help=text)


def add_partial(parser: ArgumentParser) -> None:
    """Add ``--partial``."""
    text = "the shapes to classify or search for may be broken, overlapped or cut"
    parser.add_argument("--partial", action="store_true", help=text)


def add_comparison(parser: ArgumentParser, *, tuned: bool) -> None:
    """Add the switches of `comparison`, and one value or several of those that can be tuned."""
    add = parser.add_argument_group("what counts as the same shape").add_argument
    if tuned:
        add(
            "--n-points",
            type=int,
            nargs="+",
            default=[32, 64, 128],
            metavar="N",
            help="values to try (default: 32 64 128)",
        )
        add("--mirror", action=BooleanOptionalAction, help="reflections do (default: try both)")
    else:
        add("--n-points", type=int, default=64, metavar="N", help="samples a curve (default: 64)")
        add("--mirror", action="store_true", help="reflections do")
    add("--directed", action="store_true", help="an open curve's direction matters")
    add("--keep-size", action="store_true", help="size matters")
    add("--keep-rotation", action="store_true", help="orientation matters")


def comparison(args: Namespace, closed: bool) -> dict[str, Any]:
    """Give the estimators' shared parameters, but for ``n_points`` and ``mirror``."""
    return {
        "closed": closed,
        "directed": args.directed,
        "normalize_size": not args.keep_size,
        "normalize_rotation": not args.keep_rotation,
        "n_jobs": args.jobs,
    }
