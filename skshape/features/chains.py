"""Small Markov chains, each of a curve and its nearest classmates: their means and scatter."""

from itertools import chain

import numpy as np

from skshape import se3
from skshape.alignment.comparison import Comparison, first_least
from skshape.alignment.warping import fit_rotations, warp
from skshape.arrays import FloatArray, IntArray
from skshape.compiling.lanes import N_LANES
from skshape.features.training import ranks_in_class
from skshape.markov.chain import find_bends, roll_to_agree
from skshape.threads import batches, run_each

N_NEIGHBOURS = 3  # few enough to be of one kind, even in a small or mixed class
_N_CANDIDATES = 4 * N_LANES  # that neighbours are sought among, so that fitting takes linear time


def choose_candidates(labels: IntArray, n_chains: int) -> IntArray:
    """Give the curves that the chains seeded by the first ``n_chains`` curves may take in."""
    is_near = np.isin(labels, labels[:n_chains]) & (ranks_in_class(labels) < _N_CANDIDATES)
    return np.flatnonzero(is_near | (np.arange(len(labels)) < n_chains))


def _match_classes(task: list[tuple[FloatArray, int]], comparison: Comparison) -> list[FloatArray]:
    """Give each class's costs (n_seeds, n_classmates, n_readings), its seeds being its first."""
    return [
        comparison.costs(own[:count, 0], own.reshape(-1, *own.shape[2:])).reshape(
            count, len(own), -1
        )
        for own, count in task
    ]


def _pair_paths(pair: tuple[FloatArray, FloatArray], comparison: Comparison) -> IntArray:
    return comparison.pair_paths(*pair)


def match_members(
    descriptors: FloatArray,
    labels: IntArray,
    n_chains: int,
    comparison: Comparison,
    n_jobs: int | None,
) -> tuple[IntArray, IntArray, IntArray]:
    """Match each of the first ``n_chains`` curves with its nearest classmates.

    ``descriptors`` are (n_curves, n_readings, n_points, n_features). Returns, for each chain and
    member, the curve, its reading, and its point for each of the seed's. The seed comes first, and
    a class with too few curves repeats them.
    """
    members = np.empty((n_chains, 1 + N_NEIGHBOURS), np.int64)
    readings = np.zeros_like(members)
    paths = np.tile(np.arange(descriptors.shape[2]), (*members.shape, 1))
    classes = [np.flatnonzero(labels == label) for label in np.unique(labels[:n_chains])]
    groups = [(descriptors[own], int((own < n_chains).sum())) for own in classes]
    tasks = [groups[cut] for cut in batches(len(groups), len(groups) // 8)]
    found = chain.from_iterable(run_each(_match_classes, tasks, comparison, n_jobs=n_jobs))
    for classmates, costs in zip(classes, found, strict=True):
        seeds = classmates[: len(costs)]
        costs[np.arange(len(seeds)), np.arange(len(seeds)), 0] = -1
        nearest = np.argsort(costs.min(axis=2), axis=1, kind="stable")
        nearest = nearest[:, np.arange(1 + N_NEIGHBOURS) % len(classmates)]
        members[seeds] = classmates[nearest]
        readings[seeds] = first_least(costs[np.arange(len(seeds))[:, None], nearest])
    others = descriptors[members[:, 1:], readings[:, 1:]].swapaxes(0, 1)
    pairs = [(descriptors[:n_chains, 0], each) for each in others]
    paths[:, 1:] = np.stack(run_each(_pair_paths, pairs, comparison, n_jobs=n_jobs), axis=1)
    return members, readings, paths


def mean_curves(points: FloatArray, paths: IntArray, closed: bool) -> FloatArray:
    """Follow the Karcher means of the steps of (n_chains, n_members, n_points, n_dims).

    Each mean is centred, has unit radius, and is turned to lie over its members.
    """
    means = []
    for batch in batches(len(points), 2**14 // points.shape[2]):
        flat = points[batch].reshape(-1, *points.shape[2:])
        aligned = warp(flat, paths[batch].reshape(len(flat), -1), closed)
        aligned = aligned.reshape(points[batch].shape).swapaxes(0, 1)
        frames = se3.curve_to_frames(aligned, closed=closed)
        if points.shape[-1] == 3:
            frames = roll_to_agree(frames, find_bends(frames[0], closed), closed)
        steps = se3.karcher_mean(se3.frames_to_steps(frames, closed=closed))
        mean = se3.steps_to_frames(steps)[..., :-1, -1]
        if closed:  # the gap is shared among the steps
            mean = (mean - np.linspace(0, 1, mean.shape[1])[:, None] * mean[:, -1:])[:, :-1]
        mean -= mean.mean(axis=1, keepdims=True)
        mean /= np.sqrt(np.square(mean).sum(axis=2).mean(axis=1))[:, None, None]
        means.append(mean @ fit_rotations(mean, aligned[0]).swapaxes(1, 2))
    return np.concatenate(means)
