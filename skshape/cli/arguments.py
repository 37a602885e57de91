"""The commands and their options."""

import re
from argparse import ArgumentParser, BooleanOptionalAction
from pathlib import Path
from typing import Any, NoReturn

from skshape import __version__

_FLAGS = {
    'on_error="skip"': "--skip-unreadable",
    "closed=False": "--no-closed",
    "simple=False": "--allow-crossings",
    r'(objects|background)="(\w+)"': r"--\1 \2",
}


def in_flags(message: str) -> str:
    """Name the options in a message as the command line spells them."""
    for keyword, flag in _FLAGS.items():
        message = re.sub(keyword, flag, message)
    return message


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"skshape: error: {message}. See {self.prog} --help.\n")


def _add_reading(parser: ArgumentParser, what: str = "a folder or files of shapes") -> None:
    parser.add_argument("shapes", nargs="+", type=Path, help=what)
    add = parser.add_argument_group("reading").add_argument
    objects = ["auto", "largest", "pieces", "labels"]
    add("--objects", choices=objects, default="auto", help="what an object is in a picture")
    add("--background", choices=["auto", "dark", "light"], default="auto", help="of a picture")
    add(
        "--closed", action=BooleanOptionalAction, help="outlines or not (default: as the files say)"
    )
    add("--skip-unreadable", action="store_true", help="count bad files instead of stopping")


def _add_comparison(parser: ArgumentParser, *, tuned: bool) -> None:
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


def _add_report(parser: ArgumentParser, name: str, **options: Any) -> None:
    text = f"write an HTML page (default name: {name})"
    parser.add_argument(
        "--report", nargs="?", type=Path, const=Path(name), metavar="FILE", help=text, **options
    )


def make_parser() -> ArgumentParser:
    """Build the parser."""
    parser = _Parser(prog="skshape", description="Classify, search, draw and measure shapes.")
    parser.add_argument("--version", action="version", version=f"skshape {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, text: str, *, prints: bool = True) -> ArgumentParser:
        child = commands.add_parser(name, help=text, description=text.capitalize() + ".")
        if prints:
            child.add_argument(
                "--format", choices=["csv", "json"], default="csv", help="of the output"
            )
        child.add_argument(
            "--jobs", type=int, default=-1, metavar="N", help="threads (default: all)"
        )
        child.add_argument("-q", "--quiet", action="store_true", help="show no progress or notes")
        return child

    demo = command("demo", "evaluate the classifier on the letters of some fonts")
    _add_report(demo, "skshape-demo.html", default=Path("skshape-demo.html"))

    evaluate = command("evaluate", "measure accuracy, tuning inside cross-validation")
    _add_reading(evaluate)
    _add_comparison(evaluate, tuned=True)
    evaluate.add_argument("--folds", type=int, default=5, metavar="N", help="default: 5")
    _add_report(evaluate, "skshape-report.html")

    fit = command("fit", "tune and fit a classifier, and save it")
    _add_reading(fit)
    _add_comparison(fit, tuned=True)
    fit.add_argument("-o", "--output", type=Path, required=True, metavar="MODEL")

    predict = command("predict", "classify shapes")
    predict.add_argument("model", type=Path, help="from skshape fit")
    _add_reading(predict)

    index = command("index", "make a gallery to search, and save it")
    _add_reading(index)
    _add_comparison(index, tuned=False)
    index.add_argument("--learn", action="store_true", help="learn the metric from the labels")
    index.add_argument("--diffusion", action="store_true", help="re-rank by diffusion")
    index.add_argument("-o", "--output", type=Path, required=True, metavar="MODEL")

    search = command("search", "find the shapes in a gallery most like each query")
    search.add_argument("model", type=Path, help="from skshape index")
    _add_reading(search, "the queries")
    search.add_argument("-k", "--neighbors", type=int, metavar="N", help="default: up to 10")
    _add_report(search, "skshape-search.html")

    sample = command("sample", "draw new shapes from a saved model")
    sample.add_argument("model", type=Path, help="from skshape fit")
    sample.add_argument("--label", help="the class to draw (default: each)")
    sample.add_argument("-n", "--count", type=int, default=10, help="for each class (default: 10)")
    sample.add_argument("--seed", type=int, default=0)
    sample.add_argument("--allow-crossings", action="store_true", help="keep self-crossing curves")
    sample.add_argument("-o", "--output", type=Path, metavar="FILE", help="a .csv, .tps or .svg")

    parts = command("parts", "count and measure the lobes and limbs of outlines")
    _add_reading(parts)
    parts.add_argument("--n-parts", type=int, metavar="N", help="default: as many as stand out")

    convert = command("convert", "write shapes as CSV, TPS or SVG", prints=False)
    _add_reading(convert)
    convert.add_argument("output", type=Path, help="a .csv, .tps or .svg file")
    return parser
