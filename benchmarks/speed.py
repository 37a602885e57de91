"""Time everything, beside its peers: ``python -m benchmarks.speed [section ...]``.

One thread unless a table says otherwise. Times are the best of several runs, after compiling.
"""

import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from itertools import pairwise

import numpy as np
from matplotlib.figure import Figure
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits
from tqdm import tqdm

import skshape
from benchmarks import parts, reading, shapelets
from benchmarks.data import SHARED, scramble, scrambled, splits, take
from benchmarks.jobs import jobs, outlines
from benchmarks.measure import best_time, peak_megabytes, print_table, run_sections, save_figure
from benchmarks.peers import FEATURES, with_svc
from skshape import (
    MahalanobisShapeRetriever,
    ProcrustesTransformer,
    SE3MarkovClassifier,
    pairwise_shape_distances,
    se3,
)
from skshape.alignment.matching import match_costs
from skshape.curves import resample, sample_curves
from skshape.datasets import load_glyphs
from skshape.parts import measure_parts


def halves(name, n_train, most=None):
    X, y = scrambled(name)
    [(train, test)] = splits(y, n_train, 1)
    test = np.random.default_rng(0).permutation(test)[:most]
    return take(X, train), y[train], take(X, test), y[test]


def pairs_section():
    import cv2
    from fdasrsf.curve_functions import elastic_distance_curve

    X = scrambled("mpeg7")[0]
    ours = best_time(lambda: pairwise_shape_distances(X[:300], X[300:900])) / 180_000
    few = [resample(curve, 100, closed=True) for curve in X[::140]]
    cv2.setNumThreads(1)
    context, contours = (
        cv2.createShapeContextDistanceExtractor(),
        [np.float32(c[:, None]) for c in few],
    )
    opencv = best_time(lambda: [context.computeDistance(*pair) for pair in pairwise(contours)]) / 9
    elastic = best_time(
        lambda: elastic_distance_curve(few[0].T.copy(), few[1].T.copy(), closed=1), 1
    )
    queries, gallery = (
        np.random.default_rng(0).random((n, 64, 18), np.float32) for n in (300, 608)
    )
    kernel = best_time(lambda: match_costs(queries, gallery, 0.08, False)) / 300 / 608
    tiles, out = (
        gallery.reshape(-1, 16 * 64, 18).swapaxes(1, 2).copy(),
        np.empty((64, 1024), np.float32),
    )
    gemm = (
        best_time(lambda: [np.matmul(q, tile, out=out) for tile in tiles for q in queries])
        / 300
        / 608
    )
    rows = {
        "`pairwise_shape_distances`, 300 by 600 raw outlines": ours,
        "Its kernel alone": kernel,
        "The float32 GEMM of the cost matrix, in cache": gemm,
        "OpenCV's shape context, 100 points": opencv,
        "fdasrsf, 100 points": elastic,
    }
    print_table(
        "One pair",
        ["Method", "µs", "Over skshape's"],
        [(k, 1e6 * t, t / ours) for k, t in rows.items()],
    )


def classifier_section():
    models = {
        "skshape": SE3MarkovClassifier(),
        "skshape, `mirror=True`": SE3MarkovClassifier(mirror=True),
        **{f"{name} + SVC": with_svc(features) for name, features in FEATURES.items()},
    }
    glyphs = load_glyphs()
    letters = scramble(glyphs.curves)
    sets = {
        "Swedish leaves, 15 classes": halves("swedish_leaves", 25),
        "MPEG-7, 70": halves("mpeg7", 10),
        "Glyphs, 26": (letters[::2], glyphs.labels[::2], letters[1::2], glyphs.labels[1::2]),
        "Hearts, 8": halves("momocs_hearts", 15),
        "Red cells, 12": halves("red_cells", 60, most=720),
    }
    figure = Figure(figsize=(16, 3.4), layout="constrained")

    def row(item, ax):
        (name, (X, y, new, truth)), cells = item, []
        for (title, model), marker in zip(models.items(), "os^Dv", strict=True):
            seconds = best_time(lambda model=model: model.fit(X, y).predict(new), 2)
            cells.append(seconds)
            accuracy = 100 * model.score(new, truth)
            ax.scatter(seconds, accuracy, label=title.replace("`", ""), marker=marker)
        ax.set(xscale="log", xlabel="Fit plus predict, s", ylabel="Accuracy, %", title=name)
        ax.tick_params(which="minor", labelbottom=False)
        return name, *cells

    print_table(
        "Fit plus predict, from raw outlines, s",
        ["Set", *models],
        map(row, sets.items(), figure.subplots(1, len(sets))),
    )
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside right center")
    save_figure(figure, "accuracy-against-time")
    X, y, new, _ = sets["MPEG-7, 70"]
    model = SE3MarkovClassifier(mirror=True).fit(X, y)
    script = """
        from benchmarks.data import load
        from skshape import SE3MarkovClassifier
        X, y = load("mpeg7")
        SE3MarkovClassifier(mirror=True, n_jobs=2).fit(X[::2], y[::2]).predict(X[1::2])
    """
    one = 1e3 * best_time(lambda: [model.predict([curve]) for curve in new[::7]]) / 100
    print_table(
        "MPEG-7",
        ["`predict` on one curve, ms", "Process peak, MB"],
        [(one, peak_megabytes(script))],
    )


