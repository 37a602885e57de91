"""Time this checkout beside an earlier one: ``python -m benchmarks.release REVISION [job ...]``.

Each job runs in a new process for each version, through the public names that both have. One
thread, unless the job says otherwise.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from textwrap import dedent

from benchmarks.data import SHARED
from benchmarks.measure import print_table

ROOT = Path(__file__).resolve().parents[1]
PRELUDE = """
    import time
    import numpy as np, skshape
    from benchmarks.data import scramble, scrambled
    from benchmarks.measure import best_time
    from skshape import MahalanobisShapeRetriever as Retriever, SE3MarkovClassifier as Classifier
    from skshape.evaluation import evaluate, tune
    X, y = scrambled("mpeg7")
    def once(function):
        start = time.perf_counter()
        function()
        return time.perf_counter() - start
"""
JOBS = {
    "pair": (
        "One pair, µs",
        "print(best_time(lambda: skshape.pairwise_shape_distances(X[:300], X[300:900])) / 0.18)",
    ),
    "classify": (
        "Fit to half of MPEG-7 and predict the rest, s",
        "print(best_time(lambda: Classifier().fit(X[::2], y[::2]).predict(X[1::2])))",
    ),
    "neighbours": (
        "`kneighbors()` within MPEG-7, s",
        """
        Retriever().fit(X[:50]).kneighbors()
        print(once(Retriever().fit(X).kneighbors))
        """,
    ),
    "add": (
        "`add` one shape to 2,500 under diffusion, s",
        """
        gallery = X + scrambled("swedish_leaves")[0]
        Retriever(rerank="diffusion").fit(X[:50]).add(X[-1:])
        retriever = Retriever(rerank="diffusion", n_jobs=2).fit(gallery[:2500])
        print(once(lambda: retriever.set_params(n_jobs=1).add(gallery[-1:])))
        """,
    ),
    "evaluate": (
        "`evaluate` on MPEG-7, two threads, s",
        """
        evaluate(X[:60], y[:60], n_folds=2)
        print(once(lambda: evaluate(X, y, n_jobs=2)))
        """,
    ),
    "tune": (
        "`tune` on MPEG-7, two threads, s",
        """
        tune(X[:60], y[:60])
        print(once(lambda: tune(X, y, n_jobs=2)))
        """,
    ),
    "cold": (
        "The first prediction with nothing compiled, s",
        """
        import os, subprocess, sys, tempfile
        with tempfile.TemporaryDirectory() as folder:
            skshape.save(Classifier(mirror=True).fit(X[::2], y[::2]), f"{folder}/model")
            np.save(f"{folder}/new.npy", X[1])
            first = "import numpy, skshape; skshape.load('model').predict([numpy.load('new.npy')])"
            options = {"cwd": folder, "env": os.environ | {"NUMBA_CACHE_DIR": folder}}
            print(once(lambda: subprocess.check_call([sys.executable, "-c", first], **options)))
        """,
    ),
}


def measure(script, source):
    settings = {"PYTHONPATH": source, "SKSHAPE_SHARED": SHARED, "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-c", dedent(PRELUDE) + dedent(script)]
    return float(subprocess.check_output(command, cwd=source, env=os.environ | settings))


def main(revision, *names):
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", revision], cwd=ROOT)
        subprocess.run(["tar", "x"], input=archive, cwd=folder, check=True)

        def row(name):
            title, script = JOBS[name]
            before, now = measure(script, folder), measure(script, ROOT)
            return title, before, now, before / now

        print_table("Releases", ["Job", revision, "Now", "Times faster"], map(row, names or JOBS))


if __name__ == "__main__":
    main(*sys.argv[1:])
