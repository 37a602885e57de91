"""
A leaf study, from scans to a test
==================================

Do three species differ in the shape of their leaves? This goes from a folder of scans and a table
of plants to a morphospace, a significance test and a cross-validated accuracy.
"""

# %%
# Make some scans
# ---------------
# The leaves are generated: six plants of each species, and a scan of five leaves from each plant.
# With scans of your own, skip this step.
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from PIL import Image, ImageDraw

from skshape import ProcrustesTransformer, plot, read_shapes, stats
from skshape.evaluation import evaluate

rng = np.random.default_rng(0)
# The width of the blade, how far up it is widest, and the depth of its lobes.
SPECIES = {"ovate": [0.3, 0.75, 0.04], "obovate": [0.27, 1.25, 0.06], "lobed": [0.3, 1.1, 0.16]}


def draw_leaf(width, widest, depth):
    along = np.linspace(0, 1, 150)
    blade = width * np.sin(np.pi * along**widest) * (1 + depth * np.cos(9 * np.pi * along))
    side = np.append(0.015 - 0.2j, 0.015 + blade + 1j * along)  # from the foot of the stalk
    leaf = np.append(side, -side[::-1].conj()) - 0.4j
    return leaf + rng.normal(0, 0.08) * leaf.imag**2


temporary = TemporaryDirectory()
folder, plants = Path(temporary.name), []
for species, usual in SPECIES.items():
    for _ in range(6):
        plant, own = f"plant{len(plants)}", usual * rng.lognormal(0, [0.06, 0.06, 0.2])
        scan = Image.new("RGB", (1300, 300), "whitesmoke")
        for x in range(150, 1300, 250):
            leaf = draw_leaf(*own * rng.lognormal(0, [0.06, 0.06, 0.2]))
            leaf = x + 150j - leaf * rng.uniform(150, 190) * np.exp(2j * np.pi * rng.random())
            ImageDraw.Draw(scan).polygon(leaf.view(float).tolist(), fill="darkolivegreen")
        scan.save(folder / f"{plant}.png")
        plants.append({"plant": plant, "species": species})

plt.figure(figsize=(8, 2), layout="constrained")
plt.imshow(scan)
plt.axis("off")

# %%
# Read them
# ---------
# Each leaf becomes an outline. ``join`` matches the table's rows with the scans' names.
leaves = read_shapes(folder).join(pd.DataFrame(plants), on="plant").label_by("species")
temporary.cleanup()
print(leaves.summary())
plot.ContactSheetDisplay.from_curves(leaves.curves, leaves.labels, n_columns=10)

# %%
# See how they vary
# -----------------
# Registration turns every leaf to face the mean. Each point of the morphospace is a shape.

# sphinx_gallery_thumbnail_number = 3
space = ProcrustesTransformer(n_points=128)
features = space.fit_transform(leaves.curves)
plot.MorphospaceDisplay.from_features(space, features, leaves.labels, regions="hull")

# %%
# The grids show where each species departs from the mean of all three.
plot.GroupMeansDisplay.from_features(space, features, leaves.labels)

# %%
# Test the difference
# -------------------
# Leaves of one plant are not independent, so the test permutes whole plants.
stats.procrustes_anova(features, leaves.table, "species", groups="plant").round(3)

# %%
# Identify a new plant
# --------------------
# Cross-validation keeps each plant's leaves in one fold.
result = evaluate(leaves, groups="plant", n_points=[64], mirror=[True], n_folds=3)
print(result.describe())
plot.ConfusionDisplay.from_evaluation(result)
plt.show()
