"""Keep users' text from running as a formula in a spreadsheet."""

import re

# Apostrophes ahead of the sign count too, so that protecting can always be undone.
_FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r\n])")


def protect_cell(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would take for a formula.

    Parameters
    ----------
    text : str
        A name or a label. Numbers need no protection.

    Returns
    -------
    str
        The same text, if it is safe as it is.

    Examples
    --------
    >>> print(protect_cell("=1+1"), protect_cell("oak"))
    '=1+1 oak
    """
    return f"'{text}" if _FORMULA.match(text) else text


def restore_cell(text: str) -> str:
    """Undo :func:`protect_cell`."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
