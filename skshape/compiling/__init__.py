"""What numba kernels are made with."""

from skshape.compiling.arrays import contiguous, empty, require_alike
from skshape.compiling.kernels import inner_kernel, kernel, rolled_kernel

__all__ = ["contiguous", "empty", "inner_kernel", "kernel", "require_alike", "rolled_kernel"]
