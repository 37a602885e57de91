"""Put the objects of all the files into one record."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from skshape.io.contents import Contents, ReadObject
from skshape.io.formats import IMAGE_SUFFIXES
from skshape.io.shapes import COLUMNS, Shapes
from skshape.io.sources import Source


def gather_shapes(sources: list[Source], files: list[Contents], closed: bool) -> Shapes:
    """Name, label and tabulate the objects that were read from each source."""
    objects, labels, names, rows, left_out = [], [], [], [], {}
    own_names = Counter(name for file in files for name in {found.name for found in file.objects})
    for source, contents in zip(sources, files, strict=True):
        if counts := {reason: count for reason, count in contents.left_out.items() if count}:
            left_out[source.name] = counts
        label = source.label
        is_picture = source.suffix in IMAGE_SUFFIXES or not isinstance(source.data, Path)
        for found in contents.objects:
            objects.append(found)
            labels.append(label if found.label is None else found.label)
            names.append(_name(found, source.name, len(contents.objects), own_names))
            rows.append(_row(found, source.name, is_picture))
    curves = [found.vertices for found in objects]
    shapes = Shapes(
        curves,
        np.array(labels, str),
        np.array(names, str),
        closed,
        left_out,
        rows,
        _landmarks(objects),
    )
    if not curves:
        rest = shapes.summary().partition(". ")[2] if left_out else "Is it empty?"
        where = f" in {sources[0].name}" if len(sources) == 1 else ""
        raise ValueError(f"No curves were found{where}. {rest}")
    for curve, name in zip(curves, names, strict=True):
        if curve.shape[1] != curves[0].shape[1]:
            raise ValueError(
                f"{name} is {curve.shape[1]}-D, but {names[0]} is {curves[0].shape[1]}-D. "
                "Read them separately."
            )
    return shapes


def _row(found: ReadObject, file: str, is_picture: bool) -> dict[str, Any]:
    row = {
        "file": file,
        "picture": found.picture or (file if is_picture else None),
        "object": found.id,
        "touches_border": found.touches_border,
        "n_holes": found.n_holes,
    }
    known = {"name": found.name, "label": found.label, "picture": found.picture}
    for column, value in found.properties.items():
        if column not in COLUMNS:
            row[column] = value
        elif value is not None and str(value) != known.get(column):
            row[f"{column}_2"] = value
    return row


def _landmarks(objects: list[ReadObject]) -> list[np.ndarray] | None:
    if all(found.landmarks is None for found in objects):
        return None
    return [found.vertices[:0] if found.landmarks is None else found.landmarks for found in objects]


def _name(found: ReadObject, file: str, n_objects: int, own_names: Counter[str | None]) -> str:
    if found.name is not None:
        return found.name if own_names[found.name] == 1 else f"{file}:{found.name}"
    return f"{file}:{found.id}" if n_objects > 1 else file
