"""
Identify and restore broken points
==================================

Train on whole stone points. Then classify broken ones, and draw what is probably missing.
:doc:`/fragments` says how small a piece can be.
"""

# %%
# Whole points
# ------------
# Each is generated from the corners of one side of its type, from the base to the tip.
import matplotlib.pyplot as plt
import numpy as np
from scipy.ndimage import gaussian_filter1d

from skshape import SE3MarkovClassifier, SE3MarkovModel, plot
from skshape.curves import resample

rng = np.random.default_rng(0)
TYPES = {
    "leaf": [[0, 0], [1.3, 1], [2.2, 3.5], [1.6, 7], [0, 10]],
    "stemmed": [[0, 0], [0.9, 0], [0.9, 2.4], [2.8, 2.6], [1.8, 6.5], [0, 10]],
    "barbed": [[0, 0], [0.7, 0.2], [0.9, 2.6], [3.2, 0.8], [2, 5.5], [0, 10]],
    "hollow": [[0, 2.2], [1.3, 1.7], [2.6, 0], [2.3, 5], [0, 10]],
}


def knap(kind):
    side = TYPES[kind] * rng.lognormal(0, 0.08, 2) + rng.normal(0, 0.1, np.shape(TYPES[kind]))
    outline = resample(np.vstack([side, side[-2:0:-1] * [-1, 1]]), 200, closed=True)
    return gaussian_filter1d(outline + rng.normal(0, 0.04, (200, 2)), 1.5, axis=0, mode="wrap")


y = np.repeat(list(TYPES), 15)
X = [knap(kind) for kind in y]
plot.ContactSheetDisplay.from_curves(X, y, n_columns=10)

# %%
# Classify pieces
# ---------------
# New points lose their tip or one side. A piece is a closed outline, as it would be traced from a
# photograph, and its break is not marked.
kinds = list(TYPES) * 2
wholes = [knap(kind) for kind in kinds]
pieces = [whole[whole[:, 1] < 6] for whole in wholes[:4]]
pieces += [whole[whole @ [1, -0.1] < 1] for whole in wholes[4:]]

predicted = SE3MarkovClassifier(partial=True).fit(X, y).predict(pieces)
print(f"{np.sum(predicted == kinds)} of {len(kinds)} are right")

# %%
# Restore them
# ------------
# The model of the predicted type completes each piece, in the piece's own coordinates.

# sphinx_gallery_thumbnail_number = 2
models = {kind: SE3MarkovModel().fit(np.array(X)[y == kind]) for kind in TYPES}

figure, axes = plt.subplots(2, 4, figsize=(8, 6), layout="constrained")
for ax, piece, whole, kind in zip(axes.flat, pieces, wholes, predicted, strict=True):
    [restored] = models[kind].complete([piece])
    ax.fill(*restored.T, color="moccasin", label="Restored")
    ax.fill(*piece.T, color="slategrey", label="Piece")
    ax.fill(*whole.T, fill=False, linestyle=":", label="Before it broke")
    ax.set(title=kind, aspect="equal")
    ax.axis("off")
figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=3)
plt.show()
