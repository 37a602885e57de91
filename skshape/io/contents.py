"""What every format's reader hands back."""

from collections import Counter
from dataclasses import dataclass, field

from skshape.arrays import FloatArray


class NotShapesError(ValueError):
    """The file is sound, but holds something other than shapes."""


@dataclass(slots=True)
class Found:
    """One object of a file."""

    vertices: FloatArray
    closed: bool | None
    """None where the file does not say."""
    id: str = ""
    """What tells it from the file's other objects."""
    label: str | None = None
    name: str | None = None
    """A complete name, which stands in place of the file's name and the id."""


@dataclass(slots=True)
class Contents:
    """The objects of one file, and a count of what else it held."""

    objects: list[Found] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    pictures: set[str] = field(default_factory=set)
    """The images that were annotated, which are photographs and not masks."""
