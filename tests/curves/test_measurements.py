import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.spatial import ConvexHull
from scipy.spatial.distance import pdist
from scipy.special import ellipe
from skimage.measure import regionprops

from benchmarks.data import scramble
from skshape import measure_shapes, read_shapes
from tests.figures import CIRCLE, SQUARE, flowers, polar, subdivided

RATIOS = ["aspect_ratio", "circularity", "solidity", "convexity", "bending_energy"]


def ellipse_mask(major, minor, angle=0.0):
    y, x = np.mgrid[-major - 3 : major + 4, -major - 3 : major + 4] + 0.23
    turned = (x + 1j * y) * np.exp(1j * angle)
    return (turned.real / major) ** 2 + (turned.imag / minor) ** 2 < 1


def test_an_ellipse_agrees_with_geometry():
    row = measure_shapes([polar(np.ones(2000)) * [3, 2] + [10, -5]]).iloc[0]
    perimeter = 12 * ellipe(1 - 4 / 9)
    t = np.linspace(0, 2 * np.pi, 1000, endpoint=False)
    energy = np.mean(36 / np.hypot(3 * np.sin(t), 2 * np.cos(t)) ** 5) * perimeter / (2 * np.pi)
    expected = {"area": 6 * np.pi, "perimeter": perimeter, "centroid_x": 10, "centroid_y": -5}
    expected |= {"major_axis": 6, "minor_axis": 4, "max_feret": 6, "min_feret": 4, "solidity": 1}
    expected |= {"convexity": 1, "circularity": 24 * np.pi**2 / perimeter**2}
    assert_allclose(row[list(expected)], list(expected.values()), rtol=1e-5)
    assert row.bending_energy == pytest.approx(energy, rel=0.01)
    assert measure_shapes([3 * CIRCLE]).centroid_size[0] == pytest.approx(3, rel=1e-3)


def test_polygons_with_square_corners_are_not_taken_for_pixels():
    ell = np.array([(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)])
    arm = np.array([3 + 1j, 1 + 1j, 1 + 3j])
    cross = np.concatenate([arm * 1j**turn for turn in range(4)]).view(float).reshape(-1, 2)
    table = measure_shapes([subdivided(SQUARE, 50), 40 * ell, subdivided(ell, 30), cross])
    assert_allclose(table.perimeter, [4, 320, 8, 24])
    assert_allclose(table.solidity, [1, 6 / 7, 6 / 7, 5 / 7])
    assert_allclose(table.convexity[1], (6 + np.sqrt(2)) / 8)


@pytest.mark.parametrize("radius", [6, 15, 40, 150])
def test_the_staircase_does_not_lengthen_a_traced_disc(radius):
    [traced] = read_shapes(ellipse_mask(radius, radius)).curves
    table = measure_shapes([traced])
    assert table.perimeter[0] == pytest.approx(2 * np.pi * radius, rel=0.01)
    assert_allclose(table[["circularity", "convexity", "bending_energy"]], 1, atol=0.02)
    assert_allclose(
        measure_shapes(scramble([traced] * 4))[RATIOS], table[RATIOS].loc[[0] * 4], 1e-6
    )


def test_stairs_along_the_edges_of_pixels_are_removed_too():
    corners = np.round(50 * polar(np.ones(2000)))
    stairs = np.column_stack([np.repeat(corners[:, 0], 2), np.roll(np.repeat(corners[:, 1], 2), 1)])
    assert measure_shapes([stairs]).perimeter[0] == pytest.approx(100 * np.pi, rel=0.01)
    assert measure_shapes([stairs[:2000]], closed=False).length[0] == pytest.approx(157, rel=0.015)


def test_masks_agree_with_scikit_image():
    mask = ellipse_mask(60, 25, 0.4) | ellipse_mask(60, 15, 1.9)
    row, [region] = measure_shapes(read_shapes(mask)).iloc[0], regionprops(mask.astype(int))
    theirs = ["area", "axis_major_length", "axis_minor_length", "feret_diameter_max", "solidity"]
    ours = row[["area", "major_axis", "minor_axis", "max_feret", "solidity"]].astype(float)
    assert_allclose(ours, [region[name] for name in theirs], rtol=0.005)
    assert row.centroid_x == pytest.approx(region.centroid[1], abs=0.01)


@pytest.mark.filterwarnings("ignore:.* cross themselves")
def test_calipers_match_trying_every_pair_and_direction(rng):
    curves = [*flowers(5)[0], *scramble([subdivided(SQUARE, 7)] * 20)]
    curves += [rng.integers(0, 5, (9, 2)).astype(float) for _ in range(200)]
    table = measure_shapes(curves)
    widths = [np.ptp(c @ ConvexHull(c).equations[:, :2].T, axis=0).min() for c in curves]
    assert_allclose(table.max_feret, [pdist(curve).max() for curve in curves])
    assert_allclose(table.min_feret, widths)


@pytest.mark.parametrize(("scale", "offset"), [(1e-9, 0), (1e9, 0), (1, 1e8)])
def test_size_and_place_do_not_change_the_ratios(scale, offset):
    X = flowers(1)[0]
    moved = measure_shapes([scale * curve[::-1] + offset for curve in X])
    assert_allclose(moved[RATIOS], measure_shapes(X)[RATIOS], rtol=1e-5)


def test_open_curves_and_loops_in_space():
    t = np.linspace(0, np.pi, 500)
    arc = 2 * np.column_stack([np.cos(t), np.sin(t)])
    table = measure_shapes([arc, [(0, 0), (3, 4)]], closed=False)
    names = ["length", "chord", "tortuosity", "mean_curvature", "max_curvature", "bending_energy"]
    expected = [[2 * np.pi, 4, np.pi / 2, 0.5, 0.5, 0.25], [5, 5, 1, 0, 0, 0]]
    assert_allclose(table[names], expected, atol=2e-3)
    helix = np.column_stack([np.cos(4 * t), np.sin(4 * t), 2 * t])
    assert measure_shapes([helix], closed=False).mean_curvature[0] == pytest.approx(0.8, rel=0.01)
    ring = measure_shapes([np.column_stack([CIRCLE * [0.6, 1], 0.8 * CIRCLE[:, 0]])])
    assert_allclose(ring, [[2 * np.pi, 1, 1, 1, 1]], rtol=0.01)


def test_an_outline_that_crosses_itself_is_named():
    with pytest.warns(UserWarning, match=r"1 of 2 outlines cross themselves, as X\[1\]"):
        measure_shapes([SQUARE, SQUARE[[0, 2, 1, 3]]])


def test_a_record_brings_its_table_and_a_series_its_index():
    shapes = read_shapes([ellipse_mask(9, 5)]).join(
        pd.DataFrame({"ID": ["mask-0"], "area": [7]}), "ID"
    )
    table = measure_shapes(shapes)
    assert (table.name[0], table.area_2[0]) == ("mask-0", 7)
    assert table.area[0] > 100
    assert measure_shapes(pd.Series([SQUARE, 2 * SQUARE], index=[5, 3])).area[3] == 4
