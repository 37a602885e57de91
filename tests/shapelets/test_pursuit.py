import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize
from sklearn.linear_model import Ridge

from benchmarks.shapelets import plant
from skshape.curves import resample
from skshape.shapelets import evaluate_atoms, evaluate_base, fit_script, pursue, sample_positions
from skshape.shapelets.dictionary import RIDGE, get_dictionary
from skshape.shapelets.joint import _distances_to_last, order_by_gain
from skshape.shapelets.matching import Residual
from skshape.shapelets.refining import refine
from tests.shapelets.shapes import KINDS, blob, rms

METHODS = ["joint", "matching", "gibbs"]


def samples(rng, n_dims=2, closed=True, n_points=96):
    return resample(blob(rng, n_dims, closed), n_points, closed=closed)


def cost(script, points):
    return rms(script.to_curve(len(points)), points) ** 2 + RIDGE * script.energies.sum()


@pytest.mark.parametrize("closed", [True, False])
def test_fit_script_is_ridge_regression(closed, rng):
    points, at = samples(rng, 3, closed), sample_positions(96, closed=closed)
    positions, widths = rng.random(5), rng.uniform(0.02, 0.15, 5)
    atoms = evaluate_atoms(at, positions, widths, closed=closed).reshape(96, -1)
    design = np.hstack([atoms, 1e4 * evaluate_base(at, closed=closed)])  # next to no penalty
    expected = Ridge(alpha=96 * 0.01).fit(design, points).predict(design)
    script = fit_script(points, positions, widths, closed=closed, ridge=0.01)
    assert_allclose(script.to_curve(96), expected, atol=1e-7)


@pytest.mark.parametrize("atom", ["lobe", "paper"])
@pytest.mark.parametrize(("n_dims", "closed"), KINDS)
def test_matching_pursuit_equals_trying_every_atom(n_dims, closed, atom, rng):
    residual = points = samples(rng, n_dims, closed, n_points=25)
    dictionary, options = get_dictionary(25, atom, closed, True), {"atom": atom, "closed": closed}
    script = pursue(points, 3, method="matching", **options)
    for found in script:
        fits = [
            fit_script(residual, position, width, **options)
            for width in dictionary.widths
            for position in dictionary.positions
        ]
        best = min(fits, key=lambda fit, residual=residual: cost(fit, residual))
        assert_allclose([found.positions, found.widths], [best.positions, best.widths])
        assert_allclose(found.coefficients, best.coefficients, atol=1e-10)
        residual = residual - best.to_curve(25)
    assert_allclose(script.to_curve(25), points - residual, atol=1e-10)


@pytest.mark.parametrize("closed", [True, False])
def test_putting_a_shapelet_back_leaves_the_others(closed, rng):
    dictionary = get_dictionary(96, "lobe", closed, True)
    signal = dictionary.without_base(samples(rng, 2, closed).T)
    residual, coefficients = Residual(signal, dictionary), np.empty((2, 2, 2))
    residual.take(5 * 96 + 3, coefficients[0])
    residual.take(6 * 96 + 7, coefficients[1])
    residual.put_back(5 * 96 + 3, coefficients[0])
    at = dictionary.positions
    atom = evaluate_atoms(at, at[7], dictionary.widths[6], closed=closed)[:, 0]
    expected = Residual(dictionary.without_base(signal - coefficients[1] @ atom.T), dictionary)
    assert_allclose(residual.correlations, expected.correlations, atol=1e-12)
    assert_allclose(residual.error, expected.error)


@pytest.mark.parametrize(("n_dims", "closed"), KINDS)
def test_refinement_ends_where_a_general_optimiser_stays(n_dims, closed, rng):
    points, dictionary = samples(rng, n_dims, closed), get_dictionary(96, "lobe", closed, True)
    residual, coefficients = points.T.copy(), np.zeros((3, n_dims, 2))
    places = np.array([[0.02, 0.04], [0.12, 0.06], [0.9, 0.05]])
    limits = dictionary.base, dictionary.widths, dictionary.atom, closed, RIDGE
    for _ in range(100):
        shapelets = refine(residual, places, coefficients, *limits)
        residual = points.T - shapelets.sum(axis=0)
    script = fit_script(points, *places.T, closed=closed)
    assert_allclose(coefficients, script.coefficients, atol=1e-9)
    assert_allclose(shapelets[1].T, script[1].to_curve(96) - script[:0].to_curve(96), atol=1e-9)
    best = minimize(
        lambda x: cost(fit_script(points, x[::2], x[1::2], closed=closed), points),
        places.ravel(),
        bounds=[(None, None) if closed else (0, 1), dictionary.widths[[0, -1]]] * 3,
    )
    assert_allclose(cost(script, points), best.fun, rtol=1e-3)


