"""Elastic distances between all pairs of curves."""

import numpy as np

from skshape.alignment.comparison import Comparison
from skshape.alignment.matching import MOST_MATCHED_WHOLE
from skshape.alignment.partial.pieces import Pieces, describe_wholes, sample_finely, sort_pieces
from skshape.arrays import Curves, FloatArray
from skshape.curves import Samples, check_curves
from skshape.threads import batches, run_each

_CELLS_PER_TASK = 2**27  # of cost matrices: under a third of a second


def _match_rows(
    task: tuple[Samples, int], gallery: FloatArray, comparison: Comparison
) -> FloatArray:
    queries, first_column = task
    descriptors = comparison.describe(comparison.read(queries.points), queries.sizes)
    return comparison.costs(descriptors, gallery[first_column:]).min(axis=1)


def _match_pieces(pieces: Pieces, *ladder: FloatArray) -> FloatArray:
    return pieces.costs(list(ladder))


def _partial_distances(
    curves: list[FloatArray], wholes: list[FloatArray], comparison: Comparison, n_jobs: int | None
) -> FloatArray:
    distances, kinds = np.empty((len(curves), len(wholes))), sort_pieces(curves, comparison)
    for columns in batches(len(wholes), 4 * comparison.batch_size):
        ladder = describe_wholes(sample_finely(wholes[columns], comparison, n_jobs), comparison)
        for rows, pieces in kinds:
            groups = [pieces.take(batch) for batch in batches(len(rows), 16)]
            blocks = run_each(_match_pieces, groups, *ladder, n_jobs=n_jobs)
            distances[rows, columns] = np.concatenate(blocks)
    return distances


def pairwise_shape_distances(
    X: Curves,
    Y: Curves | None = None,
    *,
    n_points: int = 64,
    closed: bool = True,
    align: str | None = "elastic",
    mirror: bool = False,
    directed: bool = False,
    normalize_size: bool = True,
    normalize_rotation: bool = True,
    partial: bool = False,
    n_jobs: int | None = None,
) -> FloatArray:
    """Give the elastic distance from each curve of ``X`` to each of ``Y``.

    It is the mean distance between the descriptors of matched points, with a small charge for
    warping. It is symmetric and zero for the same shape, but may break the triangle inequality.

    Parameters
    ----------
    X, Y : list of array-like of shape (n_vertices, 2 or 3)
        ``Y`` defaults to ``X``.
    n_points : int, default=64
        How many points are sampled on each curve, from 4 to 1024.
    closed : bool, default=True
        Outlines, whose winding never matters, or open curves.
    align : {"elastic", "start", None}, default="elastic"
        Find the start and a warp; find the start alone; or trust the given order.
    mirror : bool, default=False
        Treat a reflection as the same shape.
    directed : bool, default=False
        For open curves: the drawing direction matters.
    normalize_size : bool, default=True
        Ignore size. Turn it off where size is the signal.
    normalize_rotation : bool, default=True
        Ignore orientation. Turn it off where orientation is the signal.
    partial : bool, default=False
        Each curve of ``X`` may be a piece of one of ``Y``, which are whole: an open arc, or an
        outline with an unmarked break, bite or overlap. ``closed`` then describes ``Y``. The
        distance is to the stretch that suits best, so it is not symmetric, nor quite zero for a
        piece of the same curve.
    n_jobs : int, optional
        The number of threads; -1 uses every core. It never changes a result.

    Returns
    -------
    ndarray of shape (len(X), len(Y))

    Examples
    --------
    >>> square = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    >>> pairwise_shape_distances([square], [3 * square[::-1], square * [2, 1]]) > 0.001
    array([[False,  True]])
    """
    comparison = Comparison.from_parameters(locals())
    if partial:
        curves = check_curves(X, closed=closed and Y is None)
        n_dims = curves[0].shape[1]
        wholes = curves if Y is None else check_curves(Y, closed=closed, n_dims=n_dims, name="Y")
        return _partial_distances(curves, wholes, comparison, n_jobs)
    queries = others = comparison.sample(check_curves(X, closed=closed), n_jobs)
    if Y is not None:
        curves = check_curves(Y, closed=closed, n_dims=queries.points.shape[-1], name="Y")
        others = comparison.sample(curves, n_jobs)
    gallery = comparison.describe(others.points, others.sizes)
    n_cells = len(gallery) * min(comparison.n_points, MOST_MATCHED_WHOLE) ** 2
    n_rows = min(max(_CELLS_PER_TASK // n_cells, 4), 64)
    rows = batches(len(queries.points), n_rows)
    tasks = [(queries.take(batch), batch.start if Y is None else 0) for batch in rows]
    blocks = run_each(_match_rows, tasks, gallery, comparison, n_jobs=n_jobs)
    if Y is not None:
        return np.concatenate(blocks, dtype=np.float64)
    distances = np.empty((len(gallery), len(gallery)))
    for batch, block in zip(rows, blocks, strict=True):
        upper = np.triu(block[:, : len(block)], 1)
        block[:, : len(block)] = upper + upper.T
        distances[batch, batch.start :], distances[batch.start :, batch] = block, block.T
    return distances
