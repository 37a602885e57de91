"""Test whether shape differs with one column of the specimen table."""

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import gammaln

from skshape.arrays import FloatArray, IntArray, Seed
from skshape.evaluation.grouping import keep_together, lies_in_one_group
from skshape.io import Shapes
from skshape.io.joining import as_text, list_some
from skshape.stats import pairwise_differences, procrustes_anova
from skshape.stats.checking import get_column, get_factor
from skshape.stats.model import UntestableError

MOST_PAIRED = 15  # levels; with more, only the largest are compared two by two
_MOST_NUMBERED = 12  # a column with no more values than this names levels, whatever they are


class GroupComparison(NamedTuple):
    """How shape differs with a column.

    Attributes
    ----------
    column : str
        The one that was tested.
    levels : Categorical of shape (n_curves,)
        Each specimen's level. A measurement is cut into thirds.
    is_measurement : bool
        Whether the test is of a regression on the column, and not of its levels' means.
    anova, pairs : DataFrame or None
        From `skshape.stats.procrustes_anova` and `skshape.stats.pairwise_differences`. Both are
        None where no test is possible, and a measurement has no pairs.
    n_permutations : int
        As it was asked for.
    permuted, kept_together : str
        In words, what was permuted and what the groups hold. Each may be empty.
    cautions : list of str
        Why there is no test, or what limits it.
    """

    column: str
    levels: pd.Categorical
    is_measurement: bool
    anova: pd.DataFrame | None
    pairs: pd.DataFrame | None
    n_permutations: int
    permuted: str
    kept_together: str
    cautions: list[str]

    def summary(self) -> str:
        """Give the result of the test in words.

        Returns
        -------
        str
            One or two sentences.
        """
        if self.anova is None:
            return f"{self.column} could not be tested."
        row = self.anova.iloc[0]
        return (
            f"{self.column} explains {row.r2:.1%} of the variance in shape (F = {row.f:.2f}, "
            f"p = {row.p:.3g}, permuting {self.permuted})."
        ) + (self.kept_together and f" The groups keep together {self.kept_together}.")


def read_levels(table: pd.DataFrame, column: str) -> tuple[pd.Categorical, bool]:
    """Give a column's levels as text, and whether they are the thirds of a measurement."""
    levels, values = get_factor(table, column), table[column]
    n_levels, is_numeric = len(levels.categories), pd.api.types.is_numeric_dtype(values)
    is_unique = n_levels > len(table) / 2
    if is_numeric and n_levels > _MOST_NUMBERED and (is_unique or (values % 1 != 0).any()):
        thirds = np.searchsorted(np.quantile(values, [1 / 3, 2 / 3]), values)
        ranges = values.groupby(thirds).agg(["min", "max"])
        names = [f"{low:.15g} to {high:.15g}" for low, high in ranges.to_numpy(dtype=float)]
        return pd.Categorical.from_codes(np.searchsorted(ranges.index, thirds), names), True
    if n_levels == len(table):
        raise ValueError(
            f"The column {column!r} is different for each of the {len(table)} specimens, so it "
            "names no groups to compare. Choose a column that specimens share."
        )
    names = [as_text(level) for level in levels.categories]  # 1 and "1" become one level
    return pd.Categorical(np.array(names)[levels.codes], list(dict.fromkeys(names))), False


def compare_groups(
    shapes: Shapes,
    features: FloatArray,
    copies: IntArray,
    by: str,
    groups: str | None,
    n_permutations: int,
    random_state: Seed,
) -> GroupComparison:
    """Test a column, keeping together the copies of a shape and ``groups``, or else pictures."""
    levels, is_measurement = read_levels(shapes.table, by)
    classes = levels.codes.astype(np.intp)
    given = None if groups is None else get_column(shapes.table, groups)
    pictures = shapes.table["picture"]
    # To compare pictures themselves is to ask whether their objects are exchangeable.
    by_source = groups is None and by not in ("picture", "file") and pictures.nunique() != 1
    grouping = keep_together(
        shapes.curves,
        classes,
        closed=shapes.closed,
        groups=given,
        pictures=pictures if by_source else None,
        files=shapes.table["file"] if by_source else None,
        copies=copies,
    )
    table = pd.DataFrame({"x": shapes.table[by] if is_measurement else levels})
    options: dict[str, Any] = {"n_permutations": n_permutations, "random_state": random_state}
    unit = groups or ("picture" if by_source and pictures.nunique() else "set of copies")
    cautions, pairs, kept = [], None, grouping.description * (grouping.n_groups < len(shapes))
    alone = levels.categories[lies_in_one_group(classes, grouping.ids) & (np.bincount(classes) > 1)]
    if len(alone) and not is_measurement:
        cautions.append(
            f"Where a level of {by} lies in one {unit}, the two cannot be told apart: "
            f"{list_some(alone)}."
        )
    try:
        anova = procrustes_anova(features, table, "x", groups=grouping.ids, **options)
    except UntestableError:
        cautions.append(
            f"Too few groups to test {by}: the specimens form {grouping.n_groups} independent "
            f"groups, keeping together {grouping.description}."
        )
        return GroupComparison(
            by, levels, is_measurement, None, None, n_permutations, "", kept, cautions
        )
    scheme = anova.attrs["permuted"]["x"]
    permuted = {
        "specimens": "specimens",
        "whole groups": f"{grouping.n_groups:,} whole groups",
        "within groups": f"within {grouping.n_groups:,} groups",
    }[scheme]
    if scheme == "whole groups" and not is_measurement:
        cautions += _few_arrangements(classes, grouping.ids)
    if not is_measurement and len(levels.categories) > 2:
        rows = np.isin(classes, np.argsort(-np.bincount(classes), kind="stable")[:MOST_PAIRED])
        with suppress(UntestableError):  # the largest levels may have a group each
            pairs = pairwise_differences(
                features[rows], table[rows], "x", groups=grouping.ids[rows], **options
            )
    anova = anova.rename({"x": by})
    return GroupComparison(
        by, levels, is_measurement, anova, pairs, n_permutations, permuted, kept, cautions
    )


def _few_arrangements(classes: IntArray, ids: IntArray) -> list[str]:
    """Say if the groups can be dealt to the levels in so few ways that p cannot be small."""
    counts = np.bincount(classes[np.unique(ids, return_index=True)[1]])
    counts = counts[counts > 0]
    repeats = np.bincount(counts)  # levels of one size can be exchanged without changing F
    log_ways = gammaln(counts.sum() + 1) - gammaln(counts + 1).sum() - gammaln(repeats + 1).sum()
    if log_ways > np.log(20.5):
        return []
    return [
        f"With only {counts.sum()} independent groups, p cannot fall below about "
        f"{np.exp(-log_ways):.2f} however large the difference."
    ]
