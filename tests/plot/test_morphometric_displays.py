import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.path import Path
from numpy.testing import assert_allclose
from scipy.cluster import hierarchy
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline

import skshape
from benchmarks.data import scramble
from skshape import plot
from skshape.datasets import load_glyphs
from skshape.plot.means import deform_grid
from tests.figures import CIRCLE, KINDS, flower, flowers

matplotlib.use("Agg")
ODD_NAMES = [r"$\frac{$", "_hidden", "Core edge flake with a limited back, from the upper layer"]


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


@pytest.fixture(scope="module")
def sample():
    X, y = flowers(12)
    space = skshape.ProcrustesTransformer().fit(X)
    return space, space.transform(X), y


def assert_whole_legend(display, names):
    display.figure_.canvas.draw()
    legend = display.ax_.get_legend()
    assert sorted(" ".join(t.get_text().split()) for t in legend.get_texts()) == sorted(names)
    assert all(display.figure_.bbox.contains(*xy) for xy in legend.get_window_extent().corners())


@pytest.mark.parametrize(
    "space",
    [
        *(skshape.ProcrustesTransformer(closed=closed) for closed, _ in KINDS),
        skshape.TangentSpaceTransformer(),
        skshape.EllipticFourierTransformer(),
    ],
    ids=[*map(str, KINDS), "tangent", "fourier"],
)
def test_each_display_draws_every_space_with_whole_names(space, request):
    n_dims = 3 if "3" in request.node.callspec.id else 2
    X, y = (
        flowers(4, closed=getattr(space, "closed", True), n_dims=n_dims)[0],
        np.repeat(ODD_NAMES, 4),
    )
    space.fit(X)
    for display in plot.MorphospaceDisplay, plot.GroupMeansDisplay:
        assert_whole_legend(display.from_estimator(space, X, y), ODD_NAMES)
    tree = plot.DendrogramDisplay.from_estimator(space, X, y)
    tree.figure_.canvas.draw()
    assert len(tree.artists_[0].get_segments()) == 3
    if hasattr(space, "register"):
        assert len(plot.RegistrationDisplay.from_estimator(space, X).artists_[0].get_paths()) == 12


def test_a_long_legend_fits_beside_the_users_own_axes(sample):
    names = [f"Passiflora species {index}" for index in range(36)]
    display = plot.MorphospaceDisplay.from_features(
        sample[0], np.tile(sample[1], (2, 1)), names * 2, ax=pyplot.gca()
    )
    assert_whole_legend(display, names)


def test_a_morphospace_shows_the_chosen_components(sample):
    display = plot.MorphospaceDisplay.from_features(*sample, components=(3, 1), shapes="model")
    pca = PCA().fit(sample[1])
    assert_allclose(np.abs(display.scores), np.abs(pca.transform(sample[1])[:, [3, 1]]), atol=1e-9)
    assert_allclose(display.shares, pca.explained_variance_ratio_[[3, 1]])
    back = pca.transform(display.shapes.reshape(len(display.places), -1))[:, [3, 1]]
    assert_allclose(np.abs(back), np.abs(display.places), atol=1e-9)
    with pytest.raises(ValueError, match="from 0 to 34"):
        plot.MorphospaceDisplay.from_features(*sample, components=(0, 99))


def test_discriminant_axes_part_real_classes_but_not_random_ones(sample, rng):
    def gap(features):
        y = np.arange(100) % 2
        display = plot.MorphospaceDisplay.from_features(sample[0], features, y, discriminant=True)
        assert display.axis_names == ("LD 1", "Residual PC 1")
        return abs(display.scores[::2, 0].mean() - display.scores[1::2, 0].mean())

    features = rng.normal(size=(100, 128)) * np.linspace(1, 0.2, 128) ** 8
    assert gap(features) < 1.5
    features[::2, 10] += 2.5
    assert gap(features) > 3


def test_regions_hold_what_they_say(sample, rng):
    features, shares = rng.normal(size=(2000, 2)) @ rng.normal(size=(2, 128)), {}
    for kind in "hull", "ellipse", "confidence":
        display = plot.MorphospaceDisplay.from_features(sample[0], features, regions=kind)
        region = Path(display.ax_.patches[0].get_xy())
        shrunk = display.scores * (1 / np.sqrt(2000) if kind == "confidence" else 0.999)
        shares[kind] = region.contains_points(shrunk).mean()
    assert_allclose(list(shares.values()), [1, 0.95, 0.95], atol=0.015)


