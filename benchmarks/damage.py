"""Ways to damage a whole curve at random, and a measure of how well it is repaired."""

import numpy as np
import shapely
from scipy.optimize import brentq
from scipy.spatial.distance import cdist

from skshape.curves import arc_lengths, as_path, resample


def arc(curve, rng, share, *, closed=True):
    """Keep a random stretch, ``share`` of the length."""
    path, lengths = as_path(curve, closed), arc_lengths(curve, closed=closed)
    lengths = lengths / lengths[-1]
    if closed:
        path, lengths = np.vstack([path, path[1:]]), np.r_[lengths, 1 + lengths[1:]]
    start = rng.uniform(0, 1 if closed else 1 - share)
    wanted = np.r_[start, lengths[(lengths > start) & (lengths < start + share)], start + share]
    return np.column_stack([np.interp(wanted, lengths, axis) for axis in path.T])


def snap(curve, rng, share=0.75):
    """Close an arc by a straight break, whose vertices lie as densely as the rest."""
    kept = arc(curve, rng, share)
    return resample(kept, len(curve), closed=True)


def _region(curve):
    return _largest(shapely.Polygon(curve).buffer(0.01 * np.ptp(curve, axis=0).max() / 10))


def _largest(region):
    return max(shapely.get_parts(region), key=lambda part: part.area)


def _outline(region, n_vertices=600):
    return resample(np.array(_largest(region).exterior.coords[:-1]), n_vertices, closed=True)


def bite(curve, rng, hidden=0.2):
    """Hide a share of the area behind a disc centred on the outline, and keep the largest piece."""
    region = _region(curve)
    centre = region.exterior.interpolate(rng.random(), normalized=True)

    def excess(radius):
        return region.intersection(centre.buffer(radius)).area / region.area - hidden

    radius = brentq(excess, 0, region.length, rtol=1e-3)
    return _outline(region.difference(centre.buffer(radius)))


def touch(curve, other, rng, relative_area=0.5):
    """Slide another shape in from a random side until they overlap, and outline the two."""
    angle, heading = rng.uniform(0, 2 * np.pi, 2)
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    region, second = _region(curve), _region(other @ turn)
    scale = np.sqrt(relative_area * region.area / second.area)
    vertices = scale * (np.array(second.exterior.coords) - second.centroid.coords[0])
    direction = np.array([np.cos(heading), np.sin(heading)])
    reach = np.hypot(*np.ptp(curve, axis=0)) + np.hypot(*np.ptp(vertices, axis=0))
    for distance in np.linspace(reach, 0, 150):
        second = shapely.Polygon(vertices + region.centroid.coords[0] + distance * direction)
        if region.intersects(second) and region.intersection(second).area > 0.02 * second.area:
            break
    return _outline(region.union(second))


def break_off(curve, rng, share=0.25):
    """Give what is left of an outline that loses a share of its length, and what is lost."""
    even = np.roll(resample(curve, 400, closed=True), rng.integers(400), axis=0)
    n_lost = round(400 * share)
    return even[n_lost:], np.vstack([even[-1], even[: n_lost + 1]])


def stray(stretch, lost):
    """Give the mean distance from each of two open curves to the other."""
    distances = cdist(*(resample(curve, 200, closed=False) for curve in (stretch, lost)))
    return (distances.min(axis=0).mean() + distances.min(axis=1).mean()) / 2
