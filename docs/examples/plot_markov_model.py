"""
A curve as a Markov chain of rigid motions
==========================================

The method of Demisse, Aouada and Ottersten, "Template-based statistical shape modelling on
deformation space", ICIP 2015. :doc:`/markov` follows it equation by equation.
"""

# %%
# Frames and steps
# ----------------
# Each point carries a frame, whose first axis points along the curve. A step is the rigid motion
# from one frame to the next. Steps do not change when the whole curve is moved.
import matplotlib.pyplot as plt
import numpy as np

from skshape import SE3MarkovModel, plot, se3
from skshape.curves import resample
from skshape.datasets import load_glyphs

curves = load_glyphs("S").curves
points = resample(curves[0], 48, closed=True)
frames = se3.curve_to_frames(points, closed=True)
angles = se3.log(se3.frames_to_steps(frames, closed=True))[:, 0]

_, (left, right) = plt.subplots(1, 2, figsize=(8, 3.5), width_ratios=[1, 2], layout="constrained")
left.fill(*points.T, color="gainsboro")
for axis in 0, 1:
    left.quiver(*points.T, *frames[:, :2, axis].T, color=f"C{axis}", scale=14, width=0.008)
left.set_aspect("equal")
left.margins(0.12)
left.axis("off")
right.bar(range(48), np.degrees(angles))
right.set(xlabel="Step", ylabel="Its turn, in degrees")

# %%
# A class's mean and modes
# ------------------------
# The model holds a Karcher mean and a covariance for each step.

# sphinx_gallery_thumbnail_number = 2
model = SE3MarkovModel(n_points=128).fit(curves)
plot.ModesDisplay.from_estimator(model)

# %%
# New shapes
# ----------
plot.SamplesDisplay.from_estimator(model)

# %%
# The path from one shape to another
# ----------------------------------
path = model.geodesic(curves[0], curves[-2], n_steps=7)
plot.ContactSheetDisplay.from_curves(path, n_columns=7)

# %%
# Where a shape is unusual
# ------------------------
# The model of S scores each step of a 5.
plot.UnusualnessDisplay.from_estimator(model, load_glyphs("5").curves[0])
plt.show()
