"""Turn a file's bytes into text."""

import gzip
import io
from collections.abc import Generator
from pathlib import Path

from bs4.dammit import EncodingDetector, UnicodeDammit

from skshape.io.limits import MAX_TEXT_BYTES, check_limit

_BLOCK = 4_000_000
TEXT_SUFFIXES = (
    *(".csv", ".tsv", ".txt", ".xy", ".xyz", ".dat"),
    *(".tps", ".nts", ".json", ".geojson", ".svg"),
)


def format_suffix(path: Path) -> str:
    """Give the suffix that names a file's format, in lower case: .csv for leaves.csv.gz."""
    if (suffix := path.suffix.lower()) != ".gz":
        return suffix
    return inner if (inner := Path(path.stem).suffix.lower()) in TEXT_SUFFIXES else suffix


def read_text(path: Path) -> str:
    """Read a file saved as UTF-8, UTF-16 or Windows-1252, and perhaps gzipped."""
    return "".join(read_blocks(path))


def read_blocks(path: Path) -> Generator[str, None, None]:
    """Read a text a few megabytes at a time, in whole lines that end in a line feed."""
    check_limit(path.stat().st_size, MAX_TEXT_BYTES, "bytes")
    with gzip.open(path) if path.suffix.lower() == ".gz" else open(path, "rb") as file:
        marked = EncodingDetector.strip_byte_order_mark(file.read(4))[1]
        file.seek(0)
        # Latin-1 keeps each byte, so the lines can be found before the encoding is known.
        lines = io.TextIOWrapper(file, marked or "latin-1", errors="replace")
        while block := lines.read(_BLOCK) + lines.readline(MAX_TEXT_BYTES):
            check_limit(file.tell(), MAX_TEXT_BYTES, "bytes or more when unpacked")
            if not marked and not block.isascii():
                decoder = UnicodeDammit(block.encode("latin-1"), ["utf-8", "cp1252"])
                block = decoder.unicode_markup or ""
            yield block.removeprefix("\ufeff")
