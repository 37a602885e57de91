"""Compare the levels of a factor two at a time: their mean shapes, and how much they vary."""

from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.stats import false_discovery_control

from skshape.arrays import FloatArray, Seed
from skshape.docstrings import parameters_of
from skshape.parameters import check_count
from skshape.stats.anova import procrustes_anova
from skshape.stats.checking import check_features, check_table, get_factor
from skshape.stats.model import LinearModel, UntestableError
from skshape.stats.permutation import make_generator
from skshape.stats.terms import Basis, averaging, centre, factor_term, parse_terms, remove_terms

MAX_LEVELS = 200


@parameters_of(procrustes_anova)
def pairwise_differences(
    features: ArrayLike,
    table: Any,
    factor: str,
    n_permutations: int = 999,
    random_state: Seed = 0,
    *,
    covariates: str = "",
    blocks: Any = None,
    groups: Any = None,
) -> pd.DataFrame:
    """Measure and test the distance between the mean shapes of each two levels of a factor.

    Each pair is tested on its own specimens, so a third level that stands far off hides nothing.
    With covariates, the distances are between means adjusted by one fit to all the specimens.

    Parameters
    ----------
    features, table, n_permutations, random_state, blocks, groups
    factor : str
        The column whose levels are compared. It may have up to 200.
    covariates : str, optional
        A formula of what to allow for first, such as ``"log(size) + site"``.

    Returns
    -------
    DataFrame
        Indexed by ``first`` and ``second`` level, with ``distance``, ``f``, ``z``, ``p`` and
        ``p_adjusted``, which controls the false discovery rate over all pairs (Benjamini and
        Hochberg). A pair with too few specimens or groups has NaN in place of its test.

    Examples
    --------
    >>> features = np.random.default_rng(0).normal(size=(60, 4))
    >>> features[40:] += 2
    >>> result = pairwise_differences(features, {"site": np.repeat(list("abc"), 20)}, "site")
    >>> result.index[result["p_adjusted"] < 0.01].tolist()
    [('a', 'c'), ('b', 'c')]
    """
    values = check_features(features)
    table = check_table(table, features)
    model = LinearModel.of(values, parse_terms(table, covariates), table, blocks, groups)
    return _compare_pairs(model, factor, _get_levels(table, factor), n_permutations, random_state)


class Disparity(NamedTuple):
    """How much shape varies within each level of a factor.

    Attributes
    ----------
    variances : DataFrame
        For each level, its ``count`` of specimens and its ``variance``.
    differences : DataFrame
        For each pair of levels, the absolute ``difference`` of their variances and its test, as
        from `pairwise_differences`.
    """

    variances: pd.DataFrame
    differences: pd.DataFrame


@parameters_of(pairwise_differences)
def measure_disparity(
    features: ArrayLike,
    table: Any,
    factor: str,
    n_permutations: int = 999,
    random_state: Seed = 0,
    *,
    covariates: str = "",
    blocks: Any = None,
    groups: Any = None,
) -> Disparity:
    """Give each level's Procrustes variance, and test whether each two differ.

    The variance is the sum of squared distances from the level's mean, divided by one less than
    its count so that small levels do not look less varied. The test permutes those squared
    distances, as Levene's test would compare them. Each level needs three specimens or more.

    Parameters
    ----------
    features, table, factor, n_permutations, random_state, covariates, blocks, groups

    Returns
    -------
    Disparity

    Examples
    --------
    >>> features = np.random.default_rng(0).normal(size=(400, 4))
    >>> features[200:] *= 2
    >>> disparity = measure_disparity(features, {"era": np.repeat(["early", "late"], 200)}, "era")
    >>> disparity.variances["variance"].round().to_dict()
    {'early': 4.0, 'late': 15.0}
    """
    values = check_features(features)
    table = check_table(table, features)
    levels = _get_levels(table, factor)
    codes = levels.codes.astype(np.intp)
    counts = np.bincount(codes)
    if counts.min() < 3:
        raise ValueError(
            f"The level {levels.categories.tolist()[counts.argmin()]!r} of {factor!r} has only "
            f"{counts.min()} of the 3 specimens that disparity needs. Leave it out."
        )
    terms = [*parse_terms(table, covariates), factor_term(factor, codes)]
    residuals, leverages = remove_terms(values, terms)
    if leverages.max() > 1 - 1e-9:
        raise ValueError(
            f"The covariates fit the specimen at index {table.index[leverages.argmax()]} exactly, "
            "as a level of its own would. Leave it out."
        )
    squares = np.square(residuals).sum(axis=1, keepdims=True) / (1 - leverages[:, None])
    variances = pd.DataFrame(
        {"count": counts, "variance": (averaging(codes) @ squares)[:, 0]},
        index=levels.categories.rename(factor),
    )
    model = LinearModel.of(squares, [], table, blocks, groups)
    differences = _compare_pairs(model, factor, levels, n_permutations, random_state)
    return Disparity(variances, differences.rename(columns={"distance": "difference"}))


def _get_levels(table: pd.DataFrame, factor: str) -> pd.Categorical:
    levels = get_factor(table, factor)
    if len(levels.categories) > MAX_LEVELS:
        raise ValueError(
            f"{factor!r} has {len(levels.categories):,} levels, past the limit of {MAX_LEVELS} "
            "for comparing every pair. Keep the specimens of the levels that matter."
        )
    return levels


def _adjusted_means(model: LinearModel, name: str, levels: pd.Categorical) -> FloatArray:
    """Give each level's mean less the first level's, with the model's terms held equal."""
    factor = factor_term(name, levels.codes.astype(np.intp))
    basis = Basis.of(term.columns for term in [*model.terms, factor])
    own = basis.vectors[:, basis.owners == len(model.terms)]
    if own.shape[1] < factor.columns.shape[1]:
        raise ValueError(
            f"{name!r} is confounded with the covariates: they alone tell some of its levels "
            "apart, so those levels' means cannot be compared. Leave that covariate out."
        )
    shifts = np.linalg.solve(own.T @ factor.columns, own.T @ centre(model.features))
    return np.vstack([np.zeros(shifts.shape[1]), shifts])


def _compare_pairs(
    model: LinearModel, name: str, levels: pd.Categorical, n_permutations: int, random_state: Seed
) -> pd.DataFrame:
    n_permutations, rng = (
        check_count(n_permutations, "n_permutations"),
        make_generator(random_state),
    )
    means, rows, failures = _adjusted_means(model, name, levels), {}, []
    for (one, first), (other, second) in combinations(enumerate(levels.categories), 2):
        contrast = factor_term(name, (levels.codes == other).astype(np.intp))
        members = np.flatnonzero((levels.codes == one) | (levels.codes == other))
        pair = model._replace(terms=[*model.terms, contrast]).take(members)
        *earlier, contrast = pair.terms
        try:
            test = pair.test(contrast, earlier, n_permutations, rng)[2:5]
        except UntestableError as error:
            test = (np.nan, np.nan, np.nan)
            failures.append(error)
        rows[first, second] = (np.linalg.norm(means[one] - means[other]), *test)
    if len(failures) == len(rows):
        raise failures[0]
    index = pd.MultiIndex.from_tuples(rows, names=["first", "second"])
    result = pd.DataFrame(rows.values(), index=index, columns=["distance", "f", "z", "p"])
    tested = result["p"].dropna()
    return result.assign(p_adjusted=pd.Series(false_discovery_control(tested), tested.index))