def karcher_section():
    points = sample_curves(scrambled("mpeg7")[0], 40, closed=True).points
    steps = se3.frames_to_steps(se3.curve_to_frames(points, closed=True), closed=True)
    steps = steps.reshape(70, 20, 40, 3, 3).swapaxes(0, 1).reshape(20, -1, 3, 3)
    stock, in_space = type(se3.special_euclidean(3))(3), se3.embed(steps)
    from geomstats.learning.frechet_mean import FrechetMean

    some = in_space[:, ::70]
    theirs = 70 * best_time(lambda: FrechetMean(stock, method="batch").fit(some), 1)
    ours = best_time(lambda: se3.karcher_mean(in_space))
    rows = [(1e3 * ours, theirs, round(theirs / ours))]
    header = ["skshape, ms", "Stock geomstats, s (from 1 in 70)", "Times faster"]
    print_table("Karcher means in SE(3): 70 classes of 20 curves at 40 points", header, rows)


def threads_section():
    X, y, new, _ = halves("mpeg7", 10)
    leaves, species, _, _ = halves("swedish_leaves", 60)
    classifier, retriever = (
        SE3MarkovClassifier(mirror=True).fit(X, y),
        MahalanobisShapeRetriever().fit(X),
    )
    bodies = outlines(2000)[0]
    calls = {
        "`fit`, MPEG-7": lambda n: classifier.set_params(n_jobs=n).fit(X, y),
        "`predict`, MPEG-7": lambda n: classifier.set_params(n_jobs=n).predict(new),
        "`fit`, 900 leaves": lambda n: SE3MarkovClassifier(mirror=True, n_jobs=n).fit(
            leaves, species
        ),
        "`pairwise_shape_distances`": lambda n: pairwise_shape_distances(X, new, n_jobs=n),
        "`ProcrustesTransformer`, 2,000": lambda n: ProcrustesTransformer(n_jobs=n).fit(bodies),
        "`measure_parts`": lambda n: measure_parts(X, n_jobs=n),
        "`kneighbors`": lambda n: retriever.set_params(n_jobs=n).kneighbors(new[:300]),
    }

    def timed(name, n_threads):
        with threadpool_limits(n_threads):
            return best_time(lambda: calls[name](n_threads), 2)

    def row(name):
        one, two = (timed(name, n) for n in (1, 2))
        return name, one, two, one / two

    print_table("Threads", ["Call", "One, s", "Two, s", "Gain"], map(row, calls))


def traced_megabytes(call):
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def methods_section():
    cases = {
        "1 curve": {"count": 1},
        "300": {},
        "3,000": {"count": 3000},
        "300, ten times the vertices": {"n_vertices": 3000},
        "32 points": {"n_points": 32},
        "512 points": {"n_points": 512},
        "Open": {"closed": False},
        "3-D": {"n_dims": 3},
        "Open 3-D": {"closed": False, "n_dims": 3},
        "Two threads": {"n_jobs": 2},
    }
    columns = []
    with tempfile.TemporaryDirectory() as folder:
        for title, case in tqdm(cases.items()):
            calls = jobs(folder, **case)
            columns.append(
                {name: f"{1e3 * best_time(call, 1):.4g}" for name, call in calls.items()}
            )
            if title == "1 curve":  # those were fitted to 300
                columns[-1] = {name: ms for name, ms in columns[-1].items() if ".fit" not in name}
            if title in ("300", "3,000"):
                for name, call in calls.items():
                    columns[-1][name] += f" ({traced_megabytes(call):.2g})"
    rows = [(f"`{name}`", *(column.get(name, "") for column in columns)) for name in columns[1]]
    print_table("Every call, ms (and peak MB allocated)", ["Call", *cases], rows)


