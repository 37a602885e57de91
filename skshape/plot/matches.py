"""Why two shapes match."""

from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from skshape.alignment import Alignment, find_alignment
from skshape.arrays import Curves, FloatArray
from skshape.curves import as_path, check_curves
from skshape.plot.drawing import (
    BLUE,
    CELL,
    COLOURS,
    GREY,
    ORANGE,
    Display,
    draw_lines,
    into_cells,
    write,
)
from skshape.retrieval import MahalanobisShapeRetriever


def shared_parameters(estimator: Any) -> dict[str, Any]:
    """Give those of an estimator's parameters that say what counts as the same shape."""
    names = "n_points closed align mirror directed normalize_size normalize_rotation n_jobs"
    return {name: getattr(estimator, name) for name in names.split()}


class AlignmentDisplay(Display):
    """A curve laid over a reference, with a line between each pair of matched points.

    Parameters
    ----------
    alignment : Alignment
    closed : bool
    """

    def __init__(self, alignment: Alignment, closed: bool) -> None:
        self.alignment, self.closed, self.n_dims = alignment, closed, alignment.points.shape[1]

    @classmethod
    def from_curves(
        cls, curve: ArrayLike, reference: ArrayLike, *, ax: Any = None, **options: Any
    ) -> Self:
        """Match two curves, with the options of `find_alignment`."""
        return cls(find_alignment(curve, reference, **options), options.get("closed", True)).plot(
            ax
        )

    def _draw(self, ax: Any) -> list[Any]:
        moved, fixed = (
            self.alignment.transform(self.alignment.points),
            self.alignment.reference_points,
        )
        name = "curve, mirrored" if self.alignment.mirrored else "curve"
        artists = [
            draw_lines(ax, np.stack([moved, fixed], axis=1), colors=GREY, linewidths=0.7),
            draw_lines(ax, [as_path(fixed, self.closed)], colors=BLUE, label="reference"),
            draw_lines(ax, [as_path(moved, self.closed)], colors=ORANGE, label=name),
        ]
        ax.set_title(f"Distance {self.alignment.distance:.3f}")
        return [
            *artists,
            ax.legend(frameon=False, ncols=2, loc="upper center", bbox_to_anchor=(0.5, 0)),
        ]


class RetrievalDisplay(Display):
    """Each query beside its hits, turned to face it. Stretches of one colour match.

    Parameters
    ----------
    alignments : list of list of Alignment
        Of each hit, with its query as the reference.
    captions : list of list of str
        For each query, its own and then its hits'.
    closed : bool
    """

    def __init__(
        self, alignments: list[list[Alignment]], captions: list[list[str]], closed: bool
    ) -> None:
        self.alignments, self.captions, self.closed = alignments, captions, closed
        self.figsize = (1.35 * CELL * (len(alignments[0]) + 1.3), 1.9 * CELL * len(alignments))

    @classmethod
    def from_estimator(
        cls,
        retriever: MahalanobisShapeRetriever,
        X: Curves,
        n_neighbors: int = 5,
        *,
        ax: Any = None,
    ) -> Self:
        """Search a fitted retriever's gallery for each curve."""
        queries = check_curves(X, closed=False)
        distances, indices = retriever.kneighbors(queries, n_neighbors)
        names = indices if retriever.labels_ is None else retriever.labels_[indices]
        options = shared_parameters(retriever)
        return cls.from_hits(queries, retriever.curves_[indices], distances, names, **options).plot(
            ax
        )

    @classmethod
    def from_hits(
        cls,
        queries: list[FloatArray],
        hits: FloatArray,
        distances: FloatArray,
        hit_names: Any,
        **options: Any,
    ) -> Self:
        """Align each query's hits, with the options of `find_alignment`, and draw nothing yet."""
        options.pop("n_jobs", None)
        alignments = [
            [find_alignment(as_path(hit, options["closed"]), query, **options) for hit in own]
            for query, own in zip(queries, hits, strict=True)
        ]
        captions = [
            ["query", *map("{}\n{:.3f}".format, names, far)]
            for names, far in zip(hit_names, distances, strict=True)
        ]
        return cls(alignments, captions, options["closed"])

    def _draw(self, ax: Any) -> list[Any]:
        lines, texts = [], []
        for row, (hits, captions) in enumerate(zip(self.alignments, self.captions, strict=True)):
            shapes = [hits[0].reference_points, *(hit.transform(hit.points) for hit in hits)]
            cells = [(column + 0.3 * (column > 0), -1.4 * row) for column in range(len(shapes))]
            for path in into_cells([as_path(shape, self.closed) for shape in shapes], cells):
                cuts = np.linspace(0, len(path) - 1, len(COLOURS) + 1).astype(int)
                lines += [path[start : stop + 1] for start, stop in pairwise(cuts)]
            for (x, y), caption in zip(cells, captions, strict=True):
                texts.append(write(ax, x, y - 0.48, caption, width=17, va="top", fontsize=7.5))
        ax.update_datalim([(-0.55, 0.45), (cells[-1][0] + 0.55, cells[-1][1] - 0.95)])
        ax.margins(0)
        return [draw_lines(ax, lines, colors=COLOURS, linewidths=1.7), *texts]
