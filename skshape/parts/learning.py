"""Stochastic EM for the grammar: draw a parse of each outline, refit the rules, and repeat."""

import numpy as np

from skshape.arrays import BoolArray, FloatArray, IntArray
from skshape.parts.chains import draw_labels
from skshape.parts.layouts import sample_stretches, stretches
from skshape.parts.proposals import CandidateCuts
from skshape.parts.roots import Grammar, RootParses, fit_grammar
from skshape.parts.rules import learn_types
from skshape.threads import batches

_NEAR = 0.12  # RMS distance, in RMS radii, within which outlines start under one root rule
_PRIOR_DISTANCE = 0.02  # what a nat of a cut's prior is worth at that start
_N_SEEDS, _N_ROOTS = 16, 4  # the most outlines tried as founders, and rules, for a number of parts


def _choose(
    groups: list[CandidateCuts | None], scores: list[FloatArray], n_curves: int
) -> list[tuple[IntArray, IntArray]]:
    """Give each outline its best entry of ``scores``, and list each rule's rows and shifts."""
    best = np.full(n_curves, -np.inf)
    winners = np.full((n_curves, 3), -1)
    for rule, (cuts, score) in enumerate(zip(groups, scores, strict=True)):
        if cuts is None:
            continue
        # The shifts of a symmetric outline tie, and rounding must not choose among them.
        peaks = score.max(axis=1)
        shifts = (score >= peaks[:, None] - 1e-6).argmax(axis=1)
        for row, owner in enumerate(cuts.owners):
            if peaks[row] > best[owner] + 1e-6:
                best[owner], winners[owner] = peaks[row], (rule, row, shifts[row])
    return [tuple(winners[winners[:, 0] == rule, 1:].T) for rule in range(len(groups))]


def draw_parses(
    grammar: Grammar,
    groups: dict[int, CandidateCuts],
    n_curves: int,
    rng: np.random.RandomState | None,
) -> dict[int, RootParses]:
    """Draw each outline's cut, root rule, shift and types from their posterior, by root rule.

    This is one blocked Gibbs step: the types are summed out, and then drawn given the rest.
    Without ``rng`` it takes the likeliest. An outline that no rule can make is left out.
    """
    offered = [groups.get(root.n_parts) for root in grammar.roots]
    scores = []
    for root, cuts in zip(grammar.roots, offered, strict=True):
        score = np.empty(0) if cuts is None else grammar.score(root, cuts)
        scores.append(score if rng is None else score + rng.gumbel(size=score.shape))
    parses = {}
    for rule, (rows, shifts) in enumerate(_choose(offered, scores, n_curves)):
        if len(rows):
            root = grammar.roots[rule]
            cuts = groups[root.n_parts].take(rows)
            by_type = grammar.score_types(root, cuts)[np.arange(len(rows)), shifts]
            parses[rule] = RootParses(cuts, shifts, draw_labels(by_type, grammar.pairs, rng))
    return parses


def _distances(cuts: CandidateCuts, seed: int) -> FloatArray:
    """Give the RMS distances (n_cuts, n_shifts) to one of the cuts, matching foot to foot."""
    starts, lengths = (each.reshape(*each.shape[:2], -1) for each in stretches(cuts))
    counts = 2 + (48 * lengths[seed, 0] + 1e-4).astype(int)
    target = sample_stretches(cuts.rings[seed], starts[seed, 0], lengths[seed, 0], counts)
    squares = np.full(starts.shape[:2], np.vdot(target, target).real)
    for rows in batches(len(squares), 256):
        points = sample_stretches(cuts.rings[rows], starts[rows], lengths[rows], counts)
        squares[rows] += (np.abs(points) ** 2).sum(axis=-1) - 2 * np.abs(points @ target.conj())
    return np.sqrt(np.maximum(squares, 0) / len(target))


def _seed_root_rules(
    groups: dict[int, CandidateCuts], n_curves: int
) -> tuple[list[CandidateCuts], list[FloatArray]]:
    """Pick few outlines, such that every outline has a cut that is near the first cut of one."""
    seeds: list[tuple[int, FloatArray, BoolArray]] = []
    for count, cuts in groups.items():
        firsts = np.flatnonzero(cuts.ranks == 0)
        for seed in firsts[:: -(-len(firsts) // _N_SEEDS) or 1]:
            distances, covers = _distances(cuts, seed), np.zeros(n_curves, bool)
            covers[cuts.owners[distances.min(axis=1) < _NEAR]] = True
            seeds.append((count, distances, covers))
    counts: list[int] = []
    scores: list[FloatArray] = []
    left = np.ones(n_curves, bool)
    while seeds:
        gains = [(covers & left).sum() for _, _, covers in seeds]
        count, distances, covers = seeds.pop(int(np.argmax(gains)))
        firsts = groups[count].owners[groups[count].ranks == 0]
        if counts.count(count) < _N_ROOTS and (
            max(gains) or (count not in counts and left[firsts].any())
        ):
            counts.append(count)
            scores.append(groups[count].log_priors[:, None] * _PRIOR_DISTANCE - distances)
            left &= ~covers
    return [groups[count] for count in counts], scores


def learn_grammar(
    groups: dict[int, CandidateCuts],
    n_curves: int,
    n_types: int,
    n_iter: int,
    rng: np.random.RandomState,
    *,
    tree: bool,
    chain: bool,
) -> tuple[Grammar, list[RootParses]]:
    """Learn a grammar from the cuts proposed for some outlines. Give it and their last parses."""
    features = [cuts.features[cuts.ranks == 0] for cuts in groups.values()]
    types = learn_types([each for each in features if len(each)], n_types, n_iter, chain, rng)
    offered, scores = _seed_root_rules(groups, n_curves)
    parses = []
    for cuts, (rows, shifts) in zip(offered, _choose([*offered], scores, n_curves), strict=True):
        if len(rows):
            members = RootParses(cuts.take(rows), shifts, types.label(cuts.features[rows]))
            parses.append(members._replace(labels=members.in_slots(members.labels)))
    grammar = fit_grammar(parses, n_types, tree=tree, chain=chain)
    for left in reversed(range(n_iter)):
        parses = list(draw_parses(grammar, groups, n_curves, rng if left else None).values())
        grammar = fit_grammar(parses, n_types, tree=tree, chain=chain)
    return grammar, parses
