"""Describe pieces, and the wholes that they may have come from, so that the two can be matched.

A piece's share of the whole is unknown. So the piece is sampled once, and the whole on a ladder of
spacings, one of which suits the piece. Costs at different rungs can then be compared.
"""

from typing import NamedTuple

import numpy as np

from skshape.alignment.comparison import POSE_WEIGHT, Comparison
from skshape.alignment.descriptors import describe_points, feature_reaches
from skshape.alignment.partial.viterbi import BLOCK, STRIDE, match_pieces
from skshape.arrays import BoolArray, Curves, FloatArray, IntArray
from skshape.compiling import contiguous, kernel, require_alike
from skshape.curves import Samples, check_curves, drop_repeats_and_spurs
from skshape.curves.polygons import average_bins

_FINENESS = 4  # curves are kept at this many times n_points, and every rung is drawn from those
_RUNGS = 2 ** (np.arange(10) / 4) / 2  # times n_points; an arc is from all to a fifth of the whole
_OUTLINE_RUNGS = range(8)  # a damaged outline is from 2 to 0.6 times as long as the whole
_LAGS = np.array([2, 4, 8, 16]) / 64  # as fractions of n_points
_PENALTY, _CAP, _JUMP = 0.05, 0.4, 0.5


def open_at_gap(curve: FloatArray) -> FloatArray | None:
    """Give a curve as an arc if one edge, wherever it is listed, is plainly a gap."""
    vertices = drop_repeats_and_spurs(curve, True)
    edges = np.linalg.norm(np.roll(vertices, -1, axis=0) - vertices, axis=1)
    gap, (second, longest) = edges.argmax(), np.partition(edges, -2)[-2:]
    if longest > max(3 * second, 0.01 * edges.sum()) or longest > 0.499 * edges.sum():
        return np.roll(vertices, -1 - gap, axis=0)
    return None


def is_listed_open(curve: FloatArray) -> bool:
    """Say whether a curve's gap lies between its last vertex and its first: it cannot be whole."""
    arc = open_at_gap(curve)
    return arc is not None and (arc[0] == curve[0]).all() and (curve[-1] != curve[0]).any()


def check_pieces(
    X: Curves, comparison: Comparison, n_dims: int
) -> tuple[list[FloatArray], IntArray]:
    """Check queries that may be pieces, and give the rows of those that may also be whole."""
    curves = check_curves(X, closed=False, n_dims=n_dims)
    return curves, np.flatnonzero([not (comparison.closed and is_listed_open(c)) for c in curves])


def sample_finely(
    curves: list[FloatArray],
    comparison: Comparison,
    n_jobs: int | None = None,
) -> Samples:
    """Sample checked curves closely enough for every rung."""
    fine = comparison._replace(n_points=_FINENESS * comparison.n_points, in_phase=False)
    return fine.sample(curves, n_jobs)


@kernel
def coarsen(curves: FloatArray, n_points: int, closed: bool) -> FloatArray:
    """Sample (n_curves, n_fine, n_dims) at ``n_points``, measuring arc length at that scale."""
    coarse = np.empty((len(curves), n_points, curves.shape[2]))
    for index in range(len(curves)):
        curve = curves[index]
        if len(curve) > 3 * n_points:
            curve = average_bins(curve, 3 * n_points, closed)
        coarse[index] = average_bins(curve, n_points, closed)
    return coarse


def _lags(comparison: Comparison) -> IntArray:
    return np.maximum(np.rint(_LAGS * comparison.n_points), 1).astype(np.int64)


def _describe(points: FloatArray, sizes: FloatArray, comparison: Comparison) -> FloatArray:
    """Describe (n_curves, ..., n_points, n_dims) locally. The size that counts is a step's."""
    if not comparison.normalize_size:
        steps = np.linalg.norm(np.diff(points, axis=-2), axis=-1)
        sizes = sizes * steps.reshape(len(points), -1).mean(axis=1)
    return comparison.describe(points, sizes, _lags(comparison) / points.shape[-2], local=True)


