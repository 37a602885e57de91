"""What in COCO, labelme, VIA and YOLO is one whole object, and what is known about it."""

import csv
import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from skshape import read_shapes
from tests.io.figures import F_CORNERS, areas, save_image, save_text
from tests.io.test_json_formats import coco, feature, read, square

F_FLAT = F_CORNERS.ravel().tolist()
OUTER, HOLE, ISLAND = square(30, 10), square(5, 20)[::-1], square(8, 45)
BRIDGED = {
    "hole": ([*OUTER, *HOLE], {"holes": 1}),
    "hole first": ([*HOLE, *OUTER, HOLE[0]], {"holes": 1}),
    "island": ([*OUTER[:3], *ISLAND, *OUTER[2:4]], {"smaller pieces": 1}),
    "long bridge": ([*OUTER[:3], [43, 41], *ISLAND, [43, 41], *OUTER[2:4]], {"smaller pieces": 1}),
    "both": ([OUTER[0], *HOLE, *OUTER[:3], *ISLAND, *OUTER[2:]], {"holes": 1, "smaller pieces": 1}),
}


def labelme(*shapes, **document):
    return {"imageHeight": 80, "imageWidth": 60, "shapes": list(shapes), **document}


def via(*regions):
    listed = [{"shape_attributes": s, "region_attributes": a} for s, a in regions]
    return {"f.jpg123": {"filename": "f.jpg", "regions": listed, "file_attributes": {"site": "A"}}}


def via_polygon(points):
    x, y = np.transpose(points).tolist()
    return {"name": "polygon", "all_points_x": x, "all_points_y": y}


FORMATS = {
    "coco": lambda *rings: coco(*[[np.ravel(ring).tolist()] for ring in rings]),
    "labelme": lambda *rings: labelme(*[{"label": "a", "points": ring} for ring in rings]),
    "via": lambda *rings: via(*[(via_polygon(ring), {}) for ring in rings]),
    "geojson": lambda *rings: [feature("Polygon", [ring]) for ring in rings],
}


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("kind", BRIDGED)
def test_bridges_are_cut(kind, format, tmp_path):
    ring, left_out = BRIDGED[kind]
    shapes = read(tmp_path, FORMATS[format](ring))
    assert (areas(shapes), shapes.left_out) == ([900], {"a.json": left_out})
    assert np.ptp(shapes.curves[0], axis=0).tolist() == [30, 30]
    assert shapes.table["n_holes"][0] == left_out.get("holes", 0)


def test_a_spur_is_no_bridge(tmp_path):
    ring = [*OUTER[:3], [50, 50], *OUTER[2:]]
    assert_array_equal(read(tmp_path, FORMATS["geojson"](ring)).curves, [ring])


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("ring", [[[5, 5], [9, 6]], [[5, 5], [7, 6], [9, 7], [5, 5]], [[5, 5]] * 4])
def test_a_degenerate_polygon_is_counted_and_the_rest_is_read(ring, format, tmp_path):
    shapes = read(tmp_path, FORMATS[format](OUTER, ring))
    assert (areas(shapes), shapes.left_out) == ([900], {"a.json": {"degenerate polygons": 1}})


def test_coco_crowds_and_ignored_regions_are_counted(tmp_path):
    document = coco(*[[F_FLAT]] * 3, [[0, 0, 9, 0, 9, 9]])
    changes = {"iscrowd": 1}, {"ignore": True}, {"attributes": {"ripe": True}, "score": 0.5}, {}
    for annotation, change in zip(document["annotations"], changes, strict=True):
        annotation.update(change)
    shapes = read(tmp_path, document)
    assert shapes.left_out == {"a.json": {"crowds": 1, "regions to ignore": 1}}
    assert shapes.table["touches_border"].tolist() == [False, True]
    assert shapes.table.loc[0, ["picture", "ripe", "score"]].tolist() == ["f.jpg", True, 0.5]
    assert read_shapes(tmp_path / "a.json", label_column="ripe").labels.tolist() == ["True", ""]
    with pytest.raises(ValueError, match=r"label_column='age'.*ripe"):
        read_shapes(tmp_path / "a.json", label_column="age")


def test_coco_fractions_and_pairs(tmp_path):
    shapes = read(tmp_path, coco([F_FLAT], [(F_CORNERS / (60, 80)).ravel().tolist()]))
    assert_allclose(*shapes.curves)
    assert_array_equal(read(tmp_path, coco(F_CORNERS.tolist())).curves[0], shapes.curves[0])


def test_labelme_regions_to_ignore_and_flags(tmp_path):
    shapes = [{"label": n, "points": OUTER} for n in ("__ignore__", "_background_", "seed")]
    shapes[2]["flags"] = {"broken": True}
    cuboid = {"label": "seed", "points": OUTER, "shape_type": "cuboid"}
    shapes = read(tmp_path, labelme(*shapes, cuboid, imagePath="..\\photos\\tray.jpg"))
    assert shapes.left_out == {"a.json": {"regions to ignore": 2, "shapes of type cuboid": 1}}
    assert shapes.table[["picture", "broken"]].to_numpy().tolist() == [["tray.jpg", True]]


