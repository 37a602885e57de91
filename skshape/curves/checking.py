"""Turn what users pass into float arrays, or say what is wrong with it."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from skshape.arrays import Curves, FloatArray
from skshape.compiling import contiguous, rolled_kernel
from skshape.compiling.lanes import sum_lanes
from skshape.compiling.points import dot, point, point_at
from skshape.curves.crossings import count_crossings

MAX_VERTICES = 10_000_000
_EXPECTED = "a curve is (n_vertices, 2) or (n_vertices, 3)"


def check_curve(curve: ArrayLike, *, closed: bool = True, name: str = "curve") -> FloatArray:
    """Return one curve as a float64 array (n_vertices, 2 or 3), which must not be written to.

    Parameters
    ----------
    curve : array-like of shape (n_vertices, 2 or 3)
    closed : bool, default=True
        Whether it is meant to be an outline. A plainly open curve is then refused.
    name : str, default="curve"
        What messages call it.

    Returns
    -------
    ndarray of shape (n_vertices, n_dims)

    Raises
    ------
    ValueError
        If it is not a curve.
    """
    vertices, gap = _check_one(curve, name)
    if closed:
        _refuse_open([gap], [name])
    return vertices


def check_curves(
    X: Curves,
    *,
    closed: bool = True,
    n_dims: int | None = None,
    name: str = "X",
    names: Iterable[str] | None = None,
) -> list[FloatArray]:
    """Return a collection of curves as a list of float64 arrays, which must not be written to.

    Parameters
    ----------
    X : list, object array, Series or 3-D array
        Curves of any lengths, all planar or all in space.
    closed : bool, default=True
        Whether they are meant to be outlines. Plainly open curves are then refused.
    n_dims : int, optional
        The dimension that they must have.
    name : str, default="X"
        What messages call the collection.
    names : iterable of str, optional
        What they call each curve, in place of its index.

    Returns
    -------
    list of ndarray of shape (n_vertices, n_dims)

    Raises
    ------
    ValueError
        Naming the first bad curve, what was found and the cure.
    """
    items = _as_list(X, name)
    names = [f"{name}[{index}]" for index in range(len(items))] if names is None else list(names)
    curves, gaps = zip(*map(_check_one, items, names), strict=True)
    wanted = n_dims or curves[0].shape[1]
    for curve, label in zip(curves, names, strict=True):
        if curve.shape[1] != wanted:
            source = "the curves it is compared with are" if n_dims else f"{names[0]} is"
            raise ValueError(
                f"{label} is {curve.shape[1]}-D, but {source} {wanted}-D. Give all curves the "
                "same dimension: drop z with curve[:, :2], or add a column of zeros."
            )
    if closed:
        _refuse_open(list(gaps), names)
    return list(curves)


def _as_list(X: Any, name: str) -> list[Any]:
    if isinstance(X, str | bytes | os.PathLike):
        raise ValueError(f"{name} is a path, not curves. Pass read_shapes(path).curves.")
    if hasattr(X, "curves"):
        raise ValueError(f"{name} is a record of shapes. Pass its curves: {name}.curves.")
    if hasattr(X, "toarray"):
        raise ValueError(f"{name} is a sparse matrix, but must be a list of curves; {_EXPECTED}.")
    if hasattr(X, "__array__"):
        X = np.asarray(X)
        if X.dtype == object and X.shape[1:] == (1,):  # a table's one column of curves
            X = X[:, 0]
    if isinstance(X, Mapping) or not np.iterable(X):
        raise ValueError(f"{name} is a {type(X).__name__}, but must be a list of curves.")
    items = list(X)
    if not items:
        raise ValueError(f"{name} is empty, with 0 curves. Pass at least one.")
    first = items[0]
    if np.isscalar(first):
        raise ValueError(f"{name}[0] is {first!r}, but {_EXPECTED}. Pass a list of curves.")
    if isinstance(first, list | tuple | np.ndarray) and len(first) and np.isscalar(first[0]):
        if len(first) in (2, 3):
            raise ValueError(
                f"{name}[0] is a single point, so {name} is one curve, not a list of curves. "
                f"Pass [{name}]."
            )
        raise ValueError(
            f"{name}[0] is a row of {len(first)} numbers, but {_EXPECTED}. If {name} is a flat "
            f"table of x1, y1, x2, y2, ..., pass np.asarray({name}).reshape({len(items)}, -1, 2). "
            f"If it is a mask, pass read_shapes({name}).curves. If it is one transposed curve, "
            f"pass [{name}.T]."
        )
    return items


def as_vertices(curve: Any, name: str) -> FloatArray:
    """Give contiguous float64 (n_vertices, 2 or 3), as kernels need, whatever the values."""
    is_ready = type(curve) is np.ndarray and curve.dtype == np.float64 and curve.flags.carray
    if is_ready and curve.shape[1:] in ((2,), (3,)) and 0 < len(curve) <= MAX_VERTICES:
        return curve
    try:
        vertices = np.asarray(curve)
        if vertices.dtype.kind == "c":
            raise TypeError("they are complex; try np.column_stack([z.real, z.imag])")
        if vertices.ndim == 3 and vertices.shape[1] == 1:  # OpenCV's contours
            vertices = vertices[:, 0]
        if vertices.ndim == 2 and vertices.shape[1] in (2, 3) and 0 < len(vertices) <= MAX_VERTICES:
            if np.ma.is_masked(curve):
                raise TypeError("some are masked; drop those rows")
            # One memory layout, so that each kernel is compiled once.
            return contiguous(vertices, np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold real coordinates; {_EXPECTED}: {error}.") from error
    if vertices.size == 0:
        raise ValueError(f"{name} has no points: it is empty. Remove it.")
    if vertices.ndim == 2 and vertices.shape[1] in (2, 3):
        raise ValueError(
            f"{name} has {len(vertices):,} vertices, past the limit of {MAX_VERTICES:,}. "
            f"Thin it out: {name}[::10]."
        )
    cure = "Give one row of coordinates for each vertex."
    if vertices.ndim == 2 and len(vertices) in (2, 3):
        cure = f"It looks transposed: try {name}.T."
    elif vertices.ndim >= 2 and min(vertices.shape[:2]) > 4:
        cure = f"It looks like a mask or an image: trace it with read_shapes({name}).curves."
    raise ValueError(f"{name} has shape {vertices.shape}, but {_EXPECTED}. {cure}")


@rolled_kernel
def _measure(vertices: FloatArray) -> tuple[float, float, float, float]:
    """Give the vertices' variance, and the mean, largest and closing squared edges."""
    first, before = point_at(vertices, 0), point(0, 0, 0)
    total = squares = before
    edges = longest = 0.0
    for row in range(1, len(vertices)):
        here = point_at(vertices, row) - first
        edge = dot(here - before, here - before)
        total, squares, before = total + here, squares + here * here, here
        edges, longest = edges + edge, edge if edge > longest else longest
    variance = (sum_lanes(squares) - dot(total, total) / len(vertices)) / len(vertices)
    return variance, edges / len(vertices), longest, dot(before, before)


