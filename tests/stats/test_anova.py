import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from statsmodels.stats.anova import anova_lm

from skshape.stats import permutation, procrustes_anova
from skshape.stats.terms import Basis, centre, parse_terms


@pytest.fixture
def study(rng):
    table = pd.DataFrame(
        {
            "a": rng.choice(list("pqr"), 60, p=[0.5, 0.3, 0.2]),
            "b": rng.choice(["left", "right"], 60),
            "x": rng.uniform(1, 5, 60),
        }
    )
    return rng.normal(size=(60, 3)) + (table[["a"]] == "p").to_numpy(), table


def rejections(make, formula, term, count=200, **options):
    rng = np.random.default_rng(1)
    results = [procrustes_anova(*make(rng), formula, 39, seed, **options) for seed in range(count)]
    return np.mean([result.loc[term, "p"] <= 0.05 for result in results])


@pytest.mark.parametrize(
    ("formula", "ss_type"),
    [("a * b", 1), ("b + a + np.log(x) + a:np.log(x)", 2), ("a + b + x", 1), ("a * b + x", 2)],
)
def test_sums_of_squares_agree_with_statsmodels(study, formula, ss_type):
    features, table = study
    fits = [smf.ols(f"y ~ {formula}", table.assign(y=y)).fit() for y in features.T]
    theirs = [anova_lm(fit, typ=ss_type).rename({"Residual": "Residuals"}) for fit in fits]
    ours = procrustes_anova(features, table, formula, 9, ss_type=ss_type).loc[theirs[0].index]
    squares = sum(each["sum_sq"] for each in theirs)
    assert_allclose(ours["ss"], squares)
    assert_allclose(ours["df"], theirs[0]["df"])
    assert_allclose(ours["r2"], squares / sum(fit.centered_tss for fit in fits))
    means = squares / theirs[0]["df"]
    assert_allclose(ours["f"][:-1], means[:-1] / means["Residuals"])


def test_p_values_of_one_normal_feature_are_those_of_the_f_test(study):
    features, table = study
    theirs = anova_lm(smf.ols("y ~ a + b + x", table.assign(y=features[:, 0])).fit())
    ours = procrustes_anova(features[:, 0], table, "a + b + x", 9999)
    assert_allclose(ours["p"][:3], theirs["PR(>F)"][:3], atol=0.02)


@pytest.mark.parametrize("advantage", [0, np.inf], ids=["sparse", "dense"])
@pytest.mark.parametrize("n_strata", [1, 5])
def test_permuted_ratios_match_refitting_each_permutation(study, monkeypatch, advantage, n_strata):
    features, table = study
    features = np.tile(features, 25) ** np.arange(1, 4).repeat(25)  # more columns than rows
    monkeypatch.setattr(permutation, "_DENSE_ADVANTAGE", advantage)
    strata = np.arange(60) % n_strata
    columns = [term.columns for term in parse_terms(table, "x + a + b")]
    basis, rng = Basis.of(columns, strata), np.random.default_rng(3)
    ours = permutation.permuted_ratios(centre(features, strata), basis, 1, strata, 5, rng)

    def residuals(y, count):
        design = np.hstack([np.eye(n_strata)[strata], *(c.toarray() for c in columns[:count])])
        return y - design @ np.linalg.lstsq(design, y, rcond=None)[0]

    orders = permutation.draw_orders(strata, 5, np.random.default_rng(3))
    assert (strata[orders] == strata).all()
    for order, ratio in zip([np.arange(60), *orders], ours, strict=True):
        y = residuals(features, 1)[np.argsort(order)]
        reduced, added, full = (np.square(residuals(y, count)).sum() for count in (1, 2, 3))
        assert ratio == pytest.approx((reduced - added) / full)


def test_every_order_within_blocks_is_equally_likely(rng):
    orders = permutation.draw_orders(np.array([1, 0, 1, 1, 0]), 12_000, rng)
    assert_allclose(np.unique(orders, axis=0, return_counts=True)[1], [1000] * 12, rtol=0.1)


def test_row_order_units_and_column_types_change_nothing(study, rng):
    features, table = study
    order = rng.permutation(60)
    other = table.iloc[order].astype({"a": "category", "b": "string", "x": "Float64"})
    other["a"] = other["a"].cat.add_categories("unused")
    other["x"] = other["x"] * 1e6 + 1e9
    ours = procrustes_anova(features[order] * 1e-9, other, "x + a * b").drop(columns="ss")
    assert_frame_equal(ours, procrustes_anova(features, table, "x + a * b").drop(columns="ss"))


def test_columns_may_have_any_name(study):
    features, table = study
    renamed = table.set_axis(["flake type", "scale", "C"], axis=1).astype({"scale": "string"})
    ours = procrustes_anova(features, renamed, "`flake type` + scale + C")
    assert_allclose(ours, procrustes_anova(features, table, "a + b + x"))


