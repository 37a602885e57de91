"""Import geomstats on any NumPy and Python, and leave the process as it was."""

import importlib
import logging
import sys
import warnings
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

import numpy as np


class _BackendFinder(MetaPathFinder, Loader):
    """Put today's import protocol in front of geomstats' own finder, which has the old one."""

    def find_spec(self, fullname: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return ModuleSpec(fullname, self) if fullname == "geomstats.backend" else None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        finder = sys.modules["geomstats._backend"].BackendImporter(spec.name)
        return finder.load_module(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        pass


def import_geomstats() -> None:
    """Import geomstats 2.8, which asks for ``numpy.trapz`` and turns on the root logger."""
    root, finder = logging.getLogger(), _BackendFinder()
    level, handlers = root.level, root.handlers[:]
    lend_trapz = not hasattr(np, "trapz")
    if lend_trapz:
        vars(np)["trapz"] = np.trapezoid
    sys.meta_path.insert(0, finder)
    try:
        with warnings.catch_warnings():
            importlib.import_module("geomstats.learning.frechet_mean")
    finally:
        sys.meta_path.remove(finder)
        if lend_trapz:
            del vars(np)["trapz"]
        root.setLevel(level)
        root.handlers[:] = handlers
