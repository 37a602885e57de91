import numpy as np
from numpy.testing import assert_array_equal

from skshape.curves import is_simple
from skshape.curves.redrawing import draw_simple_curves
from tests.figures import CIRCLE

EIGHT = np.column_stack([CIRCLE[:, 0], CIRCLE[:, 1] * (CIRCLE[:, 0] + 0.1)])
KINKED = CIRCLE[[0, 2, 1, *range(3, len(CIRCLE))]]


def test_slight_crossings_are_mended_and_worse_ones_drawn_again():
    attempts, asked = np.array([[KINKED, EIGHT, EIGHT], [EIGHT, 2 * CIRCLE, EIGHT]]), []

    def draw(rows, attempt):
        asked.append(rows.tolist())
        return attempts[attempt, rows]

    curves, failed = draw_simple_curves(draw, 3, closed=True, n_attempts=2, largest_loop=0.02)
    assert not is_simple(KINKED, closed=True)
    assert_array_equal(curves, [CIRCLE, 2 * CIRCLE, EIGHT])
    assert (asked, failed.tolist()) == ([[0, 1, 2], [1, 2]], [False, False, True])
