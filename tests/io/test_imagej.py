import zipfile

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from skshape import read_shapes
from skshape.io.formats import imagej
from tests.io.figures import F_CORNERS, area, areas, save_image

roifile = pytest.importorskip("roifile")
Roi, TYPE, OPTIONS = roifile.ImagejRoi, roifile.ROI_TYPE, roifile.ROI_OPTIONS


def read(tmp_path, roi):
    (tmp_path / "a.roi").write_bytes(roi.tobytes())
    return read_shapes(tmp_path / "a.roi")


def composite(*path):
    values = np.array(path, np.float32)
    return Roi(
        roitype=TYPE.RECT, right=40, bottom=40, multi_coordinates=values, shape_roi_size=len(values)
    )


@pytest.mark.parametrize("shift", [0, 0.25, -300, 32740, 40000, 40000.5])
def test_polygons_keep_their_coordinates(shift, tmp_path):
    points = F_CORNERS + np.array([shift, 0])
    roi = Roi.frompoints(points)
    assert_array_equal(read(tmp_path, roi).curves, [points * (1, -1)])


def test_ovals_and_rounded_rectangles_are_not_their_boxes(tmp_path):
    box = {"left": 10, "top": 20, "right": 50, "bottom": 40}
    (oval,) = read(tmp_path, Roi(roitype=TYPE.OVAL, **box)).curves
    assert_allclose(np.linalg.norm((oval - (30, -30)) / (20, 10), axis=1), 1)
    assert areas(read(tmp_path, Roi(roitype=TYPE.RECT, **box))) == [800]
    rounded = read(tmp_path, Roi(roitype=TYPE.RECT, rounded_rect_arc_size=10, **box))
    assert area(rounded.curves[0]) == pytest.approx(800 - (4 - np.pi) * 25, rel=1e-4)
    fine = {"xd": 0.5, "yd": 0.5, "widthd": 2.5, "heightd": 3.0}
    roi = Roi(roitype=TYPE.RECT, version=228, options=OPTIONS.SUB_PIXEL_RESOLUTION, **box, **fine)
    assert areas(read(tmp_path, roi)) == [7.5]


def test_a_composite_gives_its_ring_of_largest_area(tmp_path):
    hole = (0, 5, 5, 1, 7, 5, 1, 8, 6, 1, 7, 7, 1, 5, 7, 4)
    arch = (0, 0, 0, 1, 30, 0, 2, 15, 60, 0, 0, 4)
    shapes = read(tmp_path, composite(*hole, *arch, 0, 35, 0, 1, 39, 0, 1, 39, 4, 4))
    assert areas(shapes) == [pytest.approx(600, rel=0.005)]
    assert shapes.left_out == {"a.roi": {"holes": 1, "smaller pieces": 1}}


def test_a_spline_is_drawn_through_its_knots(tmp_path):
    angles = np.arange(8) * np.pi / 4
    roi = Roi.frompoints(50 + 20 * np.column_stack([np.cos(angles), np.sin(angles)]))
    roi.options |= OPTIONS.SPLINE_FIT
    assert areas(read(tmp_path, roi)) == [pytest.approx(400 * np.pi, rel=0.005)]


def test_a_set_counts_its_points_and_lines(tmp_path, monkeypatch):
    point = Roi.frompoints([[1, 2], [5, 9]])
    point.roitype = TYPE.POINT
    rois = {"cell": Roi.frompoints(F_CORNERS), "dots": point, "bar": Roi(roitype=TYPE.LINE, x2=9.0)}
    with zipfile.ZipFile(tmp_path / "RoiSet.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("__MACOSX/._cell.roi", bytes(5000))
        for name, roi in rois.items():
            archive.writestr(f"set/{name}.roi", roi.tobytes() + bytes(5000))
    shapes = read_shapes(tmp_path / "RoiSet.zip")
    assert (areas(shapes), shapes.table["picture"][0]) == ([1100], "RoiSet.zip")
    assert shapes.left_out == {"RoiSet.zip": {"point ROIs": 1, "open lines among outlines": 1}}
    monkeypatch.setattr(imagej, "MAX_UNZIPPED_BYTES", 10000)
    with pytest.raises(ValueError, match="bytes when unzipped, past the limit"):
        read_shapes(tmp_path / "RoiSet.zip")


@pytest.mark.parametrize("n_bytes", [10, 70])
def test_a_cut_file_is_explained(n_bytes, tmp_path):
    (tmp_path / "a.roi").write_bytes(Roi.frompoints(F_CORNERS).tobytes()[:n_bytes])
    with pytest.raises(ValueError, match="cut short"):
        read_shapes(tmp_path / "a.roi")


@pytest.mark.parametrize("name", ["a.roi", "a_rois.roi", "a.tif.roi"])
def test_the_picture_beside_a_roi_is_passed_over(name, tmp_path):
    (tmp_path / name).write_bytes(Roi.frompoints(F_CORNERS).tobytes())
    save_image(tmp_path / "a.tif", np.eye(9, dtype=np.uint8))
    assert areas(read_shapes(tmp_path)) == [1100]
