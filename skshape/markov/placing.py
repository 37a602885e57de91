"""Find which stretch of its class a fragment is: where it starts, and what share it covers.

The registered members give a Gaussian over whole curves. Each stretch of that is a Gaussian over
arcs, so every place is scored by its likelihood, with the fragment's pose and size left free.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from skshape.alignment.comparison import Comparison
from skshape.alignment.registration import SmoothCurves, fit_template
from skshape.alignment.registration.smoothing import standardize
from skshape.alignment.registration.splines import read_curves
from skshape.alignment.registration.superimposing import procrustes_mean
from skshape.alignment.warping import fit_rotations
from skshape.arrays import FloatArray
from skshape.curves import Samples

_WHOLE_POINTS, _ARC_POINTS = 128, 20
_N_STARTS, _LEAST_SHARE = 64, 0.15
_MOST_MODES, _MOST_MEMBERS = 24, 500
_UNMODELLED = 0.05  # of the class's variance, taken as noise at each point
_LEAST_NOISE = 0.01  # in RMS radii: about what the spacing of the places leaves
_DEGREES_OF_FREEDOM = 10


class Places(NamedTuple):
    """The stretches of a class, each with the Gaussian of its shape."""

    comparison: Comparison
    members: FloatArray  # (n_members, count, n_dims): whole, registered, and evenly spaced
    log_sizes: FloatArray  # (n_members,)
    ends: FloatArray  # (n_places, 2): the positions where each starts and stops
    means: FloatArray  # (n_places, _ARC_POINTS, n_dims), at unit centroid size
    sizes: FloatArray  # (n_places,): of those means, where a whole member has 1
    whiteners: FloatArray  # (n_places, size, size): the covariances' inverse Cholesky factors
    log_scales: FloatArray  # (n_places,)

    def read(self, arc: FloatArray) -> tuple[FloatArray, list[tuple[bool, bool]]]:
        """Give the readings of an open curve, and whether each is reflected and is backwards."""
        rules = self.comparison._replace(closed=False, align="start")
        rules = rules._replace(directed=rules.directed and not self.comparison.closed)
        return rules.read(arc[None])[0], rules.readings(arc.shape[1])

    def facing(self, arcs: FloatArray, references: FloatArray) -> FloatArray:
        """Give the matrices that turn centred arcs, from the right, to face references."""
        if self.comparison.normalize_rotation:
            return fit_rotations(arcs, references).swapaxes(-1, -2)
        return np.eye(arcs.shape[-1])

    def log_likelihoods(self, arc: FloatArray) -> FloatArray:
        """Score an evenly sampled open curve: (n_readings, n_places)."""
        coarse = read_curves(self.read(arc)[0], np.linspace(0, 1, _ARC_POINTS), False)
        arcs, _, sizes = standardize(coarse)
        gaps = arcs[:, None] @ self.facing(arcs[:, None], self.means) - self.means
        gaps = gaps.reshape(*gaps.shape[:2], -1).transpose(1, 2, 0).astype(np.float32)
        squares = np.square(self.whiteners @ gaps).sum(axis=1, dtype=np.float64).T
        # Student's tails, since a class is never quite Gaussian.
        power = (_DEGREES_OF_FREEDOM + gaps.shape[1]) / 2
        scores = -power * np.log1p(squares / _DEGREES_OF_FREEDOM) - self.log_scales
        if not self.comparison.normalize_size:
            excess = np.log(sizes[0] / self.sizes) - self.log_sizes.mean()
            scores -= excess**2 / (2 * self.log_sizes.var() + 2 * 0.05**2)
        return scores


def _list_ends(closed: bool) -> FloatArray:
    starts, lengths = np.mgrid[:_N_STARTS, round(_LEAST_SHARE * _N_STARTS) : _N_STARTS + 1]
    ends = np.column_stack([starts.ravel(), (starts + lengths).ravel()]) / _N_STARTS
    return ends if closed else ends[ends[:, 1] <= 1]


def pose_changes(arcs: FloatArray, can_turn: bool) -> FloatArray:
    """Give (n_arcs, n_changes, size): how centred arcs of unit size shift, grow and turn."""
    n_points, n_dims = arcs.shape[1:]
    changes = [np.broadcast_to(axis, arcs.shape) for axis in np.eye(n_dims) / np.sqrt(n_points)]
    changes.append(arcs)
    for one, other in combinations(range(n_dims * can_turn), 2):
        changes.append(np.zeros_like(arcs))
        changes[-1][..., one], changes[-1][..., other] = -arcs[..., other], arcs[..., one]
    return np.stack(changes, axis=1).reshape(len(arcs), len(changes), -1)


def fit_places(
    samples: Samples, comparison: Comparison, upright: bool | str, n_jobs: int | None
) -> Places:
    """Register evenly sampled curves by arc length, and model every stretch of them."""
    rules, closed = comparison._replace(n_points=_WHOLE_POINTS, align="start"), comparison.closed
    order = samples.order()
    samples = samples.take(order[:: -(-len(order) // _MOST_MEMBERS)])
    curves = SmoothCurves.of(samples, rules, n_jobs)
    found = fit_template(curves, rules, upright, n_jobs=n_jobs).register(curves, n_jobs=n_jobs)
    if rules.normalize_rotation:
        found = found.facing(procrustes_mean(found.points, True))
    members, mean = found.points, found.points.mean(axis=0)
    _, spreads, modes = np.linalg.svd((members - mean).reshape(len(members), -1), False)
    modes = (spreads[:, None] * modes)[:_MOST_MODES] / np.sqrt(len(members))
    noise = (_UNMODELLED + 1 / len(members)) * members.var(axis=0).mean()
    noise += _LEAST_NOISE**2 / _WHOLE_POINTS

    ends = _list_ends(closed)
    positions = np.linspace(ends[:, 0], ends[:, 1], _ARC_POINTS, axis=1).ravel()
    wholes = np.concatenate([mean[None], modes.reshape(-1, *mean.shape)])
    arcs = read_curves(wholes, positions, closed).reshape(len(wholes), len(ends), _ARC_POINTS, -1)
    means, _, sizes = standardize(arcs[0])
    factors = arcs[1:].reshape(len(modes), len(ends), -1).swapaxes(0, 1) / sizes[:, None, None]
    factors = np.hstack([factors, pose_changes(means, rules.normalize_rotation)])
    covariances = factors.swapaxes(1, 2) @ factors
    covariances += (noise / sizes**2)[:, None, None] * np.eye(factors.shape[2])
    roots = np.linalg.cholesky(covariances)
    log_scales = np.log(np.einsum("pii->pi", roots)).sum(axis=1)
    whiteners = np.linalg.inv(roots).astype(np.float32)
    return Places(rules, members, np.log(found.sizes), ends, means, sizes, whiteners, log_scales)
