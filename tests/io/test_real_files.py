import json

import numpy as np
import pytest
from scipy.spatial import KDTree

from benchmarks.data import load
from skshape import read_shapes
from skshape.curves import check_curves
from tests.io.figures import areas


@pytest.mark.parametrize(
    ("pattern", "n_curves", "closed"),
    [
        ("coco/labelme*", 12, True),
        ("coco/panoptic*", 47, True),
        ("geojson/*ZAF*", 1, True),
        ("geojson/*countries*", 180, True),
        ("imagej_roi/Ins*", 1922, True),
        ("imagej_roi/*ijzip*", 5, False),
        ("imagej_roi/Spheroid*", 4, True),
        ("imagej_roi/*freeline*", 1, False),
        ("imagej_roi/*[ndt].roi", 5, True),
        ("label_images/labelme*", 2, True),
        ("label_images/outlineR*", 1, True),
        ("label_images/stardist*", 112, True),
        ("labelme/*", 9, True),
        ("svg/maps*", 4, True),
        ("svg/paleo*", 29, False),
        ("svg/phylopic*", 2, True),
        ("tps/Momit*", 8, False),
        ("tps/Momocs*", 2, True),
        ("tps/ktch*", 1200, False),
        ("xy/*.txt", 2, True),
    ],
)
def test_real_files_give_curves_that_estimators_accept(pattern, n_curves, closed, shared):
    shapes = read_shapes(sorted((shared / "formats").glob(pattern)))
    assert (len(shapes), shapes.closed) == (n_curves, closed)
    assert len(set(shapes.names)) == len(check_curves(shapes.curves, closed=closed))


def test_surface_landmarks_are_not_a_curve(shared):
    with pytest.raises(ValueError, match="unordered"):
        read_shapes(next((shared / "formats/xy").glob("Backed*")))


def test_a_header_of_level_and_count_is_not_a_point(shared):
    assert len(read_shapes(next((shared / "formats/xy").glob("h2metrics*"))).curves[0]) == 549


def test_run_lengths_have_the_recorded_area(shared):
    path = next((shared / "formats/coco").glob("panoptic*"))
    annotations = json.loads(path.read_text())["annotations"]
    recorded = [annotation["area"] for annotation in annotations if not annotation["iscrowd"]]
    assert np.median(np.subtract(recorded, areas(read_shapes(path)))) == 0.5


def test_mpeg7_outlines_lie_half_a_pixel_outside_the_traced_centres(shared):
    shapes = read_shapes(shared / "data/mpeg7_images")
    assert np.unique(shapes.labels, return_counts=True)[1].tolist() == [20] * 70
    expected = {
        name[:-4].lower(): curve for curve, name in zip(*load("mpeg7", "names"), strict=True)
    }
    for curve, name in zip(shapes.curves[::7], shapes.names[::7], strict=True):
        reference = expected[name[:-4].lower()]
        assert KDTree(reference).query(curve)[0].max() < 1
        assert KDTree(curve).query(reference)[0].max() < 1
