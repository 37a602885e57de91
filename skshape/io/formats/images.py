"""Image files, decoded by Pillow, or by tifffile where Pillow lacks the type of their pixels."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import Image, ImageOps, ImageSequence

from skshape.io.contents import BlankError, Contents
from skshape.io.limits import MAX_PIXELS, MAX_STACK_PIXELS, check_limit
from skshape.io.options import ReadOptions
from skshape.io.raster.masks import read_mask
from skshape.io.raster.planes import Picture

# Named, so that a file cannot lead Pillow to a decoder that starts another program.
_FORMATS = ("GIF", "PNG", "JPEG", "BMP", "PPM", "TIFF", "WEBP")
_SUBFILE_TYPE, _ORIENTATION = 254, 274


class _UnknownImageError(ValueError):
    """Pillow has no decoder for the file."""


def open_image(file: BinaryIO) -> Image.Image:
    """Read an image's header, and refuse it if it is too large to decode.

    Given a path instead, Pillow scrambles an uncompressed TIFF that lies on its side.
    """
    try:
        image = Image.open(file, formats=_FORMATS)
    except Image.DecompressionBombError as error:
        raise ValueError(f"it is past the limit of {MAX_PIXELS:,} pixels. Reduce it.") from error
    except Image.UnidentifiedImageError as error:
        raise _UnknownImageError("it is damaged, or not an image.") from error
    return image


def picture_size(path: Path) -> tuple[int, int]:
    """Give the width and height at which an image is shown, without decoding it."""
    with path.open("rb") as file, open_image(file) as image:
        is_turned = image.format != "TIFF" and "exif" in image.info
        is_turned = is_turned and image.getexif().get(_ORIENTATION, 1) > 4
        return (image.height, image.width) if is_turned else image.size


def read_image(path: Path, options: ReadOptions) -> Contents:
    """Outline the objects on every page of an image file."""
    with path.open("rb") as file:
        try:
            image = open_image(file)
        except _UnknownImageError:
            if path.suffix.lower() not in (".tif", ".tiff"):
                raise
            return read_pages(_wide_tiff_pages(path), options)
        with image:
            return read_pages(_pages(image), options)


def read_pages(pictures: Iterable[Picture], options: ReadOptions) -> Contents:
    """Read each page as a picture of its own. If there are several, ids begin with the page."""
    pages: list[Contents | BlankError] = []
    for array, palette, is_lossy in pictures:
        try:
            pages.append(read_mask(array, options, palette=palette, is_lossy=is_lossy))
        except BlankError as error:
            pages.append(error.with_traceback(None))  # or it would keep the pixels
    if len(pages) == 1:
        if isinstance(pages[0], BlankError):
            raise pages[0]
        return pages[0]
    contents = Contents()
    for number, page in enumerate(pages, start=1):
        if isinstance(page, BlankError):
            contents.left_out["blank pages"] += 1
            continue
        for found in page.objects:
            found.id = f"{number}:{found.id}" if len(page.objects) > 1 else str(number)
            found.properties["page"] = number
        contents.objects += page.objects
        contents.left_out += page.left_out
        contents.hold_several += page.hold_several
    return contents


def _pages(image: Image.Image) -> Iterator[Picture]:
    # Counting the pages first would read every GIF twice.
    for index, page in enumerate(
        [image] if image.format == "MPO" else ImageSequence.Iterator(image)
    ):
        if index == 1:
            n_pixels = getattr(image, "n_frames", 1) * image.width * image.height
            check_limit(n_pixels, MAX_STACK_PIXELS, "pixels on all its pages")
        is_thumbnail = index and getattr(page, "tag_v2", {}).get(_SUBFILE_TYPE, 0) & 1
        if not is_thumbnail:
            yield _decode(page)


def _decode(image: Image.Image) -> Picture:
    check_limit(image.width * image.height, MAX_PIXELS, "pixels")
    is_lossy = image.format in ("JPEG", "MPO")
    if "exif" in image.info:
        image = ImageOps.exif_transpose(image) or image
    if image.mode == "P":
        indices = np.asarray(image)
        image.apply_transparency()
        colours = np.frombuffer(bytes(image.getpalette("RGBA") or ()), np.uint8).reshape(-1, 4)
        palette = np.zeros((256, 4), np.uint8)
        palette[: len(colours)] = colours
        return Picture(indices, palette)
    if image.mode == "1":
        image = image.convert("L")
    elif image.mode not in ("L", "F", "RGB", "RGBA") and not image.mode.startswith("I"):
        image = image.convert("RGBA")
    return Picture(np.asarray(image), None, is_lossy)


def _wide_tiff_pages(path: Path) -> Iterator[Picture]:
    """Decode 64-bit integers and floats, as scikit-image and napari save them."""
    import tifffile

    with tifffile.TiffFile(path) as tiff:
        pages = [page for page in tiff.pages if not getattr(page, "is_reduced", False)]
        if not pages:
            raise ValueError("it is damaged: it has no pages.")
        check_limit(sum(page.size for page in pages), MAX_STACK_PIXELS, "pixels on all its pages")
        for page in pages:
            check_limit(page.size, MAX_PIXELS, "pixels")
            array = page.asarray()
            # tifffile stores a stack of three or four label images as the planes of one picture.
            yield from map(Picture, array if page.axes[0] in "SZ" else [array])
