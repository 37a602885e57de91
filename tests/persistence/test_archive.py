import io
import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.pipeline import make_pipeline

import skshape
from skshape import load, save
from skshape.persistence import load_metadata
from tests.figures import flowers

X, Y = flowers(2)


@pytest.fixture
def path(tmp_path):
    save(skshape.SE3MarkovModel(n_points=8, n_components=1).fit(X), tmp_path / "model")
    return tmp_path / "model"


def rewrite(path, change, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members["model.json"])
    change(manifest, members)
    members["model.json"] = json.dumps(manifest).encode() if manifest else members["model.json"]
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, data in members.items():
            archive.writestr(name, data)


@pytest.mark.parametrize(
    "y", [Y.astype(object), [1, 1, 5, 5, 9, 9], [True] * 2 + [False] * 4, pd.Categorical(Y)]
)
def test_labels_and_parameters_keep_their_types(y, path):
    options = {"n_points": np.int64(16), "lags": (1, 3), "random_state": np.random.RandomState(1)}
    classifier = skshape.SE3MarkovClassifier(**options).fit(X, y)
    save(classifier, path, metadata={"names": Y, 3: None})
    loaded = load(path)
    assert_array_equal(loaded.predict(X), classifier.predict(X), strict=True)
    assert (loaded.lags, list(loaded.models_)) == ((1, 3), list(classifier.models_))
    assert loaded.random_state.rand() == classifier.random_state.rand()
    assert_array_equal(load_metadata(path)["names"], Y)


def test_the_chosen_output_is_kept(path):
    save(skshape.TangentSpaceTransformer().set_output(transform="pandas").fit(X), path)
    assert load(path).transform(X).columns[0] == "turn_0"


def test_a_failed_save_leaves_the_old_file(path, monkeypatch):
    before = path.read_bytes()
    with pytest.raises(TypeError, match="Pipeline cannot be saved"):
        save(make_pipeline(skshape.SE3MarkovModel()), path)

    def interrupt(*args, **kwargs):
        raise KeyboardInterrupt

    monkeypatch.setattr(np.lib.format, "write_array", interrupt)
    with pytest.raises(KeyboardInterrupt):
        save(load(path), path)
    assert [file.read_bytes() for file in path.parent.iterdir()] == [before]


def test_truncated_or_corrupted_files_are_refused(path):
    whole = path.read_bytes()
    at = whole.index(load(path).samples_.points.tobytes())
    flipped = whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]
    for data in b"", whole[:100], whole[:-30], flipped, pickle.dumps(load(path)):
        path.write_bytes(data)
        with pytest.raises(ValueError, match="truncated or damaged"):
            load(path)


def test_a_newer_file_asks_for_an_upgrade(path):
    rewrite(path, lambda manifest, _: manifest.update(version=3))
    with pytest.raises(ValueError, match=r"version 3.*Upgrade"):
        load(path)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_a_pickled_array_is_not_run(path):
    buffer = io.BytesIO()
    np.save(buffer, np.array([Trap(path.with_name("ran"))]))
    rewrite(path, lambda _, members: members.update({"0.npy": buffer.getvalue()}))
    with pytest.raises(ValueError, match="damaged"):
        load(path)
    assert not path.with_name("ran").exists()


@pytest.mark.parametrize(
    "change",
    [
        {"type": "os.system"},
        {"type": "read_shapes"},
        {"fitted": {"fit": 1}},
        {"fitted": {"__class__": 1}},
    ],
)
def test_only_known_classes_and_fitted_attributes_are_made(path, change):
    rewrite(path, lambda manifest, _: manifest["estimator"].update(change))
    with pytest.raises(ValueError, match="does not know"):
        load(path)


def test_bombs_are_refused(path):
    rewrite(path, lambda _, members: members.update(bomb=bytes(10**7)), zipfile.ZIP_DEFLATED)
    with pytest.raises(ValueError, match="expands"):
        load(path)
    rewrite(
        path,
        lambda manifest, members: (manifest.clear(), members.update({"model.json": b"[" * 10**5})),
    )
    with pytest.raises(ValueError, match="damaged"):
        load(path)