def resolution_section():
    X, y = outlines(300, 1200)
    calls = {
        "`pairwise_shape_distances`": lambda n: pairwise_shape_distances(X[:60], X, n_points=n),
        "Classifier, fit plus predict": lambda n: (
            SE3MarkovClassifier(n_points=n).fit(X, y).predict(X)
        ),
        "Retriever, fit plus 30 queries": lambda n: (
            MahalanobisShapeRetriever(n_points=n).fit(X).kneighbors(X[:30])
        ),
        "`SE3MarkovModel`, fit plus score": lambda n: (
            skshape.SE3MarkovModel(n_points=n).fit(X).score(X)
        ),
        "`TangentSpaceTransformer`": lambda n: skshape.TangentSpaceTransformer(n_points=n).fit(X),
    }

    def row(name):
        coarse, fine = (best_time(lambda n=n: calls[name](n), 1) for n in (64, 512))
        return name, coarse, fine, fine / coarse

    print_table("Resolution", ["Call", "64 points, s", "512 points, s", "Ratio"], map(row, calls))


def composites_section():
    X, y = outlines(300)
    search = GridSearchCV(SE3MarkovClassifier(), {"n_points": [32, 64, 128]}, cv=3)
    pipeline = make_pipeline(skshape.ShapeletTransformer(), LinearSVC())
    rows = [
        (name, best_time(lambda m=m: m.fit(X, y), 1))
        for name, m in [("`GridSearchCV`, 3 by 3", search), ("Shapelets + `LinearSVC`", pipeline)]
    ]
    print_table("Through scikit-learn, 300 curves", ["Fit", "s"], rows)


def wall_time(folder, *arguments, **environment):
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, *arguments],
        cwd=folder,
        env=os.environ | environment,
        check=True,
        capture_output=True,
    )
    return time.perf_counter() - start


def start_section():
    X, y, new, _ = halves("mpeg7", 10)
    first = ["-c", "import numpy, skshape; skshape.load('model').predict([numpy.load('new.npy')])"]
    with tempfile.TemporaryDirectory() as folder:
        skshape.save(SE3MarkovClassifier(mirror=True).fit(X, y), f"{folder}/model")
        np.save(f"{folder}/new.npy", new[0])
        rows = [
            ("`import skshape`", min(wall_time(folder, "-c", "import skshape") for _ in range(3))),
            (
                "`skshape --help`",
                min(wall_time(folder, "-m", "skshape", "--help") for _ in range(3)),
            ),
            ("First prediction, 70 classes", min(wall_time(folder, *first) for _ in range(3))),
            ("The same, with nothing compiled", wall_time(folder, *first, NUMBA_CACHE_DIR=folder)),
        ]
    print_table("A new process", ["Job", "s"], rows)


def commands_section():
    lines = [
        "demo",
        "evaluate IMAGES --report",
        "fit IMAGES -o model",
        "predict model IMAGES",
        "sample model",
        "index IMAGES -o gallery",
        "search gallery IMAGES",
        "measure IMAGES",
        "explore IMAGES --report",
        "parts IMAGES",
        "convert IMAGES all.csv",
    ]
    images = str(SHARED / "data" / "mpeg7_images")
    with tempfile.TemporaryDirectory() as folder:
        rows = (
            (
                f"`{line}`",
                wall_time(
                    folder,
                    "-m",
                    "skshape",
                    *(images if word == "IMAGES" else word for word in line.split()),
                ),
            )
            for line in lines
        )
        print_table("Commands on the 1,400 MPEG-7 images, all cores", ["Command", "s"], rows)


def reading_section():
    reading.main()


def shapelets_section():
    shapelets.speed_section()


def parts_section():
    parts.speed()


if __name__ == "__main__":
    with threadpool_limits(1):
        run_sections(
            pairs_section,
            classifier_section,
            karcher_section,
            threads_section,
            resolution_section,
            methods_section,
            composites_section,
            start_section,
            commands_section,
            reading_section,
            shapelets_section,
            parts_section,
        )
