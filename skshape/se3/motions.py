"""Closed forms for rigid motions under the product metric (Demisse et al., equations 10 to 13).

Tangent *coordinates* at a base motion are the rotation vector and then the translation, both seen
from the base: (angle, x, y) in the plane, and six numbers in space. They are what the metric of
`special_euclidean` computes with.
"""

from collections.abc import Callable
from math import prod

import numpy as np

from skshape.arrays import FloatArray, IntArray
from skshape.compiling import contiguous, kernel
from skshape.docstrings import parameters_of

PLANAR_COORDINATES = np.array([2, 3, 4])
"""Where the three coordinates of SE(2) lie among the six of SE(3)."""


@kernel
def _compose(left: FloatArray, right: FloatArray, one: IntArray, other: IntArray) -> FloatArray:
    size = left.shape[-1]
    out = np.empty((max(len(left), len(right)), len(one), size, size))
    for group in range(len(out)):
        g, h = min(group, len(left) - 1), min(group, len(right) - 1)
        for item in range(len(one)):
            a, b = np.uint64(one[item]), np.uint64(other[item])
            for row in range(size):
                x, y, z = left[g, a, row, 0], left[g, a, row, 1], left[g, a, row, 2]
                for column in range(size):
                    total = x * right[h, b, 0, column] + y * right[h, b, 1, column]
                    total += z * right[h, b, 2, column]
                    if size == 4:
                        total += left[g, a, row, 3] * right[h, b, 3, column]
                    out[group, item, row, column] = total
    return out


@kernel
def relative_pairs(
    base: FloatArray, ends: FloatArray, one: IntArray, other: IntArray
) -> FloatArray:
    """Give ``base[:, one]^-1 ends[:, other]``. Either first axis may have length 1."""
    size = base.shape[-1]
    out = np.empty((max(len(base), len(ends)), len(one), size, size))
    for group in range(len(out)):
        g, h = min(group, len(base) - 1), min(group, len(ends) - 1)
        for item in range(len(one)):
            a, b = np.uint64(one[item]), np.uint64(other[item])
            if size == 3:
                cosine, sine = base[g, a, 0, 0], base[g, a, 1, 0]
                along, across = ends[h, b, 0, 0], ends[h, b, 1, 0]
                x, y = ends[h, b, 0, 2] - base[g, a, 0, 2], ends[h, b, 1, 2] - base[g, a, 1, 2]
                along, across = cosine * along + sine * across, cosine * across - sine * along
                out[group, item, 0, 0], out[group, item, 0, 1] = along, -across
                out[group, item, 1, 0], out[group, item, 1, 1] = across, along
                out[group, item, 0, 2] = cosine * x + sine * y
                out[group, item, 1, 2] = cosine * y - sine * x
                out[group, item, 2, 0], out[group, item, 2, 1], out[group, item, 2, 2] = 0, 0, 1
                continue
            # Held in registers: the compiler cannot know that `out` leaves them alone.
            xs = base[g, a, 0, 0], base[g, a, 0, 1], base[g, a, 0, 2], base[g, a, 0, 3]
            ys = base[g, a, 1, 0], base[g, a, 1, 1], base[g, a, 1, 2], base[g, a, 1, 3]
            zs = base[g, a, 2, 0], base[g, a, 2, 1], base[g, a, 2, 2], base[g, a, 2, 3]
            for column in range(4):
                x, y, z = ends[h, b, 0, column], ends[h, b, 1, column], ends[h, b, 2, column]
                if column == 3:
                    x, y, z = x - xs[3], y - ys[3], z - zs[3]
                out[group, item, 0, column] = xs[0] * x + ys[0] * y + zs[0] * z
                out[group, item, 1, column] = xs[1] * x + ys[1] * y + zs[1] * z
                out[group, item, 2, column] = xs[2] * x + ys[2] * y + zs[2] * z
                out[group, item, 3, column] = column == 3
    return out


