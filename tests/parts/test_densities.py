from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import logsumexp
from scipy.stats import multivariate_t

from skshape.datasets.bodies import make_bodies
from skshape.parts import ShapeGrammar
from skshape.parts.chains import draw_labels, fit_pairs, log_partition
from skshape.parts.cutting import interpolate_ring
from skshape.parts.layouts import N_OBSERVED, NOISE, whiten
from skshape.parts.outline import evolve_outlines
from skshape.parts.proposals import group_cuts
from skshape.parts.rules import student_t_costs
from skshape.parts.subtrees import ALONG, draw_parts

CURVES = make_bodies(6, n_limbs=3).curves


@pytest.fixture(scope="module")
def cuts():
    outlines = evolve_outlines(CURVES, 256, None)
    return group_cuts(outlines, [[(outline.cut(3), 0.0)] for outline in outlines])[3]


def every_ring(scores, pairs):
    rings = np.array(list(product(range(len(pairs)), repeat=len(scores))))
    links = np.log(pairs[rings, np.roll(rings, -1, axis=1)])
    return rings, (scores[np.arange(len(scores)), rings] + links).sum(axis=1)


@pytest.mark.parametrize("n_labels", [1, 2, 5])
def test_the_total_matches_listing_every_ring(n_labels, rng):
    scores, pairs = rng.normal(0, 300, (n_labels, 3)), rng.random((3, 3))
    assert log_partition(scores, pairs) == pytest.approx(logsumexp(every_ring(scores, pairs)[1]))


def test_rings_are_drawn_with_their_probabilities(rng):
    scores, pairs = rng.normal(size=(3, 3)), rng.random((3, 3))
    weights = every_ring(scores, pairs)[1]
    drawn = draw_labels(np.tile(scores, (40_000, 1, 1)), pairs, np.random.RandomState(0))
    shares = np.bincount(drawn @ [9, 3, 1], minlength=27) / 40_000
    assert_allclose(shares, np.exp(weights - logsumexp(weights)), atol=0.008)


def test_independent_labels_give_no_chain(rng):
    pairs = fit_pairs([rng.integers(4, size=(300, 5))], [np.full((5, 4), 0.25)])
    assert_allclose(pairs, 1, atol=0.08)


def test_heavy_tails_are_a_student_t(rng):
    values = rng.normal(size=(5, 7))
    density = -student_t_costs((values**2).sum(axis=1), 7) / 2 - 3.5 * np.log(2 * np.pi)
    assert_allclose(density, multivariate_t(np.zeros(7), df=10).logpdf(values))


@pytest.mark.parametrize(("tree", "chain"), list(product([False, True], repeat=2)))
def test_whitening_is_regression_on_the_linked_entries(tree, chain, rng):
    covariance = np.cov(rng.normal(size=(7, 12)))
    whitener = whiten(covariance, 3, tree=tree, chain=chain)
    for row in range(7):
        given = list(range(min(row, 4))) if tree or row < 4 else []
        given += [row - 1] if chain and row > 4 else []
        expected = np.eye(7)[row]
        expected[given] = -np.linalg.solve(covariance[np.ix_(given, given)], covariance[given, row])
        assert_allclose(
            whitener[row], expected / np.sqrt(expected @ covariance @ expected), atol=1e-10
        )


def test_a_subtree_draws_its_part(cuts):
    parts = interpolate_ring(
        cuts.rings, cuts.places[..., :1] * (1 - ALONG) + cuts.places[..., 2:] * ALONG
    )
    parts -= (parts[..., :1] + parts[..., -1:]) / 2
    errors = np.abs(cuts.directions[..., None] * draw_parts(cuts.features) - parts)
    assert_allclose((errors**2).mean(axis=-1), cuts.residual_variances)
    assert errors.max() < 0.02


def test_type_scores_match_dense_covariances(cuts):
    grammar = ShapeGrammar(n_part_types=2).fit(CURVES).grammar_
    root, types = grammar.roots[0], grammar.types
    scores = grammar.score_types(root, cuts)
    for turn, slot, kind in product(range(3), range(3), range(2)):
        part, axes = (slot + turn) % 3, types.axes[kind]
        count = N_OBSERVED * root.layout.shares[slot, 0]
        noise = NOISE / (count * root.layout.lengths[slot] ** 2)
        covariance = root.spreads[slot, kind] * axes * types.variances[
            kind
        ] @ axes.T + noise * np.eye(33)
        offset = cuts.features[4, part] - types.means[kind] - axes @ root.offsets[slot, kind]
        squares = (
            offset @ np.linalg.solve(covariance, offset)
            + count * cuts.residual_variances[4, part] / NOISE
        )
        cost = student_t_costs(squares, 2 * count) + np.linalg.slogdet(covariance / noise)[1]
        expected = np.log(root.chances[slot, kind]) - cost / 2
        assert scores[4, turn, slot, kind] == pytest.approx(expected, abs=0.01)
