"""Take the stairs out of curves that were traced from pixels."""

import numpy as np

from skshape.arrays import FloatArray
from skshape.compiling import kernel
from skshape.curves.polygons import average_bins, path_lengths

# A Gaussian one and a half pixels wide, plus the same blur of what it takes away (Tukey's twicing).
_GAUSSIAN = np.exp(-0.5 * (np.arange(-8, 9) / 1.5) ** 2)
_GAUSSIAN /= _GAUSSIAN.sum()
_WEIGHTS = 2 * _GAUSSIAN - np.convolve(_GAUSSIAN, _GAUSSIAN, "same")
_WEIGHTS /= _WEIGHTS.sum()


@kernel
def without_stairs(curve: FloatArray, pixel: float, closed: bool) -> FloatArray:
    """Smooth a staircase with weights under which its bends do not shrink."""
    # No whole number of pixels comes near this rounding, so every pose gets the same count.
    count, reach = int(path_lengths(curve, closed)[-1] / pixel + 0.37) + 1, len(_WEIGHTS) // 2
    points, smooth = average_bins(curve, count, closed), np.zeros((count, 2))
    padded = np.empty(count + 2 * reach)
    for axis in range(2):
        for at in range(-reach, count + reach):
            end = min(max(at, 0), count - 1)
            if closed or at == end:
                padded[at + reach] = points[at if at == end else at % count, axis]
            else:  # an open curve goes on as it came, turned half round about its end
                padded[at + reach] = 2 * points[end, axis] - points[2 * end - at, axis]
        for at in range(count):
            total = 0.0
            for tap in range(len(_WEIGHTS)):
                total += _WEIGHTS[tap] * padded[at + tap]
            smooth[at, axis] = total
    return smooth
