"""The F statistic of one term under permutations of a reduced model's residuals."""

from collections.abc import Iterator

import numpy as np
from scipy import linalg, sparse
from sklearn.utils import check_random_state

from skshape.arrays import FloatArray, IntArray, Seed
from skshape.stats.terms import Basis
from skshape.threads import batches

_BATCH_CELLS = 2_000_000
_DENSE_ADVANTAGE = 12  # how many multiplications BLAS does in the time of one sparse one


def make_generator(random_state: Seed) -> np.random.Generator:
    """Give NumPy's newer generator, which gives raw random bits."""
    return np.random.default_rng(check_random_state(random_state).randint(2**31))


def draw_orders(blocks: IntArray, count: int, rng: np.random.Generator) -> IntArray:
    """Draw (count, n_rows) permutations, each of which keeps every row inside its block."""
    # Sorting plain integers is several times faster than NumPy's shuffle or argsort. From its
    # highest bits down, a key holds the block, random bits and the row.
    n_rows, block_shift = len(blocks), 63 - int(blocks.max()).bit_length()
    row_mask = (1 << n_rows.bit_length()) - 1
    keys = rng.bit_generator.random_raw((count, n_rows)).view(np.int64)
    keys &= (1 << block_shift) - 1 - row_mask
    keys |= (blocks.astype(np.int64) << block_shift) | np.arange(n_rows)
    keys.sort(axis=1)
    keys &= row_mask
    return keys.take(np.argsort(np.argsort(blocks, kind="stable")), axis=1)


def _projections(
    residuals: FloatArray, basis: Basis, batches_of_orders: Iterator[IntArray]
) -> Iterator[FloatArray]:
    """Give ``basis.vectors[order].T @ residuals``, as (rank, n_orders, n_features) for a batch."""
    (n_rows, rank), columns = basis.vectors.shape, basis.columns.T.tocsr()
    if n_rows * rank <= _DENSE_ADVANTAGE * columns.nnz:
        vectors = np.ascontiguousarray(basis.vectors.T)
        for orders in batches_of_orders:
            products = vectors.take(orders, axis=1).reshape(-1, n_rows) @ residuals
            yield products.reshape(rank, len(orders), -1)
        return
    # A factor of many levels is mostly zeros. Its raw columns serve, since the residuals are
    # centred in every stratum, and a triangular solve turns their products into the basis's.
    upper = (columns @ basis.vectors).T
    for orders in batches_of_orders:
        sums = np.empty((rank, len(orders), residuals.shape[1]))
        for index, order in enumerate(orders):
            places = np.empty(n_rows, dtype=columns.indices.dtype)
            places[order] = np.arange(n_rows)
            moved = sparse.csr_array(
                (columns.data, places[columns.indices], columns.indptr), shape=columns.shape
            )
            sums[:, index] = moved @ residuals
        solved = linalg.blas.dtrsm(1.0, upper, sums.reshape(rank, -1).T, side=1, overwrite_b=True)
        yield solved.T.reshape(sums.shape)


def permuted_ratios(
    centred: FloatArray,
    basis: Basis,
    position: int,
    blocks: IntArray,
    n_permutations: int,
    rng: np.random.Generator,
) -> FloatArray:
    """Give a term's sum of squares over the full model's residual one, observed and then permuted.

    This is Freedman and Lane's scheme: what is permuted is left by the terms before ``position``.
    """
    earlier = basis.vectors[:, basis.owners < position]
    residuals = centred - earlier @ (earlier.T @ centred)
    n_rows, total = len(residuals), np.square(residuals).sum()
    if residuals.shape[1] > n_rows:
        residuals = linalg.qr(residuals.T, mode="r")[0][:n_rows].T  # fewer columns, same distances

    def orders() -> Iterator[IntArray]:
        yield np.arange(n_rows)[None]
        for batch in batches(n_permutations, _BATCH_CELLS // max(basis.vectors.size, 8 * n_rows)):
            yield draw_orders(blocks, batch.stop - batch.start, rng)

    squares = np.hstack(
        [np.einsum("kij,kij->ki", p, p) for p in _projections(residuals, basis, orders())]
    )
    error = np.maximum(total - squares.sum(axis=0), 1e-12 * total)
    return squares[basis.owners == position].sum(axis=0) / error


def compare_with_null(statistics: FloatArray) -> tuple[float, float]:
    """Give the effect size and the p-value of the first statistic among all of them."""
    p = np.mean(statistics >= statistics[0] * (1 - 1e-9))
    logs = np.log(np.maximum(statistics, 1e-12 * statistics.max() + 1e-300))
    spread = logs.std()
    return float((logs[0] - logs.mean()) / spread if spread > 1e-9 else 0.0), float(p)
