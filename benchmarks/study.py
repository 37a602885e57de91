"""Evaluation and measurements: ``python -m benchmarks.study [SECTION ...]``."""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw
from scipy.special import ellipe
from skimage.measure import regionprops_table
from sklearn.model_selection import StratifiedKFold, cross_val_score

from benchmarks.data import OUTPUT, SHARED, load, scramble, take
from benchmarks.measure import best_time, print_table, run_sections
from skshape import SE3MarkovClassifier, measure_shapes, read_shapes
from skshape.curves.copies import find_copies
from skshape.evaluation import evaluate
from skshape.io import Shapes, write_shapes

UNTUNED = {"n_points": [64], "mirror": [False]}
REGION_PROPERTIES = (
    *("area", "perimeter_crofton", "centroid", "axis_major_length", "axis_minor_length"),
    *("feret_diameter_max", "solidity"),
)


def record(curves, labels, **columns):
    names = np.arange(len(curves)).astype(str)
    return Shapes(curves, np.asarray(labels).astype(str), names, True, {}, pd.DataFrame(columns))


def trace(curve, radius, rng):
    """Turn an outline at random, draw it as a mask of this RMS radius, and trace it."""
    [turned] = scramble([curve], rng.integers(2**31))
    turned = turned - turned.mean(axis=0)
    turned *= radius / np.sqrt((turned**2).sum(axis=1).mean())
    reach = int(np.abs(turned).max()) + 5
    image = Image.new("L", (8 * reach, 8 * reach))
    ImageDraw.Draw(image).polygon([tuple(point) for point in 4 * (turned + reach)], fill=255)
    return read_shapes(np.array(image.reduce(4)) > 127, objects="largest").curves[0]


def leaks_section(n_trials=10):
    """Deal two labels at random to leaves, to pictures that each show one kind, or to specimens."""
    leaves, (kinds, classes) = load("swedish_leaves")[0], load("mpeg7")

    def copies(rng):
        X = take(leaves, rng.permutation(len(leaves))[:100])
        return record(X + scramble(X), np.tile(np.arange(100) % 2, 2)), None

    def pictures(rng):
        chosen = rng.permutation(np.unique(classes))[:40]
        rows = [rng.permutation(np.flatnonzero(classes == kind))[:5] for kind in chosen]
        groups = np.arange(200) // 5
        return record(take(kinds, np.concatenate(rows)), groups % 2, picture=groups), None

    def views(rng):
        X, groups = take(leaves, rng.permutation(len(leaves))[:60]), np.arange(180) // 3
        tilted = [X[group] @ (np.eye(2) + rng.normal(0, 0.04, (2, 2))) for group in groups]
        return record(tilted, groups % 2), groups

    def row(title, make):
        scores = []
        for seed in range(n_trials):
            shapes, groups = make(np.random.default_rng(seed))
            folds = StratifiedKFold(5, shuffle=True, random_state=seed)
            plain = cross_val_score(SE3MarkovClassifier(), shapes.curves, shapes.labels, cv=folds)
            scores.append([plain.mean(), evaluate(shapes, groups=groups, **UNTUNED).accuracy])
        return title, *100 * np.mean(scores, axis=0)

    cases = {"Each curve twice": copies, "Five to a picture": pictures, "Three views": views}
    header = ["Random labels", "Plain folds, %", "evaluate, %"]
    print_table("Leaks", header, (row(*case) for case in cases.items()))


def copies_section():
    X, rng = load("swedish_leaves")[0], np.random.default_rng(0)
    X = take(X, rng.permutation(len(X))[:100])
    cases = {"In another pose, start and direction": X + scramble(X)}
    for radius in (150, 60, 25):
        cases[f"Turned and traced at a radius of {radius} pixels"] = [
            trace(curve, radius, rng) for curve in X + X
        ]
    rows = (
        (title, int(np.equal(*find_copies(curves).reshape(2, -1)).sum()))
        for title, curves in cases.items()
    )
    print_table("Copies of 100 leaves", ["Copy", "Found"], rows)


