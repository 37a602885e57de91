"""The arrays that kernels take and make."""

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils

from skshape.compiling.kernels import intrinsic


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
