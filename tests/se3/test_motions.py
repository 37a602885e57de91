import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation
from sklearn.exceptions import ConvergenceWarning

from skshape import se3


def random_motions(shape, rng, n_coordinates=6, spread=0.8):
    return se3.exp(spread * rng.normal(size=(*shape, n_coordinates)))


@pytest.mark.parametrize("n_coordinates", [3, 6])
def test_products_match_numpy(n_coordinates, rng):
    one, other = (
        random_motions((4, 1), rng, n_coordinates),
        random_motions((5,), rng, n_coordinates),
    )
    assert_allclose(se3.compose(one, other), one @ other, atol=1e-14)
    assert_allclose(se3.relative(one, other), np.linalg.inv(one) @ other, atol=1e-14)


@given(arrays(float, (2, 6), elements=st.floats(-10, 10)))
def test_exp_undoes_log(coordinates):
    for motion, base in se3.exp(coordinates), se3.exp(coordinates[:, 2:5]):
        assert_allclose(se3.exp(se3.log(motion, base), base), motion, atol=1e-12)


def test_hairpins_about_different_axes_in_one_batch(rng):
    axes = np.vstack([np.eye(3), -np.eye(3), Rotation.random(20, random_state=0).as_matrix()[:, 0]])
    turns = np.concatenate([axes * angle for angle in (np.pi, np.pi - 1e-9, 1e-12, 0, 2.5)])
    motions = se3.exp(np.hstack([turns, rng.normal(size=turns.shape)]))
    assert_allclose(motions[:, :3, :3], Rotation.from_rotvec(turns).as_matrix(), atol=1e-14)
    logs = se3.log(motions)
    assert_allclose(se3.exp(logs), motions, atol=1e-14)
    assert_allclose(logs[len(axes) :, :3], turns[len(axes) :], rtol=1e-6, atol=1e-20)
    assert_array_equal(logs, [se3.log(motion) for motion in motions])


def test_the_metric_matches_stock_geomstats(rng):
    ours = se3.special_euclidean(3).metric
    stock = type(se3.special_euclidean(3))(3).metric
    assert type(stock) is not type(ours)
    point, base = random_motions((2, 5), rng, spread=0.5)
    tangent = stock.log(point, base)
    assert_allclose(ours.log(point, base), tangent, atol=1e-9)
    assert_allclose(ours.exp(tangent / 3, base), stock.exp(tangent / 3, base), atol=1e-9)
    assert_allclose(se3.distance(point, base), stock.dist(point, base))
    assert_allclose(ours.dist(point, base), stock.dist(point, base))


def slow_karcher_mean(motions):
    """Algorithm 1, on SciPy's rotations."""
    rotations = Rotation.from_matrix(motions[:, :3, :3])
    mean = rotations[0]
    for _ in range(100):
        mean = mean * Rotation.from_rotvec((mean.inv() * rotations).as_rotvec().mean(axis=0))
    result = motions.mean(axis=0)
    result[:3, :3] = mean.as_matrix()
    return result


@pytest.mark.parametrize("n_coordinates", [3, 6])
def test_karcher_means_match_algorithm_1(n_coordinates, rng):
    motions = random_motions((3,), rng, n_coordinates, 3) @ random_motions(
        (9, 3), rng, n_coordinates, 0.4
    )
    expected = [slow_karcher_mean(position) for position in se3.embed(motions).swapaxes(0, 1)]
    assert_allclose(se3.embed(se3.karcher_mean(motions)), expected, atol=1e-7)


def test_planar_motions_give_the_same_results_in_space(rng):
    one, other = random_motions((2, 9), rng, 3)
    in_space = se3.log(se3.embed(one), se3.embed(other))
    assert_allclose(in_space[:, se3.PLANAR_COORDINATES], se3.log(one, other), atol=1e-14)
    assert_allclose(np.delete(in_space, se3.PLANAR_COORDINATES, axis=1), 0, atol=1e-14)


def test_a_mean_that_has_not_settled_warns_and_logs_nothing(rng, caplog):
    with pytest.warns(ConvergenceWarning):
        se3.karcher_mean(random_motions((30, 4), rng), max_iter=1)
    assert not caplog.records


def test_nan_is_refused():
    with pytest.raises(ValueError, match="finite"):
        se3.karcher_mean(np.full((2, 4, 4), np.nan))
