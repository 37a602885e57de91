"""Small Markov chains, each of a curve and its nearest classmates: their means and scatter."""

import numpy as np

from skshape import se3
from skshape.alignment.comparison import Comparison, first_least
from skshape.alignment.warping import fit_rotations, warp
from skshape.arrays import FloatArray, IntArray
from skshape.compiling.lanes import N_LANES
from skshape.features.training import ranks_in_class
from skshape.markov.chain import find_bends, roll_to_agree
from skshape.threads import even_batches, run_each

N_NEIGHBOURS = 3  # few enough to be of one kind, even in a small or mixed class
_N_CANDIDATES = 4 * N_LANES  # that neighbours are sought among, so that fitting takes linear time


def choose_candidates(labels: IntArray, n_chains: int) -> IntArray:
    """Give the curves that the chains seeded by the first ``n_chains`` curves may take in."""
    is_near = np.isin(labels, labels[:n_chains]) & (ranks_in_class(labels) < _N_CANDIDATES)
    return np.flatnonzero(is_near | (np.arange(len(labels)) < n_chains))


def _match_classes(
    task: tuple[FloatArray, IntArray, IntArray], comparison: Comparison
) -> tuple[IntArray, IntArray, IntArray]:
    """Do `match_members` for curves that lie class by class, with each class's seeds first."""
    descriptors, sizes, n_seeds = task
    n_readings, n_points = descriptors.shape[1:3]
    firsts, seed_firsts = np.cumsum(sizes) - sizes, np.cumsum(n_seeds) - n_seeds
    classes = np.repeat(np.arange(len(sizes)), n_seeds)
    rows, ranks = np.arange(len(classes)), np.arange(len(classes)) - seed_firsts[classes]
    blocks = [
        (slice(seed, seed + count), slice(first * n_readings, (first + size) * n_readings))
        for seed, count, first, size in zip(seed_firsts, n_seeds, firsts, sizes, strict=True)
    ]
    seeds = descriptors[firsts[classes] + ranks, 0]
    found = comparison.block_costs(seeds, descriptors.reshape(-1, *seeds.shape[1:]), blocks)
    costs = np.full((len(seeds), sizes.max(), n_readings), np.inf, np.float32)
    for (own, _), block in zip(blocks, found, strict=True):
        costs[own, : block.shape[1] // n_readings] = block.reshape(len(block), -1, n_readings)
    costs[rows, ranks, 0] = -1
    nearest = np.argsort(costs.min(axis=2), axis=1, kind="stable")
    nearest = nearest[rows[:, None], np.arange(1 + N_NEIGHBOURS) % sizes[classes, None]]
    members, readings = firsts[classes, None] + nearest, first_least(costs[rows[:, None], nearest])
    paths = np.tile(np.arange(n_points), (*members.shape, 1))
    others = descriptors[members[:, 1:].ravel(), readings[:, 1:].ravel()]
    matched = comparison.pair_paths(seeds.repeat(N_NEIGHBOURS, axis=0), others)
    paths[:, 1:] = matched.reshape(len(seeds), N_NEIGHBOURS, n_points)
    return members, readings, paths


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
    classes, n_seeds = np.unique(labels[:n_chains], return_counts=True)
    by_class, sizes = np.argsort(labels, kind="stable"), np.bincount(labels)[classes]
    cuts = even_batches(len(classes), -(-len(classes) // 4))
    groups = [by_class[np.isin(labels[by_class], classes[cut])] for cut in cuts]
    tasks = [(descriptors[own], sizes[c], n_seeds[c]) for own, c in zip(groups, cuts, strict=True)]
    parts = run_each(_match_classes, tasks, comparison, n_jobs=n_jobs)
    members, readings, paths = zip(*parts, strict=True)
    curves = np.concatenate([own[some] for own, some in zip(groups, members, strict=True)])
    order = np.argsort(curves[:, 0])
    return curves[order], np.concatenate(readings)[order], np.concatenate(paths)[order]


def _mean_curves(task: tuple[FloatArray, IntArray], closed: bool) -> FloatArray:
    points, paths = task
    flat = points.reshape(-1, *points.shape[2:])
    aligned = warp(flat, paths.reshape(len(flat), -1), closed).reshape(points.shape).swapaxes(0, 1)
    frames = se3.curve_to_frames(aligned, closed=closed)
    if points.shape[-1] == 3:
        frames = roll_to_agree(frames, find_bends(frames[0], closed), closed)
    steps = se3.karcher_mean(se3.frames_to_steps(frames, closed=closed))
    mean = se3.steps_to_frames(steps)[..., :-1, -1]
    if closed:  # the gap is shared among the steps
        mean = (mean - np.linspace(0, 1, mean.shape[1])[:, None] * mean[:, -1:])[:, :-1]
    mean -= mean.mean(axis=1, keepdims=True)
    mean /= np.sqrt(np.square(mean).sum(axis=2).mean(axis=1))[:, None, None]
    return mean @ fit_rotations(mean, aligned[0]).swapaxes(1, 2)


def mean_curves(
    points: FloatArray, paths: IntArray, closed: bool, n_jobs: int | None
) -> FloatArray:
    """Follow the Karcher means of the steps of (n_chains, n_members, n_points, n_dims).

    Each mean is centred, has unit radius, and is turned to lie over its members.
    """
    cuts = even_batches(len(points), 2**14 // points.shape[2])
    tasks = [(points[cut], paths[cut]) for cut in cuts]
    return np.concatenate(run_each(_mean_curves, tasks, closed, n_jobs=n_jobs))
