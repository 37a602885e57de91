"""
A curve as a sum of shapelets
=============================

The representation of Dubinskiy and Zhu, "A multi-scale generative model for animate shapes and
parts", ICCV 2003. :doc:`/shapelets` follows it equation by equation.
"""

# %%
# The shape script
# ----------------
# A curve is an ellipse plus local lobes. The script shows each lobe at its position and its width.
import matplotlib.pyplot as plt
import numpy as np

from skshape import plot
from skshape.datasets import make_bodies
from skshape.shapelets import find_shapelets

outline = make_bodies(1, n_limbs=5, random_state=3).curves[0]
plot.ShapeScriptDisplay.from_curve(outline)

# %%
# Shapelets are local
# -------------------
# Doubling a shapelet moves one stretch of the curve. Doubling a Fourier harmonic moves all of it.
script = find_shapelets(outline)
curve = script.to_curve(512)
harmonics = np.fft.rfft(curve, axis=0)
harmonics[6] *= 2
edits = {
    "One shapelet doubled": script.scale(np.argsort(script.widths)[10], 2).to_curve(512),
    "One harmonic doubled": np.fft.irfft(harmonics, axis=0),
}

_, axes = plt.subplots(1, 2, figsize=(7, 3.5), sharex=True, sharey=True, layout="constrained")
for ax, (title, edited) in zip(axes, edits.items(), strict=True):
    ax.fill(*curve.T, color="gainsboro")
    ax.fill(*edited.T, fill=False, edgecolor="C3")
    ax.set(title=title, aspect="equal")
    ax.axis("off")
plt.show()
