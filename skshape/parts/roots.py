"""Root rules, which each make a body with slots for parts, and the grammar that they form."""

from typing import Annotated, NamedTuple

import numpy as np

from skshape.arrays import FloatArray, IntArray
from skshape.parts.chains import fit_pairs, log_partition
from skshape.parts.layouts import N_OBSERVED, NOISE, Layout, cyclic_shifts, fit_layout, whiten
from skshape.parts.proposals import CandidateCuts
from skshape.parts.rules import PartTypes, fit_types, student_t_costs
from skshape.threads import batches

_PRIOR_VARIANCE = 0.06**2  # of a layout's entries, before any data
_SMOOTH_CURVES = 3  # what the smooth covariance counts for in a rule's own
_STRAY = 0.01  # what all the types count for in a slot, in parts


class RootRule(NamedTuple):
    """A rule that makes a body and the parent shapelets of a fixed number of parts.

    Attributes
    ----------
    weight : float
    layout : Layout
    covariance, whitener : ndarray of shape (n_entries, n_entries)
        Of the layout's deviations; the whitener allows for noise too.
    chances : ndarray of shape (n_parts, n_types)
        Of each type in each slot, before the chain.
    offsets : ndarray of shape (n_parts, n_types, n_features)
        Of a type's mean in a slot from its usual mean, along its axes.
    spreads : ndarray of shape (n_parts, n_types)
        What a type's covariance is multiplied by in a slot.
    """

    weight: Annotated[float, "positive"]
    layout: Layout
    covariance: Annotated[FloatArray, "n_entries, n_entries"]
    whitener: Annotated[FloatArray, "n_entries, n_entries"]
    chances: Annotated[FloatArray, "n_parts, n_types", "positive"]
    offsets: Annotated[FloatArray, "n_parts, n_types, n_features"]
    spreads: Annotated[FloatArray, "n_parts, n_types", "positive"]

    @property
    def n_parts(self) -> int:
        return len(self.chances)


class Grammar(NamedTuple):
    """Root rules over a dictionary, and the chain's weights on types in neighbouring slots."""

    roots: Annotated[list[RootRule], "n_roots"]
    types: PartTypes
    pairs: Annotated[FloatArray, "n_types, n_types", "non-negative"]
    tree: bool
    chain: bool

    def score_types(self, root: RootRule, cuts: CandidateCuts) -> FloatArray:
        """Score every type for the part in every slot: (n_cuts, n_shifts, n_parts, n_types).

        Like every score here, it is a log density of the observed points, with the shapelets'
        coefficients integrated out, and over that of noise alone at zero error.
        """
        n_observed = N_OBSERVED * root.layout.shares[: root.n_parts, 0] + 1e-3
        noise = (NOISE / (n_observed * root.layout.lengths**2))[:, None, None]
        precisions = 1 / (root.spreads[..., None] * self.types.variances + noise)
        deviations = self.types.deviations(cuts.features).transpose(2, 0, 1, 3)
        own, pulls = (
            each.transpose(1, 2, 0)[:, None] for each in (precisions, root.offsets * precisions)
        )
        costs = (deviations**2 @ own - 2 * deviations @ pulls).transpose(1, 2, 3, 0)
        costs += (root.offsets**2 * precisions).sum(axis=-1)
        costs += (cuts.residual_variances[..., None] * n_observed / NOISE)[..., None]
        costs = student_t_costs(costs, 2 * n_observed[:, None]) - np.log(noise * precisions).sum(-1)
        return (
            np.log(root.chances)
            - costs[:, cyclic_shifts(root.n_parts), np.arange(root.n_parts)] / 2
        )

    def score(self, root: RootRule, cuts: CandidateCuts) -> FloatArray:
        """Give the log density (n_cuts, n_shifts) of parses, summed over the types."""
        rows = batches(len(cuts.owners), 64)
        return np.concatenate([self._score(root, cuts.take(some)) for some in rows])

    def _score(self, root: RootRule, cuts: CandidateCuts) -> FloatArray:
        whitened = root.layout.deviations(*root.layout.read(cuts)) @ root.whitener.T
        volume = np.log(root.whitener.diagonal() * np.sqrt(NOISE / root.layout.weights)).sum()
        parts = log_partition(self.score_types(root, cuts), self.pairs)
        prior = np.log(root.weight / whitened.shape[1]) - log_partition(
            np.log(root.chances), self.pairs
        )
        constant = prior + volume - N_OBSERVED * np.log(2 * np.pi * NOISE)
        n_values = 2 * N_OBSERVED * root.layout.shares[:, 1].sum()
        costs = student_t_costs((whitened**2).sum(axis=-1), n_values)
        return constant + cuts.log_priors[:, None] + parts - costs / 2


