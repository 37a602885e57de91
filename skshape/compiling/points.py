"""Points that kernels handle whole, in the plane or in space: x, y, 0 and z, in four lanes.

They add, subtract and scale with the usual operators. In the plane z is 0. Rows count from 0, and
a negative one does not wrap round.
"""

import math
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from skshape.arrays import FloatArray
from skshape.compiling.kernels import inner_kernel, intrinsic
from skshape.compiling.lanes import DOUBLES, INDEX, shuffle, sum_lanes, vector_of

Point = Any
_VERTICES = types.Array(types.float64, 2, "C")
_VECTOR, _HALF = vector_of(types.float64), ir.VectorType(ir.DoubleType(), 2)
_BITS = ir.VectorType(ir.IntType(64), 4)
_AXES, _TURN = (0, 1, 3), (1, 3, 2, 0)  # the lanes of x, y and z; and of y, z, 0 and x


def _halves(context: Any, builder: Any, vertices: Any, row: Any) -> tuple[list[Any], Any]:
    """Give the addresses of a row's first two numbers and of its last two, and how far apart."""
    array = context.make_array(_VERTICES)(context, builder, vertices)
    n_rows, n_dims = cgutils.unpack_tuple(builder, array.shape)
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, row, n_rows)
    apart = builder.sub(n_dims, row.type(2))
    first = builder.gep(array.data, [builder.mul(row, n_dims)], inbounds=True)
    places = first, builder.gep(first, [apart], inbounds=True)
    return [builder.bitcast(place, _HALF.as_pointer()) for place in places], apart


@intrinsic
def point(_: Any, x: Any, y: Any, z: Any) -> Any:
    """Make a point of its coordinates."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        made = _VECTOR(None)
        for lane, number in zip(_AXES, values, strict=True):
            made = builder.insert_element(made, number, INDEX(lane))
        return made

    return DOUBLES(*[types.float64] * 3), emit


@intrinsic
def coordinates(_: Any, of: Any) -> Any:
    """Give a point's x, y and z."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        numbers = [builder.extract_element(*values, INDEX(lane)) for lane in _AXES]
        return context.make_tuple(builder, signature.return_type, numbers)

    return types.UniTuple(types.float64, 3)(DOUBLES), emit


@intrinsic
def point_at(_: Any, vertices: Any, row: Any) -> Any:
    """Read a row of contiguous float64 (n_vertices, 2 or 3)."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        places, has_z = _halves(context, builder, *values)
        halves = (builder.load(place, align=8) for place in places)
        both = builder.shuffle_vector(*halves, ir.VectorType(INDEX, 4)([0, 1, 2, 3]))
        mask = builder.insert_element(_BITS([-1, -1, 0, 0]), builder.neg(has_z), INDEX(3))
        return builder.bitcast(builder.and_(builder.bitcast(both, _BITS), mask), _VECTOR)

    return DOUBLES(_VERTICES, types.intp), emit


@intrinsic
def put_point(_: Any, vertices: Any, row: Any, new: Any) -> Any:
    """Write what `point_at` reads."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        first, last = _halves(context, builder, *values[:2])[0]
        builder.store(shuffle(builder, values[2], (2, 3)), last, align=8)
        builder.store(shuffle(builder, values[2], (0, 1)), first, align=8)  # over the 0, or both

    return types.void(_VERTICES, types.intp, DOUBLES), emit


@intrinsic
def cross(_: Any, one: Any, other: Any) -> Any:
    """Give the cross product."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        one, other = values
        turned_one, turned_other = (shuffle(builder, each, _TURN) for each in values)
        turned = builder.fsub(builder.fmul(one, turned_other), builder.fmul(turned_one, other))
        return shuffle(builder, turned, _TURN)

    return DOUBLES(DOUBLES, DOUBLES), emit


@inner_kernel
def dot(one: Point, other: Point) -> float:
    """Give the dot product."""
    return sum_lanes(one * other)


@inner_kernel
def norm(of: Point) -> float:
    """Give the distance from the origin."""
    return math.sqrt(sum_lanes(of * of))


@inner_kernel
def vertex_at(vertices: FloatArray, row: int) -> Point:
    """Read a row of an outline, up to one lap before its first or after its last."""
    count = len(vertices)
    return point_at(vertices, row + count if row < 0 else row if row < count else row - count)
