"""Retrieval quality and scale: ``python -m benchmarks.retrieval [section ...]``."""

import resource
import time
from unittest.mock import patch

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

from benchmarks.data import scrambled, take
from benchmarks.measure import best_time, print_table, run_sections
from benchmarks.peers import fourier_magnitudes
from skshape import MahalanobisShapeRetriever, SE3MarkovModel
from skshape.metrics import bulls_eye, precision_at_k
from skshape.retrieval import search


def retriever(**options):
    return MahalanobisShapeRetriever(mirror=True, n_jobs=-1, **options)


def fourier_ranking(X):
    """Rank by magnitudes as they are, standardised, and under a root. The best one counts."""
    sizes = fourier_magnitudes(X)
    return [np.argsort(cdist(each, each), axis=1) for each in (sizes, scale(sizes), np.sqrt(sizes))]


def unlabelled_section():
    scores = {
        "mpeg7": ("bull's-eye, %", 40, lambda y, ranking: 100 * bulls_eye(y, y, ranking)),
        "kimia99": (
            "top-10 hits of 990",
            11,
            lambda y, r: round(990 * precision_at_k(y, y, r[:, 1:])),
        ),
        "swedish_leaves": (
            "precision at 10, %",
            11,
            lambda y, r: 100 * precision_at_k(y, y, r[:, 1:]),
        ),
    }

    def row(name):
        (X, y), (title, depth, score), cells = scrambled(name), scores[name], []
        for rerank in None, "diffusion":
            others = retriever(rerank=rerank).fit(X).kneighbors(n_neighbors=depth - 1)[1]
            cells.append(score(y, np.column_stack([np.arange(len(y)), others])))
        return name, title, *cells, max(score(y, ranking) for ranking in fourier_ranking(X))

    header = ["Set", "Score", "skshape", "With diffusion", "Fourier magnitudes"]
    print_table("No labels", header, map(row, scores))


def labelled_section():
    X, y = scrambled("mpeg7")
    first = np.concatenate([np.flatnonzero(y == label)[:10] for label in np.unique(y)])
    last = np.setdiff1d(np.arange(len(y)), first)
    gallery, labels = take(X, last), y[last]
    learnt = retriever().fit(take(X, first), y[first]).index(gallery)
    by_paper = np.empty((len(last), 10), int)
    paper = SE3MarkovModel(n_points=40, align="start", lags=(1,), n_components=1, mirror=True)
    by_model = by_paper.copy()
    for label in np.unique(y):
        queries = take(gallery, np.flatnonzero(labels == label))
        paper.fit(take(X, first[y[first] == label]))
        by_paper[labels == label] = np.argsort(paper.mahalanobis(queries, gallery))[:, :10]
        by_model[labels == label] = learnt.kneighbors(queries, under_class=label)[1]
    rankings = {
        "Learnt metric": learnt.kneighbors(gallery)[1],
        "No labels": retriever().fit(take(X, first)).index(gallery).kneighbors(gallery)[1],
        "Equation 16, default chains, the query's class given": by_model,
        "Equation 16, the paper's model, the query's class given": by_paper,
    }
    rows = [(name, 100 * precision_at_k(labels, labels, r)) for name, r in rankings.items()]
    print_table("The paper's protocol on 70 classes", ["Measure", "Top-10 hits, %"], rows)


def unseen_section():
    def row(name):
        (X, y), results = scrambled(name), []
        for seed in range(100, 103):
            classes = np.random.default_rng(seed).permutation(np.unique(y))
            is_seen = np.isin(y, classes[: len(classes) // 2])
            seen, unseen = take(X, np.flatnonzero(is_seen)), take(X, np.flatnonzero(~is_seen))
            fitted = [retriever().fit(seen, labels) for labels in (y[is_seen], None)]
            results.append(
                [r.index(unseen, y[~is_seen]).score(unseen, y[~is_seen]) for r in fitted]
            )
        gallery = retriever().fit(seen[::2])
        novelty = gallery.novelty(seen[1::2] + unseen)
        is_novel = np.arange(len(novelty)) >= len(seen[1::2])
        return name, *100 * np.mean(results, axis=0), roc_auc_score(is_novel, novelty)

    header = ["Set", "Learnt, mAP %", "No labels, mAP %", "`novelty`, ROC AUC"]
    print_table(
        "Classes that were never seen",
        header,
        map(row, ["mpeg7", "swedish_leaves", "momocs_hearts"]),
    )


def drawn_shapes():
    """Give a function that draws shapes from models of the 70 MPEG-7 classes, shuffled."""
    X, y = scrambled("mpeg7")
    models = [
        SE3MarkovModel(mirror=True).fit(take(X, np.flatnonzero(y == c))) for c in np.unique(y)
    ]

    def draw(count, seed):
        shapes = np.concatenate([m.sample(-(-count // 70), seed, simple=False) for m in models])
        return shapes[np.random.default_rng(seed).permutation(len(shapes))[:count]]

    return draw


def exact_neighbours(index, queries):
    with patch.object(search, "LARGEST_EXACT", np.inf):
        return index.kneighbors(queries)[1]


def scale_rows(sizes):
    draw, index, building = drawn_shapes(), retriever(), 0.0
    queries, size = draw(700, 0)[:70], 0  # the first draws of all the classes share their noise
    for goal in sizes:
        while size < goal:
            shapes, start = draw(min(goal - size, 100_000), size + 1), time.perf_counter()
            (index.add if size else index.fit)(shapes)
            building, size = building + time.perf_counter() - start, index.n_samples_fit_
        with threadpool_limits(1):
            index.set_params(n_jobs=1)
            seconds = best_time(lambda: [index.kneighbors([query]) for query in queries], 1)
        some = queries[: 64 if size <= 100_000 else 16]
        index.set_params(n_jobs=-1)
        pairs = zip(index.kneighbors(some)[1], exact_neighbours(index, some), strict=True)
        recall = np.mean([np.isin(found, truth).mean() for found, truth in pairs])
        n_bytes = sum(field.nbytes for field in (*index.gallery_, *index.codes_)) // size
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        yield f"{size:,}", building, 1e3 * seconds / len(queries), recall, n_bytes, peak


SCALE_HEADER = [
    "Gallery",
    "Build, s",
    "Query, ms",
    "Recall at 10",
    "Bytes a shape",
    "Process peak, MB",
]


def scale_section():
    print_table("Scale", SCALE_HEADER, scale_rows([10_000, 100_000]))


def diffusion_section():
    draw = drawn_shapes()
    shapes, index, start = draw(100_000, 1), retriever(rerank="diffusion"), time.perf_counter()
    index.fit(shapes)
    building, queries = time.perf_counter() - start, draw(70, 0)
    asking = best_time(lambda: [index.kneighbors([query]) for query in queries], 1) / 70
    print_table("Diffusion on 100,000", ["Build, s", "Query, ms"], [(building, 1e3 * asking)])


def million_section():
    print_table("A million", SCALE_HEADER, scale_rows([1_000_000]))


if __name__ == "__main__":
    run_sections(
        unlabelled_section,
        labelled_section,
        unseen_section,
        scale_section,
        diffusion_section,
        million_section,
    )
