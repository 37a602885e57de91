"""skshape as a guest in someone else's process."""

import os
import subprocess
import sys
import textwrap

import pytest

FIT = """
import skshape
from tests.figures import flowers
X, y = flowers(50)
def score():
    return skshape.SE3MarkovClassifier(n_points=16, n_jobs=2).fit(X, y).score(X, y)
"""


def run(*scripts, **environment):
    script = "".join(map(textwrap.dedent, scripts))
    root = os.path.dirname(os.path.dirname(__file__))
    command = [sys.executable, "-c", script]
    done = subprocess.run(
        command, cwd=root, env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


def test_importing_and_fitting_leave_the_process_as_it_was():
    before = """
        import logging, random, sys, warnings
        import numba, numpy as np, sklearn.base, sklearn.metrics, sklearn.model_selection
        def state():
            root = logging.getLogger()
            return (
                root.level, root.handlers[:], random.getstate(), np.random.get_state()[1].tolist(),
                np.geterr(), hasattr(np, "trapz"), np.get_printoptions(), warnings.filters[:],
            )
        before = state()
        import skshape
        assert state() == before
    """
    after = """
        assert score() == 1
        for one, other in zip(state(), before):
            assert one == other, (one, other)
        assert "geomstats.learning.frechet_mean" in sys.modules
    """
    assert run(before, FIT, after) == ""


def test_import_is_lazy():
    assert run("import sys, skshape; print('numpy' in sys.modules)") == "False\n"


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_a_forked_child_can_fit():
    fork = """
        import multiprocessing
        score()
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(pool.apply_async(score).get(120))
    """
    assert run(FIT, fork).splitlines()[0] == "1.0"


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    script = """
        import numba.core.caching, numpy as np
        def refuse(self):
            raise PermissionError
        numba.core.caching._CacheLocator.ensure_cache_path = refuse
        from skshape.curves import check_curve
        print(check_curve(np.eye(3)).shape)
    """
    assert run(script, NUMBA_CACHE_DIR=str(tmp_path)) == "(3, 3)\n"
    assert not any(tmp_path.iterdir())
