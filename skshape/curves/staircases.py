"""Take the stairs out of curves that were traced from pixels."""

import numpy as np

from skshape.arrays import FloatArray
from skshape.compiling import kernel
from skshape.curves.arranging import path_lengths
from skshape.curves.sampling import average_bins

_SQUARENESS = 5e-3  # how far the sine of four times a turn may be from 0, to allow for rounding
_FEWEST_STEPS = 30  # in a curve's length. With fewer it is a polygon, such as an L or a cross
_RAREST_STAIRS = 500  # steps for each stair. Fewer stairs add under 0.1% to the length
# A Gaussian two steps wide, plus the same blur of what it takes away (Tukey's twicing).
_GAUSSIAN = np.exp(-0.5 * (np.arange(-10, 11) / 2) ** 2)
_GAUSSIAN /= _GAUSSIAN.sum()
_WEIGHTS = 2 * _GAUSSIAN - np.convolve(_GAUSSIAN, _GAUSSIAN, "same")
_WEIGHTS /= _WEIGHTS.sum()


@kernel
def stair_step(curve: FloatArray, closed: bool) -> float:
    """Give the shortest straight run of a staircase, in any pose, or 0 if the curve is none.

    A staircase turns only by multiples of 45 degrees, and has short runs between a left turn and
    a right one. The curve must have no repeated vertices.
    """
    count = len(curve)
    if curve.shape[1] != 2:
        return 0.0
    lengths = path_lengths(curve, closed)
    corners, lefts, n_corners = np.empty(count + 1), np.empty(count + 1, np.bool_), 0
    for at in range(0 if closed else 1, count if closed else count - 1):
        after = at + 1 if at + 1 < count else 0
        into = complex(curve[at, 0] - curve[at - 1, 0], curve[at, 1] - curve[at - 1, 1])
        out = complex(curve[after, 0] - curve[at, 0], curve[after, 1] - curve[at, 1])
        turn = out * into.conjugate()
        squared = turn.real**2 + turn.imag**2
        if abs((turn * turn * turn * turn).imag) > _SQUARENESS * squared**2:
            return 0.0
        if turn.real < 0 or turn.imag**2 > 0.1 * squared:
            corners[n_corners], lefts[n_corners] = lengths[at], turn.imag > 0
            n_corners += 1
    if n_corners < 4:
        return 0.0
    step, n_runs, n_stairs = np.inf, n_corners - (not closed), 0
    corners[n_corners], lefts[n_corners] = corners[0] + lengths[-1], lefts[0]
    for run in range(n_runs):
        step = min(step, corners[run + 1] - corners[run])
    for run in range(n_runs):
        n_stairs += lefts[run] != lefts[run + 1] and corners[run + 1] - corners[run] < 2.1 * step
    is_fine = n_stairs >= 4 and _FEWEST_STEPS * step < lengths[-1]
    return step if is_fine and lengths[-1] < _RAREST_STAIRS * n_stairs * step else 0.0


@kernel
def without_stairs(curve: FloatArray, step: float, closed: bool) -> FloatArray:
    """Smooth a staircase with weights under which its bends do not shrink."""
    # No whole number of steps comes near this rounding, so every pose gets the same count.
    count, reach = int(path_lengths(curve, closed)[-1] / step + 0.37) + 1, len(_WEIGHTS) // 2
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
