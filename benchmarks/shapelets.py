"""Shapelets beside their peers: ``python -m benchmarks.shapelets [section ...]``."""

import warnings

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.linear_model import orthogonal_mp
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from benchmarks.accuracy import HALF
from benchmarks.data import load, scramble, split, splits, take
from benchmarks.measure import best_time, print_table, run_sections
from benchmarks.peers import pyefd_features
from skshape.curves import arc_lengths, resample
from skshape.shapelets import (
    ShapeletTransformer,
    ShapeScript,
    evaluate_atoms,
    find_shapelets,
    pursue,
)
from skshape.shapelets.dictionary import get_dictionary

N_POINTS = 256
COUNTS = 10, 20, 40
METHODS = {
    "Equation 4 as printed, matching pursuit": {"atom": "paper", "method": "matching"},
    "Equation 4 as printed, with Gibbs sweeps": {"atom": "paper", "method": "gibbs"},
    "Lobe, matching pursuit": {"method": "matching"},
    "Lobe, with Gibbs sweeps": {"method": "gibbs"},
    "Lobe, joint (the default)": {},
}
# Training curves for each class, and the transformer's parameters.
SETS = {
    "mpeg7": (10, {"mirror": True}),
    "swedish_leaves": (25, {"mirror": True}),
    "momocs_hearts": (15, {"mirror": True}),
    "cells": (HALF, {"mirror": True}),
    "momocs_olea": (30, {"mirror": True, "closed": False}),
    "character_trajectories": (10, {"closed": False, "directed": True}),
    "dipy_bundles": (50, {"mirror": True, "closed": False}),
}


def error(rebuilt, points):
    """Give the RMS distance in % of the RMS radius."""
    return 100 * np.sqrt(((rebuilt - points) ** 2).sum(axis=1).mean() / points.var(axis=0).sum())


