"""A later release rebuilds a predictor from the durable part of its file."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from skshape import PartDictionary, load, save
from tests.figures import flowers
from tests.persistence.test_archive import rewrite


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr(PartDictionary, "_durable", ("comparison_", "weights_"))
    save(PartDictionary(n_points=32, max_iter=1).fit(flowers(1)[0]), tmp_path / "model")
    return tmp_path / "model"


def test_an_older_revision_is_rebuilt_from_the_durable_part_alone(path, monkeypatch):
    weights, seen = load(path).weights_, {}
    rewrite(path, lambda manifest, _: manifest["estimator"]["fitted"].update(since_deleted_=1))
    monkeypatch.setattr(PartDictionary, "_revision", 2)
    with pytest.raises(ValueError, match="no release wrote"):
        load(path)
    monkeypatch.setattr(PartDictionary, "_rebuild", lambda self: seen.update(vars(self)), False)
    load(path)
    assert {name for name in seen if name.endswith("_")} == {"comparison_", "weights_"}
    assert_array_equal(seen["weights_"], weights)


def test_a_newer_revision_asks_for_an_upgrade(path):
    rewrite(path, lambda manifest, _: manifest["estimator"].update(revision=99))
    with pytest.raises(ValueError, match=r"revision 99.*Upgrade"):
        load(path)


def test_what_would_not_load_is_not_saved(path):
    model, before = load(path), path.read_bytes()
    model.weights_ = np.append(model.weights_, 1.0)
    with pytest.raises(ValueError, match=r"not saved.*n_types is 9 in .*weights_, but 8"):
        save(model, path)
    assert path.read_bytes() == before
