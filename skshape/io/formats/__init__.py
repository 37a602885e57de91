"""One file for each format, and which suffix leads to which. Each is imported on first use."""

from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

from skshape.io.contents import Contents, ReadObject
from skshape.io.options import ReadOptions, WriteOptions
from skshape.io.text import format_suffix

Writer = Callable[[list[ReadObject], WriteOptions], Iterator[str] | Iterator[bytes]]

IMAGE_SUFFIXES = (
    *(".png", ".gif", ".tif", ".tiff", ".bmp", ".jpg", ".jpeg"),
    *(".pbm", ".pgm", ".ppm", ".webp", ".npy"),
)
_READERS = {
    **dict.fromkeys(IMAGE_SUFFIXES, ("images", "read_image")),
    ".npy": ("npy", "read_npy"),
    **dict.fromkeys(
        [".csv", ".tsv", ".txt", ".xy", ".xyz", ".dat"], ("text_files", "read_text_file")
    ),
    ".tps": ("tps", "read_tps"),
    ".nts": ("nts", "read_nts"),
    **dict.fromkeys([".roi", ".zip"], ("imagej", "read_rois")),
    **dict.fromkeys([".json", ".geojson"], ("json_files", "read_json")),
    ".svg": ("svg", "read_svg"),
    **dict.fromkeys([".trk", ".tck"], ("streamlines", "read_streamlines")),
}
_WRITERS = {
    ".csv": ("csv", "format_csv"),
    ".tps": ("tps", "format_tps"),
    ".svg": ("svg", "format_svg"),
    ".geojson": ("geojson", "format_geojson"),
    ".zip": ("imagej", "format_roi_set"),
    ".roi": ("imagej", "format_roi"),
}
SUFFIXES = tuple(_READERS)


def read_file(path: Path, options: ReadOptions) -> Contents:
    """Read one file, in the format that its suffix names."""
    if (suffix := format_suffix(path)) not in _READERS:
        raise ValueError(f"its format is not known. The suffixes read are {', '.join(SUFFIXES)}.")
    return _load(*_READERS[suffix])(path, options)


def find_writer(path: Path) -> Writer:
    """Give the function that turns curves into the text or bytes that a suffix names."""
    if path.suffix.lower() not in _WRITERS:
        raise ValueError(f"Cannot write {path}: its suffix must be one of {', '.join(_WRITERS)}.")
    return _load(*_WRITERS[path.suffix.lower()])


def _load(module: str, function: str) -> Any:
    return getattr(import_module(f"skshape.io.formats.{module}"), function)
