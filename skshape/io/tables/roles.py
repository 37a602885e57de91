"""Work out which of a table's other columns name the curves, their classes and their points."""

import re
from typing import NamedTuple

import numpy as np

from skshape.io.formats import IMAGE_SUFFIXES
from skshape.io.options import ReadOptions
from skshape.io.tables.columns import locate, split_name
from skshape.io.tables.rows import Rows
from skshape.io.vocabulary import LABEL_WORDS, OBJECT_WORDS, POINT_WORDS

_ID_WORDS = {*OBJECT_WORDS, "index", "number", "no", "num", "value"} - {"name"}
_VAGUE_WORDS = ("label", "group")  # people use them for classes and for objects alike


class Roles(NamedTuple):
    """Positions of columns, by what their names say."""

    ids: list[int]
    labels: list[int]
    """The class, or the genus and the species."""
    counters: list[int]
    is_label_vague: bool = False


def find_roles(rows: Rows, options: ReadOptions) -> Roles:
    """Go by the user, else by the header."""
    words = {index: split_name(rows.header[index]) for index in rows.columns}
    counters = [index for index in words if set(words[index]) & set(POINT_WORDS)]
    if rows.is_own:
        own = [rows.header.index(name) for name in ("name", "label") if name in rows.header]
        ids, labels = [0], [index for index in own if rows.header[index] == "label"]
        labels = labels or _find_labels(words)
    else:
        # Numbers under a vague name may be those of objects, so any other class comes first.
        classes = {i: words[i] for i in words if not _holds_vague_ids(rows, i)}
        plain = {i: words[i] for i in classes if not _holds_vague_numbers(rows, i)}
        labels = _find_labels(plain) or _find_labels(classes)
        named = [i for i in words if set(words[i]) & {*OBJECT_WORDS, *_VAGUE_WORDS}]
        ids = [i for i in named if i not in (*labels, *counters) and not _is_attribute(words[i])]
    is_vague = not rows.is_own and any(_holds_vague_numbers(rows, index) for index in labels)
    if options.label_column is not None:
        labels, is_vague = [_locate(options.label_column, rows, "label_column")], False
    if options.id_columns is not None:
        ids = [_locate(column, rows, "id_columns") for column in options.id_columns]
    return Roles(ids, labels, counters, is_vague)


def _locate(column: str | int, rows: Rows, option: str) -> int:
    if (index := locate(column, rows.header, option)) not in rows.columns:
        raise ValueError(f"{option}= asks for {column!r}, which has a new value on each row.")
    return index


def _is_vague(name: str) -> bool:
    return not set(split_name(name)).isdisjoint(_VAGUE_WORDS)


def _holds_vague_ids(rows: Rows, index: int) -> bool:
    """Tell Fiji's Label, which names the picture, and ggplot's group, as in 3.1."""
    first = "".join(rows.columns[index].texts[:2]).lower().partition(":")[0]
    is_id = first.endswith(IMAGE_SUFFIXES) or re.fullmatch(r"\d+\.[1-9]\d*", first)
    return _is_vague(rows.header[index]) and bool(is_id)


def _holds_vague_numbers(rows: Rows, index: int) -> bool:
    texts = rows.columns[index].texts[1:]
    return _is_vague(rows.header[index]) and all(t.removesuffix(".0").isdigit() for t in texts)


def _is_attribute(words: list[str]) -> bool:
    """Tell a name such as leaf_area or species_name from one such as leaf or leaf_id."""
    return words[-1] not in {*_ID_WORDS, "name", *_VAGUE_WORDS} or bool(
        set(words) & (set(LABEL_WORDS) - set(_VAGUE_WORDS))
    )


def _find_labels(words: dict[int, list[str]]) -> list[int]:
    """Take the first of LABEL_WORDS that names a column, and its plainest name."""
    for word in LABEL_WORDS:
        having = [
            index
            for index, name in words.items()
            if word in name
            and not (word in _VAGUE_WORDS and set(name) & _ID_WORDS)
            and not set(name) & {"probability", "score", "confidence", "count", "size"}
        ]
        if having:
            best = min(having, key=lambda index: ("id" in words[index], len(words[index])))
            genus = [index for index in words if word == "species" and words[index] == ["genus"]]
            return [*genus[:1], best]
    return []


def numbers_objects(rows: Rows, roles: Roles, firsts: np.ndarray) -> bool:
    """Tell whether a column named label holds the numbers of objects, as in a label image.

    It does if it is the last of the columns without which the curves that begin at the rows
    ``firsts`` could not be told apart.
    """
    if not roles.is_label_vague:
        return False
    label = roles.labels[0]

    def count(columns: list[int]) -> int:
        return len(set(zip(*(rows.columns[i].codes[firsts] for i in columns), strict=True))) or 1

    before = [i for i in rows.columns if i < label and rows.header[i] and i not in roles.counters]
    if rows.coordinates.is_wide or any(index > label for index in roles.ids):
        return False
    return count(before) < count([*before, label]) == len(firsts)
