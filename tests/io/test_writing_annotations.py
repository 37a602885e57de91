"""Curves go back to QuPath and Fiji on the pixels that they came from."""

import json

import numpy as np
import pytest
from matplotlib.path import Path
from numpy.testing import assert_allclose, assert_array_equal

from skshape import read_shapes
from skshape.io import write_shapes
from tests.io.figures import F_CORNERS, letter_f, save_image
from tests.io.test_json_formats import coco, feature, read

roifile = pytest.importorskip("roifile")


def drawn(path):
    """Give the coordinates in a file, as its own program would see them."""
    if path.suffix == ".zip":
        return [roi.coordinates() for roi in roifile.roiread(path)]
    features = json.loads(path.read_text())["features"]
    return [np.array(one["geometry"]["coordinates"][0][:-1]) for one in features]


@pytest.mark.parametrize("suffix", ["zip", "geojson"])
def test_outlines_enclose_the_pixels_of_their_labels(suffix, tmp_path):
    labels = np.hstack([letter_f(), 2 * np.roll(letter_f(), 7, axis=0)])
    write_shapes(tmp_path / f"a.{suffix}", read_shapes(labels)[::-1])
    centres = np.indices(labels.shape)[::-1].reshape(2, -1).T + 0.5
    for id, outline in zip((2, 1), drawn(tmp_path / f"a.{suffix}"), strict=True):
        assert_array_equal(Path(outline).contains_points(centres), labels.ravel() == id)


@pytest.mark.parametrize("suffix", ["zip", "geojson"])
@pytest.mark.parametrize(
    "document",
    [coco([F_CORNERS.ravel().tolist()]), feature("Polygon", [F_CORNERS.tolist()], isLocked=True)],
)
def test_annotations_keep_their_coordinates(document, suffix, tmp_path):
    write_shapes(tmp_path / f"a.{suffix}", read(tmp_path, document))
    assert_array_equal(drawn(tmp_path / f"a.{suffix}"), [F_CORNERS])


@pytest.mark.parametrize("suffix", ["zip", "geojson"])
@pytest.mark.parametrize("closed", [True, False])
def test_what_is_written_is_read_back(suffix, closed, tmp_path):
    curves = [F_CORNERS * (0.1, -0.1) - shift for shift in (0, 1, 70_000)]
    names, labels = ["../a:1", "../a:2", ".é"], ["Ignore*", "Tumor: Positive", "group 3"]
    write_shapes(tmp_path / f"a.{suffix}", curves, names=names, labels=labels, closed=closed)
    shapes = read_shapes(tmp_path / f"a.{suffix}")
    assert_allclose(shapes.curves, curves, rtol=1e-7 * (suffix == "zip"))
    assert (shapes.names.tolist(), shapes.labels.tolist(), shapes.closed) == (names, labels, closed)


def test_qupath_gets_classes_and_measurements(tmp_path):
    shapes = read_shapes(save_image(tmp_path / "oak-1.png", letter_f()))
    table = shapes.table.assign(score=0.5, site="A", unknown=np.inf)
    write_shapes(tmp_path / "a.geojson", shapes, table=table)
    properties = json.loads((tmp_path / "a.geojson").read_text())["features"][0]["properties"]
    assert properties["objectType"] == "annotation"
    assert properties["classification"] == {"name": "oak"}
    assert properties["measurements"] == {"n_holes": 0, "score": 0.5}
    table = read_shapes(tmp_path / "a.geojson").table
    assert table.loc[0, ["picture", "score", "site"]].tolist() == ["oak-1.png", 0.5, "A"]


def test_the_pages_of_a_stack_become_positions(tmp_path):
    np.save(tmp_path / "a.npy", [letter_f()] * 2)
    write_shapes(tmp_path / "a.zip", read_shapes(tmp_path / "a.npy"))
    assert [roi.position for roi in roifile.roiread(tmp_path / "a.zip")] == [1, 2]


def test_curves_without_their_picture(tmp_path):
    with pytest.warns(UserWarning, match="above the picture"):
        write_shapes(tmp_path / "a.roi", [F_CORNERS])
    assert_array_equal(read_shapes(tmp_path / "a.roi").curves, [F_CORNERS])
    write_shapes(tmp_path / "a.geojson", [F_CORNERS / 7], y_direction="up")
    assert_array_equal(drawn(tmp_path / "a.geojson"), [F_CORNERS / 7])
    assert_array_equal(read_shapes(tmp_path / "a.geojson").curves, [F_CORNERS / 7])
    with pytest.raises(ValueError, match=r"Write a \.zip"):
        write_shapes(tmp_path / "a.roi", [F_CORNERS] * 2)
    with pytest.raises(ValueError, match="3-D"):
        write_shapes(tmp_path / "a.zip", [np.eye(3)])


def test_outlines_of_several_pictures_in_one_file_get_a_warning(tmp_path):
    with pytest.warns(UserWarning, match="from 2 pictures"):
        write_shapes(tmp_path / "a.geojson", read_shapes([np.pad([[1] * 4], 2)] * 2))
