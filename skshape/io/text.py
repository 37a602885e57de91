"""Turn a file's bytes into text."""

from pathlib import Path

from bs4.dammit import UnicodeDammit

from skshape.io.limits import MAX_TEXT_BYTES, check_limit


def read_text(path: Path) -> str:
    """Read a file saved as UTF-8, UTF-16 or Windows-1252."""
    check_limit(path.stat().st_size, MAX_TEXT_BYTES, "bytes")
    if not (data := path.read_bytes()):
        return ""  # the decoder would log a warning
    return UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
