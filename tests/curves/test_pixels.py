import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial import KDTree
from sklearn.linear_model import RidgeClassifierCV
from sklearn.pipeline import make_pipeline

from benchmarks.data import scramble
from benchmarks.tracers import TRACERS, draw_population, trace
from skshape import ShapeletTransformer
from skshape.curves import check_curves, resample, sample_curves, signed_area
from skshape.curves.arranging import arrange
from skshape.curves.grids import measure_pixels
from skshape.curves.pixels import PixelFilter
from skshape.curves.polygons import Polygons
from tests.figures import CIRCLE, RECTANGLE, SQUARE, flower, subdivided

TURN = np.array([[0.6, 0.8], [-0.8, 0.6]])
LETTER_L = np.array([[0.0, 0], [30, 0], [30, 10], [10, 10], [10, 50], [0, 50]])
LETTER_E = np.array(
    [[0.0, 3, 3, 1, 1, 2, 2, 1, 1, 3, 3, 0], [0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5]]
).T


def pixel_of(curve):
    return measure_pixels(arrange(Polygons.of(check_curves([curve])), closed=True), closed=True)[0]


def filtered(curve, closed=True, pixel=1 / 20):
    return PixelFilter(pixel).apply(check_curves([curve], closed=closed), closed=closed)[0]


@pytest.mark.parametrize("tracer", TRACERS)
def test_the_pixel_is_found_in_any_pose_and_after_rounding(tracer, rng):
    if tracer.startswith("OpenCV"):
        pytest.importorskip("cv2")
    for radius in 8, 20, 150:
        curve = np.roll(trace(radius * flower(4, rng), tracer), 7, axis=0) @ TURN * 0.65 + 100
        for copy in curve, curve[::-1].astype(np.float32), curve.round(3):
            assert pixel_of(copy) == pytest.approx(0.65, 0.01)


def test_an_upright_box_shows_its_pixel_at_the_corners():
    assert pixel_of(trace(20 * RECTANGLE + 0.5)) == pytest.approx(1)


def test_curves_that_were_not_traced_are_left_as_they_are(rng):
    drawn = [CIRCLE, RECTANGLE, subdivided(SQUARE, 50), LETTER_L, subdivided(LETTER_E, 10)]
    for group in [*drawn, np.rint(300 * flower(5, rng))], [flower(3, rng, n_dims=3)]:
        curves = check_curves(group)
        assert PixelFilter.fit(curves, closed=True).pixel == 0
        results = PixelFilter(0.1).apply(curves, closed=True)
        assert all(result is curve for result, curve in zip(results, curves, strict=True))


@pytest.mark.parametrize("closed", [True, False])
def test_a_curve_is_filtered_as_it_would_be_alone(closed, rng):
    curves = [trace(radius * flower(4, rng)) for radius in (90, 12, 30, 12, 200, 30)]
    curves = check_curves([*curves[:2], CIRCLE, *curves[2:]])
    together = PixelFilter(1 / 150).apply(curves, closed=closed)
    for curve, result in zip(curves, together, strict=True):
        assert_allclose(result, filtered(curve, closed, 1 / 150), atol=1e-10)


@pytest.mark.parametrize("closed", [True, False])
def test_the_result_is_nearer_the_true_curve_and_keeps_its_start_and_direction(closed, rng):
    true = draw_population("blobs", 20, 1, rng)[0]
    true -= np.floor(true.min(axis=0)) - 2
    outline = trace(true)
    outline += np.rint(true.mean(axis=0) - outline.mean(axis=0))
    errors = KDTree(resample(true, 10_000, closed=True)).query
    for curve in outline, np.roll(outline, 40, axis=0)[::-1]:
        curve = curve if closed else curve[:90]
        result = filtered(curve, closed)
        assert errors(result)[0].mean() < 0.7 * errors(curve)[0].mean()
        assert_allclose(result[0], curve[0], atol=0.8)
        assert signed_area(result) == pytest.approx(signed_area(curve), rel=0.03)


@pytest.mark.parametrize("closed", [True, False])
def test_pose_start_spurs_and_reflection_change_nothing(closed, rng):
    curve = trace(20 * flower(3, rng))[: None if closed else 90]
    spurred = np.insert(curve, 20, [curve[20], curve[20] + [1, 0]], axis=0)
    copies = [curve, spurred, curve * [-1, 1], *scramble([curve] * 4, closed=closed)]
    results = [filtered(copy, closed) for copy in copies]
    radii = np.linalg.norm(sample_curves(results, 64, closed=closed, mirror=True).points, axis=-1)
    assert_allclose(radii, np.broadcast_to(radii[0], radii.shape), atol=1e-8)


def test_some_specks_do_not_set_the_resolution(rng):
    curves = [trace(radius * flower(3, rng)) for radius in [7] + [60] * 9]
    assert 1 / PixelFilter.fit(curves, closed=True).pixel == pytest.approx(64, rel=0.1)


def test_shapelet_features_do_not_tell_radii_of_20_and_25_apart(rng):
    radii = np.tile([20, 25], 150)
    X = [trace(draw_population("blobs", radius, 1, rng)[0]) for radius in radii]

    def accuracy(curves):
        model = make_pipeline(ShapeletTransformer(n_prototypes=256), RidgeClassifierCV())
        return model.fit(curves[:100], radii[:100]).score(curves[100:], radii[100:])

    assert accuracy(X) <= 0.62
    assert accuracy([resample(curve, 999, closed=True) for curve in X]) > 0.9  # not recognised
