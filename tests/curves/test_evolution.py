import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from skshape.curves import arc_lengths, is_simple, resample, signed_area
from skshape.curves.crossings import find_crossings, untangle
from skshape.curves.evolution import (
    _count_concavities,
    _flow,
    _lose_a_concavity,
    _respace,
    evolve_curve,
)
from skshape.datasets.bodies import make_bodies

ANGLES = np.linspace(0, 2 * np.pi, 300, endpoint=False)
CIRCLE = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])


def flower(n_petals, depth=0.4):
    return CIRCLE * (1 + depth * np.cos(n_petals * ANGLES))[:, None]


def ring(points):
    return np.concatenate([points, points[:1]]).T.copy()


def spiral():
    angles = np.linspace(0, 4 * np.pi, 400)
    outer, inner = ((radius + angles / 4) * np.exp(1j * angles) for radius in (1.2, 1.0))
    return np.concatenate([outer, inner[::-1]]).view(float).reshape(-1, 2)


def test_a_crossing_is_found_exactly_when_there_is_one(rng):
    answers = set()
    for _ in range(100):
        points = CIRCLE[::5] + rng.normal(0, rng.uniform(0.02, 0.06), (60, 2))
        _, one, other = find_crossings(*ring(points), 1)
        assert (one >= 0) != pytest.importorskip("shapely").LinearRing(points).is_simple
        answers.add(one >= 0)
        if one >= 0:
            a, b, c, d = points[np.array([one, one + 1, other, other + 1]) % 60]
            shares = np.linalg.solve(np.column_stack([b - a, c - d]), c - a)
            assert ((shares > 0) & (shares < 1)).all()
    assert answers == {True, False}


def test_untangling_keeps_the_vertices_and_removes_the_crossings(rng):
    points = CIRCLE + rng.normal(0, 0.03, CIRCLE.shape)
    simple, _ = untangle(points)
    assert not is_simple(points, closed=True)
    assert is_simple(simple, closed=True)
    assert signed_area(simple) == pytest.approx(np.pi, rel=0.02)
    assert sorted(map(tuple, simple)) == sorted(map(tuple, points))


def test_untangling_leaves_a_simple_outline_alone():
    simple, in_loops = untangle(flower(5))
    assert_array_equal(simple, flower(5))
    assert in_loops == 0


@pytest.mark.parametrize("n_petals", [2, 3, 7])
@pytest.mark.parametrize("start", [0, 21, 50, 75])
def test_concavities_are_the_bays_between_petals(n_petals, start):
    assert _count_concavities(*ring(np.roll(flower(n_petals), start, axis=0))) == n_petals


def test_a_long_shallow_bay_counts_although_it_is_rough(rng):
    rough = flower(3, 0.2) + rng.normal(0, 2e-4, CIRCLE.shape)
    assert _count_concavities(*ring(rough)) == 3
    assert _count_concavities(*ring(CIRCLE + rng.normal(0, 2e-4, CIRCLE.shape))) == 0


@pytest.mark.parametrize(("push", "floor"), [(0, 0), (1e-3, 0), (-1e-3, 0), (0, -np.inf)])
def test_flow_matches_whole_array_steps(push, floor):
    z = flower(4) @ [1, 1j]
    for _ in range(8):
        normal = 1j * np.exp(1j * np.angle(np.roll(z, -1) - np.roll(z, 1)))
        move = 0.3 * (np.roll(z, 1) + np.roll(z, -1) - 2 * z) + push * normal
        z = z + np.where((move / normal).real >= floor, move, 0)
    x, y = _flow(*ring(flower(4)), float(push), 0.3, float(floor))
    assert_allclose((x + 1j * y)[:-1], z, atol=1e-12)


def test_respacing_matches_resampling(rng):
    points, places = flower(3), rng.uniform(0, 300, 20)
    x, y, moved, spacing = _respace(*ring(points), places, 0.1)
    lengths = arc_lengths(points, closed=True)
    assert spacing == pytest.approx(0.1, rel=0.02)
    assert_allclose(
        np.column_stack([x, y])[:-1], resample(points, len(x) - 1, closed=True), atol=1e-12
    )
    assert_allclose(moved * spacing, np.interp(places, np.arange(301), lengths))


@pytest.mark.parametrize(("alpha", "beta"), [(0.0, 1.0), (0.0, 3.0), (2.0, 1.0), (-0.5, 1.0)])
def test_a_round_stretch_moves_at_alpha_plus_beta_over_its_radius(alpha, beta):
    dented = CIRCLE * (1 - 0.15 * np.exp(-(((ANGLES - np.pi) / 0.12) ** 2)))[:, None]
    points, travel = resample(dented, 300, closed=True), np.zeros(300)
    x, _, _, time, left = _lose_a_concavity(
        *ring(points), np.arange(300.0), travel, 0.022, alpha, beta
    )
    radius = 1.0
    for _ in range(1000):
        radius -= time / 1000 * (alpha + beta / radius)
    assert left == 0
    assert travel[0] == pytest.approx(1 - radius, rel=0.05)
    assert 1 - x[0] == pytest.approx(1 - radius, rel=0.05)


@pytest.mark.parametrize("curve", [spiral(), flower(9), *make_bodies(3).curves])
@pytest.mark.parametrize("alpha", [0.0, 2.0])
def test_outlines_stay_simple_and_shrink_until_convex(curve, alpha):
    evolution = evolve_curve(curve, alpha=alpha)
    assert all(is_simple(snapshot, closed=True) for snapshot in evolution.curves)
    assert (np.diff([signed_area(snapshot) for snapshot in evolution.curves]) < 0).all()
    assert (np.diff(evolution.n_concavities) < 0).all()
    assert evolution.n_concavities[-1] == 0


def test_beta_alone_only_changes_the_clock():
    slow, fast = evolve_curve(flower(3)), evolve_curve(flower(3), beta=4)
    assert_allclose(fast.markers, slow.markers, atol=1e-9)
    assert_allclose(4 * fast.times, slow.times)


def test_a_very_negative_alpha_holds_the_outline_still():
    evolution = evolve_curve(flower(3), alpha=-50)
    assert evolution.n_concavities[-1] == 3
    assert evolution.travel.max() < 0.01


def test_the_middle_level_keeps_the_lobes_and_loses_their_teeth():
    toothed = flower(3) * (1 + 0.03 * np.cos(30 * ANGLES))[:, None]
    body, middle, whole = evolve_curve(toothed).levels(3)
    counts = [_count_concavities(*ring(resample(c, 256, closed=True))) for c in (body, middle)]
    assert counts == [0, 3]
    assert _count_concavities(*ring(whole)) > 20


def test_a_convex_outline_does_not_move():
    evolution = evolve_curve(3 * CIRCLE + 10)
    assert evolution.travel.max() == 0
    assert_allclose(np.linalg.norm(evolution.levels(2) - 10, axis=-1), 3, rtol=1e-3)


@pytest.mark.parametrize(
    "options",
    [{"beta": 0}, {"beta": np.inf}, {"alpha": np.nan}, {"alpha": 1e9}, {"n_points": 10**6}],
)
def test_bad_parameters_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        evolve_curve(flower(3), **options)
