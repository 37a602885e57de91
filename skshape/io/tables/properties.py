"""Give the curves of a table their ids, their labels and their rows of the specimen table."""

import numpy as np

from skshape.arrays import IntArray
from skshape.io.cells import restore_cell
from skshape.io.contents import ReadObject
from skshape.io.formats import IMAGE_SUFFIXES
from skshape.io.tables.columns import split_name
from skshape.io.tables.numbers import is_number
from skshape.io.tables.parting import id_codes
from skshape.io.tables.roles import Roles, numbers_objects
from skshape.io.tables.rows import Rows
from skshape.io.tables.values import MISSING, as_values
from skshape.io.vocabulary import PICTURE_WORDS

_TRUTHS = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}


def describe_curves(rows: Rows, roles: Roles, parts: list[IntArray]) -> list[ReadObject]:
    """Make an object, as yet without vertices, of the rows in each part."""
    firsts = np.array([part[0] for part in parts])
    cells = _constant_cells(rows, parts)
    if numbers_objects(rows, roles, firsts):
        roles = roles._replace(ids=sorted([*roles.ids, *roles.labels]), labels=[])
    ids = _make_ids(rows, roles, firsts, cells)
    objects = [ReadObject(rows.numbers[:0], None, id) for id in ids]
    own = {}
    for field in ("curve", "name", "label", "closed") if rows.is_own else ("closed",):
        if field in rows.header and rows.header.index(field) in cells:
            own[field] = rows.header.index(field)
    values = {
        _column_name(rows.header[index], index): as_values(texts)
        for index, texts in cells.items()
        if index not in own.values() and (rows.header[index] or any(texts))
    }
    pictures = [name for name in values if str(values[name][0]).lower().endswith(IMAGE_SUFFIXES)]
    pictures += [name for name in values if _names_pictures(name)]
    if pictures and "picture" not in values and not rows.is_own:
        values["picture"] = values[pictures[0]]
    for place, found in enumerate(objects):
        found.take_row({name: column[place] for name, column in values.items()})
        if "closed" in own:
            found.closed = _TRUTHS.get(cells[own["closed"]][place].lower())
        if "name" in own:
            found.name = restore_cell(cells[own["name"]][place])
        if roles.labels:
            texts = [restore_cell(cells[i][place]) for i in roles.labels if i in cells]
            found.label = texts[-1] if rows.is_own and texts else _join_label(texts)
    return objects


def _names_pictures(name: str) -> bool:
    """Tell a name such as image or ImageNumber from one such as image_width."""
    words = set(split_name(name)) - {"id", "name", "number", "no", "file"}
    return len(words) == 1 and words <= set(PICTURE_WORDS)


def _column_name(name: str, index: int) -> str:
    return restore_cell(name) or f"column_{index}"


def _constant_cells(rows: Rows, parts: list[IntArray]) -> dict[int, list[str]]:
    """Give each curve's cell, in the columns that have at most one value in each curve."""
    order = np.concatenate(parts)
    starts = np.cumsum([0, *map(len, parts[:-1])])
    cells = {}
    for index, column in rows.columns.items():
        codes = column.codes[order]
        highest = np.maximum.reduceat(codes, starts)
        lowest = np.minimum.reduceat(np.where(codes == 0, codes.max(), codes), starts)
        if (lowest >= highest).all():
            cells[index] = [column.texts[code] for code in highest.tolist()]
    return cells


def _make_ids(rows: Rows, roles: Roles, firsts: IntArray, cells: dict[int, list[str]]) -> list[str]:
    """Join the id columns with as many others as it takes to tell the curves apart."""
    codes = {index: id_codes(rows.columns[index])[firsts] for index in cells}
    if rows.coordinates.is_wide:
        codes = {index: rows.columns[index].codes for index in cells}

    def count(columns: list[int]) -> int:
        return len(set(zip(*(codes[index].tolist() for index in columns), strict=True))) or 1

    chosen = [index for index in roles.ids if index in codes]
    for index in sorted(codes, key=lambda index: (index in roles.labels, index)):
        is_measure = any("." in text and is_number(text) for text in cells[index][:20])
        if not is_measure and count([*chosen, index]) > count(chosen):
            chosen.append(index)
    if count(chosen) < len(firsts) and not roles.ids:
        chosen = []
    columns = [
        [restore_cell(rows.columns[index].texts[code]) for code in codes[index].tolist()]
        for index in sorted(chosen)
    ]
    return [
        ":".join(column[place] for column in columns) or str(place + 1)
        for place in range(len(firsts))
    ]


def _join_label(texts: list[str]) -> str:
    """Put the genus before a bare epithet, which several genera may share."""
    if not texts or texts[-1] in MISSING:
        return ""
    is_bare = texts[-1].isalpha() and texts[0] not in MISSING and texts[0] != texts[-1]
    return " ".join(texts) if is_bare else texts[-1]
