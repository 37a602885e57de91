"""Every edit to a fitted value that changes its shape or type, or makes it NaN, is refused."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

from skshape import save
from skshape.persistence.encoding import decode
from skshape.persistence.restoring import restore
from tests.figures import flowers
from tests.subjects import ESTIMATORS

VERSION_1 = sorted(Path(__file__).with_name("version_1").glob("*.skshape"))


def unpack(path):
    with zipfile.ZipFile(path) as archive:
        manifest = json.loads(archive.read("model.json"))
        arrays = [np.load(archive.open(f"{at}.npy")) for at in range(manifest["n_arrays"])]
    return manifest["estimator"], arrays


def leaves(node, path=""):
    """Give each fitted array or scalar as (path, container, key), but for lists' middle items."""
    for part in "state", "durable", "fitted", "fields", "items":
        children = node.get(part, {})
        keys = children if isinstance(children, dict) else range(len(children))[-1:]
        for key in keys:
            child = children[key]
            if not isinstance(child, dict) or "at" in child:
                yield f"{path}.{key}", children, key
            elif child["type"] != "objects":
                yield from leaves(child, f"{path}.{key}")


def array_edits(array):
    for axis in np.flatnonzero(array.shape):
        yield f"cut on axis {axis}", np.delete(array, -1, axis)
    yield "given an axis", array[None]
    retyped = {"f": [np.int64, np.float16, np.complex128], "i": [np.float64, np.uint8]}
    retyped |= {"b": [np.uint8], "c": [np.complex64]}
    for dtype in retyped.get(array.dtype.kind, ["V8"]):
        yield f"as {dtype}", np.ones(array.shape, dtype)
    if array.dtype.kind == "f" and array.ndim:
        yield "of the other width", array.astype("f8" if array.itemsize == 4 else "f4")
    if array.dtype.kind in "fc" and array.size:
        poisoned = array.copy()
        poisoned.flat[-1] = np.nan
        yield "with NaN", poisoned


def is_refused(node, arrays):
    try:
        restore(decode(node, arrays))
    except Exception:  # as in `load`, which reports any of them as damage
        return True
    return False


def accepted_edits(path):
    node, arrays = unpack(path)
    assert not is_refused(node, arrays)
    found = list(leaves(node))
    assert len(found) > 5
    for name, container, key in found:
        original = container[key]
        if isinstance(original, dict):
            edits = [
                (edit, original | {"at": -1}, array)
                for edit, array in array_edits(arrays[original["at"]])
            ]
        else:
            edits = [("NaN", float("nan"), None), ("a list", {"type": "list", "items": []}, None)]
        for edit, container[key], array in edits:
            if not is_refused(node, [*arrays, array]):
                yield f"{name} {edit}"
        container[key] = original


@pytest.mark.parametrize("path", VERSION_1, ids=lambda path: path.stem)
def test_edits_to_version_1_are_refused(path):
    assert list(accepted_edits(path)) == []


@pytest.mark.parametrize("subject", ESTIMATORS, ids=lambda subject: subject.name)
def test_edits_to_version_2_are_refused(subject, tmp_path):
    save(subject.make().fit(*flowers(2)), tmp_path / "model")
    assert list(accepted_edits(tmp_path / "model")) == []
