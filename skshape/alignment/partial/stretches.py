"""Find the intact stretch of a damaged outline, and cut stretches out of sampled curves."""

import numpy as np

from skshape.alignment.comparison import Comparison
from skshape.alignment.partial.pieces import Pieces, Placement
from skshape.alignment.partial.scars import beside_breaks, beside_necks
from skshape.alignment.partial.viterbi import STRIDE
from skshape.arrays import FloatArray, IntArray
from skshape.curves import Samples

_TOLERANCES = 0.02, 0.08  # the least and greatest gap in one feature that still counts as a match
_WORST = 2  # what a feature that does not match costs, where a perfect one gains 1
_N_GUIDES = 2  # the best wholes, whose own paths suggest where to cut
_N_JUDGES = 64  # the best wholes, on which each cut is tried
_SHARES = 0.2, 0.95  # of the arcs that are drawn
NOISE = 0.02  # a cost that the ladder's spacing alone can cause


def read_at(curves: FloatArray, positions: FloatArray, closed: bool) -> FloatArray:
    """Read evenly sampled (n_curves, n_points, n_dims) at fractions (n_curves, n_wanted)."""
    n_points, everyone = curves.shape[1], np.arange(len(curves))[:, None]
    places = positions * n_points if closed else np.clip(positions, 0, 1) * (n_points - 1)
    tails = np.floor(places).astype(int)
    tail, head = curves[everyone, tails % n_points], curves[everyone, (tails + 1) % n_points]
    return tail + (places - tails)[..., None] * (head - tail)


def intact_stretches(
    outline: Pieces, ladder: list[FloatArray], members: IntArray, placement: Placement
) -> FloatArray:
    """Give (n_members, 2): the start and length of the stretch that matches each whole best.

    Both are fractions of the sampled outline. A feature that lies within the stretch counts for it
    if it matches, and against it if not. A length of 1 means that nothing is damaged.
    """
    n_rows = outline.descriptors.shape[2]
    matched = [
        ladder[rung][member, columns % ladder[rung].shape[1]]
        for member, rung, columns in zip(members, placement.rungs, placement.columns, strict=True)
    ]
    gaps = np.abs(outline.descriptors[0, placement.readings] - matched)
    tolerances = np.clip(4 * np.median(gaps, axis=(1, 2), keepdims=True), *_TOLERANCES)
    gains = np.maximum(1 - gaps / tolerances, -_WORST)
    sums = np.cumsum(np.concatenate([0 * gains[:, :1], gains, gains], axis=1), axis=1)
    behind, ahead = -(-outline.reaches().T // STRIDE)
    starts, lengths = np.arange(n_rows)[:, None, None], np.arange(n_rows // 4, n_rows)[:, None]
    first, features = starts + behind, np.arange(len(behind))
    last = np.maximum(starts + lengths - ahead + 1, first)
    scores = (sums[:, last, features] - sums[:, first, features]).sum(axis=-1)
    best = np.unravel_index(scores.reshape(len(scores), -1).argmax(axis=1), scores.shape[1:])
    start, length = best[0] / n_rows, lengths[best[1], 0] / n_rows
    length[gains.sum(axis=(1, 2)) >= scores.max(axis=(1, 2))] = 1
    readings = np.array(outline.comparison.readings(outline.samples.points.shape[-1]))
    return np.column_stack(
        [np.where(readings[placement.readings, 1], -start - length, start) % 1, length]
    )


def cut_arcs(outline: Pieces, stretches: FloatArray) -> list[FloatArray]:
    """Cut stretches from `intact_stretches` out of the outline, in its input's coordinates."""
    points = outline.samples.in_input_coordinates()
    n_points = points.shape[1]
    return [
        read_at(
            points, np.linspace(start, start + length, round(length * n_points) + 1)[None], True
        )[0]
        for start, length in stretches
    ]


def _area(curve: FloatArray) -> float:
    """Give a number in proportion to the area that a curve and its chord span, in any dimension."""
    moments = (curve[:-1] - curve[0]).T @ (curve[1:] - curve[0])
    return float(np.linalg.norm(moments - moments.T)) + 1e-300


def choose_cut(
    outline: Pieces, ladder: list[FloatArray], members: IntArray, costs: FloatArray
) -> tuple[Pieces, float]:
    """Give the arc of one outline that is best explained by a whole, and its share of the outline.

    ``costs`` are the outline's own on ``members``. An arc with known ends matches more sharply,
    since no feature of it reaches into the damage. Arcs with more detail count for more, and so do
    those that enclose more: of two shapes that touch, the larger is taken for the specimen.
    """
    points, guides = outline.samples.points[0], members[np.argsort(costs)[:_N_GUIDES]]
    placement = outline.place(ladder, guides)
    found = [np.array([[0.0, 1.0]]), intact_stretches(outline, ladder, guides, placement)]
    if points.shape[1] == 2:
        found += [beside_breaks(points), beside_necks(points)]
    stretches = np.unique(np.concatenate(found), axis=0)
    cuts = cut_arcs(outline, stretches)
    arcs = Pieces.of(cuts, outline.comparison._replace(pixels=None), closed=False)
    gains = np.log((arcs.detail()[:, None] + NOISE) / (arcs.costs(ladder, members) + NOISE))
    areas = np.array([_area(cut) for cut in cuts]) / _area(
        outline.samples.in_input_coordinates()[0]
    )
    evidence = (gains * np.sqrt(np.fmin(areas, 1))[:, None] - np.log(costs + NOISE)).max(axis=1)
    best = int(evidence.argmax())
    return arcs.take(slice(best, best + 1)), float(stretches[best, 1])


def best_arc(
    piece: Pieces, ladder: list[FloatArray], costs: FloatArray
) -> tuple[Pieces, FloatArray, float]:
    """Give one piece, whose ``costs`` on a ladder are known, as an arc with the costs of that.

    An outline is cut where it seems damaged, and its own costs still count against a whole. The
    last result is the share of it that was kept.
    """
    if not piece.comparison.closed:
        return piece, costs, 1.0
    nearest = np.argsort(costs, kind="stable")[:_N_JUDGES]
    arc, kept = choose_cut(piece, ladder, nearest, costs[nearest])
    return arc, arc.costs(ladder)[0] * (costs + NOISE) / (costs.min() + NOISE), kept


def strangeness(arc: Pieces, costs: FloatArray) -> FloatArray:
    """Divide one arc's costs by its cost on a straight line. From 1 up, a match tells nothing."""
    return (costs + NOISE) / (arc.detail()[0] + NOISE / 10)


def usual_strangeness(values: FloatArray) -> FloatArray:
    """Sort the strangeness of drawn arcs. A piece that tells nothing is stranger than them all."""
    return np.sort(np.minimum(values, 0.99))


def draw_arcs(wholes: Samples, comparison: Comparison, count: int) -> tuple[IntArray, Pieces]:
    """Cut arcs of all lengths from the first finely sampled wholes, and say which gave each."""
    turns = np.arange(count)
    sources = turns % len(wholes.points)
    shares = _SHARES[0] * (_SHARES[1] / _SHARES[0]) ** (turns * 0.7548777 % 1)
    starts = turns * 0.5698403 % 1 * (1 if comparison.closed else 1 - shares)  # evenly scattered
    positions = np.linspace(starts, starts + shares, wholes.points.shape[1], axis=1)
    arcs = read_at(wholes.take(sources).in_input_coordinates(), positions, comparison.closed)
    return sources, Pieces.of(list(arcs), comparison._replace(pixels=None), closed=False)
