"""The classifier's accuracy and calibration: ``python -m benchmarks.accuracy [section ...]``."""

from contextlib import nullcontext
from unittest.mock import patch

import numpy as np
from joblib import Parallel, delayed
from matplotlib.figure import Figure
from scipy.special import softmax
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_score

from benchmarks.data import load, scramble, scrambled, splits, take
from benchmarks.measure import print_table, run_sections, save_figure
from benchmarks.peers import fourier_magnitudes, svc_for
from skshape import ElasticShapeTransformer, SE3MarkovClassifier, pairwise_shape_distances, se3
from skshape.classification.head import fit_head
from skshape.curves import resample
from skshape.datasets import load_glyphs
from skshape.features import costs

HALF = 10**6
N_TRAIN = {
    "fighter_jets": 20,
    "mpeg7": 10,
    "swedish_leaves": 25,
    "momocs_hearts": 15,
    "kimia99": 5,
    "cells": HALF,
    "mosquito": HALF,
}
DEFAULT = SE3MarkovClassifier(mirror=True)
PAPER = SE3MarkovClassifier(
    n_points=40, align="start", lags=(1,), n_components=1, decision="likelihood", mirror=True
)


def held_out(estimator, X, y, folds):
    """Give each split's confidences and whether they were right."""

    def one(train, test):
        model = clone(estimator).fit(take(X, train), y[train])
        chances = model.predict_proba(take(X, test))
        return chances.max(axis=1), model.classes_[chances.argmax(axis=1)] == y[test]

    return Parallel(-1, prefer="threads")(delayed(one)(*fold) for fold in folds)


def accuracy(estimator, X, y, folds):
    return 100 * np.mean([right.mean() for _, right in held_out(estimator, X, y, folds)])


def calibration_error(confidences, right):
    """Over ten equal bins of confidence."""
    bins = np.minimum((10 * confidences).astype(int), 9)
    return np.abs(np.bincount(bins, right - confidences)).sum() / len(right)


def noisy(curves, rng):
    """Resample to 300 vertices, and shake each by 2% of the RMS radius."""
    even = [resample(curve, 300, closed=True) for curve in curves]
    return [c + rng.normal(0, 0.02 * np.sqrt(c.var(axis=0).sum()), c.shape) for c in even]


def outlines_section():
    def row(name, X, y, n_train):
        folds, table = splits(y, n_train), fourier_magnitudes(X)
        fourier = cross_val_score(svc_for(fourier_magnitudes), table, y, cv=folds)
        return name, n_train, accuracy(DEFAULT, X, y, folds), 100 * fourier.mean()

    def rows():
        for name in "fighter_jets", "kimia99":  # benchmarks.comparison has the others
            yield row(name, *scrambled(name), N_TRAIN[name])
        X, y = scrambled("swedish_leaves")
        yield row("swedish_leaves, 2% noise", noisy(X, np.random.default_rng(0)), y, 25)
        glyphs = load_glyphs()
        yield row("glyphs", scramble(glyphs.curves), glyphs.labels, 10)

    header = ["Set", "Training, a class", "skshape", "Fourier magnitudes"]
    print_table("Accuracy, %", header, rows())


def calibration_section():
    def row(name):
        X, y = scrambled(name)
        results, rng = held_out(DEFAULT, X, y, splits(y, N_TRAIN[name])), np.random.default_rng(0)
        by_chance = [calibration_error(c, rng.random(len(c)) < c) for c, _ in results * 50]
        each = [calibration_error(*result) for result in results]
        return name, calibration_error(*np.hstack(results)), np.mean(each), np.mean(by_chance)

    header = ["Set", "Splits pooled", "Mean of splits", "The same, if perfectly calibrated"]
    print_table("Expected calibration error", header, map(row, ["mpeg7", "momocs_hearts"]))


def paper_section():
    X, y = scrambled("fighter_jets")
    grid = {"n_points": [8, 12, 16, 20, 30, 40, 60, 80]}
    search = GridSearchCV(PAPER, grid, cv=splits(y, 20), refit=False).fit(X, y)
    errors = 70 * (1 - search.cv_results_["mean_test_score"])
    print_table(
        "The paper's model on fighter jets",
        ["n_points", *map(str, grid["n_points"])],
        [("Errors in 70", *errors)],
    )
    ax = Figure(figsize=(5, 3.5), layout="constrained").subplots()
    ax.plot(grid["n_points"], errors / 70, marker="o")
    ax.set(xlabel="n_points", ylabel="Error", title="Fighter jets, the paper's model")
    save_figure(ax.figure, "markov-figure-1")


