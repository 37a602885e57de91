"""Ridge regression whose penalty is chosen without splitting a group."""

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold

from skshape.arrays import FloatArray, IntArray

_PENALTIES = np.logspace(-4, 4, 17)  # in units of the features' total variance
_N_FOLDS = 3


def fit_ridge(features: FloatArray, targets: FloatArray, groups: IntArray) -> Ridge:
    """Fit a ridge, with the penalty that best predicts held-out groups."""
    penalties = _PENALTIES * (features.var(axis=0).sum() or 1)
    errors, n_groups = np.zeros(len(penalties)), len(np.unique(groups))
    if n_groups < 2:
        return Ridge(np.median(penalties)).fit(features, targets)
    for train, test in GroupKFold(min(n_groups, _N_FOLDS)).split(features, groups=groups):
        # One decomposition serves every penalty, where a grid search would make one for each.
        middle, mean = features[train].mean(axis=0), targets[train].mean(axis=0)
        centred = features[train] - middle
        if len(train) < features.shape[1]:
            variances, axes = np.linalg.eigh(centred @ centred.T)
            scores, loadings = (features[test] - middle) @ centred.T @ axes, axes
        else:
            variances, axes = np.linalg.eigh(centred.T @ centred)
            scores, loadings = (features[test] - middle) @ axes, centred @ axes
        weights = loadings.T @ (targets[train] - mean)
        for index, penalty in enumerate(penalties):
            predicted = scores / (variances + penalty) @ weights + mean
            errors[index] += ((predicted - targets[test]) ** 2).sum()
    return Ridge(penalties[errors.argmin()]).fit(features, targets)
