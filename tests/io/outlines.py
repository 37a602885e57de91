"""Outlines to write into tables, placed apart or on top of each other."""

import numpy as np

from skshape import read_shapes
from tests.io.figures import save_text


def flower(index, x=300, n_points=30):
    angles = np.linspace(0, 2 * np.pi, n_points, endpoint=False)
    radii = (40 + 3 * index) * (1 + 0.2 * np.cos((3 + index) * angles))
    return np.column_stack([x + radii * np.cos(angles), 320 + radii * np.sin(angles)]).round(2)


APART = [flower(index, 300 + 200 * index) for index in range(4)]
STACKED = [flower(index) for index in range(4)]


def rows(curve, pattern="{x},{y}", **fields):
    return "".join(
        pattern.format(x=x, y=y, i=i, t=i / 25, **fields) + "\n"
        for i, (x, y) in enumerate(curve.tolist(), start=1)
    )


def long_table(header, keys, curves=APART):
    body = "".join(rows(c, key + ",{x},{y}") for c, key in zip(curves, keys.split(), strict=True))
    return f"{header},x,y\n{body}"


def read(tmp_path, text, name="t.csv", **options):
    return read_shapes(save_text(tmp_path / name, text), **options)
