"""Split a class into groups of like curves, and put each group in correspondence."""

import numpy as np

from skshape.alignment.comparison import Comparison, first_least
from skshape.alignment.correspondence import OrientedCurves, average_descriptors
from skshape.arrays import FloatArray, IntArray
from skshape.threads import batches

_MOST_CANDIDATES = 32  # for medoids, so that the cost grows linearly with the curves


def find_groups(
    readings: OrientedCurves, n_groups: int, comparison: Comparison
) -> list[tuple[int, IntArray]]:
    """Give the medoid and the members of up to ``n_groups`` groups, largest first."""
    n_curves = len(readings.points)
    n_candidates = min(n_curves, max(_MOST_CANDIDATES, n_groups))
    places = np.linspace(0, n_curves - 1, n_candidates).round().astype(int)
    candidates = readings.samples.order()[places]
    gallery = readings.descriptors[candidates, 0]
    rows = batches(n_curves, comparison.batch_size)
    costs = np.vstack(
        [comparison.costs(readings.descriptors[r], gallery).min(axis=1) for r in rows]
    )

    def best_beside(others: list[int]) -> int:
        nearest = costs[:, others].min(axis=1, initial=np.inf)
        return int(first_least(np.minimum(costs, nearest[:, None]).mean(axis=0)))

    medoids: list[int] = []
    for _ in range(min(n_groups, n_curves)):
        medoids.append(best_beside(medoids))
    for _ in medoids:
        medoids = [*medoids[1:], best_beside(medoids[1:])]
    nearest = first_least(costs[:, medoids])
    groups = [(candidates[medoids[k]], np.flatnonzero(nearest == k)) for k in np.unique(nearest)]
    return sorted(groups, key=lambda group: -len(group[1]))


def fit_template(readings: OrientedCurves, start: FloatArray, comparison: Comparison) -> FloatArray:
    """Refine one curve's descriptors into the mean of all that match them."""
    template = start
    for _ in range(min(2, len(readings.points) - 1)):
        template = average_descriptors(readings, template, comparison)
    return template
