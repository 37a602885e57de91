"""Run searches in batches, on threads or on a cluster."""

from typing import NamedTuple

import numpy as np

from skshape.alignment.comparison import Comparison
from skshape.alignment.views import Views
from skshape.arrays import FloatArray, IntArray
from skshape.retrieval.diffusion import (
    Graph,
    Neighbourhoods,
    build_graph,
    diffuse,
    find_neighbourhoods,
)
from skshape.retrieval.metric import Entries, Metric
from skshape.retrieval.search import LARGEST_EXACT, SHORTLIST, least, match
from skshape.threads import batches, run_each


class _Task(NamedTuple):
    queries: Entries
    comparison: Comparison
    width: int


def _enter(curves: list[FloatArray], metric: Metric, comparison: Comparison) -> Entries:
    views = Views.of(curves, comparison, n_jobs=1)
    return metric.enter(views, metric.evidence.transform(views, comparison, n_jobs=1))


def enter_curves(
    curves: list[FloatArray], metric: Metric, comparison: Comparison, n_jobs: int | None
) -> Entries:
    """Reduce checked curves to entries."""
    groups = [curves[batch] for batch in batches(len(curves), 2 * comparison.batch_size)]
    return Entries.join(run_each(_enter, groups, metric, comparison, n_jobs=n_jobs))


def _tasks(queries: Entries, comparison: Comparison, width: int) -> list[_Task]:
    n_queries = min(comparison.batch_size // 2, 2**16 // width)
    return [
        _Task(queries.take(b), comparison, width) for b in batches(len(queries.sizes), n_queries)
    ]


# Workers take the gallery as bare arrays, which is what Dask sends to each of them only once.
def _neighbourhoods(task: _Task, *arrays: np.ndarray) -> Neighbourhoods:
    gallery = Entries(*arrays)
    matches = list(match(task.queries, gallery, task.width, task.comparison))
    return find_neighbourhoods(matches, len(gallery.sizes))


def _nearest(task: _Task, count: int, *arrays: np.ndarray) -> tuple[FloatArray, IntArray]:
    gallery, graph = Entries(*arrays[: len(Entries._fields)]), arrays[len(Entries._fields) :]
    matches = list(match(task.queries, gallery, task.width, task.comparison))
    distances = diffuse(matches, Graph(*graph)) if graph else [rows[0] for _, rows in matches]
    best = np.stack([least(row, count) for row in distances])
    candidates = np.stack([members for members, _ in matches])
    return np.take_along_axis(np.stack(distances), best, 1), np.take_along_axis(candidates, best, 1)


def link_gallery(gallery: Entries, comparison: Comparison, n_jobs: int | None) -> Graph:
    """Build the graph that diffusion runs on."""
    tasks = _tasks(gallery, comparison, 2 * SHORTLIST)  # one view's nearest may be far in the rest
    parts = run_each(_neighbourhoods, tasks, *gallery, n_jobs=n_jobs)
    return build_graph(Neighbourhoods(*map(np.concatenate, zip(*parts, strict=True))))


def find_nearest(
    queries: Entries,
    gallery: Entries,
    graph: Graph | None,
    count: int,
    comparison: Comparison,
    n_jobs: int | None,
) -> tuple[FloatArray, IntArray]:
    """Give the distances and indices (n_queries, count) of each query's nearest."""
    n_gallery = len(gallery.sizes)
    width = n_gallery if n_gallery <= LARGEST_EXACT else min(max(SHORTLIST, 4 * count), n_gallery)
    tasks = _tasks(queries, comparison, width)
    parts = run_each(_nearest, tasks, count, *gallery, *(graph or ()), n_jobs=n_jobs)
    distances, indices = map(np.concatenate, zip(*parts, strict=True))
    return distances, indices


def without_own(
    distances: FloatArray, indices: IntArray, own: IntArray
) -> tuple[FloatArray, IntArray]:
    """Drop each gallery item from its own list, or the last item where copies crowd it out."""
    kept = indices != own[:, None]
    kept[kept.all(axis=1), -1] = False
    return distances[kept].reshape(len(own), -1), indices[kept].reshape(len(own), -1)
