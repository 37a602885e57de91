"""The one way that kernels are compiled."""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any, TypeVar

import numba
from numba import extending

from skshape.compiling.pipeline import OPTIONS, Compiler, RolledCompiler, let_kernels_call

Kernel = TypeVar("Kernel", bound=Callable[..., Any])

intrinsic: Any = extending.intrinsic  # its stubs count the typing context as an argument


def _compile(function: Kernel, pipeline: type[Compiler]) -> Kernel:
    compiled: Any = numba.njit(nogil=True, pipeline_class=pipeline, **OPTIONS)(function)
    with suppress(RuntimeError):
        compiled.enable_caching()

    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        return compiled(*arguments, **keywords)

    let_kernels_call(call, function, True)
    return call  # type: ignore[return-value]


def kernel(function: Kernel) -> Kernel:
    """Compile on first use, release the GIL, and cache on disk where anything is writable.

    Threads come from joblib: numba's own ``parallel=True`` does not survive a fork, and
    ``fastmath`` would break the infinities that mark forbidden paths. A cached kernel does not
    notice an edit to one that it calls in another file: delete ``__pycache__`` after such edits.
    """
    return _compile(function, Compiler)


def rolled_kernel(function: Kernel) -> Kernel:
    """Make a `kernel` that gains nothing from unrolled loops, and so can compile sooner."""
    return _compile(function, RolledCompiler)


def inner_kernel(function: Kernel) -> Kernel:
    """Mark a function that only kernels call, and that neither makes nor returns an array.

    It needs no reference counts, so it compiles sooner and runs faster.
    """
    let_kernels_call(function, function, False)
    return function
