import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from skshape import read_shapes
from skshape.io import text as text_module
from tests.io.outlines import APART, STACKED, flower, long_table, read, rows

ARCS = [curve[:15] for curve in STACKED]
PLACINGS = pytest.mark.parametrize(
    "curves", [APART, STACKED, ARCS], ids=["apart", "on top", "open"]
)


@PLACINGS
@pytest.mark.parametrize(
    ("header", "keys", "ids"),
    [
        ("plant,leaf", "1,1 1,2 2,1 2,2", "1:1 1:2 2:1 2:2"),
        ("plant,leaf", "1,1 2,1 3,1 4,1", "1:1 2:1 3:1 4:1"),
        ("frame,cell", "0,7 0,8 1,7 1,8", "0:7 0:8 1:7 1:8"),
        ("time,id", "0.5,7 1.5,7 2.5,7 3.5,7", "7#1 7#2 7#3 7#4"),
        ("species,rep", "oak,1 oak,2 elm,1 elm,2", "oak:1 oak:2 elm:1 elm:2"),
        ("id,side", "a,L a,R b,L b,R", "a:L a:R b:L b:R"),
        ("side", "L R L R", "1 2 3 4"),
        ("id", "1 2 1 2", "1#1 2#2 1#3 2#4"),
        ("L1,L2", "1,1 1,2 1,3 1,4", "1 2 3 4"),
        ("id", "ref #1 //2 %3", "ref #1 //2 %3"),
        ("id", "#0 #1 #2 #3", "#0 #1 #2 #3"),
        ("id,area", "a,1.5 b,2.5 c,1.5 d,2.5", "a b c d"),
        ("id", "{i} {i} {i} {i}", "1 2 3 4"),
        ("n", "{i} {i} {i} {i}", "1 2 3 4"),
        ("", "{i} {i} {i} {i}", "1 2 3 4"),
        ("seconds", "{t} {t} {t} {t}", "1 2 3 4"),
    ],
)
def test_columns_part_curves(header, keys, ids, curves, tmp_path):
    shapes = read(tmp_path, long_table(header, keys, curves))
    assert_array_equal(shapes.curves, curves)
    assert (shapes.table["object"].tolist(), shapes.left_out) == (ids.split(), {})


@PLACINGS
@pytest.mark.parametrize("header", ["", "x,y\n"])
@pytest.mark.parametrize(
    "between",
    [
        "",
        ",",
        "NaN,NaN",
        "NA,NA",
        "# next",
        "x,y",
        "Leaf 2\n\nx,y",
        ">",
        "leaf,2",
        "30",
        "-999,-999",
    ],
)
def test_rows_part_curves(between, header, curves, tmp_path):
    shapes = read(tmp_path, header + f"{between}\n".join(map(rows, curves)))
    assert_array_equal(shapes.curves, curves)
    assert shapes.left_out == {}


@PLACINGS
@pytest.mark.parametrize("head", ["Specimen {n}", "{count}", "{count} 2", "0.5 {count}", "# {n}"])
def test_a_title_or_a_count_may_head_each_curve(head, curves, tmp_path):
    blocks = [
        head.format(n=n, count=len(curve)) + "\n" + rows(curve, "{x} {y}")
        for n, curve in enumerate(curves)
    ]
    assert_array_equal(read(tmp_path, "".join(blocks)).curves, curves)


@pytest.mark.parametrize("index", [True, False])
@pytest.mark.parametrize("curves", [STACKED, np.round(APART).astype(int)])
def test_frames_that_pandas_appends_stay_apart(index, curves, tmp_path):
    for curve in curves:
        pd.DataFrame(curve).to_csv(tmp_path / "t.csv", mode="a", index=index)
    assert_array_equal(read_shapes(tmp_path / "t.csv").curves, curves)


def test_a_stray_empty_row_parts_nothing_wherever_it_is(tmp_path):
    lines = "\n".join(map(rows, STACKED[:2])).splitlines(keepends=True)
    for place in range(len(lines)):
        text = "".join([*lines[:place], "\n", *lines[place:]])
        assert_array_equal(read(tmp_path, text).curves, STACKED[:2], err_msg=str(place))


def test_double_spacing_parts_nothing(tmp_path):
    text = "\n".join(map(rows, STACKED)).replace("\n", "\n\n")
    assert_array_equal(read(tmp_path, text).curves, STACKED)


