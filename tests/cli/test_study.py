"""A study from files and a specimen table."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageDraw

import skshape
from skshape.cli import main
from skshape.cli.flags import in_flags
from tests.figures import flower

QUICK = "--n-points 16 --no-mirror"
TABLE = "flowers --table plants.csv --on ID"


@pytest.fixture(autouse=True)
def plants(folder):
    rows = np.arange(12)
    table = {"ID": rows, "plant": rows // 2, "lobes": 3 + rows // 4, "height": 0.5 + rows // 4}
    table["=kind"] = ["odd"] * 4 + ["even"] * 4 + ["odd"] * 3 + [None]
    pd.DataFrame(table)[::-1].to_csv("plants.csv", index=False)


def draw_fields(folder, n_lobes, n_fields, rng):
    Path(folder).mkdir()
    for field in range(n_fields + 2):
        image = Image.new("I;16", (330, 120))
        for cell in range(3 if field < n_fields else 0):
            points = [60 + 105 * cell, 60] + 30 * flower(n_lobes, rng)
            ImageDraw.Draw(image).polygon(list(map(tuple, points)), fill=cell + 1)
        image.save(f"{folder}/field-{field}.png")


def test_two_folders_of_label_images_with_empty_fields_are_two_classes(run, rng):
    draw_fields("control", 3, 3, rng)
    draw_fields("treated", 5, 3, rng)
    [row] = run(f"evaluate control treated {QUICK} --predictions each.csv --format json")
    assert (row["n_classes"], row["n_curves"], row["n_groups"]) == (2, 18, 6)
    assert row["recall_control"] == row["recall_treated"] == 1
    each = pd.read_csv("each.csv")
    assert each.groupby(each.name.str.split(":").str[0]).fold.nunique().tolist() == [1] * 6


def test_one_picture_for_each_class_is_refused_unless_pictures_may_be_split(run, rng, capsys):
    draw_fields("control", 3, 1, rng)
    draw_fields("treated", 5, 1, rng)
    message = run("evaluate control treated", 1)
    assert "each lie in one group" in message
    assert "--split-pictures" in message
    assert run(f"evaluate control treated {QUICK} --split-pictures").n_groups[0] == 6
    assert main(["fit", "control", "treated", "-o", "model"]) == 0
    assert "warning: The classifier is not tuned" in capsys.readouterr().err


def test_labels_and_groups_come_from_the_table(run):
    [row] = run(f"evaluate {TABLE} --label lobes --groups plant {QUICK} --format json")
    assert (row["n_groups"], row["recall_3"]) == (6, 1)
    assert row["kept_together"].startswith("curves of one plant")
    assert run(f"fit {TABLE} --label =kind -o model {QUICK}").n_curves[0] == 11
    table = run(f"predict model {TABLE}").set_index("ID").sort_index()
    assert table.label[:11].tolist() == table["'=kind"][:11].tolist()


def test_a_column_of_measurements_is_a_regression(run):
    summary = run(f"evaluate {TABLE} --label height {QUICK} --report --predictions each.json")
    assert summary.r2[0] > 0.7
    assert "Predicted against true" in Path("skshape-report.html").read_text("utf-8")
    each = pd.read_json("each.json")
    assert np.abs(each.predicted - each.height).max() < 1
    assert "r2" in run(f"evaluate {TABLE} --label lobes --regression {QUICK}")


def test_scores_stand_beside_the_table(run):
    table = run(f"explore {TABLE} --by lobes --permutations 9")
    assert (table.height == table.lobes - 2.5).all()
    assert "lobes_2" not in table


def test_measurements_stand_beside_the_table(run):
    table = run(f"measure {TABLE}").set_index("ID")
    assert table.groupby("lobes").circularity.mean().is_monotonic_decreasing
    pixels = np.count_nonzero(Image.open("flowers/four/5.png"))
    assert table.area[5] == pytest.approx(pixels, abs=1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--label colour", "no column 'colour'"),
        ("--groups site", "--groups: there is no column 'site'"),
        ("--groups =kind", "empty for 1 of 12"),
        ("--groups plant --folds 7", "Too few groups for 7 folds"),
        ("--groups lobes", "each lie in one group"),
        ("--on plant", "has no row for 6 of 12"),
        ("--on nothing", "as --on"),
        ("--predictions same --report same", "two outputs"),
    ],
)
def test_each_mistake_in_a_study_is_named(run, options, message):
    assert message in run(f"evaluate {TABLE} {options}", 1)


def test_reading_options_reach_the_reader(run):
    rows = [f"{x},{y},{kind},{kind}" for kind in "ab" for x, y in [(0, 0), (4, 0), (4, 3)]]
    Path("points.csv").write_text("\n".join(["v,u,part,kind", *rows]))
    line = "measure points.csv --coordinate-columns u 0 --id-columns part --label-column kind"
    table = run(f"{line} --y-direction down --closed")
    assert table.label.tolist() == ["a", "b"]
    assert table[["centroid_x", "centroid_y"]].mean().tolist() == pytest.approx([1, -8 / 3])


def test_convert_writes_landmarks_for_r(run):
    run("convert flowers --n-landmarks 20 out.tps")
    assert {len(curve) for curve in skshape.read_shapes("out.tps").curves} == {20}


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ('Pass id_columns=["plant", "leaf no"].', 'Pass --id-columns plant "leaf no".'),
        ("Pass id_columns=[] or keep_cut=True.", 'Pass --id-columns "" or --keep-cut.'),
        (
            "Try coordinate_columns=[1, 2], or label_column=.",
            "Try --coordinate-columns 1 2, or --label-column.",
        ),
        ('objects="pieces" or y_direction="down"', "--objects pieces or --y-direction down"),
        ("data/on=off.csv: no", "data/on=off.csv: no"),
    ],
)
def test_messages_name_flags(message, expected):
    assert in_flags(message) == expected
