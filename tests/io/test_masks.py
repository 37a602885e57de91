import struct
import zlib

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageOps, TiffImagePlugin

from skshape import read_shapes
from tests.io.figures import area, areas, as_bytes, distances, letter_f, save_image

F_AREA = 1100 - 0.5
SOFT_DISC = np.clip(30.5 - distances(), 0, 1)


def paint(mask, inside, outside):
    return np.where(mask[..., None], inside, outside).astype(np.uint8)


def blend(inside, outside):
    return (SOFT_DISC[..., None] * np.subtract(inside, outside) + outside).round().astype(np.uint8)


def with_palette(indices, colours):
    image = Image.fromarray(indices.astype(np.uint8))
    image.putpalette(np.ravel(colours).tolist())
    return image


@pytest.mark.parametrize("is_inverted", [False, True])
@pytest.mark.parametrize(
    ("suffix", "encode"),
    [
        *[(suffix, as_bytes) for suffix in ("png", "gif", "TIF", "bmp", "pgm")],
        ("png", lambda mask: mask),
        ("tif", lambda mask: mask),
        ("png", lambda mask: mask.astype(np.uint8)),
        ("png", lambda mask: mask.astype(np.uint16) * 40000),
        ("tif", lambda mask: (mask * 300).astype(">u2")),
        ("tif", lambda mask: mask.astype(np.float32) * 0.8 + 0.1),
        ("png", lambda mask: paint(mask, (255, 0, 0), (0, 130, 0))),
        ("png", lambda mask: paint(mask, (0, 0, 0, 255), (0, 0, 0, 0))),
        ("png", lambda mask: paint(mask, (9, 255), (9, 0))),
        ("png", lambda mask: paint(mask, (0, 0, 0, 255), (255, 255, 255, 255))),
        ("gif", lambda mask: with_palette(mask, [(255, 255, 255), (0, 0, 90)])),
    ],
)
def test_every_encoding_gives_the_same_outline(suffix, encode, is_inverted, tmp_path):
    shapes = read_shapes(save_image(tmp_path / f"f.{suffix}", encode(letter_f() ^ is_inverted)))
    assert_allclose(shapes.curves, read_shapes(letter_f()).curves, atol=0.01)
    assert shapes.closed is True
    assert shapes.left_out == {}


def test_outline_lies_on_the_pixel_edges_with_y_up():
    mask = np.zeros((5, 6), int)
    mask[1, 2:4] = 1
    expected = [(2, 3.5), (1.5, 3), (2, 2.5), (3, 2.5), (3.5, 3), (3, 3.5)]
    assert_array_equal(read_shapes(mask).curves[0], expected)


@pytest.mark.parametrize(
    ("suffix", "picture"),
    [
        ("png", blend((255,), (0,))[..., 0]),
        ("png", blend((20,), (240,))[..., 0]),
        ("jpg", blend((0,), (255,))[..., 0]),
        ("jpg", blend((30, 120, 40), (255, 255, 255))),
        ("png", (SOFT_DISC * 65535).astype(np.uint16)),
        ("tif", SOFT_DISC.astype(np.float32)),
        ("png", blend((255, 255, 255, 255), (255, 255, 255, 0))),
        ("gif", Image.fromarray(blend((255, 0, 0), (0, 0, 0))).quantize(8)),
        ("gif", Image.fromarray(blend((0, 0, 0), (255, 255, 255))).quantize(4)),
        ("png", with_palette((SOFT_DISC * 7).round(), np.outer(range(8), (36, 0, 0)))),
    ],
)
def test_soft_edges_give_one_curve_between_the_pixels(suffix, picture, tmp_path):
    (curve,) = read_shapes(save_image(tmp_path / f"disc.{suffix}", picture)).curves
    assert_allclose(np.linalg.norm(curve - (50, 49), axis=1), 30, atol=0.35)


def test_noise_does_not_become_objects(rng):
    noisy = (60 + 120 * SOFT_DISC + rng.normal(0, 8, (100, 100))).astype(np.uint8)
    assert areas(read_shapes(noisy)) == [pytest.approx(np.pi * 900, rel=0.01)]


