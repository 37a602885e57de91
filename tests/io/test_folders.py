import dataclasses
import json
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from skshape import read_shapes
from skshape.curves import check_curves
from skshape.io import write_shapes
from tests.io.figures import as_bytes, distances, letter_f, save_image, save_text

SQUARE = [[0, 0], [4, 0], [4, 4], [0, 4], [0, 0]]
LINE = [[0, 0], [3, 1], [9, 0]]


def fill(folder, *names):
    for index, name in enumerate(names):
        save_image(folder / name, as_bytes(np.pad(letter_f(), index)))
    return folder


def test_labels_come_from_the_name_before_a_number(tmp_path):
    names = [
        "7.png",
        "apple-2.gif",
        "apple-12.gif",
        "device0-1.png",
        "sea_snake_03.PNG",
        "x (2).png",
    ]
    shapes = read_shapes(fill(tmp_path, *names))
    assert shapes.names.tolist() == names
    assert shapes.labels.tolist() == ["7", "apple", "apple", "device0", "sea_snake", "x"]


def test_subfolders_give_labels_and_tell_like_names_apart(tmp_path):
    shapes = read_shapes(fill(tmp_path, "elm/leaf-1.png", "oak/leaf-1.png"))
    assert shapes.labels.tolist() == ["elm", "oak"]
    assert shapes.names.tolist() == ["elm/leaf-1.png", "oak/leaf-1.png"]


@pytest.mark.parametrize(
    ("files", "source", "labels"),
    [
        ("on/f1.png off/f2.png", "on off", "on off"),
        ("on/f1.png off/f2.png", "on/f1.png off/f2.png", "on off"),
        ("on/f1.png off/f2.png __MACOSX/f3.png", "*/*.png", "off on"),
        ("on/f1.png off/f2.png", "**", "off on"),
        ("on/f1.png off/f2.png Thumbs.db/f3.png", "*", "off on"),
        ("on/masks/f1.png off/masks/f2.png", "on/masks off/masks", "on off"),
        ("a/x/on/f1.png b/off/f2.png", "a/x/on b/off", "on off"),
        ("a/on/f1.png b/on/f2.png", "a/on/ b/on/", "a b"),
        ("on/p1/f1.png off/p1/f2.png", "on off", "on/p1 off/p1"),
        ("test/f1.png control/f2.png", "test control", "test control"),
        ("train/oak/f1.png test/elm/f2.png", "train test", "oak elm"),
        ("train/oak-1.png test/elm-2.png", "train test", "oak elm"),
        ("all/oak-1.png all/elm-2.png", "all/*.png", "elm oak"),
        ("all/oak-1.png elm-2.png", "all elm-2.png", "oak elm"),
        ("Citation/1.png README/1.png .308/1.png", ".", ".308 Citation README"),
        ("[a]/oak-1.png a/elm-1.png", "[a]", "oak"),
    ],
)
def test_the_folders_that_are_given_are_the_classes(files, source, labels, tmp_path, monkeypatch):
    monkeypatch.chdir(fill(tmp_path, *files.split()))
    assert read_shapes(source.split()).labels.tolist() == labels.split()


def test_data_named_like_a_licence_is_read(tmp_path):
    np.savetxt(tmp_path / "citation-1.txt", SQUARE)
    np.savetxt(tmp_path / "learjet-1.txt.gz", SQUARE)
    save_text(tmp_path / "LICENSE.txt", "Copyright 2020, all rights reserved")
    save_text(tmp_path / "README.md", "Jets")
    for source in (tmp_path, sorted(tmp_path.iterdir())):
        shapes = read_shapes(source)
        assert (shapes.labels.tolist(), shapes.left_out) == (["citation", "learjet"], {})


def test_a_photograph_beside_its_masks_is_not_read_again(tmp_path):
    shapes = read_shapes(fill(tmp_path, "a.tif", "a_cp_masks.png", "b.tif"))
    assert shapes.names.tolist() == ["a_cp_masks.png", "b.tif"]
    assert shapes.left_out == {"a.tif": {"photographs with masks": 1}}


