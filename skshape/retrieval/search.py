"""Run searches in batches, on threads or on a cluster."""

from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from skshape.alignment.comparison import Comparison
from skshape.arrays import FloatArray, IntArray
from skshape.features.views import Views
from skshape.retrieval.diffusion import (
    Graph,
    Links,
    Matches,
    build_graph,
    diffuse,
    find_links,
    offer_link,
)
from skshape.retrieval.gallery import GalleryCurves, GalleryItems
from skshape.retrieval.matching import LARGEST_EXACT, SHORTLIST, Matcher, every_pair, least
from skshape.retrieval.metric import Metric
from skshape.threads import batches, run_each

_MOST_TO_COMPARE_WITH = 200  # gallery items, which put `novelty` within about 0.03
_Task = tuple[Matcher, GalleryItems, FloatArray | None]  # with the costs, if they are known


def _encode(curves: list[FloatArray], metric: Metric, comparison: Comparison) -> GalleryItems:
    views = metric.features.sample(curves, comparison)
    return metric.encode(views, metric.features.transform(views, comparison))


def _encode_again(curves: GalleryCurves, metric: Metric, comparison: Comparison) -> GalleryItems:
    views = Views.from_samples(curves.samples, curves.points, comparison)
    return metric.encode(views, metric.features.transform(views, comparison))


def _match(task: _Task, *gallery: np.ndarray) -> Matches:
    return list(task[0].match(task[1], GalleryItems.from_arrays(gallery), task[2]))


def _match_block(block: tuple[slice, slice], matcher: Matcher, *gallery: np.ndarray) -> FloatArray:
    some, others = (GalleryItems.from_arrays(gallery).take(cut) for cut in block)
    return matcher.costs(some, others, every_pair(some, others))


def _link(task: _Task, *gallery: np.ndarray) -> Links:
    return find_links(_match(task, *gallery))


def _nearest(
    task: _Task, count: int, n_arrays: int, *arrays: np.ndarray
) -> tuple[FloatArray, IntArray]:
    matches, distances = _match(task, *arrays[:n_arrays]), []
    if graph := arrays[n_arrays:]:
        distances = diffuse(matches, Graph(Links(*graph[:2]), *graph[2:]))
    table = np.stack(distances or [rows[0] for _, rows in matches])
    best = np.stack([least(row, count) for row in table])
    candidates = np.stack([members for members, _ in matches])
    return np.take_along_axis(table, best, 1), np.take_along_axis(candidates, best, 1)


