"""YOLO's polygons: a class, then x and y as fractions of a picture that is stored elsewhere."""

import functools
import re
from pathlib import Path

import numpy as np

from skshape.io.annotations import place_on_picture, settle_labels
from skshape.io.contents import Contents
from skshape.io.formats import IMAGE_SUFFIXES
from skshape.io.options import ReadOptions
from skshape.io.pieces import outer_boundary
from skshape.io.primitives import flip_y
from skshape.io.text import read_text

_ROW = re.compile(r"\s*\d+(\.0*)?([ \t]+(-?0?\.\d+|[01](\.\d*)?|-?\d(\.\d*)?e-\d+)){2,}\s*")
_TOLERANCE = 0.05
"""How far past the picture's frame exporters let a vertex stray."""


def is_yolo(text: str, path: Path) -> bool:
    """Tell YOLO's labels from the first lines of a text file."""
    lines = [line for line in text.splitlines() if line.strip()]
    if path.suffix.lower() != ".txt" or not lines or not all(map(_ROW.fullmatch, lines)):
        return False
    rows = [np.array(line.split(), float) for line in lines]
    if max(row[1:].max() for row in rows) > 1 + _TOLERANCE or max(map(len, rows)) < 5:
        return False
    # A wide table of numbered specimens has rows of one length, and no picture.
    is_table = len(rows) > 1 and len({len(row) for row in rows}) == 1
    is_table = is_table and len({row[0] for row in rows}) == len(rows)
    return not is_table or _find_picture(path) is not None


def read_yolo(path: Path, options: ReadOptions) -> Contents:
    """Read one curve per row, in the pixels of its picture."""
    from skshape.io.formats.images import picture_size

    if (picture := _find_picture(path)) is None:
        raise ValueError(
            "it holds YOLO's fractions of a picture's width and height, but the picture is "
            f"missing, so the shapes would be stretched. Put {path.stem}.jpg, or whichever it is, "
            "beside it, or in a folder images that lies beside the folder labels."
        )
    width, height = picture_size(picture)
    classes = _find_classes(path)
    contents = Contents(pictures={picture.name})
    for number, line in enumerate(read_text(path).splitlines(), start=1):
        if not line.strip():
            continue
        if not _ROW.fullmatch(line):
            raise ValueError(f"line {number} is not a class and fractions, as YOLO's others are.")
        code, *numbers = map(float, line.split())
        confidence = {"confidence": numbers.pop()} if len(numbers) % 2 else {}
        if len(numbers) == 4:
            contents.left_out["boxes"] += 1
            continue
        ring = flip_y(np.reshape(numbers, (-1, 2)) * (width, height), height)
        if found := outer_boundary([ring], contents.left_out):
            found.id, found.label = str(number), classes.get(int(code), str(int(code)))
            found.properties = {"class_id": int(code), **confidence}
            place_on_picture(found, picture.name, width, height)
            contents.objects.append(found)
    settle_labels(contents.objects, options, ())
    return contents


def _find_picture(path: Path) -> Path | None:
    """Look beside the labels, in the folder images that mirrors theirs, and just above them."""
    parts = path.absolute().parent.parts
    folders = [Path(*parts)]
    if "labels" in parts:
        place = len(parts) - 1 - parts[::-1].index("labels")
        folders += [Path(*parts[:place], "images", *parts[place + 1 :]), Path(*parts[:place])]
    suffixes = [*IMAGE_SUFFIXES, *map(str.upper, IMAGE_SUFFIXES)]
    pictures = (folder / (path.stem + suffix) for folder in folders for suffix in suffixes)
    return next((p for p in pictures if p.suffix.lower() != ".npy" and p.is_file()), None)


def _find_classes(path: Path) -> dict[int, str]:
    """Read the names of the classes from the nearest classes.txt or data set's YAML file."""
    for folder in path.absolute().parents[:3]:
        if (listing := folder / "classes.txt").is_file():
            return dict(enumerate(map(str.strip, read_text(listing).splitlines())))
        # The folder of the labels themselves may be too large to list once for each file.
        is_own = folder == path.absolute().parent
        for file in [folder / "data.yaml"] if is_own else sorted(folder.glob("*.y*ml")):
            if file.is_file() and (names := _read_names(read_text(file))):
                return names
    return {}


@functools.lru_cache(maxsize=8)
def _read_names(text: str) -> dict[int, str]:
    import yaml

    try:
        settings = yaml.load(text, yaml.BaseLoader)  # all text: a class may be called "no"
    except yaml.YAMLError:
        return {}
    names = settings.get("names") if isinstance(settings, dict) else None
    if isinstance(names, list):
        return dict(enumerate(map(str, names)))
    return {int(code): str(name) for code, name in names.items()} if isinstance(names, dict) else {}
