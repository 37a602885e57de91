"""From shapes to their scores, clusters, outliers, copies and differences."""

import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.decomposition import PCA

from skshape.alignment.registration import Registration
from skshape.arrays import FloatArray, IntArray, Seed
from skshape.curves.copies import find_copies
from skshape.exploration.comparing import GroupComparison, compare_groups, read_levels
from skshape.exploration.screening import find_clusters, find_outliers
from skshape.io import Shapes
from skshape.morphometrics import ProcrustesTransformer
from skshape.parameters import check_count
from skshape.stats.checking import get_column

_N_SCORES = 10


class Exploration(NamedTuple):
    """What `explore` found.

    Attributes
    ----------
    specimens : DataFrame
        A row for each curve: its ``name``, ``label``, any ``picture`` and the columns that were
        named; its scores ``PC1`` to ``PC10``; ``cluster``, from 1 for the largest;
        ``centroid_size``; ``unusualness``, which is 1 for a typical specimen; ``outlier``; and
        ``copy_of``, the name of an earlier curve with the same shape.
    transformer : ProcrustesTransformer
        Fitted to the curves.
    registration : Registration
        Each curve's points, rotation, size and reflection.
    features : ndarray of shape (n_curves, n_features)
        The registered coordinates.
    pca : PCA
        Fitted to the features.
    copies : ndarray of shape (n_curves,)
        The index of the first curve with each curve's shape.
    silhouette : float
        How distinct the clusters are, up to 1. Below 0.25 they only slice a continuum.
    n_clusters : int or None
        As it was asked for.
    comparison : GroupComparison or None
        The test, if a column was named.
    """

    specimens: pd.DataFrame
    transformer: ProcrustesTransformer
    registration: Registration
    features: FloatArray
    pca: PCA
    copies: IntArray
    silhouette: float
    n_clusters: int | None
    comparison: GroupComparison | None


def explore(
    shapes: Shapes,
    by: str | None = None,
    *,
    groups: str | None = None,
    transformer: ProcrustesTransformer | None = None,
    n_clusters: int | None = None,
    n_permutations: int = 999,
    random_state: Seed = 0,
) -> Exploration:
    """Register shapes, find their clusters, outliers and copies, and compare groups of them.

    Parameters
    ----------
    shapes : Shapes
        As from `read_shapes`, with at least three curves.
    by : str, optional
        A column of ``shapes.table`` whose levels are compared. One of measurements, with more
        than 12 values that are fractional or mostly unique, is tested by regression.
    groups : str, optional
        A column that names the plant, site or patient, whose specimens are not independent.
        By default the test keeps together the objects of one picture.
    transformer : ProcrustesTransformer, optional
        A copy of it is fitted.
    n_clusters : int, optional
        By default, the number from 2 to 10 with the best silhouette.
    n_permutations : int, default=999
        For the test. The least p-value is one over one more than this.
    random_state : int, RandomState or None, default=0
        Starts k-means, and draws the permutations.

    Returns
    -------
    Exploration
        A row for each specimen, the fitted morphospace, and the test.

    Warns
    -----
    UserWarning
        Where there are too few groups for the test.

    See Also
    --------
    skshape.plot.write_exploration_report : Shows the result.

    Examples
    --------
    >>> from skshape.datasets import load_glyphs
    >>> found = explore(load_glyphs("CR"), by="label")
    >>> found.specimens["cluster"].value_counts().tolist()
    [20, 20]
    >>> float(found.comparison.anova.loc["label", "p"])
    0.001
    """
    if len(shapes) < 3:
        raise ValueError(f"Exploring needs at least 3 curves; got {len(shapes)}.")
    if n_clusters is not None:
        check_count(n_clusters, "n_clusters")
    if by is not None:  # fail before the slow steps
        read_levels(shapes.table, by)
    if groups is not None:
        get_column(shapes.table, groups)
    space = clone(transformer or ProcrustesTransformer(closed=shapes.closed))
    registration = space.fit_register(shapes.curves)
    features = space._to_features(registration)
    if np.ptp(features, axis=0).max() < 1e-6 * np.abs(features).max():
        raise ValueError(f"All {len(shapes)} curves are copies of one shape: nothing varies.")
    pca = PCA(min(_N_SCORES, len(shapes) - 1, features.shape[1]), svd_solver="covariance_eigh")
    scores = np.asarray(pca.fit_transform(features))
    unusualness, is_outlier = find_outliers(features, space.n_jobs)
    clusters, silhouette = find_clusters(features, is_outlier, n_clusters, random_state)
    copies, comparison = find_copies(shapes.curves, closed=shapes.closed), None
    if by is not None:
        comparison = compare_groups(
            shapes, features, copies, by, groups, n_permutations, random_state
        )
        for caution in comparison.cautions:
            warnings.warn(caution, stacklevel=2)
    found = pd.DataFrame(scores).rename(columns=lambda index: f"PC{index + 1}")
    found = found.assign(
        cluster=clusters,
        centroid_size=registration.sizes,
        unusualness=unusualness,
        outlier=is_outlier,
        copy_of=pd.Series(shapes.names[copies]).where(copies != np.arange(len(copies))),
    )
    picture = "picture" if shapes.table["picture"].notna().any() else None
    named = [column for column in dict.fromkeys(["name", "label", picture, by, groups]) if column]
    given = shapes.table[named].rename(columns={name: f"{name}_given" for name in found})
    specimens = given.join(found)
    return Exploration(
        specimens, space, registration, features, pca, copies, silhouette, n_clusters, comparison
    )
