"""Closed forms for rigid motions under the paper's product metric (equations 10, 11 and 13).

Tangent *coordinates* at a base motion are the rotation vector and then the translation, both seen
from the base: (angle, x, y) in the plane, and six numbers in space. They are what the metric of
`special_euclidean` computes with.
"""

from collections.abc import Callable
from math import prod

import numpy as np

from skshape.arrays import FloatArray
from skshape.compiling import kernel

PLANAR_COORDINATES = np.array([2, 3, 4])
"""Where the three coordinates of SE(2) lie among the six of SE(3)."""


@kernel
def _compose(left: FloatArray, right: FloatArray, out: FloatArray) -> None:
    size = out.shape[1]
    for item in range(len(out)):
        a, b = item % len(left), item % len(right)
        for row in range(size):
            for column in range(size):
                total = (
                    left[a, row, 0] * right[b, 0, column] + left[a, row, 1] * right[b, 1, column]
                )
                total += left[a, row, 2] * right[b, 2, column]
                if size == 4:
                    total += left[a, row, 3] * right[b, 3, column]
                out[item, row, column] = total


@kernel
def set_relative(base: FloatArray, a: int, motions: FloatArray, b: int, out: FloatArray) -> None:
    """Write ``base[a]^-1 motions[b]`` to ``out``."""
    if len(out) == 3:
        cosine, sine = base[a, 0, 0], base[a, 1, 0]
        x, y = motions[b, 0, 2] - base[a, 0, 2], motions[b, 1, 2] - base[a, 1, 2]
        out[0, 0] = out[1, 1] = cosine * motions[b, 0, 0] + sine * motions[b, 1, 0]
        out[1, 0] = cosine * motions[b, 1, 0] - sine * motions[b, 0, 0]
        out[0, 1], out[0, 2], out[1, 2] = -out[1, 0], cosine * x + sine * y, cosine * y - sine * x
        out[2, 0], out[2, 1], out[2, 2] = 0.0, 0.0, 1.0
        return
    for column in range(4):
        x, y, z = motions[b, 0, column], motions[b, 1, column], motions[b, 2, column]
        if column == 3:
            x, y, z = x - base[a, 0, 3], y - base[a, 1, 3], z - base[a, 2, 3]
        for row in range(3):
            out[row, column] = base[a, 0, row] * x + base[a, 1, row] * y + base[a, 2, row] * z
        out[3, column] = column == 3


@kernel
def _relative(base: FloatArray, motions: FloatArray, out: FloatArray) -> None:
    for item in range(len(out)):
        set_relative(base, item % len(base), motions, item % len(motions), out[item])


@kernel
def _log_in_plane(base: FloatArray, motions: FloatArray, out: FloatArray) -> None:
    r = np.empty((3, 3))
    for item in range(len(out)):
        set_relative(base, item % len(base), motions, item % len(motions), r)
        out[item, 0], out[item, 1], out[item, 2] = np.arctan2(r[1, 0], r[0, 0]), r[0, 2], r[1, 2]


@kernel
def _log_in_space(base: FloatArray, motions: FloatArray, out: FloatArray) -> None:
    r = np.empty((4, 4))
    for item in range(len(out)):
        set_relative(base, item % len(base), motions, item % len(motions), r)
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
        scale = np.copysign(2 * np.arctan2(norm, abs(w)) / norm, w) if norm > 0 else 0.0
        out[item, 0], out[item, 1], out[item, 2] = scale * x, scale * y, scale * z


def _broadcast(
    fill: Callable[..., None], one: FloatArray, other: FloatArray, item_shape: tuple[int, ...]
) -> FloatArray:
    """Run a kernel over two stacks of motions. It cycles through one that lacks leading axes."""
    one, other = np.asarray(one), np.asarray(other)
    if one.shape[-2:] != other.shape[-2:] or one.shape[-2:] not in ((3, 3), (4, 4)):
        raise ValueError(
            f"Motions must be all 3 x 3 or all 4 x 4; got {one.shape} and {other.shape}."
        )
    shape = np.broadcast_shapes(one.shape, other.shape)
    flat = []
    for motions in one, other:
        if motions.shape != shape[-motions.ndim :]:
            motions = np.broadcast_to(motions, shape)
        flat.append(np.require(motions, np.float64, ["C", "W"]).reshape(-1, *shape[-2:]))
    out = np.empty((prod(shape[:-2]), *item_shape))
    fill(*flat, out)
    return out.reshape(shape[:-2] + item_shape)


def compose(left: FloatArray, right: FloatArray) -> FloatArray:
    """Give ``left @ right``, faster than NumPy does for such small matrices."""
    return _broadcast(_compose, left, right, np.shape(left)[-2:])


def relative(base: FloatArray, motions: FloatArray) -> FloatArray:
    """Give ``base^-1 motions``: each motion as seen from its base."""
    return _broadcast(_relative, base, motions, np.shape(base)[-2:])


def inverse(motions: FloatArray) -> FloatArray:
    """Give the motion that undoes each one."""
    return relative(motions, np.eye(np.shape(motions)[-1]))


def log(motions: FloatArray, base: FloatArray | None = None) -> FloatArray:
    """Give the coordinates (..., 3 or 6) of motions at ``base``, by default the identity.

    This is equation 13 with the translation seen from the base, not from the motion, so that
    `exp` undoes it and one chart serves both scoring and sampling.

    Examples
    --------
    >>> log(exp(np.array([0.5, 1.0, 2.0]))).round(12)
    array([0.5, 1. , 2. ])
    """
    base = np.eye(np.shape(motions)[-1]) if base is None else base
    if np.shape(motions)[-1] == 3:
        return _broadcast(_log_in_plane, base, motions, (3,))
    return _broadcast(_log_in_space, base, motions, (6,))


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


def exp(coordinates: FloatArray, base: FloatArray | None = None) -> FloatArray:
    """Follow the geodesic of equation 10 from ``base``, by default the identity."""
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
    """Give the geodesic distance of equation 11."""
    return np.linalg.norm(to_matrices(log(one, other)), axis=(-2, -1))


def embed(motions: FloatArray) -> FloatArray:
    """Give planar motions as motions of space, about and across the z axis. Others pass through."""
    if motions.shape[-1] == 4:
        return motions
    embedded = np.tile(np.eye(4), (*motions.shape[:-2], 1, 1))
    embedded[..., :2, [0, 1, 3]] = motions[..., :2, :]
    return embedded
