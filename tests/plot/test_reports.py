"""The pages, in a real browser."""

import base64
import shutil

import numpy as np
import pytest

from skshape import MahalanobisShapeRetriever
from skshape.evaluation import evaluate
from skshape.io import Shapes
from skshape.plot import write_evaluation_report, write_search_report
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
    assert page.locator(".mistake img").count() == len(evaluation.mistakes)
    assert page.inner_text(".mistake").startswith(
        f"<i>0.png is labelled {SCRIPT}, but was taken for three"
    )


def test_the_search_page(visit, tmp_path):
    X = flowers(2)[0]
    names = {"query_names": [SCRIPT], "gallery_names": [f"<b>{index}" for index in range(6)]}
    write_search_report(
        tmp_path / "page.html", MahalanobisShapeRetriever().fit(X), X[2:3], n_neighbors=2, **names
    )
    page = visit(tmp_path / "page.html")
    assert page.inner_text(".query figcaption") == SCRIPT
    assert page.get_attribute("img", "alt") == "Nearest: <b>2, <b>3"
    assert b"&lt;b&gt;2" in base64.b64decode(page.get_attribute("img", "src").partition(",")[2])
