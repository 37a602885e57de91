"""Decide which curves must stay in one fold."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from skshape.arrays import BoolArray, FloatArray, IntArray
from skshape.curves.copies import find_copies
from skshape.io.joining import list_some

_FEWEST_FILES = 4


class Grouping(NamedTuple):
    """Each curve's group, numbered from 0, and in words what the groups keep together.

    ``inseparable`` lists the classes whose curves were too alike to be treated as copies.
    """

    ids: IntArray
    description: str
    inseparable: IntArray

    @property
    def n_groups(self) -> int:
        return int(self.ids.max()) + 1


def keep_together(
    curves: list[FloatArray],
    classes: IntArray,
    *,
    closed: bool,
    groups: ArrayLike | None,
    pictures: Any,
    files: Any = None,
    copies: IntArray | None = None,
) -> Grouping:
    """Link the curves that share one of the user's groups, a picture or their shape.

    ``files`` stand in for pictures that are not known. ``copies`` may come from `find_copies`.
    """
    links = {}
    if groups is not None:
        name = getattr(groups, "name", None) or "group"
        links[f"curves of one {name}"] = _check_groups(groups, len(curves))
    if pictures is not None:
        if files is not None:  # each folder may have its own 1.png or RoiSet.zip
            folders = (
                pd.Series(files, dtype="string").fillna("").str.replace("[^/]*$", "", regex=True)
            )
            pictures = folders + pd.Series(pictures, dtype="string")
        links["objects from one picture"] = _number(pictures)
    given = _merge(np.arange(len(curves)), *links.values())
    if files is not None and groups is None:
        sources = _number(pd.Series(files).where(pd.isna(pictures)))
        if _are_like_pictures(_merge(given, sources), given, classes):
            links["objects from one file"], given = sources, _merge(given, sources)
    copies = find_copies(curves, closed=closed) if copies is None else copies
    copies, inseparable = _usable_copies(curves, copies, classes, given, closed)
    links["copies of one shape"] = copies
    found = [
        f"{what} ({sizes.sum():,} in {len(sizes):,} set{'s' * (len(sizes) > 1)})"
        for what, ids in links.items()
        if len(sizes := _shared_sizes(ids))
    ]
    nothing = "nothing, as no curves share a group, a picture or their shape"
    return Grouping(_merge(given, copies), "; ".join(found) or nothing, inseparable)


def lies_in_one_group(classes: IntArray, ids: IntArray) -> BoolArray:
    """Tell for each class whether all its curves are in one group."""
    return np.bincount(np.unique([classes, ids], axis=1)[0]) == 1


def _number(values: Any) -> IntArray:
    """Number equal values alike, and each missing one apart."""
    codes = pd.factorize(values)[0]
    return np.where(codes < 0, -1 - np.arange(len(codes)), codes)


def _are_like_pictures(files: IntArray, given: IntArray, classes: IntArray) -> bool:
    """Tell files that each hold a field of view from a few that hold whole classes or samples."""
    ties_a_class = lies_in_one_group(classes, files) & ~lies_in_one_group(classes, given)
    return files.max() + 1 >= _FEWEST_FILES and not ties_a_class.any()


def _check_groups(groups: Any, n_curves: int) -> IntArray:
    if np.shape(groups) != (n_curves,):
        raise ValueError(
            f"groups must hold one value for each of the {n_curves} curves, but has the shape "
            f"{np.shape(groups)}. Pass a column, such as shapes.table['site']."
        )
    codes = pd.factorize(pd.Series(groups))[0]
    if (codes < 0).any():
        rows = list_some(map(str, np.flatnonzero(codes < 0)))
        raise ValueError(f"groups is missing in the rows {rows}. Give every curve a group.")
    return codes


def _usable_copies(
    curves: list[FloatArray], copies: IntArray, classes: IntArray, given: IntArray, closed: bool
) -> tuple[IntArray, IntArray]:
    """Do not take a whole class of look-alikes for one repeated specimen.

    Where copies would tie a class into one group, only exact ones count in it. If those still do,
    and by recurring across pictures or groups, as small discs of pixels will, then none count.
    """
    rows = np.arange(len(curves))
    was_spread = ~lies_in_one_group(classes, given)

    def tied(ids: IntArray) -> BoolArray:
        return was_spread & lies_in_one_group(classes, _merge(given, ids))

    at_first = tied(copies)
    if at_first.any():
        exact = find_copies(curves, closed=closed, exact=True)
        copies = _merge(exact, np.where(at_first[classes], -1 - rows, copies))
        has_company = np.bincount(given)[given] > 1
        copies = np.where(tied(copies)[classes] & has_company, -1 - rows, copies)
    return copies, np.flatnonzero(at_first & ~tied(copies))


def _merge(*groupings: IntArray) -> IntArray:
    """Give the finest grouping that splits none of these."""
    rows, firsts = np.arange(len(groupings[0])), []
    for ids in groupings:
        _, first, inverse = np.unique(ids, return_index=True, return_inverse=True)
        firsts.append(first[inverse])
    ends = np.tile(rows, len(firsts)), np.concatenate(firsts)
    links = coo_array((np.ones(len(ends[0])), ends), shape=(len(rows),) * 2)
    return connected_components(links, directed=False)[1]


def _shared_sizes(ids: IntArray) -> IntArray:
    sizes = np.unique(ids, return_counts=True)[1]
    return sizes[sizes > 1]
