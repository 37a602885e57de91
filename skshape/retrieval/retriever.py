"""Search a gallery of shapes."""

from collections.abc import Callable, Hashable
from threading import Lock
from typing import Annotated, Any, Self
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_matrix
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from skshape.alignment.comparison import Comparison
from skshape.alignment.pairwise import pairwise_shape_distances
from skshape.alignment.partial.pieces import check_pieces
from skshape.arrays import Curves, FloatArray, IntArray, Seed
from skshape.base import check_labels
from skshape.classification.calibration import share_below
from skshape.curves import check_curves
from skshape.docstrings import parameters_of
from skshape.features.costs import CostFeatures
from skshape.features.training import arrange_training
from skshape.features.views import OVERSAMPLING, Views
from skshape.markov.class_models import ClassModelsEstimator
from skshape.markov.mixture import Mixture
from skshape.metrics import mean_average_precision
from skshape.parameters import check_count, check_option
from skshape.retrieval.by_class import nearest_to_class, nearest_under_class
from skshape.retrieval.diffusion import Graph
from skshape.retrieval.gallery import GalleryCodes, GalleryCurves, GalleryItems
from skshape.retrieval.matching import LARGEST_EXACT
from skshape.retrieval.metric import Metric, choose_teachers, fit_metric
from skshape.retrieval.partial import Hits, PieceIndex, sample_gallery, seem_damaged
from skshape.retrieval.search import Searcher, without_own

# A lock cannot be pickled with its owner.
_LOCKS: WeakKeyDictionary[Any, Lock] = WeakKeyDictionary()


