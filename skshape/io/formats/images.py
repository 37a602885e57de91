"""Image files, decoded by Pillow."""

from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import Image, ImageOps, ImageSequence

from skshape.io.contents import BlankError, Contents
from skshape.io.limits import MAX_PIXELS, MAX_STACK_PIXELS, check_limit
from skshape.io.options import ReadOptions
from skshape.io.raster.masks import read_mask

# Named, so that a file cannot lead Pillow to a decoder that starts another program.
_FORMATS = ("GIF", "PNG", "JPEG", "BMP", "PPM", "TIFF", "WEBP")
_SUBFILE_TYPE = 254


def open_image(file: Path | BinaryIO) -> Image.Image:
    """Read an image's header, and refuse it if it is too large to decode."""
    try:
        image = Image.open(file, formats=_FORMATS)
    except Image.DecompressionBombError as error:
        raise ValueError(f"it is past the limit of {MAX_PIXELS:,} pixels. Reduce it.") from error
    except Image.UnidentifiedImageError as error:
        raise ValueError(
            "it is damaged, not an image, or has a pixel type that Pillow cannot decode, such as "
            "64-bit integers. Save it again with 8, 16 or 32 bits, or pass the array itself."
        ) from error
    return image


def read_image(path: Path, options: ReadOptions) -> Contents:
    """Outline the objects on every page of an image file."""
    pages: list[Contents | BlankError] = []
    with open_image(path) as image:
        # Counting the pages first would read every GIF twice.
        for page in [image] if image.format == "MPO" else ImageSequence.Iterator(image):
            if len(pages) == 1:
                n_pixels = getattr(image, "n_frames", 1) * image.width * image.height
                check_limit(n_pixels, MAX_STACK_PIXELS, "pixels on all its pages")
            if pages and getattr(page, "tag_v2", {}).get(_SUBFILE_TYPE, 0) & 1:
                continue  # a TIFF's smaller copy of a page
            try:
                pages.append(_read_page(page, options))
            except BlankError as error:
                pages.append(error.with_traceback(None))  # or it would keep the pixels
    if len(pages) > 1:
        return _join_pages(pages)
    if isinstance(pages[0], BlankError):
        raise pages[0]
    return pages[0]


def _join_pages(pages: list[Contents | BlankError]) -> Contents:
    contents = Contents()
    for number, page in enumerate(pages, start=1):
        if isinstance(page, BlankError):
            contents.left_out["blank pages"] += 1
            continue
        for found in page.objects:
            found.id = f"{number}:{found.id}" if len(page.objects) > 1 else str(number)
        contents.objects += page.objects
        contents.left_out += page.left_out
    return contents


def _read_page(image: Image.Image, options: ReadOptions) -> Contents:
    check_limit(image.width * image.height, MAX_PIXELS, "pixels")
    is_lossy = image.format in ("JPEG", "MPO")
    if "exif" in image.info:
        image = ImageOps.exif_transpose(image) or image
    if image.mode == "P":
        indices = np.asarray(image)
        image.apply_transparency()
        colours = np.array(image.getpalette("RGBA"), np.uint8).reshape(-1, 4)
        palette = np.zeros((256, 4), np.uint8)
        palette[: len(colours)] = colours
        return read_mask(indices, options, palette=palette)
    if image.mode == "1":
        image = image.convert("L")
    elif image.mode not in ("L", "F", "RGB", "RGBA") and not image.mode.startswith("I"):
        image = image.convert("RGBA")
    return read_mask(np.asarray(image), options, is_lossy=is_lossy)
