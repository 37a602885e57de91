"""Elliptic Fourier coefficients, for comparison with the literature."""

from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted

from skshape.alignment.comparison import Comparison
from skshape.arrays import Curves, FloatArray
from skshape.base import CurveEstimator, CurveTransformerMixin
from skshape.compiling import kernel
from skshape.curves.arranging import TIE
from skshape.curves.polygons import path_lengths
from skshape.parameters import check_count, check_option
from skshape.threads import batches, run_each

_N_POINTS = 200  # of an outline that is drawn back


@kernel
def _integrate(outline: FloatArray, n_harmonics: int) -> tuple[FloatArray, float]:
    """Give a polygon's exact (n_harmonics, 2, 2) coefficients, and its farthest vertex's phase."""
    count, lengths = len(outline), path_lengths(outline, True)
    sums, middle = np.zeros((n_harmonics, 2), np.complex128), np.zeros(2)
    head_turn = 1 + 0j
    for tail in range(count):
        head, length = (tail + 1) % count, lengths[tail + 1] - lengths[tail]
        if length == 0:
            continue
        tail_turn, head_turn = head_turn, np.exp(2j * np.pi * lengths[tail + 1] / lengths[-1])
        slope_x = (outline[head, 0] - outline[tail, 0]) / length
        slope_y = (outline[head, 1] - outline[tail, 1]) / length
        tail_wave, head_wave = tail_turn, head_turn
        for harmonic in range(n_harmonics):
            sums[harmonic, 0] += slope_x * (head_wave - tail_wave)
            sums[harmonic, 1] += slope_y * (head_wave - tail_wave)
            tail_wave, head_wave = tail_wave * tail_turn, head_wave * head_turn
        for axis in range(2):
            middle[axis] += (outline[head, axis] + outline[tail, axis]) * length / 2 / lengths[-1]
    coefficients = np.empty((n_harmonics, 2, 2))
    for harmonic in range(n_harmonics):
        for axis in range(2):
            value = sums[harmonic, axis] * lengths[-1] / (2 * (np.pi * (harmonic + 1)) ** 2)
            coefficients[harmonic, axis, 0], coefficients[harmonic, axis, 1] = (
                value.real,
                value.imag,
            )
    farthest = np.argmax((outline[:, 0] - middle[0]) ** 2 + (outline[:, 1] - middle[1]) ** 2)
    return coefficients, 2 * np.pi * lengths[farthest] / lengths[-1]


def _integrate_some(outlines: list[FloatArray], n_harmonics: int) -> list[tuple[FloatArray, float]]:
    return [_integrate(outline, n_harmonics) for outline in outlines]


def _rotations(angles: FloatArray) -> FloatArray:
    cos, sin = np.cos(angles), np.sin(angles)
    return np.stack([cos, -sin, sin, cos], axis=-1).reshape(*angles.shape, 2, 2)


def _normalize(coefficients: FloatArray, farthest: FloatArray) -> FloatArray:
    """Start at the nearer end of the first ellipse's long axis, and lay that along x."""
    (a, b), (c, d) = coefficients[:, 0].transpose(1, 2, 0)
    axis = a * a + c * c - b * b - d * d + 2j * (a * b + c * d)
    # A square's first ellipse is a circle, with no axis. Its farthest point stands in.
    is_round = np.abs(axis) < TIE * (a * a + b * b + c * c + d * d)
    starts = np.where(is_round, farthest, np.angle(axis) / 2)
    started = coefficients @ _rotations(np.outer(starts, np.arange(1, coefficients.shape[1] + 1)))
    turned = _rotations(-np.arctan2(started[:, :1, 1, 0], started[:, :1, 0, 0])) @ started
    turned[turned[:, 0, 1, 1] < 0, :, :, 1] *= -1  # run anticlockwise
    return turned


