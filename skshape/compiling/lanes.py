"""Numbers that numba kernels handle as one: sixteen float32, int32 or uint16, or four float64.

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
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from skshape.compiling.arrays import empty
from skshape.compiling.kernels import inner_kernel, intrinsic, kernel

N_LANES, N_DOUBLES = 16, 4
WOVEN = np.arange(N_LANES).reshape(8, 2).T.ravel()  # where `half_root` puts each lane
INDEX = ir.IntType(32)


class _Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        super().__init__(f"{dtype}_lanes")
        self.dtype = dtype


def vector_of(dtype: Any) -> Any:
    """Give LLVM's type for lanes of one of numba's."""
    if dtype == types.float64:
        return ir.VectorType(ir.DoubleType(), N_DOUBLES)
    element = ir.FloatType() if dtype == types.float32 else ir.IntType(dtype.bitwidth)
    return ir.VectorType(element, N_LANES)


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        super().__init__(manager, lanes, vector_of(lanes.dtype))


_FLOATS, _INTEGERS, _SHORTS = map(_Lanes, (types.float32, types.int32, types.uint16))
DOUBLES = _Lanes(types.float64)


def _pointer(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    view = context.make_array(array_type)(context, builder, array)
    lanes, is_flat = vector_of(array_type.dtype), array_type.ndim == 1
    if context.enable_boundscheck:
        for each in index, builder.add(index, index.type(is_flat * (lanes.count - 1))):
            cgutils.do_boundscheck(context, builder, each, builder.extract_value(view.shape, 0))
    start = view.data if is_flat else builder.bitcast(view.data, lanes.as_pointer())
    return builder.bitcast(builder.gep(start, [index], inbounds=True), lanes.as_pointer())


def _call(builder: Any, name: str, *values: Any) -> Any:
    vector = values[0].type
    element = "f32" if isinstance(vector.element, ir.FloatType) else vector.element
    signature = ir.FunctionType(vector, [vector] * len(values))
    name = f"llvm.{name}.v{N_LANES}{element}"
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), values)


def shuffle(builder: Any, vector: Any, order: Any) -> Any:
    """Emit the lanes of ``vector`` in another order."""
    order = list(order)
    return builder.shuffle_vector(vector, vector, ir.VectorType(INDEX, len(order))(order))


def _spread(builder: Any, dtype: Any, number: Any) -> Any:
    first = builder.insert_element(vector_of(dtype)(ir.Undefined), number, INDEX(0))
    return shuffle(builder, first, [0] * first.type.count)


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
    return _Lanes(dtype)(dtype), lambda _, builder, __, values: _spread(builder, dtype, *values)


@intrinsic
def square_root(_: Any, lanes: Any) -> Any:
    """Take the square root in each lane."""
    return _FLOATS(_FLOATS), lambda _, builder, __, values: _call(builder, "sqrt", *values)


@intrinsic
def nearest_whole(_: Any, lanes: Any) -> Any:
    """Round each lane."""
    return _FLOATS(_FLOATS), lambda _, builder, __, values: _call(builder, "rint", *values)


@intrinsic
def add_square(_: Any, total: Any, gap: Any) -> Any:
    """Give ``total + gap * gap``."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return _call(builder, "fmuladd", values[1], values[1], values[0])

    return _FLOATS(_FLOATS, _FLOATS), emit


@intrinsic
def add_pair_products(_: Any, total: Any, one: Any, other: Any) -> Any:
    """Read each int32 as two int16, and add their dot product: one instruction on most CPUs."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        narrow, wide = (ir.VectorType(ir.IntType(bits), 2 * N_LANES) for bits in (16, 32))
        products = builder.mul(
            *(builder.sext(builder.bitcast(v, narrow), wide) for v in values[1:])
        )
        halves = (shuffle(builder, products, range(k, 2 * N_LANES, 2)) for k in (0, 1))
        return builder.add(values[0], builder.add(*halves))

    return _INTEGERS(_INTEGERS, _INTEGERS, _INTEGERS), emit


@intrinsic
def half_root(_: Any, squares: Any) -> Any:
    """Give half the square root of int32, as uint16 in the order `WOVEN`. It must not overflow."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        floats = vector_of(types.float32)
        roots = _call(builder, "sqrt", builder.sitofp(values[0], floats))
        # Floats from 2**24 are two apart, so this sum's low bits are the rounded answer.
        bits = builder.bitcast(builder.fadd(roots, floats(2.0**24)), values[0].type)
        low, high = (shuffle(builder, bits, range(k, k + 8)) for k in (0, 8))
        woven = builder.or_(builder.and_(low, low.type(0xFFFF)), builder.shl(high, high.type(16)))
        return builder.bitcast(woven, vector_of(types.uint16))

    return _SHORTS(_INTEGERS), emit


