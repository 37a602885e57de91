"""Pages, fringes and cut objects, in pictures as people save them."""

import io
from pathlib import Path

import numpy as np
import pytest
import tifffile
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageDraw, ImageFilter
from scipy import ndimage

from skshape import read_shapes
from skshape.io.raster.pairs import find_photographs_with_masks
from tests.io.figures import areas, as_bytes, distances, letter_f, save_image

RADII = distances((160, 200), (80, 100))
DISC = RADII < 40
SOFT = as_bytes(np.ones_like(DISC)) * np.clip(40.5 - RADII, 0, 1)
BLOB = np.hypot(*(np.indices((60, 70)) - np.reshape((29.3, 33.6), (2, 1, 1))) * [[[1.3]], [[1]]])
CUT = "objects cut by the frame (keep_cut=True keeps them)"


def colour(values, *colours):
    return np.array(colours, np.uint8)[np.asarray(values, int)]


def pad(picture, width, value):
    widths = np.broadcast_to(width, (2, 2)).tolist() + [(0, 0)] * (picture.ndim - 2)
    padded = np.pad(picture, widths)
    padded[np.pad(np.zeros(picture.shape[:2], bool), width, constant_values=True)] = value
    return padded


def page(picture, alpha):
    return np.dstack([picture] * 3 + [alpha]).astype(np.uint8)


def rounded(radius):
    image = Image.new("L", (200, 160))
    ImageDraw.Draw(image).rounded_rectangle((0, 0, 199, 159), radius, fill=255)
    return np.asarray(image)


def turned(picture, degrees, **options):
    return np.asarray(Image.fromarray(picture).rotate(degrees, **options))


WHITE_DISC, BLACK_DISC = as_bytes(DISC), as_bytes(~DISC)
PAGES = {
    "white border": pad(WHITE_DISC, 1, 255),
    "black border": pad(BLACK_DISC, 3, 0),
    "wide margin": pad(WHITE_DISC, 15, 255),
    "uneven margin": pad(WHITE_DISC, ((2, 20), (9, 4)), 255),
    "boolean": pad(DISC, 2, True),
    "grey margin": pad(WHITE_DISC, 25, 128),
    "coloured margin": pad(colour(DISC, (70, 0, 80), (250, 230, 40)), 30, 255),
    "drawn frame": pad(pad(BLACK_DISC, 2, 0), 6, 255),
    "soft in a border": pad(SOFT.astype(np.uint8), 2, 255),
    "one strip": pad(BLACK_DISC, ((0, 0), (12, 0)), 0),
    "two strips that meet": pad(BLACK_DISC, ((9, 0), (12, 0)), 0),
    "three strips": pad(BLACK_DISC, ((5, 5), (5, 0)), 0),
    "letterbox": pad(BLACK_DISC, ((20, 20), (0, 0)), 0),
    "labels in a white margin": pad(DISC.astype(np.uint8) * 3, 30, 255),
    "clear margin": pad(page(BLACK_DISC, np.full(DISC.shape, 255)), 30, 0),
    "clear row": pad(page(BLACK_DISC, np.full(DISC.shape, 255)), ((1, 0), (0, 0)), 0),
    "clear corners": page(BLACK_DISC, rounded(20)),
    "clear corners and a soft edge": page(255 - SOFT, rounded(8)),
    "black corners": BLACK_DISC & rounded(20),
    "deskewed": turned(BLACK_DISC, 4),
    "deskewed on a larger canvas": turned(BLACK_DISC, 6, expand=True, resample=Image.BICUBIC),
}


@pytest.mark.parametrize("kind", PAGES)
def test_a_page_is_never_the_object(kind):
    shapes = read_shapes(PAGES[kind])
    assert areas(shapes) == [pytest.approx(DISC.sum(), rel=0.01)]
    assert not shapes.table["touches_border"][0]


