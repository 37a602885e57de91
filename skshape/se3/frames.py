"""Frames along a curve, and the steps from one to another."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from skshape.arrays import FloatArray
from skshape.compiling import contiguous, kernel
from skshape.docstrings import parameters_of
from skshape.se3.motions import relative_pairs


@kernel
def _set_tangents(points: FloatArray, closed: bool, frames: FloatArray) -> None:
    """Point each frame along its edge. One with no edge of its own keeps the tangent before."""
    n_curves, n_points, n_dims = points.shape
    tangent = np.empty(n_dims)
    for curve in range(n_curves):
        found = -1
        for point in range(n_points):
            after = point + 1 if point + 1 < n_points else 0 if closed else point
            squared = 0.0
            for axis in range(n_dims):
                squared += (points[curve, after, axis] - points[curve, point, axis]) ** 2
            if squared > 0:
                scale = 1 / np.sqrt(squared)
                for axis in range(n_dims):
                    tangent[axis] = scale * (
                        points[curve, after, axis] - points[curve, point, axis]
                    )
            if squared > 0 or found >= 0:
                for waiting in range(found + 1, point + 1):
                    for axis in range(n_dims):
                        frames[curve, waiting, axis, 0] = tangent[axis]
                found = point


@kernel
def _carry_normals(tangents: FloatArray, first: FloatArray) -> FloatArray:
    """Turn each curve's first normal by the least rotation from one tangent to the next."""
    normals = np.empty_like(tangents)
    for curve in range(len(tangents)):
        x, y, z = first[curve, 0], first[curve, 1], first[curve, 2]
        for point in range(tangents.shape[1]):
            now, before = tangents[curve, point], tangents[curve, max(point - 1, 0)]
            mid_x, mid_y, mid_z = now[0] + before[0], now[1] + before[1], now[2] + before[2]
            squared = mid_x**2 + mid_y**2 + mid_z**2
            if squared > 1e-16:  # a hairpin has no least rotation, and keeps its normal
                share = 2 * (x * mid_x + y * mid_y + z * mid_z) / squared
                x, y, z = x - share * mid_x, y - share * mid_y, z - share * mid_z
            along = x * now[0] + y * now[1] + z * now[2]
            x, y, z = x - along * now[0], y - along * now[1], z - along * now[2]
            norm = np.sqrt(x * x + y * y + z * z)
            x, y, z = x / norm, y / norm, z / norm
            normals[curve, point, 0], normals[curve, point, 1], normals[curve, point, 2] = x, y, z
    return normals


def _first_normals(points: FloatArray, tangent: FloatArray) -> FloatArray:
    """Point to where the curve strays most from its first tangent; if it is straight, anywhere."""
    offsets = np.cross(tangent[:, None], points - points[:, :1])
    reach = np.linalg.norm(offsets, axis=-1)
    farthest = (reach >= (1 - 1e-6) * reach.max(axis=1, keepdims=True)).argmax(axis=1)
    binormal = offsets[np.arange(len(points)), farthest]
    straight = reach.max(axis=1) <= 1e-9 * np.ptp(points, axis=1).max(axis=1)
    binormal[straight] = np.eye(3)[np.abs(tangent[straight]).argmin(axis=1)]
    normal = np.cross(binormal, tangent)
    return normal / np.linalg.norm(normal, axis=1, keepdims=True)


