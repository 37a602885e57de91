"""Each kernel against a slow oracle that is written another way."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.interpolate import CubicHermiteSpline
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.distance import cdist
from shapely import Polygon

from skshape.alignment import bands
from skshape.alignment.descriptors import describe_points
from skshape.alignment.matching import match_blocks, match_costs, match_paths
from skshape.alignment.warping import warp
from skshape.compiling import kernel
from skshape.curves import resample
from skshape.features.gaps import close_gaps
from skshape.features.pooling import nearest_distances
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
    expected = [
        [
            sum(slow_cost(c, penalty, anchored) for c in (cdist(q, g), cdist(g, q))) / 10
            for g in gallery
        ]
        for q in queries
    ]
    assert_allclose(match_costs(queries, gallery, penalty, anchored), expected, atol=6e-4)


def plain_viterbi(costs, penalty):
    totals = np.r_[costs[0, 0], np.full(len(costs) - 1, np.inf)]
    for row in costs[1:]:
        moves = [np.pad(totals, (k, 0), constant_values=np.inf)[: len(row)] for k in range(3)]
        totals = row + np.min(moves + np.array([[penalty], [0], [penalty]]), axis=0)
    return totals[-1] / len(costs)


def wavy_descriptors(rng, n_curves, n_points, closed):
    curves = [flower(3, rng, closed=closed, n_vertices=2000) for _ in range(n_curves)]
    points = np.stack([resample(curve, n_points, closed=closed) for curve in curves])
    return describe_points(points / points.std(), np.array([1, 3, 7]) * n_points // 32, closed)


@pytest.mark.parametrize("offset", [0, 3, 7, 100])
def test_rounded_costs_survive_far_curves_far_from_the_origin(offset, rng):
    queries = wavy_descriptors(rng, 3, 128, closed=False)
    queries = np.pad(queries, [(0, 0), (0, 0), (0, 1)], constant_values=-80)
    gallery = queries + np.float32(offset) * (queries == -80)
    pairs = [[(cdist(q, g), cdist(g, q)) for g in gallery] for q in queries]
    expected = np.mean([[[plain_viterbi(c, 0.08) for c in p] for p in row] for row in pairs], 2)
    assert_allclose(match_costs(queries, gallery, 0.08, True), expected, rtol=2e-3, atol=3e-4)


@pytest.mark.parametrize("n_points", [20, 160])
@pytest.mark.parametrize("offset", [0, 5])
def test_a_pair_costs_the_same_in_any_block_and_beside_any_other(n_points, offset, rng):
    queries, gallery = rng.random((2, 21, n_points, 5), np.float32)
    queries[10:, :, 0] += offset
    gallery[15:, :, 0] += offset
    blocks = [(slice(3), slice(2, 12)), (slice(8, 13), slice(1, 21))]
    whole = match_costs(queries, gallery, 0.05, False)
    for (rows, columns), block in zip(
        blocks, match_blocks(queries, gallery, blocks, 0.05, False), strict=True
    ):
        assert (block == whole[rows, columns]).all()
        assert (block == match_costs(queries[rows], gallery[columns], 0.05, False)).all()


@pytest.mark.parametrize("anchored", [True, False])
def test_a_band_moves_on_by_0_to_2_in_each_row(anchored, rng):
    lay_band = kernel(bands._lay_band)
    for n_points in range(129, 513):
        starts, coarse = np.empty(n_points, np.int64), rng.integers(3, size=64).cumsum()
        lay_band(coarse, anchored, starts)
        assert set(np.diff(starts)) <= {0, 1, 2}


@pytest.mark.parametrize("n_points", [129, 300, 1024])
@pytest.mark.parametrize("penalty", [0.08, np.inf])
@pytest.mark.parametrize("closed", [True, False])
def test_bands_find_nearly_the_best_path(n_points, penalty, closed, rng):
    curves = wavy_descriptors(rng, 3, n_points, closed)
    shift = 37 * closed
    others = np.roll(curves, shift, axis=1)
    costs = match_costs(curves, others, penalty, not closed)
    assert_allclose(costs, match_costs(others, curves, penalty, not closed).T, atol=1e-6)
    assert_allclose(np.diag(costs), 0, atol=1e-6)
    paths = match_paths(curves[:1], others, penalty, not closed)
    assert_allclose(paths[0] % n_points, (np.arange(n_points) + shift) % n_points)
    for path, other, cost in zip(paths[1:], others[1:], costs[0, 1:], strict=True):
        assert path[-1] - path[0] == n_points - 1
        assert set(np.diff(path)) <= {0, 1, 2}
        table = cdist(curves[0], np.roll(other, -path[0], axis=0))
        tolls = np.where(np.diff(path) == 1, 0, penalty).sum()
        own = (table[np.arange(n_points), path - path[0]].sum() + tolls) / n_points
        assert_allclose(own, plain_viterbi(table, penalty), rtol=0.01)
        assert_allclose(cost, own, rtol=0.1)


@pytest.mark.parametrize("anchored", [True, False])
def test_paths_go_round_once_and_are_the_best_from_their_start(anchored, rng):
    query, gallery = rng.random((7, 3), np.float32), rng.random((19, 7, 3), np.float32)
    paths = match_paths(query[None], gallery, 0.05, anchored)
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
    paths = match_paths(query[None], gallery, penalty, False)
    assert_allclose(paths, np.add.outer(np.arange(21), np.arange(21)))


@pytest.mark.parametrize("n_points", [20, 160])
def test_each_pair_gets_the_path_that_it_gets_alone(n_points, rng):
    queries, others = rng.random((2, 19, n_points, 4), np.float32)
    pairs = zip(queries[:, None], others[:, None], strict=True)
    alone = np.vstack([match_paths(*pair, 0.05, False) for pair in pairs])
    assert_allclose(match_paths(queries, others, 0.05, False), alone)


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-3, 0), (1e3, 0), (1, 50)])
@pytest.mark.parametrize("n_features", [5, 18])
def test_pooling_matches_cdist(scale, offset, n_features, rng):
    descriptors = scale * rng.random((3, 13, n_features), np.float32) + offset
    prototypes = scale * rng.random((37, n_features), np.float32)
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
    [closed] = close_gaps(resample(slit, 256, closed=True)[None]).as_list()
    assert_allclose(Polygon(closed).area, expected, atol=0.03)


def slow_closing(outline):
    n, (x, y) = len(outline), np.vstack([outline, outline[:1]]).T
    spacing, ways = np.hypot(np.diff(x), np.diff(y)).mean(), [(0.0, [])]
    for end in range(1, n + 1):
        trials = [
            (area + x[start] * y[end] - y[start] * x[end] - 1e-4 * (start < end - 1), start)
            for start, (area, _) in enumerate(ways)
            if start == end - 1
            or np.hypot(x[end] - x[start], y[end] - y[start])
            < min(0.25, spacing * (end - start) / 3) * (end - start <= n // 2)
        ]
        area, start = max(trials)
        ways.append((area + 1e-4 * (start < end - 1), [*ways[start][1], start]))
    return outline[ways[-1][1]]


@pytest.mark.parametrize("n_points", [75, 128])
def test_gaps_are_closed_by_the_way_that_encloses_most(n_points, rng):
    angles = np.linspace(0, 2 * np.pi, 60, endpoint=False)
    radii = 1.2 - rng.random((6, 60)) * (rng.random((6, 60)) < 0.1)
    cracked = radii[..., None] * np.column_stack([np.cos(angles), np.sin(angles)])
    outlines = np.stack([resample(curve, n_points, closed=True) for curve in cracked])
    found = close_gaps(outlines).as_list()
    assert max(map(len, found)) < n_points
    for outline, closed in zip(outlines, found, strict=True):
        assert_allclose(closed, slow_closing(outline))
