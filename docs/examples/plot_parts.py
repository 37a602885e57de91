"""
Count, measure and sort limbs
=============================

Find the limbs of outlines, measure them, edit them, and learn their types. :doc:`/parts` describes
the measurements.
"""

# %%
# The parts of one outline
# ------------------------
import matplotlib.pyplot as plt

from skshape import PartDictionary
from skshape.datasets import make_grammar_bodies
from skshape.parts import find_parts

curves = make_grammar_bodies(40).curves
tree = find_parts(curves[0])
tree.to_frame()[["length", "width", "area", "angle"]].round(2)

# %%
# Edit one
# --------
# The rest of the outline does not move.
edits = {"As found": tree.curve, "One removed": tree.remove(0), "One grown": tree.scale(0, 1.6)}
_, axes = plt.subplots(1, 3, figsize=(8, 3), sharex=True, sharey=True, layout="constrained")
for ax, (title, curve) in zip(axes, edits.items(), strict=True):
    ax.fill(*curve.T, color="slategrey")
    ax.set(title=title, aspect="equal")
    ax.axis("off")

# %%
# Learn types of parts
# --------------------
# The generator draws fingers, spikes, clubs and hooks. The dictionary finds types without labels,
# and each has a colour here.

# sphinx_gallery_thumbnail_number = 2
dictionary = PartDictionary(n_part_types=4).fit(curves)

_, axes = plt.subplots(2, 4, figsize=(8, 4.5), layout="constrained")
for ax, tree in zip(axes.flat, dictionary.parse(curves[:8]), strict=True):
    ax.fill(*tree.curve.T, color="lightgrey")
    for part, kind in zip(tree.parts, tree.types, strict=True):
        ax.fill(*part.to_curve().T, color=f"C{kind}")
    ax.set_aspect("equal")
    ax.axis("off")

# %%
# The mean part of each type, and its share of all the parts:
_, axes = plt.subplots(1, 4, figsize=(8, 1.8), sharex=True, sharey=True, layout="constrained")
for kind, ax in enumerate(axes):
    ax.fill(*dictionary.prototypes_[kind].T, color=f"C{kind}")
    ax.set(title=f"{dictionary.weights_[kind]:.0%}", aspect="equal")
    ax.axis("off")
plt.show()
