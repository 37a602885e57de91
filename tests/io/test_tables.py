import numpy as np
import pytest
from numpy.testing import assert_array_equal

from skshape import read_shapes
from tests.io.figures import save_text

KITE = np.array(
    [(1200.5, -10.25), (1310.75, 12.5), (1320.5, 95.125), (1260.25, 140.5), (1190.5, 88.75)]
)


def rows(pattern, points=KITE):
    return "".join(
        pattern.format(*point, i=i + 1) + "\n" for i, point in enumerate(points.tolist())
    )


def read(tmp_path, text, encoding="utf-8"):
    return read_shapes(save_text(tmp_path / "t.csv", text, encoding))


@pytest.mark.parametrize(
    "text",
    [
        *(
            rows(p)
            for p in ("{},{}", "{}, {}", "{}\t{}", "  {}   {} ", "{}|{}", "{},{},,", ",{},{}")
        ),
        *(rows(p).replace(".", ",") for p in ("{};{}", "{}\t{}", "{} {}", '"{}","{}"')),
        rows('"{:,}","{}"'),
        rows("{:e} {:E}"),
        rows("{},{}").replace("\n", "\r\n"),
        rows("{},{}").replace("\n", "\r"),
        rows("{},{}").replace("-", "\u2212"),
        rows("{},{}\n"),
        rows("{},{}").replace("\n", "\n,\n", 2),
        "\ufeffX,Y\n" + rows("{},{}"),
        "Y (mm);X (mm)\n" + rows("{1};{0}"),
        "PosX,PosY,pressure\n" + rows("{},{},0.{i}"),
        "Leaf 3 of 10, picked 2020\n\nx,y\nmm,mm\n" + rows("{},{}"),
        "Specimen 12\n5\n" + rows("{} {}"),
        "# made with 2 passes at 300 dpi\n# x y\n" + rows("{} {}"),
        "sep=;\nx;y\n" + rows("{};{}"),
        "0,1\n" + rows("{},{}"),
        ",0,1\n" + rows("{i},{},{}"),
        '"V1" "V2"\n' + rows('"{i}" {} {}'),
        '"x" "y"\n' + rows('"{i}" {} {}'),
        "id,x,y\n" + rows("{i},{},{}"),
        "x,y\n" + rows("{},{}", KITE[:2]) + "x,y\n" + rows("{},{}", KITE[2:]),
    ],
)
def test_ways_of_saving_one_curve_agree(text, tmp_path):
    shapes = read(tmp_path, text)
    assert_array_equal(shapes.curves, [KITE])
    assert (shapes.closed, shapes.names.tolist(), shapes.left_out) == (True, ["t.csv"], {})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_long_tables_give_names_and_labels(encoding, tmp_path):
    text = (
        "Specimen ID;Species;point;x;y\n"
        + rows("007;Chêne ;{i};{};{}")
        + rows("NA;elm;{i};{};{}", -KITE)
    )
    shapes = read(tmp_path, text, encoding)
    assert_array_equal(shapes.curves, [KITE, -KITE])
    assert shapes.names.tolist() == ["t.csv:007", "t.csv:NA"]
    assert shapes.labels.tolist() == ["Chêne", "elm"]


@pytest.mark.parametrize(
    "text",
    [
        rows("a,{},{}") + rows("b,{},{}", -KITE),
        "wing,x,y\n" + rows("4,{},{}") + rows("2,{},{}", -KITE),
        "class,id,x,y\n" + rows("a,1,{},{}") + rows("b,1,{},{}", -KITE),
        "class,wing,x,y\n" + rows("a,1,{},{}") + rows("a,2,{},{}", -KITE),
        "class,wing,x,y\n" + rows("a,1,{},{}") + rows("b,1,{},{}", -KITE),
        "id,x,y\n" + "".join(f"1,{x},{y}\n2,{-x},{-y}\n" for x, y in KITE),
        "id,x,y\na" + rows(",{},{}") + "b" + rows(",{},{}", -KITE),
        "point,x,y\n" + rows("{i},{},{}") + rows("{i},{},{}", -KITE),
        rows("1 {i} {} {}") + rows("2 {i} {} {}", -KITE),
        rows("{} {}") + "\n" + rows("{} {}", -KITE),
        "0.5 5\n" + rows("{} {}") + "0.5 5\n" + rows("{} {}", -KITE),
    ],
)
def test_ways_of_parting_curves_agree(text, tmp_path):
    assert_array_equal(read(tmp_path, text).curves, [KITE, -KITE])


def test_a_helix_is_open_and_in_space(tmp_path):
    turns = np.linspace(0, 9, 40)
    helix = np.column_stack([np.cos(turns), np.sin(turns), turns])
    shapes = read(tmp_path, rows("{!r} {!r} {!r}", helix))
    assert_array_equal(shapes.curves, [helix])
    assert shapes.closed is False


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y\n0,0\n\n1,\n2,5\n", "line 4: .*empty cell"),
        ("NaN,1\n" + rows("{},{}"), "line 1: .*'NaN'"),
        ("x,y\n" + rows("{},{}") + "Total,12\n", "line 7: .*'Total'"),
        (rows("{i},{},{}"), "column 1 could be a coordinate.*coordinate_columns="),
        (rows("{},{}").replace(".", ","), "4 columns of numbers"),
        ("1,200\t981\n1,855\t965\n861\t949\n", "line 1: .*decimals or thousands"),
        ("x1,y1,x2,y2\n0,1,2,3\n4,5,6,7\n0,1,2,3\n", "2 columns for x"),
        ("id,class,x,y\n1,oak,0,0\n1,Oak,4,0\n1,oak,4,4\n1,oak,0,4\n", "line 3: no other row"),
        ('id,x,y\n"a,0,0\na,1,0\na,1,1\n', "line 2: a quotation mark"),
        (rows("{},{}", np.random.default_rng(0).random((60, 2))), "unordered"),
        ("x,y\n", "no rows"),
    ],
)
def test_bad_tables_are_explained(text, message, tmp_path):
    with pytest.raises(ValueError, match=rf"t\.csv: .*{message}"):
        read(tmp_path, text)
