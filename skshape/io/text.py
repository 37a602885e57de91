"""Turn a file's bytes into text."""

import gzip
from pathlib import Path

from bs4.dammit import UnicodeDammit

from skshape.io.limits import MAX_TEXT_BYTES, check_limit

TEXT_SUFFIXES = (
    *(".csv", ".tsv", ".txt", ".xy", ".xyz", ".dat"),
    *(".tps", ".nts", ".json", ".geojson", ".svg"),
)


def format_suffix(path: Path) -> str:
    """Give the suffix that names a file's format, in lower case: .csv for leaves.csv.gz."""
    suffix, inner = path.suffix.lower(), Path(path.stem).suffix.lower()
    return inner if suffix == ".gz" and inner in TEXT_SUFFIXES else suffix


def read_text(path: Path) -> str:
    """Read a file saved as UTF-8, UTF-16 or Windows-1252, and perhaps gzipped."""
    check_limit(path.stat().st_size, MAX_TEXT_BYTES, "bytes")
    if path.suffix.lower() == ".gz":
        with gzip.open(path) as file:
            data = file.read(MAX_TEXT_BYTES + 1)
        check_limit(len(data), MAX_TEXT_BYTES, "bytes or more when unpacked")
    else:
        data = path.read_bytes()
    if not data:
        return ""  # the decoder would log a warning
    return UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
