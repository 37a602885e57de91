"""95% confidence intervals that allow for curves of one group erring together."""

import numpy as np
from scipy import stats

from skshape.arrays import BoolArray, FloatArray, IntArray

_N_RESAMPLES = 2000


def share_interval(is_right: BoolArray, groups: IntArray) -> tuple[float, float]:
    """Give Wilson's interval for a share, at the effective sample size of Korn and Graubard."""
    _, groups, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        return 0.0, 1.0
    share, count = is_right.mean(), len(is_right)
    variance = (np.bincount(groups, is_right - share) ** 2).sum() / count**2
    # With no spread to judge by, take the curves of a group to be wholly alike.
    effective = count**2 / (sizes**2).sum()
    if variance > 1e-20:
        effective = min(share * (1 - share) / variance, count)
    effective *= (stats.t.ppf(0.975, count - 1) / stats.t.ppf(0.975, len(sizes) - 1)) ** 2
    spread = stats.norm.ppf(0.975) ** 2 / effective
    half = np.sqrt(spread * share * (1 - share) + spread**2 / 4)
    low, high = np.clip((share + spread / 2 + np.array([-half, half])) / (1 + spread), 0, 1)
    return float(min(low, share)), float(max(high, share))


def r2_interval(values: FloatArray, predicted: FloatArray, groups: IntArray) -> tuple[float, float]:
    """Give the percentile interval of R² over bootstrap samples of whole groups."""
    centred, rng = values - values.mean(), np.random.default_rng(0)
    terms = np.ones(len(values)), centred, centred**2, (values - predicted) ** 2
    totals = np.column_stack([np.bincount(groups, term) for term in terms])
    resamples = (rng.integers(len(totals), size=len(totals)) for _ in range(_N_RESAMPLES))
    count, total, squares, errors = np.array([totals[rows].sum(axis=0) for rows in resamples]).T
    spread = np.maximum(squares - total**2 / count, 1e-12 * (centred**2).sum())
    low, high = np.quantile(1 - errors / spread, [0.025, 0.975])
    return float(low), float(high)
