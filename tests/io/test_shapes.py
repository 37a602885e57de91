import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from skshape import read_shapes
from skshape.io import Shapes, write_shapes
from tests.io.figures import letter_f, save_image, save_text
from tests.io.outlines import long_table, read

COLUMNS = ["name", "label", "file", "picture", "object", "touches_border", "n_holes"]


@pytest.fixture
def flakes(tmp_path):
    """As tpsDig saves them: the ids count from 0, and the specimens are named by their pictures."""
    specimens = [
        f"LM=1\n{n} 2\nOUTLINES=1\nPOINTS=3\n0 0\n{n + 1} 0\n0 3\nIMAGE=C:\\b\\{name}.jpg\nID={n}\n"
        for n, name in enumerate(["B1", "B1.5", "007"])
    ]
    return read_shapes(save_text(tmp_path / "flakes.tps", "".join(specimens)))


def test_every_record_has_a_table(tmp_path):
    bare = Shapes([np.eye(2)], np.array([""]), np.array(["a"]), True, {})
    assert (list(bare.table), bare.landmarks) == (COLUMNS, None)
    assert bare.table["label"].isna().all()
    table = read_shapes(save_image(tmp_path / "f-1.png", letter_f())).table
    assert table.loc[0, COLUMNS[:5]].tolist() == ["f-1.png", "f", "f-1.png", "f-1.png", "1"]


@pytest.mark.parametrize(
    "rows",
    [
        [0, 2],
        np.array([0, -1]),
        slice(None, None, 2),
        [True, False, True],
        pd.Series([True, None, True], dtype="boolean"),
        ["flakes.tps:0", "flakes.tps:2"],
    ],
)
def test_ways_of_choosing_rows_agree(rows, flakes):
    chosen = flakes[rows]
    assert [curve[1, 0] for curve in chosen.curves] == [1, 3]
    assert_array_equal(chosen.landmarks, [[[0, 2]], [[2, 2]]])
    assert chosen.table["ID"].to_dict() == {0: 0, 1: 2}
    assert chosen.table["name"].tolist() == chosen.names.tolist()


def test_a_wrong_choice_of_rows_is_refused(flakes):
    assert (len(flakes[1]), len(flakes[[]])) == (1, 0)
    with pytest.raises(IndexError):
        flakes[[True, False]]
    with pytest.raises(KeyError, match="No curve is named ID"):
        flakes["ID"]


@pytest.mark.parametrize(
    "keys",
    [
        ["007", "B1", "B1.5"],
        [7, "B1 ", "B1.5"],
        ["007.png", "B1.PNG", "B1.5.png"],
        [2.0, 0.0, 1.0],
        ["flakes.tps:2", "flakes.tps:0", "flakes.tps:1"],
    ],
)
def test_a_join_finds_the_key_that_matches_every_curve(keys, flakes):
    table = pd.DataFrame({"ID": keys, "mass": [3.5, 1.0, 2.0]})
    for given in (table, table.set_index("ID")):
        assert flakes.join(given, on="ID").table["mass"].tolist() == [1, 2, 3.5]
    assert "mass" not in flakes.table


@pytest.mark.parametrize(
    "text",
    [
        "ID,mass,site\n007,3.5,NA\nB1,1,fen\nB1.5,2,bog\n",
        "ID,mass,site\n007,3.5,,\nB1,1,fen,\nB1.5,2,bog,\n",
        "\ufeffMy dig, 2020\r\n\r\nID;mass;site\r\n007;3,5;\r\nB1;1;fen\r\n;;\r\nB1.5;2;bog \r\n",
        '"ID" "mass" "site"\n"1" "007" 3.5 NA\n"2" "B1" 1 "fen"\n"3" "B1.5" 2 "bog"\n',
    ],
)
def test_ways_of_saving_a_specimen_table_agree(text, flakes, tmp_path):
    joined = flakes.join(save_text(tmp_path / "t.csv", text), on="ID")
    assert joined.table["mass"].tolist() == [1, 2, 3.5]
    assert joined.label_by("site").labels.tolist() == ["fen", "bog", ""]
    assert joined.left_out == {}


@pytest.mark.parametrize("masses", ['"1,200.5";"1,300";7.25', "1.200,5;1.300;7,25"])
def test_a_specimen_table_may_group_thousands(masses, flakes, tmp_path):
    lines = [f"{id};{mass}" for id, mass in enumerate(masses.split(";"))]
    joined = flakes.join(save_text(tmp_path / "t.csv", "\n".join(["ID;mass", *lines])), on="ID")
    assert joined.table["mass"].tolist() == [1200.5, 1300, 7.25]


