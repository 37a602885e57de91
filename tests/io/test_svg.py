import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from skshape import read_shapes
from tests.io.figures import F_CORNERS, areas, letter_f, save_text

pytest.importorskip("svgelements")
WEDGE = '<path id="w" d="M0 0h8v4z"/>'


def read(tmp_path, body, page='width="50mm" height="50mm" viewBox="0 0 100 100"'):
    text = f'<svg xmlns="http://www.w3.org/2000/svg" {page}>{body}</svg>'
    return read_shapes(save_text(tmp_path / "a.svg", text))


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (WEDGE, 16),
        ('<path d="M0 0h8v4"/>', 16),
        (f'<g transform="scale(2)"><g transform="rotate(30) skewX(20)">{WEDGE}</g></g>', 64),
        ('<circle cx="9" cy="9" r="5" transform="matrix(2 0 1 -1 0 0)"/>', 50 * np.pi),
        ('<ellipse rx="5" ry="2"/>', 10 * np.pi),
        ('<path d="M0 0A5 5 0 0 1 10 0z" transform="skewX(40)"/>', 12.5 * np.pi),
        ('<path d="M0 0Q15 60 30 0z"/>', 600),
        ('<path d="M0 0C0 10 10 10 10 0z"/>', 60),
        ('<rect width="20%" height="10" rx="2"/>', 200 - 4 * (4 - np.pi)),
        (f'<defs>{WEDGE}</defs><use href="#w" x="3" transform="scale(3)"/>', 144),
        (f'<symbol id="s">{WEDGE}</symbol><use href="#s"/>', 16),
        (f'<mask><circle r="9"/></mask><marker><circle r="9"/></marker>{WEDGE}', 16),
        (f'<clipPath><circle r="9"/></clipPath><circle r="9" display="none"/>{WEDGE}', 16),
        (f'<rect width="100%" height="100%" fill="white"/>{WEDGE}', 16),
    ],
)
def test_figures_have_their_area_in_user_units(body, expected, tmp_path):
    shapes = read(tmp_path, body)
    assert (areas(shapes), shapes.closed) == ([pytest.approx(expected, rel=0.003)], True)


def test_subpaths_are_never_joined(tmp_path):
    shapes = read(tmp_path, '<path d="M2 2h1v1z M0 0h9v9h-9z m20 0h2v2z"/><text>a</text>')
    assert_array_equal(shapes.curves, [[[0, 0], [9, 0], [9, -9], [0, -9]]])
    assert shapes.left_out == {"a.svg": {"texts": 1, "holes": 1, "smaller pieces": 1}}


def test_strokes_are_open(tmp_path):
    body = '<g fill="none" stroke="red"><path id="p" d="M0 0L5 1 9 0"/><line x2="4"/></g>'
    shapes = read(tmp_path, body, page="")
    assert (shapes.closed, shapes.names.tolist()) == (False, ["a.svg:p", "a.svg:2"])


def test_a_letter_has_one_handedness_in_every_format(tmp_path):
    roifile = pytest.importorskip("roifile")
    roifile.ImagejRoi.frompoints(F_CORNERS).tofile(tmp_path / "f.roi")
    document = {"shapes": [{"label": "f", "points": F_CORNERS.tolist()}]}
    save_text(tmp_path / "f.json", json.dumps(document))
    read(tmp_path, f'<polygon points="{" ".join(map(str, F_CORNERS.ravel()))}"/>')
    upright = F_CORNERS * (1, -1) + (-10, 70)
    curves = read_shapes([tmp_path, letter_f()]).curves
    misses = [cdist(upright, curve - curve.min(axis=0)).min(axis=1).max() for curve in curves]
    assert_allclose(misses, [0, 0, 0, 0.5])


