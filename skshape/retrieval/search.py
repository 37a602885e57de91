"""Match queries with a gallery: all of a small one, or a shortlist from a large one."""

from collections.abc import Iterator

import numpy as np

from skshape.alignment.comparison import Comparison
from skshape.arrays import FloatArray, IntArray
from skshape.retrieval.metric import Entries, combine
from skshape.threads import batches

LARGEST_EXACT = 2000
SHORTLIST = 384


def least(values: FloatArray, count: int) -> IntArray:
    """Give the positions of the ``count`` least values in order, ties going to the first."""
    chosen = np.arange(len(values))
    if count < len(values):
        # A sample's k-th least value bounds the whole's, and spares partitioning it all.
        stride = max(len(values) // (32 * count), 1)
        chosen = np.flatnonzero(values <= np.partition(values[::stride], count - 1)[count - 1])
    return chosen[np.argsort(values[chosen], kind="stable")[:count]]


def _shortlists(queries: Entries, gallery: Entries, width: int) -> IntArray:
    rows = []
    for batch in batches(len(queries.sizes), 2**24 // len(gallery.sizes)):
        gaps = queries.embeddings[batch] @ gallery.embeddings.T
        rows += [least(row, width) for row in np.subtract(gallery.half_squares, gaps, out=gaps)]
    return np.sort(rows, axis=1)


def _match_all(
    described: FloatArray, gallery: Entries, view: int, comparison: Comparison
) -> FloatArray:
    blocks = []
    for batch in batches(len(gallery.sizes), 256):
        others = comparison.describe(gallery.points[batch, view], gallery.sizes[batch])
        blocks.append(comparison.costs(described, others).min(axis=1))
    return np.hstack(blocks)


def _match_some(
    described: FloatArray, gallery: Entries, view: int, comparison: Comparison, members: IntArray
) -> FloatArray:
    needed, places = np.unique(members, return_inverse=True)
    others = comparison.describe(gallery.points[needed, view], gallery.sizes[needed])
    pairs = zip(described, places.reshape(members.shape), strict=True)
    return np.stack([comparison.costs(query, others, own).min(axis=0) for query, own in pairs])


def match(
    queries: Entries, gallery: Entries, width: int, comparison: Comparison
) -> Iterator[tuple[IntArray, FloatArray]]:
    """Yield each query's ``width`` candidates, and an array (n_views, width).

    Its first row is the distances, and the others are the costs in each altered view.
    """
    n_queries, n_gallery = len(queries.sizes), len(gallery.sizes)
    is_exact = width >= n_gallery
    members = (
        np.tile(np.arange(n_gallery), (n_queries, 1))
        if is_exact
        else _shortlists(queries, gallery, width)
    )
    views = []
    for view in range(gallery.points.shape[1]):
        described = comparison.describe(comparison.read(queries.points[:, view]), queries.sizes)
        if is_exact:
            views.append(_match_all(described, gallery, view, comparison))
        else:
            views.append(_match_some(described, gallery, view, comparison, members))
    for index, costs in enumerate(np.stack(views, axis=1)):
        distances = combine(costs, queries.take(slice(index, index + 1)), gallery, members[index])
        yield members[index], np.vstack([distances, costs[1:]])
