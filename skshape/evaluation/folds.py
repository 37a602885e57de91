"""Splits that keep groups whole."""

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold

from skshape.arrays import IntArray

Split = tuple[IntArray, IntArray]


def draw_folds(
    strata: IntArray, groups: IntArray, n_folds: int, rng: np.random.RandomState
) -> IntArray:
    """Give each curve's fold, with each stratum spread as evenly as the groups allow."""
    # The splitter's own shuffle upsets its strata before scikit-learn 1.8.
    shuffled = rng.permutation(groups.max() + 1)[groups]
    # It also wants as many of each stratum as there are folds, and heeds only their proportions.
    rows = np.tile(np.arange(len(strata)), n_folds)
    folds = np.empty(len(strata), np.int64)
    splits = StratifiedGroupKFold(n_folds).split(rows, strata[rows], shuffled[rows])
    for fold, (_, test) in enumerate(splits):
        folds[rows[test]] = fold
    return np.unique(folds, return_inverse=True)[1]


def held_out_splits(folds: IntArray) -> list[Split]:
    """Give the training and test rows of each fold."""
    return [(np.flatnonzero(folds != k), np.flatnonzero(folds == k)) for k in np.unique(folds)]


def tuning_splits(
    folds: IntArray, strata: IntArray, groups: IntArray, rng: np.random.RandomState
) -> list[Split]:
    """Give splits such that each fold is outside the training rows of at least one.

    A model that was fitted to some folds serves to tune every other fold, by its errors on the
    rest. So two fits of each setting do for all the folds.
    """
    half = (folds.max() + 1) // 2
    if folds.max() > 1:
        sides = [folds // half == side for side in (0, 1)]
        return [(np.flatnonzero(side), np.flatnonzero(~side)) for side in sides]
    splits = []
    for _, rows in held_out_splits(folds):  # two folds leave no rest, so each is halved
        halves = draw_folds(strata[rows], groups[rows], 2, rng)
        splits += [(rows[train], rows[test]) for train, test in held_out_splits(halves)]
    return splits