VIA_REGIONS = [
    (via_polygon(F_CORNERS), {"kind": "letter"}),
    ({"name": "rect", "x": 5, "y": 6, "width": 4, "height": 3}, {"kind": {"a": True, "b": True}}),
    ({"name": "circle", "cx": 50, "cy": 60, "r": 10}, {}),
    ({"name": "ellipse", "cx": 0, "cy": 0, "rx": 20, "ry": 5, "theta": 0.5}, {"kind": "egg"}),
    ({"name": "point", "cx": 1, "cy": 2}, {}),
]


def save_via(folder, layout):
    document = via(*VIA_REGIONS)
    if layout == "csv":
        with open(folder / "a.csv", "w", newline="") as file:
            writer = csv.writer(file)
            cells = "file_attributes", "region_shape_attributes", "region_attributes"
            writer.writerows([["filename", *cells], ["empty.jpg", "{}", "{}", "{}"]])
            writer.writerows(["f.jpg", '{"site":"A"}', *map(json.dumps, r)] for r in VIA_REGIONS)
        return folder / "a.csv"
    if layout == "version 1":
        document["f.jpg123"]["regions"] = dict(enumerate(document["f.jpg123"]["regions"]))
    if layout == "project":
        document = {"_via_settings": {}, "_via_img_metadata": document}
    return save_text(folder / "a.json", json.dumps(document))


@pytest.mark.parametrize("layout", ["export", "project", "version 1", "csv"])
def test_via_figures(layout, tmp_path):
    save_via(tmp_path, layout)
    save_image(tmp_path / "f.jpg", np.eye(9, dtype=np.uint8))
    shapes = read_shapes(tmp_path)
    assert_allclose(areas(shapes), [1100, 12, 100 * np.pi, 100 * np.pi], rtol=2e-4)
    assert_array_equal(shapes.curves[0], F_CORNERS * (1, -1))
    assert_allclose(shapes.curves[3][0], [20 * np.cos(0.5), -20 * np.sin(0.5)])
    assert shapes.labels.tolist() == ["letter", "a, b", "", "egg"]
    assert shapes.table.loc[0, ["picture", "site"]].tolist() == ["f.jpg", "A"]
    assert shapes.left_out["f.jpg"] == {"photographs with annotations": 1}


def test_via_version_3(tmp_path):
    figures = [7, *F_FLAT], [2, 5, 6, 4, 3], [1, 2, 2]
    document = {
        "attribute": {"1": {"aname": "class", "options": {"0": "letter"}}},
        "file": {"4": {"fname": "f.jpg"}},
        "view": {"2": {"fid_list": [4]}},
        "metadata": {n: {"vid": "2", "xy": xy, "av": {"1": "0"}} for n, xy in enumerate(figures)},
    }
    shapes = read(tmp_path, document)
    assert (areas(shapes), shapes.labels.tolist()) == ([1100, 12], ["letter"] * 2)


YOLO_ROW = " ".join(map(str, (F_CORNERS / (60, 80)).ravel()))


@pytest.mark.parametrize("names", ["[oak, no]", "\n  0: oak\n  1: no"])
def test_yolo_polygons_are_in_their_pictures_pixels(names, tmp_path):
    save_image(tmp_path / "images/train/f.jpg", np.zeros((80, 60), np.uint8))
    (tmp_path / "labels/train").mkdir(parents=True)
    rows = f"1 {YOLO_ROW}\n0 0.5 0.5 0.2 0.2\n0 {YOLO_ROW} 0.9\n"
    save_text(tmp_path / "labels/train/f.txt", rows)
    save_text(tmp_path / "leaves.yaml", f"train: images/train\nnames: {names}\n")
    shapes = read_shapes(tmp_path)
    assert_allclose(shapes.curves, [F_CORNERS * (1, -1) + (0, 80)] * 2)
    assert shapes.labels.tolist() == ["no", "oak"]
    assert shapes.table.loc[1, ["picture", "confidence"]].tolist() == ["f.jpg", 0.9]
    assert shapes.left_out["f.txt"] == {"boxes": 1}


def test_yolo_follows_the_cameras_orientation(tmp_path):
    exif = Image.Exif()
    exif[274] = 6
    save_image(tmp_path / "f.jpg", np.zeros((60, 80), np.uint8), exif=exif)
    save_text(tmp_path / "f.txt", f"0 {YOLO_ROW}")
    save_text(tmp_path / "classes.txt", "letter\nother\n")
    shapes = read_shapes(tmp_path)
    assert_allclose(np.ptp(shapes.curves, axis=1), [[40, 60]])
    assert shapes.labels.tolist() == ["letter"]


def test_yolo_without_its_picture_is_refused(tmp_path):
    with pytest.raises(ValueError, match="picture is missing"):
        read_shapes(save_text(tmp_path / "f.txt", f"0 {YOLO_ROW}\n"))


def test_via_as_a_spreadsheet_saves_it(tmp_path):
    shape = json.dumps(via_polygon(F_CORNERS)).replace('"', '""')
    text = f'Tray 4\nFilename;Region_Shape_Attributes\nf.jpg;"{shape}"\n'
    assert areas(read_shapes(save_text(tmp_path / "a.csv", text))) == [1100]
