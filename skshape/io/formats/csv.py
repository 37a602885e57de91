"""The CSV that write_shapes writes."""

from collections.abc import Iterator
from typing import Any

from skshape.io.cells import protect_cell
from skshape.io.contents import ReadObject
from skshape.io.options import WriteOptions, negate_y


def format_csv(objects: list[ReadObject], options: WriteOptions) -> Iterator[str]:
    """Write one row per vertex, after a byte order mark that tells spreadsheets it is UTF-8."""
    fields = [field for field in ("name", "label") if getattr(objects[0], field) is not None]
    header = ["curve", *fields, "closed", *"xyz"[: objects[0].vertices.shape[1]]]
    rows = [({"picture": f.picture} if f.picture else {}) | f.properties for f in objects]
    columns = list(dict.fromkeys(column for row in rows for column in row))
    taken = {*header, "z"}
    header += [_format_cell(f"{column}_2" if column in taken else column) for column in columns]
    yield f"\ufeff{','.join(header)}\n"
    for found, row in zip(objects, rows, strict=True):
        texts = [_format_cell(getattr(found, field)) for field in fields]
        start = ",".join([found.id, *texts, _format_cell(found.closed)])
        end = "".join(f",{_format_cell(row.get(column))}" for column in columns)
        points = negate_y(found.vertices) if options.y_direction == "down" else found.vertices
        yield "".join(f"{start},{','.join(map(repr, point))}{end}\n" for point in points.tolist())


def _format_cell(value: Any) -> str:
    if not isinstance(value, str):
        return "" if value is None else str(value).lower()
    # Always quoted, so that spaces at the ends and other separators are kept.
    text = protect_cell(value.replace("\r", " ").replace("\n", " ")).replace('"', '""')
    return f'"{text}"'
