"""Restoring fragments."""

from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from benchmarks.damage import break_off, stray
from benchmarks.data import scramble
from skshape import SE3MarkovModel
from skshape.curves import is_simple, resample, signed_area
from skshape.markov.uncrossing import follow_without_crossing
from tests.figures import CIRCLE, flower, polar


def specimens(count, seed, **options):
    rng = np.random.default_rng(seed)
    return [flower(3, rng, **options) for _ in range(count)]


@cache
def fitted(closed=True, n_dims=2, mirror=False):
    X = specimens(40, 0, closed=closed, n_dims=n_dims)
    return SE3MarkovModel(closed=closed, mirror=mirror).fit(scramble(X, closed=closed))


def assert_restored(whole, arc, lost):
    assert_array_equal(whole[: len(arc)], arc)
    restored = np.vstack([whole[len(arc) - 1 :], whole[0]])
    assert stray(restored, lost) < 0.25 * stray(lost[[0, -1]], lost)
    assert is_simple(whole, closed=True)


@pytest.mark.parametrize(("n_dims", "mirror"), [(2, False), (2, True), (3, False)])
def test_an_arc_in_any_pose_and_direction_is_restored(n_dims, mirror, rng):
    X = [x * [-1 if mirror else 1, 1, 1][:n_dims] for x in specimens(6, 1, n_dims=n_dims)]
    arcs, losses = zip(
        *(break_off(x, rng, rng.uniform(0.2, 0.4)) for x in scramble(X)), strict=True
    )
    wholes = fitted(True, n_dims, mirror).complete(arcs)
    for whole, arc, lost in zip(wholes, arcs, losses, strict=True):
        assert_restored(whole, arc, lost)


@pytest.mark.parametrize("n_on_break", [0, 50])
def test_an_unmarked_straight_break_is_found(n_on_break, rng):
    for curve in scramble(specimens(4, 2)):
        arc, lost = break_off(curve, rng)
        chord = np.linspace(arc[-1], arc[0], n_on_break + 2)[1:-1]
        [whole] = fitted().complete([np.roll(np.vstack([arc, chord]), 123, axis=0)])
        assert_restored(whole, arc, lost)


def test_a_rough_break_is_found(rng):
    for curve in specimens(4, 3):
        arc = break_off(curve, rng)[0]
        chord = np.linspace(arc[-1], arc[0], 50)[1:-1] + rng.normal(0, 0.003, (48, 2))
        [whole] = fitted().complete([np.roll(np.vstack([arc, chord]), 123, axis=0)])
        assert signed_area(whole) == pytest.approx(signed_area(curve), rel=0.02)


def test_a_whole_outline_is_left_as_it_is():
    X = scramble(specimens(4, 4))
    for whole, curve in zip(fitted().complete(X), X, strict=True):
        assert_array_equal(whole, curve)


@pytest.mark.parametrize("n_dims", [2, 3])
@pytest.mark.parametrize(("first", "last"), [(0, 140), (30, 170), (60, 200)])
def test_an_open_curve_gets_back_the_ends_that_it_lost(n_dims, first, last):
    for curve in scramble(specimens(3, 5, closed=False, n_dims=n_dims), closed=False):
        curve = resample(curve, 200, closed=False)
        [whole] = fitted(False, n_dims).complete([curve[first:last]])
        size = np.sqrt(curve.var(axis=0).sum())
        assert cdist(curve[first:last], whole).min(axis=1).max() == 0
        assert stray(whole, curve) < 0.02 * size
        assert_allclose(whole[[0, -1]], curve[[0, -1]], atol=0.2 * size)


def test_size_tells_the_share_where_it_counts():
    """Any arc of a circle or of an ellipse fits some ellipse, but not one of the right size."""
    X = [CIRCLE * [stretch, 1] for stretch in np.linspace(1, 1.05, 9)]
    model = SE3MarkovModel(normalize_size=False, normalize_rotation=False).fit(X)
    [whole] = model.complete([CIRCLE[30:90] + 7])
    assert signed_area(whole) == pytest.approx(np.pi, rel=0.08)


def test_samples_hold_the_true_area_and_spread_as_more_is_lost(rng):
    X, widths = specimens(12, 6), []
    for share in 0.2, 0.5:
        arcs = [break_off(curve, rng, share)[0] for curve in X]
        drawn = fitted().sample_completions(arcs, 40)
        assert all(is_simple(each, closed=True) for some in drawn for each in some)
        low, high = np.quantile([list(map(signed_area, some)) for some in drawn], [0.05, 0.95], 1)
        truth = list(map(signed_area, X))
        assert ((low < truth) & (truth < high)).mean() > 0.7
        widths.append(np.median((high - low) / truth))
    assert 2 * widths[0] < widths[1] < 0.25
    assert_array_equal(fitted().sample_completions(arcs[:1], 40)[0][0], drawn[0][0])


def test_one_member_restores_its_own_copy_with_some_doubt(rng):
    [curve] = specimens(1, 7)
    model, (arc, lost) = SE3MarkovModel().fit([curve]), break_off(curve, rng)
    assert_restored(model.complete([arc])[0], arc, lost)
    areas = list(map(signed_area, model.sample_completions([arc], 20)[0]))
    assert np.std(areas) > 0.01 * signed_area(curve)


def test_pieces_unlike_the_class_still_give_simple_outlines():
    t = np.linspace(0, 9, 120)
    spiral = (1 + t)[:, None] * np.column_stack([np.cos(t), np.sin(t)])
    pieces = [spiral, np.array([[0.0, 0], [1, 1]]), np.linspace([0, 0], [1, 2], 30), CIRCLE[:190]]
    for whole in fitted().complete(pieces):
        assert np.isfinite(whole).all()
        assert is_simple(whole, closed=True)


def test_a_refit_restores_by_the_new_class():
    model = SE3MarkovModel().fit(specimens(3, 0))
    model.complete([CIRCLE[:150]])
    [whole] = model.fit([CIRCLE]).complete([CIRCLE[:150]])
    assert_allclose(np.linalg.norm(whole, axis=1), 1, atol=0.03)


def test_a_dent_stops_at_the_far_side():
    start = polar(np.ones(60))
    goal = start - [3, 0] * np.exp(-8 * np.abs(start - [1, 0]).sum(axis=1, keepdims=True) ** 2)
    reached = follow_without_crossing(np.linspace(start, goal, 50), True, start[:, 0] < 0)
    assert not is_simple(goal, closed=True)
    assert is_simple(reached, closed=True)
    assert_array_equal(reached[start[:, 0] < 0], start[start[:, 0] < 0])
    assert -1 < reached[0, 0] < -0.8
