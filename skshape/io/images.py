"""Image files, decoded by Pillow."""

from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import Image, ImageOps, ImageSequence

from skshape.io.contents import Contents
from skshape.io.limits import MAX_PIXELS, MAX_STACK_PIXELS, check_limit
from skshape.io.masks import BlankError, MaskOptions, read_mask

# Named, so that a file cannot lead Pillow to a decoder that starts another program.
_FORMATS = ("GIF", "PNG", "JPEG", "BMP", "PPM", "TIFF", "WEBP")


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


def read_image(path: Path, options: MaskOptions) -> Contents:
    """Outline the objects on every page of an image file."""
    with open_image(path) as image:
        if image.format == "MPO" or not getattr(image, "is_animated", False):
            return _read_page(image, options)
        n_pages = getattr(image, "n_frames", 1)
        check_limit(n_pages * image.width * image.height, MAX_STACK_PIXELS, "pixels on all pages")
        contents = Contents()
        for number, page in enumerate(ImageSequence.Iterator(image), start=1):
            try:
                on_page = _read_page(page, options)
            except BlankError:
                contents.left_out["blank pages"] += 1
                continue
            for found in on_page.objects:
                found.id = f"{number}:{found.id}" if len(on_page.objects) > 1 else str(number)
            contents.objects += on_page.objects
            contents.left_out += on_page.left_out
        return contents


def _read_page(image: Image.Image, options: MaskOptions) -> Contents:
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
