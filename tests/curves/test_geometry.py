import numpy as np
import pytest
from numpy.testing import assert_allclose
from shapely import LineString

from skshape.curves import arc_lengths, count_crossings, is_simple, resample, signed_area
from tests.figures import RECTANGLE, subdivided


def test_lengths_and_areas_of_a_rectangle():
    assert_allclose(arc_lengths(RECTANGLE, closed=True), [0, 2, 3, 5, 6])
    assert_allclose(signed_area(np.stack([RECTANGLE, RECTANGLE[::-1]])), [2, -2])
    assert_allclose(resample(RECTANGLE, 3, closed=True), [[0, 0], [2, 0], [1, 1]])


@pytest.mark.parametrize("closed", [True, False])
def test_crossings_match_shapely(closed, rng):
    curve = rng.random((25, 2))
    edges = [LineString(curve[[i, (i + 1) % 25]]) for i in range(25 if closed else 24)]
    expected = sum(one.crosses(other) for one in edges for other in edges) // 2
    assert count_crossings(curve, closed=closed) == expected > 0


def test_points_in_line_do_not_cross():
    assert is_simple(subdivided(RECTANGLE, 30) @ [[0.6, 0.8], [-0.8, 0.6]], closed=True)
