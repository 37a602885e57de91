import numpy as np
import pytest
from matplotlib.path import Path
from numpy.testing import assert_array_equal
from scipy import ndimage

from skshape.curves import signed_area
from skshape.io.pieces import encloses
from skshape.io.raster.labels import _count_neighbours
from skshape.io.raster.tracing import find_pieces, find_runs, trace_outlines


@pytest.mark.parametrize("shape", [(1, 9), (9, 1), (2, 2), (23, 31), (40, 17)])
@pytest.mark.parametrize("density", [0.3, 0.6, 0.9])
def test_pieces_and_outlines_match_scipy(shape, density, rng):
    pixels = (rng.random(shape) < density) * rng.choice([1, 1, 1, 2], shape)
    pixels[0, 0] = 1
    runs = find_runs(pixels)
    pieces = find_pieces(runs, runs.values > 0)
    corners = np.ones((3, 3))
    assert len(pieces.areas) == sum(ndimage.label(pixels == v, corners)[1] for v in (1, 2))
    outlines = trace_outlines(pixels, pieces.firsts)
    for index, outline in enumerate(outlines):
        first, size, holes, value, box, contact = (field[index] for field in pieces[:6])
        numbered = ndimage.label(pixels == value, corners)[0]
        piece = numbered == numbered.flat[first]
        filled = ndimage.binary_fill_holes(piece)
        assert (size, holes) == (piece.sum(), ndimage.label(filled & ~piece)[1])
        rows, columns = piece.nonzero()
        assert box.tolist() == [rows.min(), columns.min(), rows.max() + 1, columns.max() + 1]
        assert contact == piece[[0, -1]].sum() + piece[:, [0, -1]].sum()
        assert_array_equal(np.repeat(pieces.owners == index, np.diff(runs.starts)), piece.ravel())
        assert signed_area(outline) == filled.sum() - 0.5
        centres = np.indices(shape)[::-1].reshape(2, -1).T
        assert_array_equal(Path(outline).contains_points(centres).reshape(shape)[::-1], filled)


def test_encloses_matches_matplotlib(rng):
    angles = np.sort(rng.uniform(0, 2 * np.pi, 30))
    star = rng.uniform(0.3, 1, (30, 1)) * np.column_stack([np.cos(angles), np.sin(angles)])
    points = rng.uniform(-1, 1, (500, 2))
    assert_array_equal(encloses(star, points), Path(star).contains_points(points))


def test_neighbours_match_comparing_shifted_pictures(rng):
    pixels = rng.choice([0, 0, 1, 1, 2, 3], (30, 20))
    runs = find_runs(pixels)
    one = np.r_[pixels[1:].ravel(), pixels[:, 1:].ravel()]
    other = np.r_[pixels[:-1].ravel(), pixels[:, :-1].ravel()]
    own, shared = _count_neighbours(runs.starts, runs.values, np.arange(4) > 0, 20)
    assert_array_equal(own, np.bincount(one[one == other]))
    meet = (one != other) & (one * other > 0)
    assert_array_equal(shared, np.bincount(np.r_[one[meet], other[meet]]))
