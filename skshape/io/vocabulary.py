"""The words under which people file classes, objects and point numbers, best first."""

import unicodedata
from typing import Any

LABEL_WORDS = (
    *("class", "classification", "category", "species", "label"),
    *("taxon", "genus", "variety", "cultivar", "group"),
)
OBJECT_WORDS = (
    *("name", "id", "curve", "shape", "specimen", "object", "contour", "outline", "polygon"),
    *(
        "file",
        "filename",
        "image",
        "picture",
        "individual",
        "sample",
        "cell",
        "leaf",
        "roi",
        "track",
    ),
    *("trajectory", "streamline", "fibre", "fiber", "path"),
)
PICTURE_WORDS = ("picture", "image", "img", "photo", "fov")
POINT_WORDS = ("point", "pt", "vertex", "node", "landmark", "lm", "order", "time", "t")


def as_label(value: Any) -> str | None:
    """Give a class or an id as tidy text, or None where the file leaves it blank."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    # macOS stores an accent as a character of its own, which would make a second class.
    text = "" if value is None else unicodedata.normalize("NFC", str(value))
    return " ".join(text.split()) or None
