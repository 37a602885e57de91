import csv
import os
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from skshape import read_shapes
from skshape.curves import check_curves
from skshape.io import atomic_write, protect_cell, write_shapes
from skshape.io.cells import restore_cell

WEDGE = [(0, 0), (4, 0), (0, 3)]
AWKWARD = [
    "",
    " ",
    "=1+1",
    "'=1",
    "NA",
    "007",
    "a;1;2;b",
    '"',
    "# x",
    "<script>",
    "x",
    "LM=0",
    "1,5",
]
TEXTS = st.sampled_from(AWKWARD) | st.text(
    st.characters(
        exclude_categories=["Cc", "Cs"], exclude_characters="\ufffe\uffff", include_characters="\t"
    ),
    max_size=8,
)


@st.composite
def collections(draw, dimensions):
    numbers = st.floats(-1e9, 1e9) | st.integers(-2, 2).map(float)
    points = st.tuples(*[numbers] * draw(st.sampled_from(dimensions)))
    curve = st.lists(points, min_size=2, max_size=8).map(np.array)
    curves = draw(
        st.lists(curve.filter(lambda c: np.ptp(c, axis=0).max() > 1e-9), min_size=1, max_size=4)
    )
    texts = st.none() | st.lists(TEXTS, min_size=len(curves), max_size=len(curves))
    return curves, draw(texts), draw(texts), draw(st.booleans())


@pytest.mark.parametrize("suffix", ["csv", "tps", "svg"])
@settings(max_examples=80, deadline=None, derandomize=True, database=None)
@given(data=st.data())
def test_what_is_written_is_read_back(suffix, tmp_path_factory, data):
    if suffix == "svg":
        pytest.importorskip("svgelements")
    curves, labels, names, closed = data.draw(collections([2] if suffix == "svg" else [2, 3]))
    path = tmp_path_factory.getbasetemp() / f"round.{suffix}"
    write_shapes(path, curves, labels=labels, names=names, closed=closed)
    shapes = read_shapes(path)
    assert shapes.closed is closed
    assert shapes.labels.tolist() == (labels or ["round"] * len(curves))
    assert names is None or shapes.names.tolist() == names
    for curve, read in zip(curves, check_curves(shapes.curves, closed=closed), strict=True):
        assert_array_equal(read, [*curve, curve[0]][: max(len(read), len(curve))])


@given(st.text("'=+-@ \ta", max_size=5))
@settings(derandomize=True, database=None)
def test_protection_is_safe_and_can_be_undone(text):
    assert not protect_cell(text).lstrip(" ").startswith(tuple("=+-@"))
    assert restore_cell(protect_cell(text)) == text


def test_text_stays_text(tmp_path):
    for suffix in ("csv", "svg"):
        write_shapes(tmp_path / f"a.{suffix}", [WEDGE], labels=["=1+1"], names=['"><script>'])
    with open(tmp_path / "a.csv", encoding="utf-8-sig") as file:
        assert next(csv.DictReader(file))["label"] == "'=1+1"
    tags = [
        element.tag.partition("}")[2] for element in ElementTree.parse(tmp_path / "a.svg").iter()
    ]
    assert tags == ["svg", "g", "polygon", "title"]


@pytest.mark.parametrize(
    ("name", "curves", "options", "message"),
    [
        ("a.png", [WEDGE], {}, r"\.csv, \.tps, \.svg"),
        ("a.svg", [np.eye(3)], {}, "3-D"),
        ("a.csv", [WEDGE], {"labels": ["a", "b"]}, "2 labels for 1 curves"),
        ("a.tps", [WEDGE], {"names": ["a\nLM=0"]}, r"names\[0\].*line break"),
        ("a.csv", [[(0, 0), (1, np.nan)]], {}, r"curves\[0\] has NaN"),
    ],
)
def test_refusals_leave_no_file(name, curves, options, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        write_shapes(tmp_path / name, curves, **options)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("error", [RuntimeError, KeyboardInterrupt])
def test_an_interrupted_write_keeps_the_old_file(error, tmp_path):
    def write_half():
        with atomic_write(tmp_path / "a") as file:
            file.write(b"new")
            raise error

    (tmp_path / "a").write_bytes(b"old")
    with pytest.raises(error):
        write_half()
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_permissions_are_ordinary_and_links_are_kept(tmp_path):
    (tmp_path / "plain").touch()
    with atomic_write(tmp_path / "a"):
        pass
    assert os.stat(tmp_path / "a").st_mode == os.stat(tmp_path / "plain").st_mode
    (tmp_path / "a").chmod(0o600)
    (tmp_path / "link").symlink_to("a")
    with atomic_write(tmp_path / "link") as file:
        file.write(b"new")
    assert ((tmp_path / "a").read_bytes(), os.stat(tmp_path / "a").st_mode & 0o777) == (
        b"new",
        0o600,
    )


def test_a_read_only_file_is_never_replaced(tmp_path):
    (tmp_path / "a.csv").write_text("old")
    (tmp_path / "a.csv").chmod(0o444)
    with pytest.raises(PermissionError, match=r"read-only.*a\.csv"):
        write_shapes(tmp_path / "a.csv", [WEDGE])
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_missing_folder_names_the_file_asked_for(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"nowhere.a\.csv"):
        write_shapes(tmp_path / "nowhere" / "a.csv", [WEDGE])
