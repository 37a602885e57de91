"""Classify a piece among the windows of the training curves on which it lies best.

Those windows are open curves with the same ends as the piece, so they are compared as whole curves
are. A small kernel ridge is fitted to them for each piece, and joins the costs of the nearest.
"""

from typing import Annotated, NamedTuple

import numpy as np

from skshape.alignment.comparison import Comparison
from skshape.alignment.partial.pieces import Pieces, coarsen, describe_wholes, sort_pieces
from skshape.alignment.partial.stretches import best_arc, draw_arcs, strangeness, usual_strangeness
from skshape.alignment.partial.windows import Windows
from skshape.arrays import FloatArray, IntArray
from skshape.classification.calibration import calibrate
from skshape.classification.ridge import squared_distances
from skshape.curves import Samples
from skshape.features.costs import NOISE
from skshape.features.pooling import nearest_distances
from skshape.features.training import TrainingSet
from skshape.features.views import whiten
from skshape.threads import batches, run_each

_MOST_REFERENCES = 2000
_N_WINDOWS = 63  # with the piece, four tiles of lanes
_N_PROTOTYPES = 256
_FINE_LAGS, _MIDDLE_LAGS = np.array([1, 2, 4]) / 128, np.array([1, 2, 4, 8]) / 96
_LONG_LAGS = np.array([2, 4, 8, 14]) / 64
_PLACE_WEIGHT = 1.5  # of a point's place along its window, beside its descriptor
_KERNEL_WIDTH, _RIDGE = 3.0, 0.02  # the width is in mean costs between the windows
_FAMILIAR = 0.9  # the share of held-out arcs whose logits are less than halved
_N_TRIALS = 300  # arcs cut from the training curves, to calibrate on
_USUAL_FACTORS = np.array([4.0, 1.5, 3.0, 10.0, 0.5])  # of the kinds of score, in `_score`'s order


class References(NamedTuple):
    """Finely sampled training curves, and what is known of their classes."""

    wholes: Samples
    labels: IntArray
    log_shares: FloatArray  # (n_classes,)


def _pooled_costs(descriptors: FloatArray) -> FloatArray:
    """Compare curves by how near they come to some of their own descriptors, wherever those lie."""
    flat = descriptors.reshape(-1, descriptors.shape[-1])
    prototypes = flat[np.linspace(0, len(flat) - 1, _N_PROTOTYPES).astype(int)]
    pooled = np.log(nearest_distances(descriptors, prototypes) + 5 * NOISE)
    pooled -= pooled.mean(axis=0)
    return squared_distances(pooled, pooled)


