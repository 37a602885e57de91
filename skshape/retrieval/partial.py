"""Search a gallery of wholes for pieces.

A small gallery is matched in full. In a large one, a piece is matched with some pivots; the shapes
that are most like the best pivots have their chords compared; and the best of those are matched.
"""

from typing import NamedTuple

import numpy as np

from skshape.alignment.comparison import Comparison
from skshape.alignment.partial.chords import chord_costs, for_chords
from skshape.alignment.partial.pieces import Pieces, describe_wholes, sample_finely, sort_pieces
from skshape.alignment.partial.stretches import best_arc, draw_arcs, strangeness, usual_strangeness
from skshape.alignment.partial.windows import Windows
from skshape.arrays import BoolArray, FloatArray, IntArray
from skshape.curves import Samples
from skshape.retrieval.gallery import GalleryItems
from skshape.retrieval.matching import LARGEST_EXACT, least
from skshape.threads import batches, run_each

_N_PIVOTS = 384
_N_COMPARED = 3000  # by their chords
_N_MATCHED = 256
_N_REFINED = 48
_MUCH_LOST, _SOME_LOST = 0.8, 0.95  # shares that matched
_DOUBTFUL, _UNKNOWN = 0.8, 0.97  # novelties as a whole
_N_TRIALS = 100  # arcs cut from the gallery, which put `novelty` within about 0.05


def sample_gallery(
    curves: list[FloatArray], comparison: Comparison, n_jobs: int | None
) -> FloatArray | None:
    """Give the fine samples that a gallery keeps if pieces are to be found in it."""
    if not comparison.partial:
        return None
    parts = (sample_finely(curves[cut], comparison, n_jobs) for cut in batches(len(curves), 4096))
    return np.concatenate([part.points.astype(np.float32) for part in parts])


class Hits(NamedTuple):
    """Each piece's nearest wholes. All fields are (n_pieces, count), nearest first."""

    distances: FloatArray
    indices: IntArray
    strangeness: FloatArray
    shares: FloatArray  # that matched: of the whole or of the query, whichever is less


class PieceIndex(NamedTuple):
    """A gallery, with the ladder of its pivots. All shapes of a small gallery are pivots."""

    wholes: Samples  # finely sampled
    points: FloatArray  # the same curves, ready for their chords to be compared
    pivots: IntArray
    ladder: list[FloatArray]
    nearest_pivots: IntArray
    comparison: Comparison

    @classmethod
    def of(cls, gallery: GalleryItems, dense: FloatArray, comparison: Comparison) -> "PieceIndex":
        """Choose the pivots, whatever the gallery's order, and describe them."""
        points, sizes, mirrored = gallery.curves
        wholes = Samples(dense, np.zeros_like(dense[:, 0]), sizes, mirrored)
        pivots = nearest = np.arange(gallery.size)
        if gallery.size > LARGEST_EXACT:
            embeddings, half_squares = gallery.codes.embeddings, gallery.codes.half_squares
            by_shape = np.argsort(half_squares, kind="stable")
            pivots = by_shape[np.linspace(0, gallery.size - 1, _N_PIVOTS).astype(int)]
            gaps = (
                half_squares[pivots] - embeddings[cut] @ embeddings[pivots].T
                for cut in batches(gallery.size, 8192)
            )
            nearest = np.concatenate([part.argmin(axis=1) for part in gaps])
        ladder = describe_wholes(wholes.take(pivots), comparison)
        return cls(wholes, for_chords(points), pivots, ladder, nearest, comparison)

    def _shortlist(self, arc: Pieces, pivot_costs: FloatArray, count: int) -> IntArray:
        likely = np.sort(least(pivot_costs[self.nearest_pivots], max(_N_COMPARED, 4 * count)))
        guesses = chord_costs(arc.samples.points[0], self.points[likely], self.comparison.closed)
        return np.sort(likely[least(guesses, max(_N_MATCHED, 2 * count))])

    def rank(
        self,
        arc: Pieces,
        costs: FloatArray,
        members: IntArray,
        ladder: list[FloatArray],
        count: int,
    ) -> Hits:
        """Give one arc's nearest among ``members``, whose costs and ladder are given.

        A distance is the geometric mean of the elastic cost and the gap between matched points.
        """
        best = least(costs, max(_N_REFINED, count))
        n_points, wholes = self.comparison.n_points // 2, self.wholes.take(members[best])
        _, warps, gaps = Windows.find(arc, wholes, ladder, best, n_points)
        distances, shares = np.sqrt(costs[best] * gaps), warps[:, -1] - warps[:, 0]
        order = least(distances, count)[None]
        nearest = distances[order]
        return Hits(nearest, members[best][order], strangeness(arc, nearest), shares[order])

    def search(self, pieces: Pieces, count: int) -> Hits:
        """Find the nearest of each piece."""
        found = []
        for row, own in enumerate(pieces.costs(self.ladder)):
            arc, costs, kept = best_arc(pieces.take(slice(row, row + 1)), self.ladder, own)
            members, ladder = self.pivots, self.ladder
            if len(members) < len(self.points):
                members = self._shortlist(arc, costs, count)
                ladder = describe_wholes(self.wholes.take(members), self.comparison)
                costs = arc.costs(ladder)[0]
            hits = self.rank(arc, costs, members, ladder, count)
            found.append(hits._replace(shares=np.minimum(hits.shares, kept)))
        return Hits(*map(np.concatenate, zip(*found, strict=True)))

    def nearest(self, curves: list[FloatArray], count: int, n_jobs: int | None) -> Hits:
        """`search` for checked pieces of any kind."""
        kinds = sort_pieces(curves, self.comparison)
        groups = [pieces.take(cut) for rows, pieces in kinds for cut in batches(len(rows), 8)]
        parts = run_each(self.search, groups, count, n_jobs=n_jobs)
        order = np.argsort(np.concatenate([rows for rows, _ in kinds]))
        return Hits(*(np.concatenate(field)[order] for field in zip(*parts, strict=True)))

    def try_own_arcs(self) -> FloatArray:
        """Give, in order, how strange arcs of the gallery's shapes are among the other shapes."""
        by_shape = self.wholes.take(self.pivots)._replace(points=self.points[self.pivots]).order()
        some = self.pivots[np.random.RandomState(0).permutation(by_shape)[:_N_TRIALS]]
        sources, arcs = draw_arcs(self.wholes.take(some), self.comparison, _N_TRIALS)
        hits = self.search(arcs, 2)
        is_source = hits.indices[:, 0] == some[sources]
        return usual_strangeness(
            np.where(is_source, hits.strangeness[:, 1], hits.strangeness[:, 0])
        )


def seem_damaged(as_wholes: FloatArray, as_pieces: FloatArray, shares: FloatArray) -> BoolArray:
    """Judge curves by their novelty as wholes and as pieces, and by their best hits' shares."""
    fits_as_piece = (shares < _MUCH_LOST) & (as_pieces <= as_wholes)
    return (shares < _SOME_LOST) & (as_wholes > np.where(fits_as_piece, _DOUBTFUL, _UNKNOWN))
