"""Landmarks as anchors: check them, find them on their curves, and space points between them."""

from typing import Any

import numpy as np

from skshape.alignment.comparison import Comparison
from skshape.alignment.registration.smoothing import SmoothCurves, grid_size, grid_step
from skshape.alignment.registration.splines import even_positions, interpolate, with_end
from skshape.alignment.registration.starts import list_readings
from skshape.arrays import BoolArray, FloatArray, IntArray
from skshape.curves import as_path, resample

_FARTHEST = 0.1  # from the curve, in RMS radii


def _project(points: FloatArray, path: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Give the position on a path of the place nearest to each point, and the distance to it."""
    edges, offsets = np.diff(path, axis=0), points[:, None] - path[:-1]
    shares = np.einsum("pei,ei->pe", offsets, edges) / np.maximum((edges**2).sum(axis=1), 1e-300)
    shares = shares.clip(0, 1)
    distances = np.linalg.norm(offsets - shares[..., None] * edges, axis=-1)
    nearest = np.arange(len(points)), distances.argmin(axis=1)
    return (nearest[1] + shares[nearest]) / len(edges), distances[nearest]


def _check_one(landmarks: Any, curve: FloatArray, closed: bool, index: int) -> FloatArray:
    name, n_dims = f"landmarks[{index}]", curve.shape[1]
    points = np.asarray(np.nan if landmarks is None else landmarks, dtype=np.float64)
    if points.ndim != 2 or points.shape[1] != n_dims or not len(points):
        found = "is None" if landmarks is None else f"has shape {points.shape}"
        raise ValueError(
            f"{name} {found}, but must be coordinates (n_landmarks, {n_dims}). For vertex "
            f"numbers, pass X[{index}][numbers]."
        )
    if not np.isfinite(points).all():
        raise ValueError(
            f"{name}[{np.isfinite(points).all(axis=1).argmin()}] is missing. Leave out that "
            "curve, or that landmark from every curve."
        )
    radius = np.sqrt(resample(curve, 64, closed=closed).var(axis=0).sum())
    distances = _project(points, as_path(curve, closed))[1] / radius
    if distances.max() > _FARTHEST:
        raise ValueError(
            f"{name}[{distances.argmax()}] is off the curve X[{index}], by {distances.max():.0%} "
            f"of its radius; the limit is {_FARTHEST:.0%}. Give landmarks in their curve's own "
            "coordinates, and leave out those that lie inside it."
        )
    return points


def locate_landmarks(
    landmarks: Any, curves: list[FloatArray], smooth: SmoothCurves, closed: bool
) -> FloatArray:
    """Check one array of coordinates for each curve, and give positions (n_curves, n_landmarks)."""
    items = list(landmarks)
    if len(items) != len(curves):
        raise ValueError(f"X has {len(curves)} curves, but landmarks has {len(items)} arrays.")
    places = []
    for index, (item, curve) in enumerate(zip(items, curves, strict=True)):
        points = _check_one(item, curve, closed, index)
        if len(points) != len(items[0]):
            raise ValueError(
                f"landmarks[{index}] has {len(points)} landmarks, but landmarks[0] has "
                f"{len(items[0])}. Every curve needs the same ones."
            )
        places.append(_project(points, as_path(smooth.points[index], closed))[0])
    return np.stack(places)


def _distances_along(places: FloatArray, comparison: Comparison, n_dims: int) -> FloatArray:
    """Give (n_curves, n_readings, n_landmarks): how far along each reading the landmarks come.

    On an outline this is measured from the first landmark.
    """
    backwards = list_readings(comparison, n_dims)[:, 1:]
    along = np.where(backwards, 1 - places[:, None], places[:, None])
    return (along - along[..., :1]) % 1 if comparison.closed else along


def _rises(along: FloatArray) -> BoolArray:
    return np.asarray((np.diff(along) > 0).all(axis=2))


def _refuse_disorder(readings_in_order: BoolArray) -> None:
    in_order = np.asarray(readings_in_order.any(axis=1))
    if not in_order.all():
        index = in_order.argmin()
        raise ValueError(
            f"landmarks[{index}] are out of order along X[{index}] (as on {(~in_order).sum()} of "
            f"{len(in_order)} curves). List distinct landmarks as they follow each other along the "
            "curve, the same way round on every curve. For mirror images pass mirror=True."
        )


def choose_anchors(places: FloatArray, comparison: Comparison, n_dims: int) -> IntArray:
    """Give the number of the point that each landmark is to be, near its mean place."""
    n_points, n_landmarks, closed = comparison.n_points, places.shape[1], comparison.closed
    if n_landmarks > n_points - 2:
        raise ValueError(f"There are {n_landmarks} landmarks. Raise n_points to well above that.")
    along = _distances_along(places, comparison, n_dims)
    # Landmarks may be listed against the way that the curves run: clockwise, for instance.
    against = _distances_along(places[:, ::-1], comparison, n_dims)
    rising, falling = _rises(along), _rises(against)
    is_reversed = (falling.any(axis=1).sum(), falling[:, 0].sum()) > (
        rising.any(axis=1).sum(),
        rising[:, 0].sum(),
    )
    if len(list_readings(comparison, n_dims)) > 1 + comparison.mirror:
        is_reversed = False  # these curves may be read either way
    along, in_order = (against, falling) if is_reversed else (along, rising)
    _refuse_disorder(in_order)
    # Too few landmarks do not tell the direction. Take that which puts them earliest.
    reading = np.where(in_order, along.sum(axis=2), np.inf).argmin(axis=1)
    mean = along[np.arange(len(along)), reading].mean(axis=0)
    ranks = np.arange(n_landmarks)
    spare = np.maximum.accumulate(np.rint(mean * (n_points - (not closed))).astype(int) - ranks)
    anchors = np.minimum(spare, n_points - n_landmarks) + ranks
    if not is_reversed:
        return anchors
    return (anchors[::-1] - anchors[-1]) % n_points if closed else anchors[::-1]


def anchored_positions(
    places: FloatArray, anchors: IntArray, comparison: Comparison, n_dims: int
) -> FloatArray:
    """Space the grid evenly between landmarks, as `find_starts` takes it."""
    if places.shape[1] != len(anchors):
        raise ValueError(
            f"Each curve has {places.shape[1]} landmarks, but had {len(anchors)} in fit."
        )
    closed, order = comparison.closed, np.argsort(anchors)
    along = _distances_along(places[:, order], comparison, n_dims)
    in_order = _rises(along)
    _refuse_disorder(in_order)
    even = even_positions(grid_size(comparison), closed)
    knots = with_end(even[anchors[order] * grid_step(comparison)], closed)
    values = with_end(along, closed).reshape(-1, len(knots))
    for end in () if closed else {0.0, 1.0} - set(knots):
        at = int(end) * len(knots)
        knots, values = np.insert(knots, at, end), np.insert(values, at, end, axis=1)
    spaced = interpolate(even, knots, values).reshape(*in_order.shape, -1)
    backwards = list_readings(comparison, n_dims)[:, 1:]
    origins = places[:, order[:1], None] if closed else backwards
    return np.where(in_order[..., None], origins + np.where(backwards, -spaced, spaced), np.nan)
