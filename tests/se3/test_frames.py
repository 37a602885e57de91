from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from benchmarks.data import scramble
from skshape import se3
from skshape.se3.translations import fill_step_translations
from tests.figures import KINDS, flower


def steps_of(curve, closed, lags=1):
    return se3.frames_to_steps(se3.curve_to_frames(curve, closed=closed), closed=closed, lags=lags)


@pytest.mark.parametrize(("closed", "n_dims"), KINDS)
def test_steps_ignore_rigid_motion_and_rebuild_the_curve(closed, n_dims, rng):
    curve = flower(3, rng, closed=closed, n_dims=n_dims)
    motion = se3.exp(rng.normal(size=3 * n_dims - 3))
    steps = steps_of(curve @ motion[:-1, :-1].T + motion[:-1, -1], closed)
    assert_allclose(steps, steps_of(curve, closed), atol=1e-10)
    frames = se3.steps_to_frames(steps, se3.curve_to_frames(curve, closed=closed)[0])
    assert_allclose(frames[: len(curve), :-1, -1], curve, atol=1e-10)


def test_a_long_step_is_the_product_of_short_ones(rng):
    steps = steps_of(flower(3, rng, n_dims=3), True, lags=[1, 2])
    assert_allclose(steps[:, 1], steps[:, 0] @ np.roll(steps[:, 0], -1, axis=0), atol=1e-12)


def test_frames_in_space_turn_by_the_least_rotation(rng):
    rotations = se3.curve_to_frames(rng.normal(size=(12, 3)), closed=False)[:-1, :3, :3]
    for before, after in pairwise(rotations):
        axis = np.cross(before[:, 0], after[:, 0])
        angle = np.arccos(before[:, 0] @ after[:, 0])
        least = Rotation.from_rotvec(angle * axis / np.linalg.norm(axis)).as_matrix()
        assert_allclose(after, least @ before, atol=1e-10)


def test_a_loop_shares_its_twist_out_evenly(rng):
    twists = se3.log(steps_of(flower(3, rng, n_dims=3), True))[:, 0]
    assert abs(twists.mean()) > 1e-5
    assert_allclose(twists, twists.mean(), rtol=0.05)


@pytest.mark.parametrize("closed", [True, False])
def test_straight_runs_repeats_and_hairpins_give_rotations(closed):
    along = np.array([0.0, 0, 1, 2, 2, 3, 2, 1])[:, None] * [1, 2, 3]
    rotations = se3.curve_to_frames(np.stack([along, *scramble([along])]), closed=closed)[
        ..., :3, :3
    ]
    assert_allclose(rotations @ rotations.swapaxes(-1, -2) - np.eye(3), 0, atol=1e-9)
    assert_allclose(np.linalg.det(rotations), 1)


@pytest.mark.parametrize(("closed", "n_dims"), KINDS)
def test_deformations_carry_any_template_onto_a_curve(closed, n_dims, rng):
    curve = flower(4, rng, closed=closed, n_dims=n_dims)
    line = np.linspace(np.zeros(n_dims), np.ones(n_dims), len(curve))
    motions = se3.find_deformations(line, curve, closed=closed)
    assert_allclose(se3.apply_deformations(motions, line), curve, atol=1e-12)
    beside = line + np.eye(n_dims)[0] / 10
    assert_allclose(np.linalg.norm(se3.apply_deformations(motions, beside) - curve, axis=1), 0.1)
    with pytest.raises(ValueError, match="one to one"):
        se3.find_deformations(line[1:], curve)


@pytest.mark.parametrize("n_dims", [2, 3])
@pytest.mark.parametrize("closed", [True, False])
def test_the_descriptors_translations_are_those_of_the_steps_logs(closed, n_dims, rng):
    curve, found = rng.normal(size=(12, n_dims)), np.empty((2 * n_dims - 2, 12))
    frames = se3.curve_to_frames(curve, closed=closed)
    padded = np.pad(curve.T, [(0, 0), (3, 3)], "wrap" if closed else "edge").copy()
    fill_step_translations(padded, frames[:, :n_dims, 0].T.copy(), 3, found)
    logs = se3.log(se3.frames_to_steps(frames, closed=closed, lags=3))[:, -n_dims:]
    found = found.T[: len(logs)]
    assert_allclose(found[:, 0], logs[:, 0], atol=1e-12)
    assert_allclose(*(np.linalg.norm(each[:, 1:], axis=1) for each in (found, logs)), atol=1e-12)
