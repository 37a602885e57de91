"""Which reader takes which file. Each is imported on first use."""

from importlib import import_module
from pathlib import Path

from skshape.io.contents import Contents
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
SUFFIXES = (*IMAGE_SUFFIXES, *_READERS)


def read_file(path: Path, options: MaskOptions) -> Contents:
    """Read one file, in the format that its suffix names."""
    suffix = path.suffix.lower()
    if suffix in IMAGE_SUFFIXES:
        from skshape.io.images import read_image

        return read_image(path, options)
    if suffix not in _READERS:
        raise ValueError(f"its format is not known. The suffixes read are {', '.join(SUFFIXES)}.")
    module, function = _READERS[suffix]
    return getattr(import_module(f"skshape.io.{module}"), function)(path)