def curve_to_frames(curves: FloatArray, *, closed: bool) -> FloatArray:
    """Attach a frame to each point of (..., n_points, n_dims), with its x axis along the edge.

    Demisse et al. map points by rigid motions, but a point does not determine one. In space
    the frames are rotation-minimising, which, unlike Frenet's, survive straight runs.

    Parameters
    ----------
    curves : ndarray of shape (..., n_points, n_dims)
        Points in the plane or in space.
    closed : bool
        Whether an edge joins the last vertex to the first.

    Returns
    -------
    ndarray of shape (..., n_points, n_dims + 1, n_dims + 1)
    """
    curves = np.asarray(curves)
    n_points, n_dims = curves.shape[-2:]
    points = contiguous(curves, np.float64).reshape(-1, n_points, n_dims)
    frames = np.zeros((len(points), n_points, n_dims + 1, n_dims + 1))
    frames[..., 0, 0] = frames[..., n_dims, n_dims] = 1
    frames[..., :n_dims, n_dims] = points
    _set_tangents(points, bool(closed), frames)
    tangents = frames[..., :n_dims, 0]
    if n_dims == 2:
        frames[..., 0, 1], frames[..., 1, 1] = -tangents[..., 1], tangents[..., 0]
    else:
        first = _first_normals(points, tangents[:, 0])
        normals = _carry_normals(np.concatenate([tangents, tangents[:, :1]], axis=1), first)
        frames[..., :3, 1] = normals[:, :-1]
        frames[..., :3, 2] = np.cross(tangents, normals[:, :-1])
        if closed:  # the normal comes back twisted: share that out, so that no point is special
            _, cosine, sine = np.einsum("ci,cij->jc", normals[:, -1], frames[:, 0, :3, :3])
            twist = np.arctan2(sine, cosine)
            frames = roll_frames(frames, -twist[:, None] * np.arange(n_points) / n_points)
    return frames.reshape(*curves.shape[:-1], n_dims + 1, n_dims + 1)


def roll_frames(frames: FloatArray, angles: FloatArray) -> FloatArray:
    """Turn frames in space about their own tangents.

    Parameters
    ----------
    frames : ndarray of shape (..., 4, 4)
    angles : ndarray of shape (...)
        In radians.

    Returns
    -------
    ndarray of shape (..., 4, 4)
    """
    rolled = np.array(frames, np.float64, order="C")
    normals = rolled[..., :3, 1:3].view(np.complex128)  # each row's two normals as one number
    normals *= np.exp(-1j * np.asarray(angles))[..., None, None]
    return rolled


@parameters_of(curve_to_frames)
def frames_to_steps(
    frames: FloatArray, *, closed: bool, lags: int | Sequence[int] = 1
) -> FloatArray:
    """Express, in each frame, the one ``lags`` points ahead.

    Parameters
    ----------
    frames : ndarray of shape (..., n_points, size, size)
        From `curve_to_frames`.
    closed
    lags : int or sequence of int, default=1
        How many points each step spans. A sequence adds an axis to the result.

    Returns
    -------
    ndarray of shape (..., n_steps, size, size), or (..., n_steps, n_lags, size, size)
        An open curve has ``n_points - 1`` steps, and its long ones stop at its end.
    """
    # Demisse et al. put the inverse on the right. On the left, a rigid motion of the whole curve
    # cancels, so the steps describe shape alone.
    n_points = frames.shape[-3]
    ahead = np.add.outer(np.arange(n_points if closed else n_points - 1), lags)
    here: Any = ahead - lags
    ahead = ahead % n_points if closed else np.minimum(ahead, n_points - 1)
    flat = contiguous(frames, np.float64).reshape(-1, *frames.shape[-3:])
    steps = relative_pairs(flat, flat, here.ravel(), ahead.ravel())
    return steps.reshape(frames.shape[:-3] + ahead.shape + frames.shape[-2:])


def steps_to_frames(steps: FloatArray, first: FloatArray | None = None) -> FloatArray:
    """Chain steps into frames, undoing `frames_to_steps`.

    Parameters
    ----------
    steps : ndarray of shape (..., n_steps, size, size)
        From `frames_to_steps`, with a lag of 1.
    first : ndarray of shape (..., size, size), optional
        The first frame. By default, the identity.

    Returns
    -------
    ndarray of shape (..., n_steps + 1, size, size)
    """
    size = steps.shape[-1]
    frames = np.empty((*steps.shape[:-3], steps.shape[-3] + 1, size, size))
    frames[..., 0, :, :] = np.eye(size) if first is None else first
    for index in range(steps.shape[-3]):
        frames[..., index + 1, :, :] = frames[..., index, :, :] @ steps[..., index, :, :]
    return frames
