"""What every format's reader hands back."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from skshape.arrays import FloatArray


class NotShapesError(ValueError):
    """The file is sound, but holds something other than shapes."""


class SpecimenTableError(NotShapesError):
    """The table has a row for each specimen, and not for each point."""


class BlankError(ValueError):
    """The picture has one value throughout, or the file is empty. Among others it is counted."""


class OneOrSeveralError(ValueError):
    """The pieces of a picture could be one object, or each an object."""


@dataclass(slots=True)
class ReadObject:
    """One object of a file."""

    vertices: FloatArray
    closed: bool | None
    """None where the file does not say."""
    id: str = ""
    """What tells it from the file's other objects."""
    label: str | None = None
    name: str | None = None
    """A complete name, which stands in place of the file's name and the id."""
    properties: dict[str, Any] = field(default_factory=dict)
    """The file's own columns or properties, each one number, truth value or text."""
    landmarks: FloatArray | None = None
    """In the coordinates of the vertices."""
    picture: str | None = None
    """The image that it was traced from. For an image file, read_shapes fills this in."""
    touches_border: bool | None = None
    """None where the picture's frame is not known."""
    n_holes: int | None = None
    """None where the format cannot hold holes."""

    def take_row(self, row: dict[str, Any]) -> None:
        """Take a row of a table as the properties, apart from the columns that are fields."""
        self.properties = dict(row)
        if row.get("picture") is not None:
            self.picture = str(self.properties.pop("picture"))
        for column, kind in (("touches_border", bool), ("n_holes", int)):
            if isinstance(row.get(column), kind):
                setattr(self, column, self.properties.pop(column))


@dataclass(slots=True)
class Contents:
    """The objects of one file, and a count of what else it held."""

    objects: list[ReadObject] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    pictures: set[str] = field(default_factory=set)
    """The images that were annotated, which are not masks. A name may lack its suffix."""
    hold_several: list[bool] = field(default_factory=list)
    """For each page of an image that is not blank, whether it has several objects, cut or whole."""
