import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from benchmarks.data import scramble
from benchmarks.parts import match_limbs, match_types, outer_halves, overlaps, spans_of
from skshape.alignment import pairwise_shape_distances
from skshape.curves import is_simple, signed_area
from skshape.datasets.bodies import (
    PLANTED_TRANSITIONS,
    make_bodies,
    make_grammar_bodies,
    make_stars,
)
from skshape.parts import ShapeGrammar, find_parts

BODIES = make_bodies(24, n_limbs=(3, 5), random_state=1)
SQUARE = np.array([[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]])
ANGLES = np.linspace(0, 2 * np.pi, 400, endpoint=False)
CIRCLE = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])


@pytest.fixture(scope="module")
def grammar():
    return ShapeGrammar().fit(BODIES.curves)


@pytest.mark.parametrize("shuffle", [False, True])
def test_a_planted_chain_is_found_and_no_other(shuffle):
    train, test = (make_grammar_bodies(n, shuffle=shuffle, random_state=n) for n in (200, 60))
    whole, unchained = (
        ShapeGrammar(n_part_types=4, chain=on).fit(train.curves) for on in (True, False)
    )
    rand_index, error = match_types(whole, test, 0.25 if shuffle else PLANTED_TRANSITIONS)
    gain = (whole.score(test.curves) - unchained.score(test.curves)) / 5.5
    assert rand_index > 0.85
    assert error < 0.08
    assert abs(gain) < 0.08 if shuffle else gain > 0.15


def with_bumps(heights, rng):
    places = np.array([0.8, 2.0, 4.2]) + rng.normal(0, 0.03, 3)
    bumps = np.exp(-(((ANGLES[:, None] - places) / 0.15) ** 2)) @ (
        heights * rng.lognormal(0, 0.03, 3)
    )
    return CIRCLE * (1 + bumps)[:, None]


def test_the_tree_learns_which_part_goes_where(rng):
    curves = [with_bumps(np.array([0.5, 1.0, 1.6]), rng) for _ in range(20)]
    swapped = [with_bumps(np.array([1.0, 0.5, 1.6]), rng) for _ in range(5)]
    tree, flat = (ShapeGrammar(tree=on, chain=False).fit(curves[:14]) for on in (True, False))
    assert tree.score(curves[14:]) > flat.score(curves[14:]) + 2
    assert tree.score_samples(swapped).max() < tree.score_samples(curves[14:]).min()


def test_the_grammar_finds_a_faint_part_that_its_class_has(rng):
    curves = [with_bumps(np.array([0.3, 1.0, 1.6]), rng) for _ in range(10)]
    faint = with_bumps(np.array([0.16, 1.0, 1.6]), rng)
    assert len(find_parts(faint)) == 2
    assert len(ShapeGrammar().fit(curves).parse([faint])[0]) == 3


def test_each_number_of_parts_has_its_root_rules(grammar):
    counts = np.array([len(spans) for spans in BODIES.spans])
    assert_allclose(
        np.bincount(grammar.root_n_parts_, grammar.root_weights_), np.bincount(counts) / 24
    )
    assert_array_equal(
        grammar.root_n_parts_[[t.root for t in grammar.parse(BODIES.curves)]], counts
    )


def test_an_unseen_number_of_parts_is_parsed_and_scored(grammar):
    others = [make_bodies(1, n_limbs=8).curves[0], SQUARE]
    assert [(len(tree), tree.root) for tree in grammar.parse(others)] == [(8, -1), (0, -1)]
    assert -1e4 < grammar.score(others) < grammar.score(make_bodies(8, n_limbs=(3, 5)).curves)


def test_one_grammar_a_class_recognises_new_shapes(grammar):
    stars = ShapeGrammar().fit(make_stars(12, n_arms=(4, 5)).curves)
    curves = (
        make_bodies(8, n_limbs=(4, 5)).curves + make_stars(8, n_arms=(4, 5), random_state=1).curves
    )
    assert_array_equal(
        stars.score_samples(curves) > grammar.score_samples(curves), np.arange(16) > 7
    )


