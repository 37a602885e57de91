import numpy as np

from skshape.datasets import load_cells, load_glyphs


def test_the_installed_data_sets():
    cells, glyphs = load_cells("treatment"), load_glyphs("L")
    assert np.unique(cells.labels).tolist() == ["control", "cytd", "jasp"]
    assert len(cells.curves) == len(cells.labels) == 650
    for letter in glyphs.curves:  # an L has its foot to the right of its top
        top, foot = letter[letter[:, 1] > 500], letter[letter[:, 1] < 200]
        assert foot[:, 0].max() > top[:, 0].min() + 200
        assert np.ptp(foot[:, 0]) > np.ptp(top[:, 0])