@pytest.mark.parametrize("is_inverted", [False, True])
@pytest.mark.parametrize(
    "mask",
    [
        distances(centre=(0, 0)) < 40,
        distances(centre=(50, 10)) < 45,
        distances() < 52,
        distances() < 62,
        np.pad(np.ones((98, 98), bool), 1),
        np.pad(np.ones((95, 95), bool), (0, 5)),
        np.pad(np.ones((100, 92), bool), ((0, 0), (0, 8))),
        np.pad(np.ones((30, 100), bool), ((35, 35), (0, 0))),
        np.kron([[1, 0, 0, 0, 1], [1, 1, 1, 1, 1], [1, 0, 0, 0, 1]], np.ones((12, 20))) > 0,
    ],
)
def test_objects_at_the_border_keep_their_area(mask, is_inverted):
    assert areas(read_shapes(as_bytes(mask ^ is_inverted))) == [mask.sum() - 0.5]


def test_an_unclear_background_is_asked_for():
    half = as_bytes(np.pad(np.ones((40, 19), bool), ((0, 0), (0, 21))))
    with pytest.raises(ValueError, match='background="dark"'):
        read_shapes(half)
    assert areas(read_shapes(half, background="dark")) == [40 * 19 - 0.5]
    assert areas(read_shapes(half, background="light")) == [40 * 21 - 0.5]


def test_true_and_opaque_are_the_object_in_a_tight_crop():
    tight = letter_f()[10:70, 10:50]
    assert areas(read_shapes([tight, paint(tight, (0, 0, 0, 255), (9, 9, 9, 0))])) == [F_AREA] * 2


def test_a_drawn_frame_is_never_the_outline():
    framed = np.pad(as_bytes(~letter_f()), 1)
    for background in ("auto", "light"):
        shapes = read_shapes(framed, background=background)
        assert areas(shapes) == [F_AREA]
        assert shapes.left_out["mask-0"].keys() == {"margins"}


def test_specks_and_holes_are_counted():
    mask = letter_f()
    mask[2, 2] = mask[60:63, 40:43] = True
    mask[15, 15] = False
    shapes = read_shapes(mask)
    assert areas(shapes) == [F_AREA]
    assert shapes.left_out == {"mask-0": {"smaller pieces": 2, "holes": 1}}


def test_a_piece_inside_a_ring_is_detail():
    ring = (distances() < 40) & (distances() > 34)
    assert areas(read_shapes(ring | (distances() < 18))) == [(distances() < 40).sum() - 0.5]


def test_a_mask_of_cells_gives_one_curve_each():
    cells = np.tile(np.pad(np.ones((8, 8), bool), 3), (2, 3))
    cells[0, 0] = True
    shapes = read_shapes(cells)
    assert (areas(shapes), shapes.left_out) == ([63.5] * 6, {"mask-0": {"smaller pieces": 1}})
    assert areas(read_shapes(cells, objects="largest")) == [63.5]


def test_two_like_pieces_could_be_either():
    pair = np.tile(letter_f(), 2)
    with pytest.raises(ValueError, match=r'mask-0: .*objects="largest".*objects="pieces"'):
        read_shapes(pair)
    assert areas(read_shapes(pair, objects="pieces")) == [F_AREA] * 2


@pytest.mark.parametrize(
    "values",
    [
        [0, 1, 2, 3],
        [0, 60, 128, 255],
        [0, 1000, 1001, 70000],
        [0.0, 1.0, 2.0, 3.0],
        [0.0, 0.25, 0.5, 1.0],
        [-1, 5, 6, 7],
        [255, 0, 80, 160],
        np.array([(0, 0, 0), (0, 0, 255), (0, 255, 0), (255, 0, 0)], np.uint8),
        np.array([(255, 255, 255), (0, 0, 255), (0, 255, 0), (255, 0, 0)], np.uint8),
    ],
)
def test_touching_labels_give_one_curve_each(values):
    labels = np.pad(np.repeat([1, 2, 3], [4, 6, 8])[None].repeat(5, axis=0), 3)
    assert areas(read_shapes(np.asarray(values)[labels])) == [19.5, 29.5, 39.5]


def test_labels_name_their_curves_and_the_void_band_is_not_one(tmp_path):
    labels = np.pad(np.pad(np.kron([[3, 7]], np.ones((6, 6))), 2, constant_values=255), 2)
    colours = np.zeros((256, 3), int)
    colours[[3, 7, 255]] = (128, 128, 0), (128, 128, 128), (224, 224, 192)
    shapes = read_shapes(save_image(tmp_path / "voc.png", with_palette(labels, colours)))
    assert shapes.names.tolist() == ["voc.png:3", "voc.png:7"]