def describe_wholes(wholes: Samples, comparison: Comparison) -> list[FloatArray]:
    """Give the ladder of finely sampled wholes: (n_curves, n_columns, n_features) for each rung."""
    fine = contiguous(wholes.points, np.float64)
    counts = np.rint(_RUNGS * (comparison.n_points // 4 * 4)).astype(int) + (not comparison.closed)
    return [
        _describe(coarsen(fine, count, comparison.closed), wholes.sizes, comparison)
        for count in counts
    ]


def for_arcs(comparison: Comparison) -> Comparison:
    """Give the rules for open pieces. An arc of an outline may run either way."""
    return comparison._replace(closed=False, directed=comparison.directed and not comparison.closed)


class Placement(NamedTuple):
    """Where one piece lies on each of several wholes, at best."""

    costs: FloatArray  # (n_members,)
    readings: IntArray  # (n_members,): of the piece
    rungs: IntArray  # (n_members,)
    columns: IntArray  # (n_members, n_rows), not wrapped
    positions: FloatArray  # the same, as fractions of the whole


class Pieces(NamedTuple):
    """Queries of one kind, ready to be matched: all arcs, or all outlines that may be damaged."""

    samples: Samples  # finely sampled
    descriptors: FloatArray  # (n_curves, n_readings, n_rows, n_features)
    comparison: Comparison  # whose ``closed`` is said of the pieces
    wholes_closed: bool

    @classmethod
    def of(cls, curves: list[FloatArray], comparison: Comparison, *, closed: bool) -> "Pieces":
        """Sample and describe checked curves, for wholes that follow ``comparison``."""
        own = comparison if closed else for_arcs(comparison)
        samples, n_points = sample_finely(curves, own), comparison.n_points // 4 * 4
        points = coarsen(samples.points, n_points if closed else n_points // 2 + 1, closed)
        descriptors = _describe(own.read(points), samples.sizes, own)
        return cls(samples, descriptors[:, :, ::STRIDE], own, comparison.closed)

    def take(self, index: slice | np.ndarray) -> "Pieces":
        """Select some of the pieces."""
        return self._replace(samples=self.samples.take(index), descriptors=self.descriptors[index])

    def reaches(self) -> IntArray:
        """Give (n_features, 2): how many points behind and ahead each feature looks."""
        reaches = feature_reaches(_lags(self.comparison), self.samples.points.shape[-1])
        return np.pad(reaches, [(0, self.descriptors.shape[-1] - len(reaches)), (0, 0)])

    def known(self) -> BoolArray:
        """Give (n_rows, n_features): where a feature does not look past the end of an arc."""
        rows = STRIDE * np.arange(self.descriptors.shape[2])
        room = np.column_stack([rows, rows[::-1]])
        return np.asarray((self.reaches() <= room[:, None]).all(axis=-1) | self.comparison.closed)

    def detail(self) -> FloatArray:
        """Give each piece's cost on a straight line: how much shape it has to be known by."""
        n_points, n_dims = 2 * _lags(self.comparison)[-1] + 1, self.samples.points.shape[-1]
        line = np.arange(n_points, dtype=float)[None, :, None] * np.eye(n_dims)[0]
        straight = describe_points(line, _lags(self.comparison), False, True)[0, n_points // 2]
        gaps = self.descriptors[:, 0, :, : len(straight)] - straight
        bends = np.linalg.norm(gaps * self.known()[:, : len(straight)], axis=-1).mean(axis=-1)
        return np.hypot(bends, 0 if self.comparison.normalize_rotation else POSE_WEIGHT / 2)

    def _match(
        self, ladder: list[FloatArray], members: IntArray | None, trace: bool
    ) -> tuple[IntArray, FloatArray, IntArray]:
        """Give the rungs tried, costs (n_rungs, n_curves, n_readings, n_members) and paths."""
        n_curves, n_readings, n_rows, n_features = self.descriptors.shape
        require_alike(ladder[0].shape[2:], (n_features,))
        members = np.arange(len(ladder[0])) if members is None else members
        count, is_outline = n_curves * n_readings, self.comparison.closed
        sequences = np.resize(self.descriptors, (-(-count // BLOCK), BLOCK, n_rows, n_features))
        blocks, known = np.ascontiguousarray(sequences.swapaxes(1, 2)), self.known()
        penalty = _PENALTY if self.comparison.align == "elastic" else np.inf
        prices = (penalty, _CAP, _JUMP) if is_outline else (penalty, np.inf, np.inf)
        rules = prices, is_outline * n_rows // 4, self.wholes_closed, trace
        rungs = np.array(_OUTLINE_RUNGS if is_outline else range(len(ladder)))
        results = [match_pieces(blocks, known, ladder[rung], members, *rules) for rung in rungs]
        costs, paths = (np.stack(part)[:, :count] for part in zip(*results, strict=True))
        return rungs, costs.reshape(len(rungs), n_curves, n_readings, -1), paths

    def costs(self, ladder: list[FloatArray], members: IntArray | None = None) -> FloatArray:
        """Give the least cost (n_curves, n_members) of each piece on each whole of a ladder."""
        return self._match(ladder, members, False)[1].min(axis=(0, 2))

    def place(self, ladder: list[FloatArray], members: IntArray | None = None) -> Placement:
        """Find where the only piece lies on each whole of a ladder."""
        rungs, costs, paths = self._match(ladder, members, True)
        flat, everyone = costs.reshape(-1, costs.shape[-1]), np.arange(costs.shape[-1])
        ranks, readings = np.divmod(flat.argmin(axis=0), costs.shape[2])
        columns = paths[ranks, readings, everyone]
        n_steps = np.array([ladder[rung].shape[1] - (not self.wholes_closed) for rung in rungs])
        positions = columns / n_steps[ranks, None]
        return Placement(flat.min(axis=0), readings, rungs[ranks], columns, positions)


def sort_pieces(curves: list[FloatArray], comparison: Comparison) -> list[tuple[IntArray, Pieces]]:
    """Part checked queries into arcs and outlines, and give each kind with its rows."""
    arcs = [open_at_gap(curve) if comparison.closed else curve for curve in curves]
    kinds: list[tuple[IntArray, Pieces]] = []
    for closed in (False, True):
        rows = np.flatnonzero([(arc is None) == closed for arc in arcs])
        if len(rows):
            chosen = [curves[row] if closed else arcs[row] for row in rows]
            kinds.append((rows, Pieces.of(chosen, comparison, closed=closed)))  # type: ignore[arg-type]
    return kinds