def test_an_empty_field_of_view_is_counted(tmp_path):
    save_image(fill(tmp_path, "a.png") / "b.png", np.zeros((9, 9), np.uint8))
    assert read_shapes(tmp_path).left_out == {"b.png": {"blank pictures": 1}}


def test_clutter_is_not_data_and_other_files_are_counted(tmp_path):
    fill(tmp_path, "a.png", ".hidden/b.png", "__MACOSX/c.png")
    for name in (
        ".DS_Store",
        "._a.png",
        "Thumbs.db",
        "README.txt",
        "LICENSE",
        "notes.txt",
        "x.pdf",
    ):
        save_text(tmp_path / name, "Leaves picked in 2020, 12 a tree")
    save_text(tmp_path / "sizes.csv", "file,width,height\na.png,3,4\nb.png,5,6\nc.png,9,1\n")
    (tmp_path / "loop").symlink_to(tmp_path)
    shapes = read_shapes(tmp_path)
    assert shapes.names.tolist() == ["a.png"]
    assert shapes.left_out == {
        "notes.txt": {"files without shapes": 1},
        "sizes.csv": {"tables of specimens": 1},
        "x.pdf": {"files of other formats": 1},
    }


def test_annotated_photographs_are_not_masks(tmp_path, rng):
    save_image(tmp_path / "p.jpg", rng.integers(0, 256, (40, 40, 3), np.uint8))
    document = {"imagePath": "..\\x\\p.JPG", "shapes": [{"label": "fig", "points": SQUARE}]}
    save_text(tmp_path / "p.json", json.dumps(document))
    shapes = read_shapes(tmp_path)
    assert shapes.labels.tolist() == ["fig"]
    assert shapes.left_out == {"p.jpg": {"photographs with annotations": 1}}


@pytest.mark.parametrize("n_bytes", [0, 30, 80])
def test_an_unreadable_file_stops_the_run_unless_skipped(n_bytes, tmp_path):
    fill(tmp_path, "a.png", "b.png")
    (tmp_path / "b.png").write_bytes((tmp_path / "b.png").read_bytes()[:n_bytes])
    with pytest.raises(ValueError, match=r'b\.png: .*on_error="skip"'):
        read_shapes(tmp_path)
    shapes = read_shapes(tmp_path, on_error="skip")
    assert (shapes.names.tolist(), list(shapes.left_out)) == (["a.png"], ["b.png"])
    assert "b.png" in shapes.summary()


def test_among_tables_an_empty_file_is_counted_and_a_garbled_one_is_unreadable(tmp_path):
    save_text(tmp_path / "a.txt", "0 0\n4 0\n4 4\n")
    save_text(tmp_path / "b.txt", "0 O\n4 O\n")
    with pytest.raises(ValueError, match=r"b\.txt: it has no rows"):
        read_shapes(tmp_path)


def test_jobs_and_progress_change_nothing(tmp_path, capsys):
    fill(tmp_path, *(f"f-{index}.png" for index in range(5)))
    plain = read_shapes(tmp_path)
    assert capsys.readouterr() == ("", "")
    threaded = read_shapes(tmp_path, n_jobs=2, progress=True)
    assert_array_equal(threaded.curves, plain.curves)
    assert "5/5" in capsys.readouterr().err


def test_the_record_is_frozen_and_brief(tmp_path):
    shapes = read_shapes([str(fill(tmp_path, "a-1.png", "b-1.png")), letter_f()])
    assert repr(shapes) == "<Shapes: 3 closed 2-D curves with 3 labels>"
    assert shapes.summary() == "Read 3 closed 2-D curves with 3 labels. Nothing was left out."
    with pytest.raises(dataclasses.FrozenInstanceError):
        shapes.closed = False


