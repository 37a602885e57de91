import io
import json

import pandas as pd
import pytest

from skshape.cli import main
from tests.cli.pictures import draw
from tests.figures import flowers


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for index, (curve, label) in enumerate(zip(*flowers(4), strict=True)):
        draw(curve, tmp_path / "flowers" / label.replace("three", "=1+2") / f"{index}.png")
    draw(flowers(1, seed=1)[0][0], tmp_path / "new.png")


@pytest.fixture
def run(capsys):
    def command(line, status=0):
        assert main(line.split()) == status
        out, err = capsys.readouterr()
        if status:
            assert not out
            assert err.splitlines()[-1].startswith("skshape: error: ")
            return err
        return (
            json.loads(out)
            if "--format json" in line
            else pd.read_csv(io.StringIO(out))
            if out
            else None
        )

    return command
