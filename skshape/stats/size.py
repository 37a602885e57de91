"""Allometry: how shape changes with size, and shape with that change removed."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from skshape.arrays import FloatArray, Seed
from skshape.docstrings import parameters_of
from skshape.stats.anova import procrustes_anova
from skshape.stats.checking import check_features, get_column, get_factor
from skshape.stats.terms import centre


class Allometry(NamedTuple):
    """The regression of shape on log size.

    Attributes
    ----------
    anova : DataFrame
        As from `procrustes_anova`, with the term ``log_size``. With labels there are also
        ``label`` and ``log_size:label``, which tests whether their slopes differ.
    slope, intercept : ndarray of shape (n_features,)
        The expected features at a size are ``intercept + slope * log(size)``.
    scores : ndarray of shape (n_specimens,)
        Each specimen's position along the slope, to plot against log size.
    """

    anova: pd.DataFrame
    slope: FloatArray
    intercept: FloatArray
    scores: FloatArray


@parameters_of(procrustes_anova)
def fit_allometry(
    features: ArrayLike,
    sizes: ArrayLike,
    labels: ArrayLike | None = None,
    n_permutations: int = 999,
    random_state: Seed = 0,
    *,
    blocks: Any = None,
    groups: Any = None,
) -> Allometry:
    """Regress shape on the log of size, and test the slope.

    Parameters
    ----------
    features : array-like of shape (n_specimens, n_features)
    sizes : array-like of shape (n_specimens,)
        Positive, and in one unit: centroid sizes from ``ProcrustesTransformer.register``, or
        measured lengths.
    labels : array-like of shape (n_specimens,), optional
        Species or other classes. The slope is then the one they share, so that a difference
        between a small and a large species is not taken for growth.
    n_permutations, random_state
    blocks : array-like of shape (n_specimens,), optional
        Specimens are exchanged only within a block.
    groups : array-like of shape (n_specimens,), optional
        What makes specimens dependent, such as their picture or plant: see `procrustes_anova`.

    Returns
    -------
    Allometry

    Examples
    --------
    >>> sizes = np.linspace(1, 5, 30)
    >>> noise = np.random.default_rng(0).normal(0, 0.01, (30, 2))
    >>> fit_allometry(np.outer(np.log(sizes), [0.3, -0.1]) + noise, sizes).slope.round(1)
    array([ 0.3, -0.1])
    """
    values = check_features(features)
    table, slope = _regress(values, sizes, labels)
    formula = "log_size" if labels is None else "log_size * label"
    anova = procrustes_anova(
        values,
        table,
        formula,
        n_permutations,
        random_state,
        ss_type=2,
        blocks=blocks,
        groups=groups,
    )
    intercept = values.mean(axis=0) - slope * table["log_size"].mean()
    return Allometry(anova, slope, intercept, centre(values) @ slope / (np.linalg.norm(slope) or 1))


@parameters_of(fit_allometry)
def remove_allometry(
    features: ArrayLike, sizes: ArrayLike, labels: ArrayLike | None = None
) -> FloatArray:
    """Give each specimen's features as they would be at the sample's mean log size.

    The mean is kept, so ``inverse_transform`` still turns the result into curves.

    Parameters
    ----------
    features, sizes, labels

    Returns
    -------
    ndarray of the shape of ``features``

    Examples
    --------
    >>> remove_allometry([[1.0], [2.0], [3.0]], sizes=[1, 10, 100]).round(6).ravel()
    array([2., 2., 2.])
    """
    values = check_features(features)
    table, slope = _regress(values, sizes, labels)
    change = np.outer(centre(table["log_size"].to_numpy()), slope)
    return (values - change).reshape(np.shape(features))


def _regress(
    values: FloatArray, sizes: ArrayLike, labels: ArrayLike | None
) -> tuple[pd.DataFrame, FloatArray]:
    """Give the table of log sizes and labels, and the slope pooled within labels."""
    table, codes = pd.DataFrame(index=range(len(values))), None
    given = get_column(table, np.atleast_1d(sizes), "sizes").to_numpy(dtype=np.float64)
    if len(bad := np.flatnonzero(~(np.isfinite(given) & (given > 0)))):
        raise ValueError(
            f"sizes[{bad[0]}] is {given[bad[0]]:g}, but sizes must be positive and finite. Pass "
            "the sizes themselves, not their logs."
        )
    table["log_size"] = np.log(given)
    if labels is not None:
        table["label"] = factor = get_factor(table, np.atleast_1d(labels), "labels")
        codes = factor.codes.astype(np.intp)
    spread = centre(np.log(given), codes)
    if np.abs(spread).max() < 1e-9:
        raise ValueError(
            f"The sizes are all the same{'' if labels is None else ' within each label'}, so "
            "there is no slope. Pass sizes from before the curves were scaled."
        )
    return table, spread @ centre(values) / (spread @ spread)