def test_what_lies_on_a_page_keeps_the_pictures_coordinates():
    widths = ((2, 7), (9, 4))
    shapes = read_shapes(pad(WHITE_DISC, widths, 255))
    assert_array_equal(shapes.curves, read_shapes(pad(WHITE_DISC, widths, 0)).curves)
    assert shapes.left_out == {"mask-0": {"margins": 1}}


def test_a_border_round_a_tight_crop():
    tight = as_bytes(distances((81, 81), (40, 40)) < 40.5)
    assert areas(read_shapes(pad(tight, 1, 255))) == [np.count_nonzero(tight) - 0.5]


@pytest.mark.parametrize("has_axes", [False, True])
def test_a_mask_saved_from_a_figure(has_axes):
    figure, file = Figure(), io.BytesIO()
    axes = figure.subplots()
    axes.imshow(DISC)
    axes.set_axis_on() if has_axes else axes.set_axis_off()
    figure.savefig(file)
    scale = axes.get_window_extent().width / 200
    shapes = read_shapes(np.asarray(Image.open(file)))
    assert areas(shapes) == [pytest.approx(DISC.sum() * scale**2, rel=0.02)]


def test_a_plate_with_a_hole_is_an_object_or_is_asked_about():
    plate = ~DISC[30:130, 40:160]
    assert areas(read_shapes(as_bytes(pad(plate, 50, False)))) == [11999.5]
    assert areas(read_shapes(pad(plate, 8, False))) == [11999.5]
    unclear = as_bytes(pad(plate, 20, False))
    with pytest.raises(ValueError, match=r'background="light" for what lies on it'):
        read_shapes(unclear)
    assert areas(read_shapes(unclear, background="dark")) == [11999.5]
    assert areas(read_shapes(unclear, background="light")) == [DISC.sum() - 0.5]


def test_a_rectangle_with_nothing_on_it_is_the_object():
    card = np.ones((90, 90), bool)
    slotted, pricked, drawn = card.copy(), card.copy(), pad(~card[2:-2, 2:-2], 2, True)
    slotted[:60, 38:52] = pricked[40:42, 40:42] = False
    shapes = read_shapes([as_bytes(pad(mask, 2, False)) for mask in (slotted, pricked, drawn)])
    assert areas(shapes) == [slotted.sum() - 0.5, 8099.5, 8099.5]


@pytest.mark.parametrize("radius", [5, 22])
@pytest.mark.parametrize("scale", [2, 3.5, 8])
@pytest.mark.parametrize("method", [Image.NEAREST, Image.BILINEAR, Image.LANCZOS])
@pytest.mark.parametrize("ink", [(255, 255, 255), (0, 0, 0), (200, 30, 30)])
def test_an_enlarged_soft_edge_is_one_edge(radius, scale, method, ink):
    cover = np.clip(radius + 0.5 - BLOB, 0, 1)[..., None]
    paper = 0 if ink[0] == 255 else 255
    image = Image.fromarray((cover * np.subtract(ink, paper) + paper).astype(np.uint8))
    enlarged = np.asarray(image.resize((int(70 * scale), int(60 * scale)), method))
    expected = pytest.approx(cover.sum() * scale**2, rel=0.4 / radius)
    assert areas(read_shapes(enlarged)) == [expected]


def test_an_enlarged_edge_of_few_tones_is_one_edge():
    enlarged = np.asarray(Image.fromarray(WHITE_DISC).reduce(2).resize((400, 320), Image.NEAREST))
    assert areas(read_shapes(enlarged)) == [pytest.approx(4 * DISC.sum(), rel=0.02)]


