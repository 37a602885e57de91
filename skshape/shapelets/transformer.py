"""The scikit-learn transformer."""

from functools import partial
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from skshape.alignment.comparison import Comparison
from skshape.arrays import Curves, FloatArray, IntArray, Seed
from skshape.base import CurveEstimator, CurveTransformerMixin, order_by_shape
from skshape.curves.pixels import PixelFilter
from skshape.docstrings import parameters_of
from skshape.parameters import check_count
from skshape.shapelets.atoms import get_atom
from skshape.shapelets.descriptors import Describer, describe_curves, make_describers
from skshape.shapelets.finding import find_shapelets
from skshape.shapelets.fitting import MAX_POINTS
from skshape.shapelets.pooling import Codebook, learn_codebook, pool
from skshape.shapelets.script import ShapeScript
from skshape.threads import batches, run_each

_MAX_PROTOTYPES = 65_536
_MAX_TRAINING_CURVES = 2048  # more would add only time and memory
_BATCH_SIZE = 64


class ShapeletTransformer(CurveTransformerMixin, CurveEstimator):
    """Fixed-length features of outlines and space curves, from their local lobes.

    This is not the time-series transformer of the same name, which picks subsequences that tell
    classes apart. A shapelet here is a local lobe of a curve, and no labels are used.

    The lobe's coefficients are taken all along each curve, at three resolutions, in each point's
    own frame. A feature is the log distance from a prototype of such coefficients, drawn in `fit`,
    to the curve's nearest. So features mean the same for every curve, and ignore its pose and
    start. They are centred and scaled for a linear model; `decompose` gives the sparse scripts.

    Parameters
    ----------
    n_points : int, default=512
        Samples at the finest resolution, from 8 to 4096. Teeth on a margin need about four each.
    n_prototypes : int, default=2048
        The number of features, from 4 to 65,536.
    n_shapelets : int, default=20
        The most that `decompose` finds in a curve. It does not affect `transform`.
    atom : {"lobe", "paper"}, default="lobe"
        The atom of `decompose`. It does not affect `transform`.
    closed : bool, default=True
        Outlines, or open curves.
    mirror : bool, default=False
        Treat a reflection as the same shape.
    directed : bool, default=False
        For open curves, whether the drawing direction matters.
    normalize_size : bool, default=True
        If True, outlines that were traced from masks are brought to one resolution, so that their
        pixels do not tell their size. If False, one more feature is the standardised log size.
    normalize_rotation : bool, default=True
        If False, the features see orientation, and ``mirror`` means negating x.
    n_jobs : int, optional
        As in scikit-learn. It never changes a result.
    random_state : int, RandomState or None, default=0
        Draws the prototypes.

    Attributes
    ----------
    describers_ : list of Describer
        The coarse, the medium and the fine resolution.
    codebooks_ : list of Codebook
        The prototypes and scales of each.
    log_size_ : tuple of float, or None
        The mean and the spread of the training curves' log RMS radii, if size is a feature.
    pixel_filter_ : PixelFilter or None
        The resolution of traced outlines, unless size is a feature.
    n_dims_ : int

    See Also
    --------
    skshape.ElasticShapeTransformer : Features from matching whole curves.
    skshape.shapelets.find_shapelets : The sparse script of one curve.

    References
    ----------
    Dubinskiy and Zhu, "A multi-scale generative model for animate shapes and parts", ICCV 2003.

    Examples
    --------
    >>> angles = np.linspace(0, 2 * np.pi, 200, endpoint=False)
    >>> circle = np.column_stack([np.cos(angles), np.sin(angles)])
    >>> X = [circle * (1 + 0.3 * np.cos(k * angles))[:, None] for k in (3, 4, 5)]
    >>> transformer = ShapeletTransformer(n_prototypes=64).fit(X)
    >>> transformer.transform(X).shape
    (3, 64)
    >>> [len(script) for script in transformer.set_params(n_shapelets=5).decompose(X)]
    [5, 5, 5]
    """

    describers_: Annotated[list[Describer], "3", "n_points = n_samples"]
    codebooks_: Annotated[list[Codebook], "3"]
    log_size_: tuple[float, Annotated[float, "positive"]] | None
    pixel_filter_: PixelFilter | None

    def __init__(
        self,
        *,
        n_points: int = 512,
        n_prototypes: int = 2048,
        n_shapelets: int = 20,
        atom: str = "lobe",
        closed: bool = True,
        mirror: bool = False,
        directed: bool = False,
        normalize_size: bool = True,
        normalize_rotation: bool = True,
        n_jobs: int | None = None,
        random_state: Seed = 0,
    ) -> None:
        self.n_points = n_points
        self.n_prototypes = n_prototypes
        self.n_shapelets = n_shapelets
        self.atom = atom
        self.closed = closed
        self.mirror = mirror
        self.directed = directed
        self.normalize_size = normalize_size
        self.normalize_rotation = normalize_rotation
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Curves, y: ArrayLike | None = None) -> Self:
        """Draw prototypes from the curves, or from 2,048 of them.

        Parameters
        ----------
        X : list of array-like of shape (n_vertices, 2 or 3)
            The curves, which may differ in their numbers of vertices.
        y : None
            Ignored.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        self._fit(*self._check_training(X))
        return self

    @parameters_of(fit)
    def fit_transform(self, X: Curves, y: ArrayLike | None = None) -> FloatArray:
        """Give ``fit(X).transform(X)``, in half the time.

        Parameters
        ----------
        X, y

        Returns
        -------
        ndarray of shape (n_curves, n_features_out)
        """
        curves, comparison = self._check_training(X)
        rows, features = self._fit(curves, comparison)
        return features[np.argsort(rows)] if len(rows) == len(curves) else self._transform(curves)

    @parameters_of(fit)
    def transform(self, X: Curves) -> FloatArray:
        """Give the features of each curve.

        Parameters
        ----------
        X

        Returns
        -------
        ndarray of shape (n_curves, n_features_out)
        """
        return self._transform(self._check_new(X))

    @parameters_of(fit)
    def decompose(self, X: Curves) -> list[ShapeScript]:
        """Give the `ShapeScript` of each curve, as `find_shapelets` does. It needs no `fit`.

        Parameters
        ----------
        X

        Returns
        -------
        list of ShapeScript
        """
        curves = self._check_training(X)[0]
        find = partial(find_shapelets, n_points=self.n_points, atom=self.atom, closed=self.closed)
        return run_each(find, curves, self.n_shapelets, n_jobs=self.n_jobs)

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> np.ndarray:
        """Name the features by resolution and prototype: ``coarse0``, ..., ``fine255``.

        Parameters
        ----------
        input_features : None
            Ignored.

        Returns
        -------
        ndarray of str of shape (n_features_out,)
        """
        check_is_fitted(self)
        names = [
            f"{describer.resolution.name}{index}"
            for describer, codebook in zip(self.describers_, self.codebooks_, strict=True)
            for index in range(len(codebook.means))
        ]
        return np.array(names if self.log_size_ is None else [*names, "log_size"], dtype=object)

    def _comparison(self, **overrides: Any) -> Comparison:
        n_points = check_count(self.n_points, "n_points", 8, MAX_POINTS)
        check_count(self.n_prototypes, "n_prototypes", 4, _MAX_PROTOTYPES)
        check_count(self.n_shapelets, "n_shapelets", 0)
        get_atom(self.atom)
        # No curves are matched with each other, so the limit on n_points is higher.
        return super()._comparison(n_points=8)._replace(n_points=n_points)

    def _axes(self) -> dict[str, int]:
        for describer, codebook in zip(self.describers_, self.codebooks_, strict=True):
            if codebook.prototypes.shape[::2] != describer.symmetries().shape:
                raise ValueError("its prototypes are not of its descriptors' shape")
        if self.describers_ != make_describers(self.comparison_, self.n_dims_):
            raise ValueError("its resolutions are not those of its parameters")
        return {}

    def _fit(self, curves: list[FloatArray], comparison: Comparison) -> tuple[IntArray, FloatArray]:
        """Give the rows that were learnt from, and their features."""
        rng = check_random_state(self.random_state)
        rows = order_by_shape(curves, closed=comparison.closed)
        if len(rows) > _MAX_TRAINING_CURVES:
            rows = rng.permutation(rows)[:_MAX_TRAINING_CURVES]
        curves, pixel_filter = [curves[row] for row in rows], None
        if comparison.normalize_size:
            pixel_filter = PixelFilter.fit(curves, closed=comparison.closed, n_jobs=self.n_jobs)
        describers = make_describers(comparison, curves[0].shape[1])
        groups = _in_batches(curves)
        parts = run_each(describe_curves, groups, describers, pixel_filter, n_jobs=self.n_jobs)
        *descriptors, log_sizes = map(np.concatenate, zip(*parts, strict=True))
        ends = np.cumsum([0, *(each.resolution.share for each in describers)]) * self.n_prototypes
        learnt = [
            learn_codebook(*each, rng, self.n_jobs)
            for each in zip(descriptors, describers, np.diff(ends.astype(int)), strict=True)
        ]
        self.describers_, self.codebooks_ = describers, [codebook for codebook, _ in learnt]
        log_size = float(log_sizes.mean()), max(float(log_sizes.std()), 0.02)
        self.log_size_ = None if comparison.normalize_size else log_size
        self.pixel_filter_ = pixel_filter
        self._set_fitted(comparison, curves[0].shape[1])
        return rows, self._join([features for _, features in learnt], log_sizes)

    def _transform(self, curves: list[FloatArray]) -> FloatArray:
        parts = run_each(self._transform_batch, _in_batches(curves), n_jobs=self.n_jobs)
        return np.concatenate(parts)

    def _transform_batch(self, curves: list[FloatArray]) -> FloatArray:
        *descriptors, log_sizes = describe_curves(curves, self.describers_, self.pixel_filter_)
        return self._join(list(map(pool, descriptors, self.codebooks_)), log_sizes)

    def _join(self, features: list[FloatArray], log_sizes: FloatArray) -> FloatArray:
        if self.log_size_ is None:
            return np.hstack(features)
        mean, spread = self.log_size_
        return np.column_stack([*features, 0.5 * (log_sizes - mean) / spread])


def _in_batches(curves: list[FloatArray]) -> list[list[FloatArray]]:
    return [curves[batch] for batch in batches(len(curves), _BATCH_SIZE)]
