"""Maps and QuPath's objects."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from skshape import read_shapes
from tests.io.figures import F_CORNERS, areas
from tests.io.test_json_formats import feature, read, square

pyproj = pytest.importorskip("pyproj")
RING = [*F_CORNERS.tolist(), F_CORNERS[0].tolist()]


def collection(*features, **members):
    return {"type": "FeatureCollection", "features": list(features), **members}


def lake(longitude, latitude, metres=5000):
    centre = np.full(90, longitude), np.full(90, latitude)
    ring = pyproj.Geod(ellps="WGS84").fwd(*centre, np.linspace(360, 0, 90), np.full(90, metres))
    return np.transpose(ring[:2]).tolist()


def test_each_feature_is_projected_about_its_own_centre(tmp_path):
    centres = [(25, 65), (-70, -3), (179.99, -45), (10, 89.99)]
    shapes = read(tmp_path, collection(*[feature("Polygon", [lake(*c)]) for c in centres]))
    assert_allclose(np.linalg.norm(shapes.curves, axis=2), 5000, rtol=1e-4)
    assert_allclose(shapes.table[["centre_longitude", "centre_latitude"]], centres, atol=1e-3)
    assert_allclose(shapes.curves[0][0], [0, 5000], atol=1)


def test_the_largest_piece_of_a_map_is_the_largest_on_the_ground(tmp_path):
    shapes = read(tmp_path, feature("MultiPolygon", [[lake(0, 80, 4000)], [lake(0, 10)]]))
    assert areas(shapes) == [pytest.approx(np.pi * 5000**2, rel=0.01)]


def test_longitudes_that_may_run_to_360_are_refused(tmp_path):
    with pytest.raises(ValueError, match="longitudes from 0 to 360"):
        read(tmp_path, feature("Polygon", [(np.array(lake(-110, 60)) % 360).tolist()]))
    (curve,) = read_shapes(tmp_path / "a.json", y_direction="up").curves
    assert_allclose(curve.mean(axis=0), [250, 60], atol=0.01)


def test_planes_are_not_projected(tmp_path):
    small = feature("Polygon", [square(0.25, 60.1)])
    grid = {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::27700"}}
    assert_allclose(areas(read(tmp_path, collection(small, crs=grid))), [0.0625])
    far = feature("Polygon", [square(2, 300.1)])
    assert_allclose(areas(read(tmp_path, collection(small, far))), [0.0625, 4])
    assert areas(read(tmp_path, small))[0] > 1e8
    (curve,) = read_shapes(tmp_path / "a.json", y_direction="down").curves
    assert_array_equal(curve, np.multiply(square(0.25, 60.1), (1, -1)))


@pytest.mark.parametrize(
    ("members", "properties"),
    [
        ({"id": "PathAnnotationObject"}, {}),
        ({}, {"isLocked": False, "measurements": []}),
        ({}, {"object_type": "annotation"}),
        ({}, {"classification": {"name": "Tumor", "colorRGB": -3670016}}),
    ],
)
def test_every_version_of_qupath_has_y_down(members, properties, tmp_path):
    shapes = read(tmp_path, [feature("Polygon", [RING], **properties) | members] * 2)
    assert_array_equal(shapes.curves[0], np.multiply(RING, (1, -1)))
    assert shapes.names.tolist() == ["a.json:1", "a.json:2"]


def test_qupath_classes_measurements_and_regions(tmp_path):
    def drawn(ring, kind, classification=None, **properties):
        properties.update(objectType=kind, classification=classification)
        return feature("Polygon", [ring], **properties)

    features = [
        drawn(square(90), "annotation", {"name": "Tumor"}),
        drawn(square(9, 200), "annotation", {"name": "Ignore*"}),
        drawn(square(4, 5), "cell", {"names": ["Tumor", "Positive"]}, measurements={"DAB": 0.5}),
        drawn(square(5, 20), "cell", measurements=[{"name": "DAB", "value": 0.25}]),
    ]
    features[2]["nucleusGeometry"] = {"type": "Polygon", "coordinates": [square(1, 6)]}
    shapes = read(tmp_path, collection(*features))
    assert (areas(shapes), shapes.labels.tolist()) == ([16, 25], ["Tumor: Positive", ""])
    assert shapes.table["picture"].tolist() == ["a.json"] * 2
    assert shapes.table["DAB"].tolist() == [0.5, 0.25]
    reasons = "regions to ignore", "nuclei of cells", "regions round detections"
    assert shapes.left_out == {"a.json": dict.fromkeys(reasons, 1)}


def test_a_bare_collection_is_many_objects_but_a_features_is_one(tmp_path):
    polygons = [feature("Polygon", [square(side, 10 * side)])["geometry"] for side in (2, 3)]
    geometry = {"type": "GeometryCollection", "geometries": polygons}
    assert areas(read(tmp_path, geometry)) == [4, 9]
    assert areas(read(tmp_path, {"type": "Feature", "geometry": geometry})) == [9]


def test_an_export_of_no_objects_is_no_error_in_a_folder(tmp_path):
    (tmp_path / "empty.geojson").write_text("[]")
    read(tmp_path, feature("Polygon", [RING]))
    assert areas(read_shapes(tmp_path)) == [1100]


def test_qupath_ellipses_and_hierarchies(tmp_path):
    egg = feature("Polygon", [square(10, 5)], objectType="detection")
    egg["geometry"]["isEllipse"] = True
    shapes = read(tmp_path, feature("Polygon", [square(90)], isLocked=True, childObjects=[egg]))
    assert_allclose(areas(shapes), [25 * np.pi], rtol=2e-4)
