"""Reading, beside OpenCV and pandas: ``python -m benchmarks.reading [SECTION ...]``."""

import resource
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from PIL import Image
from scipy.spatial import KDTree

from benchmarks.data import SHARED, load
from benchmarks.measure import best_time, print_table, run_sections
from skshape.io import read_shapes, write_shapes

IMAGES = SHARED / "data" / "mpeg7_images"


def decode_only():
    for path in sorted(IMAGES.iterdir()):
        with Image.open(path) as image:
            image.load()


def trace_with_opencv():
    outlines = []
    for path in sorted(IMAGES.iterdir()):
        with Image.open(path) as image:
            mask = (np.asarray(image.convert("L")) > 127).view(np.uint8)
        contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
        outlines.append(max(contours, key=cv2.contourArea))
    return outlines


def folder_rows():
    peer = best_time(trace_with_opencv)
    yield "Pillow and OpenCV", peer, 1.0
    for name, function in [
        ("Pillow's decoding alone", decode_only),
        ("read_shapes", partial(read_shapes, IMAGES)),
        ("read_shapes, n_jobs=2", partial(read_shapes, IMAGES, n_jobs=2)),
    ]:
        seconds = best_time(function)
        yield name, seconds, seconds / peer


def agreement_rows():
    shapes = read_shapes(IMAGES)
    curves, names = load("mpeg7", "names")
    expected = {Path(name).stem.lower(): curve for curve, name in zip(curves, names, strict=True)}
    distances = []
    for curve, name in zip(shapes.curves, shapes.names, strict=True):
        other = expected[Path(name).stem.lower()]
        distances.append(
            max(KDTree(a).query(b)[0].max() for a, b in [(curve, other), (other, curve)])
        )
    yield len(shapes), len(set(shapes.labels)), float(np.median(distances)), float(max(distances))


def label_rows():
    rows, columns = np.ogrid[-9.5:10, -9.5:10]
    disc = np.hypot(rows, columns) < 8
    for side in (25, 50, 100, 200):
        labels = np.kron(np.arange(1, side**2 + 1, dtype=np.int32).reshape(side, side), disc)
        seconds = best_time(partial(read_shapes, labels))
        yield side**2, seconds, 1e6 * seconds / side**2


def outline_rows():
    angles = np.linspace(0, 2 * np.pi, 1_000_000, endpoint=False)
    outline = np.column_stack([np.cos(angles), np.sin(angles)])
    with tempfile.TemporaryDirectory() as folder:
        for suffix in ("csv", "tps", "svg"):
            path = Path(folder, f"outline.{suffix}")
            writing = best_time(partial(write_shapes, path, [outline]), repeats=1)
            yield suffix, writing, best_time(partial(read_shapes, path), repeats=1)


def write_long_table(path, n_curves):
    angles = np.linspace(0, 2 * np.pi, 200, endpoint=False)
    with open(path, "w") as file:
        file.write("image,id,species,x,y\n")
        for index in range(n_curves):
            radii = 30 + 5 * np.cos(3 * angles + index)
            points = 100 + radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
            start = f"plate_{index // 50}.tif,{index % 50},species {index % 7}"
            file.writelines(f"{start},{x!r},{y!r}\n" for x, y in points.tolist())


def split_with_pandas(path):
    table = pd.read_csv(path)
    return [rows[["x", "y"]].to_numpy() for _, rows in table.groupby(["image", "id"], sort=False)]


def measure_in_this_process(read, path):
    seconds = best_time(partial(read, path), repeats=1)
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def table_rows(n_curves=25_000):
    with tempfile.TemporaryDirectory() as folder:
        write_long_table(path := Path(folder, "long.csv"), n_curves)
        for name, read in [("pandas and groupby", split_with_pandas), ("read_shapes", read_shapes)]:
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                yield name, *pool.submit(measure_in_this_process, read, path).result()


def folder_section():
    cv2.setNumThreads(1)
    print_table("The 1,400 MPEG-7 images", ["Reader", "Seconds", "Ratio"], folder_rows())


def agreement_section():
    header = ["Curves", "Classes", "Median, pixels", "Largest, pixels"]
    print_table("Hausdorff distance to outlines through pixel centres", header, agreement_rows())


def labels_section():
    print_table("Label images", ["Objects", "Seconds", "Microseconds each"], label_rows())


def outline_section():
    print_table("A million vertices", ["Format", "Write, s", "Read, s"], outline_rows())


def table_section():
    print_table("A CSV of five million rows", ["Reader", "Seconds", "Peak, GB"], table_rows())


if __name__ == "__main__":
    run_sections(folder_section, agreement_section, labels_section, outline_section, table_section)
