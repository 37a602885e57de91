"""Check features and the table of specimens, or say what is wrong with them."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import check_array

from skshape.arrays import FloatArray


def check_features(features: ArrayLike) -> FloatArray:
    """Return (n_specimens, n_features), from that, from one measurement or from coordinates."""
    try:
        values = check_array(
            features, dtype=np.float64, ensure_2d=False, allow_nd=True, ensure_all_finite=False
        )
    except (TypeError, ValueError) as error:
        raise ValueError(
            "features must be numbers, one row for each specimen. For curves, pass "
            f"ProcrustesTransformer().fit_transform(curves). ({str(error).splitlines()[0]})"
        ) from error
    values = values.reshape(len(values), -1)
    if len(bad := np.flatnonzero(~np.isfinite(values).all(axis=1))):
        raise ValueError(f"features[{bad[0]}] has NaN or infinity. Remove that specimen.")
    if (values == values[0]).all():
        raise ValueError(f"All {len(values)} rows of features are the same: nothing varies.")
    return values


def check_table(table: Any, features: Any) -> pd.DataFrame:
    """Return a DataFrame whose rows go with those of ``features``, by position."""
    if hasattr(table, "curves") and not isinstance(table, pd.DataFrame):
        raise ValueError("table is a record of shapes. Pass its table: shapes.table.")
    frame = pd.DataFrame(table)
    if len(frame) != len(features):
        raise ValueError(
            f"features has {len(features)} rows, but the table has {len(frame)}. Give one row for "
            "each specimen, in the same order: shapes.join(table, on=...).table does that."
        )
    index = getattr(features, "index", None)
    is_named = isinstance(index, pd.Index) and not index.equals(pd.RangeIndex(len(frame)))
    if is_named and not frame.index.equals(index) and set(frame.index) == set(index):  # type: ignore[arg-type]
        raise ValueError(
            "features and the table have the same index in different orders. Rows are matched "
            "by position, so pass table.loc[features.index]."
        )
    return frame


def get_column(table: pd.DataFrame, column: Any, role: str = "column") -> pd.Series:
    """Give the named column, or ``column`` itself if it holds the values. None may be missing."""
    if np.ndim(column):
        if np.shape(column) != (len(table),):
            raise ValueError(
                f"{role} has shape {np.shape(column)}, but must have one value for each of the "
                f"{len(table)} specimens."
            )
        values, title = pd.Series(getattr(column, "array", column), index=table.index), role
    elif column in table.columns:
        values, title = table[column], f"The column {column!r}"
    else:
        raise ValueError(
            f"The table has no column {column!r}. Its columns are "
            f"{', '.join(map(repr, table.columns))}. In a formula, put a name that holds "
            "spaces or signs between backticks."
        )
    if len(rows := table.index[is_missing(values)]):
        raise ValueError(
            f"{title} has no value in {len(rows)} of {len(table)} rows (at index "
            f"{', '.join(map(str, rows[:5]))}{', ...' if len(rows) > 5 else ''}). Fill them in, "
            "or leave those specimens out of both the features and the table."
        )
    return values


def is_missing(values: pd.Series) -> np.ndarray:
    """Mark the cells that are NA or blank."""
    return (values.isna() | (values.astype(str).str.strip() == "")).to_numpy(dtype=bool)


def get_factor(table: pd.DataFrame, column: Any, role: str = "factor") -> pd.Categorical:
    """Give a column as categories, of which there must be two or more."""
    factor = pd.Categorical(get_column(table, column, role)).remove_unused_categories()
    if len(factor.categories) < 2:
        title = role if np.ndim(column) else f"The column {column!r}"
        raise ValueError(
            f"{title} has only one level, {factor.categories.tolist()[0]!r}, so there is nothing "
            "to compare. Leave it out."
        )
    return factor