@pytest.mark.parametrize(
    ("keys", "on", "message"),
    [
        (["B1", "B1.5", "B9"], "ID", r"no row for 1 of 3 curves.*picture: flakes\.tps:2"),
        (["B1", "B1.5", "007", "B1"], "ID", "several rows for B1 "),
        (["B1"], "id", "no column 'id'.*on=: ID"),
    ],
)
def test_rows_that_do_not_match_are_named(keys, on, message, flakes):
    with pytest.raises(ValueError, match=message):
        flakes.join(pd.DataFrame({"ID": keys}), on=on)


def test_a_key_column_may_differ_in_case(flakes):
    table = pd.DataFrame({"id": [2, 1, 0], "mass": [5, 6, 7]})
    assert flakes.join(table, on="id").table["mass"].tolist() == [7, 6, 5]


def test_spare_rows_are_named_and_a_label_column_labels(flakes):
    table = pd.DataFrame({"ID": ["B1", "B1.5", "B9"], "label": ["a", None, "c"], "name": "Ox"})
    joined = flakes[:2].join(table, on="ID")
    assert (joined.labels.tolist(), joined.table["name_2"].tolist()) == (["a", ""], ["Ox"] * 2)
    assert joined.left_out == {"the table": {"rows that match no curve: B9": 1}}


def test_the_objects_of_a_picture_share_its_row_or_have_their_own():
    cells = np.pad(np.kron([[1, 0, 2]], np.ones((5, 5), int)), 2)
    shapes = read_shapes([cells, cells])
    wells = pd.DataFrame({"field": ["mask-1", "mask-0"], "dose": [5, 0]})
    assert shapes.join(wells, on="field").table["dose"].tolist() == [0, 0, 5, 5]
    each = pd.DataFrame({"picture": ["mask-1"] * 2 + ["mask-0"] * 2, "object": [2, 1] * 2})
    joined = shapes.join(each.assign(n=range(4)), on=["picture", "object"])
    assert joined.table["n"].tolist() == [3, 2, 1, 0]


def test_a_record_is_written_whole(flakes, tmp_path):
    joined = flakes.join(pd.DataFrame({"ID": ["B1", "B1.5", "007"], "mass": [1.5, 2, None]}), "ID")
    write_shapes(tmp_path / "out.tps", joined)
    back = read_shapes(tmp_path / "out.tps")
    assert_array_equal(back.landmarks, flakes.landmarks)
    assert_array_equal(back.curves, flakes.curves)
    columns = ["name", "label", "picture", "ID", "mass"]
    pd.testing.assert_frame_equal(back.table[columns], joined.table[columns], check_dtype=False)


def test_a_table_written_as_csv_cannot_pass_for_coordinates_or_labels(flakes, tmp_path):
    columns = {"X": [1.5, 2, 3], "z": [1, 2, 3], "class": ["=1", "b", "c"], "ripe": [True] * 3}
    write_shapes(tmp_path / "out.csv", flakes, table=flakes.table.assign(**columns))
    back = read_shapes(tmp_path / "out.csv")
    assert_array_equal(back.curves, flakes.curves)
    assert back.table[["X", "z_2", "class", "ripe"]].T.to_numpy().tolist() == [*columns.values()]
    same = ["name", "label", "picture"]
    pd.testing.assert_frame_equal(back.table[same], flakes.table[same])


def test_all_the_flakes_join_in_one_line(shared):
    folder = shared / "data/backed_flakes"
    shapes = read_shapes(folder / "2D-Upper-view.TPS").join(folder / "Attributes data.csv", on="ID")
    assert (shapes.table["ID"] + ".jpg" == shapes.table["picture"]).sum() == 139
    assert shapes.table.loc[1, "WEIGHT"] == 32.78


def test_pictures_may_be_numbered_in_the_file_or_named_in_the_table(tmp_path):
    numbered = read(tmp_path, long_table("ImageNumber,cell", "1,1 1,2 2,1 2,2"))
    assert numbered.table["picture"].tolist() == list("1122")
    plain = read(tmp_path, long_table("id,image_width", "a,9 b,9 c,8 d,8"))
    assert plain.table["picture"].isna().all()
    table = pd.DataFrame({"id": list("abcd"), "picture": list("ppqq")})
    assert plain.join(table, on="id").table["picture"].tolist() == list("ppqq")
