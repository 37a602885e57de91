"""Why two shapes match."""

from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from skshape.alignment import Alignment, find_alignment
from skshape.alignment.partial.pieces import is_listed_open
from skshape.arrays import Curves, FloatArray
from skshape.curves import as_path, check_curve, check_curves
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


def _with_damage(curve: ArrayLike, closed: bool) -> FloatArray:
    """Give all of a curve that may be a piece, as a path."""
    vertices = check_curve(curve, closed=False)
    return as_path(vertices, closed and not is_listed_open(vertices))


def _matched_paths(alignment: Alignment, closed: bool) -> tuple[FloatArray, FloatArray]:
    """Give the matched points of both curves, on the reference. Those of a stretch stay open."""
    goes_round = closed and alignment.stretch == alignment.reference_stretch == (0, 1)
    moved = alignment.transform(alignment.points)
    return as_path(moved, goes_round), as_path(alignment.reference_points, goes_round)


def _inverse(alignment: Alignment) -> Alignment:
    """Let the curve and the reference change places."""
    distance, points, reference_points, rotation, scale, translation, mirrored, *both = alignment
    motion = rotation.T, 1 / scale, -translation @ rotation / scale
    return Alignment(distance, reference_points, points, *motion, mirrored, both[1], both[0])


class AlignmentDisplay(Display):
    """A curve laid over a reference, with a line between each pair of matched points.

    Parameters
    ----------
    alignment : Alignment
    closed : bool
    paths : pair of ndarray, optional
        All of a piece and all of its reference, to draw behind the stretch that matched.
    """

    def __init__(
        self, alignment: Alignment, closed: bool, paths: tuple[FloatArray, FloatArray] | None = None
    ) -> None:
        self.paths = paths
        self.alignment, self.closed, self.n_dims = alignment, closed, alignment.points.shape[1]

    @classmethod
    def from_curves(
        cls, curve: ArrayLike, reference: ArrayLike, *, ax: Any = None, **options: Any
    ) -> Self:
        """Match two curves, and draw one over the other.

        Parameters
        ----------
        curve, reference : array-like of shape (n_vertices, 2 or 3)
            With ``partial=True``, the curve may be a piece, and is drawn in its place.
        ax : matplotlib Axes, optional
            Where to draw. By default, in a new figure.
        **options
            The parameters of `find_alignment`.

        Returns
        -------
        AlignmentDisplay
        """
        alignment, closed = find_alignment(curve, reference, **options), options.get("closed", True)
        if not options.get("partial"):
            return cls(alignment, closed).plot(ax)
        whole = as_path(check_curve(reference, closed=False), closed)
        return cls(alignment, closed, (_with_damage(curve, closed), whole)).plot(ax)

    def _draw(self, ax: Any) -> list[Any]:
        moved, fixed = _matched_paths(self.alignment, self.closed)
        name = "curve, mirrored" if self.alignment.mirrored else "curve"
        artists = [
            draw_lines(ax, np.stack([moved, fixed], axis=1), colors=GREY, linewidths=0.7),
            draw_lines(ax, [fixed], colors=BLUE, label="reference"),
            draw_lines(ax, [moved], colors=ORANGE, label=name),
        ]
        title = f"Distance {self.alignment.distance:.3f}"
        if self.paths:
            rest = [self.alignment.transform(self.paths[0]), self.paths[1]]
            artists.append(draw_lines(ax, rest, colors=[ORANGE, BLUE], alpha=0.3, zorder=1))
            title += f", on {self.alignment.share:.0%} of the reference"
        ax.set_title(title)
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
    paths : list of list of ndarray, optional
        Where queries are pieces: all of each query and then of its hits, to draw in grey.
    """

    def __init__(
        self,
        alignments: list[list[Alignment]],
        captions: list[list[str]],
        closed: bool,
        paths: list[list[FloatArray]] | None = None,
    ) -> None:
        self.paths = paths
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
        """Search a fitted retriever's gallery for each curve, and draw the hits.

        Parameters
        ----------
        retriever : fitted MahalanobisShapeRetriever
        X : list of array-like of shape (n_vertices, 2 or 3)
            The queries.
        n_neighbors : int, default=5
        ax : matplotlib Axes, optional
            Where to draw. By default, in a new figure.

        Returns
        -------
        RetrievalDisplay
        """
        queries = check_curves(X, closed=False)
        distances, indices = retriever.kneighbors(queries, n_neighbors)
        names = indices if retriever.labels_ is None else retriever.labels_[indices]
        options = shared_parameters(retriever) | {"partial": retriever.partial}
        hits = retriever.curves_[indices]
        return cls.from_hits(queries, hits, distances, names, **options).plot(ax)

    @classmethod
    def from_hits(
        cls,
        queries: list[FloatArray],
        hits: FloatArray,
        distances: FloatArray,
        hit_names: Any,
        **options: Any,
    ) -> Self:
        """Align each query with hits that have been found already, and draw nothing yet.

        Parameters
        ----------
        queries : list of ndarray of shape (n_vertices, n_dims)
        hits : ndarray of shape (n_queries, n_neighbors, n_points, n_dims)
        distances : ndarray of shape (n_queries, n_neighbors)
        hit_names : array-like of shape (n_queries, n_neighbors)
            Written under the hits.
        **options
            The parameters of `find_alignment`.

        Returns
        -------
        RetrievalDisplay
        """
        options.pop("n_jobs", None)
        closed, is_partial, alignments, paths = (
            options.get("closed", True),
            options.get("partial"),
            [],
            [],
        )
        for query, own in zip(queries, hits, strict=True):
            wholes = [as_path(hit, closed) for hit in own]
            if is_partial:
                alignments.append([_inverse(find_alignment(query, w, **options)) for w in wholes])
                paths.append([_with_damage(query, closed), *wholes])
            else:
                alignments.append([find_alignment(whole, query, **options) for whole in wholes])
        captions = [
            ["query", *map("{}\n{:.3f}".format, names, far)]
            for names, far in zip(hit_names, distances, strict=True)
        ]
        return cls(alignments, captions, closed, paths or None)

    def _draw(self, ax: Any) -> list[Any]:
        lines, greys, texts = [], [], []
        for row, (hits, captions) in enumerate(zip(self.alignments, self.captions, strict=True)):
            pairs = [_matched_paths(hit, self.closed) for hit in hits]
            shapes = [pairs[0][1], *(moved for moved, _ in pairs)]
            cells = [(column + 0.3 * (column > 0), -1.4 * row) for column in range(len(shapes))]
            lengths = list(map(len, shapes))
            if self.paths:  # each stretch is moved into its cell together with all of its curve
                query, *wholes = self.paths[row]
                rest = [query, *(hit.transform(w) for hit, w in zip(hits, wholes, strict=True))]
                shapes = [np.vstack(both) for both in zip(shapes, rest, strict=True)]
            for placed, length in zip(into_cells(shapes, cells), lengths, strict=True):
                path = placed[:length]
                greys += [placed[length:]] if self.paths else []
                cuts = np.linspace(0, len(path) - 1, len(COLOURS) + 1).astype(int)
                lines += [path[start : stop + 1] for start, stop in pairwise(cuts)]
            for (x, y), caption in zip(cells, captions, strict=True):
                texts.append(write(ax, x, y - 0.48, caption, width=17, va="top", fontsize=7.5))
        ax.update_datalim([(-0.55, 0.45), (cells[-1][0] + 0.55, cells[-1][1] - 0.95)])
        ax.margins(0)
        behind = [draw_lines(ax, greys, colors=GREY, linewidths=0.8, zorder=1)] if greys else []
        return [draw_lines(ax, lines, colors=COLOURS, linewidths=1.7), *behind, *texts]