class Searcher(NamedTuple):
    """A metric, and the workers that apply it."""

    metric: Metric
    comparison: Comparison
    n_jobs: int | None

    def _cuts(self, n_curves: int) -> list[slice]:
        return batches(n_curves, 2 * self.comparison.batch_size)

    def encode(self, curves: list[FloatArray]) -> GalleryItems:
        """Reduce checked curves to what a gallery keeps."""
        groups = [curves[cut] for cut in self._cuts(len(curves))]
        return GalleryItems.join(run_each(_encode, groups, *self[:2], n_jobs=self.n_jobs))

    def encode_rest(
        self, curves: list[FloatArray], known: GalleryItems, rows: IntArray
    ) -> GalleryItems:
        """Give the items of all the curves, where those of ``rows`` are ``known``."""
        rest = np.setdiff1d(np.arange(len(curves)), rows)
        if len(rest):
            known = GalleryItems.join([known, self.encode([curves[row] for row in rest])])
        return known.take(np.argsort(np.concatenate([rows, rest])))

    def encode_again(self, curves: GalleryCurves) -> GalleryItems:
        """Encode a stored gallery, under a metric that looks no finer than its samples."""
        groups = [curves.take(cut) for cut in self._cuts(len(curves.sizes))]
        return GalleryItems.join(run_each(_encode_again, groups, *self[:2], n_jobs=self.n_jobs))

    def _tasks(self, queries: GalleryItems, gallery: GalleryItems, count: int) -> list[_Task]:
        n_gallery, blend = gallery.size, self.metric.blend.for_gallery(gallery.codes)
        width = (
            min(max(SHORTLIST, 4 * count), n_gallery) if n_gallery > LARGEST_EXACT else n_gallery
        )
        matcher = Matcher(self.comparison, self.metric.features.whitening, blend, width)
        n_queries = min(max(self.comparison.batch_size // 2, 8), 2**22 // width)
        cuts = batches(queries.size, n_queries)
        if queries is gallery and width == n_gallery:
            costs = self._costs_within(matcher, gallery)
            return [(matcher, queries.take(cut), costs[cut]) for cut in cuts]
        return [(matcher, queries.take(cut), None) for cut in cuts]

    def _costs_within(self, matcher: Matcher, gallery: GalleryItems) -> FloatArray:
        """Match each pair of a gallery once, since the costs are symmetric."""
        blocks = list(combinations_with_replacement(self._cuts(gallery.size), 2))
        found = run_each(_match_block, blocks, matcher, *gallery.arrays, n_jobs=self.n_jobs)
        costs = np.empty((gallery.size, len(gallery.views), gallery.size), np.float32)
        for (rows, columns), block in zip(blocks, found, strict=True):
            costs[columns, :, rows], costs[rows, :, columns] = block.T, block
        return costs

    def link(self, gallery: GalleryItems, so_far: Graph | None = None) -> Graph:
        """Build diffusion's graph. Shapes in the graph ``so_far`` are not matched again."""
        sizes = (len(so_far.places), gallery.size) if so_far else ()
        blends = (self.metric.blend.for_gallery(gallery.take(slice(n)).codes) for n in sizes)
        if so_far is None or len({blend.same_class for blend in blends}) > 1:
            tasks = self._tasks(gallery, gallery, 1)
            parts = run_each(_link, tasks, *gallery.arrays, n_jobs=self.n_jobs)
        else:
            parts = self._link_newcomers(gallery, so_far.links)
        return build_graph(Links(*map(np.concatenate, zip(*parts, strict=True))))

    def _link_newcomers(self, gallery: GalleryItems, old: Links) -> list[Links]:
        n_old = newcomer = len(old.members)
        parts = [Links(old.members.copy(), old.distances.copy())]
        tasks = self._tasks(gallery.take(slice(n_old, None)), gallery, 1)
        for some in batches(len(tasks), 64):  # their matches are held all at once
            for matches in run_each(_match, tasks[some], *gallery.arrays, n_jobs=self.n_jobs):
                parts.append(find_links(matches))
                for candidates, rows in matches:
                    is_old = candidates < n_old
                    offer_link(*parts[0], newcomer, candidates[is_old], rows.compress(is_old, 1))
                    newcomer += 1
        return parts

    def nearest(
        self, queries: GalleryItems, gallery: GalleryItems, count: int, graph: Graph | None = None
    ) -> tuple[FloatArray, IntArray]:
        """Give the distances and indices (n_queries, count) of each query's nearest."""
        arrays = *gallery.arrays, *((*graph.links, *graph[1:]) if graph else ())
        tasks = self._tasks(queries, gallery, count)
        parts = run_each(_nearest, tasks, count, len(gallery.arrays), *arrays, n_jobs=self.n_jobs)
        distances, indices = map(np.concatenate, zip(*parts, strict=True))
        return distances, indices

    def usual_distances(self, gallery: GalleryItems) -> FloatArray:
        """Give, in order, how far some of the gallery's shapes lie from their nearest others."""
        by_shape = np.argsort(gallery.codes.half_squares, kind="stable")
        some = by_shape[np.random.RandomState(0).permutation(gallery.size)[:_MOST_TO_COMPARE_WITH]]
        return np.sort(without_own(*self.nearest(gallery.take(some), gallery, 2), some)[0][:, 0])


def without_own(
    distances: FloatArray, indices: IntArray, own: IntArray
) -> tuple[FloatArray, IntArray]:
    """Drop each gallery item from its own list, or the last item where copies crowd it out."""
    kept = indices != own[:, None]
    kept[kept.all(axis=1), -1] = False
    return distances[kept].reshape(len(own), -1), indices[kept].reshape(len(own), -1)
