"""Draw the README's picture: ``python docs/picture.py``."""

from pathlib import Path

from matplotlib.figure import Figure

from skshape import MahalanobisShapeRetriever, SE3MarkovModel, plot
from skshape.datasets import load_glyphs

glyphs = load_glyphs("GKRS")
figure = Figure(figsize=(11, 2.5), layout="constrained")
search, modes = figure.subplots(1, 2, width_ratios=[1.1, 1])
retriever = MahalanobisShapeRetriever(n_points=128).fit(glyphs.curves[::2], glyphs.labels[::2])
plot.RetrievalDisplay.from_estimator(
    retriever, glyphs.curves[27:28] + glyphs.curves[11:12], ax=search
)
model = SE3MarkovModel(n_points=128).fit(glyphs.curves[40:60])
plot.ModesDisplay.from_estimator(model, 2, ax=modes)
search.set_title("Find look-alikes, and see which stretches match", fontsize=10)
modes.set_title("See a class's mean, and how it varies", fontsize=10)
figure.savefig(Path(__file__).with_suffix(".png"), dpi=90)
