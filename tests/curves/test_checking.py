import numpy as np
import pytest

from benchmarks.data import load
from skshape.curves import MAX_VERTICES, check_curve, check_curves
from tests.figures import CIRCLE, polar

HALF_DISC = CIRCLE[:101]


@pytest.mark.parametrize("n_arms", [6, 12, 40])
def test_a_spiky_star_is_not_taken_for_shuffled_points(n_arms):
    star = polar(np.tile([1, 0.1], n_arms))
    assert check_curve(star).shape == (2 * n_arms, 2)


def test_pixels_in_raster_order_look_unordered():
    pixels = np.unique(np.rint(30 * CIRCLE), axis=0)
    with pytest.raises(ValueError, match="unordered"):
        check_curve(pixels)


def test_one_long_closing_edge_is_a_side_but_a_set_of_them_is_open():
    assert len(check_curves([HALF_DISC, CIRCLE, CIRCLE])) == 3
    assert len(check_curves([HALF_DISC])) == 1
    with pytest.raises(ValueError, match="closed=False"):
        check_curves([HALF_DISC] * 3)
    assert len(check_curves([np.vstack([HALF_DISC, HALF_DISC[:1]])] * 3)) == 3


def test_too_many_vertices_are_refused_without_a_copy():
    with pytest.raises(ValueError, match="past the limit"):
        check_curve(np.broadcast_to(np.int8(1), (100 * MAX_VERTICES, 2)))


def test_masked_and_complex_coordinates_are_refused():
    for curve in np.ma.masked_greater(CIRCLE, 0.9), CIRCLE * 1j:
        with pytest.raises(ValueError, match="real coordinates"):
            check_curve(curve)


def test_messages_can_use_the_curves_own_names():
    with pytest.raises(ValueError, match=r"oak\.png has only one distinct point"):
        check_curves([CIRCLE, np.ones((3, 2))], names=["ash.png", "oak.png"])


@pytest.mark.parametrize("name", ["momocs_olea", "character_trajectories", "dipy_bundles"])
def test_real_open_sets_are_recognised_as_open(shared, name):
    with pytest.raises(ValueError, match="closed=False"):
        check_curves(load(name)[0])