@intrinsic
def as_floats(_: Any, lanes: Any) -> Any:
    """Turn uint16 into float32, and leave float32 as it is."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return (
            values[0] if lanes == _FLOATS else builder.uitofp(values[0], vector_of(types.float32))
        )

    return _FLOATS(lanes), emit


@intrinsic
def as_shorts(_: Any, lanes: Any) -> Any:
    """Turn whole float32 into the bits of int16, which they must fit."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        whole = builder.fptosi(*values, vector_of(types.int32))
        return builder.trunc(whole, vector_of(types.uint16))

    return _SHORTS(_FLOATS), emit


@intrinsic
def sum_lanes(_: Any, lanes: Any) -> Any:
    """Add up the lanes of floats, by halves."""
    return lanes.dtype(lanes), lambda _, builder, __, values: _fold(builder, builder.fadd, *values)


@intrinsic
def least_lane(_: Any, lanes: Any) -> Any:
    """Give the least number in any lane."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return _fold(builder, lambda *pair: _choose(builder, lanes.dtype, *pair, *pair), *values)

    return lanes.dtype(lanes), emit


def _fold(builder: Any, combine: Callable[..., Any], vector: Any) -> Any:
    while half := vector.type.count // 2:
        vector = combine(*(shuffle(builder, vector, range(k, k + half)) for k in (0, half)))
    return builder.extract_element(vector, INDEX(0))


def _choose(builder: Any, dtype: Any, one: Any, other: Any, *choices: Any) -> Any:
    is_less = builder.icmp_unsigned if dtype == types.uint16 else builder.icmp_signed
    if isinstance(dtype, types.Float):
        is_less = builder.fcmp_ordered
    return builder.select(is_less("<", one, other), *choices)


@intrinsic
def smaller(_: Any, one: Any, other: Any) -> Any:
    """Take the smaller in each lane, or of two numbers. ``min`` takes longer to compile."""
    kind = types.unliteral(one)
    dtype = getattr(kind, "dtype", kind)
    return kind(kind, kind), lambda _, builder, __, pair: _choose(builder, dtype, *pair, *pair)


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
        lanes = signature.return_type
        if lanes == _SHORTS:
            return _call(builder, f"u{name}.sat", *values)
        return getattr(builder, "f" * isinstance(lanes.dtype, types.Float) + name)(*values)


_define(operator.add, "add")
_define(operator.sub, "sub")
_define(operator.mul, "mul")


@type_callable(operator.mul)
def _type_scaling(_: Any) -> Any:
    return lambda factor, lanes: lanes if (factor, lanes) == (types.float64, DOUBLES) else None


@lower_builtin(operator.mul, types.float64, _Lanes)
def _scale(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.fmul(_spread(builder, types.float64, values[0]), values[1])


@type_callable(operator.eq)
def _type_equality(_: Any) -> Any:
    return lambda one, other: types.boolean if one == other == DOUBLES else None


@lower_builtin(operator.eq, _Lanes, _Lanes)
def _are_equal(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    each = builder.bitcast(builder.fcmp_ordered("==", *values), ir.IntType(N_DOUBLES))
    return builder.icmp_signed("==", each, each.type(-1))


@kernel
def empty_rows(n_rows: int) -> np.ndarray:
    """Allocate float32 (n_rows, N_LANES)."""
    return empty((n_rows, N_LANES), np.float32)


@inner_kernel
def pack(gallery: np.ndarray, members: np.ndarray, first: int, tile: np.ndarray) -> int:
    """Lay out ``gallery[members[first:first + N_LANES]]`` one to a lane, and count them."""
    count = smaller(len(members) - first, N_LANES)
    for lane in range(N_LANES):
        flat = gallery[members[first + smaller(lane, count - 1)]].flat
        for row in range(len(flat)):
            tile[row, lane] = flat[row]
    return count
