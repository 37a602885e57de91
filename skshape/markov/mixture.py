"""A class as a mixture of chains: fitting it, and scoring curves under it."""

from collections.abc import Iterator
from typing import Annotated, NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from skshape.alignment.comparison import Comparison
from skshape.alignment.correspondence import OrientedCurves, align
from skshape.arrays import FloatArray, IntArray
from skshape.curves import Samples
from skshape.markov.chain import Chain, fit_steps, leave_out, whitened_residuals
from skshape.markov.covariances import log_size_variance, shrink_covariances, shrinkage_for
from skshape.markov.grouping import find_groups, fit_template
from skshape.threads import batches, run_each


class Fit(NamedTuple):
    """How each step of some curves fits a chain."""

    aligned: Samples
    squares: FloatArray  # (n_curves, n_steps): squared Mahalanobis distances, per lag
    log_densities: FloatArray  # (n_curves, n_steps)


class Mixture(NamedTuple):
    """The chains of one class, and the chain of each of its training curves."""

    comparison: Comparison
    lags: Annotated[tuple[int, ...], "n_lags", "< n_points"]
    chains: Annotated[list[Chain], "n_chains"]
    assignments: Annotated[IntArray, "n_curves", "< n_chains"]

    def _axes(self) -> dict[str, int]:
        n_dims = self.chains[0].means.shape[-1] - 1
        n_steps = self.comparison.n_points - (not self.comparison.closed)
        return {
            "n_features": self.comparison.n_features(n_dims),
            "n_steps": n_steps,
            "n_bends": n_steps * (n_dims == 3),
            "n_coordinates": 3 * (n_dims - 1),
        }

    @property
    def weights(self) -> FloatArray:
        """The share of the class in each chain."""
        return np.bincount(self.assignments) / len(self.assignments)

    def _residuals(
        self, readings: OrientedCurves, chain: Chain
    ) -> tuple[Samples, FloatArray, FloatArray]:
        closed, sized = self.comparison.closed, not self.comparison.normalize_size
        aligned = align(readings, chain.template, self.comparison)
        return aligned, *whitened_residuals(chain, aligned, self.lags, closed=closed, sized=sized)

    def _batches(self, readings: OrientedCurves) -> list[slice]:
        return batches(len(readings.points), 2**13 // self.comparison.n_points)

    def fits(self, readings: OrientedCurves, own: IntArray | None = None) -> Iterator[Fit]:
        """Align a batch of curves with each chain in turn, and score their steps.

        ``own`` names the chain that each curve was a member of, or -1. It is then scored as if it
        had been left out.
        """
        for index, chain in enumerate(self.chains):
            aligned, residuals, log_scales = self._residuals(readings, chain)
            squares = np.einsum("...i,...i->...", residuals, residuals)
            log_densities = -0.5 * squares - log_scales
            if own is not None and (members := own == index).any():
                squares[members], changes = leave_out(chain, squares[members])
                log_densities[members] = -0.5 * squares[members] - log_scales - changes
            per_lag = np.ones(squares.shape[-1])
            yield Fit(aligned, squares @ per_lag / len(per_lag), log_densities @ per_lag)

    def _log_likelihoods(self, task: tuple[OrientedCurves, IntArray | None]) -> FloatArray:
        scores = np.stack([fit.log_densities.sum(axis=1) for fit in self.fits(*task)], axis=1)
        return np.logaddexp.reduce(scores + np.log(self.weights), axis=1)

    def log_likelihoods(
        self, readings: OrientedCurves, own: IntArray | None = None, n_jobs: int | None = None
    ) -> FloatArray:
        """Give equation 3 for each curve, summed over the chains. ``own`` is as in `fits`."""
        tasks = [
            (readings.take(b), own if own is None else own[b]) for b in self._batches(readings)
        ]
        return np.concatenate(run_each(self._log_likelihoods, tasks, n_jobs=n_jobs))

    def best_fit(self, readings: OrientedCurves) -> Fit:
        """Give each curve's fit to the chain that it most likely came from."""
        parts = []
        for batch in self._batches(readings):
            fits = list(self.fits(readings.take(batch)))
            fields = zip(*[(*fit.aligned, *fit[1:]) for fit in fits], strict=True)
            scores = np.stack([fit.log_densities.sum(axis=1) for fit in fits], axis=1)
            best = (scores + np.log(self.weights)).argmax(axis=1)
            parts.append([np.stack(field)[best, np.arange(len(best))] for field in fields])
        *aligned, squares, log_densities = map(np.concatenate, zip(*parts, strict=True))
        return Fit(Samples(*aligned), squares, log_densities)

    def _by_step(self, readings: OrientedCurves, chain: Chain) -> FloatArray:
        """Give residuals (n_steps, n_curves, n_numbers), whose squares average over the lags."""
        residuals = self._residuals(readings, chain)[1].swapaxes(0, 1)
        return residuals.reshape(*residuals.shape[:2], -1) / np.sqrt(residuals.shape[2])

    def distances(self, one: OrientedCurves, other: OrientedCurves) -> FloatArray:
        """Give equation 16 between two sets of curves, averaged over the chains by weight."""
        total = np.zeros((len(one.points), len(other.points)))
        for chain, weight in zip(self.chains, self.weights, strict=True):
            lefts = [(rows, self._by_step(one.take(rows), chain)) for rows in self._batches(one)]
            for columns in self._batches(other):
                right = self._by_step(other.take(columns), chain)
                for rows, left in lefts:
                    total[rows, columns] += weight / len(left) * sum(map(cdist, left, right))
        return total


def fit_mixture(
    readings: OrientedCurves,
    comparison: Comparison,
    lags: tuple[int, ...],
    n_chains: int,
    shrinkage: float | None,
) -> Mixture:
    """Group a class's curves, align each group, and fit a chain to it."""
    assignments = np.empty(len(readings.points), np.int64)
    templates, members = [], []
    for index, (medoid, rows) in enumerate(find_groups(readings, n_chains, comparison)):
        group, assignments[rows] = readings.take(rows), index
        templates.append(fit_template(group, readings.descriptors[medoid, 0], comparison))
        members.append(align(group, templates[-1], comparison))
    lags = lags if comparison.normalize_rotation else (*lags, 0)
    fitted = [fit_steps(aligned.points, lags, comparison.closed) for aligned in members]
    bends, means, scatters = map(np.stack, zip(*fitted, strict=True))
    counts = np.bincount(assignments)
    shares = [shrinkage_for(int(count), shrinkage) for count in counts]
    covariances = shrink_covariances(means, scatters, counts, np.array(shares), lags)
    variances = [log_size_variance([aligned.sizes for aligned in members])] * len(counts)
    fields = zip(templates, members, bends, means, covariances, variances, shares, strict=True)
    return Mixture(comparison, lags, [Chain(*chain) for chain in fields], assignments)
