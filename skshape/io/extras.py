"""Import the libraries that only some formats need."""

from importlib import import_module
from types import ModuleType


def import_extra(module: str, extra: str) -> ModuleType:
    """Import ``module``, or say how to install the ``extra`` that brings it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise ImportError(
            f"This format needs {module.partition('.')[0]}. In skshape's source folder, run: "
            f'pip install ".[{extra}]"'
        ) from error
