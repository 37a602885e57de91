"""The record that read_shapes returns."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NoReturn, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from skshape.arrays import FloatArray
from skshape.io.joining import as_text, list_some, load_table, match_rows

COLUMNS = ("name", "label", "file", "picture", "object", "touches_border", "n_holes")
_MAX_REASONS = 8


class _Table:
    """The field that holds the table. It is built on first use, which most programs never make."""

    def __set__(self, shapes: "Shapes", rows: pd.DataFrame | list[dict[str, Any]] | None) -> None:
        vars(shapes)["_rows"] = rows

    def __get__(self, shapes: "Shapes | None", owner: type) -> pd.DataFrame:
        if shapes is None:
            return None  # the field's default
        stored = vars(shapes)
        if "_table" not in stored:
            rows = [{}] * len(shapes) if stored["_rows"] is None else stored["_rows"]
            table = pd.DataFrame(rows).reset_index(drop=True)
            table["name"] = list(map(str, shapes.names))
            table["label"] = [str(label) or None for label in shapes.labels]
            table = table.reindex(columns=list(dict.fromkeys([*COLUMNS, *table.columns])))
            stored["_table"] = table.astype({"touches_border": "boolean", "n_holes": "Int64"})
        return stored["_table"]


@dataclass(frozen=True, eq=False, repr=False)
class Shapes:
    """Curves read from files or masks, with their table and a count of what was left out.

    ``shapes[rows]`` gives a new record of some curves. ``rows`` is a truth value for each curve,
    a slice, or positions or names.

    Attributes
    ----------
    curves : list of ndarray of shape (n_vertices, 2 or 3)
        One per object, in float64 and in the file's own units, with y up.
    labels : ndarray of str, shape (n_curves,)
        The file's own classes, else the folder, else the name before a trailing number.
        A label that the file leaves blank is ``""``.
    names : ndarray of str, shape (n_curves,)
        File names, with ``:id`` added where a file holds several objects.
    closed : bool
        Whether the curves are outlines. Pass it on to the estimators.
    left_out : dict of str to dict of str to int
        For each file that held anything else, how many of what.
    table : DataFrame
        One row for each curve: ``name``, ``label``, ``file``, ``picture`` (the image that it was
        traced from), ``object`` (its id in the file), ``touches_border``, ``n_holes``, and the
        file's own columns or properties. What is not known is missing.
    landmarks : list of ndarray of shape (n_landmarks, 2 or 3), or None
        Those of each curve's specimen, in the curve's coordinates and with NaN for a missing one.
        None if no file has any.

    Examples
    --------
    >>> from skshape import read_shapes
    >>> ring = np.pad(np.pad([[0]], 3, constant_values=1), 2)
    >>> shapes = read_shapes(ring)
    >>> shapes.left_out
    {'mask-0': {'holes': 1}}
    >>> print(shapes.summary())
    Read 1 closed 2-D curve with 1 label. Left out: holes (1, in mask-0).
    >>> shapes[shapes.table["file"] == "mask-0"].names.tolist()
    ['mask-0']
    """

    curves: list[FloatArray]
    labels: NDArray[np.str_]
    names: NDArray[np.str_]
    closed: bool
    left_out: dict[str, dict[str, int]]
    table: _Table = _Table()
    landmarks: list[FloatArray] | None = None

    def __len__(self) -> int:
        return len(self.curves)

    def __iter__(self) -> NoReturn:
        raise TypeError("Shapes is a record, not a list. Use its curves: shapes.curves.")

    def __getitem__(self, rows: Any) -> Self:
        chosen = self._positions(rows)
        return replace(
            self,
            curves=[self.curves[row] for row in chosen],
            labels=self.labels[chosen],
            names=self.names[chosen],
            table=self.table.iloc[chosen],
            landmarks=self.landmarks and [self.landmarks[row] for row in chosen],
        )

    def _positions(self, rows: Any) -> NDArray[np.intp]:
        if isinstance(getattr(rows, "dtype", None), pd.BooleanDtype):
            rows = rows.to_numpy(bool, na_value=False)
        if isinstance(rows, slice):
            return np.arange(len(self))[rows]
        wanted = np.ravel(rows).tolist()
        if wanted and isinstance(wanted[0], str):
            places = {name: row for row, name in enumerate(self.names.tolist())}
            if absent := [name for name in wanted if name not in places]:
                raise KeyError(f"No curve is named {list_some(absent)}. Columns are in .table.")
            wanted = [places[name] for name in wanted]
        return np.arange(len(self))[wanted]

    def join(self, table: pd.DataFrame | str | os.PathLike[str], on: str | Sequence[str]) -> Self:
        """Add the columns of a specimen table, matching its rows with the curves by a key.

        Several curves may share a row, as the cells of one picture do. Rows that match no curve
        are named in ``left_out``. A column replaces any of the files' own with the same name, and
        one named ``label`` becomes the labels.

        Parameters
        ----------
        table : DataFrame or path
            One row for each specimen. A file is delimited text or an Excel workbook.
        on : str or list of str
            The table's key column. It is matched with the column of that name in ``self.table``,
            the names, the pictures or the files, with or without their suffixes: the first that
            matches every curve. Several columns must all be in ``self.table`` too.

        Returns
        -------
        Shapes
            A new record, with the curves in the same order.

        Raises
        ------
        ValueError
            Naming the curves that have no row, or the keys that have several.

        Examples
        --------
        >>> from skshape import read_shapes
        >>> shapes = read_shapes([np.pad([[1] * 4], 2), np.pad([[1] * 9], 2)])
        >>> sites = pd.DataFrame({"ID": ["mask-1", "mask-0"], "site": ["bog", "fen"]})
        >>> shapes.join(sites, on="ID").table["site"].tolist()
        ['fen', 'bog']
        """
        keys = [on] if isinstance(on, str) else list(on)
        specimens = load_table(table, keys)
        rows = match_rows(self.table, specimens, keys)
        joined, left_out = self.table.copy(), dict(self.left_out)
        for column, values in specimens.iloc[rows].reset_index(drop=True).items():
            fills_pictures = column == "picture" and joined["picture"].isna().all()
            if column not in COLUMNS or column == "label" or fills_pictures:
                joined[column] = values
            elif column not in keys:
                joined[f"{column}_2"] = values
        if unused := [as_text(key) for key in specimens[keys[0]].drop(index=rows)]:
            source = "the table" if isinstance(table, pd.DataFrame) else os.path.basename(table)
            reason = f"rows that match no curve: {list_some(unused)}"
            left_out[source] = {**left_out.get(source, {}), reason: len(unused)}
        labels = _as_labels(joined["label"]) if "label" in specimens else self.labels
        return replace(self, labels=labels, table=joined, left_out=left_out)

    def label_by(self, column: str) -> Self:
        """Take the labels from a column of the table.

        Parameters
        ----------
        column : str
            A column of ``self.table``. Its missing values give the label ``""``.

        Returns
        -------
        Shapes
            A new record.

        Examples
        --------
        >>> from skshape import read_shapes
        >>> read_shapes(np.pad([[1] * 4], 2)).label_by("file").labels.tolist()
        ['mask-0']
        """
        if column not in self.table:
            raise ValueError(
                f"There is no column {column!r}. The columns are "
                f"{list_some(map(str, self.table.columns), 30)}."
            )
        return replace(self, labels=_as_labels(self.table[column]))

    def __repr__(self) -> str:
        n_left_out = sum(sum(counts.values()) for counts in self.left_out.values())
        return f"<Shapes: {self._describe()}{f'; {n_left_out:,} left out' if n_left_out else ''}>"

    def summary(self) -> str:
        """Say what was read, what was left out, and how many curves may be cut by a frame.

        Returns
        -------
        str
            One paragraph.
        """
        totals: Counter[str] = Counter()
        files: dict[str, list[str]] = {}
        for file, counts in self.left_out.items():
            totals.update(counts)
            for reason in counts:
                files.setdefault(reason, []).append(file)
        parts = [
            f"{reason} ({totals[reason]:,}, in "
            f"{where[0] if len(where) == 1 else _count(len(where), 'file')})"
            for reason, where in files.items()
        ]
        if len(parts) > _MAX_REASONS:
            parts[_MAX_REASONS:] = [f"and {len(parts) - _MAX_REASONS:,} more"]
        rest = f"Left out: {'; '.join(parts)}." if parts else "Nothing was left out."
        if n_touching := self.table["touches_border"].sum():
            rest += f" Kept, though at a picture's edge: {n_touching:,} (see touches_border)."
        return f"Read {self._describe()}. {rest}"

    def _describe(self) -> str:
        kind = "closed" if self.closed else "open"
        if self.curves:
            kind += f" {self.curves[0].shape[1]}-D"
        labels = _count(len(set(self.labels) - {""}), "label")
        n_blank = int((self.labels == "").sum())
        blank = f" ({n_blank:,} unlabelled)" if n_blank else ""
        return f"{_count(len(self), kind + ' curve')} with {labels}{blank}"


def _as_labels(column: pd.Series) -> NDArray[np.str_]:
    return np.array([as_text(value) for value in column], str)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
