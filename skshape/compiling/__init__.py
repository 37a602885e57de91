"""What numba kernels are made with."""

from skshape.compiling.kernels import contiguous, empty, inner_kernel, kernel, require_alike

__all__ = ["contiguous", "empty", "inner_kernel", "kernel", "require_alike"]