@kernel
def _half_turns(motions: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Give coordinates with unit axes, and (2, n): each half angle's sine and cosine, to scale."""
    out, halves = np.empty((len(motions), 6)), np.empty((2, len(motions)))
    for item in range(len(out)):
        r = motions[item]
        out[item, 3], out[item, 4], out[item, 5] = r[0, 3], r[1, 3], r[2, 3]
        # A quaternion, scaled by its largest part, stays exact at no turn and at a half turn.
        w, x = 1 + r[0, 0] + r[1, 1] + r[2, 2], r[2, 1] - r[1, 2]
        y, z = r[0, 2] - r[2, 0], r[1, 0] - r[0, 1]
        if w < 1:
            if r[0, 0] >= max(r[1, 1], r[2, 2]):
                w, x, y, z = x, 2 + 2 * r[0, 0] - w, r[0, 1] + r[1, 0], r[0, 2] + r[2, 0]
            elif r[1, 1] >= r[2, 2]:
                w, x, y, z = y, r[0, 1] + r[1, 0], 2 + 2 * r[1, 1] - w, r[1, 2] + r[2, 1]
            else:
                w, x, y, z = z, r[0, 2] + r[2, 0], r[1, 2] + r[2, 1], 2 + 2 * r[2, 2] - w
        norm = np.sqrt(x * x + y * y + z * z)
        scale = np.copysign(1 / norm, w) if norm > 0 else 0.0
        out[item, 0], out[item, 1], out[item, 2] = scale * x, scale * y, scale * z
        halves[0, item], halves[1, item] = norm, abs(w)
    return out, halves


def _broadcast(pairs: Callable[..., FloatArray], one: FloatArray, other: FloatArray) -> FloatArray:
    """Run a kernel over two stacks of motions, without copying one that only lacks leading axes."""
    one, other = np.asarray(one), np.asarray(other)
    if one.shape[-2:] != other.shape[-2:] or one.shape[-2:] not in ((3, 3), (4, 4)):
        raise ValueError(
            f"Motions must be all 3 x 3 or all 4 x 4; got {one.shape} and {other.shape}."
        )
    shape = np.broadcast_shapes(one.shape, other.shape)
    stacks = [m if m.shape == shape[-m.ndim :] else np.broadcast_to(m, shape) for m in (one, other)]
    items = np.arange(min(prod(stack.shape[:-2]) for stack in stacks))
    if not prod(shape):
        return np.empty(shape)
    groups = (contiguous(m, np.float64).reshape(-1, len(items), *shape[-2:]) for m in stacks)
    return pairs(*groups, items, items).reshape(shape)


def compose(left: FloatArray, right: FloatArray) -> FloatArray:
    """Give ``left @ right``, faster than NumPy does for such small matrices.

    Parameters
    ----------
    left, right : ndarray of shape (..., size, size)
        Homogeneous matrices: ``size`` is 3 in the plane and 4 in space. Leading axes broadcast.

    Returns
    -------
    ndarray of shape (..., size, size)
    """
    return _broadcast(_compose, left, right)


def relative(base: FloatArray, motions: FloatArray) -> FloatArray:
    """Give ``base^-1 motions``: each motion as seen from its base.

    Parameters
    ----------
    base, motions : ndarray of shape (..., size, size)
        Homogeneous matrices: ``size`` is 3 in the plane and 4 in space. Leading axes broadcast.

    Returns
    -------
    ndarray of shape (..., size, size)
    """
    return _broadcast(relative_pairs, base, motions)


@parameters_of(relative)
def inverse(motions: FloatArray) -> FloatArray:
    """Give the motion that undoes each one.

    Parameters
    ----------
    motions

    Returns
    -------
    ndarray of shape (..., size, size)
    """
    return relative(motions, np.eye(np.shape(motions)[-1]))


@parameters_of(relative)
def log(motions: FloatArray, base: FloatArray | None = None) -> FloatArray:
    """Give the tangent coordinates of motions: the Riemannian logarithm.

    This is equation 13 of Demisse et al., with the translation seen from the base and not from the
    motion, so that `exp` undoes it and one chart serves both scoring and sampling.

    Parameters
    ----------
    motions
    base : ndarray of shape (..., size, size), optional
        Where the coordinates are taken. By default, the identity.

    Returns
    -------
    ndarray of shape (..., 3 or 6)
        The angle or the rotation vector, and then the translation.

    Examples
    --------
    >>> log(exp(np.array([0.5, 1.0, 2.0]))).round(12)
    array([0.5, 1. , 2. ])
    """
    motions = relative(np.eye(np.shape(motions)[-1]) if base is None else base, motions)
    # The arctangents are NumPy's, which are vectorised.
    if motions.shape[-1] == 3:
        coordinates = np.empty(motions.shape[:-1])
        coordinates[..., 0] = np.arctan2(motions[..., 1, 0], motions[..., 0, 0])
        coordinates[..., 1], coordinates[..., 2] = motions[..., 0, 2], motions[..., 1, 2]
        return coordinates
    in_space, halves = _half_turns(motions.reshape(-1, 4, 4))
    angles = 2 * np.arctan2(*halves)
    for axis in range(3):
        in_space[:, axis] *= angles
    return in_space.reshape(*motions.shape[:-2], 6)


def to_matrices(coordinates: FloatArray) -> FloatArray:
    """Write coordinates as a skew matrix beside a translation, over a row of zeros."""
    entries = _entries(coordinates.shape[-1])
    size = entries[1][-1] + 1
    matrices = np.zeros((*coordinates.shape[:-1], size, size))
    for index, (row, column) in enumerate(zip(*entries, strict=True)):
        matrices[..., row, column] = coordinates[..., index]
        if column < size - 1:
            matrices[..., column, row] = -coordinates[..., index]
    return matrices


def to_coordinates(matrices: FloatArray) -> FloatArray:
    """Undo `to_matrices`."""
    return matrices[(..., *_entries(3 if matrices.shape[-1] == 3 else 6))]


def _entries(n_coordinates: int) -> tuple[list[int], list[int]]:
    if n_coordinates not in (3, 6):
        raise ValueError(f"A motion has 3 coordinates or 6, not {n_coordinates}.")
    if n_coordinates == 3:
        return [1, 0, 1], [0, 2, 2]
    return [2, 0, 1, 0, 1, 2], [1, 2, 0, 3, 3, 3]


@parameters_of(log)
def exp(coordinates: FloatArray, base: FloatArray | None = None) -> FloatArray:
    """Undo `log`, by following a geodesic from ``base`` (Demisse et al., equation 10).

    Parameters
    ----------
    coordinates : ndarray of shape (..., 3 or 6)
        The angle or the rotation vector, and then the translation.
    base

    Returns
    -------
    ndarray of shape (..., size, size)
    """
    coordinates = np.asarray(coordinates, dtype=np.float64)
    motions = to_matrices(coordinates)
    n_dims = motions.shape[-1] - 1
    skew = motions.copy()
    skew[..., n_dims] = 0
    angle = np.linalg.norm(coordinates[..., :-n_dims], axis=-1)[..., None, None]
    motions += np.eye(n_dims + 1) + (np.sinc(angle / np.pi) - 1) * skew  # Rodrigues' formula
    motions += 0.5 * np.sinc(angle / (2 * np.pi)) ** 2 * compose(skew, skew)
    return motions if base is None else compose(base, motions)


def distance(one: FloatArray, other: FloatArray) -> FloatArray:
    """Give the geodesic distance between motions (Demisse et al., equation 11).

    Parameters
    ----------
    one, other : ndarray of shape (..., size, size)
        Homogeneous matrices: ``size`` is 3 in the plane and 4 in space. Leading axes broadcast.

    Returns
    -------
    ndarray of shape (...)
    """
    return np.linalg.norm(to_matrices(log(one, other)), axis=(-2, -1))


def embed(motions: FloatArray) -> FloatArray:
    """Write planar motions as motions of space, about and across the z axis.

    Parameters
    ----------
    motions : ndarray of shape (..., size, size)
        Homogeneous matrices: ``size`` is 3 in the plane and 4 in space.

    Returns
    -------
    ndarray of shape (..., 4, 4)
    """
    if motions.shape[-1] == 4:
        return motions
    embedded = np.tile(np.eye(4), (*motions.shape[:-2], 1, 1))
    embedded[..., :2, [0, 1, 3]] = motions[..., :2, :]
    return embedded


def nearest_rotations(matrices: FloatArray) -> FloatArray:
    """Give the rotation nearest to each square matrix, never a reflection."""
    if matrices.shape[-1] == 2:
        (a, b), (c, d) = np.moveaxis(matrices, (-2, -1), (0, 1))
        angles = np.arctan2(c - b, a + d)
        cosines, sines = np.cos(angles), np.sin(angles)
        return np.stack([cosines, -sines, sines, cosines], axis=-1).reshape(matrices.shape)
    left, _, right = np.linalg.svd(matrices)
    left[..., -1] *= np.sign(np.linalg.det(left @ right))[..., None]
    return left @ right