@pytest.mark.parametrize("name", ["margin", "part"])
def test_a_column_that_changes_along_an_outline_parts_nothing(name, tmp_path):
    thirds = [third for curve in APART[:2] for third in np.split(curve, 3)]
    text = long_table(f"id,{name}", "1,a 1,b 1,c 2,a 2,b 2,c", thirds)
    shapes = read(tmp_path, text)
    assert_array_equal(shapes.curves, APART[:2])
    assert name not in shapes.table


def test_gaps_and_slips_within_a_curve_are_counted(tmp_path):
    lines = long_table("id", "a b", APART[:2]).splitlines(keepends=True)
    lines[9:9] = ["a,NA,NA\n", "a,lost,lost\n", "#a,1.5,2.5\n"]
    shapes = read(tmp_path, "".join(lines) + "c,1,2\n")
    assert_array_equal(shapes.curves, APART[:2])
    counts = {"missing points": 1, "rows that are not points": 1, "points": 2}
    assert shapes.left_out == {"t.csv": counts}


@PLACINGS
@pytest.mark.parametrize("order", ["point", "x"])
def test_sorted_rows_are_put_back_in_order(order, curves, tmp_path):
    (tmp_path / "t.csv").write_text(long_table("id,point", "a,{i} b,{i} c,{i} d,{i}", curves))
    pd.read_csv(tmp_path / "t.csv").sort_values(order).to_csv(tmp_path / "t.csv")
    shapes = read_shapes(tmp_path / "t.csv")
    assert_array_equal(shapes[np.argsort(shapes.names)].curves, curves)


@pytest.mark.parametrize("curves", [APART, STACKED])
def test_outlines_with_nothing_between_them_are_refused(curves, tmp_path):
    text = "x,y\n" + "".join(map(rows, curves))
    with pytest.raises(ValueError, match=r"line 3[123]: .*end one curve.*id_columns="):
        read(tmp_path, text)
    assert len(read(tmp_path, text, id_columns=[]).curves[0]) == 120


@pytest.mark.parametrize("curves", [STACKED, [curve[:15] for curve in APART]])
def test_curves_in_space_with_nothing_between_them_are_refused(curves, tmp_path):
    with pytest.raises(ValueError, match="id_columns="):
        read(tmp_path, "x,y,z\n" + "".join(rows(curve, "{x},{y},{y}") for curve in curves))


def test_a_line_that_doubles_back_is_parted_where_the_other_lines_are(tmp_path):
    curves = [*ARCS, ARCS[-1][::-1] + 1]
    assert_array_equal(read(tmp_path, "\n".join(map(rows, curves))).curves, curves)


@pytest.mark.parametrize("first", range(3))
def test_two_outlines_under_one_class_are_refused(first, tmp_path):
    with pytest.raises(ValueError, match="id_columns="):
        read(tmp_path, long_table("species", "oak oak", STACKED[first : first + 2]))


def test_a_row_of_means_and_a_hole_are_counted(tmp_path):
    shapes = read(tmp_path, rows(APART[0]) + "\n300,320\n")
    assert (len(shapes.curves[0]), shapes.left_out) == (30, {"t.csv": {"points": 1}})
    shapes = read(tmp_path, long_table("id,hole", "1,FALSE 1,TRUE", STACKED[3::-3]))
    assert (len(shapes), shapes.left_out) == (1, {"t.csv": {"holes": 1}})


def test_lobes_and_coils_are_one_curve(tmp_path):
    t = np.linspace(0, 2 * np.pi, 200, endpoint=False)
    eight = np.column_stack([np.sin(t), np.sin(2 * t)])
    dumbbell = np.column_stack([np.sin(t), np.cos(t) * (0.01 + np.sin(t) ** 2)])
    spiral = (1 + t[:, None]) * np.column_stack([np.cos(4 * t), np.sin(4 * t)])
    for curve in (eight, dumbbell, spiral):
        assert_array_equal(read(tmp_path, "x,y\n" + rows(curve)).curves, [curve])


def test_the_columns_that_the_user_names_win(tmp_path):
    text = long_table("id,wing,species,site", "1,a,u,fen 1,b,u,fen 1,c,u,bog 1,d,u,bog")
    shapes = read(
        tmp_path,
        text,
        id_columns="wing",
        label_column=3,
        coordinate_columns=["y", "x"],
        y_direction="down",
    )
    assert_array_equal(shapes.curves, np.flip(APART, axis=2) * (1, -1))
    assert shapes.names.tolist() == ["t.csv:a", "t.csv:b", "t.csv:c", "t.csv:d"]
    assert shapes.labels.tolist() == ["fen", "fen", "bog", "bog"]
    with pytest.raises(ValueError, match=r"label_column= asks for the column 'kind'.*id, wing"):
        read(tmp_path, text, label_column="kind")


