"""Move a simple curve through a series of shapes without letting it pass through itself."""

import numpy as np

from skshape.arrays import BoolArray, FloatArray
from skshape.curves import as_path
from skshape.curves.crossings import find_crossings


def follow_without_crossing(
    waypoints: FloatArray, closed: bool, pinned: BoolArray | None = None
) -> FloatArray:
    """Give a simple curve near the last of (n_waypoints, n_points, 2), whose first is simple.

    At each step every point makes for its place in the next waypoint. Edges that would cross
    move as one body instead, so two sides that meet stay just apart. The ``pinned`` points, and
    any that run into them, stay where they are.
    """
    curve, count = waypoints[0], waypoints.shape[1]
    is_pinned = np.zeros(count, bool) if pinned is None else pinned
    for goal in waypoints[1:]:
        moves, bodies = np.where(is_pinned[:, None], 0, goal - curve), np.arange(count)
        while True:
            x, y = np.array(as_path(curve + moves, closed).T, order="C")
            if not (n_crossings := find_crossings(x, y, count)[0]):
                curve = curve + moves
                break
            # All crossings are met at once, so that the two sides of a symmetric shape fare alike.
            before = bodies.copy()
            for number in range(1, n_crossings + 1):
                _, one, other = find_crossings(x, y, number)
                met = bodies.take([one, one + 1, other, other + 1], mode="wrap")
                bodies[np.isin(bodies, met)] = met.min()
            if (bodies == before).all():  # only rounding can make a body cross itself
                break
            for body in np.unique(bodies[bodies != before]):
                joined = bodies == body
                moves[joined] = 0 if is_pinned[joined].any() else moves[joined].mean(axis=0)
    return curve
