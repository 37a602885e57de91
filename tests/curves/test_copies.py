import numpy as np
import pytest

from benchmarks.data import scramble
from skshape.curves.copies import find_copies
from tests.figures import CIRCLE, KINDS, RECTANGLE, SQUARE, flowers, subdivided


@pytest.mark.parametrize(("closed", "n_dims"), KINDS)
@pytest.mark.parametrize("exact", [True, False])
def test_copies_are_found_in_any_pose_start_direction_and_hand(closed, n_dims, exact):
    X = flowers(8, closed=closed, n_dims=n_dims)[0]
    mirrored = [curve * [-1, 1, 1][:n_dims] for curve in X]
    everything = X + scramble(X + mirrored, closed=closed)
    assert find_copies(everything, closed=closed, exact=exact).tolist() == [*range(24)] * 3


def test_rounded_copies_count_unless_exact_ones_are_asked_for():
    X = flowers(4, noise=0.1)[0]
    rounded = [np.round(150 * curve / curve.std(axis=0).mean()) for curve in scramble(X)]
    assert find_copies(X + rounded).tolist() == [*range(12)] * 2
    assert find_copies(X + rounded, exact=True).tolist() == [*range(24)]


def test_a_crowd_of_look_alikes_is_not_one_shape(rng):
    X = flowers(60, noise=0.004)[0]
    assert len(set(find_copies(X))) > 0.95 * len(X)


def test_symmetric_shapes_and_many_copies():
    X = [SQUARE, RECTANGLE, CIRCLE, subdivided(SQUARE, 9), *scramble([RECTANGLE] * 300)]
    assert find_copies([curve.astype("f4") for curve in X]).tolist() == [0, 1, 2, 0] + [1] * 300
    assert find_copies([SQUARE]).tolist() == [0]
