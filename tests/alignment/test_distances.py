import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from benchmarks.data import scramble
from skshape import pairwise_shape_distances as distances
from skshape import se3
from skshape.alignment import find_alignment
from tests.figures import KINDS, RECTANGLE, flower, flowers, helix, subdivided

ALIGNS = ["elastic", "start", None]


def reflect(curve):
    return curve * [-1, 1, 1][: curve.shape[1]]


@given(
    st.integers(0, 999),
    st.sampled_from(KINDS),
    st.sampled_from(ALIGNS),
    st.booleans(),
    st.integers(4, 40),
)
def test_distances_are_symmetric_and_zero_for_one_shape(seed, kind, align, mirror, n_points):
    X = flowers(2, seed, closed=kind[0], n_dims=kind[1])[0]
    options = {"closed": kind[0], "align": align, "mirror": mirror, "n_points": n_points}
    full = distances(X, X, **options)
    assert_allclose(full, full.T, atol=1e-5)
    assert_allclose(distances(X, **options), full, atol=1e-5)
    assert_array_equal(np.diag(full), 0)
    assert (full + np.eye(6) > 0).all()


def test_many_rows_fill_the_whole_matrix():
    X = flowers(30)[0]
    assert_allclose(distances(X, n_points=16), distances(X, X, n_points=16), atol=1e-6)


@pytest.mark.parametrize(("closed", "n_dims"), KINDS)
@pytest.mark.parametrize("switch", ["mirror", "normalize_size", "normalize_rotation"])
def test_each_switch_ignores_its_own_change(closed, n_dims, switch, rng):
    curve = flower(3, rng, closed=closed, n_dims=n_dims)
    turned = curve @ se3.exp(np.full(3 * n_dims - 3, 0.6))[:-1, :-1]
    changed = {"mirror": reflect(curve), "normalize_size": 2 * curve, "normalize_rotation": turned}
    for name, other in changed.items():
        options = {"mirror": True, switch: False, "closed": closed}
        [[distance]] = distances([curve], [other + 5], **options)
        assert distance > 0.05 if name == switch else distance < 1e-5


def test_direction_counts_only_when_asked(rng):
    curve = flower(3, rng, closed=False)
    assert distances([curve], [curve[::-1]], closed=False) < 1e-6
    assert distances([curve], [curve[::-1]], closed=False, directed=True) > 0.1


def test_align_none_trusts_the_start_but_not_the_winding(rng):
    curve = flower(3, rng)
    backwards, restarted = np.roll(curve[::-1], 1, axis=0), np.roll(curve, 30, axis=0)
    [[same, other]] = distances([curve], [backwards, restarted], align=None)
    assert same < 1e-6 < 0.1 < other


def test_left_and_right_handed_helices_differ(rng):
    X = scramble([helix(hand, rng) for hand in (1, 1, -1)], closed=False)
    _, same, opposite = distances(X, closed=False)[0]
    assert opposite > 3 * same
    assert distances(X, closed=False, mirror=True)[0, 2] < opposite / 3


@pytest.mark.parametrize(("closed", "n_dims"), KINDS)
@pytest.mark.parametrize("mirrored", [False, True])
def test_an_alignment_recovers_the_motion(closed, n_dims, mirrored, rng):
    curve, motion = (
        flower(4, rng, closed=closed, n_dims=n_dims),
        se3.exp(rng.normal(size=3 * n_dims - 3)),
    )
    rotation = reflect(motion[:-1, :-1]) if mirrored else motion[:-1, :-1]
    reference = 3 * curve @ rotation.T + motion[:-1, -1]
    found = find_alignment(
        np.roll(curve[::-1], 40 * closed, axis=0), reference, closed=closed, mirror=True
    )
    assert found.mirrored == mirrored
    assert_allclose(found.rotation, rotation, atol=1e-8)
    assert_allclose([found.scale, found.distance], [3, 0], atol=1e-6)
    assert_allclose(found.transform(curve), reference, atol=1e-7)
    assert_allclose(found.transform(found.points), found.reference_points, atol=1e-7)


def test_an_alignment_reports_the_pairwise_distance_and_a_closer_fit(rng):
    one, other = flower(4, rng, noise=0.1), flower(4, rng, noise=0.1)
    elastic, rigid = (find_alignment(one, other, align=align) for align in ALIGNS[:2])
    assert_allclose(elastic.distance, distances([one], [other])[0, 0])
    assert elastic.distance < rigid.distance


@pytest.mark.parametrize(
    "bad", [{"n_points": 3}, {"n_points": 10**6}, {"align": "dtw"}, {"mirror": "no"}]
)
def test_bad_parameters_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        distances(flowers(1)[0], **bad)


@pytest.mark.parametrize("mirror", [False, True])
def test_a_rectangle_is_nearer_its_shaken_self_than_a_longer_one(mirror, rng):
    halves = subdivided(RECTANGLE, 200)[1::2]  # 400 points that miss the corners
    copies = [halves, *(RECTANGLE + rng.normal(0, 1e-4, (4, 2)) for _ in range(20))]
    longer = distances(copies, [RECTANGLE * [1.1, 1]], mirror=mirror)
    assert 5 * distances([RECTANGLE, *copies], mirror=mirror).max() < longer.min()