@parameters_of(pairwise_shape_distances)
class MahalanobisShapeRetriever(ClassModelsEstimator):
    """Find the shapes in a gallery that are most like a query.

    The distance is the geometric mean of three terms. Two are elastic costs, under the learnt
    covariance of matched steps: of the curves as given, and of whichever view suits them best. The
    third is a Mahalanobis distance between their `ElasticShapeTransformer` features, which are
    costs to Karcher means [1]_. With labels, two shapes that surely share a class are drawn
    together. Up to 2,000 shapes are all matched; in a larger gallery the third term gives a
    shortlist.

    Parameters
    ----------
    n_points, closed, align, mirror, directed, normalize_size, normalize_rotation, n_jobs
    partial : bool, default=False
        Queries may be pieces: open arcs, or outlines with an unmarked break, bite or overlap. The
        gallery is whole, and ``closed`` describes it. A piece's distance is to the stretch that
        suits it best, with nothing learnt and no re-ranking. Whole queries are ranked as usual.
    rerank : {None, "diffusion"}, default=None
        Diffusion follows chains of look-alikes through the gallery, and suits classes of ten
        members or more. Without it, a distance depends on two shapes and the metric alone.
    random_state : int, RandomState or None, default=0
        Draws the chains' seeds and the descriptors that costs are measured to.

    Attributes
    ----------
    n_samples_fit_ : int
        The size of the gallery.
    labels_ : ndarray of shape (n_gallery,) or None
    curves_ : ndarray of shape (n_gallery, n_points, n_dims)
        The gallery as it was sampled, centred.
    models_ : dict
        An `SE3MarkovModel` for each label given to `fit`, fitted on first use.

    See Also
    --------
    pairwise_shape_distances : Elastic distances with nothing learnt.
    SE3MarkovClassifier : A class, rather than the nearest shapes.

    References
    ----------
    .. [1] Demisse, Aouada and Ottersten, "Template-based statistical shape modelling on
       deformation space", ICIP 2015.

    Examples
    --------
    >>> from skshape.datasets import load_glyphs
    >>> glyphs = load_glyphs("AGS")
    >>> retriever = MahalanobisShapeRetriever().fit(glyphs.curves[1:])
    >>> distances, indices = retriever.kneighbors(glyphs.curves[:1], n_neighbors=3)
    >>> glyphs.labels[1:][indices].tolist()
    [['A', 'A', 'A']]
    """

    gallery_: GalleryCurves
    labels_: Annotated[np.ndarray, "n_gallery"] | None
    dense_gallery_: Annotated[FloatArray, "n_gallery, n_dense, n_dims", "float32"] | None
    codes_: GalleryCodes
    graph_: Graph | None
    metric_: Metric

    _durable = (*ClassModelsEstimator._durable, "gallery_", "dense_gallery_", "labels_")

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
        partial: bool = False,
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
        self.partial = partial
        self.rerank = rerank
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _axes(self) -> dict[str, int]:
        if self.comparison_.partial == (self.dense_gallery_ is None):
            raise ValueError("its gallery does not suit its value of partial")
        self._check_fit_parameters()
        return CostFeatures.axes_for(self.comparison_, self.n_dims_)

    def fit(self, X: Curves, y: ArrayLike | None = None) -> Self:
        """Learn the metric, from up to 3,000 of the curves, and make them all the gallery.

        Parameters
        ----------
        X : list of array-like of shape (n_vertices, 2 or 3)
        y : array-like of shape (n_curves,), optional

        Returns
        -------
        self
        """
        check_option(self.rerank, "rerank", (None, "diffusion"))
        curves, comparison = self._check_training(X)
        labels, parameters = _labels_of(y, curves), self._fit_parameters()
        classes, encoded = np.empty(0), np.zeros(len(curves), np.int64)
        if labels is not None:
            classes, encoded = np.unique(labels, return_inverse=True)
        rng = check_random_state(self.random_state)
        chosen = choose_teachers(curves, encoded, comparison, rng)
        teachers = [curves[row] for row in chosen]
        comparison = comparison.hiding_pixels(teachers, self.n_jobs)
        views = Views.of(teachers, OVERSAMPLING * comparison.n_points, comparison, self.n_jobs)
        metric, known, rows = self._learn(views, encoded[chosen], comparison, rng)
        searcher = Searcher(metric, comparison, self.n_jobs)
        items = searcher.encode_rest(curves, known, chosen[rows])
        self._set_gallery(searcher, items, labels, sample_gallery(curves, comparison, self.n_jobs))
        self._keep_classes(views.samples, encoded[chosen], classes, parameters)
        return self._set_fitted(comparison, curves[0].shape[1])

    def _learn(
        self, views: Views, labels: IntArray, comparison: Comparison, rng: np.random.RandomState
    ) -> tuple[Metric, GalleryItems, IntArray]:
        training = arrange_training(views.samples, labels, np.ones(len(labels)), comparison, rng)
        return *fit_metric(views, training, comparison, rng, self.n_jobs), training.rows

    def _rebuild(self) -> None:
        # The gallery is kept at n_points only, so the new metric must look no finer.
        views = Views.from_samples(self.samples_, self.samples_.points, self.comparison_)
        rng = check_random_state(self.fit_parameters_["random_state"])
        metric = self._learn(views, self.sample_classes_, self.comparison_, rng)[0]
        searcher = Searcher(metric, self.comparison_, self.n_jobs)
        items = searcher.encode_again(self.gallery_)
        self._set_gallery(searcher, items, self.labels_, self.dense_gallery_)
        self.fitted_models_ = None

    def index(self, X: Curves, y: ArrayLike | None = None) -> Self:
        """Replace the gallery, and keep the metric.

        Parameters
        ----------
        X : list of array-like of shape (n_vertices, 2 or 3)
        y : array-like of shape (n_curves,), optional

        Returns
        -------
        self
        """
        curves = self._check_new(X)
        labels, items = _labels_of(y, curves), self._searcher.encode(curves)
        dense = sample_gallery(curves, self.comparison_, self.n_jobs)
        with _LOCKS.setdefault(self, Lock()):
            return self._set_gallery(self._searcher, items, labels, dense)

    def add(self, X: Curves, y: ArrayLike | None = None) -> Self:
        """Extend the gallery, and keep the metric. Several threads may add and search at once.

        Parameters
        ----------
        X : list of array-like of shape (n_vertices, 2 or 3)
        y : array-like of shape (n_curves,), optional
            Given if, and only if, the gallery has labels.

        Returns
        -------
        self
        """
        curves = self._check_new(X)
        labels, items = _labels_of(y, curves), self._searcher.encode(curves)
        dense = sample_gallery(curves, self.comparison_, self.n_jobs)
        with _LOCKS.setdefault(self, Lock()):
            old, graph, old_labels = self._snapshot()
            labels = _joined_labels(old_labels, labels)
            if dense is not None and self.dense_gallery_ is not None:
                dense = np.concatenate([self.dense_gallery_, dense])
            items = GalleryItems.join([old, items])
            return self._set_gallery(self._searcher, items, labels, dense, graph)

    @property
    def _searcher(self) -> Searcher:
        return Searcher(self.metric_, self.comparison_, self.n_jobs)

    def _set_gallery(
        self,
        searcher: Searcher,
        items: GalleryItems,
        labels: Any,
        dense: FloatArray | None,
        so_far: Graph | None = None,
    ) -> Self:
        check_option(self.rerank, "rerank", (None, "diffusion"))
        graph = searcher.link(items, so_far) if self.rerank else None
        # In one step, so that a search in another thread sees the old gallery or the new.
        self.__dict__.update(
            metric_=searcher.metric,
            gallery_=items.curves,
            dense_gallery_=dense,
            codes_=items.codes,
            graph_=graph,
            labels_=labels,
            _derived={},
        )
        return self

    def _snapshot(self) -> tuple[GalleryItems, Graph | None, np.ndarray | None]:
        check_is_fitted(self)
        state = vars(self).copy()
        return GalleryItems(state["gallery_"], state["codes_"]), state["graph_"], state["labels_"]

    def _derive(self, name: str, make: Callable[[GalleryItems], Any]) -> Any:
        """Make something from the gallery on first use, and keep it until that changes."""
        with _LOCKS.setdefault(self, Lock()):
            derived = self.__dict__.setdefault("_derived", {})
            if name not in derived:
                derived[name] = make(self._snapshot()[0])
            return derived[name]

    def _piece_index(self) -> PieceIndex:
        def make(gallery: GalleryItems) -> PieceIndex:
            assert self.dense_gallery_ is not None
            return PieceIndex.of(gallery, self.dense_gallery_, self.comparison_)

        return self._derive("pieces", make)

    def _novelty_at(self, distances: FloatArray) -> FloatArray:
        return share_below(self._derive("usual", self._searcher.usual_distances), distances[:, 0])

    def _whole_novelty(self, queries: GalleryItems) -> FloatArray:
        return self._novelty_at(self._searcher.nearest(queries, self._snapshot()[0], 1)[0])

    def _piece_novelty(self, hits: Hits) -> FloatArray:
        index = self._piece_index()
        usual = self._derive("usual pieces", lambda _: index.try_own_arcs())
        return share_below(usual, hits.strangeness[:, 0])

    def _search_pieces(self, X: Curves, count: int) -> tuple[Hits, IntArray, GalleryItems | None]:
        """Give every query's hits as a piece, and the rows and codes of the whole ones."""
        curves, rows = check_pieces(X, self.comparison_, self.n_dims_)
        hits = self._piece_index().nearest(curves, count, self.n_jobs)
        if not len(rows) or self.n_samples_fit_ == 1:
            return hits, rows[:0], None
        queries = self._searcher.encode([curves[row] for row in rows])
        novelties = self._whole_novelty(queries), self._piece_novelty(hits)[rows]
        is_whole = ~seem_damaged(*novelties, hits.shares[rows, 0])
        return hits, rows[is_whole], queries.take(is_whole) if is_whole.any() else None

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
        """Give each query's nearest gallery items, nearest first.

        Parameters
        ----------
        X : list of curves, optional
            By default the gallery, with each item left out of its own list.
        n_neighbors : int, default=10
        return_distance : bool, default=True
            If False give the indices alone, as scikit-learn's neighbours do.
        under_class : label, optional
            Rank instead by equation 16 of Demisse, Aouada and Ottersten, under this class's model.

        Returns
        -------
        distances, indices : ndarray of shape (n_queries, n_neighbors)
        """
        count = self._check_depth(n_neighbors, leave_out=X is None) + (X is None)
        gallery, graph, _ = self._snapshot()
        if under_class is not None:
            mixture, readings = self._mixture(under_class), None if X is None else self._read(X)
            found = nearest_under_class(mixture, readings, gallery.curves, count)
        else:
            if self.rerank and graph is None:
                raise ValueError("rerank was set after fit. Call index or fit to build the graph.")
            rest = gallery, count, graph if self.rerank else None
            if X is not None and self.comparison_.partial:
                hits, rows, wholes = self._search_pieces(X, count)
                found = hits[:2]
                if wholes:
                    hits.distances[rows], hits.indices[rows] = self._searcher.nearest(wholes, *rest)
            else:
                queries = gallery if X is None else self._searcher.encode(self._check_new(X))
                found = self._searcher.nearest(queries, *rest)
        if X is None:
            found = without_own(*found, np.arange(gallery.size))
        return found if return_distance else found[1]

    def kneighbors_graph(
        self, X: Curves | None = None, n_neighbors: int = 10, mode: str = "connectivity"
    ) -> csr_matrix:
        """Give `kneighbors` as a sparse matrix.

        Parameters
        ----------
        X : list of curves, optional
            By default the gallery.
        n_neighbors : int, default=10
        mode : {"connectivity", "distance"}, default="connectivity"
            Distances feed any estimator that takes ``metric="precomputed"``. Those expect each
            gallery item in its own row, so without ``X`` it is stored there too, at distance 0.

        Returns
        -------
        sparse matrix of shape (n_queries, n_gallery)
        """
        check_option(mode, "mode", ("connectivity", "distance"))
        values, indices = self.kneighbors(X, n_neighbors)
        if mode == "connectivity":
            values = np.ones_like(values)
        elif X is None:
            values = np.pad(values, [(0, 0), (1, 0)])
            indices = np.column_stack([np.arange(len(indices)), indices])
        rows = np.arange(0, indices.size + 1, indices.shape[1])
        return csr_matrix(
            (values.ravel(), indices.ravel(), rows), (len(indices), self.n_samples_fit_)
        )

    def _mixture(self, label: Hashable) -> Mixture:
        if label not in self.models_:
            known = f"It knows {list(self.models_)[:10]}." if self.models_ else "Call fit(X, y)."
            raise ValueError(f"The retriever has no model of the class {label!r}. {known}")
        return self.models_[label].mixture_

    def query_class(self, label: Hashable, n_neighbors: int = 10) -> tuple[FloatArray, IntArray]:
        """Rank the gallery by `SE3MarkovModel.mahalanobis` to a class.

        Parameters
        ----------
        label : a label that `fit` was given
        n_neighbors : int, default=10

        Returns
        -------
        distances, indices : ndarray of shape (n_neighbors,)
        """
        count = self._check_depth(n_neighbors, leave_out=False)
        return nearest_to_class(self._mixture(label), self.gallery_, count)

    def novelty(self, X: Curves) -> FloatArray:
        """Say how unusual each query's best distance is for this gallery, from 0 to 1.

        It is the share of gallery items that lie nearer to another than the query does to any,
        before re-ranking. Above 0.95, suspect that there is no match: about one in twenty of the
        queries that belong with the gallery will be up there too. A piece is compared with pieces
        of the gallery, and is novel too if it is too plain to tell.

        Parameters
        ----------
        X : list of array-like of shape (n_vertices, 2 or 3)

        Returns
        -------
        ndarray of shape (n_queries,)
        """
        self._check_depth(1, leave_out=True)
        if not self.comparison_.partial:
            return self._whole_novelty(self._searcher.encode(self._check_new(X)))
        hits, rows, wholes = self._search_pieces(X, 1)
        novelty = self._piece_novelty(hits)
        if wholes:
            novelty[rows] = self._whole_novelty(wholes)
        return novelty

    def kneighbors_with_novelty(
        self, X: Curves, n_neighbors: int = 10
    ) -> tuple[FloatArray, IntArray, FloatArray]:
        """Give `kneighbors` and `novelty`, from one search unless there is re-ranking or pieces.

        Parameters
        ----------
        X : list of array-like of shape (n_vertices, 2 or 3)
        n_neighbors : int, default=10

        Returns
        -------
        distances, indices : ndarray of shape (n_queries, n_neighbors)
        novelty : ndarray of shape (n_queries,)
        """
        self._check_depth(1, leave_out=True)
        X = check_curves(X, closed=False)
        distances, indices = self.kneighbors(X, n_neighbors)
        is_plain = not (self.rerank or self.comparison_.partial)
        return distances, indices, self._novelty_at(distances) if is_plain else self.novelty(X)

    def score(self, X: Curves, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Give the mean average precision of labelled queries against the labelled gallery.

        A gallery of over 2,000 is ranked to twice the size of its largest class, or 2,000 if more.

        Parameters
        ----------
        X : list of array-like of shape (n_vertices, 2 or 3)
        y : array-like of shape (n_queries,)
        sample_weight : array-like of shape (n_queries,), optional

        Returns
        -------
        float
        """
        check_is_fitted(self)
        curves = check_curves(X, closed=False, n_dims=self.n_dims_)
        labels = check_labels(y, n_curves=len(curves))
        if self.labels_ is None:
            raise ValueError("The gallery has no labels to score against. Pass y to fit or index.")
        depth = max(LARGEST_EXACT, 2 * np.unique(self.labels_, return_counts=True)[1].max())
        ranking = self.kneighbors(curves, min(depth, self.n_samples_fit_))[1]
        return mean_average_precision(labels, self.labels_, ranking, sample_weight=sample_weight)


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
