"""The one way that kernels are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import numba
from numba.extending import register_jitable

Kernel = TypeVar("Kernel", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Kernel) -> Kernel:
    """Compile on first use, release the GIL, and cache on disk where anything is writable.

    Threads come from joblib: numba's own ``parallel=True`` does not survive a fork, and
    ``fastmath`` would break the infinities that mark forbidden paths. A cached kernel does not
    notice an edit to one that it calls in another file: delete ``__pycache__`` after such edits.
    """
    compiled: Any = numba.njit(nogil=True, **_OPTIONS)(function)
    with suppress(RuntimeError):
        compiled.enable_caching()
    return compiled


def inner_kernel(function: Kernel) -> Kernel:
    """Mark a function that only kernels call, and that neither makes nor returns an array.

    It needs no wrappers and no reference counts, so it compiles sooner and runs faster.
    """
    return register_jitable(_nrt=False, **_OPTIONS)(function)


def require_alike(shape: tuple[int, ...], expected: tuple[int, ...]) -> None:
    """Guard a kernel, which checks no bounds, against the arrays of a damaged model."""
    if shape != expected:
        raise ValueError(f"The model is damaged: it has an array of {shape} beside {expected}.")
