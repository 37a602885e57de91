"""The statistical model of one class of shapes."""

from collections.abc import Sequence
from functools import cached_property
from numbers import Real
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import DensityMixin
from sklearn.utils import check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted

from skshape import se3
from skshape.alignment import pairwise_shape_distances
from skshape.alignment.comparison import Comparison
from skshape.alignment.correspondence import OrientedCurves
from skshape.alignment.registration import fine_size, sample_finely
from skshape.arrays import Curves, FloatArray, Seed
from skshape.base import AligningEstimator
from skshape.curves import Samples, check_curves
from skshape.docstrings import parameters_of
from skshape.markov.completion import complete_fragment, draw_completions
from skshape.markov.mixture import Mixture, fit_mixture
from skshape.markov.placing import Places, fit_places
from skshape.markov.space import ShapeSpace
from skshape.markov.synthesis import draw_curves, independent_steps, joint_steps
from skshape.markov.variation import Variation, find_geodesic, fit_variation
from skshape.parameters import check_count, check_option
from skshape.threads import run_each

_LAGS = np.array([4, 8, 16, 24]) / 64  # as fractions of the curve, beside the lag of one point


class Explanation(NamedTuple):
    """Where curves are unusual, under the chain that fits each best.

    Attributes
    ----------
    points : ndarray of shape (n_curves, n_steps, n_dims)
        Where each step starts, in the curve's own coordinates.
    mahalanobis : ndarray of shape (n_curves, n_steps)
        Each point's share: a row adds up to `SE3MarkovModel.mahalanobis`.
    log_likelihoods : ndarray of shape (n_curves, n_steps)
        With one chain, a row adds up to `SE3MarkovModel.score_samples`.
    """

    points: FloatArray
    mahalanobis: FloatArray
    log_likelihoods: FloatArray


