"""How much of the variation in shape is error of measurement."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from skshape.stats.checking import check_features, get_factor
from skshape.stats.terms import centre


class Repeatability(NamedTuple):
    """The variance of shape, split between specimens and their repeated measurements.

    Attributes
    ----------
    repeatability : float
        The intraclass correlation: the share of the variance that lies among specimens.
    measurement_error : float
        The rest of it.
    variance_among, variance_within : float
        The two components, in the features' squared units.
    """

    repeatability: float
    measurement_error: float
    variance_among: float
    variance_within: float


def measure_repeatability(features: ArrayLike, specimens: ArrayLike) -> Repeatability:
    """Estimate measurement error from specimens that were photographed or traced again.

    Parameters
    ----------
    features : array-like of shape (n_measurements, n_features)
        Of all the measurements, registered together.
    specimens : array-like of shape (n_measurements,)
        Which specimen each row measures. The numbers of repeats may differ.

    Returns
    -------
    Repeatability

    References
    ----------
    Lessells and Boag (1987), Unrepeatable repeatabilities: a common mistake.

    Examples
    --------
    >>> result = measure_repeatability([1.0, 1.2, 3.0, 3.2, 5.0, 5.2], list("aabbcc"))
    >>> round(result.measurement_error, 3)
    0.005
    """
    values = check_features(features)
    rows = pd.DataFrame(index=range(len(values)))
    codes = get_factor(rows, np.atleast_1d(specimens), "specimens").codes.astype(np.intp)
    counts = np.bincount(codes)
    if counts.max() < 2:
        raise ValueError(
            "No specimen was measured twice. Give the repeats of one specimen the same name."
        )
    error = np.square(centre(values, codes)).sum()
    within = error / (len(values) - len(counts))
    mean_square = (np.square(centre(values)).sum() - error) / (len(counts) - 1)
    n_repeats = (len(values) - counts @ counts / len(values)) / (len(counts) - 1)
    among = max((mean_square - within) / n_repeats, 0.0)
    total = among + within
    return Repeatability(*map(float, (among / total, within / total, among, within)))
