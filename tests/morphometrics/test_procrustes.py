"""What makes the two shape spaces fit to measure with."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import orthogonal_procrustes
from scipy.spatial.distance import pdist

from benchmarks import morphometrics as measured
from benchmarks.data import scramble, take
from skshape import ProcrustesTransformer, SE3MarkovModel, TangentSpaceTransformer
from tests.figures import KINDS, flower, flowers, polar

every_kind = pytest.mark.parametrize(("closed", "n_dims"), KINDS)
both_spaces = pytest.mark.parametrize("Space", [ProcrustesTransformer, TangentSpaceTransformer])
ANGLES = np.linspace(0, 2 * np.pi, 120, endpoint=False)


def molars(rng, count=40, egg=0.0):
    """Ovals that lean to either end by chance, so that half fit the mean best turned round."""
    waves = np.cos(np.outer([2, 3, 4], ANGLES))
    return [polar(1 + rng.normal([0.25, egg, 0], 0.02) @ waves) for _ in range(count)]


def turned(registration):
    return np.abs(registration.angles) > np.radians(60)


@both_spaces
@every_kind
def test_row_order_changes_nothing(Space, closed, n_dims, rng):
    X = scramble(flowers(4, closed=closed, n_dims=n_dims)[0], closed=closed)
    order, space = rng.permutation(12), Space(closed=closed, mirror=True)
    assert_allclose(space.fit_transform(take(X, order)), space.fit_transform(X)[order], atol=1e-9)


@both_spaces
@every_kind
def test_the_registration_gives_back_each_pose(Space, closed, n_dims, rng):
    curve = flower(3, rng, closed=closed, n_dims=n_dims)
    reflection = np.diag([1, -1, 1][:n_dims])
    X = scramble([curve, curve, curve @ reflection], closed=closed)
    found = Space(closed=closed, mirror=True).fit(X).register(X)
    assert_allclose(found.points, found.points[[0, 0, 0]], atol=1e-3)
    assert_allclose(np.linalg.norm(found.points, axis=(1, 2)), 1)
    assert found.mirrored[0] == found.mirrored[1] != found.mirrored[2]
    assert_allclose(np.linalg.det(found.rotations), 1 - 2 * found.mirrored)
    for points, size, original in zip(found.in_input_coordinates(), found.sizes, X, strict=True):
        assert np.linalg.norm(points[:, None] - original, axis=-1).min(axis=1).max() < size / 100


@pytest.mark.parametrize(("closed", "n_dims"), KINDS)
def test_landmarks_alone_get_generalised_procrustes_analysis(closed, n_dims, rng):
    # In no order, and thin, so that some wind one way and some the other.
    base = rng.normal(size=(7, n_dims)) * [1, 0.2, 1][:n_dims]
    X = scramble(base + rng.normal(0, 0.08, (30, 7, n_dims)), closed=False, reverse=False)
    shapes = np.stack([x - x.mean(axis=0) for x in X])
    sizes = np.linalg.norm(shapes, axis=(1, 2))
    shapes /= sizes[:, None, None]
    space = ProcrustesTransformer(n_points=7, align=None, closed=closed).fit(X)
    mean = space.mean_shape_ + 0.01
    for _ in range(50):
        fitted = np.stack([shape @ orthogonal_procrustes(shape, mean)[0] for shape in shapes])
        mean = fitted.mean(axis=0)
    assert_allclose(space.inverse_transform(space.transform(X)), fitted, atol=1e-6)
    assert_allclose(space.mean_shape_, mean / np.linalg.norm(mean), atol=1e-6)
    assert_allclose(space.register(X).sizes, sizes)


@pytest.mark.parametrize("n_dims", [2, 3])
def test_scattered_landmarks_are_superimposed_but_are_no_curve(n_dims, rng):
    base = rng.normal(size=(30, n_dims))
    X = scramble([base] * 5, closed=False, reverse=False)
    features = ProcrustesTransformer(n_points=30, align=None).fit(X).transform(X)
    assert_allclose(features, features[[0] * 5], atol=1e-9)
    assert_allclose(
        pdist(features[0].reshape(30, -1)), pdist(base) / (30 * base.var(0).sum()) ** 0.5
    )
    with pytest.raises(ValueError, match="look unordered"):
        ProcrustesTransformer(n_points=30).fit(X)
    with pytest.raises(ValueError, match=r"X\[1\] has only one distinct point"):
        ProcrustesTransformer(n_points=4, align=None).fit([base[:4], 0 * base[:4]])


def test_size_and_orientation_stay_when_they_count(rng):
    X = [5 * flower(3, rng) * [2, 1] for _ in range(4)]
    space = ProcrustesTransformer(normalize_size=False, normalize_rotation=False).fit(X)
    curves = [X[0], 2 * X[0] @ measured.turn(0.5)]
    for curve, points in zip(curves, space.inverse_transform(space.transform(curves)), strict=True):
        assert_allclose(np.ptp(points, axis=0), np.ptp(curve, axis=0), rtol=0.02)
    assert_allclose(np.ptp(space.mean_shape_, axis=0), np.ptp(X[0], axis=0), rtol=0.1)


@both_spaces
def test_upright_specimens_are_not_turned_round(Space, rng):
    X = molars(rng)
    assert not turned(Space().fit_register(X)).any()
    assert 0.2 < turned(Space(upright=False).fit_register(X)).mean() < 0.8
    assert not Space().fit(scramble(X)).upright_
    assert Space(upright=True).fit(X[:3]).upright_


def test_specimens_that_differ_only_in_which_end_is_blunter_are_upright(rng):
    X = [
        polar(1 + 0.25 * np.cos(2 * ANGLES) + egg * np.cos(3 * ANGLES))
        for egg in rng.normal(0, 0.03, 60)
    ]
    assert not turned(ProcrustesTransformer().fit_register(X)).any()


def test_a_specimen_that_is_plainly_upside_down_is_turned(rng):
    X = molars(rng, egg=0.15)
    X[3] = -X[3]
    space = ProcrustesTransformer()
    assert np.flatnonzero(turned(space.fit_register(X))).tolist() == [3]
    assert space.upright_


def test_agreeing_axes_do_not_hide_that_half_are_upside_down(rng):
    X = molars(rng, egg=0.05)
    space = ProcrustesTransformer()
    found = space.fit_register([*X, *(-curve for curve in X)])
    assert_allclose(found.points[:40], found.points[40:], atol=1e-3)


def test_new_curves_may_lie_any_way_where_shape_alone_keeps_a_sample_upright(rng):
    space, new = ProcrustesTransformer().fit(molars(rng, egg=0.15)), molars(rng, egg=0.02)
    assert space.upright_
    assert_allclose(space.transform(scramble(new)), space.transform(new), atol=1e-3)


@both_spaces
@pytest.mark.parametrize("n_points", [64, 256])
def test_photographing_again_adds_little_variance(Space, n_points, rng):
    X = [measured.photograph(x, rng) for x in flowers(5, noise=0.06)[0][:5] for _ in range(3)]
    limit = 0.1 if Space is ProcrustesTransformer else 1
    assert measured.measurement_error(Space(n_points=n_points).fit_transform(X)) < limit


def test_fine_tangent_vectors_keep_their_detail():
    t = np.linspace(0, 2 * np.pi, 2000, endpoint=False)
    plain, toothed = (
        polar(1 + 0.3 * np.cos(2 * t) + depth * np.cos(50 * t)) for depth in (0, 0.01)
    )
    space = TangentSpaceTransformer(n_points=400).fit([plain])
    [rebuilt] = space.inverse_transform(space.transform([toothed]))
    assert measured.shape_gap(rebuilt, toothed) < 0.3 * measured.shape_gap(plain, toothed)


def test_symmetric_specimens_have_a_symmetric_mean_and_modes(rng):
    model = SE3MarkovModel().fit(scramble(molars(rng, egg=0.15)))
    shapes = [model.mean_shape_, *model.shape_along_mode(0, [-2, 2])]
    assert max(map(measured.asymmetry, shapes)) < 0.005


def test_the_modes_of_symmetrised_arrowheads_are_symmetric(shared):
    """A few of them register askew, and the first mode has to be kept from crossing itself."""
    model = SE3MarkovModel().fit(list(map(measured.symmetrised, measured.outlines("Arrowheads"))))
    shapes = [shape for mode in range(3) for shape in model.shape_along_mode(mode, [-2, 2])]
    assert max(map(measured.asymmetry, shapes)) < 0.01


@both_spaces
def test_the_mean_of_noisy_ellipses_is_the_ellipse(Space, rng):
    ellipse, X = measured.noisy_ellipses(200, rng)
    assert measured.shape_gap(Space().fit(X).mean_shape_, ellipse) < 0.006


@both_spaces
def test_flakes_keep_their_distances_when_a_fifth_are_dropped(Space, shared, rng):
    X = measured.outlines("Flakes")
    whole = Space().fit_transform(X)
    for _ in range(3):
        kept = rng.permutation(139)[27:]
        fewer = Space().fit_transform(take(X, kept))
        assert np.corrcoef(pdist(fewer), pdist(whole[kept]))[0, 1] > 0.98


def test_the_flakes_published_components_are_found(shared):
    space = ProcrustesTransformer(n_points=100, align=None)
    variances = np.linalg.eigvalsh(np.cov(space.fit_transform(measured.outlines("Flakes")).T))
    assert_allclose(100 * variances[:-3:-1] / variances.sum(), [39.3, 29.4], atol=0.6)


def test_a_sample_too_large_to_shape_the_template_is_all_in_the_mean(rng):
    X = molars(rng, 700, egg=0.1)
    space = ProcrustesTransformer(n_jobs=2)
    features = space.fit_transform(X)
    mean = features.mean(axis=0)
    assert_allclose(space.mean_shape_.ravel(), mean / np.linalg.norm(mean), atol=1e-8)
    assert_allclose(ProcrustesTransformer().fit_transform(X[::-1])[::-1], features, atol=1e-9)


@pytest.mark.parametrize("Estimator", [ProcrustesTransformer, SE3MarkovModel])
def test_a_bad_upright_is_refused(Estimator, rng):
    with pytest.raises(ValueError, match="upright must be one of 'auto', True, False"):
        Estimator(upright="yes").fit(molars(rng, 3))