@pytest.mark.parametrize(
    ("n_lines", "closed", "is_closed", "lengths"),
    [
        (1, "auto", True, [4, 4]),
        (3, "auto", False, [3, 3, 3, 5, 5]),
        (1, False, False, [3, 5, 5]),
        (3, True, True, [4, 4]),
    ],
)
def test_mixed_lines_and_outlines(n_lines, closed, is_closed, lengths, tmp_path):
    write_shapes(tmp_path / "lines.csv", [LINE] * n_lines, closed=False)
    write_shapes(tmp_path / "squares.csv", [SQUARE[:4]] * 2)
    shapes = read_shapes(tmp_path, closed=closed)
    assert (shapes.closed, list(map(len, shapes.curves))) == (is_closed, lengths)
    counted = {"lines.csv": {"open lines among outlines": n_lines}}
    assert shapes.left_out == (counted if is_closed else {})


def test_a_straight_line_among_tables_of_outlines_is_not_joined_up(tmp_path):
    for name, curve in {"a": SQUARE, "b": SQUARE, "bar": [*LINE, [15, 0]]}.items():
        np.savetxt(tmp_path / f"{name}.txt", curve)
    assert read_shapes(tmp_path).left_out == {"bar.txt": {"open lines among outlines": 1}}


def test_a_long_closing_edge_is_spelt_out(tmp_path):
    arc = np.column_stack([np.linspace(-1, 1, 50), 0.2 * np.sin(np.linspace(0, np.pi, 50))])
    write_shapes(tmp_path / "arc.tps", [arc], closed=False)
    shapes = read_shapes(tmp_path, closed=True)
    assert_array_equal(check_curves(shapes.curves, closed=True), [[*arc, arc[0]]])


def test_other_faults_name_their_cause(tmp_path):
    with pytest.raises(FileNotFoundError, match="nowhere"):
        read_shapes(tmp_path / "nowhere")
    with pytest.raises(ValueError, match="No curves"):
        read_shapes(tmp_path)
    with pytest.raises(ValueError, match="objects must be one of"):
        read_shapes(letter_f(), objects="all")
    with pytest.raises(ValueError, match=r"a\.xlsx: its format is not known.*\.csv"):
        read_shapes(save_text(tmp_path / "a.xlsx", ""))
    write_shapes(tmp_path / "space.csv", [np.eye(3)])
    with pytest.raises(ValueError, match=r"space\.csv is 3-D, but flat\.png is 2-D"):
        read_shapes(fill(tmp_path, "flat.png"))


def test_a_missing_extra_gives_its_install_command(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "svgelements", None)
    with pytest.raises(ImportError, match=r'pip install "\.\[svg\]"'):
        read_shapes(save_text(tmp_path / "a.svg", "<svg/>"), on_error="skip")


def test_masks_need_no_other_format():
    code = (
        "import sys, skshape; skshape.read_shapes([[0, 0, 0, 0], [0, 1, 1, 0], [0, 0, 0, 0]]);"
        "print({'PIL', 'shapely', 'roifile', 'svgelements', 'skshape.io.tables.curves'}"
        " & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_sparse_fields_are_read_like_the_crowded_ones_beside_them():
    def field(*columns):
        return np.any([distances((60, 200), (30, column)) < 12 for column in columns], axis=0)

    crowded, pair, cut = field(30, 80, 130), field(30, 80), field(198)
    shapes = read_shapes([crowded, pair, cut, crowded])
    assert shapes.table["file"].value_counts(sort=False).tolist() == [3, 2, 3]
    assert list(shapes.left_out) == ["mask-2"]
    kept = read_shapes([crowded, cut, crowded], keep_cut=True)
    assert "at a picture's edge: 1" in kept.summary()
    assert len(read_shapes([crowded, cut, field(30)])) == 5
    with pytest.raises(ValueError, match="mask-0: it could be one object or several"):
        read_shapes([pair, field(30)])
