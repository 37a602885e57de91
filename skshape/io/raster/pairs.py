"""Tell the photographs of a folder from the masks that were made of them."""

import re
from pathlib import Path

_MASK_NAME = re.compile(r"(.+?)[ _.-](cp_masks|masks?|labels?|seg|segmentation)", re.IGNORECASE)
_MASK_FOLDERS = ("mask", "masks", "label", "labels", "segmentations")
_PHOTO_FOLDERS = ("image", "images", "img", "imgs", "photos", "raw")


def find_photographs_with_masks(images: list[Path]) -> set[Path]:
    """Give each a.tif that has a_masks.png beside it, and each images/a.tif with a masks/a.png."""
    masked = set()
    for path in images:
        match = _MASK_NAME.fullmatch(path.stem)
        if match or _folders(path, _MASK_FOLDERS) != path.parts[:-1]:
            masked.add((_folders(path, _MASK_FOLDERS), match[1] if match else path.stem))
    if not masked:
        return set()
    return {path for path in images if (_folders(path, _PHOTO_FOLDERS), path.stem) in masked}


def _folders(path: Path, without: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(part for part in path.parts[:-1] if part.lower() not in without)
