"""
A grammar of bodies and limbs
=============================

The generative model of Dubinskiy and Zhu, "A multi-scale generative model for animate shapes and
parts", ICCV 2003. :doc:`/grammar` gives the method and its accuracy.
"""

# %%
# Shrink to the body
# ------------------
# Curvature flow draws the limbs in until the outline is convex. The stretches that travel farthest
# are the parts.
import matplotlib.pyplot as plt
import numpy as np

from skshape import ShapeGrammar, plot
from skshape.curves import evolve_curve
from skshape.datasets import make_grammar_bodies

curves = make_grammar_bodies(40, n_limbs=(4, 5)).curves
snapshots = evolve_curve(curves[0]).curves

_, ax = plt.subplots(figsize=(4, 4), layout="constrained")
for snapshot, shade in zip(snapshots, np.linspace(0.2, 0.9, len(snapshots)), strict=True):
    ax.fill(*snapshot.T, color=plt.cm.Blues(shade))
ax.set_aspect("equal")
ax.axis("off")

# %%
# A tree of shapelets
# -------------------
# Level 0 draws the body, level 1 adds one shapelet for each part, and level 2 adds the detail.
plot.PartTreeDisplay.from_curve(curves[0])

# %%
# Learn the grammar, and draw from it
# -----------------------------------
grammar = ShapeGrammar(n_part_types=4).fit(curves)
drawn = grammar.sample(7)
plot.ContactSheetDisplay.from_curves(
    [*curves[:7], *drawn], ["given"] * 7 + ["drawn"] * 7, n_columns=7
)
plt.show()
