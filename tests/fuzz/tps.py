"""Fuzz the TPS parser. Only a clear ValueError may come out, and curves must be finite.

Run it with atheris installed: ``python tests/fuzz/tps.py -max_total_time=600``.
"""

import re
import sys
import warnings

import atheris
import numpy as np

import skshape.io  # noqa: F401  (imported first, so that only the parser is instrumented)

with atheris.instrument_imports(include=["skshape.io.formats.tps"]):
    from skshape.io.formats.tps import parse_tps

WORDS = [
    *("LM=0\n", "LM=2\n", "LM3=1\n", "CURVES=1\n", "CURVES=2\n", "OUTLINES=1\n", "POINTS=0\n"),
    *("POINTS=1\n", "POINTS=3\n", "SCALE=", "ID=", "IMAGE=", "COMMENT=skshape {", '"name":'),
    *("}", "\n", "\r", " ", ",", "-1 -1\n", "0 0\n", "1 2\n", "3,5 4\n", "1 2 3\n", "NA", "9e99"),
    "LM=20\n" + "".join(f"{x} {x * x}\n" for x in range(19)),
]


def check(data):
    # High bytes stand for whole words, so that mutations get past the keywords.
    text = "".join(chr(byte) if byte < 128 else WORDS[byte % len(WORDS)] for byte in data[1:])
    if data[:1] < b"\x20":
        text = data[1:].decode(errors="replace")
    try:
        contents = parse_tps(text)
    except ValueError as error:
        if not re.match(r"line \d+: |it has ", str(error)):
            raise
        return
    for found in contents.objects:
        assert found.vertices.shape[1] in (2, 3)
        assert np.isfinite(found.vertices).all()


if __name__ == "__main__":
    warnings.simplefilter("error", RuntimeWarning)
    check(b"\xff" + ("LM=20\n" + "".join(f"{x} 0\n" for x in range(20))).encode())  # compiles
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