def fourier(points, n_shapelets):
    """Keep 2 + 4 * n_harmonics real numbers, as many as a script's 6 + 6 * n_shapelets."""
    spectrum = np.fft.rfft(points, axis=0)
    spectrum[2 + 3 * n_shapelets // 2 :] = 0
    return np.fft.irfft(spectrum, len(points), axis=0)


def dictionary_matrix():
    """Give the pursuit's own atoms as unit columns, less their part along the base."""
    dictionary = get_dictionary(N_POINTS, "lobe", True, True)
    positions, widths = np.meshgrid(dictionary.positions, dictionary.widths)
    atoms = evaluate_atoms(dictionary.positions, positions.ravel(), widths.ravel())
    rows = dictionary.without_base(atoms.reshape(N_POINTS, -1).T)
    return np.asfortranarray((rows / np.linalg.norm(rows, axis=1, keepdims=True)).T)


def orthogonal_pursuit(points, n_columns, matrix):
    """Rebuild x and y from ``n_columns`` of the dictionary each."""
    signal = get_dictionary(N_POINTS, "lobe", True, True).without_base(points.T).T
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        weights = orthogonal_mp(matrix, signal, n_nonzero_coefs=n_columns)
    return points - signal + matrix @ weights


def outlines(step):
    curves = scramble(load("mpeg7")[0][::step])
    return curves, [resample(curve, N_POINTS, closed=True) for curve in curves]


def error_section():
    curves, targets = outlines(5)
    matrix = dictionary_matrix()

    def mean_errors(rebuild, inputs):
        return np.array(
            [
                np.mean([error(rebuild(x, k), p) for x, p in zip(inputs, targets, strict=True)])
                for k in COUNTS
            ]
        )

    def rows():
        reference = mean_errors(fourier, targets)

        def cells(errors):
            return [f"{e:.2f} ({e / r:.3f})" for e, r in zip(errors, reference, strict=True)]

        yield "Elliptic Fourier", *cells(reference)
        # A column costs a weight, a position and a width, as a shapelet's place costs two
        # numbers. Counted as a weight and one index, half as many again fit in the budget.
        for name, share in ("three", 1), ("two", 1.5):
            errors = mean_errors(
                lambda points, k, share=share: orthogonal_pursuit(points, int(share * k), matrix),
                targets,
            )
            yield f"scikit-learn's `orthogonal_mp`, at {name} numbers a column", *cells(errors)
        for name, how in METHODS.items():
            errors = mean_errors(
                lambda c, k, how=how: find_shapelets(c, k, **how).to_curve(), curves
            )
            yield name, *cells(errors)

    title = f"Error on {len(curves)} MPEG-7 outlines, % of the RMS radius (ratio to Fourier)"
    print_table(title, ["Method", *(f"{k} shapelets" for k in COUNTS)], rows())

    def rises(name, how):
        along = across = 0
        for curve, points in zip(curves[::4], targets[::4], strict=True):
            scripts = [find_shapelets(curve, k, **how) for k in range(21)]
            across += (np.diff([error(s.to_curve(), points) for s in scripts]) > 0).sum()
            heads = [error(scripts[-1][:k].to_curve(), points) for k in range(21)]
            along += (np.diff(heads) > 0).sum()
        return name, across, along

    print_table(
        f"Rises in the error, in {20 * len(curves[::4])} steps from k to k + 1 shapelets",
        ["Method", "`find_shapelets(curve, k)`", "`script[:k]`"],
        (rises(name, how) for name, how in METHODS.items() if "Lobe" in name),
    )


def plant(rng, n_lobes=4):
    """Put lobes of random width, size and place on an ellipse, pointing outwards."""
    positions = (
        rng.random() + (np.arange(n_lobes) + rng.uniform(-0.2, 0.2, n_lobes)) / n_lobes
    ) % 1
    widths, outward = rng.uniform(0.012, 0.03, n_lobes), np.exp(2j * np.pi * positions)
    turns = np.array([[outward.real, -outward.imag], [outward.imag, outward.real]]).transpose(
        2, 0, 1
    )
    sizes = rng.uniform([0.2, 0.02], [0.5, 0.06], (n_lobes, 2)) * np.sqrt(widths)[:, None]
    return ShapeScript(np.zeros(2), np.diag([1.2, 0.9]), positions, widths, turns * sizes[:, None])


def planted_section():
    def row(name, how, noise):
        rng, found = np.random.default_rng(0), []
        for _ in range(100):
            truth = plant(rng)
            points = truth.to_curve(N_POINTS) + rng.normal(0, noise, (N_POINTS, 2))
            script = pursue(points, len(truth), **how)
            gaps = np.abs((truth.positions[:, None] - script.positions + 0.5) % 1 - 0.5)
            planted, matched = linear_sum_assignment(gaps)
            in_place = gaps[planted, matched] < 0.25 * truth.widths
            found += list(in_place & (np.abs(script.widths[matched] / truth.widths - 1) < 0.1))
        return name, f"{noise:.0%}", 100 * np.mean(found)

    print_table(
        "400 planted lobes: % found within a quarter of their width, and 10% in width",
        ["Method", "Noise", "Found"],
        (
            row(name, how, noise)
            for name, how in METHODS.items()
            if "Lobe" in name
            for noise in (0, 0.01)
        ),
    )

    def drawn_row(n_lobes, n_shapelets):
        rng, found = np.random.default_rng(0), []
        for _ in range(100):
            truth = plant(rng, n_lobes)
            curve = truth.to_curve(2000)
            lengths = arc_lengths(curve, closed=True)
            tips = lengths[np.round(truth.positions * 2000).astype(int)] / lengths[-1]
            gaps = np.abs(
                (tips[:, None] - find_shapelets(curve, n_shapelets).positions + 0.5) % 1 - 0.5
            )
            found += list(gaps.min(axis=1) < truth.widths)
        return n_lobes, n_shapelets, 100 * np.mean(found)

    print_table(
        "Planted lobes, resampled by arc length: % with a shapelet within one width of the tip",
        ["Lobes", "Shapelets", "Found"],
        (drawn_row(*counts) for counts in [(1, 1), (1, 4), (4, 4), (4, 12)]),
    )


def scrambled(name):
    options = SETS[name][1]
    curves, labels = load(name)
    closed, directed = options.get("closed", True), options.get("directed", False)
    return scramble(curves, closed=closed, reverse=not directed), labels


def classifier(**options):
    return make_pipeline(ShapeletTransformer(**options), LinearSVC(C=10, random_state=0))


def accuracy_section():
    """The outlines have the splits of benchmarks/comparison.py, which gives the peers' figures."""

    def row(name):
        (n_train, options), (curves, labels) = SETS[name], scrambled(name)
        scores = 100 * cross_val_score(
            classifier(**options), curves, labels, cv=splits(labels, n_train)
        )
        return (
            name,
            "half" if n_train == HALF else n_train,
            f"{scores.mean():.1f}",
            f"{scores.std(ddof=1):.1f}",
        )

    header = ["Set", "Training curves a class", "Accuracy", "SD of the splits"]
    print_table("Accuracy on scrambled curves, %", header, map(row, SETS))


def serrated(rng, n_each=20):
    """Draw random blades whose margins alone differ: smooth, or with 60, 90 or 120 small teeth."""
    angles, curves = np.linspace(0, 2 * np.pi, 2000, endpoint=False), []
    labels = np.repeat([0, 60, 90, 120], n_each)
    for n_teeth in labels:
        radii = 1 + sum(
            rng.uniform(0, 0.4) / k * np.cos(k * angles + 7 * rng.random()) for k in (2, 3, 4)
        )
        radii += 0.005 * np.sin(n_teeth * angles)
        curves.append(radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)]))
    return scramble(curves), labels


