"""Recognising and finding damaged shapes: ``python -m benchmarks.fragments [section ...]``."""

from functools import cache
from itertools import starmap

import numpy as np
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_limits

from benchmarks import damage
from benchmarks.accuracy import calibration_error
from benchmarks.data import load, scramble, scrambled, split, take
from benchmarks.measure import best_time, print_table, run_sections
from benchmarks.retrieval import drawn_shapes
from skshape import (
    MahalanobisShapeRetriever,
    SE3MarkovClassifier,
    SE3MarkovModel,
    pairwise_shape_distances,
)
from skshape.alignment.partial.pieces import describe_wholes, is_listed_open, sort_pieces
from skshape.curves import as_path, is_simple, resample, signed_area
from skshape.threads import batches

SEED = 100  # those below it are left for choosing defaults
N_TRAIN = {"mpeg7": 10, "swedish_leaves": 25, "passiflora": 20}
SHARES = 0.75, 0.5, 0.3


def arcs(curves, share, rng, *, closed=True):
    return scramble([damage.arc(c, rng, share, closed=closed) for c in curves], closed=False)


def damaged(curves, rng):
    """Yield each kind of damage by name, with its queries."""
    yield "whole", scramble(curves)
    for share in SHARES:
        yield f"{share:.0%} arc", arcs(curves, share, rng)
    yield "75%, straight break", scramble([damage.snap(curve, rng) for curve in curves])


def hidden(curves, rng):
    yield "a fifth behind a disc", scramble([damage.bite(curve, rng) for curve in curves])
    pairs = zip(curves, take(curves, rng.permutation(len(curves))), strict=True)
    yield "touching another", scramble([damage.touch(*pair, rng) for pair in pairs])


@cache
def fitted(name):
    """Give a classifier without and with ``partial``, and shuffled test curves with labels."""
    X, y = load(name)
    train, test = split(y, N_TRAIN[name], SEED)
    test, wholes = np.random.default_rng(SEED).permutation(test), scramble(take(X, train))
    plain, partial = (
        SE3MarkovClassifier(mirror=True, partial=flag).fit(wholes, y[train])
        for flag in (False, True)
    )
    return plain, partial, take(X, test), y[test]


def print_accuracies(name, kinds, count):
    plain, partial, X, y = fitted(name)

    def row(kind, queries):
        chances = partial.predict_proba(queries)
        right = partial.classes_[chances.argmax(axis=1)] == y[:count]
        before = plain.score([as_path(query, True) for query in queries], y[:count])
        return kind, 100 * before, 100 * right.mean(), calibration_error(chances.max(axis=1), right)

    header = ["Query", "partial=False", "partial=True", "Calibration error"]
    rows = starmap(row, kinds(X[:count], np.random.default_rng(SEED)))
    print_table(f"{name}, {count} queries: accuracy, %", header, rows)


def mpeg7_section():
    print_accuracies("mpeg7", damaged, 500)


def hidden_section():
    print_accuracies("mpeg7", hidden, 150)


def leaves_section():
    print_accuracies("swedish_leaves", damaged, 300)


def passiflora_section():
    print_accuracies("passiflora", damaged, 150)


def tiny_section(count=60):
    (_, model, X, y), rng = fitted("mpeg7"), np.random.default_rng(SEED)

    def row(name, pieces):
        chances, novelty = model.predict_proba(pieces), model.novelty(pieces)
        best, is_wrong = chances.max(axis=1), model.classes_[chances.argmax(axis=1)] != y[:count]
        return name, np.median(best), np.median(novelty), 100 * np.mean(is_wrong & (best > 0.9))

    kinds = {f"{share:.0%} arc": arcs(X[:count], share, rng) for share in (0.1, 0.03)}
    kinds["shaky line"] = np.linspace([0, 0], [1, 0]) + rng.normal(0, 0.001, (count, 50, 2))
    header = ["Query", "Median top probability", "Median novelty", "Wrong at over 0.9, %"]
    print_table("Too little of MPEG-7", header, starmap(row, kinds.items()))


def open_rows(name, n_train, most=150, **options):
    (X, y), rng = load(name), np.random.default_rng(SEED)
    train, test = split(y, n_train, SEED)
    test = rng.permutation(test)[:most]
    models = [
        SE3MarkovClassifier(closed=False, partial=flag, **options).fit(take(X, train), y[train])
        for flag in (False, True)
    ]
    for share in (1, 0.75, 0.5):
        parts = [damage.arc(curve, rng, share, closed=False) for curve in take(X, test)]
        yield name, f"{share:.0%}", *(100 * model.score(parts, y[test]) for model in models)


def open_section():
    rows = [
        *open_rows("dipy_bundles", 50, mirror=True),
        *open_rows("character_trajectories", 20, directed=True, normalize_rotation=False),
    ]
    print_table("Open curves: accuracy, %", ["Set", "Kept", "partial=False", "partial=True"], rows)


def search_rows(most=150):
    (X, y), rng = load("mpeg7"), np.random.default_rng(SEED)
    retriever = MahalanobisShapeRetriever(mirror=True, partial=True).fit(scramble(X))
    some = rng.permutation(len(X))[:most]
    queries = {f"{share:.0%} arc": arcs(take(X, some), share, rng) for share in (0.5, 0.3)}
    queries["75%, straight break"] = scramble([damage.snap(X[row], rng) for row in some])
    for kind, pieces in queries.items():
        first = retriever.kneighbors(pieces, 1)[1][:, 0]
        yield kind, 100 * np.mean(first == some), 100 * np.mean(y[first] == y[some])


