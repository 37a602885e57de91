"""The parts of the registration, each against an oracle written another way."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import trapezoid
from scipy.interpolate import CubicHermiteSpline
from scipy.optimize import minimize
from scipy.spatial.transform import Rotation

from benchmarks.data import scramble
from skshape.alignment.comparison import Comparison
from skshape.alignment.registration import SmoothCurves, peaks, sample_finely, warps
from skshape.alignment.registration.splines import interpolate, read_curves, read_spline
from skshape.alignment.registration.upright import axes_agree
from skshape.compiling import kernel
from tests.figures import KINDS, SQUARE, flower, polar


def guides(curves, closed=True):
    comparison = Comparison(64, closed, "start", False, False, True, True)
    return SmoothCurves.of(sample_finely(curves, comparison), comparison).guides


@pytest.mark.parametrize("closed", [True, False])
def test_the_spline_is_hermite_with_central_slopes(closed, rng):
    curve, positions = rng.random((9, 3)), rng.uniform(-closed, 1 + closed, 50)
    knots = np.arange(-18, 27) / 9 if closed else np.linspace(0, 1, 9)
    points = np.tile(curve, (5, 1)) if closed else curve
    oracle = CubicHermiteSpline(knots, points, np.gradient(points, knots, axis=0))
    values, slopes = np.empty((2, 50, 3))
    kernel(read_spline)(curve, positions, closed, values, slopes)
    assert_allclose(values, oracle(positions))
    assert_allclose(slopes, oracle(positions, 1))


def test_rows_are_interpolated_as_numpy_does(rng):
    wanted, known = np.linspace(0, 1, 20), np.sort(np.c_[[0] * 3, rng.random((3, 6)), [1] * 3])
    values = rng.random(8)
    assert_allclose(
        interpolate(wanted, known, values), [np.interp(wanted, k, values) for k in known]
    )


@pytest.mark.parametrize("n_dims", [2, 3])
def test_best_correlations_are_signed_sums_of_singular_values(n_dims, rng):
    moments = rng.normal(size=(200, n_dims, n_dims))
    moments[:20, 1:] = 0  # as from straight lines
    values = np.linalg.svd(moments, compute_uv=False)
    values[:, -1] *= np.sign(np.linalg.det(moments))
    scores = np.empty(200)
    kernel(peaks.best_correlations)(moments.transpose(1, 2, 0).copy(), np.empty((3, 200)), scores)
    assert_allclose(scores, values.sum(axis=1), rtol=1e-4)


@pytest.mark.parametrize("can_turn", [True, False])
def test_peaks_are_found_between_the_points_of_the_grid(can_turn, rng):
    tops = rng.uniform(0.02, 0.48, 5)
    heights = 2 + np.cos(4 * np.pi * (np.arange(128) / 128 - tops[:, None]))
    moments = np.eye(2)[..., None] / 2 * heights[:, None, None, None]
    curves, _, found, best, between = peaks.find_peaks(moments, can_turn)
    assert curves.tolist() == np.arange(5).repeat(2).tolist()
    assert_allclose(found.reshape(5, 2), tops[:, None] + [0, 0.5], atol=1e-5)
    assert_allclose(best, 3, atol=1e-4)
    assert_allclose(between, np.tile(1.5 * np.eye(2), (10, 1, 1)), atol=1e-4)


@pytest.mark.parametrize(("closed", "n_dims"), KINDS)
def test_warps_reach_the_minimum_that_a_general_optimiser_finds(closed, n_dims, rng):
    pair = [flower(2, rng, closed=closed, n_dims=n_dims, n_vertices=150, noise=0.06) for _ in "ab"]
    coarse = np.stack([curve[:: 6 if closed else 4] - curve.mean(axis=0) for curve in pair])
    mean, fields = warps.with_directions(coarse / np.linalg.norm(coarse[0]), closed)
    n_edges = 24 + closed

    def cost(unknowns):
        steps = np.exp(unknowns[4:])
        warp = closed * unknowns[0] + np.r_[0, steps.cumsum()] / steps.sum()
        turn = Rotation.from_rotvec(unknowns[1:4] * [n_dims == 3, n_dims == 3, 1]).as_matrix()
        values = read_curves(fields[None], warp, closed).reshape(-1, 2, n_dims)
        gaps = values @ turn[:n_dims, :n_dims] - np.resize(mean, values.shape)
        squares, slopes = (gaps**2).sum(axis=(1, 2)), np.diff(warp) * n_edges
        bending = warps.STIFFNESS * (slopes + 1 / slopes - 2).sum()
        return trapezoid(squares, warp * n_edges) / 2 + trapezoid(squares) / 2 + bending

    _, [found] = warps.fit_warps(fields[None], mean, np.empty(0, int), closed, True, None)
    least = minimize(cost, np.zeros(4 + n_edges)).fun
    assert least < 0.9 * cost(np.zeros(4 + n_edges))
    assert found == pytest.approx(least, rel=0.01)


@pytest.mark.parametrize("order", [2, 3, 4])
def test_axes_agree_for_upright_shapes_even_with_no_long_axis(order, rng):
    t = np.linspace(0, 2 * np.pi, 90, endpoint=False)
    X = [polar(1 + 0.2 * np.cos(order * t) + 0.02 * np.cos(2 * t + rng.uniform(0, 7))) for _ in t]
    assert axes_agree(guides(X))
    assert not axes_agree(guides(scramble(X)))


def test_axes_agree_in_space_but_not_among_a_few(rng):
    X = [flower(3, rng, n_dims=3) * [2, 1, 1] for _ in range(12)]
    assert axes_agree(guides(X))
    assert not axes_agree(guides(scramble(X)))
    assert not axes_agree(guides([SQUARE * [2, 1]] * 3))
