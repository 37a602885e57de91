"""The pages, in a real browser."""

import base64
import io
import shutil

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from PIL import Image

from skshape import MahalanobisShapeRetriever, ProcrustesTransformer, __version__
from skshape.evaluation import evaluate, evaluate_regression
from skshape.io import Shapes, read_shapes, write_shapes
from skshape.plot import write_evaluation_report, write_regression_report, write_search_report
from skshape.plot.reports.naming import short_names
from skshape.plot.styles import class_styles
from tests.figures import flowers

SCRIPT = "\"><script>document.title='ran'</script>"


@pytest.fixture(scope="module")
def visit():
    chromium = shutil.which("chromium")
    if not chromium:
        pytest.skip("needs chromium on the PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)

        def open_page(path):
            page, requests = browser.new_page(viewport={"width": 500, "height": 800}), []
            page.on("request", lambda request: requests.append(request.url))
            page.goto(path.as_uri())
            assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
            assert page.locator("script").count() == 0
            assert page.evaluate("[...document.images].every(image => image.naturalWidth > 50)")
            assert page.evaluate("document.documentElement.scrollWidth") <= 500
            return page

        yield open_page
        browser.close()


def test_the_evaluation_page(visit, tmp_path):
    X, y = flowers(5)
    y = np.where(y == "four", SCRIPT, np.where(y == "five", "葉 <b>$^$\x01", y))
    y[0] = SCRIPT
    shapes = Shapes(X, y, np.array([f"<i>{index}.png" for index in range(15)]), True, {})
    evaluation = evaluate(X, y, n_points=[16, 32], n_folds=3)
    write_evaluation_report(tmp_path / "page.html", shapes, evaluation, title=SCRIPT)
    page = visit(tmp_path / "page.html")
    assert page.inner_text("h1") == SCRIPT
    assert page.inner_text("#accuracy").startswith(f"{evaluation.accuracy:.1%}")
    assert page.locator(".grid img").count() == 3
    assert f"{evaluation.chance:.1%}" in page.inner_text("#scores")
    assert page.locator("#recall tr").count() == 4
    assert f"skshape {__version__}" in page.inner_text("#method")

    assert page.locator(".mistake").count() == len(evaluation.mistakes)
    mistake = page.locator(".mistake", has_text="<i>0.png is labelled")
    assert f"labelled {SCRIPT}, but was taken for three" in mistake.inner_text()
    for side, label in ((".own", SCRIPT), (".other", "three")):
        beside = mistake.locator(f"{side} .specimen").all_inner_texts()
        assert set(shapes[beside].labels) == {label}

    # Each place to point at lies on a dot of its specimen's class, and shows that specimen.
    colours = [to_rgb(style["color"]) for style in class_styles(3)]
    page.set_viewport_size({"width": 1000, "height": 800})
    for index in (3, 7, 12):
        spot = page.locator(".pointable span").nth(index)
        centre = np.array(Image.open(io.BytesIO(spot.screenshot())).convert("RGB"))[4, 4] / 255
        nearest = np.linalg.norm(centre - colours, axis=1).argmin()
        assert np.unique(y)[nearest] == y[index]
        assert centre.min() < 0.5
    assert page.locator(".pointable b:visible").count() == 0
    page.locator(".pointable span").last.hover()
    assert page.inner_text(".pointable b:visible").startswith("<i>14.png")
    assert page.locator(".pointable b:visible path").bounding_box()["width"] > 80


def test_the_regression_page(visit, tmp_path):
    X, values = flowers(4)[0], np.repeat([3.5, 4.5, 5.5], 4)
    shapes = Shapes(X, values, np.array([f"{SCRIPT}{index}" for index in range(12)]), True, {})
    space = ProcrustesTransformer()
    evaluation = evaluate_regression(shapes, None, space, n_points=[32], mirror=[False])
    write_regression_report(tmp_path / "page.html", shapes, evaluation, space)
    page = visit(tmp_path / "page.html")
    assert page.inner_text("#r2") == f"R² = {evaluation.r2:.2f}"
    assert page.locator(".pointable span").count() == 12
    assert "3.5, predicted" in page.inner_text(".specimen")


def test_the_search_page(visit, tmp_path):
    X, y = flowers(2)
    names = {"query_names": [SCRIPT], "gallery_names": [f"<b>{index}" for index in range(6)]}
    write_search_report(
        tmp_path / "page.html",
        MahalanobisShapeRetriever().fit(X, y),
        X[2:3],
        n_neighbors=2,
        **names,
    )
    page = visit(tmp_path / "page.html")
    assert page.inner_text(".query figcaption") == SCRIPT
    assert page.get_attribute("img", "alt") == "Nearest: <b>2 (four), <b>3 (four)"
    drawing = base64.b64decode(page.get_attribute("img", "src").partition(",")[2])
    assert b"&lt;b&gt;2" in drawing
    assert b">four<" in drawing


def test_pages_drop_the_file_from_names_but_keep_those_that_were_given(tmp_path):
    X = flowers(1)[0]
    write_shapes(tmp_path / "plain.csv", X)
    write_shapes(tmp_path / "named.csv", X, names=["oak", "elm", "ash"])
    assert short_names(read_shapes(tmp_path / "plain.csv")).tolist() == ["1", "2", "3"]
    assert short_names(read_shapes(tmp_path / "named.csv")).tolist() == ["oak", "elm", "ash"]
