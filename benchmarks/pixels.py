"""Whether pixels give size away. Run ``python -m benchmarks.pixels [section ...]``.

Each estimator is also run on outlines that were resampled, and so are not recognised as traced.
That shows what the staircases would do without the filter.
"""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from sklearn.linear_model import RidgeClassifierCV
from sklearn.pipeline import make_pipeline

from benchmarks.data import load, scramble, split, splits, take
from benchmarks.measure import best_time, print_table, run_sections
from benchmarks.tracers import draw_population, trace
from skshape import SE3MarkovClassifier, ShapeletTransformer
from skshape.curves import resample
from skshape.curves.pixels import PixelFilter

HEADER = ["Classifier", "unfiltered", "Shapelets", "unfiltered"]


def unrecognised(curves):
    return [resample(curve, 2 * len(curve) + 1, closed=True) for curve in curves]


def accuracies(train, labels, tests, test_labels, **options):
    """Give accuracies in %, as (n_tests, 4) in the order of ``HEADER``."""
    ridge = RidgeClassifierCV(np.logspace(-3, 2, 8))
    models = SE3MarkovClassifier(**options), make_pipeline(ShapeletTransformer(**options), ridge)
    columns = []
    for model in models:
        for prepare in list, unrecognised:
            model.fit(prepare(scramble(train)), labels)
            columns.append([model.score(prepare(scramble(test, 1)), test_labels) for test in tests])
    return 100 * np.transpose(columns)


def rounded(values):
    return [f"{value:.1f}" for value in values]


def sizes_section():
    def row(name, tracer):
        rng, radii = np.random.default_rng(100), np.tile([20, 25], 400)
        X = [trace(draw_population(name, radius, 1, rng)[0], tracer) for radius in radii]
        return name, tracer, *rounded(accuracies(X[:200], radii[:200], [X[200:]], radii[200:])[0])

    cases = [(name, "skshape") for name in ("blobs", "ellipses", "near circles", "flowers")]
    cases += [("blobs", tracer) for tracer in ("scikit-image", "OpenCV", "OpenCV, merged")]
    title = "Radii of 20 and 25 pixels told apart, % (chance is 50)"
    print_table(title, ["Population", "Tracer", *HEADER], (row(*case) for case in cases))


def magnification_section():
    """Train on 200 red cells of each class. Smooth 150 others of each, scale and trace them."""
    (X, y), rng = load("red_cells"), np.random.default_rng(100)
    train, rest = split(y, 200, 100)
    test = rest[split(y[rest], 150, 100)[0]]
    smooth = [gaussian_filter1d(X[row], 1.5, axis=0, mode="wrap") for row in test]
    smaller, larger = ([trace(k * x + rng.random(2)) for x in smooth] for k in (0.67, 1.5))
    table = accuracies(take(X, train), y[train], [smaller, take(X, test), larger], y[test])
    rows = [(scale, *rounded(row)) for scale, row in zip((0.67, 1, 1.5), table, strict=True)]
    print_table("Red cells at other magnifications, %", ["Magnification", *HEADER], rows)


def cost_section():
    def row(name, n_train):
        X, y = load(name)
        tables = [
            accuracies(take(X, train), y[train], [take(X, test)], y[test], mirror=True)[0]
            for train, test in splits(y, n_train, 3)
        ]
        return name, *rounded(np.mean(tables, axis=0))

    cases = ("mpeg7", 10), ("swedish_leaves", 25), ("cells", 60)
    print_table("Accuracy, %", ["Set", *HEADER], (row(*case) for case in cases))


def time_section():
    def row(name):
        X, y = load(name)
        rows = split(y, 5, 100)[0]
        X, y = take(X, rows), y[rows]
        pixels, classifier = PixelFilter.fit(X, closed=True), SE3MarkovClassifier().fit(X, y)
        own = best_time(lambda: pixels.apply(X, closed=True))
        return name, 1e6 * own / len(X), own / best_time(lambda: classifier.predict(X))

    header = ["Set", "µs a curve", "Share of the classifier's predict"]
    print_table("The filter's time", header, map(row, ["red_cells", "mpeg7", "swedish_leaves"]))


if __name__ == "__main__":
    run_sections(sizes_section, magnification_section, cost_section, time_section)