def pictures(rng, effect=0.0):
    """Twelve pictures of very different counts, each with a look of its own."""
    picture = np.repeat(np.arange(12), rng.integers(1, 25, 12))
    table = pd.DataFrame({"picture": picture, "dose": np.where(picture % 2, "high", "low")})
    table["kind"] = np.where(rng.random(len(picture)) < rng.uniform(0.2, 0.8, 12)[picture], *"uv")
    features = rng.normal(size=(12, 4))[picture] + rng.normal(size=(len(picture), 4))
    return features + effect * (picture[:, None] % 2), table


def test_permuting_whole_groups_holds_the_level_that_pictures_break():
    assert rejections(pictures, "dose", "dose", 40) > 0.6
    assert 0.02 < rejections(pictures, "dose", "dose", groups="picture") < 0.09


def test_a_term_that_varies_inside_groups_is_tested_there(rng):
    assert rejections(pictures, "kind", "kind", 80, groups="picture") < 0.12
    features, table = pictures(rng, effect=3)
    features[table["kind"] == "u"] += 0.7
    result = procrustes_anova(features, table, "dose + kind", groups="picture")
    assert result.attrs["permuted"] == {"dose": "whole groups", "kind": "within groups"}
    assert (result["p"][:2] < 0.01).all()
    means = pd.DataFrame(features).groupby(table["picture"]).mean()
    plain = procrustes_anova(means, table.groupby("picture").first(), "dose")
    assert result.loc["dose", "f"] == pytest.approx(plain.loc["dose", "f"])


def test_blocks_find_a_paired_difference_that_individuals_hide(rng):
    table = pd.DataFrame({"animal": np.arange(30) // 2, "side": ["left", "right"] * 15})
    features = 10 * rng.normal(size=(15, 1)).repeat(2, axis=0) + rng.normal(size=(30, 1))
    features[::2] += 2
    assert procrustes_anova(features, table, "side").loc["side", "p"] > 0.2
    assert procrustes_anova(features, table, "side", blocks="animal").loc["side", "p"] < 0.01


def test_a_covariate_that_explains_a_difference_leaves_none():
    def make(rng):
        x = rng.normal(size=30) + np.repeat([0, 2], 15)
        return x[:, None] + rng.exponential(size=(30, 3)), {"x": x, "a": np.repeat([*"pq"], 15)}

    assert rejections(make, "x + a", "a", 80) < 0.12


@pytest.mark.parametrize(
    ("change", "formula", "options", "message"),
    [
        ({}, "a + colour", {}, "no column 'colour'.*'a', 'b', 'x'"),
        ({"x": lambda t: t.x.mask(t.index == 7)}, "x", {}, r"'x' has no value in 1 .*index 7\)"),
        ({"a": lambda t: t.a.mask(t.index == 7, " ")}, "a", {}, "'a' has no value"),
        ({"a": "same"}, "b + a", {}, "'a' has only one level, 'same'"),
        ({"c": lambda t: t.a.str.upper()}, "a + b + c", {}, "'c' is confounded with 'a':"),
        ({"c": lambda t: 2 * t.x + (t.b == "left")}, "x + b + c", {}, "with 'x' and 'b'"),
        ({"c": lambda t: t.x.astype(str)}, "c", {}, "numbers stored as text"),
        ({"x": np.arange(60)}, "log(x)", {}, "log of zero"),
        ({}, "shape ~ a", {}, "right-hand side"),
        ({}, "a - 1", {}, "intercept"),
        ({}, "a +* (b", {}, "Cannot use the formula"),
        ({}, "1", {}, "no term"),
        ({}, "a", {"groups": "a"}, "Too few groups to test 'a'"),
        ({}, "a", {"blocks": "a"}, "does not vary within any block"),
        ({}, "x", {"blocks": "a", "groups": "b"}, "more than one block"),
        ({}, "a", {"groups": [1, 2]}, "one value for each of the 60"),
    ],
)
def test_a_bad_design_is_refused_with_its_cause(study, change, formula, options, message):
    with pytest.raises(ValueError, match=message):
        procrustes_anova(study[0], study[1].assign(**change), formula, **options)


def test_features_that_do_not_go_with_the_table_are_refused(study):
    features, table = study
    for bad, message in [
        (features[1:], "59 rows, but the table has 60"),
        (pd.DataFrame(features)[::-1], "different orders"),
        (np.where(np.arange(60)[:, None] == 4, np.nan, features), r"features\[4\]"),
        ([np.ones((3 + i, 2)) for i in range(60)], "ProcrustesTransformer"),
        (np.ones((60, 2)), "nothing varies"),
    ]:
        with pytest.raises(ValueError, match=message):
            procrustes_anova(bad, table, "a")
