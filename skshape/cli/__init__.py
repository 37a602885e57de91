"""The ``skshape`` command. Nothing heavy is imported until its arguments have been read."""

import os
import sys
from collections.abc import Sequence

from skshape.cli.arguments import in_flags, make_parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and give its exit status."""
    arguments = make_parser().parse_args(argv)
    try:
        from skshape.cli import commands

        commands.run(arguments)
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (ValueError, OSError, ImportError) as error:
        print("skshape: error:", *in_flags(str(error)).split(), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("skshape: interrupted", file=sys.stderr)
        return 130
    return 0
