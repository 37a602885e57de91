"""The classifier's features, for any other model."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from skshape.alignment.pairwise import pairwise_shape_distances
from skshape.arrays import Curves, FloatArray, IntArray, Seed
from skshape.base import AligningEstimator, CurveTransformerMixin, check_labels
from skshape.docstrings import parameters_of
from skshape.features.costs import CostFeatures, fit_cost_features
from skshape.features.training import arrange_training
from skshape.features.views import OVERSAMPLING, Views


@parameters_of(pairwise_shape_distances)
class ElasticShapeTransformer(CurveTransformerMixin, AligningEstimator):
    """Turn curves into the features that `SE3MarkovClassifier` decides by.

    Each feature is a log cost. The first are elastic costs to the Karcher means of small Markov
    chains of training curves [1]_. The rest say how near the curve comes to single descriptors.
    Local costs are under the learnt covariance of matched steps. The rows are centred, and their
    mean squared length is 1, so they suit regression, clustering and kernels as they are.

    Parameters
    ----------
    n_points, closed, align, mirror, directed, normalize_size, normalize_rotation, n_jobs
    random_state : int, RandomState or None, default=0
        Draws the chains' seeds and the descriptors that costs are measured to.

    Attributes
    ----------
    n_features_out_ : int
        From about 1,100 for a small training set to 2,432 for a large one.

    See Also
    --------
    ProcrustesTransformer : Coordinates that can be turned back into shapes.
    SE3MarkovClassifier : A calibrated kernel ridge on these features.

    References
    ----------
    .. [1] Demisse, Aouada and Ottersten, "Template-based statistical shape modelling on
       deformation space", ICIP 2015.

    Examples
    --------
    >>> from sklearn.cluster import KMeans
    >>> from skshape.datasets import load_glyphs
    >>> features = ElasticShapeTransformer().fit_transform(load_glyphs("ST").curves)
    >>> np.bincount(KMeans(2, n_init=3, random_state=0).fit_predict(features))
    array([20, 20])
    """

    features_: CostFeatures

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
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _axes(self) -> dict[str, int]:
        return CostFeatures.axes_for(self.comparison_, self.n_dims_)

    def fit(self, X: Curves, y: ArrayLike | None = None) -> Self:
        """Learn the covariance, the chains and the prototypes.

        Parameters
        ----------
        X : list of array-like of shape (n_vertices, 2 or 3)
        y : array-like of shape (n_curves,), optional
            If it holds class labels, chains are formed within classes. Floats are taken for a
            regression target, and ignored.

        Returns
        -------
        self
        """
        self.fit_transform(X, y)
        return self

    @parameters_of(fit)
    def fit_transform(self, X: Curves, y: ArrayLike | None = None) -> FloatArray:
        """Call `fit`, and give the features of the same curves.

        Parameters
        ----------
        X, y

        Returns
        -------
        ndarray of shape (n_curves, n_features_out)
        """
        curves, comparison = self._check_training(X)
        labels, rng = _classes_of(y, len(curves)), check_random_state(self.random_state)
        comparison = comparison.hiding_pixels(curves, self.n_jobs)
        views = Views.of(curves, OVERSAMPLING * comparison.n_points, comparison, self.n_jobs)
        training = arrange_training(views.samples, labels, np.ones(len(curves)), comparison, rng)
        layer, distinct = fit_cost_features(views, training, comparison, rng, self.n_jobs)
        features = np.empty((len(curves), distinct.shape[1]))
        features[training.rows] = distinct
        if len(copies := np.setdiff1d(np.arange(len(curves)), training.rows)):
            some = [curves[row] for row in copies]
            features[copies] = layer.transform_curves(some, comparison, self.n_jobs)
        self.features_ = layer
        self._set_fitted(comparison, curves[0].shape[1])
        return features

    def transform(self, X: Curves) -> FloatArray:
        """Give the log costs of each curve.

        Parameters
        ----------
        X : list of array-like of shape (n_vertices, 2 or 3)

        Returns
        -------
        ndarray of shape (n_curves, n_features_out)
        """
        curves = self._check_new(X)
        return self.features_.transform_curves(curves, self.comparison_, self.n_jobs).astype(float)

    @property
    def n_features_out_(self) -> int:
        return len(self.features_.scales)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name the features ``chain_0``, ..., ``coarse_0``, ..., ``fine_0``, ...

        Parameters
        ----------
        input_features : ignored

        Returns
        -------
        ndarray of str, shape (n_features_out,)
        """
        check_is_fitted(self)
        n_prototypes = len(self.features_.prototypes)
        counts = {"chain": self.features_.n_elastic, "coarse": n_prototypes, "fine": n_prototypes}
        names = [f"{kind}_{index}" for kind, count in counts.items() for index in range(count)]
        return np.array(names, dtype=object)


def _classes_of(y: Any, n_curves: int) -> IntArray:
    if y is None or np.asarray(y).dtype.kind == "f" or np.asarray(y).ndim != 1:
        return np.zeros(n_curves, np.int64)
    return np.unique(check_labels(y, n_curves=n_curves), return_inverse=True)[1]
