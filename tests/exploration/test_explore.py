import io

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from numpy.testing import assert_allclose
from sklearn.metrics import adjusted_rand_score

from skshape import ProcrustesTransformer
from skshape.cli import main
from skshape.exploration import explore
from skshape.io import Shapes, write_shapes
from skshape.plot import write_exploration_report
from tests.figures import KINDS, flower, flowers


def record(curves, labels=None, closed=True, **columns):
    names = np.array([f"n{index}" for index in range(len(curves))])
    labels = np.full(len(curves), "") if labels is None else labels
    return Shapes(curves, labels, names, closed, {}, pd.DataFrame(columns, range(len(curves))))


def page_of(shapes, found, tmp_path):
    write_exploration_report(tmp_path / "page.html", shapes, found)
    return BeautifulSoup((tmp_path / "page.html").read_text("utf-8"), "html.parser")


def test_clusters_outliers_and_copies_are_found_without_labels_in_any_order(rng, tmp_path):
    X, y = flowers(15)
    shapes = record([*X, flower(8, rng) * [3, 1], 5 + 2 * X[3][::-1]])
    found = explore(shapes)
    table = found.specimens
    assert adjusted_rand_score(y, table["cluster"][:45]) == 1
    assert table["name"][table["outlier"]].tolist() == ["n45"]
    assert table["copy_of"][46] == "n3"
    assert table["copy_of"].count() < 3
    shuffled = explore(shapes[rng.permutation(47)]).specimens.set_index("name").loc[table["name"]]
    columns = ["PC1", "PC2", "cluster", "unusualness"]
    assert_allclose(shuffled[columns], table[columns], atol=1e-5)
    page = page_of(shapes, found, tmp_path)
    assert [c.text for c in page.select("#copies figcaption")][:2] == ["n3", "n46"]
    assert "n45" in page.select_one("#check ~ .sheet").text
    assert len(page.select(".pointable > span")) == 47


def in_pictures(rng, n_pictures, stretch=0.0):
    """Each picture squeezes its eight flowers in its own way. Every other one is treated."""
    pictures = np.repeat(np.arange(n_pictures), 8)
    widths = rng.uniform(1, 1.3, n_pictures) + stretch * (np.arange(n_pictures) % 2)
    curves = [flower(2, rng) * [widths[picture], 1] for picture in pictures]
    dose = np.where(pictures % 2, "treated", "control")
    return record(curves, picture=[f"{picture}.png" for picture in pictures], dose=dose)


def p_value(shapes, by, **options):
    return explore(shapes, by, n_clusters=1, **options).comparison.anova.loc[by, "p"]


def test_pictures_are_permuted_whole_unless_other_groups_are_named():
    shapes = in_pictures(np.random.default_rng(2), 12)
    assert p_value(shapes, "dose", groups="name") < 0.05 < p_value(shapes, "dose")
    assert p_value(shapes, "picture") < 0.01
    assert p_value(in_pictures(np.random.default_rng(2), 12, stretch=0.5), "dose") < 0.01


def test_copies_do_not_count_as_evidence(rng):
    X, y = [flower(3, rng, noise=0.06) for _ in range(16)], np.repeat(["a", "b"], 8)
    assert p_value(record(X * 8, np.tile(y, 8)), "label") > 0.05


def test_too_few_pictures_are_said_to_be_so(rng, tmp_path):
    shapes = in_pictures(rng, 4, stretch=0.5)
    with pytest.warns(
        UserWarning, match="only 4 independent groups, p cannot fall below about 0.33"
    ):
        explore(shapes, "dose")
    with pytest.warns(UserWarning, match="lies in one picture|Too few groups"):
        found = explore(shapes[:16], "dose")
    page = page_of(shapes[:16], found, tmp_path)
    assert "Too few groups to test dose" in page.text
    assert not page.select("#anova")


def test_a_measurement_is_tested_by_regression(rng):
    widths = rng.uniform(1, 2, 30)
    shapes = record([flower(2, rng) * [width, 1] for width in widths], width=widths)
    comparison = explore(shapes, "width").comparison
    assert comparison.anova.loc["width", ["df", "p"]].tolist() == [1, 0.001]
    assert comparison.levels.value_counts().tolist() == [10, 10, 10]


@pytest.mark.parametrize(("closed", "n_dims"), KINDS[3:])
def test_the_page_holds_users_text_as_text(closed, n_dims, tmp_path):
    X, y = flowers(4, closed=closed, n_dims=n_dims)
    column = "<script>a + b</script>"
    shapes = record(X, closed=closed, **{column: np.char.add(y, "<script>$_")})
    space = ProcrustesTransformer(closed=closed, n_points=32)
    page = page_of(shapes, explore(shapes, column, transformer=space), tmp_path)
    assert not page.select("script")
    assert page.select_one("#anova td").text == column
    assert len(page.select("#pairs tr")) == len(page.select("#shares tr")) == 4
    assert "32 points" in page.select_one("#method").text


def test_the_command_joins_a_table_and_prints_each_specimen(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shapes = record(*flowers(5))
    write_shapes("shapes.tps", shapes.curves, names=shapes.names)
    pd.DataFrame({"ID": shapes.names, "leaf form": shapes.labels})[::-1].to_csv(
        "t.csv", index=False
    )
    command = ["explore", "shapes.tps", "--table", "t.csv", "--on", "ID", "--by"]
    assert main([*command, "leaf form", "--report"]) == 0
    out, err = capsys.readouterr()
    table = pd.read_csv(io.StringIO(out))
    assert adjusted_rand_score(table["leaf form"], table["cluster"]) == 1
    assert "p = 0.001" in err
    assert (tmp_path / "skshape-explore.html").exists()
    for rest, message in [
        (["form"], "no column 'form'"),
        (["ID"], "different for each"),
        (["file"], "only one level"),
        (["leaf form", "--clusters", "99"], "at most 14 clusters"),
    ]:
        assert main(command + rest) == 1
        assert message in capsys.readouterr().err
