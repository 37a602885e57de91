"""Sixteen numbers that numba kernels handle as one: float32, int32 or uint16.

Matching runs sixteen candidates side by side, one in each lane. numba's own vectoriser needs 64
lanes, whose cost matrices overflow the cache, and it keeps no sums in registers. With an explicit
vector type, LLVM emits whatever SIMD instructions the processor has. Sums of uint16 stop at the
largest value, which so stands for infinity.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from skshape.compiling import kernel

intrinsic: Any = extending.intrinsic  # its stubs count the typing context as an argument
N_LANES = 16
WOVEN = np.arange(N_LANES).reshape(8, 2).T.ravel()  # where `half_root` puts each lane
_INDEX = ir.IntType(32)


class _Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        super().__init__(f"{dtype}_lanes")
        self.dtype = dtype


def _vector(dtype: Any) -> Any:
    element = ir.FloatType() if dtype == types.float32 else ir.IntType(dtype.bitwidth)
    return ir.VectorType(element, N_LANES)


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        super().__init__(manager, lanes, _vector(lanes.dtype))


_FLOATS, _INTEGERS, _SHORTS = map(_Lanes, (types.float32, types.int32, types.uint16))


def _pointer(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    view = context.make_array(array_type)(context, builder, array)
    lanes, is_flat = _vector(array_type.dtype).as_pointer(), array_type.ndim == 1
    if context.enable_boundscheck:
        for each in index, builder.add(index, index.type(is_flat * (N_LANES - 1))):
            cgutils.do_boundscheck(context, builder, each, builder.extract_value(view.shape, 0))
    start = view.data if is_flat else builder.bitcast(view.data, lanes)
    return builder.bitcast(builder.gep(start, [index], inbounds=True), lanes)


def _call(builder: Any, name: str, *values: Any) -> Any:
    vector = values[0].type
    element = "f32" if isinstance(vector.element, ir.FloatType) else vector.element
    signature = ir.FunctionType(vector, [vector] * len(values))
    name = f"llvm.{name}.v{N_LANES}{element}"
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), values)


def _shuffle(builder: Any, vector: Any, order: Any) -> Any:
    order = list(order)
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INDEX, len(order))(order))


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """Read a row of a contiguous array (n_rows, N_LANES), or a run of a flat one."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.load(_pointer(context, builder, array, *values), align=2)

    return _Lanes(array.dtype)(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Write what `load` reads."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        builder.store(values[2], _pointer(context, builder, array, *values[:2]), align=2)

    return types.void(array, types.intp, _Lanes(array.dtype)), emit


@intrinsic
def spread(_: Any, number: Any) -> Any:
    """Put one number in every lane. Wider numbers become float32 or int32."""
    is_float = isinstance(number, types.Float)
    dtype = types.float32 if is_float else number if number == types.uint16 else types.int32

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        first = builder.insert_element(_vector(dtype)(ir.Undefined), values[0], _INDEX(0))
        return _shuffle(builder, first, [0] * N_LANES)

    return _Lanes(dtype)(dtype), emit


@intrinsic
def square_root(_: Any, lanes: Any) -> Any:
    """Take the square root in each lane."""
    return _FLOATS(_FLOATS), lambda _, builder, __, values: _call(builder, "sqrt", *values)


@intrinsic
def add_square(_: Any, total: Any, gap: Any) -> Any:
    """Give ``total + gap * gap``."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return _call(builder, "fmuladd", values[1], values[1], values[0])

    return _FLOATS(_FLOATS, _FLOATS), emit


@intrinsic
def add_products(_: Any, total: Any, one: Any, other: Any) -> Any:
    """Read each int32 as two int16, and add their dot product: one instruction on most CPUs."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        narrow, wide = (ir.VectorType(ir.IntType(bits), 2 * N_LANES) for bits in (16, 32))
        products = builder.mul(
            *(builder.sext(builder.bitcast(v, narrow), wide) for v in values[1:])
        )
        halves = (_shuffle(builder, products, range(k, 2 * N_LANES, 2)) for k in (0, 1))
        return builder.add(values[0], builder.add(*halves))

    return _INTEGERS(_INTEGERS, _INTEGERS, _INTEGERS), emit


@intrinsic
def half_root(_: Any, squares: Any) -> Any:
    """Give half the square root of int32, as uint16 in the order `WOVEN`. It must not overflow."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        floats = _vector(types.float32)
        roots = _call(builder, "sqrt", builder.sitofp(values[0], floats))
        # Floats from 2**24 are two apart, so this sum's low bits are the rounded answer.
        bits = builder.bitcast(builder.fadd(roots, floats(2.0**24)), values[0].type)
        low, high = (_shuffle(builder, bits, range(k, k + 8)) for k in (0, 8))
        woven = builder.or_(builder.and_(low, low.type(0xFFFF)), builder.shl(high, high.type(16)))
        return builder.bitcast(woven, _vector(types.uint16))

    return _SHORTS(_INTEGERS), emit


@intrinsic
def as_floats(_: Any, lanes: Any) -> Any:
    """Turn uint16 into float32, and leave float32 as it is."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return values[0] if lanes == _FLOATS else builder.uitofp(values[0], _vector(types.float32))

    return _FLOATS(lanes), emit


@intrinsic
def sum_lanes(_: Any, lanes: Any) -> Any:
    """Add up the lanes of float32, by halves."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        total = values[0]
        for step in 8, 4, 2, 1:
            total = builder.fadd(total, _shuffle(builder, total, (k ^ step for k in range(16))))
        return builder.extract_element(total, _INDEX(0))

    return types.float32(_FLOATS), emit


def _choose(builder: Any, dtype: Any, one: Any, other: Any, *choices: Any) -> Any:
    by_kind = {types.float32: builder.fcmp_ordered, types.uint16: builder.icmp_unsigned}
    return builder.select(by_kind.get(dtype, builder.icmp_signed)("<", one, other), *choices)


@intrinsic
def smaller(_: Any, one: Any, other: Any) -> Any:
    """Take the smaller in each lane."""
    return one(one, one), lambda _, builder, __, pair: _choose(builder, one.dtype, *pair, *pair)


@intrinsic
def where_less(_: Any, one: Any, other: Any, then: Any, otherwise: Any) -> Any:
    """Take ``then`` in each lane where ``one < other``."""
    return then(one, one, then, then), lambda _, builder, __, v: _choose(builder, one.dtype, *v)


def _define(symbol: Callable[..., Any], name: str) -> None:
    @type_callable(symbol)
    def _(_: Any) -> Any:
        return lambda one, other: one if isinstance(one, _Lanes) and one == other else None

    @lower_builtin(symbol, _Lanes, _Lanes)
    def _(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if signature.return_type == _SHORTS:
            return _call(builder, f"u{name}.sat", *values)
        return getattr(builder, "f" * (signature.return_type == _FLOATS) + name)(*values)


_define(operator.add, "add")
_define(operator.sub, "sub")


@kernel
def empty_rows(n_rows: int, dtype: Any = np.float32) -> np.ndarray:
    """Allocate (n_rows, N_LANES) so that no row straddles two cache lines."""
    memory = np.empty((n_rows + 1) * N_LANES, dtype)
    skip = -np.int64(memory.ctypes.data // memory.itemsize) % N_LANES
    return memory[skip : skip + n_rows * N_LANES].reshape(n_rows, N_LANES)
