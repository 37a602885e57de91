"""The CSV that write_shapes writes."""

from collections.abc import Iterator

from skshape.io.cells import protect_cell
from skshape.io.contents import ReadObject
from skshape.io.options import WriteOptions


def format_csv(objects: list[ReadObject], options: WriteOptions) -> Iterator[str]:
    """Write one row per vertex, after a byte order mark that tells spreadsheets it is UTF-8."""
    fields = [field for field in ("name", "label") if getattr(objects[0], field) is not None]
    axes = "xyz"[: objects[0].vertices.shape[1]]
    yield f"\ufeff{','.join(['curve', *fields, 'closed', *axes])}\n"
    for found in objects:
        # Always quoted, so that spaces at the ends and other separators are kept.
        texts = [protect_cell(getattr(found, field)).replace('"', '""') for field in fields]
        start = ",".join([found.id, *(f'"{text}"' for text in texts), str(found.closed).lower()])
        yield "".join(
            f"{start},{','.join(map(repr, point))}\n" for point in found.vertices.tolist()
        )
