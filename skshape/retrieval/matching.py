"""Match queries with a gallery: all of a small one, or a shortlist from a large one."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from skshape.alignment.comparison import Comparison
from skshape.arrays import FloatArray, IntArray
from skshape.compiling import kernel
from skshape.features.costs import describe_whitened
from skshape.retrieval.blend import Blend
from skshape.retrieval.gallery import GalleryCodes, GalleryItems, round_embeddings
from skshape.threads import batches

LARGEST_EXACT = 2000  # shapes, which take a query about 15 ms
SHORTLIST = 96  # candidates that are matched in full
_SCREENED = 7  # times as many are matched coarsely, which takes about as long


def least(values: FloatArray, count: int) -> IntArray:
    """Give the positions of the ``count`` least values in order, ties going to the first."""
    if count >= len(values):
        return np.argsort(values, kind="stable")
    # A sample's k-th least value bounds the whole's, and spares partitioning it all.
    stride = max(len(values) // (32 * count), 1)
    chosen = np.flatnonzero(values <= np.partition(values[::stride], count - 1)[count - 1])
    chosen = chosen[values[chosen] <= np.partition(values[chosen], count - 1)[count - 1]]
    return chosen[np.argsort(values[chosen], kind="stable")[:count]]


@kernel
def _scan(
    query: IntArray, unit: float, digits: IntArray, units: FloatArray, half_squares: FloatArray
) -> FloatArray:
    """Give half the squared distance to each rounded embedding, less half the query's square."""
    gaps = np.empty(len(digits), np.float32)
    for row in range(len(digits)):
        own, product = digits[row], np.int32(0)
        for column in range(len(query)):
            product = np.int32(product + own[column] * query[column])
        gaps[row] = half_squares[row] - unit * units[row] * np.float32(product)
    return gaps


def _shortlists(queries: GalleryCodes, gallery: GalleryCodes, width: int) -> IntArray:
    asked, units, _ = round_embeddings(queries.embeddings, np.int16)
    kept = gallery.digits, gallery.units, gallery.half_squares
    rows = [least(_scan(own, unit, *kept), width) for own, unit in zip(asked, units, strict=True)]
    return np.sort(rows, axis=1)


def every_pair(queries: GalleryItems, gallery: GalleryItems) -> IntArray:
    """Give the whole gallery as each query's candidates."""
    return np.broadcast_to(np.arange(gallery.size), (queries.size, gallery.size))


class Matcher(NamedTuple):
    """How queries are matched with a gallery."""

    comparison: Comparison
    whitening: FloatArray
    blend: Blend
    width: int  # candidates for each query

    def _describe(self, points: FloatArray, sizes: FloatArray) -> FloatArray:
        return describe_whitened(points, sizes, self.comparison, self.whitening)

    def _costs(
        self, queries: FloatArray, points: FloatArray, sizes: FloatArray, members: IntArray
    ) -> FloatArray:
        """Match descriptors of queries with their own ``members`` of one view of the gallery."""
        costs = self.comparison.costs
        if members.shape[1] == len(points):
            parts = (self._describe(points[cut], sizes[cut]) for cut in batches(len(points), 256))
            return np.hstack([costs(queries, part).min(axis=1) for part in parts])
        needed, places = np.unique(members, return_inverse=True)
        others = self._describe(points[needed], sizes[needed])
        pairs = zip(queries, places.reshape(members.shape), strict=True)
        return np.stack([costs(query, others[own]).min(axis=0) for query, own in pairs])

    def _screen(self, query: GalleryItems, gallery: GalleryItems, members: IntArray) -> IntArray:
        """Keep the ``members`` that seem nearest when matched as given, at about 32 points."""
        stride = max(self.comparison.n_points // 32, 1)
        asked = self._describe(
            self.comparison.read(query.curves.points[:, ::stride]), query.curves.sizes
        )
        others = self._describe(
            gallery.curves.points[members, ::stride], gallery.curves.sizes[members]
        )
        costs = np.tile(self.comparison.costs(asked[0], others).min(axis=0), (len(query.views), 1))
        guesses = self.blend.distances(costs, query.codes, gallery.codes, members)[0]
        return np.sort(members[least(guesses, self.width)])

    def costs(self, queries: GalleryItems, gallery: GalleryItems, members: IntArray) -> FloatArray:
        """Give each query's cost in each view to its ``members``: (n_queries, n_views, width)."""
        views = []
        for asked, kept in zip(queries.views, gallery.views, strict=True):
            described = self._describe(self.comparison.read(asked), queries.curves.sizes)
            views.append(self._costs(described, kept, gallery.curves.sizes, members))
        return np.stack(views, axis=1)

    def match(
        self, queries: GalleryItems, gallery: GalleryItems, costs: FloatArray | None = None
    ) -> Iterator[tuple[IntArray, FloatArray]]:
        """Yield each query's candidates, and their distances and terms as from `Blend`."""
        each = [queries.take(slice(row, row + 1)) for row in range(queries.size)]
        if self.width < gallery.size:
            wide = _shortlists(queries.codes, gallery.codes, _SCREENED * self.width)
            members = np.stack(
                [self._screen(one, gallery, own) for one, own in zip(each, wide, strict=True)]
            )
        else:
            members = every_pair(queries, gallery)
        for row, own in enumerate(
            self.costs(queries, gallery, members) if costs is None else costs
        ):
            yield (
                members[row],
                self.blend.distances(own, each[row].codes, gallery.codes, members[row]),
            )
