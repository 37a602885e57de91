"""Split bilaterally symmetric shapes into a symmetric and an asymmetric part."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import minimize_scalar

from skshape.arrays import Curves, FloatArray, IntArray, Seed
from skshape.docstrings import parameters_of
from skshape.morphometrics import ProcrustesTransformer
from skshape.parameters import check_count
from skshape.se3.motions import nearest_rotations
from skshape.stats.checking import check_features
from skshape.stats.permutation import compare_with_null, make_generator
from skshape.stats.terms import centre
from skshape.threads import batches

_MAX_ITERATIONS = 100
_RESOLUTION = 1e-3  # of centroid size: errors of sampling are smaller, but share a direction


class Symmetry(NamedTuple):
    """Shapes as sums of a symmetric and an asymmetric part.

    Attributes
    ----------
    symmetric : ndarray of shape (n_specimens, n_points, n_dims)
        The mean of each shape and its mirror image.
    asymmetric : ndarray of shape (n_specimens, n_points, n_dims)
        What must be added to that to give the shape. Its mean is the directional asymmetry.
    normal : ndarray of shape (n_dims,)
        The unit vector across the axis, or plane, of symmetry.
    anova : DataFrame
        The ``ss`` and share ``r2`` of ``symmetric`` variation, of ``directional`` asymmetry,
        which the specimens share, and of ``fluctuating`` asymmetry. ``z`` and ``p`` test the
        directional asymmetry by reflecting specimens at random.
    """

    symmetric: FloatArray
    asymmetric: FloatArray
    normal: FloatArray
    anova: pd.DataFrame


@parameters_of(ProcrustesTransformer)
def split_symmetry(
    X: Curves,
    n_permutations: int = 999,
    random_state: Seed = 0,
    *,
    n_points: int = 64,
    closed: bool = True,
    directed: bool = False,
    upright: bool | str = "auto",
    pairs: ArrayLike | None = None,
    normal: ArrayLike | None = None,
) -> Symmetry:
    """Register shapes, and split them about the axis on which their mean is most symmetric.

    The parts are at unit centroid size, and an outline's first point lies on the axis.

    Parameters
    ----------
    X : list of curves
        The two ends of an open curve are taken to mirror each other.
    n_permutations : int, default=999
    random_state : int, RandomState or None, default=0
    n_points, closed, directed, upright
    pairs : array-like of shape (n_pairs, 2), optional
        If ``X`` is (n_specimens, n_landmarks, n_dims), the indices of the landmarks that mirror
        each other. The rest lie on the axis, and the landmarks are used as they are.
    normal : array-like of shape (n_dims,), optional
        Roughly the direction across the axis, for outlines such as seeds that have two. It is
        ``[1, 0]`` for specimens that stand upright. Others are laid with their long axis along x.

    Returns
    -------
    Symmetry

    References
    ----------
    Klingenberg, Barluenga and Meyer (2002), Shape analysis of symmetric structures.

    Examples
    --------
    >>> kites = [[[0, 2], [-w, 0], [0, -1], [w, 0]] for w in (0.5, 1.0, 1.5)]
    >>> split_symmetry(kites, pairs=[(1, 3)]).anova["r2"].round(3).tolist()
    [1.0, 0.0, 0.0]
    """
    n_permutations = check_count(n_permutations, "n_permutations")
    if pairs is not None:
        shapes = _superimpose(X)
        order = _exchange(pairs, shapes.shape[1])
    else:
        # The points are never slid: that would copy the mean's chance asymmetry to every
        # specimen, and the test would find it to be shared.
        options: dict[str, Any] = {"closed": closed, "directed": directed, "upright": upright}
        shapes = ProcrustesTransformer(n_points=n_points, **options).fit_register(X).points
        check_features(shapes)
        order = np.roll(np.arange(n_points)[::-1], int(closed))
        if closed:
            shapes = _slide(shapes, _find_axis_point(shapes.mean(axis=0), order, normal))
    across = _fit_mirror(shapes.mean(axis=0), order)[1]
    across = across * np.sign(across[np.abs(across).argmax()])
    mirror = np.eye(len(across)) - 2 * np.outer(across, across)
    for _ in range(_MAX_ITERATIONS):
        mean = shapes.mean(axis=0)
        turns = nearest_rotations((mean + mean[order] @ mirror).T @ shapes)
        shapes = shapes @ turns.transpose(0, 2, 1)
        if np.abs(turns - np.eye(len(across))).max() < 1e-10:
            break
    symmetric = (shapes + shapes[:, order] @ mirror) / 2
    asymmetric = shapes - symmetric
    anova = _tabulate(symmetric, asymmetric, n_permutations, make_generator(random_state))
    return Symmetry(symmetric, asymmetric, across, anova)


def _superimpose(landmarks: Any) -> FloatArray:
    """Centre and scale sets of landmarks, and turn each to face the first."""
    shapes = check_features(landmarks)
    if np.shape(landmarks)[2:] not in [(2,), (3,)]:
        raise ValueError(
            f"X has shape {np.shape(landmarks)}, but with pairs it must be "
            "(n_specimens, n_landmarks, 2 or 3)."
        )
    shapes = shapes.reshape(np.shape(landmarks))
    shapes = shapes - shapes.mean(axis=1, keepdims=True)
    sizes = np.linalg.norm(shapes, axis=(1, 2), keepdims=True)
    if not sizes.all():
        raise ValueError(f"The landmarks of X[{sizes.argmin()}] are all one point. Remove it.")
    return shapes / sizes @ nearest_rotations(shapes[0].T @ shapes).transpose(0, 2, 1)


def _exchange(pairs: ArrayLike, n_points: int) -> IntArray:
    """Give the index of each point's mirror image."""
    pairs, order = np.asarray(pairs), np.arange(n_points)
    is_table = pairs.dtype.kind in "iu" and pairs.shape[1:] == (2,)
    if not is_table or len(np.intersect1d(pairs, order)) != pairs.size:
        raise ValueError(
            f"pairs must be (n_pairs, 2), of different indices from 0 to {n_points - 1}; got "
            f"{pairs.tolist()}."
        )
    order[pairs] = pairs[:, ::-1]
    return order


