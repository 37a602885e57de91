"""
Find look-alikes
================

Search a gallery of letters for the nearest shapes, see which stretches match, and notice a query
that has no match. :doc:`/retrieval` has the options.
"""

# %%
# Search
# ------
# The gallery has no labels. The queries come from fonts that it lacks, and are turned at random.
# Stretches of one colour match.
import matplotlib.pyplot as plt
import numpy as np
from scipy.stats import special_ortho_group

from skshape import MahalanobisShapeRetriever, plot
from skshape.datasets import load_glyphs

letters = load_glyphs("AEGKRSW")
gallery, unseen = letters[::2], letters[1::2]
turns = special_ortho_group.rvs(2, size=4, random_state=0)
queries = [curve @ turn for curve, turn in zip(unseen.curves[23::10], turns, strict=False)]

retriever = MahalanobisShapeRetriever().fit(gallery.curves)
plot.RetrievalDisplay.from_estimator(retriever, queries)

# %%
# See one match point by point
# ----------------------------
_, indices = retriever.kneighbors(queries, n_neighbors=5)
plot.AlignmentDisplay.from_curves(queries[0], gallery.curves[indices[0, -1]])

# %%
# Notice a stranger
# -----------------
# A search always returns something. ``novelty`` is near 1 when even the nearest shape is far away.
_, ax = plt.subplots(figsize=(6, 3), layout="constrained")
novelties = [retriever.novelty(each.curves) for each in (unseen, load_glyphs("JTX"))]
ax.hist(novelties, np.linspace(0, 1, 11), label=["Known letters", "J, T and X"])
ax.set(xlabel="Novelty", ylabel="Queries")
ax.legend()
plt.show()
