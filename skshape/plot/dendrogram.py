"""A tree of shapes, with their outlines at its tips."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike
from scipy.cluster import hierarchy

from skshape.arrays import FloatArray
from skshape.curves import as_path
from skshape.parameters import check_count
from skshape.plot.drawing import BLUE, INK, draw_lines, into_cells, write
from skshape.plot.legends import wrap
from skshape.plot.spaces import SpaceDisplay, class_means
from skshape.stats.terms import averaging

MAX_LEAVES = 10_000  # the distances between them take 400 MB
_ROW, _TREE = 0.45, 9.0  # inches for each tip, and the tree's depth in rows
_NAME_WIDTH = 40


class DendrogramDisplay(SpaceDisplay):
    """Specimens or class means joined by hierarchical clustering, each drawn at its tip.

    Parameters
    ----------
    linkage : ndarray of shape (n_tips - 1, 4)
        As from `scipy.cluster.hierarchy.linkage`.
    shapes : ndarray of shape (n_tips, n_points, n_dims)
    names : sequence of str
    closed : bool

    Examples
    --------
    >>> from skshape import ProcrustesTransformer
    >>> from skshape.datasets import load_glyphs
    >>> letters = load_glyphs("CGPR")
    >>> space = ProcrustesTransformer().fit(letters.curves)
    >>> DendrogramDisplay.from_estimator(space, letters.curves, letters.labels).names
    ['C', 'G', 'P', 'R']
    """

    def __init__(
        self, linkage: FloatArray, shapes: FloatArray, names: Sequence[str], closed: bool
    ) -> None:
        self.linkage, self.shapes, self.names, self.closed = linkage, shapes, names, closed
        self._margin = 1.5 + 0.17 * min(max(map(len, names)), _NAME_WIDTH)
        self.figsize = (_ROW * (_TREE + self._margin) + 0.3, _ROW * len(names) + 0.8)

    @classmethod
    def from_features(
        cls,
        transformer: Any,
        features: ArrayLike,
        y: ArrayLike | None = None,
        *,
        names: ArrayLike | None = None,
        method: str = "average",
        max_tips: int = 40,
        ax: Any = None,
    ) -> Self:
        """Cluster features that a transformer gave.

        Parameters
        ----------
        transformer : fitted transformer
            Its ``inverse_transform`` draws the shapes.
        features : array-like of shape (n_curves, n_features)
        y : array-like of shape (n_curves,), optional
            If given, the tips are the classes' means.
        names : array-like of shape (n_curves,), optional
            What the specimens are called, in place of their indices.
        method : str, default="average"
            Any method of `scipy.cluster.hierarchy.linkage`. The default is UPGMA.
        max_tips : int, default=40
            With more specimens than this, the smallest branches are each drawn as their mean.
        ax : matplotlib Axes, optional

        Returns
        -------
        DendrogramDisplay
        """
        vectors: FloatArray = np.asarray(features, dtype=np.float64)
        titles = np.arange(len(vectors)) if names is None else np.asarray(names)
        if len(titles) != len(vectors):
            raise ValueError(f"There are {len(vectors)} curves, but {len(titles)} names.")
        if y is not None:
            titles, vectors = class_means(vectors, y)
        if not 2 <= len(vectors) <= MAX_LEAVES:
            raise ValueError(
                f"A dendrogram joins 2 to {MAX_LEAVES:,} shapes; got {len(vectors):,}. With more, "
                "pass as y the labels from KMeans, and their means are joined."
            )
        linkage, tips = hierarchy.linkage(vectors, method), list(map(str, titles))
        if y is None and len(vectors) > check_count(max_tips, "max_tips", 2):
            linkage, codes = _keep_top(linkage, max_tips)
            _, first, counts = np.unique(codes, return_index=True, return_counts=True)
            tips = [
                tips[i] if n == 1 else f"mean of {n}" for i, n in zip(first, counts, strict=True)
            ]
            vectors = averaging(codes) @ vectors
        shapes = transformer.inverse_transform(vectors)
        return cls(linkage, shapes, tips, transformer.comparison_.closed).plot(ax)

    def _draw(self, ax: Any) -> list[Any]:
        tree = hierarchy.dendrogram(self.linkage, no_plot=True)
        depth = self.linkage[:, 2].max() or 1.0
        # SciPy puts the tips at 5, 15, 25 and so on.
        x, y = -_TREE * np.array(tree["dcoord"]) / depth, 0.5 - np.array(tree["icoord"]) / 10
        paths = [as_path(self.shapes[tip], self.closed) for tip in tree["leaves"]]
        outlines = into_cells(paths, [(0.6, -row) for row in range(len(paths))], 0.9)
        artists = [
            draw_lines(ax, outlines, colors=BLUE),
            draw_lines(ax, np.stack([x, y], axis=-1), colors=INK, linewidths=0.9),
        ]
        for row, tip in enumerate(tree["leaves"]):
            name = wrap(self.names[tip], _NAME_WIDTH)
            artists.append(write(ax, 1.25, -row, name, width=_NAME_WIDTH, ha="left", fontsize=9))
        ticks = [tick for tick in MaxNLocator(5).tick_values(0, depth) if tick <= depth]
        ax.set_axis_on()
        ax.set_xticks(-_TREE * np.array(ticks) / depth, [f"{tick:g}" for tick in ticks])
        ax.set(xlim=(-_TREE - 0.2, self._margin), ylim=(0.4 - len(paths), 0.6), yticks=[])
        ax.set_xlabel("Distance")
        ax.spines[["left", "top", "right"]].set_visible(False)
        ax.spines["bottom"].set_bounds(-_TREE, 0)
        return artists


def _keep_top(linkage: FloatArray, n_tips: int) -> tuple[FloatArray, np.ndarray]:
    """Give the last merges as a tree of their own, and the tip that each specimen falls under."""
    top, nodes = linkage[1 - n_tips :].copy(), hierarchy.to_tree(linkage, rd=True)[1]
    ids, renumbered = np.unique(top[:, :2].astype(int), return_inverse=True)
    top[:, :2] = renumbered.reshape(-1, 2)
    codes, counts = np.empty(len(linkage) + 1, dtype=int), [1] * n_tips
    for tip, node in enumerate(ids[:n_tips]):
        codes[nodes[node].pre_order()] = tip
    for left, right in renumbered.reshape(-1, 2):
        counts.append(counts[left] + counts[right])
    top[:, 3] = counts[n_tips:]
    return top, codes