def resolution_section():
    sets = {"serrated blades (synthetic)": serrated(np.random.default_rng(0))}
    for name in "swedish_leaves", "cells", "momocs_hearts", "mpeg7":
        curves, labels = scrambled(name)
        train, _ = split(labels, SETS[name][0], 0)
        sets[name] = take(curves, train), labels[train]
    folds, counts = StratifiedKFold(4, shuffle=True, random_state=0), (64, 128, 256, 512, 1024)

    def score(data, n_points):
        scores = cross_val_score(classifier(n_points=n_points, mirror=True), *data, cv=folds)
        return f"{100 * scores.mean():.1f}"

    print_table(
        "Accuracy against `n_points`, %, by cross-validation inside the training curves",
        ["Set", *map(str, counts)],
        ((name, *(score(data, n) for n in counts)) for name, data in sets.items()),
    )


def speed_section():
    curves, targets = outlines(28)
    matrix = dictionary_matrix()

    def per_curve(function, inputs):
        return 1e3 * best_time(lambda: [function(each) for each in inputs]) / len(inputs)

    def pursuit_rows():
        peer = per_curve(lambda points: orthogonal_pursuit(points, 20, matrix), targets)
        yield "scikit-learn's `orthogonal_mp`", peer, 1.0, "-", "-"
        for name, how in METHODS.items():
            sampled = per_curve(lambda points, how=how: pursue(points, 20, **how), targets)
            raw = per_curve(lambda curve, how=how: find_shapelets(curve, 20, **how), curves)
            yield name, sampled, peer / sampled, raw, peer / raw

    header = [
        "Method",
        "From samples, ms",
        "Times faster",
        "From the raw outline, ms",
        "Times faster",
    ]
    print_table("20 shapelets at 256 points", header, pursuit_rows())

    def transform_row(name):
        curves = scrambled(name)[0][::3]
        transformer = ShapeletTransformer(mirror=True).fit(curves)
        ours = 1e3 * best_time(lambda: transformer.transform(curves)) / len(curves)
        peer = 1e3 * best_time(lambda: pyefd_features(curves)) / len(curves)
        return name, ours, peer, peer / ours

    header = ["Set", "`transform`, ms a curve", "pyefd, ms a curve", "Times faster"]
    print_table("Features", header, map(transform_row, ["mpeg7", "swedish_leaves"]))


if __name__ == "__main__":
    run_sections(
        error_section, planted_section, accuracy_section, resolution_section, speed_section
    )
