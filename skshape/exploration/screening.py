"""What can be found without labels: unusual specimens, and clusters."""

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances, silhouette_score
from sklearn.neighbors import NearestNeighbors

from skshape.arrays import BoolArray, FloatArray, IntArray, Seed
from skshape.stats.terms import centre

N_NEIGHBORS, MOST_CLUSTERS = 5, 10
FENCE = 2.2  # interquartile ranges above the upper quartile
_MOST_TRIED = 2000  # specimens on which each number of clusters is tried


def find_outliers(features: FloatArray, n_jobs: int | None) -> tuple[FloatArray, BoolArray]:
    """Give each specimen's distance from its neighbours over the median, and mark far ones.

    Neighbours, unlike a mean, suit a sample of several kinds.
    """
    centred = centre(features)
    search = NearestNeighbors(n_neighbors=min(N_NEIGHBORS, len(features) - 1), n_jobs=n_jobs)
    distances = search.fit(centred).kneighbors()[0].mean(axis=1)
    distances = np.maximum(distances, 1e-3 * np.sqrt(centred.var(axis=0).sum()))  # for copies
    low, median, high = np.quantile(distances, [0.25, 0.5, 0.75])
    return distances / median, distances > high * (high / low) ** FENCE  # on a log scale


def find_clusters(
    features: FloatArray, is_outlier: BoolArray, n_clusters: int | None, random_state: Seed
) -> tuple[IntArray, float]:
    """Give each specimen's k-means cluster, from 1 for the largest, and the mean silhouette.

    Without ``n_clusters``, the number with the best silhouette is taken. Outliers join their
    nearest cluster, but do not shape any.
    """
    usual = centre(features)[~is_outlier]
    usual = usual[np.argsort(np.square(usual).sum(axis=1))]  # whatever order the rows came in
    some = usual[:: len(usual) // _MOST_TRIED + 1]
    n_distinct = len(np.unique(np.round(some / np.abs(features).max(), 6), axis=0))
    most = min(n_distinct, len(some) - 1)
    if n_clusters is not None and n_clusters > most:
        raise ValueError(f"These shapes can form at most {most} clusters, not {n_clusters}.")
    counts = range(2, min(most, MOST_CLUSTERS) + 1) if n_clusters is None else [n_clusters]
    if max(counts, default=1) == 1:
        return np.ones(len(features), dtype=int), np.nan
    distances = pairwise_distances(some)
    fits = [KMeans(count, n_init=5, random_state=random_state).fit(some) for count in counts]
    widths = [silhouette_score(distances, fit.labels_, metric="precomputed") for fit in fits]
    best = fits[np.argmax(widths)].cluster_centers_
    clusters = KMeans(len(best), init=best, n_init=1).fit(usual).predict(centre(features))
    ranks = np.argsort(np.argsort(-np.bincount(clusters), kind="stable"))
    return ranks[clusters] + 1, max(widths)
