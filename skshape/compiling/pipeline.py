"""numba's compiler, with its repeated work taken out.

numba optimises each function and makes machine code of it, and then does both again within every
function that calls it. Here a kernel that another one calls is only translated, and that work is
done once, for the kernel that Python called. It leans on numba's private names.
"""

import gc
from collections.abc import Callable
from functools import cache
from typing import Any

from llvmlite import binding
from numba import extending, types
from numba.core import compiler, typed_passes, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global

OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
_NEEDLESS = untyped_passes.InlineClosureLikes, typed_passes.NopythonRewrites


class _Whole(JITCodeLibrary):
    """The code of a kernel that Python calls. Optimising it as a whole is enough."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = str(self.codegen.target_data)


class _Rolled(_Whole):
    """The same, but optimised once and with no loop unrolled, which is sooner done."""

    def _optimize_final_module(self) -> None:
        options = binding.create_pipeline_tuning_options(speed_level=2)
        options.loop_unrolling = options.loop_interleaving = options.slp_vectorization = False
        builder = binding.create_pass_builder(self.codegen._tm, options)
        passes = builder.getModulePassManager()
        passes.add_refprune_pass()
        passes.run(self._final_module, builder)


class _Part(_Whole):
    """Code that is only ever linked into other code."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _Translator(compiler.Compiler):
    """Leaves out the passes for closures and array expressions, which kernels do without."""

    def define_pipelines(self) -> Any:
        [pipeline] = super().define_pipelines()
        pipeline.passes[:] = [step for step in pipeline.passes if step[0] not in _NEEDLESS]
        pipeline.finalize()
        return [pipeline]


class Compiler(_Translator):
    """Compiles a kernel that Python calls."""

    library_class = _Whole

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library_class(self.state.targetctx.codegen(), function.__name__)
        self.state.library.enable_object_caching()
        was_collecting = gc.isenabled()
        gc.disable()  # or the compiler's many small objects set it off again and again
        try:
            return super().compile_extra(function)
        finally:
            if was_collecting:
                gc.enable()


class RolledCompiler(Compiler):
    """Compiles such a kernel without unrolling its loops."""

    library_class = _Rolled


@cache
def _translate(function: Callable[..., Any], kinds: tuple[Any, ...], counts: bool) -> Any:
    """Turn a function into LLVM's language. It ``counts`` references if it may make arrays."""
    flags: Any = compiler.Flags()
    cpu_target.options.parse_as_flags(flags, OPTIONS | {"nopython": True, "_nrt": counts})
    flags.no_compile = flags.no_cpython_wrapper = True
    contexts = cpu_target.typing_context, cpu_target.target_context
    library = _Part(contexts[1].codegen(), function.__qualname__)
    made = _Translator(*contexts, library, kinds, None, flags, {}).compile_extra(function)
    return made._replace(type_annotation=None, metadata=None)  # which are large


def let_kernels_call(name: Callable[..., Any], function: Callable[..., Any], counts: bool) -> None:
    """Have a kernel's call of ``name`` link in the translation of ``function``."""

    class Template(AbstractTemplate):
        key = name

        def generic(self, kinds: Any, keywords: Any) -> Any:
            assert not keywords, "kernels call kernels with positional arguments alone"
            return _translate(function, tuple(kinds), counts).signature

    infer_global(name, types.Function(Template))

    @extending.lower_builtin(name, types.VarArg(types.Any))
    def _(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        translated = _translate(function, tuple(signature.args), counts)
        context.add_linking_libs([translated.library])
        return context.call_internal(builder, translated.fndesc, signature, values)
