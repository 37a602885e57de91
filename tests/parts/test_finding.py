import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import find_peaks

from benchmarks.data import load, take
from benchmarks.parts import match_limbs, spans_of, tips_of
from skshape.curves import arc_lengths, resample, signed_area
from skshape.datasets.bodies import make_bodies, make_stars
from skshape.parts import PartDictionary, ShapeGrammar, find_parts, measure_parts
from skshape.parts.cutting import _prominences
from skshape.parts.outline import _project

ANGLES = np.linspace(0, 2 * np.pi, 400, endpoint=False)
CIRCLE = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])
SQUARE = np.array([[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]])
BODY = make_bodies(1, n_limbs=5, random_state=3).curves[0]
CROSS = np.concatenate([np.array([1 - 1j, 5 - 1j, 5 + 1j]) * 1j**turn for turn in range(4)])
CROSS = CROSS.view(float).reshape(-1, 2)


@pytest.mark.parametrize("make", [make_bodies, make_stars])
def test_known_limbs_are_found(make):
    bodies = make(60, random_state=5)
    exact, overlap = match_limbs([find_parts(curve) for curve in bodies.curves], bodies.spans)
    assert exact == 1
    assert overlap > 0.95


def test_horses_have_six_parts(shared):
    curves, labels = load("mpeg7")
    horses = take(curves, np.flatnonzero(labels == "horse"))
    assert sum(len(find_parts(horse)) == 6 for horse in horses) >= 16


def test_the_arms_of_a_cross_are_measured():
    table = find_parts(CROSS).to_frame()
    expected = np.tile([4, 2, 2, 8], (4, 1))
    assert_allclose(table[["length", "width", "base_width", "area"]], expected, rtol=0.06)
    assert_allclose(np.sort(np.cos(table["angle"])), [-1, 0, 0, 1], atol=0.03)
    assert_allclose(np.hypot(table["tip_x"], table["tip_y"]), 5, atol=0.01)


@pytest.mark.parametrize(("size", "shift", "way"), [(1e-9, 0, 1), (1e9, 0, -1), (1, 1e8, -1)])
def test_parts_ignore_pose_start_and_direction(size, shift, way):
    turn = np.array([[0.6, 0.8], [-0.8, 0.6]])
    tree, moved = (
        find_parts(BODY),
        find_parts(size * np.roll(BODY, 77, axis=0)[::way] @ turn + shift),
    )
    assert_allclose((tips_of(moved) - shift) @ turn.T / size, tips_of(tree), atol=1e-5)
    assert_allclose(moved.to_frame()["length"] / size, tree.to_frame()["length"], rtol=1e-5)
    assert_allclose(moved.script.energies / size**2, tree.script.energies, rtol=1e-3)


def test_parts_ignore_repeats_spurs_and_extra_vertices():
    spurred = np.insert(BODY, 11, [BODY[10] + 0.01, BODY[10]], axis=0)
    halved = np.stack([BODY, (BODY + np.roll(BODY, -1, axis=0)) / 2], axis=1).reshape(-1, 2)
    for curve in spurred, halved, np.repeat(BODY, 2, axis=0), np.vstack([BODY, BODY[:1]]):
        assert_allclose(find_parts(curve).to_frame(), find_parts(BODY).to_frame(), atol=1e-7)


@pytest.mark.parametrize("way", [1, -1])
def test_spans_are_fractions_of_the_input(way):
    curve = np.roll(BODY, -find_first_tip(), axis=0)[::way]
    tree, dense = find_parts(curve), resample(curve, 10_000, closed=True)
    assert sum(part.span[1] < part.span[0] for part in tree.parts) == 1
    for part in tree.parts:
        ends = dense[np.multiply(part.span, 10_000).astype(int)]
        assert_allclose(part.to_curve()[[0, -1]], ends, atol=0.003)
        assert_allclose(part.to_curve(30)[[0, -1]], part.feet)


def find_first_tip():
    return np.linalg.norm(BODY - find_parts(BODY).parts[0].tip, axis=1).argmin()


def test_convex_outlines_have_no_parts(rng):
    wedge = resample(np.array([[0.0, 0.0], [80.0, 7.0], [3.0, 15.0]]), 400, closed=True).round()
    noisy = CIRCLE * [4, 1] + rng.normal(0, 0.02, CIRCLE.shape)
    for curve in CIRCLE, SQUARE, SQUARE * [1, 1e-6], SQUARE[:2], wedge, noisy:
        tree = find_parts(curve)
        assert tree.parts == ()
        assert tree.to_frame().shape == (0, 9)
        assert set(tree.owners) <= {-1}
    assert len(find_parts(SQUARE, n_parts=4)) == 0


def test_a_given_number_takes_the_most_prominent():
    heights = np.array([0.9, 0.1, 0.5, 0.7])
    bumps = np.exp(-(((ANGLES[:, None] - [1, 2.5, 4, 5.5]) / 0.12) ** 2)) @ heights
    curve = CIRCLE * (1 + bumps)[:, None]
    for n_parts, expected in [("auto", [0.5, 0.7, 0.9]), (2, [0.7, 0.9]), (4, np.sort(heights))]:
        radii = np.linalg.norm(tips_of(find_parts(curve, n_parts)), axis=1)
        assert_allclose(np.sort(radii) - 1, expected, atol=0.02)
    assert len(find_parts(curve, prominence=0.1)) == 4


