"""Split bilaterally symmetric shapes into a symmetric and an asymmetric part."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import minimize_scalar

from skshape.arrays import FloatArray, IntArray, Seed
from skshape.parameters import check_count
from skshape.se3.motions import nearest_rotations
from skshape.stats.checking import check_features
from skshape.stats.permutation import compare_with_null, make_generator
from skshape.stats.terms import centre
from skshape.threads import batches

_MAX_ITERATIONS = 100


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


def split_symmetry(
    points: ArrayLike,
    n_permutations: int = 999,
    random_state: Seed = 0,
    *,
    closed: bool = True,
    pairs: ArrayLike | None = None,
    normal: ArrayLike | None = None,
) -> Symmetry:
    """Split registered shapes about the axis on which their mean is most nearly symmetric.

    Each shape is turned to face the symmetric mean. Without ``pairs``, the points of outlines
    are also slid along them, all by one amount, until the first lies on the axis.

    Parameters
    ----------
    points : array-like of shape (n_specimens, n_points, n_dims)
        From ``ProcrustesTransformer.register(X).points``. Register with ``mirror=False``, since
        reflecting specimens to match would make their asymmetries agree.
    n_permutations : int, default=999
    random_state : int, RandomState or None, default=0
    closed : bool, default=True
        The two ends of an open curve are taken to mirror each other.
    pairs : array-like of shape (n_pairs, 2), optional
        For landmarks, the indices of those that mirror each other. The rest lie on the axis.
    normal : array-like of shape (n_dims,), optional
        Roughly the direction across the axis, for outlines such as seeds that have two. It is
        ``[1, 0]`` for upright specimens.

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
    flat, n_permutations = check_features(points), check_count(n_permutations, "n_permutations")
    if np.shape(points)[2:] not in [(2,), (3,)]:
        raise ValueError(
            f"points has shape {np.shape(points)}, but must be (n_specimens, n_points, 2 or 3). "
            "Pass transformer.register(X).points, or transformer.inverse_transform(features)."
        )
    shapes = flat.reshape(np.shape(points))
    shapes = shapes - shapes.mean(axis=1, keepdims=True)
    order = np.arange(shapes.shape[1])[::-1]
    if pairs is not None:
        order = _exchange(pairs, len(order))
    elif closed:
        order = np.roll(order, 1)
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
    is_exact = ss[1:].sum() < 1e-12 * ss.sum()  # rounding errors may well share a direction
    table.loc["directional", ["z", "p"]] = (0, 1) if is_exact else compare_with_null(directional)
    return table
