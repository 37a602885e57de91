"""What a curve looks like from each of its points: the logs of its steps, ahead and behind.

Only the logs' translations are kept. Those of neighbouring lags already imply the rotations.
"""

import numpy as np

from skshape.arrays import FloatArray, IntArray
from skshape.compiling import inner_kernel, kernel
from skshape.se3.translations import fill_step_translations

_ALONG = 0.7  # the weight of offsets along the tangent, against those across it
_SHORT_FIRST = 0.35  # lags are weighted by lag ** -_SHORT_FIRST
_FLAT = 0.02  # offsets across the tangent below this are noise, and are not scaled up


@inner_kernel
def _set_offsets(
    points: FloatArray,
    tangents: FloatArray,
    lag: int,
    closed: bool,
    spacing: float,
    offsets: FloatArray,
) -> None:
    """Fill (1 + n_normal, n_points) with the steps' translations, along and across the tangent.

    They are scaled by the longest, and across again by the root of their spread, so that gentle
    curves are not drowned by sharp ones. Given the points' ``spacing``, they are scaled by the
    lag's own length instead, which a piece of the curve shares with the whole.
    """
    n_points, across = points.shape[1], 0.0
    scale = 1 / (fill_step_translations(points, tangents, lag, closed, offsets) + 1e-6)
    if spacing:
        scale = 1 / (abs(lag) * spacing)
    for row in range(1, len(offsets)):
        for here in range(n_points):
            across += offsets[row, here] ** 2
    for row in range(len(offsets)):
        factor = _ALONG if row == 0 else 1 / np.sqrt(2 * scale * np.sqrt(across / n_points) + _FLAT)
        if spacing and row:
            factor = 1.0
        for here in range(n_points):
            offsets[row, here] *= scale * factor


@kernel
def describe_points(
    curves: FloatArray, lags: IntArray, closed: bool, local: bool = False
) -> FloatArray:
    """Give float32 (n_curves, n_points, n_features): the translations each way to ``lags``.

    In space a frame may roll about its tangent, so the two offsets across it are given by their
    lengths and the angle between them, whose sign tells a curve from its mirror image. A ``local``
    descriptor depends only on the stretch that its lags span.
    """
    n_curves, n_points, n_dims = curves.shape
    per_lag = 4 if n_dims == 2 else 6
    # Along the tangent the shortest lag is all but constant, and is left out.
    features = np.empty((n_curves, n_points, per_lag * len(lags) - 2), np.float32)
    points, tangents = np.empty((n_dims, n_points)), np.empty((n_dims, n_points))
    ahead, behind = np.empty((2 * n_dims - 2, n_points)), np.empty((2 * n_dims - 2, n_points))
    total_weight = 0.0
    for lag in lags:
        total_weight += lag ** (-2 * _SHORT_FIRST)
    for curve in range(n_curves):
        # Tangents share one scale, so they shrink at sharp corners, where they mean least.
        length = 1e-12
        for here in range(n_points):
            before = here - 1 if here or closed else 0
            after = here + 1 if here + 1 < n_points else 0 if closed else here
            reach, squared = 1.0 if closed or after - before == 2 else 2.0, 0.0
            for axis in range(n_dims):
                points[axis, here] = curves[curve, here, axis]
                tangent = reach * (curves[curve, after, axis] - curves[curve, before, axis])
                tangents[axis, here] = tangent
                squared += tangent * tangent
            length += np.sqrt(squared) / n_points
        for axis in range(n_dims):
            for here in range(n_points):
                tangents[axis, here] /= length
        spacing = length / 2 if local else 0.0
        for rank, lag in enumerate(lags):
            _set_offsets(points, tangents, lag, closed, spacing, ahead)
            _set_offsets(points, tangents, -lag, closed, spacing, behind)
            weight, column = lag**-_SHORT_FIRST / np.sqrt(total_weight), max(per_lag * rank - 2, 0)
            for here in range(n_points):
                one, other = ahead[1, here], behind[1, here]
                if n_dims == 3:
                    x, y, z = ahead[2, here], ahead[3, here], one
                    u, v, w = behind[2, here], behind[3, here], other
                    one, other = np.sqrt(x * x + y * y + z * z), np.sqrt(u * u + v * v + w * w)
                    volume = tangents[0, here] * (y * w - z * v) + tangents[1, here] * (
                        z * u - x * w
                    )
                    volume += tangents[2, here] * (x * v - y * u)
                    scale = weight / (np.sqrt(one * other) + _FLAT)
                    features[curve, here, column + 2] = scale * (x * u + y * v + z * w)
                    features[curve, here, column + 3] = scale * volume
                features[curve, here, column] = weight * one
                features[curve, here, column + 1] = weight * other
                if rank:
                    features[curve, here, column + per_lag - 2] = weight * ahead[0, here]
                    features[curve, here, column + per_lag - 1] = weight * behind[0, here]
    return features


def feature_reaches(lags: IntArray, n_dims: int) -> IntArray:
    """Give (n_features, 2): how many points behind and ahead each of `describe_points` looks."""
    across = [(0, 1), (1, 0)] + [(1, 1)] * (2 * n_dims - 4)
    sides = [across + [(0, 1), (1, 0)] * bool(rank) for rank in range(len(lags))]
    return np.concatenate([lag * np.array(side) for lag, side in zip(lags, sides, strict=True)])
