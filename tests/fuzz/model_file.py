"""Fuzz the model file reader. Only a ValueError that names the file may come out.

Run it with atheris installed: ``python tests/fuzz/model_file.py -max_total_time=600``.
"""

import json
import sys
import tempfile
import zipfile
from pathlib import Path

import atheris

import skshape
from skshape.base import CurveEstimator

with atheris.instrument_imports(include=["skshape.persistence"]):
    from skshape.persistence.archive import load

PATH = Path(tempfile.mkdtemp(), "model")
VALUES = [None, -1, 2**70, 1e999, "", [], {}, *skshape.__all__]
VALUES += ["array", "scalar", "list", "objects", "dict", "random", "record"]


def containers(node):
    if isinstance(node, dict | list) and node:
        yield node
        for child in node.values() if isinstance(node, dict) else node:
            yield from containers(child)


def splice(data, source):
    at = source.ConsumeIntInRange(0, len(data))
    return (
        data[:at]
        + source.ConsumeBytes(source.ConsumeIntInRange(0, 8))
        + data[at + source.ConsumeIntInRange(0, 8) :]
    )


def check(data):
    """Damage a real file: its JSON tree, a member under a correct checksum, or its raw bytes."""
    source, members = atheris.FuzzedDataProvider(data), dict(MEMBERS)
    manifest = json.loads(members["model.json"])
    nodes = list(containers(manifest))
    for _ in range(source.ConsumeIntInRange(0, 3)):
        node = source.PickValueInList(nodes)
        key = source.PickValueInList(list(node if isinstance(node, dict) else range(len(node))))
        node[key] = source.PickValueInList(VALUES)
    members["model.json"] = json.dumps(manifest).encode()
    if source.ConsumeBool():
        name = source.PickValueInList(list(members))
        members[name] = splice(members[name][:128], source) + members[name][128:]
    with zipfile.ZipFile(PATH, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    if source.ConsumeBool():
        PATH.write_bytes(splice(PATH.read_bytes(), source))
    try:
        assert isinstance(load(PATH), CurveEstimator)
    except ValueError as error:
        if str(PATH) not in str(error):
            raise


if __name__ == "__main__":
    skshape.save(skshape.SE3MarkovModel(n_points=4).fit([[[0, 0], [2, 0], [0, 1]]]), PATH)
    with zipfile.ZipFile(PATH) as seed:
        MEMBERS = {name: seed.read(name) for name in seed.namelist()}
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
