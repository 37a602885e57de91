import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from skshape import read_shapes
from skshape.io import write_shapes
from tests.io.figures import save_text

WEDGE = [[1.5, 1], [9, 1], [1.5, 7]]
POINTS = "POINTS=3\n1.5 1\n9 1\n1.5 7\n"
OUTLINE = f"LM=0\nOUTLINES=1\n{POINTS}"


def read(tmp_path, text):
    return read_shapes(save_text(tmp_path / "s.tps", text))


@pytest.mark.parametrize(
    ("text", "scale"),
    [
        (OUTLINE, 1),
        (OUTLINE + "SCALE=\n", 1),
        (OUTLINE + "ID=a\nSCALE=0.5", 0.5),
        (OUTLINE.replace(".", ",") + "SCALE=0,5\n", 0.5),
        (OUTLINE.lower().replace("=", " = ") + "Scale=2\n\x1a", 2),
        ("My wings\n" + OUTLINE.replace("\n", " \r\n\r\n").replace(" 1", "\t1"), 1),
        (OUTLINE.replace(" ", ","), 1),
        (OUTLINE.removeprefix("LM=0\n") + "COMMENT=a=b\nVARIABLES=sex=f\n", 1),
    ],
)
def test_ways_of_saving_an_outline_agree(text, scale, tmp_path):
    shapes = read(tmp_path, text)
    assert_allclose(shapes.curves, [np.multiply(WEDGE, scale)])
    assert (shapes.closed, shapes.left_out) == (True, {})


def test_each_curve_is_named_and_has_its_landmarks(tmp_path):
    arc = "POINTS=3\n0 0\n1 1\n2 1\n"
    specimen = f"LM=1\n5 5\nCURVES=2\n{arc}{arc}"
    shapes = read(tmp_path, f"{specimen}ID=a\nSCALE=2\n{specimen}IMAGE=C:\\x\\b.jpg\n")
    assert shapes.names.tolist() == ["s.tps:a:1", "s.tps:a:2", "s.tps:b:1", "s.tps:b:2"]
    assert [curve[-1, 0] for curve in shapes.curves] == [4, 4, 2, 2]
    assert shapes.closed is False
    assert_array_equal(shapes.landmarks, [[[10, 10]]] * 2 + [[[5, 5]]] * 2)
    assert list(shapes.left_out["s.tps"].values()) == [1]


def test_keywords_and_variables_are_columns(tmp_path):
    text = "".join(
        f"{OUTLINE}IMAGE=B{n}.jpg\nID={n}\nVARIABLES=sex={sex}, age={n}.5\n"
        for n, sex in enumerate("fm")
    )
    path = save_text(tmp_path / "s.tps", text)
    shapes = read_shapes(path, label_column="sex", y_direction="down")
    columns = shapes.table[["picture", "ID", "label", "age"]]
    assert columns.to_numpy().tolist() == [["B0.jpg", 0, "f", 0.5], ["B1.jpg", 1, "m", 1.5]]
    assert_array_equal(shapes.curves[0], np.multiply(WEDGE, (1, -1)))
    with pytest.raises(ValueError, match="label_column='site'"):
        read_shapes(path, label_column="site")


def test_missing_landmarks_keep_their_place_and_a_bare_specimen_is_counted(tmp_path):
    shapes = read(tmp_path, f"LM=2\n-1 -1\n3 4\nOUTLINES=1\n{POINTS}LM=1\n3 4\n")
    assert_array_equal(shapes.landmarks, [[[np.nan, np.nan], [3, 4]]])
    assert shapes.left_out["s.tps"] == {"missing landmarks": 1, "specimens without a curve": 1}


def test_a_file_from_the_first_release_keeps_its_names(tmp_path):
    shapes = read(tmp_path, OUTLINE + 'ID=a\nCOMMENT=skshape {"name": "a", "label": "b"}\n')
    assert (shapes.names[0], shapes.labels[0], shapes.closed) == ("a", "b", True)