def test_convex_classes_are_told_apart():
    shapes = [SQUARE, SQUARE * [2, 1], CIRCLE, CIRCLE * [2, 1]]
    scores = [ShapeGrammar().fit([shape] * 2).score_samples(scramble(shapes)) for shape in shapes]
    assert_array_equal(np.argmax(scores, axis=0), np.arange(4))
    assert_array_equal(np.argmax(scores, axis=1), np.arange(4))


def test_scores_ignore_pose_batches_and_threads(grammar):
    curves = make_bodies(70, random_state=2).curves
    scores = grammar.score_samples(curves)
    assert_allclose([grammar.score([curve]) for curve in curves[:5]], scores[:5], atol=1e-6)
    other = ShapeGrammar(n_jobs=2).fit(scramble(BODIES.curves))
    assert_allclose(other.score_samples(scramble(curves, 1)), scores, atol=1e-4)


def test_samples_are_simple_new_and_of_the_class(grammar):
    drawn = grammar.sample(60, random_state=1)
    assert_array_equal(drawn, grammar.sample(60, random_state=1))
    assert all(is_simple(curve, closed=True) for curve in drawn)
    assert signed_area(drawn).mean() == pytest.approx(
        np.mean([signed_area(c) for c in BODIES.curves]), rel=0.15
    )
    assert {len(find_parts(curve)) for curve in drawn} == {3, 4, 5}
    fresh = make_bodies(20, n_limbs=(3, 5), random_state=2).curves
    new, real = (pairwise_shape_distances(c, BODIES.curves).min(axis=1) for c in (drawn, fresh))
    assert new.min() > 0.4 * real.mean()
    assert new.mean() < 1.2 * real.mean()


def test_samples_from_one_outline_are_not_copies():
    drawn = ShapeGrammar().fit(BODIES.curves[:1]).sample(10)
    assert pairwise_shape_distances(drawn, BODIES.curves[:1]).min() > 0.02


@pytest.mark.parametrize("way", [1, -1])
def test_given_spans_teach_another_way_to_cut(way):
    train, test = (make_bodies(12, n_limbs=4, random_state=seed) for seed in (1, 2))
    wanted = outer_halves(train.spans[0])
    wanted = wanted if way == 1 else 1 - wanted[:, ::-1]
    curves = [np.roll(curve[::-1], 1, axis=0) if way == -1 else curve for curve in train.curves]
    grammar = ShapeGrammar().fit(curves, spans=[wanted] + [None] * 11)
    assert overlaps(wanted, spans_of(grammar.parse(curves[:1])[0])).max(axis=1).min() > 0.95
    exact, overlap = match_limbs(grammar.parse(test.curves), list(map(outer_halves, test.spans)))
    assert exact == 1
    assert overlap > 0.85


def test_spans_that_evolution_agrees_with_leave_other_counts_free():
    grammar = ShapeGrammar().fit(BODIES.curves, spans=BODIES.spans[:1] + [None] * 23)
    assert set(grammar.root_n_parts_) == {3, 4, 5}


@pytest.mark.parametrize(
    ("spans", "message"),
    [
        ([None], "one entry for each of the 2"),
        ([None, [[0.1, 0.5], [0.4, 0.6]]], r"spans\[1\].*overlap"),
        ([[[10, 50]], None], r"spans\[0\].*fractions"),
        ([[0.1, 0.2], None], r"spans\[0\].*\(n_parts, 2\)"),
    ],
)
def test_bad_spans_are_refused(spans, message):
    with pytest.raises(ValueError, match=message):
        ShapeGrammar().fit(BODIES.curves[:2], spans=spans)


def test_the_fitted_state_is_plain_data(grammar):
    def is_plain(value):
        if isinstance(value, list | tuple):
            return all(map(is_plain, value))
        return value is None or np.asarray(value).dtype != object

    assert is_plain(list(vars(grammar).values()))
