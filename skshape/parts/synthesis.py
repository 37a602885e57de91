"""Draw new outlines from a grammar."""

import numpy as np
from scipy.linalg import solve_triangular

from skshape.arrays import FloatArray, IntArray
from skshape.curves import resample, signed_area
from skshape.curves.crossings import untangle
from skshape.curves.redrawing import draw_simple_curves
from skshape.parts.chains import draw_labels
from skshape.parts.cutting import as_points
from skshape.parts.layouts import whiten
from skshape.parts.roots import Grammar, RootRule
from skshape.parts.subtrees import ALONG, draw_parts

_LARGEST_LOOP = 0.005  # of the area: what is untangled, as on a thin stalk, and not drawn again
_SPREAD = 0.65  # of the fitted standard deviations, whose tails hold shapes of no class
_N_ATTEMPTS, _COOLING = 25, 0.95  # each new attempt keeps nearer the rules' means


def _derive(
    grammar: Grammar, root: RootRule, n_curves: int, spread: float, rng: np.random.RandomState
) -> np.ndarray:
    """Apply a root rule and then a part rule in each slot, giving complex outlines."""
    types, slots = grammar.types, np.arange(root.n_parts)
    covariance = root.covariance + 1e-8 * np.eye(len(root.covariance))
    whitener = whiten(covariance, root.n_parts, tree=grammar.tree, chain=grammar.chain)
    noise = spread * rng.standard_normal((len(whitener), n_curves))
    bodies, directions = root.layout.deviate(solve_triangular(whitener, noise, lower=True).T)
    if not root.n_parts:
        return bodies[:, :-1]
    labels = draw_labels(np.tile(np.log(root.chances), (n_curves, 1, 1)), grammar.pairs, rng)
    axes = types.axes[labels]
    # Noise is turned on to the axes, so that their arbitrary signs do not matter.
    noise = np.einsum("cpde,cpd->cpe", axes, spread * rng.standard_normal(axes.shape[:3]))
    noise *= np.sqrt(root.spreads[slots, labels, None] * types.variances[labels])
    offsets = np.einsum("cpde,cpe->cpd", axes, root.offsets[slots, labels] + noise)
    parts = directions[..., None] * draw_parts(types.means[labels] + offsets)
    gaps, pieces = np.split(bodies, np.cumsum(root.layout.counts)[:-1], axis=1), []
    for slot in slots:
        part = parts[:, slot]
        first, last = gaps[slot - 1][:, -1:] - part[:, :1], gaps[slot][:, :1] - part[:, -1:]
        pieces += [(part + first + ALONG * (last - first))[:, 1:-1], gaps[slot]]
    return np.concatenate(pieces, axis=1)


def draw_outlines(
    grammar: Grammar, n_curves: int, n_points: int, rng: np.random.RandomState
) -> FloatArray:
    """Draw outlines (n_curves, n_points, 2) that do not cross themselves."""
    rules = rng.choice(len(grammar.roots), n_curves, p=[root.weight for root in grammar.roots])

    def draw(rows: IntArray, attempt: int) -> FloatArray:
        curves, spread = np.empty((len(rows), n_points, 2)), _SPREAD * _COOLING**attempt
        for rule in np.unique(rules[rows]):
            own = rules[rows] == rule
            drawn = as_points(_derive(grammar, grammar.roots[rule], own.sum(), spread, rng))
            curves[own] = [resample(outline, n_points, closed=True) for outline in drawn]
        return curves

    curves, failed = draw_simple_curves(
        draw, n_curves, closed=True, n_attempts=_N_ATTEMPTS, largest_loop=_LARGEST_LOOP
    )
    for row in np.flatnonzero(failed | (signed_area(curves) < 0)):
        curves[row] = untangle(curves[row])[0]  # the rules' own means may have a large loop
    return curves
