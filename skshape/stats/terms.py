"""From a formula to the columns of each term, and from those to an orthonormal basis."""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from formulaic import Formula, SimpleFormula
from formulaic.errors import FormulaicError
from scipy import linalg, sparse

from skshape.arrays import FloatArray, IntArray
from skshape.stats.checking import get_column, get_factor

MAX_DESIGN_SIZE = 100_000_000  # specimens times columns
_TOLERANCE = 1e-9  # of a column's length: less than this is rounding, once others are taken out


class Term(NamedTuple):
    """A term of a linear model: the variables that it multiplies, and its coded columns."""

    name: str
    variables: frozenset[str]
    columns: sparse.csr_array


Terms: TypeAlias = list[Term]


def parse_terms(table: pd.DataFrame, formula: str) -> Terms:
    """Code each term of a right-hand side but the intercept. Main effects come first."""
    try:
        parsed = Formula(formula)
        if not isinstance(parsed, SimpleFormula) or "1" not in map(str, parsed):
            raise ValueError(
                f"The formula {formula!r} must be a right-hand side that keeps its intercept, "
                "such as 'size + species * site'. The features are the left-hand side."
            )
        # formulaic does not list a column that is named as one of its functions, such as "scale".
        plain = [f.expr for term in parsed for f in term.factors if f.expr in table.columns]
        names = sorted({*map(str, parsed.required_variables), *plain})
        data = table.assign(**{name: _as_variable(table, name) for name in names})
        with np.errstate(all="ignore"):
            matrix = parsed.get_model_matrix(
                data.reset_index(drop=True), context={}, output="sparse", na_action="ignore"
            )
    except FormulaicError as error:
        reason = str(error).splitlines()[0]
        raise ValueError(f"Cannot use the formula {formula!r}: {reason}") from error
    terms = []
    for term, indices in matrix.model_spec.term_indices.items():
        columns = sparse.csr_array(matrix[:, indices], dtype=np.float64)
        if not np.isfinite(columns.data).all():
            raise ValueError(
                f"The term {str(term)!r} is infinite or NaN for some specimens, as the log of "
                "zero is. Correct those values, or leave the specimens out."
            )
        if term.degree:
            terms.append(Term(str(term), frozenset(f.expr for f in term.factors), columns))
    return terms


def _as_variable(table: pd.DataFrame, name: str) -> np.ndarray | pd.Categorical:
    levels = get_factor(table, name)
    if pd.api.types.is_numeric_dtype(table[name]):
        return get_column(table, name).to_numpy(dtype=np.float64)
    return levels


def indicators(codes: IntArray) -> sparse.csr_array:
    """Give (n_specimens, n_levels), with a one at each specimen's level."""
    return sparse.csr_array((np.ones(len(codes)), codes, np.arange(len(codes) + 1)))


def factor_term(name: str, codes: IntArray) -> Term:
    """Code a factor whose levels are numbered from zero."""
    return Term(name, frozenset([name]), indicators(codes)[:, 1:])


def averaging(codes: IntArray) -> sparse.csr_array:
    """Give the matrix (n_levels, n_specimens) that takes the mean of each level."""
    return sparse.csr_array(indicators(codes).multiply(1 / np.bincount(codes)[codes, None]).T)


def centre(values: FloatArray, strata: IntArray | None = None) -> FloatArray:
    """Subtract the mean, or that of each stratum."""
    return values - (
        values.mean(axis=0) if strata is None else (averaging(strata) @ values)[strata]
    )


class Basis(NamedTuple):
    """Orthonormal vectors for a sequence of terms, each after those before it.

    Attributes
    ----------
    vectors : ndarray of shape (n_specimens, rank)
    owners : ndarray of shape (rank,)
        The position of each vector's term.
    columns : sparse array of shape (n_specimens, rank)
        Independent columns of the terms, which span the vectors once they are centred.
    """

    vectors: FloatArray
    owners: IntArray
    columns: sparse.csr_array

    @classmethod
    def of(cls, blocks: Iterable[sparse.csr_array], strata: IntArray | None = None) -> "Basis":
        """Orthonormalise terms' columns, after the intercept or the means of ``strata``."""
        blocks = list(blocks)
        n_rows, n_columns = blocks[0].shape[0], sum(block.shape[1] for block in blocks)
        if n_rows * n_columns > MAX_DESIGN_SIZE:
            raise ValueError(
                f"The model has {n_columns:,} columns for {n_rows:,} specimens, past the limit of "
                f"{MAX_DESIGN_SIZE:,} cells. Is a column of names, or of numbers stored as text, "
                "taken for a factor? Pass pictures or individuals as groups= instead."
            )
        # Factors repeat their rows, so only one of each kind is worked on, weighted by its count.
        strata = np.zeros(n_rows, dtype=int) if strata is None else strata
        first, kinds, counts = _distinct_rows(sparse.hstack([*blocks, indicators(strata)]))
        weights, means = np.sqrt(counts)[:, None], averaging(strata)
        vectors, owners, kept = np.empty((len(first), 0)), [], []
        for position, block in enumerate(blocks):
            rest = block[first].toarray() - (means @ block).toarray()[strata[first]]
            rest *= weights / _lengths(block)
            for _ in range(2):  # once leaves rounding errors as large as a small remainder
                rest -= vectors @ (vectors.T @ rest)
            new, triangle, order = linalg.qr(rest, mode="economic", pivoting=True)
            rank = int((np.abs(np.diag(triangle)) > _TOLERANCE).sum())
            vectors = np.hstack([vectors, new[:, :rank]])
            owners += [position] * rank
            kept.append(block[:, order[:rank]])
        columns = sparse.csr_array(sparse.hstack(kept))
        return cls((vectors / weights)[kinds], np.array(owners, dtype=int), columns)


def _lengths(columns: sparse.sparray) -> FloatArray:
    """Give the length of each column, and 1 for one of zeros."""
    lengths = np.sqrt(np.ravel(columns.power(2).sum(axis=0)))
    return np.where(lengths > 0, lengths, 1)


def _distinct_rows(matrix: sparse.sparray) -> tuple[IntArray, IntArray, IntArray]:
    """Give the first row of each kind, each row's kind and the counts, by a random projection."""
    keys = (
        matrix @ (np.random.default_rng(0).uniform(1, 2, (2, matrix.shape[1])) / _lengths(matrix)).T
    )
    return np.unique(keys @ [1, 1j], return_index=True, return_inverse=True, return_counts=True)[1:]


def remove_terms(features: FloatArray, terms: Terms) -> tuple[FloatArray, FloatArray]:
    """Give the residuals of a least-squares fit, and each specimen's leverage."""
    residuals, leverages = centre(features), np.full(len(features), 1 / len(features))
    if not terms:
        return residuals, leverages
    vectors = Basis.of(term.columns for term in terms).vectors
    return residuals - vectors @ (vectors.T @ residuals), leverages + (vectors**2).sum(axis=1)
