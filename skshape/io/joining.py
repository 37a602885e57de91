"""Match the rows of a specimen table with curves."""

import csv
import io
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path, PureWindowsPath
from typing import Any

import pandas as pd

from skshape.io.formats import SUFFIXES
from skshape.io.tables.values import as_values, tidy
from skshape.io.text import read_text
from skshape.io.vocabulary import as_label

Key = tuple[str, ...]

_DECIMAL_COMMA = re.compile(r"-?[\d.]+,\d{1,2}")
_GROUPED = re.compile(r"-?[1-9]\d{0,2}(\.\d{3})+(,\d+)?")
_SUFFIX = re.compile(rf"({'|'.join(map(re.escape, SUFFIXES))})(\.gz)?$", re.IGNORECASE)


def load_table(table: pd.DataFrame | str | os.PathLike[str], on: list[str]) -> pd.DataFrame:
    """Give a specimen table whose columns include ``on``."""
    if not isinstance(table, pd.DataFrame):
        path = Path(table).expanduser()
        is_workbook = path.suffix.lower() in (".xlsx", ".xls", ".ods")
        try:
            table = pd.read_excel(path) if is_workbook else _read_specimens(path, on)
        except csv.Error as error:
            raise ValueError(f"{path} is neither delimited text nor a workbook.") from error
    if levels := [name for name in on if name in table.index.names and name not in table]:
        table = table.reset_index(levels)
    for name in on:
        if name not in table:
            raise ValueError(
                f"The table has no column {name!r}. Pass one of its columns as on=: "
                f"{list_some(map(str, table.columns), 20)}."
            )
    return table.dropna(how="all").reset_index(drop=True)


def _read_specimens(path: Path, on: list[str]) -> pd.DataFrame:
    """Read from the header on, which is the first line that names the key."""
    lines = io.StringIO(read_text(path), newline=None).readlines()
    splits = [
        (number, separator, [tidy(cell) for cell in next(csv.reader([line], delimiter=separator))])
        for number, line in enumerate(lines[:50])
        for separator in ",\t;| "
        if line.strip()
    ]
    if not splits:
        raise ValueError(f"{path} is empty, but should be a table with the column {on[0]!r}.")
    headers = [split for split in splits if on[0] in split[2]]
    headers.sort(key=lambda split: (len(split[2]) < 2, split[1] == " "))
    start, separator, _ = headers[0] if headers else max(splits[:4], key=lambda s: len(s[2]))
    try:
        cells = pd.read_csv(
            io.StringIO("".join(lines[start:])),
            sep=r"\s+" if separator == " " else separator,
            dtype=object,
            na_filter=False,
            skipinitialspace=separator != "\t",
        ).rename(columns=tidy)
    except pd.errors.ParserError as error:
        raise ValueError(f"{path}: its rows do not fit its header: {error}") from error
    if not isinstance(cells.index, pd.RangeIndex) and not any(map(tidy, cells.iloc[:, -1])):
        # Every row ends in a separator, which pandas takes for a column of row names.
        cells = cells.reset_index().iloc[:, :-1].set_axis(cells.columns, axis=1)
    cells = cells[cells.map(lambda cell: cell.strip(" `-") != "").any(axis=1)]
    if separator != "," and cells.map(_DECIMAL_COMMA.fullmatch).notna().any(axis=None):
        for name in set(cells) - set(on):  # beside decimal commas, 1.200 is a thousand and more
            if not any("." in cell and not _GROUPED.fullmatch(cell) for cell in cells[name]):
                cells[name] = [cell.replace(".", "") for cell in cells[name]]
    table = pd.DataFrame({name: as_values(cells[name]) for name in cells})
    for name in set(on) & set(cells):  # NA is a key like any other
        if table[name].isna().any():
            table[name] = [tidy(cell) or None for cell in cells[name]]
    return table.loc[:, table.notna().any() | ~table.columns.str.startswith("Unnamed: ")]


def match_rows(curves: pd.DataFrame, table: pd.DataFrame, on: list[str]) -> list[int]:
    """Give the row of ``table`` for each curve, by the first key that finds them all."""
    best: tuple[int, str, list[str]] | None = None
    for columns, simplify in _ways_to_match(curves, on):
        wanted, offered = _keys(curves[columns], simplify), _keys(table[on], simplify)
        rows = {key: row for row, key in enumerate(offered) if all(key)}
        absent = [name for name, key in zip(curves["name"], wanted, strict=True) if key not in rows]
        if absent:
            if best is None or len(absent) < best[0]:
                best = len(absent), " and ".join(columns), absent
            continue
        uses = Counter(offered)
        if doubled := [":".join(key) for key in dict.fromkeys(wanted) if uses[key] > 1]:
            raise ValueError(
                f"The table has several rows for {list_some(doubled)} in its column "
                f"{' and '.join(on)}. Keep one row for each."
            )
        return [rows[key] for key in wanted]
    if best is None:
        raise ValueError(f"To join on several columns, Shapes.table must have them all: {on}.")
    raise ValueError(
        f"The table's column {' and '.join(on)} has no row for {best[0]:,} of {len(curves):,} "
        f"curves, matched by {best[1]}: {list_some(best[2])}. It holds "
        f"{list_some(map(':'.join, _keys(table[on], str)), 3)}. Add the rows, pass another "
        "column as on=, or leave those curves out with shapes[rows]."
    )


def _ways_to_match(
    curves: pd.DataFrame, on: list[str]
) -> Iterator[tuple[list[str], Callable[[str], str]]]:
    """List the curves' columns that may hold the key, each with ever looser spellings."""
    spellings = {str(name).casefold(): name for name in curves}
    same = [name if name in curves else spellings.get(name.casefold(), name) for name in on]
    choices = [same] if set(same) <= set(curves) else []
    if len(on) == 1:
        choices += [["name"], ["picture"], ["file"]]
        # The place of an object in its file is no identity; an id that someone typed is.
        if curves["object"].is_unique and not all(str(id).isdigit() for id in curves["object"]):
            choices.append(["object"])
    for columns in choices:
        keys = _keys(curves[columns], str)
        for simplify in (str, _drop_suffix, _drop_folder, _drop_zeros):
            # A looser spelling may not make two specimens one.
            if len(set(_keys(curves[columns], simplify))) == len(set(keys)):
                yield columns, simplify


def _drop_suffix(key: str) -> str:
    return _SUFFIX.sub("", key)


def _drop_folder(key: str) -> str:
    return PureWindowsPath(_drop_suffix(key)).name


def _drop_zeros(key: str) -> str:
    """Spell 007 as 7, as a spreadsheet does."""
    return re.sub(r"^0+(?=\d+$)", "", _drop_folder(key))


def _keys(columns: pd.DataFrame, simplify: Callable[[str], str]) -> list[Key]:
    return [
        tuple(simplify(as_text(value)) for value in row) for row in columns.itertuples(index=False)
    ]


def as_text(value: Any) -> str:
    """Spell a key or a label, as the empty string if it is missing."""
    return "" if pd.isna(value) else as_label(value) or ""


def list_some(texts: Iterable[str], most: int = 5) -> str:
    """Name the first few, and count the rest."""
    listed = list(texts)
    rest = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + rest
