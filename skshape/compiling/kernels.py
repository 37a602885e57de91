"""The one way that kernels are compiled.

numba optimises each function and makes machine code of it, and then does both again within every
function that calls it. Here a kernel that another one calls is only translated, and that work is
done once, for the kernel that Python called. Kernels call kernels with positional arguments alone.
"""

import gc
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from typing import Any, TypeVar

import numba
import numpy as np
from numba import extending, types
from numba.core import cgutils, compiler
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global

Kernel = TypeVar("Kernel", bound=Callable[..., Any])

intrinsic: Any = extending.intrinsic  # its stubs count the typing context as an argument
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}


class _Whole(JITCodeLibrary):
    """The code of a kernel that Python calls. Optimising it as a whole is enough."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = str(self.codegen.target_data)


class _Part(_Whole):
    """Code that is only ever linked into other code."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _Compiler(compiler.Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _Whole(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        was_collecting = gc.isenabled()
        gc.disable()  # or the compiler's many small objects set it off again and again
        try:
            return super().compile_extra(function)
        finally:
            if was_collecting:
                gc.enable()


@cache
def _translate(function: Callable[..., Any], kinds: tuple[Any, ...], counts: bool) -> Any:
    """Turn a function into LLVM's language. It ``counts`` references if it may make arrays."""
    flags: Any = compiler.Flags()
    cpu_target.options.parse_as_flags(flags, _OPTIONS | {"nopython": True, "_nrt": counts})
    flags.no_compile = flags.no_cpython_wrapper = True
    contexts = cpu_target.typing_context, cpu_target.target_context
    library = _Part(contexts[1].codegen(), function.__qualname__)
    made = compiler.compile_extra(*contexts, function, kinds, None, flags, {}, library)
    return made._replace(type_annotation=None, metadata=None)  # which are large


def _plain(kind: Any) -> Any:
    """Forget the values of constants, lest each get a translation of its own."""
    if type(kind) in (types.Tuple, types.UniTuple):
        return types.BaseTuple.from_types([_plain(part) for part in kind])
    return types.unliteral(kind)


def _let_kernels_call(name: Callable[..., Any], function: Callable[..., Any], counts: bool) -> None:
    class Template(AbstractTemplate):
        key = name

        def generic(self, kinds: Any, keywords: Any) -> Any:
            assert not keywords
            return _translate(function, tuple(map(_plain, kinds)), counts).signature

    infer_global(name, types.Function(Template))

    @extending.lower_builtin(name, types.VarArg(types.Any))
    def _(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        translated = _translate(function, tuple(signature.args), counts)
        context.add_linking_libs([translated.library])
        return context.call_internal(builder, translated.fndesc, signature, values)


def kernel(function: Kernel) -> Kernel:
    """Compile on first use, release the GIL, and cache on disk where anything is writable.

    Threads come from joblib: numba's own ``parallel=True`` does not survive a fork, and
    ``fastmath`` would break the infinities that mark forbidden paths. A cached kernel does not
    notice an edit to one that it calls in another file: delete ``__pycache__`` after such edits.
    """
    compiled: Any = numba.njit(nogil=True, pipeline_class=_Compiler, **_OPTIONS)(function)
    with suppress(RuntimeError):
        compiled.enable_caching()

    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        return compiled(*arguments, **keywords)

    _let_kernels_call(call, function, True)
    return call  # type: ignore[return-value]


def inner_kernel(function: Kernel) -> Kernel:
    """Mark a function that only kernels call, and that neither makes nor returns an array.

    It needs no reference counts, so it compiles sooner and runs faster.
    """
    _let_kernels_call(function, function, False)
    return function


@intrinsic
def empty(_: Any, shape: Any, dtype: Any) -> Any:
    """Allocate an array that starts on a cache line. ``np.empty`` takes longer to compile."""
    kind = types.Array(dtype.dtype, len(shape), "C")

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        sizes = cgutils.unpack_tuple(builder, values[0])
        strides = [context.get_constant(types.intp, kind.dtype.bitwidth // 8)]
        for size in reversed(sizes):
            strides.insert(0, builder.mul(strides[0], size))
        memory = context.nrt.meminfo_alloc_aligned(builder, strides[0], 64)
        array = context.make_array(kind)(context, builder)
        data = builder.bitcast(context.nrt.meminfo_data(builder, memory), array.data.type)
        layout = {"shape": sizes, "strides": strides[1:], "itemsize": strides[-1]}
        context.populate_array(array, data=data, meminfo=memory, **layout)
        return array._getvalue()

    return kind(types.UniTuple(types.intp, len(shape)), dtype), emit


def contiguous(array: Any, dtype: Any) -> Any:
    """Give an array in the one form that kernels are compiled for, copying only if it must."""
    is_near = type(array) is np.ndarray and array.dtype == dtype and array.flags.c_contiguous
    if is_near and array.flags.behaved:  # np.require is slow to see this
        return array
    return np.require(array, dtype, ["C", "W", "A", "E"])


def require_alike(shape: tuple[int, ...], expected: tuple[int, ...]) -> None:
    """Guard a kernel, which checks no bounds, against the arrays of a damaged model."""
    if shape != expected:
        raise ValueError(f"The model is damaged: it has an array of {shape} beside {expected}.")