def large_section():
    posed = SE3MarkovClassifier(normalize_size=False, normalize_rotation=False)
    official = load("fashion_silhouettes", "split")[1] == "train"

    def row(name, protocol, folds):
        X, y = load(name)
        return name, protocol, accuracy(posed, X, y, folds(y))

    cases = [
        ("caltech_silhouettes", "half", lambda y: splits(y, HALF, 2)),
        (
            "fashion_silhouettes",
            "10,000",
            lambda _: [tuple(map(np.flatnonzero, (official, ~official)))],
        ),
    ]
    print_table(
        "Size and pose kept, %", ["Set", "Training", "Accuracy"], (row(*case) for case in cases)
    )


def head_accuracies(X, y, train, test, choices):
    """Fit the classifier's head on each choice of its features, given by their names' starts."""
    transformer, labels = ElasticShapeTransformer(mirror=True), np.unique(y, return_inverse=True)[1]
    seen = transformer.fit_transform(take(X, train), y[train]).astype(np.float32)
    unseen = transformer.transform(take(X, test)).astype(np.float32)
    for kinds in choices:
        kept = [name.startswith(kinds) for name in transformer.get_feature_names_out()]
        scale = np.sqrt(np.square(seen[:, kept]).sum(axis=1).mean())
        rng = np.random.RandomState(0)
        head = fit_head(seen[:, kept] / scale, labels[train], np.ones(len(train)), rng)
        chances = softmax(head.judge(unseen[:, kept] / scale)[0], axis=1)
        yield 100 * np.mean(chances.argmax(axis=1) == labels[test])


def ingredients_section():
    names = ["mpeg7", "swedish_leaves", "momocs_hearts"]
    sets = [(X, y, splits(y, N_TRAIN[name])) for name in names for X, y in [scrambled(name)]]
    steps = {
        "The paper's model, start found": {},
        "+ 64 points, longer steps, elastic matching, three chains": {
            "n_points": 64,
            "lags": None,
            "align": "elastic",
            "n_components": 3,
        },
    }
    everything = "chain", "coarse", "fine"
    choices = {
        "The default": everything,
        "Costs to chains alone": ("chain",),
        "- costs to chains": ("coarse", "fine"),
        "- coarse prototypes": ("chain", "fine"),
        "- fine prototypes": ("chain", "coarse"),
    }
    changes = [
        (nullcontext(), choices),
        (patch.object(costs, "_WHITENING_POWER", 0), {"- learnt covariances": everything}),
        (
            patch.object(se3, "karcher_mean", lambda motions: motions[0]),
            {"Each chain's seed in place of its Karcher mean": everything},
        ),
    ]

    def rows():
        for name, options in steps.items():
            yield name, *(accuracy(clone(PAPER).set_params(**options), *each) for each in sets)
        for change, chosen in changes:
            with change:
                columns = [
                    np.mean([list(head_accuracies(X, y, *f, chosen.values())) for f in folds], 0)
                    for X, y, folds in sets
                ]
            yield from zip(chosen, *columns, strict=True)

    print_table("What each ingredient adds, %", ["Model", *names], rows())


def other_kinds_section():
    def row(name, n_train, **options):
        as_drawn = options.get("directed", False)
        X, y = scrambled(name, closed=options["closed"], rotate=not as_drawn, reverse=not as_drawn)
        folds = splits(y, n_train or HALF)
        if n_train is None:
            groups = load(name, "groups")[1]
            folds = [
                (np.flatnonzero(groups != g), np.flatnonzero(groups == g))
                for g in np.unique(groups)
            ]
        setting = ", ".join(f"{key}={value}" for key, value in options.items())
        protocol = {HALF: "half", None: "all other subjects"}.get(n_train, f"{n_train} a class")
        return name, f"`{setting}`", protocol, accuracy(SE3MarkovClassifier(**options), X, y, folds)

    def rows():
        yield row("dipy_bundles", HALF, closed=False)
        yield row("dipy_bundles", 200, closed=False)
        yield row("dipy_bundles", None, closed=False)
        yield row(
            "character_trajectories", HALF, closed=False, directed=True, normalize_rotation=False
        )
        yield row("momocs_olea", HALF, closed=False, mirror=True)
        yield row("leaf_bending3d_synthetic", HALF, closed=True)

    print_table(
        "Open curves and curves in space, %", ["Set", "Options", "Training", "Accuracy"], rows()
    )


def invariance_section():
    def row(name):
        X = load(name)[0][:300]
        distances = pairwise_shape_distances(X, scramble(X, 1))
        return name, 100 * np.diag(distances).max() / np.median(distances)

    print_table("A scrambled copy", ["Set", "Largest distance, % of the median"], map(row, N_TRAIN))


if __name__ == "__main__":
    run_sections(
        outlines_section,
        large_section,
        calibration_section,
        paper_section,
        ingredients_section,
        other_kinds_section,
        invariance_section,
    )
