"""Measure the parts of an outline, given where they start, peak and end."""

import numpy as np

from skshape.arrays import FloatArray
from skshape.compiling import kernel
from skshape.parts.outline import Outline, read_at

COLUMNS = ("tip_x", "tip_y", "start", "end", "length", "width", "base_width", "area", "angle")
_MIDLINE_STEPS = 8


@kernel
def _measure(curve: FloatArray, lengths: FloatArray, fractions: FloatArray) -> FloatArray:
    table, count = np.empty((len(fractions), len(COLUMNS))), len(curve)
    for part in range(len(fractions)):
        one, tip, other = fractions[part, 0], fractions[part, 1], fractions[part, 2]
        start, end = min(one, tip, other), max(one, tip, other)
        tip = max(min(one, tip), min(max(one, tip), other))
        first, vertex = read_at(curve, lengths, start)
        last, top = read_at(curve, lengths, end)[0], read_at(curve, lengths, tip)[0]
        length, middle = 0.0, (first + last) / 2
        for step in range(1, _MIDLINE_STEPS + 1):
            along, before = step / _MIDLINE_STEPS, middle
            middle = read_at(curve, lengths, start + along * (tip - start))[0] / 2
            middle += read_at(curve, lengths, end + along * (tip - end))[0] / 2
            length += abs(middle - before)
        area, tail = 0.0, 0j
        for at in range(vertex + 1, vertex + 1 + count):
            if lengths[at % count] / lengths[-1] + at // count >= start % 1 + end - start:
                break
            head = complex(curve[at % count, 0], curve[at % count, 1]) - first
            area, tail = area + (tail.conjugate() * head).imag, head
        area, rise = (
            abs(area + (tail.conjugate() * (last - first)).imag) / 2,
            top - (first + last) / 2,
        )
        width, angle = area / length if length else 0.0, np.arctan2(rise.imag, rise.real)
        row = top.real, top.imag, start % 1, end % 1, length, width, abs(last - first), area, angle
        for column in range(len(COLUMNS)):
            table[part, column] = row[column]
    return table


def measure_at(outline: Outline, fractions: FloatArray) -> FloatArray:
    """Give the `COLUMNS` of each part, from the fractions (n_parts, 3) at its feet and its tip."""
    return _measure(outline.curve, outline.lengths, fractions)
