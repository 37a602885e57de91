"""What numba kernels are made with."""

from skshape.compiling.kernels import empty, inner_kernel, kernel, require_alike

__all__ = ["empty", "inner_kernel", "kernel", "require_alike"]
