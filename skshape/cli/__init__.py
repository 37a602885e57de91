"""The ``skshape`` command. Nothing heavy is imported until its arguments have been read."""

import os
import sys
import warnings
from argparse import Namespace
from collections.abc import Sequence

from skshape.cli.flags import in_flags
from skshape.cli.output import note, print_table
from skshape.cli.overwriting import check_outputs
from skshape.cli.parser import parse_arguments


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and give its exit status."""
    args = parse_arguments(sys.argv[1:] if argv is None else argv)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: _say("warning", message)
            _run(args)
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (ValueError, OSError, ImportError) as error:
        _say("error", error)
        return 1
    except KeyboardInterrupt:
        print("skshape: interrupted", file=sys.stderr)
        return 130
    return 0


def _say(kind: str, message: object) -> None:
    print(f"skshape: {kind}:", *in_flags(str(message)).split(), file=sys.stderr)


def _run(args: Namespace) -> None:
    from skshape.cli.waiting import compile_notice
    from skshape.threads import progress_bars

    outputs = check_outputs(args)
    with progress_bars(not args.quiet), compile_notice(not args.quiet):
        table = args.run(args)
    if table is not None:
        print_table(table, args.format)
    for path in outputs:
        note(args, f"Wrote {path}.")
