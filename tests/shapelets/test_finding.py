import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from benchmarks.shapelets import error, fourier, outlines, plant
from skshape.curves import arc_lengths, resample
from skshape.shapelets import find_shapelets
from tests.shapelets.shapes import KINDS, RECTANGLE, blob, circle, radius, rewrite, rms, with_spur

METHODS = ["joint", "matching", "gibbs"]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("n_dims", "closed"), KINDS)
def test_a_script_keeps_the_coordinates_start_and_direction(n_dims, closed, method, rng):
    curve = blob(rng, n_dims, closed)
    for written in curve, rewrite(curve, rng, closed, size=50):
        before, points = written.copy(), resample(written, 200, closed=closed)
        script = find_shapelets(written, 12, n_points=64, closed=closed, method=method)
        assert rms(script.to_curve(200), points) < 0.025 * radius(points)
        assert_array_equal(written, before)


@pytest.mark.parametrize(("size", "distance"), [(1e-9, 0), (1e9, 0), (1, 1e8)])
@pytest.mark.parametrize("method", ["joint", "matching"])
@pytest.mark.parametrize(("n_dims", "closed"), KINDS)
def test_shapelets_ignore_how_the_curve_is_written(n_dims, closed, method, size, distance, rng):
    curve = blob(rng, n_dims, closed)
    one, other = (
        find_shapelets(each, 12, closed=closed, method=method)
        for each in (curve, rewrite(curve, rng, closed, size, distance))
    )
    assert_allclose(other.widths, one.widths, rtol=1e-4)
    assert_allclose(other.energies, size**2 * one.energies, rtol=1e-3)


@pytest.mark.parametrize("method", METHODS)
def test_corners_alone_give_the_same_rectangle(method):
    dense = resample(RECTANGLE, 402, closed=True)
    one, other = (find_shapelets(each, 8, method=method) for each in (RECTANGLE, dense))
    assert_allclose(one.to_curve(), other.to_curve(), atol=1e-6)


@pytest.mark.parametrize(
    ("closed", "shift"), [(False, 0), (True, 0), (True, -40), (True, -41), (True, -42)]
)
def test_spurs_change_no_shapelet_and_the_rebuilt_curve_keeps_in_step(closed, shift, rng):
    curve = blob(rng, 2, closed)
    spurred = np.roll(with_spur(with_spur(curve, 150), 40), shift, axis=0)
    clean, script = (find_shapelets(each, 30, closed=closed) for each in (curve, spurred))
    assert_allclose(script.energies, clean.energies, rtol=1e-4)
    length = arc_lengths(spurred, closed=closed)[-1]
    assert_allclose(np.diff(script.pauses) * length, np.full((4, 1), 0.03 * np.sqrt(2)))
    gaps = np.linalg.norm(script.to_curve(500) - resample(spurred, 500, closed=closed), axis=1)
    assert np.percentile(gaps, 95) < 0.005


@pytest.mark.parametrize("method", METHODS)
def test_a_circle_and_a_line_need_no_shapelets(method):
    script = find_shapelets(3 * circle(64) + [5, 7], method=method)
    assert len(script) == 0
    assert_allclose(
        np.column_stack([script.centre, script.base]), [[5, 3, 0], [7, 0, 3]], atol=5e-3
    )
    script = find_shapelets([[1, 1], [2, 3], [4, 7]], closed=False, method=method, tol=0)
    assert len(script) == 0
    assert_allclose(script.to_curve(4), [[1, 1], [2, 3], [3, 5], [4, 7]])


@pytest.mark.parametrize("atom", ["lobe", "paper"])
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("closed", [True, False])
def test_asking_for_too_many_stops_early(closed, method, atom, rng):
    options = {"closed": closed, "method": method, "atom": atom}
    for n_points in 8, 31:
        script = find_shapelets(blob(rng), 10**9, n_points=n_points, tol=0, **options)
        assert len(script) == n_points // 3
        assert np.abs(script.to_curve()).max() < 3


@pytest.mark.parametrize(
    "curve", [RECTANGLE * [1, 1e-9], circle() * circle()[:, :1] ** [0, 1], [[0, 0], [1, 0]]]
)
def test_degenerate_outlines_are_rebuilt(curve):
    points = resample(np.array(curve, float), 256, closed=True)
    assert rms(find_shapelets(curve).to_curve(), points) < 0.002 * radius(points)


@pytest.mark.parametrize("tol", [0.05, 0.01, 0.002])
def test_tol_is_met_with_few_to_spare(tol, rng):
    curve = blob(rng)
    script, points = find_shapelets(curve, tol=tol), resample(curve, 256, closed=True)
    fewer = find_shapelets(curve, len(script) - 2)
    assert rms(script.to_curve(), points) <= tol * radius(points) < rms(fewer.to_curve(), points)
    assert len(find_shapelets(curve, 2, tol=tol)) == 2


def test_a_small_tol_takes_more_samples():
    gear = circle(3000) * (1 + 0.01 * np.sin(2 * np.pi * np.arange(3000) / 30))[:, None]
    gear[300:] = circle(3000)[300:]
    points = resample(gear, 3000, closed=True)
    assert rms(find_shapelets(gear, tol=0.001).to_curve(3000), points) < 0.001


def test_a_shapelet_lands_on_a_lobe_that_is_drawn_on_an_ellipse(rng):
    for _ in range(10):
        truth = plant(rng, n_lobes=1)
        curve = truth.to_curve(2000)
        lengths = arc_lengths(curve, closed=True)
        tip = lengths[round(truth.positions[0] * 2000)] / lengths[-1]
        script = find_shapelets(curve, 4)
        assert np.abs((script.positions - tip + 0.5) % 1 - 0.5).min() < 2 * truth.widths[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_shapelets": -1}, "n_shapelets"),
        ({"n_points": 10**9}, "n_points .* <= 4096"),
        ({"tol": np.nan}, "tol must be"),
        ({"atom": ["lobe"]}, "atom must be one of"),
        ({"method": "omp"}, "method must be one of"),
    ],
)
def test_bad_parameters_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        find_shapelets(RECTANGLE, **options)


@pytest.mark.parametrize(("n_shapelets", "ratio"), [(10, 0.95), (20, 0.92), (40, 0.95)])
def test_shapelets_compress_mpeg7_better_than_fourier(n_shapelets, ratio, shared):
    curves, targets = outlines(20)
    rebuilt = [find_shapelets(curve, n_shapelets).to_curve() for curve in curves]
    reference = sum(error(fourier(points, n_shapelets), points) for points in targets)
    assert sum(map(error, rebuilt, targets)) < ratio * reference
