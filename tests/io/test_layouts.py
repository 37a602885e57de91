import gzip

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from skshape import read_shapes
from skshape.io.raster.choosing import CUT
from tests.io.figures import areas, distances, letter_f, save_image, save_text
from tests.io.outlines import APART, STACKED, flower, long_table, read, rows

CURVE = APART[0]
FLIPPED = np.multiply(APART, (1, -1))
NUMBERS = range(1, 31)


@pytest.mark.parametrize(
    "text",
    [
        "Specimen 12\n" + rows(CURVE, "{x} {y}"),
        "Leaf outline\n" + rows(CURVE, "{x} {y}"),
        "Specimen,12\n" + rows(CURVE),
        "30\n" + rows(CURVE),
        "0 1\n" + rows(CURVE, "{x} {y}"),
        '"","V1","V2"\n' + rows(CURVE, '"{i}",{x},{y}'),
        '"","X","x","y"\n' + rows(CURVE, '"{i}",{i},{x},{y}'),
        '"" "V1" "V2"\n' + rows(CURVE, '"{i}" {x} {y}'),
        "V1\tV2\n" + rows(CURVE, "{i}0\t{x}\t{y}"),
        ",0,1\n" + rows(CURVE, "{i}5,{x},{y}"),
        "Unnamed: 0,0,1\n" + rows(CURVE, "{i},{x},{y}"),
        "id,0,1\n" + rows(CURVE, "a,{x},{y}"),
        "time,u,v\n" + rows(CURVE, "{t},{x},{y}"),
        "seconds,u,v\n" + rows(CURVE, "{t},{x},{y}"),
        "frame,u,v\n" + rows(CURVE, "{i},{x},{y}"),
        " ,X,Y\n" + rows(CURVE, "{i},{x},{y}"),
        "x,y,centroid_x,centroid_y\n" + rows(CURVE, "{x},{y},300,320"),
        "Leaf id\tX mm\tY mm\tmass\n" + rows(CURVE, "a\t{x}\t{y}\t3"),
        "row,col\n" + rows(CURVE, "-{y},{x}"),
        "index,axis-0,axis-1\n" + rows(CURVE, "{i},-{y},{x}"),
        "".join(",".join(map(str, axis)) + "\n" for axis in CURVE.T),
    ],
    ids=lambda text: text[:20],
)
def test_only_coordinates_become_coordinates(text, tmp_path):
    shapes = read(tmp_path, text)
    assert_array_equal(shapes.curves, [CURVE])
    assert shapes.left_out == {}


@pytest.mark.parametrize(("grouping", "decimal"), [",.", ".,", " ,", "'.", "\u202f,"])
def test_thousands_may_be_grouped(grouping, decimal, tmp_path):
    curve = flower(0, x=1000)
    text = "x;y\n" + rows(curve, "{x:_};{y:_}").replace(".", decimal).replace("_", grouping)
    assert_array_equal(read(tmp_path, text).curves, [curve])