class Convention(NamedTuple):
    """The parameters that a transformer was fitted with."""

    n_harmonics: Annotated[int, "positive"]
    normalize: bool
    normalize_size: bool
    is_matched: bool

    def _axes(self) -> dict[str, int]:
        return {"n_even": self.n_harmonics // 2}


class EllipticFourierTransformer(CurveTransformerMixin, CurveEstimator):
    """Give the elliptic Fourier coefficients of planar outlines, as Kuhl and Giardina define them.

    The features are ``a1, b1, c1, d1, a2, ...``, where x is the sum of ``a cos + b sin`` and y of
    ``c cos + d sin``. They are those of the polygon as it is given, with no smoothing.

    Parameters
    ----------
    n_harmonics : int, default=20
    normalize : bool, default=True
        Run anticlockwise from an end of the first ellipse's long axis, and lay that axis along x,
        so that ``b1 = c1 = 0``. If False, only position is removed.
    normalize_size : bool, default=True
        With ``normalize``, also scale so that ``a1 = 1``.
    start : {"matched", "first"}, default="matched"
        Which end of the axis to start from: the other changes the sign of every even harmonic.
        ``"first"`` takes the end nearer the first vertex, as pyefd and ktch do, and suits outlines
        that all start at one landmark. ``"matched"`` takes the end at which an outline is most
        like the training sample, facing the way that ``"first"`` gives for most of that sample.
    n_jobs : int, optional

    Attributes
    ----------
    even_harmonics_ : ndarray of shape (n_harmonics // 2, 2, 2)
        The pattern that ``start="matched"`` compares with.

    See Also
    --------
    ProcrustesTransformer : Aligns whole outlines, so nearly round ones are no less repeatable.

    References
    ----------
    Kuhl and Giardina (1982), Elliptic Fourier features of a closed contour.

    Examples
    --------
    >>> rectangle = [[0, 0], [4, 0], [4, 1], [0, 1]]
    >>> transformer = EllipticFourierTransformer(n_harmonics=8)
    >>> features = transformer.fit_transform([rectangle])
    >>> np.abs(features[0, :4]).round(2)
    array([1.  , 0.  , 0.  , 0.32])
    >>> transformer.inverse_transform(features, n_points=50).shape
    (1, 50, 2)
    """

    convention_: Convention
    even_harmonics_: Annotated[FloatArray, "n_even, 2, 2"]

    def __init__(
        self,
        n_harmonics: int = 20,
        *,
        normalize: bool = True,
        normalize_size: bool = True,
        start: str = "matched",
        n_jobs: int | None = None,
    ) -> None:
        self.n_harmonics = n_harmonics
        self.normalize = normalize
        self.normalize_size = normalize_size
        self.start = start
        self.n_jobs = n_jobs

    def fit(self, X: Curves, y: Any = None) -> Self:
        """Learn which way the sample faces.

        Parameters
        ----------
        X : list of array-like of shape (n_vertices, 2)
        y : ignored

        Returns
        -------
        self
        """
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Curves, y: Any = None) -> FloatArray:
        """Learn which way the sample faces, and give its coefficients.

        Parameters
        ----------
        X : list of array-like of shape (n_vertices, 2)
        y : ignored

        Returns
        -------
        ndarray of shape (n_curves, 4 * n_harmonics)
        """
        check_option(self.start, "start", ("matched", "first"))
        convention = Convention(
            check_count(self.n_harmonics, "n_harmonics"),
            bool(self.normalize),
            bool(self.normalize_size),
            bool(self.normalize) and self.start == "matched",
        )
        outlines, comparison = self._check_training(X)
        if outlines[0].shape[1] != 2:
            raise ValueError(
                "X[0] is 3-D, but elliptic Fourier coefficients are for planar outlines. Use "
                "ProcrustesTransformer, or drop z with curve[:, :2]."
            )
        coefficients = self._coefficients(outlines, convention)
        even = (coefficients / np.abs(coefficients).max(axis=(1, 2, 3), keepdims=True))[:, 1::2]
        rows = even.reshape(len(even), -1)
        # The leading direction of the uncentred rows is the same whichever sign each has.
        pattern = np.linalg.eigh(rows.T @ rows)[1][:, -1:].ravel()
        votes = rows @ pattern
        pattern *= np.sign(np.sign(votes).sum()) or np.sign(votes.sum()) or 1
        self.convention_, self.even_harmonics_ = convention, pattern.reshape(even.shape[1:])
        return self._set_fitted(comparison, 2)._to_features(coefficients)

    def transform(self, X: Curves) -> FloatArray:
        """Give the coefficients of outlines.

        Parameters
        ----------
        X : list of array-like of shape (n_vertices, 2)

        Returns
        -------
        ndarray of shape (n_curves, 4 * n_harmonics)
        """
        return self._to_features(self._coefficients(self._check_new(X), self.convention_))

    def _comparison(self, **overrides: Any) -> Comparison:
        return super()._comparison(n_points=_N_POINTS, **overrides)

    def _coefficients(self, outlines: list[FloatArray], convention: Convention) -> FloatArray:
        groups = [outlines[batch] for batch in batches(len(outlines), 512)]
        parts = run_each(_integrate_some, groups, convention.n_harmonics, n_jobs=self.n_jobs)
        results = [result for part in parts for result in part]
        coefficients, farthest = map(np.array, zip(*results, strict=True))
        if not convention.normalize:
            return coefficients
        coefficients = _normalize(coefficients, farthest)
        sizes = coefficients[:, :1, :1, :1]
        if (lost := sizes.ravel() < TIE * np.abs(coefficients).max(axis=(1, 2, 3))).any():
            raise ValueError(
                f"X[{lost.argmax()}] has no first ellipse to normalise by, as when an outline is "
                "traced twice round. Keep one lap."
            )
        return coefficients / sizes if convention.normalize_size else coefficients

    def _to_features(self, coefficients: FloatArray) -> FloatArray:
        if self.convention_.is_matched:
            even = coefficients[:, 1::2]
            even[(even * self.even_harmonics_).sum(axis=(1, 2, 3)) < 0] *= -1
        return coefficients.reshape(len(coefficients), -1)

    def inverse_transform(self, X: ArrayLike, n_points: int = _N_POINTS) -> FloatArray:
        """Draw the outlines that have these coefficients, centred.

        Parameters
        ----------
        X : array-like of shape (n_curves, 4 * n_harmonics)
        n_points : int, default=200

        Returns
        -------
        ndarray of shape (n_curves, n_points, 2)
        """
        check_is_fitted(self)
        features, n_harmonics = check_array(X, dtype=np.float64), self.convention_.n_harmonics
        if features.shape[1] != 4 * n_harmonics:
            raise ValueError(
                f"X has {features.shape[1]} features, but transform gives {4 * n_harmonics}."
            )
        times = np.linspace(0, 2 * np.pi, check_count(n_points, "n_points", 3), endpoint=False)
        phases = np.outer(times, np.arange(1, n_harmonics + 1))
        waves = np.stack([np.cos(phases), np.sin(phases)], axis=-1)
        coefficients = features.reshape(len(features), -1, 2, 2)
        return np.einsum("nhak,thk->nta", coefficients, waves, optimize=True)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name the coefficients.

        Parameters
        ----------
        input_features : ignored

        Returns
        -------
        ndarray of str of shape (4 * n_harmonics,)
        """
        check_is_fitted(self)
        names = [
            f"{letter}{n + 1}" for n in range(self.convention_.n_harmonics) for letter in "abcd"
        ]
        return np.array(names, dtype=object)
