"""Lay longitudes and latitudes out flat."""

import functools
from typing import Any

import numpy as np

from skshape.arrays import FloatArray
from skshape.io.extras import import_extra


def find_centre(degrees: FloatArray) -> tuple[float, float]:
    """Give the longitude and latitude of a path's centre, even across the date line or a pole."""
    longitudes, latitudes = np.radians(degrees).T
    radii = np.cos(latitudes)
    points = np.array([radii * np.cos(longitudes), radii * np.sin(longitudes), np.sin(latitudes)])
    lengths = np.linalg.norm(np.diff(points), axis=0)
    x, y, z = (points[:, 1:] + points[:, :-1]) @ lengths if lengths.any() else points[:, 0]
    return float(np.degrees(np.arctan2(y, x))), float(np.degrees(np.arctan2(z, np.hypot(x, y))))


@functools.cache
def _earth() -> Any:
    return import_extra("pyproj", "geo").Geod(ellps="WGS84")


def project(degrees: FloatArray, centre: tuple[float, float]) -> FloatArray:
    """Give metres east and north of ``centre``, by the azimuthal equidistant projection."""
    from_centre = (np.full(len(degrees), angle) for angle in centre)
    bearings, _, metres = _earth().inv(*from_centre, degrees[:, 0], degrees[:, 1].clip(-90, 90))
    bearings = np.radians(bearings)
    return np.column_stack([metres * np.sin(bearings), metres * np.cos(bearings)])
