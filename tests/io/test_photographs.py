"""Photographs and scans, painted here with uneven light, shadows, noise and compression."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image
from scipy import ndimage

from skshape import read_shapes
from tests.io.figures import areas, save_image

ROWS, COLUMNS = np.indices((300, 400))
PAPER, VELVET, GREEN = (240, 238, 230), (18, 16, 20), (60, 130, 50)


def leaf(row=150, column=200, radius=80):
    angles = np.arctan2(ROWS - row, COLUMNS - column)
    return np.hypot(ROWS - row, COLUMNS - column) < radius * (1 + 0.25 * np.cos(5 * angles))


def photograph(rng, behind, *things, shadow=0.0, slope=0.15, noise=3.0):
    """Lay each (mask, colour) on a background that darkens to one side and to the corners."""
    picture = np.broadcast_to(np.asarray(behind, float), (300, 400, 3)).copy()
    for mask, colour in things:
        shade = ndimage.gaussian_filter(np.roll(mask, (8, 10), (0, 1)).astype(float), 4)
        picture *= 1 - shadow * shade[..., None]
        cover = ndimage.gaussian_filter(mask.astype(float), 0.8)[..., None]
        picture += cover * (np.asarray(colour) - picture)
    light = 1 - slope * (COLUMNS / 400 + ((ROWS - 150) ** 2 + (COLUMNS - 200) ** 2) / 250**2)
    picture = picture * light[..., None] + rng.normal(0, noise, picture.shape)
    return picture.clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize("suffix", ["png", "jpg"])
@pytest.mark.parametrize(
    ("behind", "colour", "options"),
    [
        (PAPER, GREEN, {}),
        (PAPER, GREEN, {"shadow": 0.35}),
        (PAPER, GREEN, {"slope": 0.3, "noise": 10}),
        (PAPER, (235, 225, 120), {"shadow": 0.2}),
        (PAPER, (90, 90, 90), {"shadow": 0.2}),
        (PAPER, (190, 190, 185), {}),
        ((255, 255, 255), GREEN, {"slope": 0, "noise": 0}),
        ((270, 270, 270), GREEN, {}),
        (VELVET, (200, 190, 170), {}),
        (VELVET, (40, 70, 30), {}),
        ((40, 90, 200), (130, 80, 40), {"shadow": 0.3}),
        ((0, 140, 0), (255, 10, 10), {}),
        ((128, 128, 128), (160, 115, 110), {}),
    ],
)
def test_an_object_on_a_plain_background(behind, colour, options, suffix, rng, tmp_path):
    picture = photograph(rng, behind, (leaf(), colour), **options)
    shapes = read_shapes(save_image(tmp_path / f"a.{suffix}", picture))
    assert areas(shapes) == [pytest.approx(leaf().sum(), rel=0.02)]


def test_patterns_and_glints_do_not_split_an_object(rng):
    half, vein = leaf() & (COLUMNS > 200), leaf() & (abs(ROWS - 150) < 2)
    marks = (half, (210, 200, 70)), (vein, (170, 200, 120)), (leaf(130, 180, 8), (255,) * 3)
    shapes = read_shapes(photograph(rng, PAPER, (leaf(), GREEN), *marks))
    assert areas(shapes) == [pytest.approx(leaf().sum(), rel=0.02)]


def test_each_seed_is_cut_at_its_own_level_and_dust_is_not_one(rng):
    colours = [(30, 25, 20), (215, 190, 120), (150, 40, 30), (150, 150, 150)]
    seeds = [(leaf(80 + 40 * n, 60 + 90 * n, 30), colour) for n, colour in enumerate(colours)]
    others = (leaf(250, 40, 2), (0, 0, 0)), (leaf(0, 300, 30), GREEN)
    shapes = read_shapes(photograph(rng, PAPER, *seeds, *others))
    assert_allclose(areas(shapes), [seeds[0][0].sum()] * 4, rtol=0.02)
    assert sorted(shapes.left_out["mask-0"].values()) == [1, 1]


@pytest.mark.parametrize(
    "dark",
    [COLUMNS < 15, (COLUMNS < 10) | (ROWS > 288), ROWS + COLUMNS < 90, ROWS < 3 + COLUMNS / 30],
)
def test_the_scanners_edge_is_no_object(dark, rng):
    shapes = read_shapes(photograph(rng, PAPER, (dark, VELVET), (leaf(radius=40), GREEN)))
    assert areas(shapes) == [pytest.approx(leaf(radius=40).sum(), rel=0.02)]


@pytest.mark.parametrize("table", [(110, 70, 40), VELVET])
@pytest.mark.parametrize("degrees", [0, 9])
def test_a_sheet_on_a_table_is_a_page(table, degrees, rng):
    sheet = Image.fromarray((abs(ROWS - 150) < 115) & (abs(COLUMNS - 200) < 160)).rotate(degrees)
    picture = photograph(rng, table, (np.asarray(sheet), PAPER), (leaf(), GREEN))
    assert areas(read_shapes(picture)) == [pytest.approx(leaf().sum(), rel=0.02)]


def test_a_dish_is_asked_about(rng):
    dish = np.hypot(ROWS - 150, COLUMNS - 200) < 140
    picture = photograph(rng, VELVET, (dish, PAPER), (leaf(), GREEN))
    with pytest.raises(ValueError, match="page or dish"):
        read_shapes(picture)
    assert_allclose(areas(read_shapes(picture, background="light")), [leaf().sum()], rtol=0.02)
    assert_allclose(areas(read_shapes(picture, background="dark")), [dish.sum()], rtol=0.02)


def test_a_ruler_across_the_picture_is_cut(rng):
    picture = photograph(rng, PAPER, (leaf(130), GREEN), (abs(ROWS - 272) < 17, (200, 160, 60)))
    assert_allclose(areas(read_shapes(picture)), [leaf().sum()], rtol=0.02)


def test_a_tightly_cropped_photograph(rng):
    disc = np.hypot(ROWS - 150, COLUMNS - 200) < 50.5
    picture = photograph(rng, PAPER, (disc, GREEN))[100:201, 150:251]
    assert areas(read_shapes(picture)) == [pytest.approx(disc.sum(), rel=0.02)]


@pytest.mark.parametrize("objects", ["auto", "largest"])
@pytest.mark.parametrize("noise", [0, 3])
@pytest.mark.parametrize("horizon", [60, 150, 230])
def test_a_tabletop_is_never_returned(horizon, noise, objects, rng):
    things = (horizon < ROWS, (110, 70, 40)), (leaf(horizon, 200, 40), GREEN)
    with pytest.raises(ValueError, match='background="dark"'):
        read_shapes(photograph(rng, PAPER, *things, noise=noise, slope=0), objects=objects)


def test_a_patterned_background_is_refused(rng):
    cloth = 128 + 900 * ndimage.gaussian_filter(rng.normal(size=(300, 400, 3)), (6, 6, 0))
    with pytest.raises(ValueError, match="without a plain background"):
        read_shapes(photograph(rng, cloth, (leaf(), GREEN)))


def test_a_photograph_of_nothing_is_blank(rng):
    shapes = read_shapes([photograph(rng, PAPER), leaf()])
    assert shapes.left_out == {"mask-0": {"blank pictures": 1}}


def test_real_coins_are_found():
    shapes = read_shapes(pytest.importorskip("skimage.data").coins())
    assert len(shapes) == 24
    for curve, size in zip(shapes.curves, areas(shapes), strict=True):
        assert size == pytest.approx(np.pi / 4 * np.ptp(curve, axis=0).prod(), rel=0.1)


@pytest.mark.parametrize(
    "name", ["astronaut", "brick", "camera", "chelsea", "clock", "coffee", "grass", "rocket"]
)
def test_real_scenes_are_refused(name):
    with pytest.raises(ValueError, match="without a plain background"):
        read_shapes(getattr(pytest.importorskip("skimage.data"), name)())


def test_naming_the_background_overrides_a_refusal():
    cell = pytest.importorskip("skimage.data").cell()
    with pytest.raises(ValueError, match="no clear edge"):
        read_shapes(cell)
    assert areas(read_shapes(cell, background="dark")) == [pytest.approx(np.pi * 60**2, rel=0.1)]