def _slide(outlines: FloatArray, shift: float) -> FloatArray:
    """Read outlines ``shift`` points further on, by their Fourier series."""
    n_points = outlines.shape[-2]
    phases = np.exp(2j * np.pi * shift * np.fft.rfftfreq(n_points))[:, None]
    return np.fft.irfft(np.fft.rfft(outlines, axis=-2) * phases, n_points, axis=-2)


def _fit_mirror(shape: FloatArray, order: IntArray) -> tuple[float, FloatArray]:
    """Give the least squared distance to a relabelled mirror image, and that mirror's normal."""
    values, vectors = np.linalg.eigh(shape.T @ shape[order])
    return 2 * (np.square(shape).sum() - values.sum() + 2 * values[0]), vectors[:, 0]


def _find_axis_point(mean: FloatArray, order: IntArray, normal: ArrayLike | None) -> float:
    """Give the fractional index at which an outline crosses its best axis."""

    def fit(shift: float) -> tuple[float, FloatArray]:
        return _fit_mirror(_slide(mean, shift), order)

    step = 0.25
    shifts = np.arange(0, len(mean) / 2, step)
    errors, normals = map(np.array, zip(*map(fit, shifts), strict=True))
    if normal is not None:
        hint = np.asarray(normal, dtype=np.float64)
        if hint.shape != mean.shape[1:] or not 0 < np.linalg.norm(hint) < np.inf:
            raise ValueError(f"normal must be a direction in {mean.shape[1]}-D; got {normal!r}.")
        errors[np.abs(normals @ hint) < np.linalg.norm(hint) * np.cos(np.pi / 4)] = np.inf
        if np.isinf(errors).all():
            raise ValueError(f"No mirror of the mean shape lies within 45 degrees of {normal=}.")
    best = shifts[errors.argmin()]
    bounds, options = (best - step, best + step), {"xatol": 1e-9}
    return minimize_scalar(lambda shift: fit(shift)[0], bounds=bounds, options=options).x


def _tabulate(
    symmetric: FloatArray, asymmetric: FloatArray, n_permutations: int, rng: np.random.Generator
) -> pd.DataFrame:
    rows = asymmetric.reshape(len(asymmetric), -1)
    rows = rows[np.argsort(np.square(rows).sum(axis=1))]  # whatever order they came in
    sums = [rows.sum(axis=0, keepdims=True)]
    for batch in batches(n_permutations, 100):
        sums.append(rng.choice([-1.0, 1.0], (batch.stop - batch.start, len(rows))) @ rows)
    directional = np.square(np.vstack(sums)).sum(axis=1) / len(rows)
    ss = np.array(
        [np.square(centre(symmetric)).sum(), directional[0], np.square(centre(rows)).sum()]
    )
    index = pd.Index(["symmetric", "directional", "fluctuating"], name="term")
    table = pd.DataFrame({"ss": ss, "r2": ss / ss.sum(), "z": np.nan, "p": np.nan}, index=index)
    is_exact = ss[1:].sum() / len(rows) < _RESOLUTION**2
    table.loc["directional", ["z", "p"]] = (0, 1) if is_exact else compare_with_null(directional)
    return table
