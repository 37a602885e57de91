"""One parser for all the commands."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from skshape import __version__

# Each is a module of skshape.cli.commands.
_COMMANDS = [
    "demo",
    "explore",
    "measure",
    "evaluate",
    "fit",
    "predict",
    "index",
    "search",
    "sample",
    "parts",
    "convert",
]


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"skshape: error: {message}. See {self.prog} --help.\n")


def parse_arguments(argv: Sequence[str]) -> Namespace:
    """Read a command line, in which options may stand between the files."""
    parser = _Parser(prog="skshape", description="Classify, search, draw and measure shapes.")
    parser.add_argument("--version", action="version", version=f"skshape {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name in _COMMANDS:
        module = import_module(f"skshape.cli.commands.{name}")
        child = commands.add_parser(name, help=module.HELP, description=module.__doc__)
        child.set_defaults(run=module.run, outputs={})
        module.add_arguments(child)
        child.add_argument(
            "--jobs", type=int, default=-1, metavar="N", help="threads (default: all)"
        )
        child.add_argument("-q", "--quiet", action="store_true", help="show no progress or notes")
    if argv and argv[0] in _COMMANDS:  # argparse mixes the two only in a parser without commands
        return commands.choices[argv[0]].parse_intermixed_args(argv[1:])
    return parser.parse_args(argv)
