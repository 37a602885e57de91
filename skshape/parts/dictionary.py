"""An estimator that learns the types of parts that many outlines share."""

from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from skshape.alignment.comparison import Comparison
from skshape.arrays import Curves, FloatArray, IntArray, Seed
from skshape.base import CurveEstimator, CurveTransformerMixin, order_by_shape
from skshape.curves.evolution import MAX_POINTS, MIN_POINTS, only_outlines
from skshape.docstrings import parameters_of
from skshape.parameters import check_count
from skshape.parts.cutting import PartCount, as_points, check_part_count
from skshape.parts.finding import measure_parts
from skshape.parts.outline import Outline, evolve_outlines
from skshape.parts.proposals import CandidateCuts, group_cuts
from skshape.parts.rules import PartTypes, learn_types
from skshape.parts.subtrees import draw_parts
from skshape.parts.tree import PartTree

MAX_TYPES = 64


class PartEstimator(CurveEstimator):
    """What `PartDictionary` and `ShapeGrammar` share: outlines in, and part types learnt."""

    n_parts: PartCount
    n_part_types: int
    max_iter: int
    n_points: int
    n_parts_: Annotated[PartCount, "non-negative"]
    prototypes_: Annotated[FloatArray, "n_types, 41, 2"]
    weights_: Annotated[FloatArray, "n_types", "positive"]
    transitions_: Annotated[FloatArray, "n_types, n_types", "non-negative"]
    n_iter_: int

    def _comparison(self, **overrides: Any) -> Comparison:
        check_part_count(self.n_parts)
        check_count(self.n_part_types, "n_part_types", 1, MAX_TYPES)
        check_count(self.max_iter, "max_iter")
        n_points = check_count(self.n_points, "n_points", MIN_POINTS, MAX_POINTS)
        return super()._comparison(n_points=MIN_POINTS)._replace(n_points=n_points)

    def _evolve_training(self, X: Curves) -> tuple[list[Outline], IntArray]:
        """Give the outlines, and the order in which to learn from them."""
        with only_outlines():
            curves, comparison = self._check_training(X)
        outlines = evolve_outlines(curves, comparison.n_points, self.n_jobs)
        return outlines, order_by_shape(curves, closed=True)

    def _evolve_new(self, X: Curves) -> list[Outline]:
        with only_outlines():
            curves = self._check_new(X)
        return evolve_outlines(curves, self.comparison_.n_points, self.n_jobs)

    def _set_types(self, types: PartTypes) -> Self:
        """End a fit."""
        self.prototypes_ = as_points(draw_parts(types.means))
        self.weights_, self.transitions_ = types.weights, types.transitions
        self.n_parts_, self.n_iter_ = self.n_parts, self.max_iter
        return self._set_fitted(self._comparison(), n_dims=2)


def _cut(outlines: list[Outline], n_parts: PartCount) -> list[CandidateCuts]:
    return list(group_cuts(outlines, [[(each.cut(n_parts), 0.0)] for each in outlines]).values())


