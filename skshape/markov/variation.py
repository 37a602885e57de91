"""The mean of a class, and its principal modes."""

from typing import NamedTuple

import numpy as np

from skshape.alignment.comparison import Comparison
from skshape.alignment.registration import SmoothCurves, Template, fit_template
from skshape.arrays import FloatArray
from skshape.curves import Samples, is_simple
from skshape.markov.chart import Chart, fit_registered_chart, principal_modes
from skshape.markov.uncrossing import follow_without_crossing

_N_WAYPOINTS = 48


class Variation(NamedTuple):
    """How the registered curves of one class vary."""

    template: Template
    chart: Chart
    modes: FloatArray  # (n_modes, n_features)
    variances: FloatArray  # (n_modes,)
    mean_shape: FloatArray  # (n_points, n_dims)

    def shapes_at(self, vectors: FloatArray) -> FloatArray:
        """Give the curves at these vectors. They do not cross themselves unless the mean does.

        A mode that thins a limb would, carried far enough, turn it inside out.
        """
        closed, curves = self.chart.comparison.closed, self.chart.to_curves(vectors)
        if is_simple(self.mean_shape, closed=closed):
            for curve, vector in zip(curves, vectors, strict=True):
                if not vector.any():
                    curve[:] = self.mean_shape
                elif not is_simple(curve, closed=closed):
                    curve[:] = _walk(self.chart, self.mean_shape, 0 * vector, vector)
        return curves


def _walk(chart: Chart, curve: FloatArray, start: FloatArray, end: FloatArray) -> FloatArray:
    waypoints = chart.to_curves(np.linspace(start, end, _N_WAYPOINTS))
    waypoints[0] = curve
    return follow_without_crossing(waypoints, chart.comparison.closed)


def _simple_mean(chart: Chart, vectors: FloatArray) -> FloatArray:
    """Give the mean. Where only averaging has made it cross, reach it from a simple member."""
    closed, mean = chart.comparison.closed, chart.mean_shape
    if is_simple(mean, closed=closed):
        return mean
    central = vectors[np.argsort(np.linalg.norm(vectors, axis=1))[:32]]
    members = chart.to_curves(central)
    simple = np.flatnonzero([is_simple(member, closed=closed) for member in members])
    if 4 * len(simple) < len(members):
        return mean
    return _walk(chart, members[simple[0]], central[simple[0]], np.zeros(chart.n_features))


def fit_variation(
    samples: Samples, comparison: Comparison, upright: bool | str, n_jobs: int | None
) -> Variation:
    """Register evenly sampled curves, and find their mean and modes."""
    curves = SmoothCurves.of(samples, comparison, n_jobs)
    template = fit_template(curves, comparison, upright, n_jobs=n_jobs)
    registration = template.register(curves, n_jobs=n_jobs)
    chart = fit_registered_chart(registration, comparison, n_jobs)
    vectors = chart.to_vectors(registration.as_samples())
    modes, variances = principal_modes(vectors)
    mean = _simple_mean(chart, vectors)
    return Variation(template, chart, modes, variances, mean)


def find_geodesic(pair: Samples, comparison: Comparison, upright: bool, count: int) -> FloatArray:
    """Give the shapes from one curve to another, setting out from the first as it lies."""
    curves = SmoothCurves.of(pair, comparison)
    registration = fit_template(curves, comparison, upright).register(curves)
    chart = fit_registered_chart(registration, comparison)
    first, last = chart.to_vectors(registration.as_samples())
    return chart.to_curves(np.linspace(first, last, count)) @ registration.rotations[0]