@pytest.mark.parametrize(("letters", "are_specimens"), [("R", False), ("ACEFGKMRSW", True)])
def test_shapes_that_share_no_plan_are_drawn_as_specimens(letters, are_specimens):
    space = skshape.ProcrustesTransformer()
    features = space.fit_transform(load_glyphs(letters).curves)
    display = plot.MorphospaceDisplay.from_features(space, features)
    gaps = np.abs(display.shapes.reshape(-1, 1, 128) - features).max(axis=2).min(axis=1)
    assert (gaps == 0).all() == display.are_specimens == are_specimens


def test_differences_are_magnified_about_the_reference(sample):
    display = plot.GroupMeansDisplay.from_features(*sample, reference="four", magnification=3)
    five, four = (sample[1][sample[2] == name].mean(axis=0) for name in ("five", "four"))
    assert_allclose(display.magnified[0].ravel(), four + 3 * (five - four))
    alike = plot.GroupMeansDisplay.from_features(sample[0], sample[1][:12], [0, 1] * 6)
    assert alike.magnification > 2


def test_a_grid_follows_a_shear_exactly():
    shear = np.array([[1, 0], [0.5, 1]])
    square, sheared = (np.vstack(deform_grid(CIRCLE, CIRCLE @ m)) for m in (np.eye(2), shear))
    assert_allclose(sheared, square @ shear, atol=1e-8)
    assert deform_grid(CIRCLE * [1, 0], CIRCLE) == []


def test_a_crowded_dendrogram_draws_the_means_of_its_top_branches(sample):
    display = plot.DendrogramDisplay.from_features(*sample[:2], max_tips=3)
    assert display.names == ["mean of 12"] * 3
    assert_allclose(display.linkage[:, 2], hierarchy.linkage(sample[1], "average")[-2:, 2])
    gaps = np.abs(display.shapes.reshape(3, 1, -1) - sample[1].reshape(3, 12, -1).mean(axis=1))
    assert gaps.max(axis=2).min(axis=0).max() < 1e-12


def test_a_turned_specimen_is_named_unless_the_sample_is_scrambled(rng):
    X = [flower(2, rng) * [1, 1.5] for _ in range(20)]
    X[7] = -X[7]
    space, names = skshape.ProcrustesTransformer(upright=False), [f"n{i}" for i in range(20)]
    display = plot.RegistrationDisplay.from_estimator(space.fit(X), X, names=names)
    assert_whole_legend(display, ["mean", "specimens", "1 turned: n7"])
    assert not plot.RegistrationDisplay.from_estimator(space, scramble(X)).turned.any()


def test_curves_in_space_are_marked_as_turned_only_among_upright_ones(rng):
    X = [flower(3, rng, closed=False, n_dims=3) for _ in range(40)]
    X[5] = X[5] * [-1, -1, 1]
    for curves, expected in (X, [5]), (scramble(X, closed=False), []):
        space = skshape.ProcrustesTransformer(closed=False, directed=True).fit(curves)
        display = plot.RegistrationDisplay.from_estimator(space, curves)
        assert np.flatnonzero(display.turned).tolist() == expected


def test_displays_take_landmarks_and_refuse_a_pipeline():
    X, y = flowers(4)
    landmarks = [curve[[0, len(curve) // 3]] for curve in X]
    space = skshape.ProcrustesTransformer().fit(X, landmarks=landmarks)
    points = space.register(X, landmarks).points
    drawn = plot.RegistrationDisplay.from_estimator(space, X, landmarks=landmarks)
    assert_allclose(drawn.points, points)
    drawn = plot.GroupMeansDisplay.from_estimator(space, X, y, landmarks=landmarks)
    assert_allclose(drawn.means[0], points[np.asarray(y) == drawn.classes[0]].mean(axis=0))
    for Display in plot.RegistrationDisplay, plot.MorphospaceDisplay:
        with pytest.raises(TypeError, match=r"pipeline\[0\]"):
            Display.from_estimator(make_pipeline(space, PCA(2)), X)
