"""Predict what a placed fragment lacks, from how the members of its class go on past that place."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from skshape.alignment.registration.smoothing import standardize
from skshape.alignment.registration.splines import read_curves
from skshape.arrays import FloatArray
from skshape.markov.placing import Places, pose_changes

ARC_POINTS, _LOST_POINTS = 48, 48
_END_SPREAD = 0.015  # of the whole: how far a member's stretch is expected to lie from the place
_N_INDEPENDENT = 8  # how many independent numbers the gaps between two arcs are worth
_RIDGES = np.logspace(-3, 2, 11)
_PRIOR_SPREAD = 0.1  # of a lost stretch's length, in a class of one member


class Prediction(NamedTuple):
    """A Gaussian over lost stretches: one for an outline, and two for an open curve.

    An outline's runs from the arc's last point to its first. An open curve's run outwards from
    its last point and from its first.
    """

    mean: FloatArray  # (n_stretches, _LOST_POINTS, n_dims)
    factors: FloatArray  # (n_factors, n_stretches, _LOST_POINTS, n_dims)

    def draw(self, count: int, rng: np.random.RandomState) -> FloatArray:
        """Give (count, n_stretches, _LOST_POINTS, n_dims)."""
        scores = rng.standard_normal((count, len(self.factors)))
        return self.mean + np.tensordot(scores, self.factors, 1)


def _cut(places: Places, ends: FloatArray, count: int) -> FloatArray:
    positions = np.linspace(ends[:, 0], ends[:, 1], count, axis=1)
    return read_curves(places.members, positions, places.comparison.closed)


def _match_members(places: Places, arc: FloatArray, place: FloatArray) -> FloatArray:
    """Give the ends (n_members, 2) of the stretch near a place that is most like the arc."""
    ends, along = np.tile(place, (len(places.members), 1)), np.linspace(0, 1, len(arc))[:, None]
    poses = pose_changes(arc[None], places.comparison.normalize_rotation)[0]
    poses = np.linalg.pinv(poses) @ poses
    for _ in range(6):  # Gauss-Newton steps
        arcs = standardize(_cut(places, ends, len(arc)))[0]
        arcs = arcs @ places.facing(arcs, arc)
        slopes = np.gradient(arcs, axis=1) * (len(arc) - 1) / np.diff(ends)[..., None]
        moves = np.stack([slopes * (1 - along), slopes * along], axis=1).reshape(len(ends), 2, -1)
        moves -= moves @ poses
        gaps = (arc - arcs).reshape(len(ends), -1, 1)
        pull = (np.square(gaps).sum(axis=1, keepdims=True) + 1e-6) / _N_INDEPENDENT / _END_SPREAD**2
        forces = moves @ gaps + pull * (place - ends)[..., None]
        ends += np.linalg.solve(moves @ moves.swapaxes(1, 2) + pull * np.eye(2), forces)[..., 0]
        ends = ends.clip(place - 2 * _END_SPREAD, place + 2 * _END_SPREAD)
        if places.comparison.closed:
            ends[:, 1] = np.minimum(ends[:, 1], ends[:, 0] + 1)
        else:
            ends = ends.clip(0, 1)
    return ends


def _describe(arcs: FloatArray) -> FloatArray:
    """Give the arcs' points and, weighing as much, the directions in which they break off."""
    headings = arcs[:, [0, 0, -1, -1]] - arcs[:, [1, 3, -2, -4]]
    headings /= np.linalg.norm(headings, axis=2, keepdims=True) + 1e-12
    parts = [(part - part[:-1].mean(axis=0)).reshape(len(arcs), -1) for part in (arcs, headings)]
    return np.hstack([part / np.sqrt(2 * part.var(axis=0).sum() + 1e-9) for part in parts])


def _regress(arcs: FloatArray, targets: FloatArray, arc: FloatArray) -> tuple[FloatArray, ...]:
    """Condition a Gaussian process on the members. Give its mean at ``arc``, and their errors.

    The kernel is the class's linear covariance, plus one under which like members count for more.
    The errors are those of leaving each member out, and the noise is that which makes them least.
    """
    if len(arcs) == 1:
        return targets[0], np.zeros_like(targets)
    rows = _describe(np.concatenate([arcs, arc[None]]))
    kernel = 1e3 + rows @ rows.T + np.exp(-cdist(rows, rows))
    values, vectors = np.linalg.eigh(kernel[:-1, :-1])
    centre = targets.mean(axis=0)
    seen, trials = vectors.T @ (targets - centre), []
    for ridge in _RIDGES:
        weights = vectors @ (seen / (values + ridge)[:, None])
        errors = weights / (vectors**2 @ (1 / (values + ridge)))[:, None]
        trials.append((centre + kernel[-1, :-1] @ weights, errors))
    return min(trials, key=lambda trial: np.linalg.norm(trial[1], axis=1).mean())


def predict_lost(places: Places, arc: FloatArray, place: FloatArray) -> Prediction:
    """Predict the rest of an arc of `ARC_POINTS` that lies at ``place``, in its own coordinates."""
    closed, (arc, centre, size) = places.comparison.closed, standardize(arc)
    ends = _match_members(places, arc, place)
    arcs, centres, sizes = standardize(_cut(places, ends, len(arc)))
    turns = places.facing(arcs, arc)
    arcs, (starts, stops) = arcs @ turns, ends.T
    spans = [(stops, starts + 1)] if closed else [(stops, 1 + 0 * stops), (starts, 0 * starts)]
    lost = np.stack([_cut(places, np.column_stack(span), _LOST_POINTS) for span in spans])
    lost = ((lost - centres[:, None]) / sizes[:, None, None] @ turns).swapaxes(0, 1)
    along = np.linspace(0, 1, _LOST_POINTS)[:, None]

    def footing(each: FloatArray) -> FloatArray:
        """Give what lost stretches are measured from, so that they join the arc exactly."""
        last, first = each[..., None, -1:, :], each[..., None, :1, :]
        return last + along * (first - last) if closed else np.concatenate([last, first], axis=-3)

    count, shape = len(arcs), lost.shape[1:]
    targets = (lost - footing(arcs)).reshape(count, -1)
    offsets, errors = _regress(arcs, targets, arc)
    mean = footing(arc) + offsets.reshape(shape)
    # Few members show few of the ways to go on, so gentle waves fill in.
    orders = np.arange(1, 4)[:, None, None] - (0 if closed else 0.5)
    waves = np.sin(np.pi * orders * along) / orders.clip(1)
    lengths = np.linalg.norm(np.diff(mean, axis=1), axis=2).sum(axis=1)[:, None, None]
    prior = waves[:, None, None] * np.eye(arc.shape[1])[:, None, None] * lengths
    factors = [errors / np.sqrt(count), _PRIOR_SPREAD / count * prior]
    factors = [each.reshape(-1, *shape) for each in factors]
    return Prediction(size * mean + centre, size * np.concatenate(factors))
