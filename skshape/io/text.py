"""Turn a file's bytes into text."""

from pathlib import Path

from charset_normalizer import from_path

from skshape.io.limits import MAX_TEXT_BYTES, check_limit


def read_text(path: Path) -> str:
    """Read a file saved as UTF-8, UTF-16 or Windows-1252."""
    check_limit(path.stat().st_size, MAX_TEXT_BYTES, "bytes")
    text = from_path(path, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10).best()
    if text is None:
        raise ValueError("it is not text in a known encoding. Save it as UTF-8.")
    return str(text)