def test_thin_labels_are_labels():
    fibres = np.zeros((101, 30), np.uint8)
    fibres[1::2, 5:25] = np.arange(1, 51)[:, None]
    assert areas(read_shapes(fibres)) == [19.5] * 50


def test_classes_of_many_cells_could_be_either():
    classes = np.kron([[1, 2, 1], [2, 1, 2]], np.pad(np.ones((8, 8), int), 2))
    with pytest.raises(ValueError, match=r'objects="labels".*objects="pieces"'):
        read_shapes(classes)
    assert len(read_shapes(classes, objects="labels")) == 2
    assert len(read_shapes(classes, objects="pieces")) == 6


def test_ten_thousand_labels():
    labels = np.kron(np.arange(1, 10001).reshape(100, 100), np.pad(np.ones((4, 5), int), 1))
    shapes = read_shapes(labels)
    assert set(areas(shapes)) == {19.5}
    assert (len(shapes), shapes.names[-1]) == (10000, "mask-0:10000")


def test_lists_stacks_and_views_agree_and_stay_unchanged():
    stack = np.stack([letter_f(), letter_f()[::-1]])
    stack.flags.writeable = False
    expected = read_shapes(stack).curves
    for same in (list(stack), stack[..., None], np.asfortranarray(stack), stack.tolist()):
        assert_array_equal(read_shapes(same).curves, expected)


@pytest.mark.parametrize("suffix", ["tif", "gif"])
def test_pages_are_read_in_turn(suffix, tmp_path):
    pages = [
        Image.fromarray(as_bytes(m)) for m in (letter_f(), ~np.ones((80, 60), bool), letter_f())
    ]
    shapes = read_shapes(
        save_image(tmp_path / f"s.{suffix}", pages[0], save_all=True, append_images=pages[1:])
    )
    assert shapes.names.tolist() == [f"s.{suffix}:1", f"s.{suffix}:3"]
    assert shapes.left_out == {f"s.{suffix}": {"blank pages": 1}}


def test_a_thumbnail_is_not_a_page(tmp_path):
    with TiffImagePlugin.AppendingTiffWriter(str(tmp_path / "f.tif"), new=True) as file:
        for step in (1, 2):
            page = Image.fromarray(as_bytes(letter_f()[::step, ::step]))
            page.save(file, "TIFF", tiffinfo={254: step - 1})
            file.newFrame()
    assert areas(read_shapes(tmp_path / "f.tif")) == [F_AREA]


def test_the_camera_orientation_is_applied(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 2
    mirrored = ImageOps.mirror(Image.fromarray(as_bytes(letter_f())))
    shapes = read_shapes(save_image(tmp_path / "f.png", mirrored, exif=exif))
    assert_array_equal(shapes.curves, read_shapes(letter_f()).curves)


@pytest.mark.parametrize(
    ("picture", "message"),
    [
        (np.zeros((9, 9)), "blank"),
        (np.full((9, 9, 3), 255, np.uint8), "blank"),
        (np.where(distances() < 1, np.nan, SOFT_DISC), "NaN or infinity at row 50, column 50"),
        (np.random.default_rng(0).integers(0, 256, (60, 60)), "photograph"),
        (np.arange(20.0).reshape(10, 2), "like a curve"),
        (np.arange(5), r"shape \(5,\)"),
        (np.broadcast_to(0, (20000, 20000)), "past the limit of 150,000,000"),
        ([], "No curves"),
    ],
)
def test_bad_pictures_are_explained(picture, message):
    with pytest.raises(ValueError, match=message):
        read_shapes(picture)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [13000, 100000])
def test_a_huge_image_is_refused_from_its_header(side, tmp_path):
    path = save_image(tmp_path / "huge.png", as_bytes(letter_f()))
    data = bytearray(path.read_bytes())
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    path.write_bytes(data)
    with pytest.raises(ValueError, match=r"huge\.png: .*limit of 150,000,000"):
        read_shapes(path)


def test_a_probability_map_is_cut_at_one_half():
    (curve,) = read_shapes(0.9 * np.exp(-(distances() ** 2) / 800)).curves
    assert area(curve) == pytest.approx(np.pi * 800 * np.log(1.8), rel=0.002)