def test_curves_are_written_as_landmarks_without_exponents(tmp_path):
    write_shapes(tmp_path / "a.tps", [[(0, 0), (4, 0), (4, 4), (0, 4)]], n_landmarks=8)
    assert (tmp_path / "a.tps").read_text().startswith("LM=8\n0.0 0.0\n2.0 0.0\n4.0 0.0\n")
    write_shapes(tmp_path / "a.tps", [[(1.5e-7, 0), (4, 2)]], y_direction="down")
    assert (tmp_path / "a.tps").read_text().startswith("LM=2\n0.00000015 0.0\n4.0 -2.0\n")


@pytest.mark.parametrize("n_dims", [2, 3])
def test_ktch_reads_what_is_written(n_dims, tmp_path, rng):
    read_tps = pytest.importorskip("ktch.io").read_tps
    curves = rng.normal(size=(2, 5, n_dims)) * [1e-9, 1e18, 1][:n_dims]
    write_shapes(tmp_path / "a.tps", curves, names=["a b", "c"], labels=["x=1", "y"])
    specimens = read_tps(tmp_path / "a.tps")
    assert_array_equal([specimen.landmarks for specimen in specimens], curves)
    assert [specimen.specimen_name for specimen in specimens] == ["a b", "c"]


def test_repeated_ids_get_distinct_names(tmp_path):
    assert read(tmp_path, f"{OUTLINE}ID=0\n" * 2).names.tolist() == ["s.tps:0#1", "s.tps:0#2"]


@pytest.mark.parametrize(
    "mark", ["-1 -1", "-1.00000 -1.00000", "-999 -999", "NA NA", "nan 3", "? ?"]
)
def test_missing_points_are_counted(mark, tmp_path):
    shapes = read(tmp_path, OUTLINE.replace("=3\n", f"=4\n{mark}\n"))
    assert_array_equal(shapes.curves, [WEDGE])
    assert shapes.left_out == {"s.tps": {"missing points": 1}}


def test_minus_one_is_a_point_among_negative_coordinates(tmp_path):
    shapes = read(tmp_path, "LM=0\nOUTLINES=1\nPOINTS=4\n-1 -1\n1 -1\n1 1\n-1 1\n")
    assert len(shapes.curves[0]) == 4


def test_landmarks_along_an_outline_are_that_outline(tmp_path):
    angles = np.linspace(0, 2 * np.pi, 30, endpoint=False)
    shapes = read(tmp_path, "LM=30\n" + "".join(f"{np.cos(a)} {np.sin(a)}\n" for a in angles))
    assert (shapes.closed, len(shapes.curves[0])) == (True, 30)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (OUTLINE.replace("=3", "=4"), "line 3: it promises 4 points; 3 follow"),
        (OUTLINE.replace("=3", "=2"), "line 6: .*promises only 2"),
        (OUTLINE.replace("=3", "=99999999999"), "line 3: POINTS= needs a count"),
        (OUTLINE.replace("OUTLINES=1", "OUTLINES=2"), "line 2: OUTLINES=2, but 1"),
        (OUTLINE.replace("9 1", "9 x"), "line 5: 'x' is not a number"),
        (OUTLINE.replace("9 1", "9 inf"), "line 5: 'inf' is not a number"),
        (OUTLINE.replace("9 1", "9 1 1"), "line 5: .* is not a point"),
        (OUTLINE + "SCALE=0\n", "line 7: SCALE= must be above 0"),
        (OUTLINE + "SCALE=1\nSCALE=2\n", "line 8: a second SCALE="),
        (OUTLINE + 'COMMENT=skshape {"name": 1}', "line 7: the name or label is damaged"),
        ("LM=0\nOUTLINES=1\nCHAIN=12\n", "line 3: CHAIN= is not read"),
        ("LM=3\n0 0\n1 0\n1 1\n", "landmarks .* but no CURVES="),
        ("", "no LM= line"),
    ],
)
def test_errors_give_the_line(text, message, tmp_path):
    with pytest.raises(ValueError, match=rf"s\.tps: .*{message}"):
        read(tmp_path, text)
