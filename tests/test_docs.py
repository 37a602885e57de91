"""Run every example in the docs, each page in a folder of its own."""

import re
import shlex
from pathlib import Path

import matplotlib
import pytest
from matplotlib import pyplot

import skshape
from skshape.cli import main

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```(python|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [
    p
    for p in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if BLOCK.search(p.read_text("utf-8"))
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    matplotlib.use("Agg")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            exec(compile(code, str(page), "exec"), names)
        else:
            assert main(shlex.split(code.removeprefix("$ skshape"))) == 0
    pyplot.close("all")


def test_the_api_page_reaches_every_public_name():
    """A package's page lists its own names, so a package is needed only if it has some."""
    listed = set(re.findall(r"^   (\w+)$", (ROOT / "docs/api.md").read_text("utf-8"), re.MULTILINE))
    for name in set(skshape.__all__) - listed:
        assert set(getattr(getattr(skshape, name), "__all__", [name])) <= listed, name
