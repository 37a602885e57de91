"""
Fibres in space
===============

Open curves in space need only ``closed=False``. This tells three bundles apart by shape alone, and
finds the mean of each. Two are mirror images. :doc:`/fibres` has the options.
"""

# %%
# Three bundles
# -------------
import matplotlib.pyplot as plt
import numpy as np
from scipy.stats import special_ortho_group
from sklearn.model_selection import cross_val_score

from skshape import SE3MarkovClassifier, SE3MarkovModel

rng = np.random.default_rng(0)
TURNS = {"arch": 0.5, "right-handed": 1.5, "left-handed": -1.5}


def draw_fibre(turns):
    along = np.linspace(0, 1, 60)
    angles = 2 * np.pi * turns * rng.normal(1, 0.06) * along
    fibre = np.column_stack([np.cos(angles), np.sin(angles), 2 * abs(turns) * along])
    return fibre * rng.normal(1, 0.08, 3) + rng.normal(0, 0.01, fibre.shape).cumsum(axis=0)


def show(curves_of, **style):
    _, axes = plt.subplots(1, 3, figsize=(9, 3.6), subplot_kw={"projection": "3d"})
    for index, (ax, name) in enumerate(zip(axes, TURNS, strict=True)):
        for curve in curves_of[name]:
            ax.plot(*curve.T, color=f"C{index}", **style)
        ax.set(title=name, xticklabels=[], yticklabels=[], zticklabels=[], aspect="equal")


bundles = {name: [draw_fibre(turns) for _ in range(24)] for name, turns in TURNS.items()}
show(bundles, linewidth=0.8, alpha=0.6)

# %%
# Classify in any pose
# --------------------
# Each fibre is turned at random, and half are reversed. With ``mirror=True`` the two helices count
# as one shape, so the classifier can only guess between them.
y = np.repeat(list(bundles), 24)
X = [
    fibre[:: rng.choice([1, -1])] @ special_ortho_group.rvs(3, random_state=rng)
    for bundle in bundles.values()
    for fibre in bundle
]
for mirror in False, True:
    scores = cross_val_score(SE3MarkovClassifier(closed=False, mirror=mirror), X, y, cv=3)
    print(f"mirror={mirror}: {scores.mean():.0%}")

# %%
# Mean fibres
# -----------
models = {name: SE3MarkovModel(closed=False).fit(bundle) for name, bundle in bundles.items()}
show({name: [model.mean_shape_] for name, model in models.items()}, linewidth=3)
plt.show()
