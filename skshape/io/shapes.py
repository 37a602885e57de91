"""The record that read_shapes returns."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from skshape.arrays import FloatArray

_MAX_REASONS = 8


@dataclass(frozen=True, eq=False, repr=False)
class Shapes:
    """Curves read from files or masks, with a count of what was left out.

    Attributes
    ----------
    curves : list of ndarray of shape (n_vertices, 2 or 3)
        One per object, in float64 and in the file's own units, with y up.
    labels : ndarray of str, shape (n_curves,)
        The file's own classes, else the subfolder, else the name before a trailing number.
    names : ndarray of str, shape (n_curves,)
        File names, with ``:id`` added where a file holds several objects.
    closed : bool
        Whether the curves are outlines. Pass it on to the estimators.
    left_out : dict of str to dict of str to int
        For each file that held anything else, how many of what.

    Examples
    --------
    >>> from skshape import read_shapes
    >>> ring = np.pad(np.pad([[0]], 3, constant_values=1), 2)
    >>> shapes = read_shapes(ring)
    >>> shapes.left_out
    {'mask-0': {'holes': 1}}
    >>> print(shapes.summary())
    Read 1 closed 2-D curve with 1 label. Left out: holes (1, in mask-0).
    """

    curves: list[FloatArray]
    labels: NDArray[np.str_]
    names: NDArray[np.str_]
    closed: bool
    left_out: dict[str, dict[str, int]]

    def __len__(self) -> int:
        return len(self.curves)

    def __repr__(self) -> str:
        n_left_out = sum(sum(counts.values()) for counts in self.left_out.values())
        return f"<Shapes: {self._describe()}{f'; {n_left_out:,} left out' if n_left_out else ''}>"

    def summary(self) -> str:
        """Say in one paragraph what was read and what was left out."""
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
        return f"Read {self._describe()}. {rest}"

    def _describe(self) -> str:
        kind = "closed" if self.closed else "open"
        if self.curves:
            kind += f" {self.curves[0].shape[1]}-D"
        return f"{_count(len(self), kind + ' curve')} with {_count(len(set(self.labels)), 'label')}"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