def _check_one(curve: Any, name: str) -> tuple[FloatArray, float]:
    """Check a curve, and give its end-to-end gap over its length where that stands out, else 0."""
    vertices = as_vertices(curve, name)
    variance, mean_edge, longest_edge, gap = _measure(vertices)
    if not 1e-100 < variance < 1e100:
        bad = np.flatnonzero(~np.isfinite(vertices).all(axis=1))
        if len(bad):
            raise ValueError(
                f"{name} has NaN or infinity at vertex {bad[0]}: {vertices[bad[0]]}. "
                "Drop those rows: curve[np.isfinite(curve).all(axis=1)]."
            )
        if (vertices == vertices[0]).all():
            raise ValueError(f"{name} has only one distinct point, {vertices[0]}. Remove it.")
        raise ValueError(f"{name} has a size outside 1e-50 to 1e50. Change its units.")
    if len(vertices) >= 12 and mean_edge > 0.4 * variance and _looks_unordered(vertices):
        raise ValueError(
            f"The points of {name} look unordered: neighbours in the array lie across the shape "
            "from each other. List them in order along the curve, or trace a mask with read_shapes."
        )
    if gap <= 16 * longest_edge:
        return vertices, 0.0
    return vertices, np.sqrt(gap) / np.linalg.norm(np.diff(vertices, axis=0), axis=1).sum()


def _looks_unordered(vertices: FloatArray) -> bool:
    """Tell shuffled or sorted points from a spiky polygon, whose edges are as long."""
    moves = np.diff(vertices, axis=0)
    is_sorted = ((moves >= 0).all(axis=0) | (moves <= 0).all(axis=0)) & moves.any(axis=0)
    if is_sorted.any():  # as from np.argwhere, unless it is a regular zigzag
        turns_back = (moves[1:] * moves[:-1]).sum(axis=1) < 0
        lengths = np.linalg.norm(moves, axis=1)
        return (
            len(vertices) >= 40 and turns_back.mean() > 0.3 and lengths.std() > lengths.mean() / 4
        )
    head = vertices[:200] - vertices[:200].mean(axis=0)
    flat = head @ np.linalg.svd(head, full_matrices=False)[2][:2].T
    return count_crossings(flat, closed=False) > max(0.75 * len(head), len(head) ** 2 / 25)


def _refuse_open(gaps: list[float], names: list[str]) -> None:
    # One long closing edge may be the flat side of a half disc (gap 0.64), but it is no
    # coincidence when most curves of a set have one.
    is_open = np.array(gaps) > (0.2 if len(gaps) > 2 else 0.7)
    if is_open.mean() > 0.5:
        first = is_open.argmax()
        raise ValueError(
            f"{names[first]} looks open: its ends are {gaps[first]:.0%} of its length apart "
            f"({is_open.sum()} of {len(gaps)} curves are like this). For open curves pass "
            "closed=False. If the gap is a real edge, repeat the first vertex at the end."
        )
