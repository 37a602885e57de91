"""Sixteen float32 values that numba kernels handle as one.

Matching runs sixteen candidates side by side, one in each lane. numba's own vectoriser needs 64
lanes, whose cost matrices overflow the cache, and it keeps no sums in registers. With an explicit
vector type, LLVM emits whatever SIMD instructions the processor has.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model

from skshape.arrays import FloatArray
from skshape.compiling import kernel

intrinsic: Any = extending.intrinsic  # its stubs count the typing context as an argument
N_LANES = 16
_VECTOR = ir.VectorType(ir.FloatType(), N_LANES)


class _LanesType(types.Type):
    pass


_LANES = _LanesType("float32_lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _row_pointer(context: Any, builder: Any, array_type: Any, array: Any, row: Any) -> Any:
    view = context.make_array(array_type)(context, builder, array)
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, row, builder.extract_value(view.shape, 0))
    return builder.gep(builder.bitcast(view.data, _VECTOR.as_pointer()), [row], inbounds=True)


@intrinsic
def load(_: Any, array: Any, row: Any) -> Any:
    """Read a row of a contiguous float32 array (n_rows, N_LANES)."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.load(_row_pointer(context, builder, array, *values), align=4)

    return _LANES(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, row: Any, lanes: Any) -> Any:
    """Write a row of a contiguous float32 array (n_rows, N_LANES)."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        builder.store(values[2], _row_pointer(context, builder, array, *values[:2]), align=4)

    return types.void(array, types.intp, _LANES), emit


@intrinsic
def spread(_: Any, number: Any) -> Any:
    """Put one number in every lane."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        first = builder.insert_element(_VECTOR(ir.Undefined), values[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), N_LANES)(None))

    return _LANES(types.float32), emit


def _call(builder: Any, name: str, *values: Any) -> Any:
    signature = ir.FunctionType(_VECTOR, [_VECTOR] * len(values))
    function = cgutils.get_or_insert_function(builder.module, signature, f"{name}.v{N_LANES}f32")
    return builder.call(function, values)


@intrinsic
def square_root(_: Any, lanes: Any) -> Any:
    """Take the square root in each lane."""
    return _LANES(_LANES), lambda _, builder, __, values: _call(builder, "llvm.sqrt", *values)


def _binary(build: Callable[[Any, Any, Any], Any]) -> Any:
    def lanewise(_: Any, one: Any, other: Any) -> Any:
        return _LANES(_LANES, _LANES), lambda _, builder, __, values: build(builder, *values)

    return intrinsic(lanewise)


def _define(symbol: Any, operation: Any) -> None:
    @overload(symbol)
    def _(one: Any, other: Any) -> Any:
        def apply(one: Any, other: Any) -> Any:
            return operation(one, other)

        return apply if one == other == _LANES else None


smaller = _binary(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
add_square = _binary(lambda builder, total, gap: _call(builder, "llvm.fmuladd", gap, gap, total))
_define(operator.add, _binary(ir.IRBuilder.fadd))
_define(operator.sub, _binary(ir.IRBuilder.fsub))


@kernel
def empty_rows(n_rows: int) -> FloatArray:
    """Allocate (n_rows, N_LANES) so that each row is one cache line."""
    memory = np.empty((n_rows + 1) * N_LANES, np.float32)
    skip = -np.int64(memory.ctypes.data // 4) % N_LANES
    return memory[skip : skip + n_rows * N_LANES].reshape(n_rows, N_LANES)