@pytest.mark.parametrize(
    ("header", "keys", "labels"),
    [
        ("id,species", "1,oak 2, 3,elm 4,NA", ["oak", "", "elm", ""]),
        ("species,id", ",1 oak,2 ,3 elm,4", ["", "oak", "", "elm"]),
        ("label", "1 2 3 4", ["t"] * 4),
        ("label_id", "a b c d", ["t"] * 4),
        ("CellLabel,treatment", "1,a 2,a 3,b 4,b", ["t"] * 4),
        ("image,label", "a,1 a,2 b,1 b,2", ["t"] * 4),
        ("label,group", "1,a 2,a 3,b 4,b", ["a", "a", "b", "b"]),
        ("id,label", "1,0 2,0 3,1 4,1", ["0", "0", "1", "1"]),
        ("label,id", "0,1 0,2 1,1 1,2", ["0", "0", "1", "1"]),
        ("Label", "a.tif:1 a.tif:2 b.tif:1 b.tif:2", ["t"] * 4),
        ("id,group", "0,0.1 0,0.2 1,1.1 2,2.1", ["t"] * 4),
        ("label", "a b c d", ["a", "b", "c", "d"]),
        ("id,class_id,class_name", "1,0,a 2,0,a 3,1,b 4,1,b", ["a", "a", "b", "b"]),
        ("genus,species", "Q,alba S,alba S,nigra S,S_x", ["Q alba", "S alba", "S nigra", "S_x"]),
    ],
)
def test_labels_are_the_classes(header, keys, labels, tmp_path):
    shapes = read(tmp_path, long_table(header, keys))
    assert_array_equal(shapes.curves, APART)
    assert shapes.labels.tolist() == labels


def test_cells_typed_once_for_each_curve_are_not_inherited(tmp_path):
    tops = ["a,oak,3", "b,,4", "c,oak,", "d,elm,5"]
    blocks = [top + rows(c, ",,,{x},{y}")[2:] for top, c in zip(tops, STACKED, strict=True)]
    shapes = read(tmp_path, "id,species,age,x,y\n" + "".join(blocks))
    assert_array_equal(shapes.curves, STACKED)
    assert shapes.labels.tolist() == ["oak", "", "oak", "elm"]
    assert_array_equal(shapes.table["age"], [3, 4, np.nan, 5])


def test_the_columns_of_each_curve_are_kept(tmp_path):
    text = long_table(
        "id,file,mass,ripe,n", "007,a.jpg,1.5,TRUE,{i} 8,b.jpg,2,FALSE,{i}", APART[:2]
    )
    table = read(tmp_path, text).table
    assert table["picture"].tolist() == ["a.jpg", "b.jpg"]
    expected = {"id": ["007", "8"], "file_2": ["a.jpg", "b.jpg"], "mass": [1.5, 2]}
    assert table.iloc[:, 7:].to_dict("list") == expected | {"ripe": [True, False]}


def test_a_long_table_is_not_held_as_text(tmp_path, monkeypatch):
    block = rows(flower(0, n_points=500), "{{0}},a long name for one class,{x},{y}")
    text = "id,class,x,y\n" + "".join(block.format(n) for n in range(100))
    read(tmp_path, text[:1000].rpartition("\n")[0])  # to compile the kernels
    (tmp_path / "t.csv").write_text(text)
    monkeypatch.setattr(text_module, "_BLOCK", 50_000)
    tracemalloc.start()
    n_curves = len(read_shapes(tmp_path / "t.csv"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (n_curves, peak / 50_000 < 120) == (100, True)


def test_the_size_of_the_blocks_changes_nothing(tmp_path, monkeypatch):
    curves = [flower(n % 4) for n in range(40)]
    keys = " ".join(f"{n // 2},{'LR'[n % 2]},Chêne{n // 8}" for n in range(40))
    (tmp_path / "t.csv").write_bytes(long_table("id,side,class", keys, curves).encode("cp1252"))
    whole = read_shapes(tmp_path / "t.csv")
    monkeypatch.setattr(text_module, "_BLOCK", 1000)
    in_blocks = read_shapes(tmp_path / "t.csv")
    assert_array_equal(in_blocks.curves, curves)
    pd.testing.assert_frame_equal(in_blocks.table, whole.table)
