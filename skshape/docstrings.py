"""Let a parameter be described once, and still appear in full in each ``help()``."""

import inspect
import re
from collections.abc import Callable
from typing import Any, TypeVar

Documented = TypeVar("Documented", bound=Callable[..., Any])

_SECTION = re.compile(r"^Parameters\n-+\n(.*?)(?=\n\n\S[^\n]*\n-+\n|\Z)", re.M | re.S)
_ENTRY = re.compile(r"^(\w+(?:, \w+)*)(?: : (.*))?$((?:\n+ .*)*)", re.M)


def _entries(source: Callable[..., Any]) -> dict[str, tuple[str, str]]:
    """Give the type and the description of each parameter that ``source`` documents."""
    section = _SECTION.search(inspect.getdoc(source) or "")
    entries = _ENTRY.findall(section[1]) if section else []
    return {name: (kind, text) for names, kind, text in entries for name in names.split(", ")}


def parameters_of(*sources: Callable[..., Any]) -> Callable[[Documented], Documented]:
    """Fill in the bare names in a docstring's Parameters from the first source that has each.

    A line of names, with no type and no description, becomes one full entry for each name. The
    defaults are those of the decorated function or class.
    """

    def decorate(target: Documented) -> Documented:
        text = inspect.cleandoc(target.__doc__ or "")
        if not (section := _SECTION.search(text)):  # python -OO strips docstrings
            return target
        known = {name: entry for each in sources[::-1] for name, entry in _entries(each).items()}
        parameters = inspect.signature(target).parameters

        def describe(name: str) -> str:
            (kind, description), default = known[name], parameters[name].default
            kind = re.sub(r", (default=.*|optional)$", "", kind)
            if default is not inspect.Parameter.empty:
                shown = f'"{default}"' if isinstance(default, str) else default
                kind += ", optional" if default is None else f", default={shown}"
            return f"{name} : {kind}{description}"

        def expand(entry: re.Match[str]) -> str:
            is_bare = not (entry[2] or entry[3])
            return "\n".join(map(describe, entry[1].split(", "))) if is_bare else entry[0]

        start, end = section.span(1)
        target.__doc__ = text[:start] + _ENTRY.sub(expand, section[1]) + text[end:]
        return target

    return decorate
