import base64
import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from skshape import read_shapes
from tests.io.figures import F_CORNERS, areas, letter_f, save_image, save_text

codec = pytest.importorskip("pycocotools.mask")
pytest.importorskip("shapely")
F_BOUNDS = [[10, 10], [50, 70]]


def read(tmp_path, document):
    text = document if isinstance(document, str) else json.dumps(document)
    return read_shapes(save_text(tmp_path / "a.json", text))


def square(side, left=0):
    return [
        [left, left],
        [left + side, left],
        [left + side, left + side],
        [left, left + side],
        [left, left],
    ]


def bounds(curve):
    return [curve.min(axis=0), curve.max(axis=0)]


def coco(*segmentations):
    return {
        "images": [{"id": 1, "height": 80, "width": 60, "file_name": "f.jpg"}],
        "categories": [{"id": 5, "name": "letter"}],
        "annotations": [
            {"id": 10 + index, "image_id": 1, "category_id": 5, "segmentation": segmentation}
            for index, segmentation in enumerate(segmentations)
        ],
    }


def feature(kind, coordinates, **properties):
    geometry = {"type": kind, "coordinates": coordinates}
    return {"type": "Feature", "properties": properties, "geometry": geometry}


def test_coco_polygons_and_run_lengths_agree(tmp_path):
    packed = codec.encode(np.asfortranarray(letter_f(), np.uint8))
    changes = np.flatnonzero(np.diff(letter_f().ravel("F"), prepend=False, append=True))
    shapes = read(
        tmp_path,
        coco(
            [[0, 0, 2, 0, 2, 2], F_CORNERS.ravel().tolist()],
            {"size": [80, 60], "counts": packed["counts"].decode()},
            {"size": [80, 60], "counts": np.diff(changes, prepend=0).tolist()},
            [],
        ),
    )
    assert areas(shapes) == [1100, 1099.5, 1099.5]
    assert_array_equal([bounds(curve) for curve in shapes.curves], [F_BOUNDS] * 3)
    assert (shapes.labels.tolist(), shapes.names[0]) == (["letter"] * 3, "a.json:10")
    assert shapes.left_out == {"a.json": {"smaller pieces": 1, "annotations without an outline": 1}}


def test_coco_results_may_fill_the_picture(tmp_path):
    shapes = read(tmp_path, coco({"size": [4, 5], "counts": [0, 20]})["annotations"])
    assert (areas(shapes), shapes.labels.tolist()) == ([19.5], ["5"])


def test_labelme_figures_and_groups(tmp_path):
    patch = save_image(tmp_path / "patch.png", letter_f()[10:70, 10:50]).read_bytes()
    shapes = [
        {"points": [[9, 9], [3, 4]], "shape_type": "rectangle"},
        {"points": [[20, 20], [23, 24]], "shape_type": "circle"},
        {"points": square(2), "group_id": 0},
        {"points": square(3, 9), "group_id": 0},
        {"points": [[1, 1]], "shape_type": "point"},
        {
            "points": [[10, 10], [49, 69]],
            "shape_type": "mask",
            "mask": base64.b64encode(patch).decode(),
        },
    ]
    shapes = read(tmp_path, {"imageHeight": 80, "shapes": [{"label": "a", **s} for s in shapes]})
    assert_allclose(areas(shapes), [30, 25 * np.pi, 9, 1099.5], rtol=2e-4)
    assert_array_equal(bounds(shapes.curves[-1]), F_BOUNDS)
    assert shapes.left_out == {"a.json": {"points": 1, "smaller pieces": 1}}


def test_geojson_gives_one_curve_per_feature(tmp_path):
    features = [
        feature("Polygon", [square(9), square(2, 3)], NAME="lake", Class="water"),
        feature("MultiPolygon", [[square(1)], [square(4, 5)]]),
        feature("Point", [1, 2]),
        {"type": "Feature", "properties": None, "geometry": None},
    ]
    shapes = read(tmp_path, {"type": "FeatureCollection", "features": features})
    assert areas(shapes) == [81, 16]
    assert shapes.names.tolist() == ["a.json:lake", "a.json:2"]
    assert shapes.labels.tolist() == ["water", ""]
    counts = {"holes": 1, "smaller pieces": 1, "points": 1, "features without geometry": 1}
    assert shapes.left_out == {"a.json": counts}


def test_geojson_lines_that_follow_on_are_joined(tmp_path):
    shapes = read(
        tmp_path, feature("MultiLineString", [[[0, 0], [1, 2]], [[1, 2], [5, 2]]])["geometry"]
    )
    assert_array_equal(shapes.curves, [[[0, 0], [1, 2], [5, 2]]])
    assert shapes.closed is False


def test_qupath_annotations_are_turned_upright(tmp_path):
    cell = feature("Polygon", [square(2)], objectType="cell", classification={"name": "Tumor"})
    shapes = read(tmp_path, [cell])
    assert_array_equal(shapes.curves, [np.multiply(square(2), (1, -1))])
    assert shapes.labels.tolist() == ["Tumor"]


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ('{"shapes": [', "not valid JSON: .*line 1"),
        pytest.param("[" * 100_000, "nesting", id="nesting"),
        ({"a": 1}, "not COCO, labelme, VIA or GeoJSON"),
        ({"shapes": [{"label": "a"}]}, "labelme, but an entry lacks 'points'"),
        (coco([[0, 0, 1, 0, 1, 1, 2]]), "annotation 10: .*odd number"),
        (coco([[0, 0, 1, 0, 1, None]]), "NaN"),
        (coco({"size": [4, 5], "counts": [0, 99]}), "do not add up"),
        (coco({"size": [2, 2], "counts": "0n1"}), "annotation 10"),
        (coco({"size": [10**5, 10**5], "counts": "0"}), "past the limit"),
        (coco([]), "No curves.*without an outline"),
        ({"annotations": [{"segments_info": []}]}, "panoptic"),
        (feature("Polygon", [[0, 0], [1, 1]]), "feature 1 has a bad geometry"),
    ],
)
def test_bad_documents_are_explained(document, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        read(tmp_path, document)