class RootParses(NamedTuple):
    """The parses that use one root rule: their cuts, their shifts, and the type in each slot."""

    cuts: CandidateCuts
    shifts: IntArray
    labels: IntArray

    def in_slots(self, values: np.ndarray) -> np.ndarray:
        """Reorder (n_cuts, n_parts, ...) from the outline's order to the slots'."""
        return values[np.arange(len(values))[:, None], cyclic_shifts(values.shape[1])[self.shifts]]


def fit_grammar(groups: list[RootParses], n_types: int, *, tree: bool, chain: bool) -> Grammar:
    """Fit every rule to the parses that use it: the maximisation step."""
    features = [group.in_slots(group.cuts.features) for group in groups]
    labels = [group.labels for group in groups]
    types = fit_types(features, labels, n_types, chain)
    slots = _fit_slots(types, features, labels, tree)
    layouts = [fit_layout(group.cuts, group.shifts) for group in groups]
    n_curves = sum(map(len, labels))
    squares = sum(
        (each**2 @ layout.weights).sum() / layout.weights.sum() for layout, each in layouts
    )
    variance = (squares + _PRIOR_VARIANCE) / (n_curves - len(groups) + 1)
    roots = []
    for (layout, deviations), slot in zip(layouts, slots, strict=True):
        count, n_parts = len(deviations), len(layout.lengths)
        scatter = deviations.T @ deviations + _SMOOTH_CURVES * variance * layout.smooth_covariance()
        covariance = scatter / (count - 1 + _SMOOTH_CURVES)
        # A new curve also differs from the mean by the error of the mean.
        noisy = (1 + 1 / count) * covariance + np.diag(NOISE / layout.weights)
        whitener = whiten(noisy, n_parts, tree=tree, chain=chain)
        roots.append(RootRule(count / n_curves, layout, covariance, whitener, *slot))
    pairs = fit_pairs(labels, [root.chances for root in roots]) if chain else types.pairs
    return Grammar(roots, types, pairs, tree, chain)


def _fit_slots(
    types: PartTypes, features: list[FloatArray], labels: list[IntArray], tree: bool
) -> list[tuple[FloatArray, FloatArray, FloatArray]]:
    """Give each rule's chances, offsets and spreads, shrunk to the types' own as the data say."""
    counts, sums, squares = [], [], 0.0
    for parts, chosen in zip(features, labels, strict=True):
        is_type = chosen[..., None] == np.arange(len(types.weights))
        deviations = types.deviations(parts) * is_type[..., None]
        counts.append(is_type.sum(axis=0))
        sums.append(deviations.sum(axis=0))
        squares += (deviations**2).sum()
    count, total = np.concatenate(counts), np.concatenate(sums)
    # The share of a type's variance that lies between slots, starting from a half.
    usual = types.weights @ types.variances.sum(axis=1)
    within = squares - ((total**2).sum(axis=-1) / np.maximum(count, 1)).sum()
    within = (within + usual) / (np.maximum(count - 1, 0).sum() + 2)
    between = tree * np.clip(1 - within / usual, 0, 0.9)
    gains = between / (count * between + 1 - between)
    chances = (
        _fit_chances(types, features, count) if tree else np.tile(types.weights, (len(count), 1))
    )
    fields = chances, gains[..., None] * total, (1 - between) * (1 + gains)
    cuts = np.cumsum([len(each) for each in counts])[:-1]
    return list(zip(*(np.split(field, cuts) for field in fields), strict=True))


def _fit_chances(types: PartTypes, features: list[FloatArray], counts: IntArray) -> FloatArray:
    """Give the chances of the types in all slots: those seen there, and those that look alike."""
    squares = sum(((parts - parts.mean(axis=0)) ** 2).sum() for parts in features)
    reach = (squares + _PRIOR_VARIANCE) / (counts.sum() - len(counts) + 1)
    distances = ((types.means[:, None] - types.means) ** 2).sum(axis=-1)
    kin = types.weights * np.exp(-distances / reach)
    seen = counts / counts.sum(axis=1, keepdims=True)
    chances = counts + seen @ (kin / kin.sum(axis=1, keepdims=True)) + _STRAY * types.weights
    return chances / chances.sum(axis=1, keepdims=True)
