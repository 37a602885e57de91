"""The library's keywords, as the command line spells them."""

import re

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