def copies_of_copies():
    levels = [f'<g id="g{n + 1}">' + f'<use href="#g{n}"/>' * 10 + "</g>" for n in range(9)]
    return '<circle id="g0" r="1"/>' + "".join(levels)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("<g>", "not valid XML.*line 1"),
        ('<path d="M0 0L5 5 9"/>', "damaged"),
        ('<polygon points="0 0 5 5 9"/>', "odd number"),
        ('<image href="a.png"/>', "No curves.*embedded images"),
        ('<g id="a"><use href="#a"/></g>', "nesting, past the limit"),
        pytest.param("<g>" * 5000 + "</g>" * 5000, "nesting, past the limit", id="deep"),
        pytest.param(copies_of_copies(), "elements.*past the limit", id="copies"),
    ],
)
def test_bad_drawings_are_explained(body, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        read(tmp_path, body)


WIDE = 'viewBox="10 20 300 100"'


@pytest.mark.parametrize(
    ("body", "size"),
    [
        ('<rect width="10%" height="50%"/>', (30, 50)),
        ('<ellipse cx="50%" cy="50%" rx="10%" ry="10%"/>', (60, 20)),
        ('<circle r="10%"/>', (20 * 5**0.5, 20 * 5**0.5)),
        ('<svg width="50%" height="50%"><rect width="10%" height="20%"/></svg>', (15, 10)),
        ('<symbol id="s" viewBox="0 0 8 8">' + WEDGE + '</symbol><use href="#s"/>', (100, 50)),
    ],
)
def test_percentages_follow_the_view_box(body, size, tmp_path):
    assert_allclose(np.ptp(read(tmp_path, body, WIDE).curves[0], axis=0), size)


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ('<rect x="20" width="9" height="9" fill="none"/>', "unpainted elements"),
        ('<circle r="9" fill="transparent"/>', "unpainted elements"),
        ('<circle r="9" fill-opacity="0"/>', "unpainted elements"),
        ('<circle r="9" style="fill:none;stroke:#000;stroke-width:0"/>', "unpainted elements"),
        ('<g opacity="0"><circle r="9" opacity="1"/></g>', "hidden elements"),
        ('<style>.st0{fill:none;}</style><circle class="st0" r="9"/>', "unpainted elements"),
        ('<circle class="b" r="9"/><style>.a, .b {fill: none}</style>', "unpainted elements"),
        ('<g style="display:none"><circle r="9" style="display:inline"/></g>', "hidden elements"),
        (
            '<rect x="-1" y="-1" width="99" height="99" fill="none" stroke="red"/>',
            "page backgrounds",
        ),
        ('<path d="M0 0h8v4z" fill="none" stroke="red"/>', "repeated outlines"),
        ('<circle cx="6" cy="1" r="0.5" fill="#FFF"/>', "holes"),
        ('<path d="M20 20L25 25L30 30z"/>', "degenerate polygons"),
    ],
)
def test_what_is_no_object_is_counted(body, reason, tmp_path):
    shapes = read(tmp_path, WEDGE + body)
    assert (areas(shapes), shapes.left_out) == ([16], {"a.svg": {reason: 1}})


@pytest.mark.parametrize("page", ['width="210mm" height="297mm"', WIDE, ""])
def test_a_page_of_any_units_is_no_object(page, tmp_path):
    body = (
        f'<rect width="100%" height="100%" fill="#eee"/><g transform="translate(30 30)">{WEDGE}</g>'
    )
    assert areas(read(tmp_path, body, page)) == [16]


def test_a_shape_cut_out_of_the_page(tmp_path):
    assert areas(read(tmp_path, '<path d="M0 0H100V100H0z M10 10v4h8z"/>')) == [16]


@pytest.mark.parametrize("fill", ["url(#g)", "currentColor", "white", "var(--ink)"])
def test_every_paint_is_seen(fill, tmp_path):
    tile = '<pattern id="g"><circle r="1"/></pattern>'
    assert areas(read(tmp_path, f'{tile}<path fill="{fill}" d="M0 0h8v4z"/>')) == [16]


def test_a_traced_bitmap_can_be_parted(tmp_path):
    read(tmp_path, '<path d="M2 2h1v1z M0 0h9v9h-9z m20 0h2v2z"/>')
    shapes = read_shapes(tmp_path / "a.svg", objects="pieces")
    assert (areas(shapes), shapes.table["n_holes"].tolist()) == ([81, 2], [1, 0])


def test_layers_and_colours_can_be_classes(tmp_path):
    page = 'xmlns:i="http://www.inkscape.org/namespaces/inkscape"'
    read(tmp_path, f'<g i:label="oak" fill="red"><g id="g12">{WEDGE}</g></g>', page)
    for column, label in [("layer", "oak"), ("fill", "#ff0000")]:
        assert read_shapes(tmp_path / "a.svg", label_column=column).labels.tolist() == [label]


def test_clip_paths(tmp_path):
    body = (
        f'<g transform="scale(2)"><clipPath id="a">{WEDGE}</clipPath>'
        '<rect width="8" height="9" clip-path="url(#a)"/></g>'
        '<g clip-path="url(#b)"><rect x="20" width="3" height="3"/><circle cx="30" r="2"/></g>'
        '<defs><rect id="r" x="20" width="9" height="9"/></defs>'
        '<clipPath id="b"><use href="#r"/></clipPath>'
    )
    shapes = read(tmp_path, body)
    assert (areas(shapes), sum(shapes.left_out["a.svg"].values())) == ([64, 9], 1)
    assert len(read_shapes(tmp_path / "a.svg", keep_cut=True)) == 3


def test_rules_for_one_class_add_up(tmp_path):
    body = '<style>.a{fill:none}.a{stroke:red}</style><path class="a" d="M0 0L5 1 9 0"/>'
    assert read(tmp_path, body).closed is False
