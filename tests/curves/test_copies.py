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


def test_a_chain_of_look_alikes_is_no_set_of_copies():
    angles = np.linspace(0, 2 * np.pi, 200, endpoint=False)
    phases = np.linspace(0, np.pi / 2, 8)[:, None]
    radii = 1 + 0.04 * np.cos(3 * angles + phases) + 0.04 * np.cos(2 * angles)
    X = radii[..., None] * np.column_stack([np.cos(angles), np.sin(angles)])
    assert find_copies([*X, -2 * X[3]]).tolist() == [*range(8), 3]


@pytest.mark.parametrize("exact", [True, False])
def test_copies_of_a_jagged_outline_are_found(exact):
    angles = np.linspace(0, 2 * np.pi, 64, endpoint=False)
    radii = 1 + 0.3 * np.cos(32 * angles) + 0.01 * np.cos(3 * angles)
    star = radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    assert find_copies([star, SQUARE, *scramble([star])], exact=exact).tolist() == [0, 1, 0]