@parameters_of(measure_parts)
class PartDictionary(CurveTransformerMixin, PartEstimator):
    """Learn types of parts from many outlines, and describe an outline by its counts of them.

    Each part is written as a subtree of seven shapelets in its own frame. A type is a Gaussian
    over subtrees, and the types round an outline form a Markov chain. They are learnt by
    stochastic EM from K-means.

    Parameters
    ----------
    n_part_types : int, default=8
        From 1 to 64. Types that the data cannot fill get almost no weight.
    n_parts : int or "auto", default="auto"
        ``"auto"`` takes the parts that `find_parts` finds, so outlines may differ in how many they
        have. A number takes that many of the most prominent, or all if there are fewer.
    max_iter : int, default=10
        Rounds of stochastic EM. All are run.
    n_points : int, default=256
        Samples along each outline.
    n_jobs
    random_state : int, RandomState or None, default=0
        Seeds K-means and stochastic EM.

    Attributes
    ----------
    prototypes_ : ndarray of shape (n_part_types, 41, 2)
        The mean part of each type, the commonest first: an open curve that points along x from
        the origin, in RMS radii of the outline.
    weights_ : ndarray of shape (n_part_types,)
        The share of parts in each type.
    transitions_ : ndarray of shape (n_part_types, n_part_types)
        The chance of each type (columns) after each (rows), anticlockwise.
    types_ : PartTypes
    n_parts_ : int or "auto"
        ``n_parts``, as it was at the fit.
    n_iter_, n_dims_ : int

    See Also
    --------
    ShapeGrammar : Also learns where the parts lie on the body, and draws new outlines.
    skshape.parts.measure_parts : Measures parts without sorting them into types.

    References
    ----------
    Dubinskiy and Zhu, "A multi-scale generative model for animate shapes and parts", ICCV 2003.

    Examples
    --------
    >>> from skshape.datasets.bodies import make_grammar_bodies
    >>> curves = make_grammar_bodies(20, n_limbs=5).curves
    >>> counts = PartDictionary(n_part_types=4).fit(curves).transform(curves[:3])
    >>> counts.shape, counts.sum(axis=1)
    ((3, 4), array([5., 5., 5.]))
    """

    types_: PartTypes

    def __init__(
        self,
        *,
        n_part_types: int = 8,
        n_parts: PartCount = "auto",
        max_iter: int = 10,
        n_points: int = 256,
        n_jobs: int | None = None,
        random_state: Seed = 0,
    ) -> None:
        self.n_part_types = n_part_types
        self.n_parts = n_parts
        self.max_iter = max_iter
        self.n_points = n_points
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _learn(self, X: Curves) -> list[CandidateCuts]:
        outlines, order = self._evolve_training(X)
        groups = _cut([outlines[row] for row in order], self.n_parts)
        features, rng = [group.features for group in groups], check_random_state(self.random_state)
        self.types_ = learn_types(features, self.n_part_types, self.max_iter, True, rng)
        self._set_types(self.types_)
        return [group._replace(owners=order[group.owners]) for group in groups]

    def _label(self, groups: list[CandidateCuts]) -> list[tuple[FloatArray, IntArray]]:
        """Give the places and the types of the parts of each outline."""
        found: dict[int, tuple[FloatArray, IntArray]] = {}
        for group in groups:
            parses = zip(group.places, self.types_.label(group.features), strict=True)
            found.update(zip(group.owners, parses, strict=True))
        return [found[owner] for owner in range(len(found))]

    def _count(self, groups: list[CandidateCuts]) -> FloatArray:
        n_types = len(self.weights_)
        return np.array([np.bincount(z, minlength=n_types) for _, z in self._label(groups)], float)

    def fit(self, X: Curves, y: Any = None) -> Self:
        """Learn the types of parts.

        Parameters
        ----------
        X : list of array-like of shape (n_vertices, 2)
            Closed planar outlines.
        y : None
            Ignored.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        self._learn(X)
        return self

    @parameters_of(fit)
    def fit_transform(self, X: Curves, y: Any = None) -> FloatArray:
        """Do `fit` and `transform`, finding the parts once.

        Parameters
        ----------
        X, y

        Returns
        -------
        ndarray of shape (n_curves, n_part_types)
        """
        return self._count(self._learn(X))

    @parameters_of(fit)
    def transform(self, X: Curves) -> FloatArray:
        """Count the parts of each type.

        Parameters
        ----------
        X

        Returns
        -------
        ndarray of shape (n_curves, n_part_types)
            A convex outline has a row of zeros.
        """
        return self._count(_cut(self._evolve_new(X), self.n_parts_))

    @parameters_of(fit)
    def parse(self, X: Curves) -> list[PartTree]:
        """Give the `PartTree` of each outline, with the ``types`` of its parts.

        Parameters
        ----------
        X

        Returns
        -------
        list of PartTree
        """
        outlines = self._evolve_new(X)
        parses = zip(outlines, self._label(_cut(outlines, self.n_parts_)), strict=True)
        return [PartTree(outline, *parse) for outline, parse in parses]

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> np.ndarray:
        """Name the columns of `transform`.

        Parameters
        ----------
        input_features : None
            Ignored.

        Returns
        -------
        ndarray of str of shape (n_part_types,)
        """
        check_is_fitted(self)
        return np.array([f"partdictionary{index}" for index in range(len(self.weights_))], object)
