"""A linear model of features, and which specimens may be exchanged to test its terms."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from skshape.arrays import FloatArray, IntArray
from skshape.stats.checking import get_column
from skshape.stats.permutation import compare_with_null, permuted_ratios
from skshape.stats.terms import Basis, Term, Terms, averaging, centre, indicators


class UntestableError(ValueError):
    """The specimens at hand cannot test a term."""


class TermTest(NamedTuple):
    """One row of an analysis of variance. ``permuted`` says what was exchanged."""

    df: int
    ss: float
    f: float
    z: float
    p: float
    permuted: str


def _renumber(codes: Any) -> IntArray:
    return pd.factorize(np.asarray(codes))[0]


class LinearModel(NamedTuple):
    """Features, terms, and each specimen's block and group, numbered from zero."""

    features: FloatArray
    terms: Terms
    blocks: IntArray
    groups: IntArray

    @classmethod
    def of(
        cls, features: FloatArray, terms: Terms, table: pd.DataFrame, blocks: Any, groups: Any
    ) -> "LinearModel":
        """Read ``blocks`` and ``groups``, each None, a column's name or values."""
        block_codes: IntArray = np.zeros(len(table), int)
        group_codes: IntArray = np.arange(len(table))
        if blocks is not None:
            block_codes = _renumber(get_column(table, blocks, "blocks"))
        if groups is not None:
            names = get_column(table, groups, "groups")
            group_codes = _renumber(names)
            first = np.unique(group_codes, return_index=True)[1][group_codes]
            if (strays := block_codes != block_codes[first]).any():
                raise ValueError(
                    f"The group {names[strays].tolist()[0]!r} lies in more than one block. Each "
                    "group must lie in one: give different groups different names."
                )
        return cls(features, terms, block_codes, group_codes)

    def take(self, rows: IntArray) -> "LinearModel":
        """Keep some specimens, in an order that their features decide.

        The same permutations are then drawn however the caller's rows were ordered.
        """
        rows = rows[np.argsort(np.square(centre(self.features[rows])).sum(axis=1), kind="stable")]
        terms = [term._replace(columns=term.columns[rows]) for term in self.terms]
        return LinearModel(
            self.features[rows], terms, _renumber(self.blocks[rows]), _renumber(self.groups[rows])
        )

    def test(
        self, term: Term, earlier: Terms, n_permutations: int, rng: np.random.Generator
    ) -> TermTest:
        """Test what ``term`` adds to ``earlier``, against the error of the whole model."""
        taken = {each.name for each in [*earlier, term]}
        terms = [*earlier, term, *(each for each in self.terms if each.name not in taken)]
        position, centred = len(earlier), centre(self.features)
        basis = Basis.of(each.columns for each in terms)
        own = basis.vectors[:, basis.owners == position]
        if not own.size:
            raise UntestableError(_explain_confounding(term, earlier))
        if len(basis.owners) >= len(centred) - 1:
            raise UntestableError(
                f"The model has as many parameters as there are specimens, {len(centred)}, so no "
                "variation is left to test against. Use fewer terms, and check that no column of "
                "names, or of numbers stored as text, is taken for a factor."
            )
        df, ss = own.shape[1], float(np.square(own.T @ centred).sum())
        blocks, n_means, permuted = self.blocks, 1, "specimens"
        if self.groups.max() + 1 < len(centred):
            # As in a split-plot design, a term is tested where most of its variation lies.
            between = _share_between(basis, self.groups, len(terms)) > 0.5 - 1e-9
            if between[position]:
                mean, permuted = averaging(self.groups), "whole groups"
                kept = [t for i, t in enumerate(terms) if i <= position or between[i]]
                basis = Basis.of(mean @ each.columns for each in kept)
                centred = centre(mean @ self.features)
                blocks = blocks[np.unique(self.groups, return_index=True)[1]]
            else:
                basis = Basis.of((each.columns for each in terms), self.groups)
                centred, blocks = centre(self.features, self.groups), self.groups
                n_means, permuted = blocks.max() + 1, "within groups"
        own = basis.vectors[:, basis.owners == position]
        error_df = len(centred) - n_means - len(basis.owners)
        if not own.size or error_df < 1:
            raise UntestableError(
                f"Too few groups to test {term.name!r}: the {self.groups.max() + 1} of them leave "
                "nothing to test against. Some level needs two groups or more, or else its "
                "effect cannot be told from that of its one group."
            )
        if np.abs(centre(own, blocks)).max() < 1e-9:
            raise UntestableError(
                f"{term.name!r} does not vary within any block, so permuting within blocks cannot "
                "test it. To exchange whole blocks, pass them as groups= instead."
            )
        earlier_vectors = basis.vectors[:, basis.owners < position]
        left = np.square(centred - earlier_vectors @ (earlier_vectors.T @ centred)).sum()
        if left <= 1e-20 * np.square(centre(self.features)).sum():  # only rounding errors
            return TermTest(df, ss, 0.0, 0.0, 1.0, permuted)
        ratios = permuted_ratios(centred, basis, position, blocks, n_permutations, rng)
        f = float(ratios[0] * error_df / own.shape[1])
        return TermTest(df, ss, f, *compare_with_null(ratios), permuted)


def _share_between(basis: Basis, groups: IntArray, n_terms: int) -> FloatArray:
    """Give the share of each term's own variation that lies between the groups."""
    shares = (np.square(indicators(groups).T @ basis.vectors).T / np.bincount(groups)).sum(axis=1)
    ranks = np.bincount(basis.owners, minlength=n_terms)
    return np.bincount(basis.owners, shares, minlength=n_terms) / np.maximum(ranks, 1)


def _explain_confounding(term: Term, earlier: Terms) -> str:
    if not len(Basis.of([term.columns]).owners):
        return f"The term {term.name!r} is the same for every specimen. Leave it out."
    alone = [t for t in earlier if 1 not in Basis.of([t.columns, term.columns]).owners]
    names = " and ".join(repr(each.name) for each in alone[:1] or earlier)
    return (
        f"The term {term.name!r} is confounded with {names}: it adds nothing to what comes before "
        "it, so their effects cannot be told apart. Leave one out. If one is nested in the "
        "other, as plants are in species, pass the finer one as groups=."
    )
