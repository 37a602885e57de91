"""Which reader and writer take which file. Each is imported on first use."""

from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

from skshape.io.contents import Contents, Found
from skshape.io.masks import MaskOptions

IMAGE_SUFFIXES = (".png", ".gif", ".tif", ".tiff", ".bmp", ".jpg", ".jpeg", ".pbm", ".pgm", ".webp")
_READERS = {
    **dict.fromkeys([".csv", ".tsv", ".txt", ".xy", ".xyz", ".dat"], ("tables", "read_table")),
    ".tps": ("tps", "read_tps"),
    **dict.fromkeys([".roi", ".zip"], ("imagej", "read_rois")),
    **dict.fromkeys([".json", ".geojson"], ("json_files", "read_json")),
    ".svg": ("svg", "read_svg"),
    **dict.fromkeys([".trk", ".tck"], ("streamlines", "read_streamlines")),
}
_WRITERS = {
    ".csv": ("tables", "format_csv"),
    ".tps": ("tps", "format_tps"),
    ".svg": ("svg", "format_svg"),
}
SUFFIXES = (*IMAGE_SUFFIXES, *_READERS)


def read_file(path: Path, options: MaskOptions) -> Contents:
    """Read one file, in the format that its suffix names."""
    suffix = path.suffix.lower()
    if suffix in IMAGE_SUFFIXES:
        from skshape.io.images import read_image

        return read_image(path, options)
    if suffix not in _READERS:
        raise ValueError(f"its format is not known. The suffixes read are {', '.join(SUFFIXES)}.")
    return _load(*_READERS[suffix])(path)


def find_writer(path: Path) -> Callable[[list[Found]], Iterator[str]]:
    """Give the function that turns curves into the text of the format that a suffix names."""
    if path.suffix.lower() not in _WRITERS:
        raise ValueError(f"Cannot write {path}: its suffix must be one of {', '.join(_WRITERS)}.")
    return _load(*_WRITERS[path.suffix.lower()])


def _load(module: str, function: str) -> Any:
    return getattr(import_module(f"skshape.io.{module}"), function)