def test_order_by_gain_equals_trying_each_in_turn(rng):
    for _ in range(20):
        shapelets, leftover = rng.normal(size=(5, 6)), 0.3 * rng.normal(size=6)
        rest, expected, falls = leftover + shapelets.sum(axis=0), [], True
        while len(expected) < 5:
            errors = ((rest - shapelets) ** 2).sum(axis=1)
            errors[expected] = np.inf
            expected.append(errors.argmin())
            falls &= errors.min() < rest @ rest
            rest = rest - shapelets[expected[-1]]
        order, all_gain = order_by_gain(shapelets @ shapelets.T, shapelets @ leftover)
        assert (list(order), all_gain) == (expected, falls)


def test_neighbours_are_measured_in_widths_and_round_the_seam():
    places = np.array([[0.9, 0.15], [0.3, 0.05], [0.1, 0.05]])
    assert_allclose(_distances_to_last(places, True), [1, 2, -1])
    assert_allclose(_distances_to_last(places, False), [4, 2, -1])


def test_planted_shapelets_are_recovered(rng):
    for _ in range(10):
        truth = plant(rng)
        script = pursue(truth.to_curve(256), 20, tol=1e-3)
        truth, script = (each[each.positions.argsort()] for each in (truth, script))
        assert_allclose(script.positions, truth.positions, atol=1e-4)
        assert_allclose(script.widths, truth.widths, rtol=0.01)
        assert_allclose(script.coefficients, truth.coefficients, atol=1e-3)
        assert_allclose(script.base, truth.base, atol=1e-3)


@pytest.mark.parametrize("method", ["joint", "matching"])
@pytest.mark.parametrize(("n_dims", "closed"), KINDS)
def test_error_falls_with_each_shapelet_asked_for(n_dims, closed, method, rng):
    points = samples(rng, n_dims, closed)
    scripts = [pursue(points, count, closed=closed, method=method) for count in range(20)]
    assert (np.diff([rms(script.to_curve(96), points) for script in scripts]) < 0).all()


@pytest.mark.parametrize(("n_dims", "closed"), KINDS)
def test_error_falls_along_a_script(n_dims, closed, rng):
    for _ in range(5):
        points = samples(rng, n_dims, closed)
        script = pursue(points, 32, closed=closed)
        errors = [rms(script[:count].to_curve(96), points) for count in range(33)]
        assert (np.diff(errors) < 0).all()


@pytest.mark.parametrize("closed", [True, False])
def test_each_refinement_beats_the_last(closed, rng):
    points = samples(rng, 2, closed)
    joint, matching, gibbs = (
        rms(pursue(points, 10, method=method, closed=closed).to_curve(96), points)
        for method in METHODS
    )
    assert joint < gibbs < 0.9 * matching


def test_gibbs_sweeps_follow_the_seed(rng):
    points = samples(rng)
    default, same, other = (
        pursue(points, 10, method="gibbs", **seed).coefficients
        for seed in ({}, {"random_state": 0}, {"random_state": 1})
    )
    assert_array_equal(default, same)
    assert not np.allclose(default, other)


@pytest.mark.parametrize("method", METHODS)
def test_a_residual_is_pursued_without_a_base(method):
    width = get_dictionary(64, "lobe", True, False).widths[4]
    bump = evaluate_atoms(np.arange(64) / 64, 0.25, width)[:, 0] * [3, -2]
    script = pursue(bump, 5, tol=0.01, method=method, with_base=False)
    assert_allclose(script.coefficients, [[[3, 0], [0, -2]]], atol=1e-3)
    assert_array_equal(script[:0].to_curve(8), 0)
    assert len(pursue(0 * bump, 5, method=method, with_base=False)) == 0
    assert len(pursue(0 * bump + 0.1, 5, method=method)) == 0
