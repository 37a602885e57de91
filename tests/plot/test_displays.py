import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot
from numpy.testing import assert_allclose

import skshape
from skshape import plot
from tests.figures import CIRCLE, KINDS, flowers

matplotlib.use("Agg")
HOSTILE = r"$\frac{$"


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def lines_of(display):
    display.figure_.canvas.draw()
    assert display.ax_.get_aspect() in (1, "equal")
    return display.artists_[0].get_segments()


def texts_of(display):
    return [text.get_text() for text in display.ax_.texts]


@pytest.mark.parametrize(("closed", "n_dims"), KINDS)
def test_each_display_draws_every_kind_of_curve(closed, n_dims):
    X, y = flowers(5, closed=closed, n_dims=n_dims)
    y = np.where(y == "four", HOSTILE, y)
    model = skshape.SE3MarkovModel(closed=closed).fit(X[:5])
    sheet = plot.ContactSheetDisplay.from_curves(X, y, closed=closed, n_columns=4)
    assert len(lines_of(sheet)) == 12
    assert f"{HOSTILE}\n(5)" in texts_of(sheet)
    assert len(lines_of(plot.SamplesDisplay.from_estimator(model, 9))) == 10
    assert len(lines_of(plot.ModesDisplay.from_estimator(model, 2))) == 10
    alignment = plot.AlignmentDisplay.from_curves(X[0], X[1], closed=closed)
    assert len(lines_of(alignment)) == 64 + closed

    odd = plot.UnusualnessDisplay.from_estimator(model, X[7])
    assert len(lines_of(odd)) > 60
    assert_allclose(odd.distances.mean(), model.mahalanobis([X[7]]))

    space = plot.MorphospaceDisplay.from_estimator(
        skshape.TangentSpaceTransformer(closed=closed).fit(X), X, y
    )
    assert len(lines_of(space)) == len(space.places)
    assert [len(dots.get_offsets()) for dots in space.artists_[-3:]] == [5, 5, 5]

    retriever = skshape.MahalanobisShapeRetriever(closed=closed).fit(X, y)
    hits = plot.RetrievalDisplay.from_estimator(retriever, X[5:7], 3)
    assert len(lines_of(hits)) == 2 * 4 * 7
    assert texts_of(hits)[1] == f"{HOSTILE}\n0.000"

    script = plot.ShapeScriptDisplay.from_curve(X[0], n_shapelets=6, closed=closed)
    script.figure_.canvas.draw()
    assert_allclose(script.artists_[-1].get_offsets()[:, 0], script.script.positions)


def test_parts_are_numbered_as_in_their_table():
    display = plot.PartTreeDisplay.from_curve(flowers(1)[0][1])
    assert len(lines_of(display)) == 4
    assert texts_of(display)[:5] == ["0", "1", "2", "3", "Parts"]


def test_nothing_to_show_is_still_a_picture():
    assert texts_of(plot.PartTreeDisplay.from_curve(CIRCLE))[0] == "Parts"
    assert texts_of(plot.ModesDisplay.from_estimator(skshape.SE3MarkovModel().fit([CIRCLE]))) == [
        "mean"
    ]
    script = plot.ShapeScriptDisplay.from_curve(CIRCLE)
    script.figure_.canvas.draw()
    assert len(script.artists_[-1].get_offsets()) == 0


def test_a_display_uses_the_axes_it_is_given():
    ax, X = pyplot.subplots()[1], flowers(1, n_dims=3)[0]
    assert plot.ContactSheetDisplay.from_curves(X, ax=ax).ax_ is ax
    with pytest.raises(ValueError, match="projection='3d'"):
        plot.AlignmentDisplay.from_curves(X[0], X[1], ax=ax)