def test_a_stalk_whose_sides_cross_is_one_part():
    along = np.linspace(1, 2, 60)
    sides = [np.column_stack([along, sign * 0.01 * np.cos(9 * (along - 1))]) for sign in (-1, 1)]
    (stalk,) = find_parts(np.vstack([CIRCLE[2:-1], sides[0], sides[1][::-1]])).parts
    assert_allclose(stalk.tip, [2, 0], atol=0.03)
    assert stalk.length == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("way", [1, -1])
def test_each_level_draws_more_of_the_outline(way):
    curve = BODY[::way]
    tree, truth = find_parts(curve), resample(curve, 500, closed=True)
    errors = [np.sqrt(((tree.level(k).to_curve(500) - truth) ** 2).sum(1).mean()) for k in range(3)]
    assert errors[0] > 1.5 * errors[1] > 10 * errors[2]
    assert errors[2] < 0.015
    assert_array_equal(tree.owners[tree.levels == 1], np.arange(5))
    assert abs(signed_area(tree.level(0).to_curve())) == pytest.approx(
        signed_area(tree.snapshots[0]), rel=0.05
    )


def test_a_subtree_lies_in_its_part():
    tree, at = find_parts(BODY[::-1]), np.arange(1000) / 1000
    for index, (part, (start, end)) in enumerate(zip(tree.parts, spans_of(tree), strict=True)):
        subtree = part.script.to_curve(1000) - part.script.centre
        assert_allclose(
            tree.to_curve(1000) - tree.script.drop(tree.owners == index).to_curve(1000),
            subtree,
            atol=1e-12,
        )
        energy = (subtree**2).sum(axis=1)
        assert energy[(at - start) % 1 < (end - start) % 1].sum() > 0.99 * energy.sum()


def test_removing_a_part_takes_its_area_and_leaves_the_rest():
    tree = find_parts(BODY)
    rest = tree.remove(2)
    assert signed_area(rest) == pytest.approx(signed_area(BODY) - tree.parts[2].area)
    assert len(find_parts(rest)) == 4
    assert len(find_parts(tree.remove(range(5)))) == 0
    assert set(map(tuple, BODY)) - set(map(tuple, rest)) == set(
        map(tuple, tree.parts[2].to_curve()[1:-1])
    )


def test_scaling_a_part_changes_its_length():
    tree = find_parts(CROSS)
    assert np.abs(tree.scale(0, 1.5)).max() == pytest.approx(7, abs=0.05)
    assert signed_area(tree.scale([0, 1], 1.0)) == pytest.approx(36)
    with pytest.raises(ValueError, match="factor"):
        tree.scale(0, np.nan)
    with pytest.raises(IndexError):
        tree.remove(4)


def test_a_tree_does_not_share_the_callers_array():
    curve = BODY.copy()
    tree = find_parts(curve)
    assert_array_equal(curve, BODY)
    curve[:] = 0
    assert_allclose(tree.to_curve(), find_parts(BODY).to_curve())


def test_the_table_of_many_is_the_tables_of_each():
    curves = [SQUARE, *make_bodies(40).curves]
    table = measure_parts(curves, n_jobs=2)
    assert table["curve"].value_counts(sort=False).tolist() == [len(find_parts(c)) for c in curves]
    assert_allclose(table[table["curve"] == 37].iloc[:, 2:], find_parts(curves[37]).to_frame())


def test_prominences_match_scipy(rng):
    for _ in range(20):
        ring = rng.random(40).round(1)  # with plateaus and ties
        lap = (ring.argmin() + np.arange(41)) % 40
        peaks, found = find_peaks(ring[lap], prominence=0.01)
        assert_allclose(_prominences(ring), np.bincount(lap[peaks], found["prominences"], 40))


def test_projection_matches_a_dense_search(rng):
    lengths = arc_lengths(BODY, closed=True)
    dense, arcs = resample(BODY, 100_000, closed=True), np.arange(100_000) * lengths[-1] / 100_000
    chosen = rng.integers(100_000, size=10)
    targets, expected = (
        dense[chosen] + rng.normal(0, 0.01, (10, 2)),
        arcs[chosen] + lengths[-1] + 0.05,
    )
    nearest = np.linalg.norm(dense - targets[:, None], axis=-1).argmin(axis=1)
    found = [_project(BODY, lengths, *t, e, 0.01) for t, e in zip(targets, expected, strict=True)]
    assert_allclose(found, arcs[nearest] + lengths[-1], atol=1e-3)


@pytest.mark.parametrize(
    ("curve", "message"),
    [
        (np.column_stack([np.sin(ANGLES), np.sin(2 * ANGLES)]), "figure of eight"),
        (SQUARE[[0, 2, 1, 3]], "figure of eight"),
        (np.column_stack([CIRCLE, np.sin(2 * ANGLES)]), "3-D.*planar"),
        (CIRCLE[:100], "looks open.*Only closed outlines"),
    ],
)
def test_what_has_no_inside_is_refused(curve, message):
    with pytest.raises(ValueError, match=f"curve .*{message}"):
        find_parts(curve)
    for call in measure_parts, PartDictionary().fit, ShapeGrammar().fit:
        with pytest.raises(ValueError, match=rf"X\[0\] .*{message}"):
            call([curve])


@pytest.mark.parametrize(
    "options", [{"n_parts": -1}, {"n_parts": "all"}, {"prominence": 0}, {"n_points": 8}]
)
def test_bad_parameters_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        find_parts(BODY, **options)
