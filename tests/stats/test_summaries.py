import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import special_ortho_group
from statsmodels.stats.multitest import multipletests

from benchmarks.data import scramble
from skshape import stats
from tests.figures import polar

SITES = pd.DataFrame({"site": np.repeat(list("abc"), [20, 30, 25])})


def test_a_distant_third_level_hides_no_difference(rng):
    features = rng.normal(size=(75, 3)) + np.repeat([0, 1, 100], [20, 30, 25])[:, None]
    result = stats.pairwise_differences(features, SITES, "site")
    gap = features[:20].mean(axis=0) - features[20:50].mean(axis=0)
    assert result.loc[("a", "b"), "distance"] == pytest.approx(np.linalg.norm(gap))
    assert result.loc[("a", "b"), "p"] == 0.001


def test_pairs_allow_for_covariates_and_for_their_number(rng):
    table = SITES.assign(x=rng.normal(size=75) + np.repeat([0, 2, 4], [20, 30, 25]))
    features = table[["x", "x"]].to_numpy() + rng.normal(0, 0.1, (75, 2))
    features[50:, 0] += 0.5
    result = stats.pairwise_differences(features, table, "site", covariates="x")
    assert_allclose(result["distance"], [0, 0.5, 0.5], atol=0.12)
    assert (result["p"] < 0.01).tolist() == [False, True, True]
    assert_allclose(result["p_adjusted"], multipletests(result["p"], method="fdr_bh")[1])
    table["inland"] = table["site"] == "c"
    with pytest.raises(ValueError, match="'site' is confounded"):
        stats.pairwise_differences(features, table, "site", covariates="inland")


def test_a_pair_with_too_few_groups_has_a_distance_but_no_test(rng):
    features, plants = rng.normal(size=(75, 3)), np.repeat(np.arange(7), [20, 30, 5, 5, 5, 5, 5])
    result = stats.pairwise_differences(features, SITES, "site", groups=plants)
    assert result["p_adjusted"].isna().tolist() == [True, False, False]
    assert result["distance"].notna().all()
    with pytest.raises(ValueError, match="Too few groups"):
        stats.pairwise_differences(features, SITES, "site", groups="site")


def test_disparity_is_the_variance_and_ignores_the_means(rng):
    features = rng.normal(size=(75, 8)) * np.repeat([1, 1, 2], [20, 30, 25])[:, None]
    features[:20] += 50
    variances, differences = stats.measure_disparity(features, SITES, "site")
    expected = pd.DataFrame(features).groupby(SITES["site"]).var().sum(axis=1)
    assert_allclose(variances["variance"], expected)
    assert differences.loc[("b", "c"), "difference"] == pytest.approx(expected.c - expected.b)
    assert (differences["p"] < 0.01).tolist() == [False, True, True]
    with pytest.raises(ValueError, match="'b' of 'site' has only 1"):
        stats.measure_disparity(features[:21], SITES[:21], "site")


def test_allometry_within_species_is_not_their_difference(rng):
    labels = np.repeat(["small", "large"], 40)
    sizes = np.exp(rng.normal(0, 0.3, 80) + 2 * (labels == "large"))
    features = np.column_stack([np.log(sizes), labels == "large"]) + rng.normal(0, 0.02, (80, 2))
    fit = stats.fit_allometry(features, sizes, labels)
    assert_allclose(fit.slope, [1, 0], atol=0.03)
    assert (fit.anova["p"][:3] < 0.01).tolist() == [True, True, False]
    assert np.corrcoef(fit.scores, np.log(sizes))[0, 1] > 0.99
    plain = stats.fit_allometry(features, sizes)
    assert_allclose([plain.slope, plain.intercept], np.polyfit(np.log(sizes), features, 1))
    adjusted = stats.remove_allometry(features, sizes, labels)
    assert_allclose(adjusted.mean(axis=0), features.mean(axis=0))
    assert_allclose(adjusted[40:].mean(axis=0) - adjusted[:40].mean(axis=0), [0, 1], atol=0.06)


@pytest.mark.parametrize(
    ("sizes", "message"),
    [([1, -0.5, 2], r"sizes\[1\] is -0.5"), ([2, 2, 2], "all the same"), ([1, 2], "each of the 3")],
)
def test_bad_sizes_are_refused(sizes, message):
    with pytest.raises(ValueError, match=message):
        stats.remove_allometry([1.0, 2.0, 4.0], sizes)


