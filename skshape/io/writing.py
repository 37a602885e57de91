"""Write curves in the formats that other programs read."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from skshape.arrays import Curves
from skshape.curves import MAX_VERTICES, check_curves, resample
from skshape.io.atomic import atomic_write
from skshape.io.contents import ReadObject
from skshape.io.formats import find_writer
from skshape.io.options import WriteOptions
from skshape.io.shapes import Shapes
from skshape.parameters import check_option

_UNWRITABLE = re.compile("[\x00-\x08\x0a-\x1f\ud800-\udfff\ufffe\uffff]")


def write_shapes(
    path: str | os.PathLike[str],
    curves: Curves | Shapes,
    *,
    labels: Iterable[Any] | None = None,
    names: Iterable[Any] | None = None,
    closed: bool | None = None,
    table: pd.DataFrame | None = None,
    n_landmarks: int | None = None,
    y_direction: str = "auto",
) -> None:
    """Write curves to one file, for another program or for read_shapes to read back.

    The file appears whole or not at all, and replaces any of the same name that is not read-only.

    Parameters
    ----------
    path : str or path-like
        Its suffix chooses the format: ``.csv``, ``.tps`` or, for planar curves, ``.svg``,
        ``.geojson``, and ImageJ's ``.zip`` or ``.roi``, which round coordinates to float32.
    curves : Shapes, list, object array, Series or 3-D array
        Curves of any lengths, all planar or all in space. A record brings its own labels, names,
        closedness, table and landmarks.
    labels, names : sequence of length n_curves, optional
        Stored as one line of text each.
    closed : bool, optional
        Whether the curves are outlines. Unless a record says otherwise, they are.
    table : DataFrame with n_curves rows, optional
        More columns to store, such as ``Shapes.table`` or predictions.
    n_landmarks : int, optional
        Write this many points of each curve, at equal steps from its first vertex, and no other
        landmarks. geomorph and MorphoJ need the same number for every specimen.
    y_direction : {"auto", "up", "down"}, default="auto"
        Which way y is to point in the file, where the format leaves it open.

    Raises
    ------
    ValueError
        If the suffix is not known, or its format cannot hold these curves.
    PermissionError
        If the file exists and is read-only.

    See Also
    --------
    read_shapes : Reads the file back.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from skshape import read_shapes
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "shapes.tps")
    ...     write_shapes(path, [[(0, 0), (4, 0), (0, 3)]], labels=["wedge"])
    ...     read_shapes(path).labels.tolist()
    ['wedge']
    """
    landmarks = None
    if isinstance(curves, Shapes):
        labels = curves.labels if labels is None else labels
        names = curves.names if names is None else names
        closed = curves.closed if closed is None else closed
        table = curves.table if table is None else table
        landmarks, curves = curves.landmarks, curves.curves
    closed = True if closed is None else closed
    check_option(closed, "closed", (True, False))
    check_option(y_direction, "y_direction", ("auto", "up", "down"))
    format_objects = find_writer(Path(path))
    checked = check_curves(curves, closed=False, name="curves")
    if n_landmarks is not None:
        if not 2 <= n_landmarks <= MAX_VERTICES:
            raise ValueError(f"n_landmarks must be from 2 to {MAX_VERTICES:,}, not {n_landmarks}.")
        checked = [resample(curve, n_landmarks, closed=closed) for curve in checked]
        landmarks = None
    texts = zip(
        _as_texts(labels, "labels", len(checked)),
        _as_texts(names, "names", len(checked)),
        strict=True,
    )
    objects = [
        ReadObject(curve, bool(closed), str(number), label, name)
        for number, (curve, (label, name)) in enumerate(zip(checked, texts, strict=True), start=1)
    ]
    for found, points in zip(objects, landmarks or (), strict=False):
        found.landmarks = points
    if table is not None:
        _add_rows(objects, table)
    with atomic_write(path) as file:
        for part in format_objects(objects, WriteOptions(y_direction)):
            file.write(part.encode() if isinstance(part, str) else part)


def _add_rows(objects: list[ReadObject], table: pd.DataFrame) -> None:
    """Give each object its row, as plain Python values and without the missing ones."""
    if len(table) != len(objects):
        raise ValueError(f"table has {len(table)} rows for {len(objects)} curves. Give one each.")
    for found, row in zip(objects, table.to_dict("records"), strict=True):
        found.properties = {
            str(column): value if isinstance(value, bool | int | float) else str(value)
            for column, value in row.items()
            if column not in ("name", "label") and pd.isna(value) is not True
        }
        found.picture = found.properties.pop("picture", None)


def _as_texts(values: Iterable[Any] | None, what: str, n_curves: int) -> list[str] | list[None]:
    if values is None:
        return [None] * n_curves
    texts = [values] if isinstance(values, str) else [str(value) for value in values]
    if len(texts) != n_curves:
        raise ValueError(f"There are {len(texts)} {what} for {n_curves} curves. Give one each.")
    for index, text in enumerate(texts):
        if _UNWRITABLE.search(text):
            raise ValueError(
                f"{what}[{index}] is {text!r}, with a line break or a control character. Remove it."
            )
    return texts