PIXELS = np.argwhere(distances() < 6)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (rows(CURVE, "{t},{x},{y}"), "column 1 could be.*coordinate_columns="),
        (rows(CURVE, "{x},{y},255"), "column 3 could be.*coordinate_columns="),
        ("u,v,pressure\n" + rows(CURVE, "{x},{y},0.{i}"), "coordinate_columns="),
        ("x_px,y_px,x_um,y_um\n" + rows(CURVE, "{x},{y},{x},{y}"), "x_um.*coordinate_columns="),
        (long_table("id", "a b c d").replace("348.0", "NA", 1), "line 2: .*'NA'"),
        (long_table("id", "a b c d").replace("551.6,", ",", 1), "line 32: "),
        (long_table("id,class", "a,u b,u c,v d,v").replace("a,u", "a,U", 1), "line 2: no other"),
        (rows(CURVE).replace("348.0", "#DIV/0!", 1), "line 1: .*'#DIV/0!'"),
        (rows(CURVE).replace("348.0", "inf", 1), "line 1: .*'inf'"),
        (rows(CURVE, "{x},{y},{t}"), "column 3 could be"),
        ("4,30\n" + "".join(map(rows, APART)), "line 1: .*title or a count"),
        (rows(PIXELS[::-1]), "every pixel"),
        ("12 2020\n" + rows(CURVE, "{x} {y}"), "line 1: .*title or a count"),
        (rows(flower(0, 1000), "{x:_.0f};{y:.0f}").replace("_", "."), "point in .*thousands"),
        ("x,y\n" + rows(flower(0, 1000), "{x:,},{y}"), "line 2: .*more cells"),
        ("x,y\n" + rows(flower(0, 1500), "{x:,},{y}"), "line 2: .*more cells"),
        ("x,y\n" + rows(CURVE).replace(".", ","), "line 2: .*more cells"),
        ("x,y\n" + rows(CURVE) + "y,x\n" + rows(CURVE), "line 32: a second header"),
        ("X,Y,Value\n" + rows(PIXELS, "{y},{x},255"), "every pixel"),
        ("X,Y\n" + rows(PIXELS * 0.65), "every pixel"),
        ("X,Y\n" + rows(np.argwhere(abs(distances() - 20) < 0.5)), "pixel"),
        (" ,Area,X,Y\n1,30,5,5\n2,40,90,7\n3,35,20,9\n4,32,70,30\n", "look like specimens"),
    ],
    ids=lambda text: text[:20],
)
def test_what_the_evidence_does_not_settle_is_refused(text, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        read(tmp_path, text)


def test_matrices_that_are_not_curves_are_refused(tmp_path, rng):
    spectra = np.sin(np.linspace(0, 3, 60) * rng.uniform(1, 2, (9, 1)))
    for matrix in (rng.normal(size=(9, 20)), letter_f() * 255, spectra):
        np.savetxt(tmp_path / "t.txt", matrix)
        with pytest.raises(ValueError, match="coordinate_columns="):
            read_shapes(tmp_path / "t.txt")


def test_a_table_of_specimens_may_lie_among_tables_of_points(tmp_path):
    save_text(tmp_path / "a.csv", rows(CURVE))
    save_text(tmp_path / "all.csv", "id,length,width\na,3,4\nb,9,1\nc,4,4\n")
    save_text(tmp_path / "sites.csv", "id,site\na,fen\nb,bog\n")
    save_text(tmp_path / "b.csv", "")
    counted = {"tables of specimens": 1}
    expected = {"all.csv": counted, "b.csv": {"empty files": 1}, "sites.csv": counted}
    assert read_shapes(tmp_path).left_out == expected


@pytest.mark.parametrize("curves", [APART, STACKED])
@pytest.mark.parametrize(
    ("names", "order"),
    [
        ([f"{axis}{n}" for n in NUMBERS for axis in "xy"], "C"),
        ([f"{n}.{axis}" for n in NUMBERS for axis in "XY"], "C"),
        ([f"{axis}_{n}" for axis in "xy" for n in NUMBERS], "F"),
        ([f"ProcCoord{n}" for n in range(1, 61)], "C"),
        ([f"V{n}" for n in range(1, 61)], "F"),
        (range(60), "C"),
    ],
)
def test_wide_tables_have_a_curve_on_each_row(names, order, curves, tmp_path):
    frame = pd.DataFrame([curve.ravel(order) for curve in curves], columns=names)
    frame.to_csv(tmp_path / "bare.csv")
    assert_array_equal(read_shapes(tmp_path / "bare.csv").curves, curves)
    frame.insert(0, "Id", ["007", "b", "c", "d"])
    frame.insert(1, "Centroid Size", [1.5, 2, 3, 4])
    frame.assign(species=["oak", None, "elm", "elm"]).to_csv(tmp_path / "t.csv", index=False)
    shapes = read_shapes(tmp_path / "t.csv")
    assert_array_equal(shapes.curves, curves)
    assert shapes.names.tolist() == ["t.csv:007", "t.csv:b", "t.csv:c", "t.csv:d"]
    assert shapes.labels.tolist() == ["oak", "", "elm", "elm"]
    assert shapes.table["Centroid Size"].tolist() == [1.5, 2, 3, 4]


@pytest.mark.parametrize("start", ["", "s{n},", "{n},", "{n},1,", "s{n},oak,"])
@pytest.mark.parametrize("n_dims", [2, 3])
def test_wide_rows_need_no_header_nor_equal_lengths(start, n_dims, tmp_path):
    curves = [flower(n, n_points=30 + n) for n in range(4)]
    curves = [np.column_stack([curve, curve[:, 0] / 8])[:, :n_dims] for curve in curves]
    lines = [start.format(n=n) + ",".join(map(str, c.ravel())) for n, c in enumerate(curves)]
    shapes = read(tmp_path, "\n".join(lines))
    for found, curve in zip(shapes.curves, curves, strict=True):
        assert_array_equal(found, curve)
    assert shapes.left_out == {}


@pytest.mark.parametrize("header", ["x{n},y{n}", "X,Y", "leaf{n}_x,leaf{n}_y"])
@pytest.mark.parametrize("curves", [APART, STACKED, APART[:2], [c[:15] for c in APART]])
def test_curves_may_stand_side_by_side(header, curves, tmp_path):
    names = ",".join(header.format(n=n) for n in range(len(curves))).split(",")
    frame = pd.DataFrame(np.hstack(curves), columns=names)
    frame.iloc[-1, :2] = np.nan
    frame.to_csv(tmp_path / "t.csv")
    shapes = read_shapes(tmp_path / "t.csv")
    assert_array_equal(shapes.curves[0], curves[0][:-1])
    assert_array_equal(shapes.curves[1:], curves[1:])
    assert shapes.left_out == {}


def test_longitudes_and_latitudes_are_laid_flat(tmp_path):
    pytest.importorskip("pyproj")
    angles = np.linspace(0, 2 * np.pi, 60, endpoint=False)
    lake = np.column_stack([25 + 0.2 * np.cos(angles), 60 + 0.1 * np.sin(angles)])
    text = "lat,lon\n" + rows(lake, "{y},{x}")
    assert_allclose(np.ptp(read(tmp_path, text).curves[0], axis=0), 22_300, rtol=0.005)
    assert_array_equal(read(tmp_path, text, coordinate_columns=["lon", "lat"]).curves, [lake])


def test_a_folder_of_yolo_labels_has_notes_and_empty_files(tmp_path):
    for name, text in {"a": "1 0.1 0.1 0.9 0.1 0.5 0.8\n", "b": ""}.items():
        save_image(tmp_path / f"{name}.png", letter_f())
        save_text(tmp_path / f"{name}.txt", text)
    save_text(tmp_path / "classes.txt", "oak\nelm\n")
    assert read_shapes(tmp_path).labels.tolist() == ["elm"]


def test_a_wide_table_may_have_units_and_totals(tmp_path):
    header = "id,class," + ",".join(f"x{n},y{n}" for n in NUMBERS) + "\n,," + "mm," * 59 + "mm\n"
    starts = {"a,Ch\u00eane": APART[0], "b,Che\u0302ne": APART[1], "Total,": APART[0] + APART[1]}
    lines = [f"{start}," + ",".join(map(str, curve.ravel())) for start, curve in starts.items()]
    shapes = read(tmp_path, header + "\n".join(lines))
    assert shapes.labels.tolist() == ["Chêne"] * 2
    assert shapes.left_out == {"t.csv": {"rows that are not points": 1}}


def test_gzipped_text_reads_as_the_plain_text(tmp_path):
    (tmp_path / "oak-1.csv.gz").write_bytes(gzip.compress(long_table("id", "a b c d").encode()))
    shapes = read_shapes(tmp_path)
    assert_array_equal(shapes.curves, APART)
    assert set(shapes.labels) == {"oak"}


def test_cellpose_outlines_are_read_once_with_y_up(tmp_path):
    cells = [curve.round().astype(int) for curve in APART]
    cut = cells[0] - (cells[0][:, 0].min(), 0)
    lines = [",".join(map(str, np.ravel(curve))) for curve in (*cells, [], cut)]
    save_text(tmp_path / "well_cp_outlines.txt", "\n".join(lines) + "\n")
    save_text(tmp_path / "none_cp_outlines.txt", "")
    for name in ("well.tif", "well_cp_masks.png"):
        save_image(tmp_path / name, letter_f())
    shapes = read_shapes(tmp_path)
    assert_array_equal(shapes.curves, np.round(FLIPPED))
    assert set(shapes.table["picture"]) == {"well"}
    assert shapes.left_out["well_cp_outlines.txt"] == {CUT: 1, "points": 1}
    assert read_shapes(tmp_path, keep_cut=True).table["object"].tolist() == list("12346")


@pytest.mark.parametrize("plane", ["", "7.0,"])
def test_napari_shapes_have_their_own_meaning(plane, tmp_path):
    turned = np.array([[0, 0], [32, 24], [20, 40], [-12, 16]])
    drawn = {"polygon": CURVE, "ellipse": turned, "rectangle": turned, "line": turned[:2]}
    header = "index,shape-type,vertex-index,axis-0,axis-1" + ",axis-2" * bool(plane) + "\n"
    body = "".join(
        rows(curve, f"{n},{kind},{{i}},{plane}{{y}},{{x}}")
        for n, (kind, curve) in enumerate([*drawn.items(), ("polygon", STACKED[1])])
    )
    shapes = read(tmp_path, header + body)
    assert_array_equal(shapes.curves[0], FLIPPED[0])
    assert_allclose(areas(shapes)[1:3], [200 * np.pi, 800], rtol=1e-3)
    assert shapes.table["object"].tolist() == ["0", "1", "2", "4"]
    assert shapes.left_out == {"t.csv": {"open lines among outlines": 1}}


def nts(parameters, before="", pattern="{row}"):
    lines = [" ".join(map(str, curve.ravel())) for curve in APART]
    body = "\n".join(pattern.format(row=row, name="abcd"[n]) for n, row in enumerate(lines))
    return f'"Four flowers\n{parameters}\n{before}\n{body}\n'


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        (nts("1 4 60 0"), "1234"),
        (nts("1 4L 60 0 dim=2", "a b\nc d"), "abcd"),
        (nts("1 4L 60L 1 -999 DIM=2", "a b c d\n" + "x y " * 30), "abcd"),
        (nts("1 4B 60 0", pattern="{name}\n{row}"), "abcd"),
        (nts("1 4e 60 0", pattern="{row} {name}"), "abcd"),
    ],
    ids=range(5),
)
def test_ways_of_saving_nts_agree(text, ids, tmp_path):
    shapes = read(tmp_path, text, "t.nts")
    assert_array_equal(shapes.curves, APART)
    assert shapes.table["object"].tolist() == list(ids)


