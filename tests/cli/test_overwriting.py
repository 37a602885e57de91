import os
import zipfile
from pathlib import Path

import pytest

import skshape

FIT = "fit flowers --n-points 16 --no-mirror -o"
SEARCH = "search gallery new.png -k 1 --report"


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def refused(run, monkeypatch):
    """Run a command that must stop before it reads anything, and change no file."""

    def command(line):
        before = contents()
        with monkeypatch.context() as patch:
            patch.setattr(skshape, "read_shapes", None)
            message = run(line, 1)
        assert contents() == before
        return message

    return command


def test_a_file_taken_for_the_output_by_a_slip_survives(run, refused):
    for name in ("a.csv", "b.csv"):
        run(f"convert new.png {name}")
    with zipfile.ZipFile("other.zip", "w") as archive:
        archive.writestr("model.json", '{"format": "layers-model"}')
    Path("page.html").write_text("<!doctype html>\n<title>Notes on skshape</title>")
    for line in (
        "evaluate --report a.csv b.csv",
        "convert a.csv b.csv",
        f"{FIT} a.csv",
        f"{FIT} other.zip",
        "index flowers -o page.html",
        "demo --report page.html",
        "sample model -o a.csv",
    ):
        assert "--force" in refused(line)
    run("convert flowers b.csv --force")
    assert len(skshape.read_shapes("b.csv")) == 12


def test_a_report_or_model_replaces_only_its_own_kind(run, refused):
    for line in ("index flowers -o gallery", f"{SEARCH} page", f"{FIT} flowers/model"):
        run(line)
        run(line)
    assert "not an skshape model" in refused(f"{FIT} page")
    assert "not an skshape report" in refused("evaluate flowers --report gallery")


def test_a_read_only_file_is_never_replaced(run, refused):
    run(f"{FIT} model")
    run("convert new.png a.csv")
    for name in ("model", "a.csv"):
        os.chmod(name, 0o444)
    assert "read-only" in refused(f"{FIT} model")
    assert "read-only" in refused("convert flowers a.csv --force")


def test_no_command_overwrites_its_input(run, refused):
    run("convert new.png flowers/four/new.csv")
    run(f"{FIT} model.csv")
    os.link("new.png", "alias.png")
    for line in (
        "convert flowers/four/new.csv flowers/../flowers/four/new.csv",
        "convert flowers flowers/four/new.csv",
        "index new.png -o alias.png",
        "evaluate flowers --report flowers/four/4.png",
        "sample model.csv -o model.csv",
    ):
        assert "among the inputs" in refused(f"{line} --force")