def test_repeatability_recovers_the_components_from_unequal_repeats(rng):
    specimens = np.repeat(np.arange(400), rng.integers(1, 6, 400))
    features = rng.normal(0, 2, (400, 20))[specimens] + rng.normal(size=(len(specimens), 20))
    assert_allclose(stats.measure_repeatability(features, specimens), [0.8, 0.2, 80, 20], rtol=0.04)
    with pytest.raises(ValueError, match="measured twice"):
        stats.measure_repeatability(features, np.arange(len(features)))


def leaves(rng, skew, spread):
    """Outlines about the x axis, whose first point lies off it."""
    t = 2 * np.pi * (np.arange(200) + 12.37) / 200
    widths, skews = rng.normal(0.3, 0.03, (40, 1)), rng.normal(skew, spread, (40, 1))
    radii = 1 + widths * np.cos(2 * t) + 0.15 * np.cos(3 * t) + skews * np.sin(7 * t)
    return np.stack([radii * np.cos(t), radii * np.sin(t)], axis=-1), skews[:, 0]


@pytest.mark.parametrize("n_dims", [2, 3])
def test_symmetric_outlines_have_no_asymmetry_in_any_pose(rng, n_dims):
    points = leaves(rng, 0, 0)[0]
    result = stats.split_symmetry(scramble(np.dstack([points, points[..., :1] ** 2])[..., :n_dims]))
    assert np.linalg.norm(result.asymmetric, axis=(1, 2)).max() < 1e-3
    assert result.anova.loc["directional", "p"] == 1


@pytest.mark.parametrize("skew", [0, 0.02])
def test_the_split_finds_the_asymmetry_that_was_put_in(rng, skew):
    points, skews = leaves(rng, skew, 0.01)
    result = stats.split_symmetry(points)
    assert np.corrcoef(np.linalg.norm(result.asymmetric, axis=(1, 2)), abs(skews))[0, 1] > 0.99
    share = result.anova["ss"]["directional"] / result.anova["ss"][1:].sum()
    assert share == pytest.approx(skews.mean() ** 2 / np.mean(skews**2), abs=0.02)
    assert (result.anova.loc["directional", "p"] < 0.01) == bool(skew)


def test_a_normal_chooses_between_two_axes(rng):
    egg = polar(1 + 0.01 * np.cos(np.linspace(0, 6 * np.pi, 200, endpoint=False)))
    eggs = egg * rng.uniform([2, 1], [2.2, 1.1], (5, 1, 2))
    assert_allclose(stats.split_symmetry(eggs).normal, [0, 1], atol=1e-3)
    assert_allclose(stats.split_symmetry(eggs, normal=[1, 0.3]).normal, [1, 0], atol=1e-3)


def test_open_curves_mirror_their_ends():
    x = np.linspace(-1, 1, 50)
    arcs = [np.column_stack([x, k * x**2 + (k == 3) * x**3]) for k in (1, 1.5, 2, 2.5, 3)]
    sizes = np.linalg.norm(stats.split_symmetry(arcs, closed=False).asymmetric, axis=(1, 2))
    assert sizes[:4].max() < 1e-3 < 0.03 < sizes[4]


def test_landmarks_give_what_superimposing_them_with_their_mirror_images_gives(rng):
    face = np.array([[0, 2], [-1, 1], [1, 1], [0, 0], [-0.5, -1], [0.5, -1]])
    faces = face + rng.normal(0, 0.05, (10, 6, 2))
    moved = 3 * faces @ special_ortho_group.rvs(2, 10, random_state=rng) + 7
    result = stats.split_symmetry(moved, pairs=[(1, 2), (5, 4)])
    both = np.concatenate([faces, faces[:, [0, 2, 1, 3, 5, 4]] * [-1, 1]]) @ [1, 1j]
    both -= both.mean(axis=1, keepdims=True)
    both /= np.linalg.norm(both, axis=1, keepdims=True)
    for _ in range(20):
        both *= np.exp(-1j * np.angle(both @ both.mean(axis=0).conj()))[:, None]
    assert_allclose(np.linalg.norm(result.asymmetric, axis=2), abs(both[:10] - both[10:]) / 2)
    with pytest.raises(ValueError, match="different indices from 0 to 5"):
        stats.split_symmetry(faces, pairs=[(0, 6)])
