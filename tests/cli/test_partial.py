from pathlib import Path

import numpy as np
import pytest

from skshape.curves import resample
from tests.figures import flowers
from tests.pieces import arc


@pytest.fixture
def label():
    """Save two thirds of an outline as an open line beside a picture, and give its class."""
    curves, labels = flowers(1, seed=1)
    index = next(row for row, name in enumerate(labels) if name != "three")
    np.savetxt(
        "piece.csv", arc(resample(curves[index], 300, closed=True), 0.1, 0.67), delimiter=","
    )
    return labels[index]


def test_a_partial_model_classifies_lines_among_outlines(run, label):
    run("fit flowers --partial --n-points 64 --mirror -o model.skshape")
    rows = run("predict model.skshape piece.csv new.png").set_index("name")
    assert len(rows) == 2
    assert rows.label["piece.csv"] == label


def test_a_partial_gallery_finds_a_piece_and_draws_it(run, label):
    run("index flowers --partial --mirror -o gallery.skshape")
    assert run("search gallery.skshape piece.csv --partial -k 2 --report").label[0] == label
    assert "stretch" in Path("skshape-search.html").read_text()


def test_a_model_of_wholes_says_how_to_take_pieces(run, label):
    run("index flowers -o gallery.skshape")
    assert "index --partial" in run("search gallery.skshape piece.csv --partial", status=1)