@pytest.mark.parametrize("n_tones", [4, 16, 256])
def test_a_blurred_mask_is_one_edge(n_tones):
    blurred = Image.fromarray(WHITE_DISC).filter(ImageFilter.GaussianBlur(3))
    stepped = (np.asarray(blurred) / 255 * (n_tones - 1)).round() * (255 // (n_tones - 1))
    assert areas(read_shapes(stepped)) == [pytest.approx(DISC.sum(), rel=0.03)]


@pytest.mark.parametrize(("fill", "band"), [(1, 255), (15, 255), (1, 2), (300, 65535)])
@pytest.mark.parametrize("n_objects", [1, 3])
def test_a_band_among_ids_is_no_object(fill, band, n_objects):
    ids = np.tile(np.where(DISC, fill, np.where(RADII < 44, band, 0)), n_objects)
    shapes = read_shapes(ids)
    assert areas(shapes) == [DISC.sum() - 0.5] * n_objects
    assert shapes.left_out == {"mask-0": {"bands round objects": 1}}


@pytest.mark.parametrize("fills", [[(250, 200, 0)], [(128,) * 3], [(255, 0, 0), (0, 0, 255)]])
def test_a_stroke_belongs_to_its_fill(fills):
    zones = (RADII < 43).astype(int) + DISC
    drawing = np.hstack([colour(zones, (255,) * 3, (0,) * 3, fill) for fill in fills])
    assert_allclose(areas(read_shapes(drawing)), [(RADII < 43).sum()] * len(fills), rtol=0.02)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("ids", [(200, 201), (254, 255), (250, 240, 245), range(180, 220)])
def test_touching_patches_of_close_ids_are_different_objects(ids, dtype):
    labels = np.pad(np.kron([list(ids)], np.ones((20, 12))), 5).astype(dtype)
    assert areas(read_shapes(labels)) == [239.5] * len(ids)


def test_ids_blended_by_resizing_are_still_objects():
    labels = np.pad(np.kron([[40, 90, 97, 200]], np.ones((30, 20))), 5).astype(np.uint8)
    shapes = read_shapes(np.asarray(Image.fromarray(labels).resize((333, 148), Image.BILINEAR)))
    assert shapes.table["object"].tolist() == ["40", "90", "97", "200"]
    assert_allclose(areas(shapes), 600 * 3.7**2, rtol=0.03)


def test_a_dim_soft_edge_is_not_ids():
    dim = (SOFT / 255 * 20).round().astype(np.uint8).repeat(3, axis=0).repeat(3, axis=1)
    assert areas(read_shapes(dim)) == [pytest.approx(9 * DISC.sum(), rel=0.01)]


def test_small_cells_round_and_within_a_large_one_are_objects():
    labels = DISC.astype(np.uint16) * 300
    angles = np.arange(14) * 2 * np.pi / 14
    for id, angle in enumerate(angles, start=301):
        centre = 80 + 44 * np.sin(angle), 100 + 44 * np.cos(angle)
        labels[distances(DISC.shape, centre) < 9] = id
    labels[RADII < 8] = 315
    assert len(read_shapes(labels)) == 16


def field():
    cells = np.zeros((100, 200), np.uint16)
    corners = [(10, 10), (60, 10), (10, 70), (60, 70), (85, 150), (0, 185)]
    for id, (top, left) in enumerate(corners, start=1):
        cells[top : top + 30, left : left + 30] = id
    return cells


@pytest.mark.parametrize(
    "cells", [field(), field() > 0, ndimage.gaussian_filter(as_bytes(field() > 0), 0.6)]
)
def test_objects_cut_by_the_frame_are_counted_or_kept(cells):
    shapes = read_shapes(cells)
    assert_allclose(areas(shapes), [900] * 4, rtol=0.01)
    assert shapes.left_out == {"mask-0": {CUT: 2}}
    kept = read_shapes(cells, keep_cut=True)
    assert (len(kept), kept.table["touches_border"].sum()) == (6, 2)


def test_a_crowded_field_is_not_turned_inside_out():
    cells = np.tile(distances((24, 24), (11.5, 11.5)) < 10.5, (6, 6))[4:-4, 4:-4]
    assert len(read_shapes(as_bytes(cells))) == len(read_shapes(as_bytes(~cells))) == 16


def test_a_tight_crop_is_not_cut():
    tight = letter_f()[10:70, 10:50]
    tight[55, 35] = True
    tight[5, 5] = False
    shapes = read_shapes([tight, tight * 7], background="dark")
    assert areas(shapes) == [1099.5] * 2
    assert shapes.table[["touches_border", "n_holes"]].to_numpy().tolist() == [[True, 1]] * 2


def test_a_crop_round_one_cell_leaves_out_its_neighbours():
    crop = np.where(DISC, 5, np.where(distances(DISC.shape, (40, 60)) < 12, 6, 0))[41:120, 61:140]
    shapes = read_shapes(crop)
    assert (areas(shapes), shapes.left_out) == ([DISC.sum() - 0.5], {"mask-0": {CUT: 1}})


def test_empty_fields_are_counted(tmp_path):
    save_image(tmp_path / "a.tif", field())
    save_image(tmp_path / "b.tif", 0 * field())
    np.save(tmp_path / "c.npy", 0 * field())
    left_out = read_shapes(tmp_path).left_out
    assert left_out["b.tif"] == left_out["c.npy"] == {"blank pictures": 1}


@pytest.mark.parametrize("dtype", ["i8", "u8", ">i8", "f8", "f2", "i2", "u4"])
def test_wide_types_are_read_from_tiff_and_npy(dtype, tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", field().astype(dtype), compression="zlib")
    np.save(tmp_path / "b.npy", np.asfortranarray(field().astype(dtype)))
    assert_array_equal(read_shapes(tmp_path).curves, read_shapes(field()).curves * 2)


def test_ids_past_32_bits_are_kept(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", np.where(field(), 2**60 + field().astype("i8"), 0))
    assert read_shapes(tmp_path / "a.tif").names[0] == f"a.tif:{2**60 + 1}"


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("n_pages", [2, 3])
def test_stacks_are_read_page_by_page(n_pages, tmp_path):
    stack = np.stack([field().astype(np.int64)] * n_pages)
    tifffile.imwrite(tmp_path / "a.tif", stack)
    np.save(tmp_path / "b.npy", stack)
    pages = read_shapes(tmp_path).table["page"]
    assert pages.tolist() == np.repeat(np.arange(n_pages) + 1, 4).tolist() * 2


def test_npy_files_that_are_no_masks_are_explained(tmp_path):
    np.save(tmp_path / "a_seg.npy", {"masks": field()})
    with pytest.raises(ValueError, match="pickled"):
        read_shapes(tmp_path / "a_seg.npy")
    np.save(tmp_path / "curve.npy", np.arange(20.0).reshape(10, 2))
    with pytest.raises(ValueError, match=r"np\.load"):
        read_shapes(tmp_path / "curve.npy")


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("compression", [None, "tiff_lzw"])
def test_a_tiff_on_its_side_is_set_upright(orientation, compression, tmp_path):
    upright = as_bytes(letter_f())
    stored = upright[:: 1 if orientation in (1, 2, 5, 6) else -1]
    stored = stored[:, :: 1 if orientation in (1, 4, 5, 8) else -1]
    stored = np.ascontiguousarray(stored.T if orientation > 4 else stored)
    path = tmp_path / "a.tif"
    save_image(path, stored, tiffinfo={274: orientation}, compression=compression)
    assert_array_equal(read_shapes(path).curves, read_shapes(upright).curves)


def test_photographs_are_told_from_their_masks():
    photographs = ["a/1.tif", "b/images/2.jpg", "c/3.png"]
    others = ["a/1_cp_masks.png", "a/2.tif", "b/masks/2.png", "c/masks/3_mask.png", "d/1.tif"]
    paths = [Path(name) for name in photographs + others]
    assert find_photographs_with_masks(paths) == set(paths[:3])
