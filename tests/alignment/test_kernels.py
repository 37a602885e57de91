"""Each kernel against a slow oracle that is written another way."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.interpolate import CubicHermiteSpline
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.distance import cdist
from shapely import Polygon

from skshape.alignment.descriptors import describe_points
from skshape.alignment.matching import match_costs, match_paths
from skshape.alignment.warping import warp
from skshape.curves import resample
from skshape.features.pooling import nearest_distances
from skshape.features.views import close_gaps
from tests.figures import KINDS, flower


def every_path(n_rows, starts, penalty):
    """List all paths, unwrapped, and what each pays for warping."""
    strides = np.array(list(product(range(3), repeat=n_rows - 1)))
    tolls = np.where(strides == 1, 0, penalty).sum(axis=1)
    offsets = np.pad(strides.cumsum(axis=1), [(0, 0), (1, 0)])
    return np.concatenate([offsets + start for start in starts]), np.tile(tolls, len(starts))


def cheapest(costs, rows, penalty, anchored=False):
    n = len(costs)
    paths, tolls = every_path(len(rows), [0] if anchored else range(n), penalty)
    totals = costs[np.array(rows) % n, paths % n].sum(axis=1) + tolls
    return totals[paths[:, -1] == n - 1].min() if anchored else totals.min()


def slow_cost(costs, penalty, anchored):
    n, half = len(costs), len(costs) // 4
    if anchored or penalty == np.inf:
        return cheapest(costs, range(n), penalty, anchored)
    return cheapest(costs, range(-half, n + half + 1), penalty) - cheapest(
        costs, range(-half, half + 1), penalty
    )


@pytest.mark.parametrize("penalty", [0.05, np.inf])
@pytest.mark.parametrize("anchored", [True, False])
def test_costs_match_trying_every_path(penalty, anchored, rng):
    queries, gallery = rng.random((2, 5, 3), np.float32), rng.random((20, 5, 3), np.float32)
    members = rng.permutation(20)[:18]
    expected = [
        [
            sum(slow_cost(c, penalty, anchored) for c in (cdist(q, g), cdist(g, q))) / 10
            for g in gallery[members]
        ]
        for q in queries
    ]
    assert_allclose(match_costs(queries, gallery, members, penalty, anchored), expected, rtol=1e-5)


@pytest.mark.parametrize("anchored", [True, False])
def test_paths_go_round_once_and_are_the_best_from_their_start(anchored, rng):
    query, gallery = rng.random((7, 3), np.float32), rng.random((19, 7, 3), np.float32)
    paths = match_paths(query, gallery, np.arange(19), 0.05, anchored)
    assert anchored == (paths[:, 0] == 0).all()
    for path, other in zip(paths, gallery, strict=True):
        trials, tolls = every_path(7, [path[0]], 0.05)
        totals = cdist(query, other)[np.arange(7), trials % 7].sum(axis=1) + tolls
        totals[trials[:, -1] != path[0] + 6] = np.inf
        assert_allclose(totals[(trials == path).all(axis=1)], [totals.min()], rtol=1e-5)


@pytest.mark.parametrize("penalty", [0.05, np.inf])
def test_paths_find_every_shift(penalty, rng):
    query = rng.random((21, 4), np.float32)
    gallery = np.stack([np.roll(query, shift, axis=0) for shift in range(21)])
    paths = match_paths(query, gallery, np.arange(21), penalty, False)
    assert_allclose(paths, np.add.outer(np.arange(21), np.arange(21)))


def test_pooling_matches_cdist(rng):
    descriptors, prototypes = rng.random((3, 13, 5)), rng.random((37, 5))
    expected = [cdist(curve, prototypes).min(axis=0) for curve in descriptors]
    assert_allclose(nearest_distances(descriptors, prototypes), expected, rtol=1e-5)


def slow_descriptors(curve, lags, closed):
    is_planar, n = curve.shape[1] == 2, len(curve)
    points = np.pad(curve, [(0, 0), (0, 3 - curve.shape[1])])
    tangents = (
        np.roll(points, -1, 0) - np.roll(points, 1, 0) if closed else np.gradient(points, axis=0)
    )
    tangents /= np.linalg.norm(tangents, axis=1).mean()
    weights, columns = lags**-0.35 / np.linalg.norm(lags**-0.35), []
    for lag, weight in zip(lags, weights, strict=True):
        along, across = [], []
        for reach in lag, -lag:
            chords = (
                points.take(np.arange(n) + reach, 0, mode="wrap" if closed else "clip") - points
            )
            chords /= np.linalg.norm(chords, axis=1).max()
            normal = np.cross(tangents, chords)
            across.append(normal / np.sqrt(2 * np.linalg.norm(normal) / np.sqrt(n) + 0.02))
            along.append(0.7 * (tangents * chords).sum(axis=1))
        own = [side[:, 2] if is_planar else np.linalg.norm(side, axis=1) for side in across]
        if not is_planar:
            scale = np.sqrt(own[0] * own[1]) + 0.02
            own += [(across[0] * across[1]).sum(axis=1) / scale]
            own += [np.linalg.det(np.stack([tangents, *across], axis=1)) / scale]
        columns += [weight * column for column in own + along * int(lag != lags[0])]
    return np.column_stack(columns)


@pytest.mark.parametrize(("closed", "n_dims"), KINDS)
def test_descriptors_match_numpy(closed, n_dims, rng):
    curve, lags = flower(3, rng, closed=closed, n_dims=n_dims, n_vertices=45), np.array([1, 4, 9])
    expected = slow_descriptors(curve, lags, closed)
    assert_allclose(describe_points(curve[None], lags, closed)[0], expected, atol=2e-5)


@pytest.mark.parametrize("closed", [True, False])
def test_warping_matches_scipy(closed, rng):
    curve, even = rng.random((30, 2)), np.arange(30)
    lead = np.rint(3 * np.sin(2 * np.pi * even / 29)).astype(int)
    start, edge = (
        (7, {"mode": "wrap"}) if closed else (0, {"mode": "reflect", "reflect_type": "odd"})
    )
    smooth = gaussian_filter1d(np.pad(lead, 3, **edge).astype(float), 1, radius=3)[3:-3]
    padded = np.pad(curve, [(1, 20), (0, 0)], **edge)
    spline = CubicHermiteSpline(np.arange(-1, 50), padded, np.gradient(padded, axis=0))
    warped = warp(curve[None], (start + even + lead)[None], closed)[0]
    assert_allclose(warped, spline(start + even + 0.98 * smooth), atol=1e-12)


@pytest.mark.parametrize(("width", "is_closed"), [(0.1, True), (0.8, False)])
def test_narrow_gaps_are_closed_as_by_a_rolling_ball(width, is_closed):
    half = width / 2
    slit = np.array(
        [[1, 1], [half, 1], [half, -0.5], [-half, -0.5], [-half, 1], [-1, 1], [-1, -1], [1, -1.0]]
    )
    expected = Polygon(slit).buffer(0.125).buffer(-0.125).area
    assert (expected > 3.9) == is_closed
    assert_allclose(Polygon(close_gaps(resample(slit, 256, closed=True))).area, expected, atol=0.03)