def _votes(curves: FloatArray, sizes: FloatArray, comparison: Comparison) -> FloatArray:
    """Give the weights with which a kernel ridge predicts the first curve from the others."""

    def describe(view: FloatArray, multiple: float, lags: FloatArray) -> FloatArray:
        points = coarsen(view, round(multiple * comparison.n_points), False)
        return comparison.describe(points, sizes, lags)

    coarse = comparison.describe(coarsen(curves, comparison.n_points // 2, False), sizes)
    blocks = [comparison.costs(coarse, coarse), _pooled_costs(describe(curves, 2, _FINE_LAGS))]
    if comparison.normalize_size and comparison.normalize_rotation:
        blocks.append(_pooled_costs(describe(whiten(curves), 1.5, _MIDDLE_LAGS)))
    costs = np.mean([block / (block.mean() + NOISE / 10) for block in blocks], axis=0, dtype=float)
    # Elastic costs need not give a positive kernel, so negative eigenvalues are dropped.
    values, axes = np.linalg.eigh(np.exp(-costs / _KERNEL_WIDTH))
    kernel = axes * np.maximum(values, 0) @ axes.T
    return np.linalg.solve(kernel[1:, 1:] + _RIDGE * np.eye(len(kernel) - 1), kernel[1:, 0])


def _patchwork_costs(
    curves: FloatArray, sizes: FloatArray, labels: IntArray, comparison: Comparison
) -> FloatArray:
    """Give each window its class's cost, if each point of the piece may take any of its members.

    This is Boiman, Shechtman and Irani's naive-Bayes nearest neighbour, kept to nearby places.
    """
    points = coarsen(curves, 3 * comparison.n_points // 4, False)
    descriptors = comparison.describe(points, sizes, _LONG_LAGS)
    places = np.broadcast_to(np.linspace(0, _PLACE_WEIGHT, points.shape[1]), points.shape[:2])
    descriptors = np.dstack([descriptors, places])
    gaps = nearest_distances(descriptors[1:], descriptors[0])
    least = np.full((labels.max() + 1, gaps.shape[1]), np.inf)
    np.minimum.at(least, labels, gaps)
    return least[labels].mean(axis=1)


def _nearness(costs: FloatArray, labels: IntArray, n_classes: int) -> FloatArray:
    least = np.full(n_classes, costs[np.isfinite(costs)].max(), float)
    np.minimum.at(least, labels, costs)
    return np.log(least.min() + NOISE) - np.log(least + NOISE)


def _score(
    arc: Pieces, costs: FloatArray, references: References, ladder: list[FloatArray]
) -> tuple[FloatArray, float]:
    """Give one arc's five kinds of score (n_classes, 5), and its strangeness."""
    wholes, labels, log_shares = references
    members = np.argsort(costs, kind="stable")[: min(_N_WINDOWS, np.isfinite(costs).sum())]
    wholes = wholes.take(members)
    windows = Windows.find(arc, wholes, ladder, members, arc.comparison.n_points // 2)
    curves = np.concatenate([arc.samples.points, windows.cut(arc, wholes)])
    curves -= curves.mean(axis=1, keepdims=True)
    sizes = np.r_[arc.samples.sizes, wholes.sizes] * np.linalg.norm(curves, axis=(1, 2))
    own, n_classes = labels[members], len(log_shares)
    kinds = [
        _nearness(costs, labels, n_classes),
        _nearness(windows.gaps, own, n_classes),
        _nearness(_patchwork_costs(curves, sizes, own, arc.comparison), own, n_classes),
        np.bincount(own, _votes(curves, sizes, arc.comparison), n_classes),
        log_shares,
    ]
    return np.column_stack(kinds), float(strangeness(arc, costs).min())


def _trust(strange: FloatArray, usual: FloatArray) -> FloatArray:
    """Give the factor that flattens a plain or unknown piece's probabilities, in their order."""
    limit = np.quantile(usual, _FAMILIAR) if len(usual) else 0.5
    return 1 / (1 + (strange / limit) ** 4)


def _score_some(
    task: tuple[Pieces, IntArray | None], references: References, *rungs: FloatArray
) -> tuple[FloatArray, FloatArray]:
    (pieces, sources), ladder, results = task, list(rungs), []
    for row, costs in enumerate(pieces.costs(ladder)):
        if sources is not None:
            costs[sources[row]] = np.inf
        arc, costs, _ = best_arc(pieces.take(slice(row, row + 1)), ladder, costs)
        results.append(_score(arc, costs, references, ladder))
    scores, strange = map(np.array, zip(*results, strict=True))
    return scores, strange


def _score_all(
    pieces: Pieces,
    sources: IntArray | None,
    references: References,
    ladder: list[FloatArray],
    n_jobs: int | None,
) -> tuple[FloatArray, FloatArray]:
    """Score pieces, each without the reference that is its source, if it has one."""
    cuts = batches(len(pieces.descriptors), 8)
    tasks = [(pieces.take(cut), None if sources is None else sources[cut]) for cut in cuts]
    parts = run_each(_score_some, tasks, references, *ladder, n_jobs=n_jobs)
    scores, strange = map(np.concatenate, zip(*parts, strict=True))
    return scores, strange


class PieceRule(NamedTuple):
    """Which training curves pieces are laid on, and how their scores are calibrated."""

    rows: Annotated[IntArray, "n_references", "< n_training"]
    log_shares: Annotated[FloatArray, "n_classes"]
    factors: Annotated[FloatArray, "5", "positive"]
    usual_strangeness: Annotated[FloatArray, "n_trials", "non-negative"]  # sorted

    def references(self, wholes: Samples, labels: IntArray) -> References:
        """Select from all the training curves, finely sampled."""
        return References(wholes.take(self.rows), labels[self.rows], self.log_shares)

    def judge(
        self,
        curves: list[FloatArray],
        references: References,
        comparison: Comparison,
        n_jobs: int | None,
    ) -> tuple[FloatArray, FloatArray]:
        """Give the logits (n_curves, n_classes) and the strangeness of checked pieces."""
        ladder = describe_wholes(references.wholes, comparison)
        logits, strange = np.empty((len(curves), len(self.log_shares))), np.empty(len(curves))
        for rows, pieces in sort_pieces(curves, comparison):
            scores, strange[rows] = _score_all(pieces, None, references, ladder, n_jobs)
            logits[rows] = scores @ self.factors
        return _trust(strange, self.usual_strangeness)[:, None] * logits, strange


def fit_piece_rule(
    wholes: Samples,
    labels: IntArray,
    training: TrainingSet,
    comparison: Comparison,
    n_jobs: int | None,
) -> PieceRule:
    """Calibrate on arcs of the finely sampled training curves, each with its source held out."""
    totals = np.bincount(training.labels, training.weights)
    rows = training.rows[: max(_MOST_REFERENCES, len(totals))]
    rule = PieceRule(rows, np.log(totals / totals.mean()), _USUAL_FACTORS, np.empty(0))
    references = rule.references(wholes, labels)
    counts = np.bincount(references.labels)
    # A curve alone in its class cannot be held out, and so its class does not compete here.
    held, rivals = np.flatnonzero(counts[references.labels] > 1), np.flatnonzero(counts > 1)
    if not len(held):
        return rule
    sources, arcs = draw_arcs(
        references.wholes.take(held), comparison, min(_N_TRIALS, 4 * len(held))
    )
    ladder = describe_wholes(references.wholes, comparison)
    truths = references.labels[held[sources]]
    scores, strange = _score_all(arcs, held[sources], references, ladder, n_jobs)
    usual = usual_strangeness(strange)
    scores *= _trust(strange, usual)[:, None, None]
    weights = totals[truths] / np.bincount(truths)[truths]
    factors = calibrate(scores[:, rivals], np.searchsorted(rivals, truths), weights, _USUAL_FACTORS)
    return rule._replace(factors=factors, usual_strangeness=usual)
