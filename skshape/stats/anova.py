"""Analysis of variance of shape, with p-values by permutation."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from skshape.arrays import Seed
from skshape.parameters import check_count, check_option
from skshape.stats.checking import check_features, check_table
from skshape.stats.model import LinearModel
from skshape.stats.permutation import make_generator
from skshape.stats.terms import centre, parse_terms, remove_terms


def procrustes_anova(
    features: ArrayLike,
    table: Any,
    formula: str,
    n_permutations: int = 999,
    random_state: Seed = 0,
    *,
    ss_type: int = 1,
    blocks: Any = None,
    groups: Any = None,
) -> pd.DataFrame:
    """Split the variation in shape among the terms of a linear model, and test each.

    Sums of squares are added over all the features, so there may be more features than
    specimens. A term is tested by permuting the residuals of the model without it.

    Parameters
    ----------
    features : array-like of shape (n_specimens, n_features)
        As from `ProcrustesTransformer` or any other transformer.
    table : DataFrame or dict of columns
        One row for each specimen, in the order of ``features``.
    formula : str
        The right-hand side, such as ``"log(size) + species * site"``. Columns of text are
        factors and columns of numbers are covariates; ``C(site)`` makes numbers a factor. It is
        evaluated as Python, so never pass text that you do not trust.
    n_permutations : int, default=999
    random_state : int, RandomState or None, default=0
    ss_type : {1, 2}, default=1
        With 1, each term is taken after those before it. With 2, it is taken after all others
        that do not contain it, so the order of the formula does not matter.
    blocks : str or array-like, optional
        A column, or its values. Specimens are exchanged only within a block.
    groups : str or array-like, optional
        What makes specimens dependent, such as their picture or plant. A term that varies mostly
        between groups is tested on the groups' means, by permuting whole groups. Any other is
        tested within them. This changes ``f``, ``z`` and ``p`` only.

    Returns
    -------
    DataFrame
        A row for each term, then ``Residuals`` and ``Total``. The columns are ``df``, the degrees
        of freedom; ``ss``, the sum of squares; ``r2``, its share of the total; ``f``; ``z``, how
        many standard deviations log F lies above its mean under permutation; and ``p``.
        ``attrs["permuted"]`` says what was exchanged for each term.

    Raises
    ------
    ValueError
        For an unknown column, a missing value, a factor with one level, confounded terms, or too
        few specimens or groups.

    See Also
    --------
    pairwise_differences : Which levels of a factor differ.

    References
    ----------
    Goodall (1991), Procrustes methods in the statistical analysis of shape.
    Freedman and Lane (1983), A nonstochastic interpretation of reported significance levels.

    Examples
    --------
    >>> features = np.random.default_rng(0).normal(size=(40, 6))
    >>> features[20:, 0] += 3
    >>> table = {"species": np.repeat(["a", "b"], 20), "side": np.tile(["left", "right"], 20)}
    >>> result = procrustes_anova(features, table, "species + side")
    >>> result.index.tolist()
    ['species', 'side', 'Residuals', 'Total']
    >>> float(result.loc["species", "p"])
    0.001
    """
    values = check_features(features)
    table = check_table(table, features)
    n_permutations, rng = (
        check_count(n_permutations, "n_permutations"),
        make_generator(random_state),
    )
    check_option(ss_type, "ss_type", (1, 2))
    if not (terms := parse_terms(table, formula)):
        raise ValueError(f"The formula {formula!r} has no term. Name a column of the table.")
    model = LinearModel.of(values, terms, table, blocks, groups).take(np.arange(len(values)))
    tests = {}
    for index, term in enumerate(model.terms):
        others = [other for other in model.terms if not other.variables >= term.variables]
        earlier = model.terms[:index] if ss_type == 1 else others
        tests[term.name] = model.test(term, earlier, n_permutations, rng)
    residuals, leverages = remove_terms(values, terms)
    untested = [np.nan] * 3
    rows = [
        *(test[:5] for test in tests.values()),
        (len(values) - round(leverages.sum()), np.square(residuals).sum(), *untested),
        (len(values) - 1, np.square(centre(values)).sum(), *untested),
    ]
    names = pd.Index([*tests, "Residuals", "Total"], name="term")
    result = pd.DataFrame(rows, index=names, columns=["df", "ss", "f", "z", "p"])
    result.insert(2, "r2", result["ss"] / result["ss"].iloc[-1])
    result.attrs["permuted"] = {name: test.permuted for name, test in tests.items()}
    return result
