"""Scores for retrieval.

Each takes the true labels of the queries and of the gallery, and a ranking: for each query, gallery
indices from the nearest on, as from ``kneighbors``.
"""

import numpy as np
from numpy.typing import ArrayLike

from skshape.arrays import BoolArray, IntArray
from skshape.docstrings import parameters_of

__all__ = ["bulls_eye", "mean_average_precision", "precision_at_k"]


def _hits(
    query_labels: ArrayLike, gallery_labels: ArrayLike, ranking: ArrayLike
) -> tuple[BoolArray, IntArray]:
    """Give which ranked items have the query's label, and how many in the gallery do."""
    queries, gallery, ranking = map(np.asarray, (query_labels, gallery_labels, ranking))
    if ranking.ndim != 2 or ranking.dtype.kind not in "iu" or len(ranking) != len(queries):
        raise ValueError(
            f"ranking must hold gallery indices, one row for each of the {len(queries)} queries; "
            f"got {ranking.dtype} of shape {ranking.shape}. From distances, use np.argsort."
        )
    classes, counts = np.unique(gallery, return_counts=True)
    sizes = dict(zip(classes.tolist(), counts, strict=True))
    missing = sorted(set(queries.tolist()) - set(sizes))
    if missing:
        raise ValueError(
            f"Query labels are missing from the gallery, so nothing can match them: {missing[:5]}. "
            "In cross-validation pass cv=StratifiedKFold(shuffle=True), since a retriever's "
            "folds are not stratified by default."
        )
    return gallery[ranking] == queries[:, None], np.array([sizes[q] for q in queries.tolist()])


def _require_depth(hits: BoolArray, depth: int) -> None:
    if not 1 <= depth <= hits.shape[1]:
        raise ValueError(f"This needs {depth} neighbours a query, but ranking has {hits.shape[1]}.")


def precision_at_k(
    query_labels: ArrayLike, gallery_labels: ArrayLike, ranking: ArrayLike, k: int = 10
) -> float:
    """Give the share of the first ``k`` items that have the query's label.

    Parameters
    ----------
    query_labels : array-like of shape (n_queries,)
        The true label of each query.
    gallery_labels : array-like of shape (n_items,)
        The true label of each item in the gallery.
    ranking : array-like of int of shape (n_queries, n_neighbors)
        For each query, gallery indices from the nearest on, as ``kneighbors`` gives them.
    k : int, default=10
        How many of the first items count.

    Returns
    -------
    score : float
        The mean over the queries, from 0 to 1.

    Examples
    --------
    >>> precision_at_k(["a"], ["a", "b", "a"], [[0, 1, 2]], k=2)
    0.5
    """
    hits, _ = _hits(query_labels, gallery_labels, ranking)
    _require_depth(hits, k)
    return float(hits[:, :k].mean())


@parameters_of(precision_at_k)
def bulls_eye(query_labels: ArrayLike, gallery_labels: ArrayLike, ranking: ArrayLike) -> float:
    """Give the share of a query's class found among the first twice-its-size items.

    By convention, a query that is in the gallery is ranked and counted too.

    Parameters
    ----------
    query_labels, gallery_labels, ranking

    Returns
    -------
    score : float
        The mean over the queries, from 0 to 1.

    Examples
    --------
    >>> bulls_eye(["a"], ["a", "b", "b", "b", "a"], [[0, 1, 2, 3, 4]])
    0.5
    """
    hits, sizes = _hits(query_labels, gallery_labels, ranking)
    depths = np.minimum(2 * sizes, np.size(gallery_labels))
    _require_depth(hits, depths.max())
    return float((hits.cumsum(axis=1)[np.arange(len(hits)), depths - 1] / sizes).mean())


@parameters_of(precision_at_k)
def mean_average_precision(
    query_labels: ArrayLike,
    gallery_labels: ArrayLike,
    ranking: ArrayLike,
    *,
    leave_one_out: bool = False,
    sample_weight: ArrayLike | None = None,
) -> float:
    """Give the precision at each item of the query's class, averaged over them and the queries.

    Items past the end of a short ranking count as never found.

    Parameters
    ----------
    query_labels, gallery_labels, ranking
    leave_one_out : bool, default=False
        Whether the queries are gallery items that were left out of their own lists. Those alone in
        their class are then skipped.
    sample_weight : array-like of shape (n_queries,), optional
        The weight of each query.

    Returns
    -------
    score : float
        The mean over the queries, from 0 to 1.

    Examples
    --------
    >>> mean_average_precision(["a"], ["a", "b", "b", "a"], [[0, 1, 2, 3]])
    0.75
    """
    hits, sizes = _hits(query_labels, gallery_labels, ranking)
    sizes = sizes - leave_one_out
    if not sizes.any():
        raise ValueError("Every query is alone in its class, so nothing can match it.")
    precisions = hits.cumsum(axis=1) / np.arange(1, hits.shape[1] + 1)
    weights = (sizes > 0) * (1.0 if sample_weight is None else np.asarray(sample_weight))
    return float(np.average((precisions * hits).sum(axis=1) / sizes.clip(1), weights=weights))
