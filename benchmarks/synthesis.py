"""Means, samples and outliers: ``python -m benchmarks.synthesis [section ...]``."""

import time

import numpy as np
from matplotlib.figure import Figure
from sklearn.metrics import roc_auc_score

from benchmarks.data import scrambled, splits, take
from benchmarks.measure import best_time, peak_megabytes, print_table, run_sections, save_figure
from benchmarks.peers import anticlockwise, fourier_classifier
from skshape import SE3MarkovModel, pairwise_shape_distances, se3
from skshape.alignment import find_alignment
from skshape.curves import as_path, is_simple, resample
from skshape.plot import SamplesDisplay


def members(X, y, rows):
    return {label: take(X, rows[y[rows] == label]) for label in np.unique(y)}


def samples_section():
    def row(name, method):
        """Models see half of each class. The judge learns from the other half."""
        X, y = scrambled(name)
        [(train, other)] = splits(y, 10**6, 1)
        judge, drawn, novelty = fourier_classifier().fit(take(X, other), y[other]), [], []
        for curves in members(X, y, train).values():
            samples = SE3MarkovModel(mirror=True).fit(curves).sample(40, method=method)
            drawn += [as_path(sample, True) for sample in samples]
            real = np.sort(pairwise_shape_distances(curves, mirror=True))[:, 1]
            nearest = pairwise_shape_distances(drawn[-40:], curves, mirror=True).min(axis=1)
            novelty.append((real, nearest))
        crossing = 100 * np.mean([not is_simple(curve, closed=True) for curve in drawn])
        recognised = judge.score(drawn, np.repeat(np.unique(y), 40)) / judge.score(
            take(X, train), y[train]
        )
        real, nearest = (np.median(np.concatenate(part)) for part in zip(*novelty, strict=True))
        return name, method, crossing, recognised, nearest / real

    header = [
        "Set",
        "Method",
        "Crossing, %",
        "Recognised, over real",
        "Distance to training, over real",
    ]
    rows = (
        row(name, method)
        for name in ("mpeg7", "swedish_leaves")
        for method in ("joint", "independent")
    )
    print_table("Samples", header, rows)
    X, y = scrambled("mpeg7")
    figure = Figure(figsize=(10, 3), layout="constrained")
    for label, ax in zip(["Comma", "stef"], figure.subplots(2), strict=True):
        model = SE3MarkovModel(mirror=True).fit(take(X, np.flatnonzero(y == label)))
        SamplesDisplay.from_estimator(model, ax=ax)
    save_figure(figure, "markov-figure-2")


def recovery_section():
    X = scrambled("momocs_olea", closed=False)[0][:40]
    options = {"closed": False, "align": None, "lags": (1,), "n_components": 1, "n_points": 16}
    known = SE3MarkovModel(**options).fit([c if c[0, 0] < c[-1, 0] else c[::-1] for c in X])

    def row(count):
        fitted = SE3MarkovModel(**options).fit(known.sample(count, method="independent"))
        means = se3.distance(fitted.step_means_, known.step_means_).max()
        turns = [np.sqrt(m.step_covariances_[0, :-1, 0, 2, 2]) for m in (fitted, known)]
        return count, means, np.median(turns[0] / turns[1])

    header = ["Samples", "Largest error of a mean", "Spread of turns, over the true"]
    print_table("Refitting to samples", header, map(row, [50, 5000]))


def outliers_section():
    def row(name, n_train):
        (X, y), areas = scrambled(name), []
        for train, test in splits(y, n_train, 3):
            for label, curves in members(X, y, train).items():
                scores = SE3MarkovModel(mirror=True).fit(curves).score_samples(take(X, test))
                areas.append(roc_auc_score(y[test] == label, scores))
        return name, np.mean(areas)

    print_table(
        "Members against others",
        ["Set", "Mean ROC AUC"],
        map(row, ["mpeg7", "swedish_leaves"], [10, 25]),
    )


def mean_section():
    from fdasrsf import fdacurve

    X, y = scrambled("swedish_leaves")
    leaves = take(X, np.flatnonzero(y == y[80])[:20])
    ours = best_time(lambda: SE3MarkovModel(n_points=100).fit(leaves).mean_shape_)
    even = [resample(as_path(leaf, True), 100, closed=False).T for leaf in anticlockwise(leaves)]
    start, peer = time.perf_counter(), fdacurve(np.dstack(even), mode="C", N=100)
    peer.karcher_mean()
    theirs = time.perf_counter() - start
    print_table(
        "The mean of 20 leaves at 100 points",
        ["skshape, ms", "fdasrsf, s", "Times faster"],
        [(1e3 * ours, theirs, round(theirs / ours))],
    )
    mean = SE3MarkovModel(n_points=100).fit(leaves).mean_shape_
    axes = Figure(figsize=(8, 4), layout="constrained").subplots(1, 2)
    for ax, name, curve in zip(axes, ["skshape", "fdasrsf"], [mean, peer.beta_mean.T], strict=True):
        for each, style in [
            *((leaf, {"c": "0.85", "lw": 0.5}) for leaf in leaves),
            (curve, {"lw": 2}),
        ]:
            ax.plot(*as_path(find_alignment(each, mean).transform(each), True).T, **style)
        ax.set(title=name, aspect="equal", xticks=[], yticks=[])
    save_figure(axes[0].figure, "mean-beside-fdasrsf")


def memory_section():
    script = """
        from benchmarks.data import load
        from skshape import SE3MarkovModel
        leaves = load("swedish_leaves")[0][:1000]
        SE3MarkovModel(n_points=500, n_components={}).fit(leaves).mean_shape_
    """
    rows = ((count, peak_megabytes(script.format(count))) for count in (1, 3))
    print_table("1,000 curves of 500 points", ["Chains", "Process peak, MB"], rows)


if __name__ == "__main__":
    run_sections(
        samples_section,
        recovery_section,
        outliers_section,
        mean_section,
        memory_section,
    )