def run_study(name, *arguments):
    """Run ``skshape evaluate`` as its users do, and leave the page in benchmarks/output."""
    OUTPUT.mkdir(exist_ok=True)
    command = [sys.executable, "-m", "skshape", "evaluate", *arguments, "-q", "--format", "json"]
    [found] = json.loads(subprocess.check_output([*command, "--report", OUTPUT / f"{name}.html"]))
    scores = ["accuracy", "accuracy_low", "accuracy_high", "balanced_accuracy", "chance"]
    scores.append("baseline_accuracy")
    row = found["n_curves"], found["n_groups"], *(100 * found[score] for score in scores)
    print_table(f"{name}, in %", ["curves", "groups", *scores], [row])


def run_study_of_set(name, column, *arguments):
    """Study a CSV of a set's points, in which its groups stand under ``column``."""
    (X, y), groups = load(name), load(name, "groups")[1]
    with TemporaryDirectory() as folder:
        write_shapes(path := Path(folder, f"{name}.csv"), record(X, y, **{column: groups}))
        run_study(name, path, *arguments)


def flakes_section():
    folder = SHARED / "data" / "backed_flakes"
    table = "--table", folder / "Attributes data.csv", "--on", "ID"
    run_study("flakes", folder / "2D-Upper-view.TPS", *table, "--label", "ARTIFACTTYPE")


def passiflora_section():
    run_study_of_set("passiflora", "plant", "--groups", "plant")


def cells_section():
    run_study_of_set("red_cells", "picture", "--n-points", "64", "--no-mirror")


def perimeter_section():
    def row(radius):
        rng, errors = np.random.default_rng(0), []
        for ratio in rng.uniform(1, 3, 50):
            reach = int(radius * ratio) + 3
            y, x = np.mgrid[-reach:reach, -reach:reach] + rng.random((2, 1, 1))
            turned = (x + 1j * y) * np.exp(2j * np.pi * rng.random())
            mask = (turned.real / ratio) ** 2 + turned.imag**2 < radius**2
            theirs = regionprops_table(mask * 1, properties=["perimeter", "perimeter_crofton"])
            ours = measure_shapes(read_shapes(mask, background="dark")).perimeter
            true = 4 * radius * ratio * ellipe(1 - ratio**-2)
            errors.append(np.ravel([ours, *theirs.values()]) / true - 1)
        return radius, *100 * np.abs(errors).mean(axis=0)

    header = ["Minor radius", "measure_shapes", "regionprops", "regionprops, Crofton"]
    print_table("Error in ellipses' perimeters, %", header, map(row, (5, 20, 80)))


def label_image(curves):
    """Draw outlines side by side, at the size at which they were traced."""
    side = int(max(np.ptp(curve, axis=0).max() for curve in curves)) + 6
    n_columns = int(np.ceil(np.sqrt(len(curves))))
    image = Image.new("I", (side * n_columns,) * 2)
    for index, curve in enumerate(curves):
        placed = curve - curve.min(axis=0) + 3 + side * np.array(divmod(index, n_columns))
        ImageDraw.Draw(image).polygon([tuple(point) for point in placed], fill=index + 1)
    return np.array(image)


def measuring_section(counts=(("red_cells", 1000), ("mpeg7", 50))):
    def row(name, count):
        X = load(name)[0]
        image = label_image(X[:: len(X) // count][:count])
        shapes = read_shapes(image, objects="labels")
        theirs = best_time(lambda: regionprops_table(image, properties=REGION_PROPERTIES))
        ours = best_time(lambda: measure_shapes(shapes))
        whole = best_time(lambda: measure_shapes(read_shapes(image, objects="labels")))
        return f"{count} of {name}", 1e6 * ours / count, theirs / ours, theirs / whole

    header = ["Label image", "µs a shape", "Times regionprops' speed", "With the tracing"]
    print_table("measure_shapes on one thread", header, (row(*case) for case in counts))


if __name__ == "__main__":
    run_sections(
        leaks_section,
        copies_section,
        flakes_section,
        passiflora_section,
        cells_section,
        perimeter_section,
        measuring_section,
    )
