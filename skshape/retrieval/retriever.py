"""Search a gallery of shapes."""

from collections.abc import Hashable, Iterator
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_matrix
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from skshape.alignment.comparison import Comparison
from skshape.alignment.correspondence import Readings
from skshape.alignment.evidence import order_in_turn
from skshape.alignment.views import Views
from skshape.arrays import Curves, FloatArray, IntArray, Seed
from skshape.base import AligningEstimator, check_labels
from skshape.markov.mixture import Mixture
from skshape.markov.model import fit_class_models
from skshape.metrics import mean_average_precision
from skshape.parameters import check_count, check_option
from skshape.retrieval.gallery import enter_curves, find_nearest, link_gallery, without_own
from skshape.retrieval.metric import Entries, fit_metric
from skshape.retrieval.search import LARGEST_EXACT, least
from skshape.threads import batches

_MOST_TO_LEARN_FROM = 3000
_MOST_TO_COMPARE_WITH = 200  # gallery items, in `novelty`


class MahalanobisShapeRetriever(AligningEstimator):
    """Find the shapes in a gallery that are most like a query.

    The distance joins elastic costs with a Mahalanobis distance between vectors of log costs,
    which `fit` learns, with labels or without. Up to 2,000 shapes are all matched; in a larger
    gallery the embedding gives a shortlist.

    Parameters
    ----------
    n_points, closed, align, mirror, directed, normalize_size, normalize_rotation, n_jobs
        As in `pairwise_shape_distances`.
    rerank : {None, "diffusion"}, default=None
        Diffusion follows chains of look-alikes through the gallery, and suits classes of ten
        members or more. Without it, a distance depends on two shapes and the metric alone.
    random_state : int, RandomState or None, default=0
        Draws the curves and descriptors that costs are measured to.

    Attributes
    ----------
    n_samples_fit_ : int
        The size of the gallery.
    labels_ : ndarray of shape (n_gallery,) or None
    curves_ : ndarray of shape (n_gallery, n_points, n_dims)
        The gallery as it was sampled, centred.
    models_ : dict
        An `SE3MarkovModel` for each label given to `fit`.

    Examples
    --------
    >>> from skshape.datasets import load_glyphs
    >>> glyphs = load_glyphs("AGS")
    >>> retriever = MahalanobisShapeRetriever().fit(glyphs.curves[1:])
    >>> distances, indices = retriever.kneighbors(glyphs.curves[:1], n_neighbors=3)
    >>> glyphs.labels[1:][indices].tolist()
    [['A', 'A', 'A']]
    """

    def __init__(
        self,
        *,
        n_points: int = 64,
        closed: bool = True,
        align: str | None = "elastic",
        mirror: bool = False,
        directed: bool = False,
        normalize_size: bool = True,
        normalize_rotation: bool = True,
        rerank: str | None = None,
        random_state: Seed = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_points = n_points
        self.closed = closed
        self.align = align
        self.mirror = mirror
        self.directed = directed
        self.normalize_size = normalize_size
        self.normalize_rotation = normalize_rotation
        self.rerank = rerank
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Curves, y: ArrayLike | None = None) -> Self:
        """Learn the metric, from up to 3,000 of the curves, and make them all the gallery."""
        check_option(self.rerank, "rerank", (None, "diffusion"))
        curves, comparison = self._check_training(X)
        labels, rng = _labels_of(y, curves), check_random_state(self.random_state)
        classes, encoded = np.unique(
            np.zeros(len(curves)) if y is None else labels, return_inverse=True
        )
        chosen = np.sort(order_in_turn(encoded, rng)[: max(_MOST_TO_LEARN_FROM, len(classes))])
        views = Views.of([curves[index] for index in chosen], comparison, self.n_jobs)
        metric, gallery = fit_metric(views, encoded[chosen], comparison, rng, self.n_jobs)
        if len(chosen) < len(curves):
            gallery = enter_curves(curves, metric, comparison, self.n_jobs)
        models = {}
        if y is not None:
            readings = Readings.of(views.samples, comparison)
            fitted = fit_class_models(readings, encoded[chosen], self.get_params())
            models = dict(zip(classes.tolist(), fitted, strict=True))
        self._set_gallery(gallery, labels, comparison)
        self.metric_, self.models_ = metric, models
        return self._set_fitted(comparison, curves[0].shape[1])

    def index(self, X: Curves, y: ArrayLike | None = None) -> Self:
        """Replace the gallery, and keep the metric."""
        curves = self._check_new(X)
        labels = _labels_of(y, curves)
        return self._set_gallery(self._enter(curves), labels, self.comparison_)

    def add(self, X: Curves, y: ArrayLike | None = None) -> Self:
        """Extend the gallery, and keep the metric. With diffusion the graph is built again."""
        curves = self._check_new(X)
        labels = _joined_labels(self.labels_, _labels_of(y, curves))
        gallery = Entries.join([self.gallery_, self._enter(curves)])
        return self._set_gallery(gallery, labels, self.comparison_)

    def _enter(self, curves: list[FloatArray]) -> Entries:
        return enter_curves(curves, self.metric_, self.comparison_, self.n_jobs)

    def _set_gallery(self, gallery: Entries, labels: Any, comparison: Comparison) -> Self:
        check_option(self.rerank, "rerank", (None, "diffusion"))
        graph = link_gallery(gallery, comparison, self.n_jobs) if self.rerank else None
        self.gallery_, self.labels_, self.graph_ = gallery, labels, graph
        self.__dict__.pop("_usual_distances", None)
        return self

    @property
    def n_samples_fit_(self) -> int:
        return len(self.gallery_.sizes)

    @property
    def curves_(self) -> FloatArray:
        return self.gallery_.samples.in_input_coordinates()

    def _check_depth(self, n_neighbors: int, *, leave_out: bool) -> int:
        check_is_fitted(self)
        count, most = check_count(n_neighbors, "n_neighbors"), self.n_samples_fit_ - leave_out
        if count > most:
            others = " other" if leave_out else ""
            raise ValueError(
                f"n_neighbors is {count}, but the gallery has only {most}{others} shapes."
            )
        return count

    def kneighbors(
        self,
        X: Curves | None = None,
        n_neighbors: int = 10,
        return_distance: bool = True,
        *,
        under_class: Hashable | None = None,
    ) -> Any:
        """Give ``(distances, indices)`` of each query's nearest gallery items, nearest first.

        Parameters
        ----------
        X : list of curves, optional
            By default the gallery, with each item left out of its own list.
        n_neighbors : int, default=10
        return_distance : bool, default=True
            If False give the indices alone, as scikit-learn's neighbours do.
        under_class : label, optional
            Rank instead by the paper's equation 16, under this class's model.
        """
        count = self._check_depth(n_neighbors, leave_out=X is None) + (X is None)
        if under_class is not None:
            found = self._nearest_under(self._mixture(under_class), X, count)
        else:
            if self.rerank and self.graph_ is None:
                raise ValueError("rerank was set after fit. Call index or fit to build the graph.")
            queries = self.gallery_ if X is None else self._enter(self._check_new(X))
            graph = self.graph_ if self.rerank else None
            found = find_nearest(
                queries, self.gallery_, graph, count, self.comparison_, self.n_jobs
            )
        if X is None:
            found = without_own(*found, np.arange(self.n_samples_fit_))
        return found if return_distance else found[1]

    def kneighbors_graph(
        self, X: Curves | None = None, n_neighbors: int = 10, mode: str = "connectivity"
    ) -> csr_matrix:
        """Give `kneighbors` as a sparse matrix (n_queries, n_gallery).

        With ``mode="distance"`` it feeds any estimator that takes ``metric="precomputed"``.
        """
        check_option(mode, "mode", ("connectivity", "distance"))
        distances, indices = self.kneighbors(X, n_neighbors)
        values = distances if mode == "distance" else np.ones_like(distances)
        rows = np.arange(0, indices.size + 1, n_neighbors)
        return csr_matrix(
            (values.ravel(), indices.ravel(), rows), (len(indices), self.n_samples_fit_)
        )

    def _mixture(self, label: Hashable) -> Mixture:
        if label not in self.models_:
            known = f"It knows {list(self.models_)[:10]}." if self.models_ else "Call fit(X, y)."
            raise ValueError(f"The retriever has no model of the class {label!r}. {known}")
        return self.models_[label].mixture_

    def _gallery_readings(self) -> Iterator[Readings]:
        for batch in batches(self.n_samples_fit_, 2048):
            yield Readings.of(self.gallery_.take(batch).samples, self.comparison_)

    def _nearest_under(
        self, mixture: Mixture, X: Curves | None, count: int
    ) -> tuple[FloatArray, IntArray]:
        distances, indices = [], []
        for queries in self._gallery_readings() if X is None else [self._read(X)]:
            for row in np.hstack(
                [mixture.distances(queries, part) for part in self._gallery_readings()]
            ):
                indices.append(least(row, count))
                distances.append(row[indices[-1]])
        return np.stack(distances), np.stack(indices)

    def query_class(self, label: Hashable, n_neighbors: int = 10) -> tuple[FloatArray, IntArray]:
        """Rank the gallery by `SE3MarkovModel.mahalanobis` to a class that `fit` was given.

        Returns
        -------
        distances, indices : ndarray of shape (n_neighbors,)
        """
        count, mixture = self._check_depth(n_neighbors, leave_out=False), self._mixture(label)
        squares = (mixture.best_fit(part).squares for part in self._gallery_readings())
        distances = np.concatenate([np.sqrt(part).mean(axis=1) for part in squares])
        nearest = least(distances, count)
        return distances[nearest], nearest

    def novelty(self, X: Curves) -> FloatArray:
        """Say how unusual each query's best distance is for this gallery, from 0 to 1.

        It is the share of gallery items that lie nearer to another than the query does to any,
        before re-ranking. Above 0.95, suspect that there is no match: about one in twenty of the
        queries that belong with the gallery will be up there too.
        """
        queries = self._enter(self._check_new(X))
        best = find_nearest(queries, self.gallery_, None, 1, self.comparison_, self.n_jobs)[0]
        return (self._usual_distances < best - 1e-6).mean(axis=1)

    @cached_property
    def _usual_distances(self) -> FloatArray:
        self._check_depth(1, leave_out=True)
        some = np.random.RandomState(0).permutation(self.n_samples_fit_)[:_MOST_TO_COMPARE_WITH]
        found = find_nearest(
            self.gallery_.take(some), self.gallery_, None, 2, self.comparison_, self.n_jobs
        )
        return without_own(*found, some)[0][:, 0]

    def score(self, X: Curves, y: ArrayLike) -> float:
        """Give the mean average precision of labelled queries against the labelled gallery.

        A gallery of over 2,000 is ranked to twice the size of its largest class, or 2,000 if more.
        """
        curves = self._check_new(X)
        labels = check_labels(y, n_curves=len(curves))
        if self.labels_ is None:
            raise ValueError("The gallery has no labels to score against. Pass y to fit or index.")
        depth = max(LARGEST_EXACT, 2 * np.unique(self.labels_, return_counts=True)[1].max())
        ranking = self.kneighbors(curves, min(depth, self.n_samples_fit_))[1]
        return mean_average_precision(labels, self.labels_, ranking)


def _labels_of(y: ArrayLike | None, curves: list[FloatArray]) -> Any:
    return None if y is None else check_labels(y, n_curves=len(curves)).copy()


def _joined_labels(old: np.ndarray | None, new: np.ndarray | None) -> np.ndarray | None:
    if old is None and new is None:
        return None
    if old is None or new is None:
        raise ValueError("Pass y to add if, and only if, the gallery has labels.")
    if isinstance(old[0], str) != isinstance(new[0], str):
        raise ValueError(f"y has labels like {new[0]!r}, but the gallery's are like {old[0]!r}.")
    return np.concatenate([old, new])