def test_nts_of_one_specimen_with_a_missing_point(tmp_path):
    shapes = read(tmp_path, "1 31 2 1 9999\n9999 9999\n" + rows(CURVE, "{x} {y}"), "t.nts")
    assert_array_equal(shapes.curves, [CURVE])
    assert shapes.left_out == {"t.nts": {"missing points": 1}}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (nts("1 5 60 0"), "line 2: it promises 300"),
        (nts("2 4 60 0"), "line of parameters"),
        (nts("1 4 60 0").replace("348.0", "x"), "line 4: 'x' is not a number"),
        ("1 30 2 0\n" + rows(CURVE[np.arange(30) * 13 % 30], "{x} {y}"), "do not run along"),
    ],
    ids=range(4),
)
def test_bad_nts_is_explained(text, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        read(tmp_path, text, "t.nts")


@pytest.mark.parametrize("is_wide", [True, False])
def test_zeros_that_pad_curves_to_one_length_are_no_points(is_wide, tmp_path):
    curves = [flower(0, n_points=count) for count in (30, 39, 40)]
    padded = [np.pad(curve, [(0, 40 - len(curve)), (0, 0)]) for curve in curves]
    text = long_table("id", "a b c", padded)
    if is_wide:
        lines = [[f"{axis}{n}" for n in range(40) for axis in "xy"], *map(np.ravel, padded)]
        text = "".join(",".join(map(str, line)) + "\n" for line in lines)
    shapes = read(tmp_path, text)
    assert [curve.tolist() for curve in shapes.curves] == [curve.tolist() for curve in curves]
    assert shapes.left_out == {"t.csv": {"points at the origin that pad a curve": 11}}


def test_the_corner_of_a_sector_is_no_padding(tmp_path):
    arc = 50 * np.exp(1j * np.linspace(0, 1, 20)).view(float).reshape(-1, 2)
    assert len(read(tmp_path, "x,y\n" + rows(arc) + "0,0\n").curves[0]) == 21


def test_a_clock_in_an_unnamed_third_column_is_not_z(tmp_path):
    with pytest.raises(ValueError, match="coordinate_columns="):
        read(tmp_path, rows(flower(0), "{x},{y},17000{i:03}0"))


def test_pixels_that_are_all_grouped_in_thousands_are_not_taken_for_decimals(tmp_path):
    with pytest.raises(ValueError, match="decimals or thousands"):
        read(tmp_path, "x\ty\n" + rows(5 * flower(0), "{x:,.0f}\t{y:,.0f}"))
    assert read(tmp_path, "x;y\n" + rows(5 * flower(0), "{x:,.0f};{y:,.0f}")).curves[0].max() < 2


def test_an_island_across_the_date_line_is_one_curve(tmp_path):
    island = (flower(0) - (300, 320)) / 400
    across = np.column_stack([island[:, 0] % 360 - 180, island[:, 1]])
    found, expected = (read(tmp_path, "lon,lat\n" + rows(c)).curves[0] for c in (across, island))
    np.testing.assert_allclose(found, expected, atol=1e-3)


def test_napari_shapes_that_went_through_r(tmp_path):
    body = rows(flower(0), "0,polygon,{i},{y},{x}")
    [curve] = read(tmp_path, "index,shape.type,vertex.index,axis.0,axis.1\n" + body).curves
    np.testing.assert_allclose(curve, flower(0) * (1, -1))