def search_section():
    header = ["Query", "Its source first, %", "Its class first, %"]
    print_table("Among the 1,400 of MPEG-7", header, search_rows())


def wholes_section():
    (X, y), scores = load("mpeg7"), []
    train, test = split(y, 10, SEED)
    test = test[::5]
    for flag in (False, True):
        retriever = MahalanobisShapeRetriever(mirror=True, partial=flag)
        hits = retriever.fit(scramble(take(X, train))).kneighbors(scramble(take(X, test)))[1]
        scores.append(100 * np.mean(y[train][hits] == y[test][:, None]))
    print_table("Whole queries: precision at 10, %", ["partial=False", "partial=True"], [scores])


def restorations(name, closed_by_chord, seed, n_samples, count=90):
    """Yield measures of restored test outlines. Leaves get a model for each species."""
    X, y = scrambled(name)
    y = y if name == "swedish_leaves" else np.zeros(len(y))
    rng, (train, test) = np.random.default_rng(seed), split(y, 10**6, seed)
    for label in np.unique(y):
        curves = take(X, train[y[train] == label])
        model = SE3MarkovModel(mirror=True).fit(curves)
        for curve in take(X, rng.permutation(test[y[test] == label])[: count // len(set(y))]):
            fragment, lost = arc, _ = damage.break_off(curve, rng)
            if closed_by_chord:
                chord = np.linspace(arc[-1], arc[0], 60)[1:-1]
                fragment = np.roll(np.vstack([arc, chord]), rng.integers(300), axis=0)
            [whole], area = model.complete([fragment]), abs(signed_area(curve))
            is_new = cdist(whole, arc).min(axis=1) > 0
            restored = np.vstack([arc[-1], whole[is_new], arc[0]])
            radius = np.sqrt(resample(curve, 400, closed=True).var(axis=0).sum())
            is_covered = np.nan
            if n_samples:
                [drawn] = model.sample_completions([fragment], n_samples)
                low, high = np.quantile([abs(signed_area(each)) for each in drawn], [0.05, 0.95])
                is_covered = low <= area <= high
            errors = (
                damage.stray(restored, lost) / radius,
                damage.stray(lost[[0, -1]], lost) / radius,
            )
            area_error = abs(abs(signed_area(whole)) / area - 1)
            yield *errors, area_error, is_covered, is_simple(whole, closed=True)


def completion_section():
    def row(name, closed_by_chord):
        ours, chord, area, covered, simple = np.array(
            list(restorations(name, closed_by_chord, SEED, 0 if closed_by_chord else 60))
        ).T
        form = "straight break" if closed_by_chord else "open arc"
        shares = 100 * np.median(area), 100 * covered.mean(), 100 * simple.mean()
        return name, form, ours.mean() / chord.mean(), np.median(ours / chord), *shares

    header = [
        "Set",
        "Fragment",
        "Mean error, over the chord's",
        "Median ratio",
        "Median error of area, %",
        "90% range holds the area, %",
        "Simple, %",
    ]
    names = "arrowheads", "momocs_hearts", "swedish_leaves"
    rows = (row(name, closed_by_chord) for name in names for closed_by_chord in (False, True))
    print_table("Restoring a lost quarter", header, rows)


def timing_section(n_queries=200):
    X, rng = load("mpeg7")[0], np.random.default_rng(SEED)
    some = X[:: len(X) // n_queries]

    def row(name, queries, partial):
        seconds = best_time(
            lambda: pairwise_shape_distances(queries, X, mirror=True, partial=partial), 1
        )
        return name, 1e6 * seconds / len(queries) / len(X)

    rows = [
        row("whole, partial=False", some, False),
        row("arc", arcs(some, 0.5, rng), True),
        row("damaged outline", [damage.snap(curve, rng) for curve in some], True),
    ]
    print_table("A pair on one core, with mirror images", ["Query", "µs"], rows)


def exact_neighbours(retriever, queries, count=10):
    """Match arcs with every shape of the gallery."""
    index, comparison = retriever._piece_index(), retriever.comparison_
    ((_, pieces),) = sort_pieces(queries, comparison)
    parts = (index.wholes.take(cut) for cut in batches(retriever.n_samples_fit_, 512))
    costs = np.hstack([pieces.costs(describe_wholes(part, comparison)) for part in parts])
    for row, own in enumerate(costs):
        best = np.argsort(own)[:100]
        ladder = describe_wholes(index.wholes.take(best), comparison)
        yield index.rank(pieces.take([row]), own[best], best, ladder, count).indices[0]


def scale_section(size=100_000, n_queries=20):
    draw, rng = drawn_shapes(), np.random.default_rng(SEED)
    retriever = MahalanobisShapeRetriever(mirror=True, partial=True).fit(draw(size, 1))
    halves = arcs([resample(c, 256, closed=True) for c in draw(700, 0)[:60]], 0.5, rng)
    queries = list(filter(is_listed_open, halves))[:n_queries]  # the ends of some nearly meet
    with threadpool_limits(1):
        seconds = best_time(lambda: [retriever.kneighbors([query]) for query in queries], 1)
    pairs = zip(retriever.kneighbors(queries)[1], exact_neighbours(retriever, queries), strict=True)
    recall = np.mean([np.isin(found, truth).mean() for found, truth in pairs])
    rows = [(f"{size:,}", 1e3 * seconds / n_queries, recall)]
    print_table("Half outlines at scale", ["Gallery", "Query, ms", "Recall at 10"], rows)


if __name__ == "__main__":
    run_sections(
        *(mpeg7_section, hidden_section, tiny_section, leaves_section, passiflora_section),
        *(open_section, search_section, wholes_section, completion_section),
        *(timing_section, scale_section),
    )
