"""Put training curves in an order that depends on nothing but their shapes and labels."""

from typing import NamedTuple

import numpy as np

from skshape.alignment.comparison import Comparison
from skshape.arrays import FloatArray, IntArray
from skshape.curves import Samples


class TrainingSet(NamedTuple):
    """The distinct training curves, shuffled, with every class's first before any's second."""

    rows: IntArray  # where they lie among the curves as given
    labels: IntArray  # from 0, and all 0 if there are none
    weights: FloatArray  # each with those of its copies


def ranks_in_class(labels: IntArray) -> IntArray:
    """Count, for each curve, the classmates that come before it."""
    by_class, ranks = np.argsort(labels, kind="stable"), np.empty(len(labels), np.int64)
    ranks[by_class] = np.arange(len(labels)) - np.searchsorted(labels[by_class], labels[by_class])
    return ranks


def shuffle_in_turn(labels: IntArray, rng: np.random.RandomState) -> IntArray:
    """Order curves at random, but with every class's first before any class's second."""
    shuffled = rng.permutation(len(labels))
    return shuffled[np.argsort(ranks_in_class(labels[shuffled]), kind="stable")]


def _repeat_the_one_before(
    samples: Samples, rows: IntArray, labels: IntArray, comparison: Comparison
) -> np.ndarray:
    radii = np.einsum("cpd,cpd->cp", samples.points, samples.points)[rows]
    repeats = np.zeros(len(rows), bool)
    repeats[1:] = (np.abs(np.diff(radii, axis=0)).max(axis=1) < 1e-6) & (np.diff(labels[rows]) == 0)
    if len(suspects := np.flatnonzero(repeats)):
        pair = (samples.take(rows[each]) for each in (suspects, suspects - 1))
        one, other = (comparison.describe(each.points, each.sizes) for each in pair)
        repeats[suspects] = np.abs(one - other).max(axis=(1, 2)) < 1e-4
    return repeats


def arrange_training(
    samples: Samples,
    labels: IntArray,
    weights: FloatArray,
    comparison: Comparison,
    rng: np.random.RandomState,
) -> TrainingSet:
    """Merge the copies within each class, and shuffle what is left.

    A copy would vouch for its original when that is held out, and so overstate the certainty.
    """
    rows = samples.order()
    rows = rows[np.argsort(labels[rows], kind="stable")]
    firsts = np.flatnonzero(~_repeat_the_one_before(samples, rows, labels, comparison))
    rows, weights = rows[firsts], np.add.reduceat(weights[rows], firsts)
    order = shuffle_in_turn(labels[rows], rng)
    return TrainingSet(rows[order], labels[rows[order]], weights[order])