@parameters_of(ShapeSpace, pairwise_shape_distances)
class SE3MarkovModel(DensityMixin, AligningEstimator):
    """One class of shapes as Markov chains of rigid motions: its mean, variation and samples.

    The chains give the scores and the samples. The mean shape, the modes and geodesics come from
    the registration that `TangentSpaceTransformer` uses, and only they depend on ``upright``.
    Equations and algorithms are numbered as in Demisse, Aouada and Ottersten.

    Parameters
    ----------
    n_points, closed, align, mirror, directed, normalize_size, normalize_rotation, n_jobs
    upright
    lags : sequence of int, optional
        How many points ahead the steps reach. Demisse et al. use ``(1,)``. The default adds 1/16,
        1/8, 1/4 and 3/8 of the curve.
    n_components : int, default=3
        The most chains in the mixture. The mean shape and the modes span all of them.
    shrinkage : float, optional
        The share, from 0 to 1, that each step's covariance takes from the class's pooled one.
        By default it is ``4 / (3 + n_members)``.

    Attributes
    ----------
    lags_ : tuple of int
        Ends with 0, for the frame itself, if ``normalize_rotation=False``.
    weights_ : ndarray of shape (n_chains,)
    step_means_ : ndarray of shape (n_chains, n_steps, n_lags, 4, 4)
        Karcher means, for the curve at unit RMS radius.
    step_covariances_ : ndarray of shape (n_chains, n_steps, n_lags, 6, 6)
        In the coordinates of `skshape.se3.log`. Planar curves fill three rows and columns.
    principal_directions_ : ndarray of shape (n_chains, n_steps, n_lags, 3 or 6, 6)
        Each covariance's eigenvectors as rows, the most varying first.
    mean_shape_ : ndarray of shape (n_points, n_dims)
    modes_ : ndarray of shape (n_modes, n_features)
        Principal modes, in the coordinates of `TangentSpaceTransformer`.
    mode_variances_ : ndarray of shape (n_modes,)
    upright_ : bool
        Whether the curves were taken to be upright.

    See Also
    --------
    TangentSpaceTransformer : The coordinates in which the modes are given.
    SE3MarkovClassifier : Tells several classes apart.

    References
    ----------
    Demisse, Aouada and Ottersten, "Template-based statistical shape modelling on deformation
    space", ICIP 2015.

    Examples
    --------
    >>> from skshape.datasets import load_glyphs
    >>> model = SE3MarkovModel().fit(load_glyphs("S").curves)
    >>> model.mean_shape_.shape, model.sample(5).shape
    ((64, 2), (5, 64, 2))
    >>> own, other = model.score_samples([model.mean_shape_, load_glyphs("T").curves[0]])
    >>> bool(own > other)
    True
    """

    _durable = ("comparison_", "n_dims_", "samples_", "fine_samples_")
    mixture_: Mixture
    samples_: Samples
    # A classifier's models have only the points that the classifier looks at.
    fine_samples_: Annotated[Samples, "n_points = n_fine_points"] | None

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
        upright: bool | str = "auto",
        lags: Sequence[int] | None = None,
        n_components: int = 3,
        shrinkage: float | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_points = n_points
        self.closed = closed
        self.align = align
        self.mirror = mirror
        self.directed = directed
        self.normalize_size = normalize_size
        self.normalize_rotation = normalize_rotation
        self.upright = upright
        self.lags = lags
        self.n_components = n_components
        self.shrinkage = shrinkage
        self.n_jobs = n_jobs

    def fit(self, X: Curves, y: Any = None) -> Self:
        """Align the curves of one class, and fit the chains.

        Parameters
        ----------
        X : list of array-like of shape (n_vertices, 2 or 3)
        y : ignored

        Returns
        -------
        self
        """
        curves, comparison = self._check_training(X)
        check_option(self.upright, "upright", ("auto", True, False))
        readings = OrientedCurves.of(comparison.sample(curves, self.n_jobs), comparison)
        fine_samples = sample_finely(curves, comparison, self.n_jobs)
        return self._fit_readings(readings, comparison, fine_samples)

    def _fit_readings(
        self, readings: OrientedCurves, comparison: Comparison, fine_samples: Samples | None = None
    ) -> Self:
        lags, n_chains = self._check_chains(comparison.n_points)
        self.mixture_ = fit_mixture(readings, comparison, lags, n_chains, self.shrinkage)
        self.samples_, self.fine_samples_ = readings.samples, fine_samples
        for cached in "_variation", "_places":
            self.__dict__.pop(cached, None)
        return self._set_fitted(comparison, readings.points.shape[-1])

    def _axes(self) -> dict[str, int]:
        return {"n_fine_points": fine_size(self.comparison_)}

    def _rebuild(self) -> None:
        readings = OrientedCurves.of(self.samples_, self.comparison_)
        self._fit_readings(readings, self.comparison_, self.fine_samples_)

    def _check_chains(self, n_points: int) -> tuple[tuple[int, ...], int]:
        """Check the chains' parameters, and give the lags and the most chains."""
        if self.shrinkage is not None:
            check_scalar(self.shrinkage, "shrinkage", Real, min_val=0, max_val=1)
        return self._lags(n_points), check_count(self.n_components, "n_components")

    def _lags(self, n_points: int) -> tuple[int, ...]:
        if self.lags is None:
            return tuple(sorted({1, *(max(round(lag * n_points), 1) for lag in _LAGS)}))
        if np.ndim(self.lags) != 1 or not len(self.lags):
            raise ValueError(f"lags must be a list of whole numbers, like (1,); got {self.lags!r}.")
        return tuple(check_count(lag, "each of lags", 1, n_points - 1) for lag in self.lags)

    def score_samples(self, X: Curves) -> FloatArray:
        """Give the log likelihood of each curve's steps (equation 3). Low means unusual.

        Parameters
        ----------
        X : list of array-like of shape (n_vertices, 2 or 3)

        Returns
        -------
        ndarray of shape (n_curves,)
        """
        readings = self._read(X)
        return self.mixture_.log_likelihoods(readings, n_jobs=self.n_jobs)

    def score(self, X: Curves, y: Any = None) -> float:
        """Give the mean of `score_samples`. It is not comparable between values of n_points.

        Parameters
        ----------
        X : list of array-like of shape (n_vertices, 2 or 3)
        y : ignored

        Returns
        -------
        float
        """
        return float(self.score_samples(X).mean())

    def mahalanobis(self, X: Curves, Y: Curves | None = None) -> FloatArray:
        """Give equation 16: the mean over steps of their Mahalanobis distance.

        Parameters
        ----------
        X : list of array-like of shape (n_vertices, 2 or 3)
        Y : list of array-like of shape (n_vertices, 2 or 3), optional

        Returns
        -------
        ndarray of shape (len(X),) or (len(X), len(Y))
            From each curve to the mean of the chain that fits it best; or, given ``Y``, between
            curves, averaged over the chains by their weights.
        """
        if Y is None:
            return self.explain(X).mahalanobis.sum(axis=1)
        one, other = self._read(X), self._read(Y, name="Y")
        return self.mixture_.distances(one, other)

    def explain(self, X: Curves) -> Explanation:
        """Give each point's share in `mahalanobis` and `score_samples`.

        Parameters
        ----------
        X : list of array-like of shape (n_vertices, 2 or 3)

        Returns
        -------
        Explanation
        """
        readings = self._read(X)
        aligned, squares, log_densities = self.mixture_.best_fit(readings)
        n_steps = squares.shape[1]
        points = aligned.in_input_coordinates()[:, :n_steps]
        return Explanation(points, np.sqrt(squares) / n_steps, log_densities)

    def sample(
        self,
        n_samples: int = 1,
        random_state: Seed = 0,
        *,
        method: str = "joint",
        simple: bool = True,
    ) -> FloatArray:
        """Draw new curves.

        Parameters
        ----------
        n_samples : int, default=1
        random_state : int, RandomState or None, default=0
        method : {"joint", "independent"}, default="joint"
            Draw the steps together, along each chain's principal modes, and close the loop; or
            one by one, as Algorithm 2 of Demisse et al. does, with nothing mended.
        simple : bool, default=True
            With ``"joint"``, mend or redraw curves that cross themselves.

        Returns
        -------
        ndarray of shape (n_samples, n_points, n_dims)

        Raises
        ------
        ValueError
            If almost every draw crosses itself.
        """
        check_is_fitted(self)
        check_option(method, "method", ("joint", "independent"))
        count, rng = check_count(n_samples, "n_samples"), check_random_state(random_state)
        if method == "independent":
            draws = [independent_steps(chain, self.mixture_) for chain in self.mixture_.chains]
            return draw_curves(draws, self.mixture_, count, False, rng)
        mean = self.mean_shape_
        draws = [joint_steps(chain, self.mixture_, mean) for chain in self.mixture_.chains]
        return draw_curves(draws, self.mixture_, count, simple, rng)

    def shape_along_mode(self, mode: int, deviations: ArrayLike) -> FloatArray:
        """Give the shapes some standard deviations from the mean, along a principal mode.

        Where two sides would pass through each other they stop just short, so a shape crosses
        itself only if the class does.

        Parameters
        ----------
        mode : int
            From 0, the mode that varies most.
        deviations : float or array-like

        Returns
        -------
        ndarray of shape (..., n_points, n_dims)

        Examples
        --------
        >>> from skshape.datasets import load_glyphs
        >>> SE3MarkovModel().fit(load_glyphs("S").curves).shape_along_mode(0, [-2, 2]).shape
        (2, 64, 2)
        """
        modes, variances = self.modes_, self.mode_variances_
        if not 0 <= mode < len(modes):
            raise ValueError(f"mode is {mode}, but these curves vary along {len(modes)} modes.")
        scores = np.asarray(deviations, dtype=np.float64) * np.sqrt(variances[mode])
        curves = self._variation.shapes_at(scores.reshape(-1, 1) * modes[mode])
        return curves.reshape(scores.shape + curves.shape[1:])

    def geodesic(self, start: ArrayLike, end: ArrayLike, n_steps: int = 7) -> FloatArray:
        """Give the shapes on the way from one curve to another.

        Each edge turns at a steady rate about a fixed axis, as in equation 10.

        Parameters
        ----------
        start, end : array-like of shape (n_vertices, n_dims)
        n_steps : int, default=7
            How many shapes to give, the two ends included.

        Returns
        -------
        ndarray of shape (n_steps, n_points, n_dims)
            Centred, and facing as ``start`` does.

        Examples
        --------
        >>> from skshape.datasets import load_glyphs
        >>> letters = load_glyphs("S").curves
        >>> SE3MarkovModel().fit(letters).geodesic(letters[0], letters[1], 5).shape
        (5, 64, 2)
        """
        pair = sample_finely(self._check_new([start, end], "(start, end)"), self.comparison_)
        count = check_count(n_steps, "n_steps", 2)
        return find_geodesic(pair, self.comparison_, self.upright_, count)

    def complete(self, X: Curves) -> list[FloatArray]:
        """Restore broken specimens of this class to their most likely whole curves.

        Parameters
        ----------
        X : list of array-like of shape (n_vertices, n_dims)
            Fragments of any size and pose, each with at least 15% of its whole's length. A piece
            of an outline is an open arc in either direction, or a closed outline whose break is
            straight. The break need not be marked.

        Returns
        -------
        list of ndarray of shape (n_vertices, n_dims)
            In the fragments' own coordinates and directions, with the surviving vertices as they
            were. An outline lists those first. It is closed, and crosses itself only if they do.

        See Also
        --------
        sample_completions : How sure the restoration is.

        Examples
        --------
        >>> from skshape.curves import resample, signed_area
        >>> from skshape.datasets import load_glyphs
        >>> first, *others = (resample(c, 200, closed=True) for c in load_glyphs("S").curves)
        >>> [whole] = SE3MarkovModel().fit(others).complete([first[:150]])
        >>> bool(0.9 < signed_area(whole) / signed_area(first) < 1.1)
        True
        """
        fragments = self._check_fragments(X)
        return run_each(complete_fragment, fragments, self._places, n_jobs=self.n_jobs)

    @parameters_of(complete)
    def sample_completions(
        self, X: Curves, n_samples: int = 100, random_state: Seed = 0
    ) -> list[list[FloatArray]]:
        """Draw whole curves that each fragment may have come from.

        They differ in where the fragment lies on the whole, as well as in what is lost.

        Parameters
        ----------
        X
        n_samples : int, default=100
        random_state : int, RandomState or None, default=0

        Returns
        -------
        list of list of ndarray of shape (n_vertices, n_dims)
            For each fragment, ``n_samples`` curves like those of `complete`.

        Examples
        --------
        >>> from skshape.datasets import load_glyphs
        >>> first, *others = load_glyphs("S").curves
        >>> [drawn] = SE3MarkovModel().fit(others).sample_completions([first[:-20]], 5)
        >>> len(drawn)
        5
        """
        fragments, count = self._check_fragments(X), check_count(n_samples, "n_samples")
        seeds = check_random_state(random_state).randint(2**31 - 1, size=len(fragments))
        tasks = zip(fragments, seeds, strict=True)
        return run_each(draw_completions, tasks, self._places, count, n_jobs=self.n_jobs)

    def _check_fragments(self, X: Curves) -> list[FloatArray]:
        check_is_fitted(self)
        return check_curves(X, closed=False, n_dims=self.n_dims_)

    @cached_property
    def _places(self) -> Places:
        samples = self.fine_samples_ or self.samples_
        return fit_places(samples, self.comparison_, self.upright, self.n_jobs)

    @cached_property
    def _variation(self) -> Variation:
        # Found on first use, since a classifier fits many models and needs none of this.
        check_is_fitted(self)
        samples = self.fine_samples_ or self.samples_
        return fit_variation(samples, self.comparison_, self.upright, self.n_jobs)

    @property
    def mean_shape_(self) -> FloatArray:
        return self._variation.mean_shape

    @property
    def modes_(self) -> FloatArray:
        return self._variation.modes

    @property
    def mode_variances_(self) -> FloatArray:
        return self._variation.variances

    @property
    def upright_(self) -> bool:
        return self._variation.template.upright

    @property
    def lags_(self) -> tuple[int, ...]:
        return self.mixture_.lags

    @property
    def weights_(self) -> FloatArray:
        return self.mixture_.weights

    @property
    def step_means_(self) -> FloatArray:
        return se3.embed(np.stack([chain.means for chain in self.mixture_.chains]))

    @property
    def step_covariances_(self) -> FloatArray:
        covariances, basis = self._covariances()
        return basis.T @ covariances @ basis

    @property
    def principal_directions_(self) -> FloatArray:
        covariances, basis = self._covariances()
        return np.linalg.eigh(covariances)[1][..., ::-1].swapaxes(-1, -2) @ basis

    def _covariances(self) -> tuple[FloatArray, FloatArray]:
        """Give the covariances as they are stored, and their axes among the six of SE(3)."""
        basis = np.eye(6)[se3.PLANAR_COORDINATES] if self.n_dims_ == 2 else np.eye(6)
        return np.stack([chain.covariances for chain in self.mixture_.chains]), basis
