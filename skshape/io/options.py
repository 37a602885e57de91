"""What the user chose, as every reader and writer receives it."""

from typing import NamedTuple

from skshape.arrays import FloatArray

Column = str | int
"""A column's name, or its position counted from 0."""


class ReadOptions(NamedTuple):
    """The parameters of read_shapes that concern one file."""

    objects: str = "auto"
    background: str = "auto"
    keep_cut: bool = False
    id_columns: tuple[Column, ...] | None = None
    label_column: Column | None = None
    coordinate_columns: tuple[Column, ...] | None = None
    y_direction: str = "auto"
    is_field: bool = False
    """Whether the pictures read with this one show that it is a field of view, and not a crop."""

    def is_y_down(self, *, usually: bool) -> bool:
        """Tell whether a file's y points down: as the user says, or else as it ``usually`` does."""
        return usually if self.y_direction == "auto" else self.y_direction == "down"


class WriteOptions(NamedTuple):
    """The parameters of write_shapes that concern the format."""

    y_direction: str = "auto"


def negate_y(points: FloatArray) -> FloatArray:
    """Turn y the other way in points (n_points, 2 or 3)."""
    return points * (1.0, -1.0, 1.0)[: points.shape[1]] + 0.0  # adding zero removes the sign of -0
