import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import pdist

from benchmarks.data import scramble
from skshape.curves import drop_repeats_and_spurs, resample, sample_curves, signed_area
from tests.figures import CIRCLE, KINDS, RECTANGLE, SQUARE, flower


def slow_average(curve, n_points, closed):
    """Average many point samples in each bin."""
    if closed:
        fine = resample(curve, 2000 * n_points, closed=True)
        return np.roll(fine, 1000, axis=0)[1::2].reshape(n_points, 1000, -1).mean(axis=1)
    fine = resample(curve, 2000 * (n_points - 1) + 1, closed=False)
    inner = fine[1001:-1000:2].reshape(n_points - 2, 1000, -1).mean(axis=1)
    return np.vstack([curve[:1], inner, curve[-1:]])


@pytest.mark.parametrize(("closed", "n_dims"), KINDS)
def test_samples_are_averages_over_equal_arcs(closed, n_dims, rng):
    curve = 5 * flower(4, rng, closed=closed, n_dims=n_dims) + 3
    samples = sample_curves([curve], 20, closed=closed, reorder=False)
    expected = slow_average(slow_average(curve, 60, closed), 20, closed)
    assert_allclose(samples.in_input_coordinates()[0], expected, atol=1e-5)
    dense = resample(samples.points[0], 20_001, closed=closed)
    assert_allclose(dense.mean(axis=0), 0, atol=1e-3)
    assert_allclose(np.square(dense).sum(axis=1).mean(), 1, atol=1e-3)


@given(st.integers(0, 2**16), st.sampled_from(KINDS), st.booleans())
def test_every_copy_gives_the_same_points_up_to_rotation(seed, kind, mirror):
    closed, n_dims = kind
    curve = flower(3, np.random.default_rng(seed), closed=closed, n_dims=n_dims)
    copy = scramble([curve * [-1 if mirror else 1, 1, 1][:n_dims]], seed, closed=closed)[0]
    one, other = sample_curves([curve, copy], 17, closed=closed, mirror=mirror).points
    rotation = np.linalg.lstsq(one, other, rcond=None)[0]
    assert_allclose(one @ rotation, other, atol=1e-8)
    assert_allclose(np.linalg.det(rotation), 1)


@pytest.mark.parametrize("shape", [SQUARE, RECTANGLE, CIRCLE, CIRCLE * [3, 1]])
def test_ties_on_symmetric_shapes_are_broken_by_geometry(shape):
    points = sample_curves(scramble([shape] * 12), 13, closed=True).points
    assert_allclose([pdist(each) for each in points], [pdist(points[0])] * 12, atol=1e-7)
    assert (signed_area(points) > 0).all()


def test_the_start_is_the_farthest_vertex():
    kite = np.array([[0.0, -1], [5, 0], [0, 1], [-1, 0]])
    first = sample_curves([kite], 200, closed=True).in_input_coordinates()[0, 0]
    assert_allclose(first, [5, 0], atol=0.03)


def test_a_spur_goes_but_a_long_hairpin_stays():
    square = 100 * SQUARE
    assert_array_equal(
        drop_repeats_and_spurs(np.insert(square, 1, [[100, 0], [101, 0]], 0), True), square
    )
    assert len(drop_repeats_and_spurs(np.insert(square, 1, [[100, 0], [150, 0]], 0), True)) == 6


def test_a_million_vertices():
    circle = resample(CIRCLE, 1_000_000, closed=True)
    assert_allclose(sample_curves([circle], 64, closed=True).sizes, 1, atol=2e-3)
