import os
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import numba
import numpy as np
import pytest
from numpy.testing import assert_allclose

import skshape
from skshape.cli import main
from skshape.cli.commands import measure
from skshape.cli.waiting import NOTICE
from skshape.io import write_shapes
from tests.cli.pictures import draw
from tests.figures import CIRCLE, flower, flowers


def test_evaluate_tunes_and_writes_its_report_here(run, tmp_path):
    [row] = run("evaluate flowers --n-points 16 32 --folds 2 --format json --report")
    assert (row["accuracy"], row["n_curves"], row["n_classes"]) == (1, 12, 3)
    assert row["n_points"] in (16, 32)
    assert "100.0%" in (tmp_path / "skshape-report.html").read_text()


def test_demo(run, tmp_path):
    assert run("demo").accuracy[0] > 0.9
    assert "Morphospace" in (tmp_path / "skshape-demo.html").read_text()


def test_fit_predict_and_sample(run):
    assert run("fit flowers -o model --n-points 24 32").n_classes[0] == 3
    assert run("predict model new.png").label.tolist() == ["'=1+2"]
    assert run("predict model new.png --format json")[0]["label"] == "=1+2"
    draw(flower(9, np.random.default_rng(0)), Path("strange.png"))
    known, strange = run("predict model flowers/four/4.png strange.png").novelty
    assert known < 0.95 < strange
    assert run("sample model -n 2").groupby("label").name.nunique().tolist() == [2, 2, 2]
    run("sample model --label four -n 3 -o drawn.svg")
    assert run("predict model drawn.svg").label.tolist() == ["four"] * 3
    assert "Its classes are" in run("sample model --label six", 1)
    assert "skshape index" in run("search model new.png", 1)


@pytest.mark.parametrize("options", ["", "--learn --diffusion --mirror"])
def test_index_and_search(run, options, tmp_path):
    run(f"index flowers -o gallery {options}")
    hits = run("search gallery new.png -k 4 --report hits.html")
    assert sorted(name[-5:] for name in hits.name) == ["0.png", "1.png", "2.png", "3.png"]
    assert hits.novelty.between(0, 1).all()
    assert hits.distance.is_monotonic_increasing
    assert "new.png" in (tmp_path / "hits.html").read_text()
    assert "only 12 shapes" in run("search gallery new.png -k 13", 1)


def test_a_search_report_does_not_search_again(run, monkeypatch):
    run("index flowers -o gallery")
    search, calls = skshape.MahalanobisShapeRetriever.kneighbors, []
    monkeypatch.setattr(
        skshape.MahalanobisShapeRetriever,
        "kneighbors",
        lambda *given, **named: calls.append(1) or search(*given, **named),
    )
    run("search gallery new.png")
    without_report = len(calls)
    run("search gallery new.png --report")
    assert len(calls) == 2 * without_report


def test_closed_is_taken_from_the_files(run):
    X, y = flowers(3, closed=False, n_dims=3)
    write_shapes("fibres.csv", X, labels=y, closed=False)
    run("fit fibres.csv -o model --n-points 32 --no-mirror")
    assert not skshape.load("model").closed
    assert run("predict model fibres.csv").label.tolist() == y.tolist()
    assert "open" in run("parts fibres.csv", 1)


def test_parts_lists_shapes_that_have_none(run, tmp_path):
    draw(CIRCLE, tmp_path / "disc.png")
    table = run("parts disc.png new.png")
    assert table.n_parts.tolist() == [0, 3, 3, 3]
    assert table.length[1:].min() > 10


@pytest.mark.parametrize("suffix", ["csv", "tps", "svg"])
def test_convert_keeps_curves_and_labels(run, suffix):
    run(f"convert flowers out.{suffix}")
    before, after = skshape.read_shapes("flowers"), skshape.read_shapes(f"out.{suffix}")
    assert after.labels.tolist() == before.labels.tolist()
    assert_allclose(np.concatenate(after.curves), np.concatenate(before.curves))


def test_an_unreadable_file_is_named_and_stops_the_run_unless_skipped(run, tmp_path, capsys):
    (tmp_path / "flowers/four/bad.png").write_bytes(b"no picture")
    assert "--skip-unreadable" in (message := run("convert flowers out.csv", 1))
    assert "bad.png" in message
    assert not (tmp_path / "out.csv").exists()
    assert main(["convert", "flowers", "out.csv", "--skip-unreadable", "-q"]) == 0
    assert "bad.png" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("evaluate nowhere", "nowhere"),
        ("evaluate new.png", "subfolder"),
        ("predict new.png new.png", "not an skshape model"),
        ("fit flowers -o nowhere/model", "folder that exists"),
        ("index flowers -o gallery --n-points 2", "--n-points"),
    ],
)
def test_errors_take_one_line(run, line, message):
    [error] = run(f"{line} -q", 1).splitlines()
    assert message in error


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "skshape", "evaluate", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--report" in done.stdout
    assert "numpy" not in done.stderr


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
def test_ctrl_c_stops_the_work_and_leaves_no_file(tmp_path):
    X, y = flowers(100)
    write_shapes("many.csv", X, labels=y)
    before = set(tmp_path.iterdir())
    command = [sys.executable, "-m", "skshape", "evaluate", "many.csv", "--report", "--folds", "30"]
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job ignores it
    with subprocess.Popen(command, stderr=subprocess.PIPE, preexec_fn=listen) as process:
        seen = b""
        while seen.count(b"Cross-validating") < 2 and process.poll() is None:
            seen += process.stderr.read(1)
        process.send_signal(signal.SIGINT)
        errors = process.communicate(timeout=60)[1]
    assert process.returncode == 130
    assert b"Traceback" not in errors
    assert set(tmp_path.iterdir()) == before


@pytest.mark.parametrize(("flags", "n_notices"), [([], 1), (["-q"], 0)])
def test_compiling_is_explained_once(flags, n_notices, monkeypatch, capsys):
    def double(number):
        return 2 * number

    double.__module__ = "skshape.curves"
    kernel = numba.njit(double)
    monkeypatch.setattr(measure, "run", lambda args: [{"a": kernel(1), "b": kernel(1.5)}])
    for expected in n_notices, 0:
        assert main(["measure", "flowers", *flags]) == 0
        assert capsys.readouterr().err.count(NOTICE) == expected
