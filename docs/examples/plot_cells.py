"""
Cells from label images
=======================

A segmentation program, such as Cellpose, gives an image in which each cell has its own number. This
reads such images, measures the cells, and asks whether shape tells the treatments apart.
"""

# %%
# Make label images
# -----------------
# The outlines are real: mouse osteosarcoma cells from Ashok Prasad's lab, untreated or given one of
# two drugs that act on the cytoskeleton. Here 48 of each are painted into one image.
import matplotlib.pyplot as plt
import numpy as np
from PIL import Image, ImageDraw
from sklearn.metrics import ConfusionMatrixDisplay
from sklearn.model_selection import cross_val_predict

from skshape import SE3MarkovClassifier, measure_shapes, read_shapes
from skshape.datasets import load_cells

source = load_cells()


def paint(outlines):
    image = Image.new("I", (8 * 260, 6 * 260))
    for index, outline in enumerate(outlines):
        centre = 130 + 260 * np.array([index % 8, index // 8])
        outline = outline - (outline.min(axis=0) + outline.max(axis=0)) / 2 + centre
        ImageDraw.Draw(image).polygon(outline.ravel().tolist(), fill=index + 1)
    return np.asarray(image)


fits = np.array([np.ptp(curve, axis=0).max() < 250 for curve in source.curves])
images = {
    name: paint(source[fits & (source.labels == f"dunn-{name}")].curves[:48])
    for name in ("control", "cytd", "jasp")
}

_, axes = plt.subplots(1, 3, figsize=(10, 2.9), layout="constrained")
for ax, (name, image) in zip(axes, images.items(), strict=True):
    ax.imshow(np.ma.masked_equal(image, 0) % 10, cmap="tab10", interpolation="nearest")
    ax.set(title=name, xticks=[], yticks=[])

# %%
# Read and measure
# ----------------
# `~skshape.read_shapes` takes arrays, files or a whole folder.

# sphinx_gallery_thumbnail_number = 2
cells = {name: read_shapes(image, objects="labels") for name, image in images.items()}

_, ax = plt.subplots(figsize=(6, 4), layout="constrained")
for name, shapes in cells.items():
    ax.scatter("area", "solidity", data=measure_shapes(shapes), label=name, alpha=0.7)
ax.set(xlabel="Area, in pixels", ylabel="Solidity", xscale="log")
ax.legend()

# %%
# Classify
# --------
# Size is part of the effect, so it is kept. These cells were painted one by one, so plain folds
# will do. Cells that were photographed together belong in one fold: see :doc:`/evaluation`.
X = [curve for shapes in cells.values() for curve in shapes.curves]
y = [name for name, shapes in cells.items() for _ in shapes.curves]
predicted = cross_val_predict(SE3MarkovClassifier(mirror=True, normalize_size=False), X, y, cv=3)

print(f"Accuracy: {np.mean(predicted == y):.0%}")
ConfusionMatrixDisplay.from_predictions(y, predicted, cmap="Blues", colorbar=False)
plt.show()
